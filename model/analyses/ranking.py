"""Rows in order of their predicted chance of an event, from which ROC, gains and lift follow."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, ratio


@dataclass(frozen=True, eq=False)
class Ranking:
    """The weight of events and of other rows at each distinct chance, the highest first.

    Rows that tie stay together, so no figure depends on their order. Curves start at 0 and have a
    further point for each chance.
    """

    chances: Floats
    events: Floats
    others: Floats

    @classmethod
    def of(cls, chances: Floats, events: Floats, others: Floats) -> "Ranking":
        distinct, place = np.unique(-chances, return_inverse=True)
        return cls(
            -distinct, np.bincount(place, events).astype(float), np.bincount(place, others).astype(float)
        )

    @cached_property
    def _caught(self) -> Floats:
        return np.append(0, self.events.cumsum())

    @cached_property
    def _alarms(self) -> Floats:
        return np.append(0, self.others.cumsum())

    @property
    def has_both(self) -> bool:
        return bool(self._caught[-1] and self._alarms[-1])

    @property
    def rate(self) -> float:
        return float(self._caught[-1] / (self._caught[-1] + self._alarms[-1]))

    @cached_property
    def true_rate(self) -> Floats:
        """The share of all events that lie at or above each chance."""
        return ratio(self._caught, self._caught[-1])

    @cached_property
    def false_rate(self) -> Floats:
        return ratio(self._alarms, self._alarms[-1])

    @cached_property
    def depth(self) -> Floats:
        """The share of all rows that lie at or above each chance."""
        taken = self._caught + self._alarms
        return np.asarray(taken / taken[-1])

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.true_rate, self.false_rate)) if self.has_both else np.nan

    @property
    def ks(self) -> float:
        return float(np.abs(self.true_rate - self.false_rate).max()) if self.has_both else np.nan

    def gains_at(self, depths: Floats) -> Floats:
        """The share of all events among the top shares of the rows. Of a tie, a fair part is taken."""
        return np.interp(depths, self.depth, self.true_rate)

    def confusion(self, cutoff: float) -> Floats:
        """Actual by predicted, the event second. A row is flagged if its chance is above the cut-off."""
        flagged = len(self.chances) - np.searchsorted(self.chances[::-1], cutoff, side="right")
        alarms, caught = self._alarms[flagged], self._caught[flagged]
        return np.array([[self._alarms[-1] - alarms, alarms], [self._caught[-1] - caught, caught]])

    def calibration(self, groups: int = 10) -> tuple[Floats, Floats, Floats]:
        """The mean chance, the rate of events and the weight in groups of about equal weight."""
        weight = self.events + self.others
        group = equal_groups(weight, groups)
        totals = np.bincount(group, weight).astype(float)
        predicted = np.bincount(group, weight * self.chances) / totals
        return predicted[::-1], (np.bincount(group, self.events) / totals)[::-1], totals[::-1]


def equal_groups(weight: Floats, groups: int) -> Ints:
    """Numbers for runs of about equal weight. Few items each stand alone."""
    if len(weight) <= groups:
        return np.arange(len(weight))
    middles = (weight.cumsum() - weight / 2) / weight.sum()
    return np.unique((middles * groups).astype(np.intp), return_inverse=True)[1]


def mean_auc(rankings: list[Ranking]) -> float:
    """Over the classes that occur, each against the rest, so that a rare class counts as much as any."""
    known = [each.auc for each in rankings if each.has_both]
    return float(np.mean(known)) if known else np.nan
