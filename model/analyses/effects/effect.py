"""One column's effect on the prediction, and its direction in words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from sapwood.model.common.arrays import Array, Floats
from sapwood.model.common.labels import label_of
from sapwood.model.common.numerals import brief, percent
from sapwood.model.tree.features import Notation
from sapwood.model.tree.notation import value_text

Shape = Literal["flat", "rises", "falls", "peak", "dip", "irregular", "categories", "untested"]
MISSING_POINT = "(missing)"
_ROUNDING = 1e-11  # of the largest value: what summing in another order can change
_SLIGHT_SHARE = 0.02  # of the spread of the predictions: a range below this is flat
_WIGGLE = 0.25  # of the range: how far a curve may go back and still have a direction
_STEADY = 0.05  # the same, for a direction that needs no "mostly"
_TREND = 0.8  # the correlation with the order of its points from which a jagged curve still has a direction


@dataclass(frozen=True, eq=False)
class Effect:
    """The mean prediction when all rows are given the same value in one column.

    Attributes
    ----------
    name : str
    grid : ndarray of shape (points,)
        Numbers in rising order, or the labels of categories. `labels` has them as text, dates too.
    values : ndarray of shape (points, outputs)
    curves : ndarray of shape (rows, points, outputs)
        The same for a few single rows.
    missing : ndarray of shape (outputs,), or None
        The mean prediction at a missing value, if the rows have any.
    output : int
        The one that `sentence` speaks of: the event class, or else the output that moves most.
    """

    name: str
    grid: Array
    values: Floats = field(repr=False)
    curves: Floats = field(repr=False)
    missing: Floats | None
    notation: Notation
    output: int
    subjects: Sequence[str] = field(repr=False)  # what each output is called, in the middle of a sentence
    is_probability: bool
    spreads: Floats = field(repr=False)  # the standard deviation of each output over the rows
    left_out: int = 0  # categories beyond the commonest

    @property
    def subject(self) -> str:
        return self.subjects[self.output]

    @property
    def spread(self) -> float:
        return float(self.spreads[self.output])

    @property
    def is_categorical(self) -> bool:
        return self.grid.dtype == object

    @cached_property
    def labels(self) -> list[str]:
        values = self.grid.tolist()
        if self.is_categorical:
            return list(values)
        if self.notation == "number" and max(map(abs, values), default=0) < 1000:
            short = [f"{value + 0.0:.4g}".replace("-", "−") for value in values]
            if len(set(short)) == len(short):
                return short
        texts = [value_text(value, self.notation) for value in values]
        is_ambiguous = self.notation == "number" and len(set(texts)) < len(texts)
        return list(map(label_of, values)) if is_ambiguous else texts

    @property
    def curve(self) -> Floats:
        """The values of `output`."""
        return self.values[:, self.output]

    @property
    def size(self) -> float:
        """From the curve's lowest value to its highest."""
        return float(np.ptp(self.curve)) if len(self.grid) else 0.0

    @property
    def _slight(self) -> float:
        return _SLIGHT_SHARE * self.spread

    @property
    def _is_constant(self) -> bool:
        return self.size <= _ROUNDING * max(self.spread, float(np.abs(self.curve).max()))

    @cached_property
    def shape(self) -> Shape:
        curve, allowed = self.curve, _WIGGLE * self.size
        if len(curve) < 2:
            return "untested"
        if self._is_constant or self.size < self._slight:
            return "flat"
        if self.is_categorical:
            return "categories"
        if _setback(curve) <= allowed:
            return "rises"
        if _setback(-curve) <= allowed:
            return "falls"
        if _setback_around_top(curve) <= allowed:
            return "peak"
        if _setback_around_top(-curve) <= allowed:
            return "dip"
        if _climbs_jaggedly(curve):
            return "rises"
        return "falls" if _climbs_jaggedly(-curve) else "irregular"

    @cached_property
    def sentence(self) -> str:
        """Its direction in plain words."""
        sentence = self._direction()
        if self.missing is not None and len(self.grid):
            value, margin = self.missing[self.output], max(self._slight, _ROUNDING)
            is_outside = not self.curve.min() - margin <= value <= self.curve.max() + margin
            if is_outside or abs(value - np.median(self.curve)) > max(margin, self.size / 2):
                sentence += f"; where it is missing, {self.text(value)}"
        return f"{sentence[0].upper()}{sentence[1:]}."

    def text(self, value: float) -> str:
        """A value of the curve, with the digits that it takes to tell its ends apart."""
        size = 0.0 if not len(self.grid) or self._is_constant else self.size
        if self.is_probability:
            return percent(value, _places(100 * (size or max(value, 1e-4)), 5))
        if abs(value) >= 1e7 and (size >= abs(value) / 100 or not size):
            return brief(value)
        places = _places(size or abs(value) or 1, 20)
        return f"{round(value, places) + 0.0:,.{places}f}".replace("-", "−")

    def _at(self, point: int) -> str:
        return f"{self.text(self.curve[point])} at {self.labels[point]}"

    def _equal_to(self, curve: Floats, point: int) -> str:
        """Categories that the trees never tell apart tie, and none of them is the highest alone."""
        first, *others = (f"“{self.labels[each]}”" for each in np.flatnonzero(curve == curve[point]).tolist())
        if len(others) > 1:
            return f"{first} or one of {len(others):,} others"
        return " or ".join([first, *others])

    def _direction(self) -> str:
        subject, name, curve = self.subject, self.name, self.curve
        if self.shape == "untested":
            count = "only one" if len(curve) else "no"
            return f"These rows have {count} value of {name}, so they show no direction"
        rounded = np.round(curve / (self.size or 1), 9)  # the first of equal values, whatever their last bits
        low, high, last = int(rounded.argmin()), int(rounded.argmax()), len(curve) - 1
        lowest, highest = self.text(curve[low]), self.text(curve[high])
        among = f"among the {len(curve):,} commonest values of {name}, " if self.left_out else ""
        match self.shape:
            case "flat" if self._is_constant:
                return f"{among}{subject} stays at {lowest} on average, whatever {name} is"
            case "flat":
                return (
                    f"{among}{subject} hardly changes with {name} on average: "
                    f"it stays between {lowest} and {highest}"
                )
            case "categories":
                return (
                    f"{among}{subject} is highest where {name} is {self._equal_to(rounded, high)} "
                    f"({highest}), and lowest where it is {self._equal_to(rounded, low)} ({lowest})"
                )
            case "rises" | "falls":
                is_steady = _setback(curve if self.shape == "rises" else -curve) <= _STEADY * self.size
                verb = self.shape if is_steady else f"mostly {self.shape}"
                grows = "grows" if self.notation == "number" else "gets later"
                return f"{subject} {verb} as {name} {grows}, from {self._at(0)} to {self._at(last)}"
            case "peak" | "dip":
                turn, word = (high, "highest") if self.shape == "peak" else (low, "lowest")
                return (
                    f"{subject} is {word} where {name} is {self.labels[turn]} ({self.text(curve[turn])}), "
                    f"against {self._at(0)} and {self._at(last)}"
                )
        return f"{subject} goes up and down with {name}, between {self._at(low)} and {self._at(high)}"


def _places(size: float, units: int) -> int:
    """The decimals at which `size` is at least so many of the last digit."""
    return int(np.clip(np.ceil(np.log10(units / size)), 0, 12))


def _setback(curve: Floats) -> float:
    """The furthest that it falls below an earlier value."""
    return float((np.maximum.accumulate(curve) - curve).max())


def _climbs_jaggedly(curve: Floats) -> bool:
    """As an overfitted model's curve does. The ends must agree, since the sentence quotes them."""
    ends_far_higher = curve[-1] - curve[0] >= np.ptp(curve) / 2
    return bool(ends_far_higher and np.corrcoef(np.arange(len(curve)), curve)[0, 1] >= _TREND)


def _setback_around_top(curve: Floats) -> float:
    top = int(curve.argmax())
    return max(_setback(curve[: top + 1]), _setback(-curve[top:]))
