"""The transformers that Sapwood understands, each as steps on single columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sapwood.model.common.labels import mistakable_labels
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import (
    as_floats,
    as_integer,
    as_integers,
    as_label,
    as_number,
    as_sequence,
)
from sapwood.model.formats.containers.records import Record, view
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
            if step.flag(switch, True):
                operands = step.floats(attribute, len(flows)).tolist()
                flows = [flow.then(Arithmetic(operation, x)) for flow, x in zip(flows, operands, strict=True)]
        if step.flag("clip"):
            flows = [flow.then(Clip(*step.floats("feature_range", 2, (-1, 1)).tolist())) for flow in flows]
        return flows

    return apply


def _impute(step: Record, flows: list[Flow]) -> list[Flow]:
    marker, filled = step.get("missing_values"), []
    for flow, value in zip(flows, step.sequence("statistics_", len(flows)), strict=True):
        if is_missing(value):
            continue  # a column with no value at all is dropped
        if isinstance(value, str):
            filled.append(
                replace(
                    flow,
                    fill_label=value,
                    marker=None if is_missing(marker) else as_label(marker, "a marker"),
                )
            )
        else:
            number = as_number(value, "an imputed value")
            fill = Fill(number) if is_missing(marker) else Swap(step.number("missing_values"), number)
            filled.append(flow.then(fill))
    if "indicator_" in step:
        flag = (
            Lookup((), (), 0.0, 1.0)
            if is_missing(marker)
            else Lookup((as_label(marker, "a marker"),), (1.0,), 0.0, 0.0)
        )
        for position in step.record("indicator_").integers("features_", below=len(flows)):
            filled.append(
                replace(flows[position].then(flag), name=f"missingindicator_{flows[position].name}")
            )
    return filled


def _entry(step: Record, name: str, position: int) -> object:
    entries = step.sequence(name)
    require(position < len(entries), f"{step.place(name)} is too short")
    return entries[position]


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
        categories = list(as_sequence(_entry(step, "categories_", position), "a column's categories"))
        if any(is_missing(value) and "time" in view(value).name.lower() for value in categories):
            raise UnknownStep(f"{step.name} on dates")
        merged = (
            _entry(step, "_default_to_infrequent_mappings", position)
            if step.flag("_infrequent_enabled")
            else None
        )
        numbers = (
            list(range(len(categories)))
            if merged is None
            else as_integers(merged, "a grouping", below=len(categories)).tolist()
        )
        rare = None if merged is None else max(numbers, default=0)
        if len(numbers) < len(categories):  # an ordinal encoder leaves NaN out of its grouping
            numbers.append(len(categories))
        require(set(numbers) and len(numbers) == len(categories), "a grouping does not match its categories")
        gaps = [value for value in categories if is_missing(value)]
        if len(gaps) > 1:
            raise UnknownStep(f"{step.name} on a column that holds both None and NaN")
        has_none = any(value is None for value in gaps)
        names, codes, missing = dict.fromkeys(sorted(numbers), ""), {}, None
        for value, number in zip(categories, numbers, strict=True):
            if is_missing(value):
                names[number], missing = "None" if value is None else "nan", number
            else:
                codes[as_label(value, "a category")] = number
                names[number] = str(value)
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
    result, unknown = [], step.text("handle_unknown")
    drops = step.sequence(
        step.first_of("_drop_idx_after_grouping", "drop_idx_"), len(flows), [None] * len(flows)
    )
    sparse = step.flag(step.first_of("sparse_output", "sparse"))
    for position, flow in enumerate(flows):
        coding = _Coding.of(step, position, flow)
        others = coding.rare if unknown in ("infrequent_if_exist", "warn") else None
        missing = others if coding.missing is None else coding.missing
        members: dict[int, dict[str, float]] = {number: {} for number in range(len(coding.names))}
        for label, number in coding.codes.items():
            members.setdefault(number, {})[label] = 1.0
        mistakable = mistakable_labels(coding.codes)
        dropped = None if drops[position] is None else as_integer(drops[position], "a dropped category")
        kept = [number for number in range(len(coding.names)) if number != dropped]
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
    result, strict = [], step.text("handle_unknown", "error") == "error"
    for position, flow in enumerate(flows):
        coding = _Coding.of(step, position, flow)
        known = {label: float(code) for label, code in coding.codes.items()}
        other = None if strict else step.number("unknown_value")
        missing = other if coding.missing is None else float(coding.missing)
        is_filled = flow.fill_label is not None and flow.marker is None
        if coding.missing is not None and not is_filled and not coding.has_none:
            missing = step.number("encoded_missing_value", np.nan)
        result.append(_looked_up(flow, known, other, missing, strict, strict and coding.missing is None))
    return result


def _target_encode(step: Record, flows: list[Flow]) -> list[Flow]:
    if step.text("target_type_") == "multiclass":
        raise UnknownStep("TargetEncoder with several classes")
    result, other = [], step.number("target_mean_")
    for position, flow in enumerate(flows):
        coding = _Coding.of(step, position, flow)
        means = as_floats(_entry(step, "encodings_", position), "an encoding", len(coding.names)).tolist()
        known = {label: means[code] for label, code in coding.codes.items()}
        result.append(
            _looked_up(
                flow, known, other, other if coding.missing is None else means[coding.missing], False, False
            )
        )
    return result


def _selector(support: Callable[[Record], Any]) -> Callable[[Record, list[Flow]], list[Flow]]:
    return lambda step, flows: [
        flow
        for flow, kept in zip(flows, as_integers(support(step), "a selection", len(flows)), strict=True)
        if kept
    ]


def _best_k(step: Record) -> Any:
    scores = np.nan_to_num(step.floats("scores_"), nan=np.finfo(float).min)
    ranks = np.argsort(np.argsort(scores, kind="mergesort"))
    return ranks >= (0 if isinstance(step.value("k"), str) else len(scores) - step.integer("k"))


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
    "VarianceThreshold": _selector(lambda step: step.floats("variances_") > step.number("threshold")),
    **dict.fromkeys(
        ("RFE", "RFECV", "SequentialFeatureSelector"), _selector(lambda step: step.value("support_"))
    ),
}
