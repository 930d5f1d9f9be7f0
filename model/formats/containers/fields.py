"""Named values from a file, each checked as it is taken."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.common.labels import label_of
from sapwood.model.formats.containers.damage import damaged, parsing, require

Kind = TypeVar("Kind")

# Containers are no single values: a few bytes of file can nest them so that printing one never ends.
Scalar = str | bytes | int | float | np.generic | None
_NUMBERS = (int, float, np.integer, np.floating, np.bool_)
_LARGEST_INDEX = 2**31 - 1


class Fields:
    """An object's attributes or a JSON object's members. One that is None counts as absent.

    Each accessor raises `DamagedFile` if the value is of another kind, or is absent and has no default.
    """

    def __init__(self, state: object, owner: str) -> None:
        self.state = state
        self.owner = owner

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def get(self, name: str) -> object:
        """The value unchecked, or None."""
        return self.state.get(name) if isinstance(self.state, dict) else None

    def value(self, name: str, default: object = None) -> object:
        value = self.get(name)
        if value is None and default is None:
            raise damaged(f"{self.owner} lacks “{name}”")
        return default if value is None else value

    def first_of(self, *names: str) -> str:
        """Which name this version of the library uses. If none is present, the first."""
        return next((name for name in names if name in self), names[0])

    def text(self, name: str, default: str | None = None) -> str:
        return as_kind(self.value(name, default), str, self.place(name))

    def number(self, name: str, default: float | None = None) -> float:
        return as_number(self.value(name, default), self.place(name))

    def integer(self, name: str, default: int | None = None) -> int:
        return as_integer(self.value(name, default), self.place(name))

    def flag(self, name: str, default: bool = False) -> bool:
        return bool(self.number(name, default))

    def sequence(self, name: str, length: int | None = None, default: object = None) -> Sequence[object]:
        return as_sequence(self.value(name, default), self.place(name), length)

    def labels(self, name: str, default: object = None) -> tuple[str, ...]:
        return as_labels(self.value(name, default), self.place(name))

    def floats(self, name: str, length: int | None = None, default: object = None) -> Floats:
        return as_floats(self.value(name, default), self.place(name), length)

    def integers(
        self, name: str, length: int | None = None, below: int | None = None, default: object = None
    ) -> Ints:
        return as_integers(self.value(name, default), self.place(name), length, below)

    def array(self, name: str, dimensions: int, kinds: str = "biuf") -> Array:
        """`kinds` are numpy's letters for the types that are allowed."""
        array = as_kind(self.value(name), np.ndarray, self.place(name))
        require(array.ndim == dimensions, f"{self.place(name)} has {array.ndim} dimensions")
        require(array.dtype.kind in kinds, f"{self.place(name)} is an array of the wrong type")
        return array

    def fields(self, name: str, default: Mapping[str, object] | None = None) -> "Fields":
        return as_fields(self.value(name, default), f"“{name}”")

    def columns(self, name: str) -> "Fields":
        """The columns of a structured array."""
        rows = self.array(name, 1, "V")
        return Fields({column: rows[column] for column in rows.dtype.names or ()}, f"“{name}”")

    def place(self, name: str) -> str:
        return f"“{name}” of {self.owner}"


def as_kind(value: object, kind: type[Kind], place: str) -> Kind:
    if not isinstance(value, kind):
        raise damaged(f"{place} is not of the type {kind.__name__}")
    return value


def as_fields(value: object, owner: str) -> Fields:
    return Fields(as_kind(value, dict, owner), owner)


def as_scalar(value: object, place: str) -> Scalar:
    if not isinstance(value, Scalar) or isinstance(value, np.void):
        raise damaged(f"{place} is not a single value")
    require(not isinstance(value, int) or value.bit_length() < 1000, f"{place} is too large a number")
    return value


def as_label(value: object, place: str) -> str:
    return label_of(as_scalar(value, place))


def as_number(value: object, place: str) -> float:
    """Text counts, since XGBoost and LightGBM write their settings as text."""
    if not isinstance(value, (str, *_NUMBERS)):
        raise damaged(f"{place} is not a number")
    with parsing(place, ValueError, OverflowError, TypeError):
        return float(value)


def as_integer(value: object, place: str) -> int:
    number = as_number(value, place)
    require(number.is_integer() and abs(number) <= _LARGEST_INDEX, f"{place} is not a usable whole number")
    return int(number)


def as_sequence(value: Any, place: str, length: int | None = None) -> Sequence[object]:
    is_array = isinstance(value, np.ndarray) and value.ndim > 0
    require(is_array or isinstance(value, list | tuple), f"{place} is not a list")
    if length is not None and len(value) != length:
        raise damaged(f"{place} has {len(value):,} entries, not {length:,}")
    items: Sequence[object] = value
    return items


def as_labels(value: object, place: str) -> tuple[str, ...]:
    return tuple(as_label(item, place) for item in as_sequence(value, place))


def _numeric(value: object, place: str, length: int | None) -> Array:
    items = as_sequence(value, place, length)
    if isinstance(items, np.ndarray) and items.ndim == 1 and items.dtype.kind in "biuf":
        return items
    require(all(issubclass(kind, _NUMBERS) for kind in set(map(type, items))), f"{place} is not all numbers")
    with parsing(place, OverflowError, TypeError):
        return np.array(items, float)


def as_floats(value: object, place: str, length: int | None = None) -> Floats:
    return _numeric(value, place, length).astype(float, copy=False)


def as_integers(value: object, place: str, length: int | None = None, below: int | None = None) -> Ints:
    """With `below`, they are positions in something of that size."""
    numbers = _numeric(value, place, length)
    if len(numbers):
        least, most = (-_LARGEST_INDEX, _LARGEST_INDEX) if below is None else (0, below - 1)
        require(least <= numbers.min() and numbers.max() <= most, f"{place} holds a number out of range")
        require(numbers.dtype.kind != "f" or not (numbers % 1).any(), f"{place} holds a fraction")
    return numbers.astype(np.int64)
