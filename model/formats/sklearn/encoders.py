"""scikit-learn's encoders of categories, each as a lookup on single columns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sapwood.model.common.labels import mistakable_labels
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_floats, as_integer, as_integers, as_label, as_sequence
from sapwood.model.formats.containers.records import Global, Record
from sapwood.model.formats.sklearn.columns import column_names, is_label, is_nan
from sapwood.model.formats.sklearn.flows import Blocks, Encoding, Flow, Sparse, UnknownStep, entry
from sapwood.model.tree.features import Lookup, Outcome

_DTYPES = {
    **{name: name for name in ("float64", "float32", "int64", "int32", "int16", "int8", "uint8", "bool")},
    "float": "float64",
    "int": "int64",
    "bool_": "bool",
}
ValueOf = Callable[[int | None], float | None]  # from a category's number, or None for an unseen label


@dataclass(frozen=True)
class _Coding:
    """How an encoder numbers one column's categories, rare ones sharing the last number."""

    names: list[str]
    codes: dict[str, int]
    rare: int | None
    nan_category: int | None
    # The numbers that a NaN and a None get, after any imputer, and an empty cell, which could be either.
    nan: int | None
    none: int | None
    empty: int | None
    none_in_doubt: bool

    @classmethod
    def of(cls, step: Record, position: int, flow: Flow) -> "_Coding":
        categories = as_sequence(entry(step, "categories_", position), "a column's categories")
        if not all(is_label(value) or is_nan(value) or value is None for value in categories):
            raise UnknownStep(f"{step.name} on values that are neither numbers nor text")
        numbers, rare = _numbers(step, position, len(categories))
        names = dict.fromkeys(sorted(numbers), "")
        codes: dict[str, int] = {}
        nan_category = none_category = None
        for value, number in zip(categories, numbers, strict=True):
            if value is None:
                names[number], none_category = "None", number
            elif is_nan(value):
                names[number], nan_category = "nan", number
            else:
                first, *others = spellings(value, is_computed=bool(flow.transforms))
                codes[first] = number
                for spelling in others:
                    codes.setdefault(spelling, number)
                names[number] = str(value)
        if rare is not None:
            names[rare] = "infrequent_sklearn"
        nan, none = nan_category, none_category
        # In a frame that an earlier step makes, pandas 3 turns None into NaN, and pandas 2 does not.
        was_remade = flow.holder.is_block and column_names(step) is not None
        in_doubt = was_remade and nan_category is not None and none_category is None
        if fill := flow.text_fill:
            if in_doubt and fill.fills_nan:
                none = nan_category  # nothing else can have been NaN in training
            in_doubt = in_doubt and not fill.fills_nan and not fill.fills_none
            filled = codes.get(fill.label)
            nan = filled if fill.fills_nan else nan
            none = filled if fill.fills_none else none
            if fill.marker is not None and filled is not None:
                codes[fill.marker] = filled
        saw_only_none = (
            none is not None and nan_category is None and (none_category is not None or nan is None)
        )
        empty = none if saw_only_none else nan
        return cls(list(names.values()), codes, rare, nan_category, nan, none, empty, in_doubt)

    def lookup(self, value_of: ValueOf, labels: Iterable[str], refuses: bool) -> Lookup:
        def outcome(number: int | None) -> Outcome:
            if number == self.empty:
                return "missing"
            return "refuse" if refuses and number is None else value_of(number)

        listed = tuple(labels)
        return Lookup(
            listed,
            tuple(value_of(self.codes[label]) for label in listed),
            other=value_of(None),
            missing=value_of(self.empty),
            refuse_other=refuses,
            refuse_missing=refuses and self.empty is None,
            if_nan=outcome(self.nan),
            if_none="refuse" if self.none_in_doubt else outcome(self.none),
        )

    def whole(self, value_of: ValueOf, refuses: bool) -> Lookup:
        return replace(self.lookup(value_of, self.codes, refuses), complete=True)


def _numbers(step: Record, position: int, count: int) -> tuple[list[int], int | None]:
    merged = None
    if step.flag("_infrequent_enabled"):
        merged = entry(step, "_default_to_infrequent_mappings", position)
    if merged is None:
        return list(range(count)), None
    numbers = as_integers(merged, "a grouping", below=count).tolist()
    rare = max(numbers, default=0)
    require(set(numbers) == set(range(rare + 1)), "a grouping leaves a number out")
    if len(numbers) < count:  # an ordinal encoder leaves NaN out of its grouping
        numbers.append(count)
    require(len(numbers) == count, "a grouping does not match its categories")
    return numbers, rare


def spellings(value: object, is_computed: bool) -> list[str]:
    """A float32 is written with fewer digits than the same number as a float64."""
    own = as_label(value, "a category")
    if not isinstance(value, float | np.floating):
        return [own]
    if is_computed:
        return [as_label(float(value), "a category")]
    if float(np.float32(value)) == float(value):
        return [own, as_label(np.float32(value), "a category")]
    return [own]


def dtype_of(step: Record) -> str:
    kind = step.value("dtype", "float64")
    name = ""
    if isinstance(kind, Global | np.dtype):
        name = kind.name
    elif isinstance(kind, type):
        name = kind.__name__
    elif isinstance(kind, str):
        name = kind
    if name not in _DTYPES:
        raise UnknownStep(f"{step.name} with this dtype")
    return _DTYPES[name]


def choice(step: Record, option: str, known: tuple[str, ...]) -> str:
    chosen = step.text(option, known[0])
    if chosen not in known:
        raise UnknownStep(f"{step.name} with {option}={as_label(chosen, option)[:40]}")
    return chosen


def _flag(number: int, unseen: int | None, code: int | None) -> float:
    return float(number == (unseen if code is None else code))


def one_hot(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    unknown = choice(step, "handle_unknown", ("error", "ignore", "infrequent_if_exist", "warn"))
    drops = step.sequence(
        step.first_of("_drop_idx_after_grouping", "drop_idx_"), len(flows), [None] * len(flows)
    )
    sparse = Sparse.ALWAYS if step.flag(step.first_of("sparse_output", "sparse")) else Sparse.NEVER
    holder = blocks.new(dtype_of(step))
    result = []
    for position, flow in enumerate(flows):
        coding = _Coding.of(step, position, flow)
        unseen = coding.rare if unknown in ("infrequent_if_exist", "warn") else None
        dropped = None if drops[position] is None else as_integer(drops[position], "a dropped category")
        members: dict[int, list[str]] = {}
        for label, number in coding.codes.items():
            members.setdefault(number, []).append(label)
        mistakable = mistakable_labels(coding.codes)
        for number, name in enumerate(coding.names):
            if number == dropped:
                continue
            # Listing every label in only one of the columns keeps the size linear.
            value_of = partial(_flag, number, unseen)
            labels = (
                coding.codes if number == unseen else dict.fromkeys([*mistakable, *members.get(number, ())])
            )
            transforms = (*flow.transforms, coding.lookup(value_of, labels, refuses=False))
            encoding = Encoding(
                coding.codes, len(flow.transforms), partial(coding.whole, value_of, unknown == "error")
            )
            result.append(
                Flow(f"{flow.name}_{name}", flow.column, holder, transforms, encoding=encoding, sparse=sparse)
            )
    return result


def _encoded(
    flow: Flow, coding: _Coding, value_of: ValueOf, refuses: bool, blocks: Blocks, dtype: str
) -> Flow:
    lookup = coding.whole(value_of, refuses)
    return Flow(flow.name, flow.column, blocks.new(dtype), (*flow.transforms, lookup), sparse=Sparse.NEVER)


def ordinal(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    refuses = choice(step, "handle_unknown", ("error", "use_encoded_value")) == "error"
    dtype = dtype_of(step)

    def held(number: float) -> float | None:
        if np.isnan(number):
            return None
        cast = float(np.array(number).astype(dtype))
        if not np.isfinite(cast) or (cast != number and dtype != "float32"):
            raise UnknownStep(f"{step.name} with codes that do not fit its dtype")
        return cast

    def value_of(coding: _Coding, code: int | None) -> float | None:
        if code is None:
            return None if refuses else held(step.number("unknown_value"))
        return held(step.number("encoded_missing_value", np.nan) if code == coding.nan_category else code)

    codings = [_Coding.of(step, position, flow) for position, flow in enumerate(flows)]
    return [
        _encoded(flow, coding, partial(value_of, coding), refuses, blocks, dtype)
        for flow, coding in zip(flows, codings, strict=True)
    ]


def target_encode(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    choice(step, "target_type_", ("binary", "continuous"))
    overall = step.number("target_mean_")

    def value_of(means: list[float], code: int | None) -> float:
        return overall if code is None else means[code]

    result = []
    for position, flow in enumerate(flows):
        coding = _Coding.of(step, position, flow)
        means = as_floats(entry(step, "encodings_", position), "an encoding", len(coding.names)).tolist()
        require(coding.rare is None and np.isfinite([*means, overall]).all(), "an encoding is not usable")
        result.append(_encoded(flow, coding, partial(value_of, means), False, blocks, "float64"))
    return result
