"""Gathering what is known of each input column, before any verdict."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sapwood.model.analyses.audit import alone
from sapwood.model.analyses.drift import drift
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.analyses.importance.groups import Groups
from sapwood.model.analyses.importance.permutation import Z_95
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.scores import calibrated_metric, mean_loss
from sapwood.model.common.arrays import Floats
from sapwood.model.tables.copies import times_present
from sapwood.model.tables.rows import Rows

LEAST_ROWS, _LEAST_OUTSIDE_TOP_CLASS = 30, 5
_SAMPLE_ROWS = 10_000
_TELLING_RISE = 0.25  # of the loss, as the worth of all columns where none is clear
_FALSE_DISCOVERIES = 0.1
_STRONGEST_SPLITS = 20
_LEAST_OFF_THE_MAIN_BRANCH = 0.005  # of the rows, for them to test a split
_LEAST_TESTED = 0.25  # of the importance of a column's strongest splits


class Estimate(NamedTuple):
    """A permutation importance."""

    value: float
    margin: float  # half its 95% interval
    shuffle_error: float

    @classmethod
    def of(cls, result: Importance, position: int) -> "Estimate":
        assert result.high is not None and result.shuffle_error is not None
        value = float(result.values[position])
        return cls(value, float(result.high[position]) - value, float(result.shuffle_error[position]))

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    @property
    def chance(self) -> float:
        """Of so large an estimate, for a column that does nothing."""
        if not self.margin:
            return float(self.value <= 0)
        return NormalDist().cdf(-Z_95 * self.value / self.margin)

    def moved(self, errors: float) -> "Estimate":
        """As other shuffles might have made it."""
        return self._replace(value=self.value + errors * self.shuffle_error)


def chance_limits(estimates: list[Estimate]) -> list[float]:
    """The chance that each must stay under, by Benjamini and Hochberg's rule.

    That keeps chance findings to a share of all findings, however many columns there are.
    """
    ranked = np.sort([each.chance for each in estimates if each.margin > 0 or each.value > 0])
    step = _FALSE_DISCOVERIES / max(1, len(ranked))
    passing = np.flatnonzero(ranked <= step * np.arange(1, len(ranked) + 1))
    found = int(passing[-1]) + 1 if len(passing) else 0
    return [step * (found if each.chance <= step * found else found + 1) for each in estimates]


@dataclass(frozen=True)
class Group:
    members: tuple[str, ...]
    together: Estimate


class Evidence:
    """For all input columns. The dearer tests are methods, asked only where a verdict hangs on them."""

    def __init__(
        self,
        rows: Rows,
        training: Attribution,
        permutation: Importance,
        grouped: Importance | None,
        groups: Groups,
    ) -> None:
        self.ensemble = ensemble = training.ensemble
        self.rows, self.training = rows, training
        self._sample = rows.sample(min(_SAMPLE_ROWS, 4 * rows.inputs.chunk_rows))
        self._features = {feature.input_name: feature for feature in reversed(ensemble.features)}
        # Outside a pipeline the bars name features, which the user may have renamed.
        self._bars = {
            feature.input_name: int(bar)
            for feature, bar in zip(ensemble.features, training.bar_of_feature, strict=True)
        }
        estimates = [Estimate.of(permutation, position) for position in range(len(permutation.names))]
        self.estimates = dict(zip(permutation.names, estimates, strict=True))
        self.chance_limits = dict(zip(permutation.names, chance_limits(estimates), strict=True))
        self.groups = {
            name: Group(members, Estimate.of(grouped, position))
            for position, members in enumerate(groups)
            for name in members
            if grouped
        }
        self.large_share = max(0.01, min(0.05, 1 / max(1, len(estimates))))

    @cached_property
    def too_few(self) -> str:
        once = 1 / times_present(self.rows)
        count = round(once.sum())
        if count < LEAST_ROWS:
            return f"With {count} held-out rows there are too few to tell: it takes at least {LEAST_ROWS}."
        rare = count - round(np.bincount(self.rows.classes, once).max()) if self.ensemble.classes else count
        if rare < _LEAST_OUTSIDE_TOP_CLASS:
            return (
                f"Only {rare} of the held-out rows are outside the commonest class, which is too few to tell."
            )
        return ""

    @cached_property
    def total_worth(self) -> float:
        """What a training share is a share of, if it holds on these rows."""
        total = sum(max(0, each.value) for each in self.estimates.values())
        if any(each.low > 0 for each in self.estimates.values()):
            return total
        metric = calibrated_metric(self.ensemble).on(self.ensemble, self._sample)
        return max(total, _TELLING_RISE * mean_loss(self.ensemble, self._sample, metric))

    def value_in(self, measure: Importance, name: str) -> float:
        """For a measure with the same bars as the training importance."""
        return float(measure.values[self._bars[name]]) if name in self._bars else 0.0

    def share(self, name: str) -> float:
        return float(self.training.importance.share_values[self._bars[name]]) if name in self._bars else 0.0

    def is_used(self, name: str) -> bool:
        return name in self._bars and bool(self.training.split_counts[self._bars[name]])

    def distinct(self, name: str) -> int:
        columns = self.rows.inputs.columns
        return columns[name].distinct if name in columns else 0

    def explained_alone(self, name: str) -> float:
        if name not in self._features or self.ensemble.targets > 1:
            return 0.0
        return alone.explained_share(self._values(name), self._sample, bool(self.ensemble.classes))

    def goes_with_target(self, name: str) -> bool:
        return alone.goes_with_target(self._values(name), self._sample, bool(self.ensemble.classes))

    def has_one_value(self, name: str) -> bool:
        values = self._values(name)
        return bool((values == values[0]).all())

    def lies_on_one_side(self, name: str) -> bool:
        """Of nearly all the column's strongest splits, so that shuffling it can change almost nothing."""
        splits = self.training.splits_of(self._bars[name])
        weights = splits.value[:_STRONGEST_SPLITS].clip(np.finfo(float).tiny)
        tested = 0.0
        for tree, node, weight in zip(splits.tree, splits.node, weights / weights.sum(), strict=False):
            condition = self.ensemble.trees[tree].condition(node)
            assert condition
            branches = np.bincount(condition.route(self._sample.columns[condition.feature]))
            if 1 - branches.max() / branches.sum() >= _LEAST_OFF_THE_MAIN_BRANCH:
                tested += weight
            if tested >= _LEAST_TESTED:
                return False
        return True

    @cached_property
    def misfits(self) -> set[str]:
        found = drift(self.ensemble, self.rows)
        return {name for name, misfit in zip(found.names, found.misfit, strict=True) if misfit}

    def _values(self, name: str) -> Floats:
        return alone.sortable(self._sample, self._features[name])
