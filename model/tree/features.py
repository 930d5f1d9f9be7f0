"""A feature, and the steps that turn a column of the user's table into the number that trees compare."""

import operator
from collections.abc import Container, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Literal, Protocol, Self

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, Mask
from sapwood.model.common.errors import SapwoodError, located, quoted
from sapwood.model.common.labels import MISSING, NEW, label_of, match_labels
from sapwood.model.tree.curves import Function, Named
from sapwood.model.tree.derived import Derived
from sapwood.model.tree.hashing import Hashing


class Values(Protocol):
    """A column, as whichever of numbers and labels a feature needs."""

    @property
    def distinct(self) -> int: ...

    def numbers(self) -> Floats: ...

    def labels(self) -> tuple[Ints, Sequence[str]]:
        """Each row's index into the labels, or -1 where it is missing."""


@dataclass(frozen=True)
class Numbers:
    values: Floats

    @property
    def distinct(self) -> int:
        return len(np.unique(self.values[~np.isnan(self.values)]))

    def numbers(self) -> Floats:
        return self.values

    @cached_property
    def _labels(self) -> tuple[Ints, Sequence[str]]:
        distinct, codes = np.unique(self.values, return_inverse=True)
        return np.where(np.isnan(self.values), -1, codes), tuple(map(label_of, distinct))

    def labels(self) -> tuple[Ints, Sequence[str]]:
        return self._labels


@dataclass(frozen=True)
class FrameText:
    """Text in a data frame. There a library matches labels letter for letter, and None is not NaN."""

    column: Values
    nones: Mask | None  # None where the frame has only one kind of missing value

    @property
    def distinct(self) -> int:
        return self.column.distinct

    def numbers(self) -> Floats:
        return self.column.numbers()

    def labels(self) -> tuple[Ints, Sequence[str]]:
        return self.column.labels()


def _number(value: float | None) -> float:
    """In every transform, None stands for a missing value."""
    return np.nan if value is None else value


def _are_equal(label: str, other: str) -> bool:
    """As Python compares the objects that were written so."""
    return label == other or {label, other} in ({"True", "1"}, {"False", "0"})


def _float32(value: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.float32(value))


@dataclass(frozen=True)
class _OnNumbers:
    _: KW_ONLY
    block: int | None = None  # the array of the pipeline that it works on, whose type is its precision


@dataclass(frozen=True)
class Fill(_OnNumbers):
    value: float

    def apply(self, column: Values) -> Floats:
        numbers = column.numbers()
        return np.where(np.isnan(numbers), self.value, numbers)

    def in_float32(self) -> Self:
        return replace(self, value=_float32(self.value))


@dataclass(frozen=True)
class Swap(_OnNumbers):
    """Replace one value, such as a marker for missing ones."""

    value: float
    becomes: float | None = None
    within: float = 0.0

    def apply(self, column: Values) -> Floats:
        numbers = column.numbers()
        is_marked = (numbers == self.value) | (np.abs(numbers - self.value) <= self.within)
        return np.where(is_marked, _number(self.becomes), numbers)

    def in_float32(self) -> Self:
        becomes = None if self.becomes is None else _float32(self.becomes)
        return replace(self, value=_float32(self.value), becomes=becomes)


Operation = Literal["add", "sub", "mul", "truediv"]
_OPPOSITES = {"add": "sub", "sub": "add", "mul": "truediv", "truediv": "mul"}


@dataclass(frozen=True)
class Arithmetic(_OnNumbers):
    """One operation at a time, in the library's order, so that rounding is the library's too."""

    operation: Operation
    operand: float
    rounds_operand: bool = False  # to float32, when the rows are float32
    sparse_factor: float | None = None  # what sparse rows are multiplied by instead
    rounds_result: bool = False  # set only for rows at hand, and never saved

    def apply(self, column: Values) -> Floats:
        result: Floats = getattr(operator, self.operation)(column.numbers(), self.operand)
        return result.astype(np.float32).astype(float) if self.rounds_result else result

    def undo(self, values: Floats) -> Floats:
        result: Floats = getattr(operator, _OPPOSITES[self.operation])(values, self.operand)
        return result

    def in_float32(self) -> Self:
        operand = _float32(self.operand) if self.rounds_operand else self.operand
        return replace(self, operand=operand, rounds_result=True)

    def on_sparse_rows(self) -> "Arithmetic":
        if self.sparse_factor is None:
            return self
        return Arithmetic("mul", self.sparse_factor, block=self.block)


@dataclass(frozen=True)
class Clip(_OnNumbers):
    low: float
    high: float

    def apply(self, column: Values) -> Floats:
        return np.clip(column.numbers(), self.low, self.high)

    def in_float32(self) -> Self:
        return replace(self, low=_float32(self.low), high=_float32(self.high))


@dataclass(frozen=True)
class Curve(_OnNumbers):
    """A function that is not a straight line, or that may fall."""

    function: Function
    narrow: bool = False  # set only for rows at hand, and never saved

    def apply(self, column: Values) -> Floats:
        dtype = np.float32 if self.narrow else np.float64
        return self.function.of(column.numbers().astype(dtype)).astype(dtype).astype(float)

    def undo(self, values: Floats) -> Floats:
        return self.function.undo(values)

    def in_float32(self) -> Self:
        return replace(self, narrow=True)

    @property
    def keeps_gaps(self) -> bool:
        """Whether it gives zero for zero and for nothing else, so that a sparse matrix is as a dense one."""
        return self.function in [Named(name) for name in ("log1p", "expm1", "sqrt", "absolute", "negative")]


def undone(steps: Sequence["Transform"], values: Floats) -> Floats:
    """Values that the steps gave, in the units that went in."""
    with np.errstate(all="ignore"):
        for step in reversed(steps):
            if isinstance(step, Arithmetic | Curve):
                values = step.undo(values)
    return values


Outcome = float | Literal["missing", "refuse"] | None  # "missing" is whatever an empty cell gets


@dataclass(frozen=True)
class Lookup:
    """A number for each label: one-hot, ordinal and target encoding, and flags for missing values."""

    labels: tuple[str, ...]
    values: tuple[float | None, ...]
    other: float | None = None
    missing: float | None = None
    refuse_other: bool = False
    refuse_missing: bool = False
    any_case: bool = False
    complete: bool = False  # it lists every label of training
    if_nan: Outcome = "missing"  # for `FrameText`, which tells the two apart
    if_none: Outcome = "missing"

    def apply(self, column: Values) -> Floats:
        codes, labels = column.labels()
        matched = match_labels(labels, self.labels, self.any_case)
        if isinstance(column, FrameText):
            for place in np.flatnonzero(matched >= 0).tolist():
                if not _are_equal(labels[place], self.labels[matched[place]]):
                    matched[place] = NEW
            matched[matched == MISSING] = NEW
        found = np.append(matched, MISSING)[codes]
        if self.refuse_other and (found == NEW).any():
            new = [labels[code] for code in np.unique(codes[found == NEW])]
            raise SapwoodError(
                f"it holds {quoted(new)}, which the model never saw and its library refuses. "
                f"Use one of {quoted(self.labels)}."
            )
        values: Floats = np.array([*self.values, self.other, self.missing], float)[found]
        is_missing = found == MISSING
        if isinstance(column, FrameText) and column.nones is not None:
            self._put(values, is_missing & column.nones, self.if_none, "None")
            self._put(values, is_missing & ~column.nones, self.if_nan, "NaN")
        else:
            self._put(values, is_missing, "missing", "")
        return values

    def _put(self, values: Floats, rows: Mask, outcome: Outcome, spelled: str) -> None:
        if not isinstance(outcome, str):
            values[rows] = _number(outcome)
        elif (outcome == "refuse" or self.refuse_missing) and rows.any():
            what = f"a missing value as {spelled}" if outcome == "refuse" else "a missing value"
            raise SapwoodError(
                f"it has {what}, which the model has no rule for. Fill in or remove such rows."
            )


Transform = Fill | Swap | Arithmetic | Clip | Curve | Lookup


Notation = Literal["number", "date", "time"]  # how values are shown and typed
DAYS_A_MICROSECOND = 1 / 86_400e6  # a factor, since polars and Python round a product alike


@dataclass(frozen=True)
class Feature:
    name: str
    column: str = ""  # the input that it is made from, if that has another name
    transforms: tuple[Transform, ...] = ()
    labels: tuple[str, ...] | None = None  # the label of each category code
    coded: bool = False  # categories whose labels the model did not keep
    any_case: bool = False
    refuse_unseen: bool = False
    refuse_missing: bool = False
    float32: bool = False
    strict: bool = False  # its library asks "x < t", which is stored as "x ≤ the float32 before t"
    date: bool = False  # days since 1970
    time: bool = False  # seconds since midnight
    trimmed: bool = False  # it has more labels than these, which all go the way of missing values
    hashing: Hashing | None = None  # its labels are encoded as their hashes
    derived: Derived | None = None  # made from other features, of which `column` names only the first

    @property
    def notation(self) -> Notation:
        if self.time:
            return "time"
        return "date" if self.date else "number"

    @property
    def input_name(self) -> str:
        return self.column or self.name

    @property
    def chain(self) -> tuple[Transform, ...]:
        """The steps, ending with the coding of categories."""
        if self.labels is None:
            return self.transforms
        codes = tuple(map(float, range(len(self.labels))))
        return (
            *self.transforms,
            Lookup(
                self.labels,
                codes,
                refuse_other=self.refuse_unseen,
                any_case=self.any_case,
                complete=not self.trimmed,
            ),
        )

    @property
    def is_categorical(self) -> bool:
        """Whether its column holds labels or codes, and not amounts."""
        lists_labels = any(isinstance(step, Lookup) and step.labels for step in self.chain[:1])
        return self.coded or self.trimmed or lists_labels or self.hashing is not None

    @property
    def is_curved(self) -> bool:
        return any(isinstance(step, Curve) for step in self.transforms)

    def on_sparse_rows(self, gaps_are_missing: bool) -> "Feature":
        if any(isinstance(step, Curve) and not step.keeps_gaps for step in self.transforms):
            raise SapwoodError(
                f"A step transforms “{self.input_name}” in a way that Sapwood cannot follow "
                "for a sparse matrix. Give a dense array."
            )
        steps = [step.on_sparse_rows() if isinstance(step, Arithmetic) else step for step in self.transforms]
        if gaps_are_missing:
            steps.append(Swap(0.0))
        return replace(self, transforms=tuple(steps))

    def encode(self, column: Values) -> Floats:
        """The column as the trees see it. A derived feature is left to `compute.deriving`."""
        assert not self.derived
        with located(f"Column “{self.input_name}”"):
            for position, step in enumerate(self.transforms):
                if isinstance(step, Curve) and not isinstance(step.function, Named):
                    reached = Feature("").run(self.transforms[:position], column)
                    if fault := step.function.fault(reached):
                        raise SapwoodError(f"it has {fault}. Correct or remove such rows.")
            if self.hashing:
                return self.hashing.apply(*column.labels(), exact=isinstance(column, FrameText))
            return self.run(self.chain, column)

    def run(self, steps: Sequence[Transform], column: Values) -> Floats:
        with np.errstate(all="ignore"):
            for step in steps:
                column = Numbers(step.apply(column))
            return column.numbers().astype(np.float32).astype(float) if self.float32 else column.numbers()


def first_lookups(features: Iterable[Feature], inputs: Container[str]) -> dict[str, list[Lookup]]:
    """For those of the inputs that are read as labels, the step with which each of their features starts."""
    lookups: dict[str, list[Lookup]] = {}
    for feature in features:
        if feature.input_name in inputs and (chain := feature.chain) and isinstance(chain[0], Lookup):
            lookups.setdefault(feature.input_name, []).append(chain[0])
    return lookups
