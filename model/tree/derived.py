"""Features that are worked out from other features: CatBoost's one-hot tests and target statistics.

They follow the user's columns in `Ensemble.features`, and name those by position.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.limits import MAGNITUDE

MULTIPLIER = 0x4906BA494954CB65

# How counts give a rate: the classes above one, one class, a sum over its count, or rows over a denominator.
StatisticKind = Literal["above", "class", "mean", "frequency"]


class Cut(NamedTuple):
    """Whether a number exceeds a border."""

    feature: int
    border: float
    missing_passes: bool


@dataclass(frozen=True)
class Match:
    """Whether a label has this hash. As a feature it is 1 or 0."""

    feature: int
    code: int

    @property
    def labelled(self) -> tuple[int, ...]:
        return (self.feature,)

    @property
    def parts(self) -> tuple[int, ...]:
        return (self.feature,)


@dataclass(frozen=True)
class Combination:
    """Labels and tests, whose values together are the key to a row of counts."""

    labelled: tuple[int, ...]
    cuts: tuple[Cut, ...] = ()
    matches: tuple[Match, ...] = ()

    @property
    def parts(self) -> tuple[int, ...]:
        """The feature of each part, in the order in which they make the key."""
        return (*self.labelled, *(cut.feature for cut in self.cuts), *(each.feature for each in self.matches))


def keys_of(parts: Sequence[Ints]) -> Ints:
    """The products wrap around at 64 bits."""
    keys = np.zeros(len(parts[0]), np.int64)
    for values in parts:
        keys = MULTIPLIER * (keys + MULTIPLIER * values)
    return keys


@dataclass(frozen=True, eq=False)
class Tally:
    """What training counted for each value of a combination."""

    combination: Combination
    kind: StatisticKind
    keys: Ints  # rising
    counts: Floats  # (keys, figures)
    denominator: float = 0.0

    def rows_of(self, keys: Ints) -> Ints:
        """One past the last row stands for a key that training never saw."""
        rows = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, 0)[rows] == keys, rows, len(self.keys))


@dataclass(frozen=True)
class Statistic:
    """A smoothed rate, from the training rows that had the same value of a combination."""

    tally: Tally
    target_class: int = 0
    prior: float = 0.0
    prior_weight: float = 1.0

    @property
    def labelled(self) -> tuple[int, ...]:
        return self.tally.combination.labelled

    @property
    def parts(self) -> tuple[int, ...]:
        return self.tally.combination.parts

    @cached_property
    def rates(self) -> Floats:
        """For each row of the tally, and last for any other key. CatBoost computes them in float32."""
        counts = np.vstack([self.tally.counts, np.zeros(self.tally.counts.shape[1])])
        match self.tally.kind:
            case "above":
                good, total = counts[:, self.target_class + 1 :].sum(axis=1), counts.sum(axis=1)
            case "class":
                good, total = counts[:, self.target_class], counts.sum(axis=1)
            case "mean":
                good, total = counts[:, 0], counts[:, 1]
            case "frequency":
                good, total = counts[:, 0], np.full(len(counts), self.tally.denominator)
        with np.errstate(all="ignore"):
            above = good.astype(np.float32) + np.float32(self.prior)
            rates: Floats = above / (total.astype(np.float32) + np.float32(self.prior_weight))
        return rates

    def fault(self) -> str:
        """What makes it unusable, as words that follow "A statistic"."""
        tally = self.tally
        width = tally.counts.shape[1]
        if not self.labelled:
            return "needs a column of labels"
        if width != {"mean": 2, "frequency": 1}.get(tally.kind, width) or not width:
            return "has the wrong number of counts for its kind"
        if tally.kind in ("above", "class") and not 0 <= self.target_class < width:
            return "is of a class that its counts do not have"
        if len(tally.keys) != len(tally.counts) or (tally.keys[1:] <= tally.keys[:-1]).any():
            return "needs keys that rise, with counts for each"
        figures = [self.prior, self.prior_weight, tally.denominator, np.abs(tally.counts).max(initial=0)]
        if not (np.abs([*figures, *(cut.border for cut in tally.combination.cuts)]) <= MAGNITUDE).all():
            return "has a figure that is too large to compute with"
        return ""


Derived = Match | Statistic
