"""The transformers that Sapwood understands, each as steps on single columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sapwood.model.common.labels import mistakable_labels
from sapwood.model.formats.containers.records import Record, as_array, floats, scalar, text, view
from sapwood.model.formats.sklearn.columns import is_missing
from sapwood.model.tree.features import Arithmetic, Clip, Fill, Lookup, Swap, Transform


class UnknownStep(Exception):
    """The pipeline cannot be followed past the step that the message names."""


@dataclass(frozen=True)
class Flow:
    """One column on its way through a pipeline."""

    name: str
    column: str
    transforms: tuple[Transform, ...] = ()
    fill_label: str | None = None  # text that an imputer puts in, which the next encoder must code
    marker: str | None = None  # text that the imputer takes for missing
    sparse: bool = False

    def then(self, *steps: Transform) -> "Flow":
        return replace(self, transforms=(*self.transforms, *steps))


def _scaler(*operations: tuple[Any, str, str]) -> Callable[[Record, list[Flow]], list[Flow]]:
    """Each operation is its kind, the attribute with its operands, and the option that turns it off."""

    def apply(step: Record, flows: list[Flow]) -> list[Flow]:
        for operation, attribute, switch in operations:
            if step.get(switch, True):
                operands = floats(step[attribute]).tolist()
                flows = [flow.then(Arithmetic(operation, x)) for flow, x in zip(flows, operands, strict=True)]
        if step.get("clip"):
            flows = [flow.then(Clip(*floats(step.get("feature_range", (-1, 1))).tolist())) for flow in flows]
        return flows

    return apply


def _impute(step: Record, flows: list[Flow]) -> list[Flow]:
    marker, filled = step.get("missing_values"), []
    for flow, value in zip(flows, step["statistics_"], strict=True):
        if is_missing(value):
            continue  # a column with no value at all is dropped
        if isinstance(value, str):
            filled.append(
                replace(flow, fill_label=value, marker=None if is_missing(marker) else text(marker))
            )
        else:
            fill = Fill(float(value)) if is_missing(marker) else Swap(float(marker), float(value))
            filled.append(flow.then(fill))
    if "indicator_" in step:
        flag = Lookup((), (), 0.0, 1.0) if is_missing(marker) else Lookup((text(marker),), (1.0,), 0.0, 0.0)
        for position in as_array(view(step["indicator_"])["features_"]):
            filled.append(
                replace(flows[position].then(flag), name=f"missingindicator_{flows[position].name}")
            )
    return filled


@dataclass(frozen=True)
class _Coding:
    """How an encoder numbers one column's categories, rare ones sharing the last number."""

    names: list[str]
    codes: dict[str, int]
    missing: int | None
    rare: int | None
    has_none: bool  # which, unlike NaN, scikit-learn neither imputes nor takes for missing

    @classmethod
    def of(cls, step: Record, position: int, flow: Flow) -> "_Coding":
        categories = list(step["categories_"][position])
        if any(is_missing(value) and "time" in view(value).name.lower() for value in categories):
            raise UnknownStep(f"{step.name} on dates")
        merged = (
            step["_default_to_infrequent_mappings"][position] if step.get("_infrequent_enabled") else None
        )
        numbers = list(range(len(categories))) if merged is None else as_array(merged).tolist()
        rare = None if merged is None else max(numbers)
        if len(numbers) < len(categories):  # an ordinal encoder leaves NaN out of its grouping
            numbers.append(len(categories))
        gaps = [value for value in categories if is_missing(value)]
        if len(gaps) > 1:
            raise UnknownStep(f"{step.name} on a column that holds both None and NaN")
        has_none = any(value is None for value in gaps)
        names, codes, missing = dict.fromkeys(sorted(numbers), ""), {}, None
        for value, number in zip(categories, numbers, strict=True):
            if is_missing(value):
                names[number], missing = "None" if value is None else "nan", number
            else:
                names[number], codes[text(value)] = str(scalar(value)), number
        if rare is not None:
            names[rare] = "infrequent_sklearn"
        if flow.fill_label is not None and flow.marker is None and not has_none:
            missing = codes.get(flow.fill_label)
        elif flow.fill_label in codes and flow.marker is not None:
            codes[flow.marker] = codes[flow.fill_label]
        return cls(list(names.values()), codes, missing, rare, has_none)


def _looked_up(
    flow: Flow,
    known: dict[str, float],
    other: float | None,
    missing: float | None,
    strict: bool,
    complete: bool,
) -> Flow:
    other, missing = (None if value is None or np.isnan(value) else value for value in (other, missing))
    lookup = Lookup(
        tuple(known), tuple(known.values()), other, None if complete else missing, strict, complete
    )
    return replace(flow.then(lookup), fill_label=None, marker=None)


def _one_hot(step: Record, flows: list[Flow]) -> list[Flow]:
    result, unknown = [], text(step["handle_unknown"])
    dropped = step.get("_drop_idx_after_grouping", step.get("drop_idx_"))
    sparse = bool(step.get("sparse_output", step.get("sparse")))
    for position, flow in enumerate(flows):
        coding = _Coding.of(step, position, flow)
        others = coding.rare if unknown in ("infrequent_if_exist", "warn") else None
        missing = others if coding.missing is None else coding.missing
        members: dict[int, dict[str, float]] = {number: {} for number in range(len(coding.names))}
        for label, number in coding.codes.items():
            members[number][label] = 1.0
        mistakable = mistakable_labels(coding.codes)
        kept = [number for number in members if dropped is None or number != scalar(dropped[position])]
        for number in kept:
            # One column that lists every label is enough to refuse new ones, and keeps the size linear.
            strict = unknown == "error" and number == kept[0]
            zeros = dict.fromkeys(coding.codes if strict or number == others else mistakable, 0.0)
            known, complete = zeros | members[number], strict and coding.missing is None
            column = _looked_up(
                flow, known, float(number == others), float(number == missing), strict, complete
            )
            result.append(replace(column, name=f"{flow.name}_{coding.names[number]}", sparse=sparse))
    return result


def _ordinal(step: Record, flows: list[Flow]) -> list[Flow]:
    result, strict = [], step.get("handle_unknown", "error") == "error"
    for position, flow in enumerate(flows):
        coding = _Coding.of(step, position, flow)
        known = {label: float(code) for label, code in coding.codes.items()}
        other = None if strict else float(step["unknown_value"])
        missing = other if coding.missing is None else float(coding.missing)
        is_filled = flow.fill_label is not None and flow.marker is None
        if coding.missing is not None and not is_filled and not coding.has_none:
            missing = float(step.get("encoded_missing_value", np.nan))
        result.append(_looked_up(flow, known, other, missing, strict, strict and coding.missing is None))
    return result


def _target_encode(step: Record, flows: list[Flow]) -> list[Flow]:
    if step["target_type_"] == "multiclass":
        raise UnknownStep("TargetEncoder with several classes")
    result, other = [], float(step["target_mean_"])
    for position, flow in enumerate(flows):
        coding, means = _Coding.of(step, position, flow), floats(step["encodings_"][position]).tolist()
        known = {label: means[code] for label, code in coding.codes.items()}
        result.append(
            _looked_up(
                flow, known, other, other if coding.missing is None else means[coding.missing], False, False
            )
        )
    return result


def _selector(support: Callable[[Record], Any]) -> Callable[[Record, list[Flow]], list[Flow]]:
    return lambda step, flows: [flow for flow, kept in zip(flows, support(step), strict=True) if kept]


def _best_k(step: Record) -> Any:
    scores = np.nan_to_num(floats(step["scores_"]), nan=np.finfo(float).min)
    ranks = np.argsort(np.argsort(scores, kind="mergesort"))
    return ranks >= (0 if isinstance(step["k"], str) else len(scores) - int(step["k"]))


STEPS: dict[str, Callable[[Record, list[Flow]], list[Flow]]] = {
    "StandardScaler": _scaler(("sub", "mean_", "with_mean"), ("truediv", "scale_", "with_std")),
    "RobustScaler": _scaler(("sub", "center_", "with_centering"), ("truediv", "scale_", "with_scaling")),
    "MinMaxScaler": _scaler(("mul", "scale_", ""), ("add", "min_", "")),
    "MaxAbsScaler": _scaler(("truediv", "scale_", "")),
    "SimpleImputer": _impute,
    "OneHotEncoder": _one_hot,
    "OrdinalEncoder": _ordinal,
    "TargetEncoder": _target_encode,
    "SelectKBest": _selector(_best_k),
    "VarianceThreshold": _selector(lambda step: floats(step["variances_"]) > float(step["threshold"])),
    **dict.fromkeys(
        ("RFE", "RFECV", "SequentialFeatureSelector"), _selector(lambda step: as_array(step["support_"]))
    ),
}
