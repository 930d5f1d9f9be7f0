"""The transformers that Sapwood understands, with their options. Any other step or option is unknown."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_integers, as_label, as_number
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.sklearn.columns import is_label, is_nan, is_pandas_na, version_of
from sapwood.model.formats.sklearn.curved_steps import apply_function, bins, power, quantile
from sapwood.model.formats.sklearn.encoders import one_hot, ordinal, target_encode
from sapwood.model.formats.sklearn.flows import Blocks, Flow, Sparse, TextFill, UnknownStep, keeps_frames
from sapwood.model.tree.features import Arithmetic, Clip, Fill, Lookup, Operation, Swap

Apply = Callable[[Record, list[Flow], Blocks], list[Flow]]


def _as_numbers(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    if any(flow.text_fill for flow in flows):
        raise UnknownStep(f"{step.name} on text")
    return blocks.take(step, flows, to_float=True)


def _computed(
    step: Record, name: str, operation: Operation, flows: list[Flow], block: int, rounds_operand: bool = False
) -> list[Flow]:
    """On a sparse matrix, scalers multiply by the reciprocal where they would divide."""
    operands = step.floats(name, len(flows)).tolist()
    factors = (1 / step.array(name, 1, "f")).tolist() if operation == "truediv" else [None] * len(flows)
    result = []
    for flow, operand, factor in zip(flows, operands, factors, strict=True):
        if not np.isfinite([operand, factor or 0]).all():  # it saw only missing values, and now gives them
            result.append(flow.then(Lookup((), ())))
            continue
        arithmetic = Arithmetic(operation, operand, rounds_operand=rounds_operand, block=block)
        if flow.sparse is Sparse.ALWAYS:
            arithmetic = replace(arithmetic, sparse_factor=factor).on_sparse_rows()
        elif flow.sparse is Sparse.AS_GIVEN:
            arithmetic = replace(arithmetic, sparse_factor=factor)
        result.append(flow.then(arithmetic))
    return result


def _clipped(step: Record, flows: list[Flow], block: int) -> list[Flow]:
    if not step.flag("clip"):
        return flows
    low, high = step.floats("feature_range", 2, (-1, 1)).tolist()
    require(np.isfinite([low, high]).all(), "a scaler's range is not finite")
    return [flow.then(Clip(low, high, block=block)) for flow in flows]


def _standard(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    flows = _as_numbers(step, flows, blocks)
    rounds = version_of(step) >= (1, 8)
    if step.flag("with_mean"):
        flows = _computed(step, "mean_", "sub", flows, blocks.latest, rounds)
    if step.flag("with_std"):
        flows = _computed(step, "scale_", "truediv", flows, blocks.latest, rounds)
    return flows


def _robust(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    flows = _as_numbers(step, flows, blocks)
    if step.flag("with_centering"):
        flows = _computed(step, "center_", "sub", flows, blocks.latest)
    if step.flag("with_scaling"):
        flows = _computed(step, "scale_", "truediv", flows, blocks.latest)
    return flows


def _min_max(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    flows = _as_numbers(step, flows, blocks)
    flows = _computed(step, "scale_", "mul", flows, blocks.latest)
    return _clipped(step, _computed(step, "min_", "add", flows, blocks.latest), blocks.latest)


def _max_abs(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    flows = _as_numbers(step, flows, blocks)
    return _clipped(step, _computed(step, "scale_", "truediv", flows, blocks.latest), blocks.latest)


def _impute(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    marker, strategy = step.get("missing_values"), step.value("strategy")
    is_usable = marker is None or is_nan(marker) or is_label(marker)
    if not is_usable or any(flow.text_fill for flow in flows):
        raise UnknownStep(f"{step.name} with this marker, or after another on text")
    takes_text = isinstance(strategy, str) and strategy in ("most_frequent", "constant")
    keeps_none = takes_text and not is_pandas_na(marker)  # where a cast to floats would make it NaN
    if takes_text:
        fitted_on = step.get("_fit_dtype")
        flows = blocks.take(
            step, flows, "object" if isinstance(fitted_on, np.dtype) and fitted_on.hasobject else ""
        )
    else:
        flows = _as_numbers(step, flows, blocks)
    filled = [
        _filled(step, flow, value, blocks.latest)
        for flow, value in zip(flows, step.sequence("statistics_", len(flows)), strict=True)
        if not is_nan(value)  # a column with no value at all is dropped
    ]
    if "indicator_" in step:
        for position in step.record("indicator_").integers("features_", below=len(flows)).tolist():
            flagged = flows[position].then(_indicator(marker, keeps_none))
            filled.append(replace(flagged, name=f"missingindicator_{flagged.name}"))
    return filled


def _filled(step: Record, flow: Flow, value: object, block: int) -> Flow:
    marker = step.get("missing_values")
    if isinstance(value, str):
        text = as_label(marker, "a marker") if is_label(marker) else None
        fills_none = marker is None or is_pandas_na(marker)
        return replace(flow, text_fill=TextFill(as_label(value, "a fill"), text, is_nan(marker), fills_none))
    if not is_label(value) or isinstance(marker, str):
        raise UnknownStep(f"{step.name} with this marker or fill")
    number, held_as = as_number(value, "an imputed value"), step.get("_fill_dtype")
    if isinstance(held_as, np.dtype) and held_as == np.float32:
        number = float(np.float32(number))
    if not np.isfinite(number):
        raise UnknownStep(f"{step.name} with an infinite fill")
    if number == 0 and flow.sparse is Sparse.ALWAYS:
        flow = replace(flow, stores_zeros=True)
    if is_label(marker):
        return flow.then(Swap(step.number("missing_values"), number, block=block))
    return flow.then(Fill(number, block=block))


def _indicator(marker: object, keeps_none: bool) -> Lookup:
    if is_label(marker):
        return Lookup((as_label(marker, "a marker"),), (1.0,), other=0.0, missing=0.0)
    flag = Lookup((), (), other=0.0, missing=1.0)
    if marker is None:
        return replace(flag, if_nan=0.0)
    return replace(flag, if_none=0.0) if keeps_none else flag


def _select(
    support: Callable[[Record], object], step: Record, flows: list[Flow], blocks: Blocks
) -> list[Flow]:
    if not keeps_frames(step):
        flows = blocks.take(step, flows)
    kept = as_integers(support(step), "a selection", len(flows))
    return [flow for flow, is_kept in zip(flows, kept, strict=True) if is_kept]


def _best_k(step: Record) -> object:
    scores = step.floats("scores_")
    scores = np.where(np.isnan(scores), np.finfo(float).min, scores)
    ranks = np.argsort(np.argsort(scores, kind="mergesort"))
    return ranks >= (0 if isinstance(step.value("k"), str) else len(scores) - step.integer("k"))


def _varying(step: Record) -> object:
    return step.floats("variances_") > step.number("threshold")


def _supported(step: Record) -> object:
    return step.value("support_")


def _power(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    flows = power(step, flows, blocks)
    if not step.flag("standardize"):
        return flows
    return _standard(step.record("_scaler"), [replace(flow, in_frame=True) for flow in flows], blocks)


@dataclass(frozen=True)
class Step:
    apply: Apply
    options: str  # those that it follows, or that matter only to fitting


STEPS = {
    "StandardScaler": Step(_standard, "copy with_mean with_std"),
    "RobustScaler": Step(_robust, "copy with_centering with_scaling quantile_range unit_variance"),
    "MinMaxScaler": Step(_min_max, "copy feature_range clip"),
    "MaxAbsScaler": Step(_max_abs, "copy clip"),
    "SimpleImputer": Step(
        _impute, "copy verbose missing_values strategy fill_value add_indicator keep_empty_features"
    ),
    "OneHotEncoder": Step(
        one_hot,
        "categories drop sparse sparse_output dtype handle_unknown min_frequency max_categories "
        "feature_name_combiner",
    ),
    "OrdinalEncoder": Step(
        ordinal,
        "categories dtype handle_unknown unknown_value encoded_missing_value min_frequency max_categories",
    ),
    "TargetEncoder": Step(target_encode, "categories target_type smooth cv shuffle random_state"),
    "FunctionTransformer": Step(
        apply_function,
        "func inverse_func validate accept_sparse check_inverse feature_names_out kw_args inv_kw_args",
    ),
    "PowerTransformer": Step(_power, "copy method standardize"),
    "QuantileTransformer": Step(
        quantile, "copy n_quantiles output_distribution ignore_implicit_zeros subsample random_state"
    ),
    "KBinsDiscretizer": Step(bins, "n_bins encode strategy quantile_method dtype subsample random_state"),
    "SelectKBest": Step(partial(_select, _best_k), "score_func k"),
    "VarianceThreshold": Step(partial(_select, _varying), "threshold"),
    "RFE": Step(
        partial(_select, _supported), "estimator n_features_to_select step verbose importance_getter"
    ),
    "RFECV": Step(
        partial(_select, _supported),
        "estimator step min_features_to_select cv scoring verbose n_jobs importance_getter",
    ),
    "SequentialFeatureSelector": Step(
        partial(_select, _supported), "estimator n_features_to_select tol direction scoring cv n_jobs verbose"
    ),
}
