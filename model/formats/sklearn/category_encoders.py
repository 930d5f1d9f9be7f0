"""The ordinal, target and one-hot encoders of category_encoders: they number labels, and map the numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.labels import mistakable_labels
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_fields, as_kind, as_label, as_number
from sapwood.model.formats.containers.pandas_objects import UnknownLayout, frame_cells, series_items
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.sklearn.columns import is_label, is_nan
from sapwood.model.formats.sklearn.encoders import spellings
from sapwood.model.formats.sklearn.flows import Blocks, Encoding, Flow, Sparse, UnknownStep
from sapwood.model.tree.features import Lookup

_UNSEEN, _MISSING = -1, -2  # the library's numbers for those
_OPTIONS = "verbose cols drop_invariant return_df handle_unknown handle_missing mapping invariant_cols"
_OPTIONS += (
    " use_default_cols use_all_cols feature_names min_group_size min_group_name combine_min_nan_groups"
)
_OPTIONS += " composite_cols keep_components"
_POLICIES = ("value", "error", "return_nan")


@dataclass(frozen=True)
class _Numbering:
    """The number that one column's labels get first."""

    codes: dict[str, int]
    missing: int | None  # None where a missing value counts as unseen
    refuses_unseen: bool
    refuses_missing: bool
    none_is_apart: int | None = None  # the number of None, after an imputer that fills only one of the two

    def lookup(self, values: Mapping[int, float], labels: Mapping[str, int], is_whole: bool) -> Lookup:
        def value_of(code: int | None) -> float | None:
            value = values.get(_UNSEEN if code is None else code, np.nan)
            require(not np.isinf(value), "an encoding is infinite")
            return None if np.isnan(value) else value

        refuses_missing = self.refuses_missing or (self.refuses_unseen and self.missing is None)
        return Lookup(
            tuple(labels),
            tuple(map(value_of, labels.values())),
            other=value_of(None),
            missing=value_of(self.missing),
            refuse_other=is_whole and self.refuses_unseen,
            refuse_missing=is_whole and refuses_missing,
            complete=is_whole,
            if_none="missing" if self.none_is_apart is None else "refuse",
        )


def _policy(step: Record, option: str, known: tuple[str, ...]) -> str:
    chosen = step.get(option)
    if not isinstance(chosen, str) or chosen not in known:
        raise UnknownStep(f"{step.name} with this {option}")
    return chosen


def _by_column(step: Record) -> dict[str, object]:
    entries = [as_fields(each, "an encoder's column") for each in step.sequence("mapping")]
    return {as_label(each.value("col"), "a column's name"): each.value("mapping") for each in entries}


def _whole(number: float) -> int:
    if not number.is_integer() or abs(number) > 2**53:
        raise UnknownLayout
    return int(number)


def _numbering(step: Record, mapping: object, flow: Flow) -> _Numbering:
    codes: dict[str, int] = {}
    missing = None
    for label, number in series_items(mapping):
        if label is None and isinstance(mapping, dict):
            raise UnknownLayout
        if label is None or is_nan(label):
            missing = _whole(number)
        elif is_label(label):
            first, *others = spellings(label, is_computed=bool(flow.transforms))
            codes[first] = _whole(number)
            for spelling in others:
                codes.setdefault(spelling, codes[first])
        else:
            raise UnknownLayout
    refuses_missing = step.get("handle_missing") == "error"
    numbering = _Numbering(codes, missing, step.get("handle_unknown") == "error", refuses_missing)
    if not (fill := flow.text_fill):
        return numbering
    if fill.marker is not None or not fill.fills_nan:
        raise UnknownStep(f"{step.name} after an imputer with this marker")
    return replace(numbering, missing=codes.get(fill.label), refuses_missing=False, none_is_apart=missing)


def _single(flow: Flow, numbering: _Numbering, values: Mapping[int, float], blocks: Blocks) -> list[Flow]:
    lookup = numbering.lookup(values, numbering.codes, is_whole=True)
    return [Flow(flow.name, flow.column, blocks.new("float64"), (*flow.transforms, lookup))]


def _ordinal(step: Record, _: object, flow: Flow, numbering: _Numbering, blocks: Blocks) -> list[Flow]:
    values = {code: float(code) for code in (*numbering.codes.values(), numbering.missing or 0)}
    if _policy(step, "handle_unknown", _POLICIES) == "value":
        values[_UNSEEN] = _UNSEEN
    elif _UNSEEN in values:
        raise UnknownLayout
    if _policy(step, "handle_missing", _POLICIES) == "return_nan":
        values.pop(_MISSING, None)
    return _single(flow, numbering, values, blocks)


def _target(step: Record, means: object, flow: Flow, numbering: _Numbering, blocks: Blocks) -> list[Flow]:
    _policy(step, "handle_unknown", _POLICIES)
    _policy(step, "handle_missing", _POLICIES)
    values = {_whole(as_number(code, "a label's number")): mean for code, mean in series_items(means)}
    return _single(flow, numbering, values, blocks)


def _one_hot(step: Record, frame: object, flow: Flow, numbering: _Numbering, blocks: Blocks) -> list[Flow]:
    _policy(step, "handle_unknown", (*_POLICIES, "indicator"))
    if _policy(step, "handle_missing", (*_POLICIES, "indicator", "ignore")) != "value":
        # The encoder inside may give NaN for a missing value, which is then numbered again.
        is_renumbered = step.record("ordinal_encoder").get("handle_missing") == "return_nan"
        require(is_renumbered or numbering.refuses_missing or flow.text_fill, "its encoders disagree")
    rows, names, cells, is_whole = frame_cells(frame)
    blocks.hold(len(names) * max(len(rows), len(numbering.codes)))
    numbers = [_whole(as_number(code, "a label's number")) for code in rows]
    holder = blocks.new("int64" if is_whole else "float64")
    mistakable = {label: numbering.codes[label] for label in mistakable_labels(numbering.codes)}
    result = []
    for name, column in zip(names, cells.T.tolist(), strict=True):
        values = dict(zip(numbers, column, strict=True))
        unseen = values.get(_UNSEEN, np.nan)
        # Listing every label in only one of the columns keeps the document small.
        own = {label: code for label, code in numbering.codes.items() if values.get(code) != unseen}
        lookup = numbering.lookup(values, mistakable | own, is_whole=False)
        whole = partial(numbering.lookup, values, numbering.codes, is_whole=True)
        encoding = Encoding(numbering.codes, len(flow.transforms), whole)
        transforms = (*flow.transforms, lookup)
        result.append(Flow(as_label(name, "a name"), flow.column, holder, transforms, encoding=encoding))
    return result


_Encode = Callable[[Record, object, Flow, _Numbering, Blocks], list[Flow]]


def _encode(encode: _Encode, step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    for fitted in ("composite_members_", "min_group_lumping_"):
        if step.fields(fitted, {}).state:
            raise UnknownStep(f"{step.name} with composite columns or grouped labels")
    if "feature_names_in_" not in step or "feature_names_out_" not in step:
        raise UnknownStep(f"{step.name} without a record of its columns")
    if any(flow.sparse is Sparse.ALWAYS for flow in flows):
        raise UnknownStep(f"{step.name} on a sparse matrix")
    names = step.labels("feature_names_in_")
    require(len(names) == len(flows), "an encoder's columns do not match its names")
    numbers = _by_column(step if encode is _ordinal else step.record("ordinal_encoder"))
    if encode is _target:
        listed = as_kind(step.value("mapping"), dict, "an encoder's mapping")
        mappings = {as_label(name, "a column's name"): means for name, means in listed.items()}
    else:
        mappings = _by_column(step)
    if mappings.keys() != numbers.keys() or not mappings.keys() <= set(names):
        raise UnknownStep(f"{step.name} with a column that it does not map")
    made: list[tuple[str, Flow]] = []
    try:
        for name, flow in zip(names, flows, strict=True):
            own = [flow]
            if name in mappings:
                numbering = _numbering(step, numbers[name], flow)
                blocks.hold(len(numbering.codes))
                own = encode(step, mappings[name], flow, numbering, blocks)
            is_renamed = name in mappings and encode is _one_hot
            made += [(each.name if is_renamed else name, each) for each in own]
            limits.require_within(len(made), limits.FEATURES, "features")
    except UnknownLayout:
        raise UnknownStep(f"{step.name} with labels or numbers of this type") from None
    dropped = set(step.labels("invariant_cols", ())) if step.flag("drop_invariant") else set()
    kept = [(name, flow) for name, flow in made if name not in dropped]
    if tuple(name for name, _ in kept) != step.labels("feature_names_out_"):
        raise UnknownStep(f"{step.name} with its columns in another order")
    result = [replace(flow, sparse=Sparse.NEVER, in_frame=True) for _, flow in kept]
    return result if step.flag("return_df") else blocks.join(result)


# Each with the options that it follows, or that matter only to fitting.
ENCODERS = {
    "OrdinalEncoder": (partial(_encode, _ordinal), f"{_OPTIONS} mapping_supplied index_start"),
    "TargetEncoder": (
        partial(_encode, _target),
        f"{_OPTIONS} ordinal_encoder min_samples_leaf smoothing hierarchy hierarchy_depth",
    ),
    "OneHotEncoder": (partial(_encode, _one_hot), f"{_OPTIONS} ordinal_encoder use_cat_names"),
}
