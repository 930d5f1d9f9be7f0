"""A feature, and the steps that turn a column of the user's table into the number that trees compare."""

import operator
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from msgspec import Struct

from sapwood.model.arrays import Floats, Ints
from sapwood.model.errors import SapwoodError, quoted

MISSING_WORDS = frozenset({"", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "?", "-", "–", "nat"})


class Values(Protocol):
    """A column, as whichever of numbers and labels a feature needs."""

    @property
    def distinct(self) -> int: ...

    def numbers(self) -> Floats: ...

    def labels(self) -> tuple[Ints, Sequence[str]]:
        """Each row's index into the labels, or -1 where it is missing."""


def label_of(value: object) -> str:
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(float(value)) < 1e16:
        return str(int(value))
    return str(value).encode(errors="replace").decode()  # half a surrogate pair could not be saved


def label_key(label: str, any_case: bool = False) -> str:
    """What two spellings of one label share: 1 and 1.0, true and TRUE, with and without padding."""
    label = label.strip()
    try:
        number = float(label)
    except ValueError:
        return {"true": "1", "false": "0"}.get(
            label.lower(), " ".join(label.casefold().split()) if any_case else label
        )
    return label_of(number) if abs(number) < 2**53 else label


def match_labels(labels: Sequence[str], known: Sequence[str], any_case: bool = False) -> list[int | None]:
    """Where each label stands among the known ones: -1 if it says "missing", None if it is new."""
    exact = {label: position for position, label in enumerate(known)}
    if all(label in exact for label in labels):
        return [exact[label] for label in labels]
    loose = {label_key(label, any_case): position for position, label in enumerate(known)}

    def find(label: str) -> int | None:
        if label in exact:
            return exact[label]
        return loose.get(label_key(label, any_case), -1 if label.strip().lower() in MISSING_WORDS else None)

    return [find(label) for label in labels]


def mistakable_labels(known: Collection[str]) -> list[str]:
    """Those that `match_labels` would take for another, or for missing, if they were not listed."""
    spellings = Counter(map(label_key, known))
    return [
        label for label in known if spellings[label_key(label)] > 1 or label.strip().lower() in MISSING_WORDS
    ]


@dataclass(frozen=True)
class Numbers:
    values: Floats

    @property
    def distinct(self) -> int:
        return len(np.unique(self.values[~np.isnan(self.values)]))

    def numbers(self) -> Floats:
        return self.values

    def labels(self) -> tuple[Ints, Sequence[str]]:
        distinct, codes = np.unique(self.values, return_inverse=True)
        return np.where(np.isnan(self.values), -1, codes), [label_of(value) for value in distinct]


class _Step(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="step"):
    """None stands for a missing value throughout."""


def _number(value: float | None) -> float:
    return np.nan if value is None else value


class Fill(_Step, frozen=True, tag="fill"):
    value: float

    def apply(self, column: Values) -> Floats:
        numbers = column.numbers()
        return np.where(np.isnan(numbers), self.value, numbers)


class Swap(_Step, frozen=True, tag="swap"):
    """Replace one value, such as a marker for missing ones."""

    value: float
    becomes: float | None = None
    within: float = 0.0

    def apply(self, column: Values) -> Floats:
        numbers = column.numbers()
        return np.where(np.abs(numbers - self.value) <= self.within, _number(self.becomes), numbers)


class Arithmetic(_Step, frozen=True, tag="arithmetic"):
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


class Clip(_Step, frozen=True, tag="clip"):
    low: float
    high: float

    def apply(self, column: Values) -> Floats:
        return np.clip(column.numbers(), self.low, self.high)


class Lookup(_Step, frozen=True, tag="lookup"):
    """A number for each label: one-hot, ordinal and target encoding, and flags for missing values."""

    labels: tuple[str, ...]
    values: tuple[float | None, ...]
    other: float | None = None
    missing: float | None = None
    refuse_other: bool = False
    refuse_missing: bool = False
    any_case: bool = False

    def __post_init__(self) -> None:
        if len(self.labels) != len(self.values):
            raise ValueError("A lookup needs one value for each label")

    def apply(self, column: Values) -> Floats:
        codes, labels = column.labels()
        found = match_labels(labels, self.labels, self.any_case)
        if self.refuse_other and None in found:
            new = [labels[code] for code in np.unique(codes) if code >= 0 and found[code] is None]
            if new:
                raise SapwoodError(
                    f"it holds {quoted(new)}, which the model never saw and its library refuses. "
                    f"Use one of {quoted(self.labels)}"
                )
        if self.refuse_missing and (np.array([*found, -1], float)[codes] == -1).any():
            raise SapwoodError(
                "it has a missing value, which the model never saw and its library refuses. "
                "Fill in or remove such rows"
            )
        known = (*self.values, self.missing)
        table = [_number(self.other if position is None else known[position]) for position in found]
        return np.array([*table, _number(self.missing)])[codes]


Step = Fill | Swap | Arithmetic | Clip | Lookup


class Feature(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    column: str = ""  # the input that it is made from, if that has another name
    steps: tuple[Step, ...] = ()
    labels: tuple[str, ...] | None = None  # the label of each category code
    coded: bool = False  # categories whose labels the model did not keep
    any_case: bool = False
    refuse_unseen: bool = False
    refuse_missing: bool = False
    float32: bool = False
    strict: bool = False  # its library asks "x < t", which is stored as "x ≤ the float32 before t"
    date: bool = False  # days since 1970

    @property
    def input_name(self) -> str:
        return self.column or self.name

    @property
    def chain(self) -> tuple[Step, ...]:
        """The steps, ending with the coding of categories."""
        if self.labels is None:
            return self.steps
        codes = tuple(map(float, range(len(self.labels))))
        return (
            *self.steps,
            Lookup(self.labels, codes, refuse_other=self.refuse_unseen, any_case=self.any_case),
        )

    def encode(self, column: Values) -> Floats:
        """The column as the trees see it."""
        try:
            return self.run(self.chain, column)
        except SapwoodError as error:
            raise SapwoodError(f"Column “{self.input_name}”: {error}.") from error

    def run(self, steps: Sequence[Step], column: Values) -> Floats:
        with np.errstate(all="ignore"):
            for step in steps:
                column = Numbers(step.apply(column))
            return column.numbers().astype(np.float32).astype(float) if self.float32 else column.numbers()
