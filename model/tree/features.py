"""A feature, and the steps that turn a column of the user's table into the number that trees compare."""

import operator
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError, located, quoted
from sapwood.model.common.labels import MISSING, NEW, label_of, match_rows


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


def _number(value: float | None) -> float:
    """In every transform, None stands for a missing value."""
    return np.nan if value is None else value


@dataclass(frozen=True)
class Fill:
    value: float

    def apply(self, column: Values) -> Floats:
        numbers = column.numbers()
        return np.where(np.isnan(numbers), self.value, numbers)


@dataclass(frozen=True)
class Swap:
    """Replace one value, such as a marker for missing ones."""

    value: float
    becomes: float | None = None
    within: float = 0.0

    def apply(self, column: Values) -> Floats:
        numbers = column.numbers()
        return np.where(np.abs(numbers - self.value) <= self.within, _number(self.becomes), numbers)


@dataclass(frozen=True)
class Arithmetic:
    """One operation at a time, in the library's order, so that rounding is the library's too."""

    operation: Literal["add", "sub", "mul", "truediv"]
    operand: float

    def apply(self, column: Values) -> Floats:
        result: Floats = getattr(operator, self.operation)(column.numbers(), self.operand)
        return result

    def undo(self, values: Floats) -> Floats:
        opposite = {"add": "sub", "sub": "add", "mul": "truediv", "truediv": "mul"}[self.operation]
        result: Floats = getattr(operator, opposite)(values, self.operand)
        return result


@dataclass(frozen=True)
class Clip:
    low: float
    high: float

    def apply(self, column: Values) -> Floats:
        return np.clip(column.numbers(), self.low, self.high)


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

    def apply(self, column: Values) -> Floats:
        codes, labels = column.labels()
        found = match_rows(codes, labels, self.labels, self.any_case)
        if self.refuse_other and (found == NEW).any():
            new = [labels[code] for code in np.unique(codes[found == NEW])]
            raise SapwoodError(
                f"it holds {quoted(new)}, which the model never saw and its library refuses. "
                f"Use one of {quoted(self.labels)}."
            )
        if self.refuse_missing and (found == MISSING).any():
            raise SapwoodError(
                "it has a missing value, which the model never saw and its library refuses. "
                "Fill in or remove such rows."
            )
        values: Floats = np.array([*self.values, self.other, self.missing], float)[found]
        return values


Transform = Fill | Swap | Arithmetic | Clip | Lookup


Notation = Literal["number", "date", "time"]  # how values are shown and typed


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
            Lookup(self.labels, codes, refuse_other=self.refuse_unseen, any_case=self.any_case),
        )

    @property
    def is_scaled(self) -> bool:
        kinds = [type(step) for step in self.transforms]
        return Arithmetic in kinds and Lookup not in kinds

    def encode(self, column: Values, in_float32: bool = False) -> Floats:
        """The column as the trees see it. scikit-learn's scalers keep to float32 if they are given it."""
        with located(f"Column “{self.input_name}”"):
            if in_float32 and self.is_scaled:
                column = Numbers(column.numbers().astype(np.float32))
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
