"""What the importance chart shows, on screen and in a file alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sapwood.model.analyses.importance.attribution import Attribution, Splits
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.numerals import brief, counted, percent
from sapwood.model.tree.ensemble import Ensemble

_RANGED_BARS = 10  # only the longest bars' whiskers decide the axis


@dataclass(frozen=True, eq=False)
class Bars:
    """What the chart shows, whatever its size."""

    importance: Importance
    raw: bool = False
    ghost: Importance | None = None  # the values before a drag or a refit
    first_tree: int = 0  # the number of the attribution's first tree in the open model
    ensemble: Ensemble | None = None  # for a method that has no attribution to name it
    _splits: dict[int, Splits] = field(default_factory=dict)
    _whiskers: dict[int, tuple[float, float] | None] = field(default_factory=dict)

    @property
    def attribution(self) -> Attribution | None:
        return self.importance.attribution

    @property
    def is_striped(self) -> bool:
        """A booster's trees correct one another, so neither one split nor one tree says much alone."""
        return bool(self.attribution and not self.importance.signed and not self.attribution.ensemble.boosted)

    @cached_property
    def used(self) -> Ints:
        """The ranking, without the features that no split uses."""
        importance = self.importance
        ensemble = self.attribution.ensemble if self.attribution else self.ensemble
        if ensemble is None or importance.values.all():
            return importance.ranking
        features = ensemble.used_features
        is_used = importance.values != 0
        if self.attribution:
            is_used[self.attribution.bar_of_feature[features]] = True
        else:
            split_on = [ensemble.features[feature] for feature in features]
            names = {name for feature in split_on for name in (feature.name, feature.input_name)}
            is_used |= [
                not names.isdisjoint(importance.members.get(name, [name])) for name in importance.names
            ]
        return np.compress(is_used[importance.ranking], importance.ranking)

    @property
    def unused_note(self) -> str:
        count = len(self.lengths) - len(self.used)
        return f"{counted(count, 'feature is', 'features are')} not used" if count else ""

    @cached_property
    def in_shares(self) -> bool:
        return not self.raw and not self.importance.signed

    @cached_property
    def unit(self) -> float:
        return (self.importance.total or 1.0) if self.in_shares else 1.0

    @cached_property
    def lengths(self) -> Floats:
        return self.importance.values / self.unit

    @cached_property
    def ghost_lengths(self) -> Mapping[str, float]:
        if self.ghost is None:
            return {}
        return (self.ghost.shares if self.in_shares else self.ghost.raw) or {}

    def splits(self, bar: int) -> Splits | None:
        if self.attribution is not None and bar not in self._splits:
            self._splits[bar] = self.attribution.splits_of(bar)
        return self._splits.get(bar)

    def whisker(self, bar: int) -> tuple[float, float] | None:
        low, high = self.importance.low, self.importance.high
        if low is not None and high is not None:
            return low[bar] / self.unit, high[bar] / self.unit
        if bar not in self._whiskers:
            self._whiskers[bar] = (
                self.attribution.spread(bar)
                if self.attribution and self.is_striped and self.in_shares
                else None
            )
        return self._whiskers[bar]

    def words(self, bar: int) -> tuple[str, str]:
        """The number that the bar's length stands for, and the other one."""
        raw = brief(self.importance.values[bar])
        share = "" if self.importance.signed else percent(self.importance.share_values[bar])
        return (share, raw) if self.in_shares else (raw, share)

    @cached_property
    def extent(self) -> tuple[float, float]:
        ranking = self.importance.ranking
        ranged = {*ranking[:_RANGED_BARS].tolist(), *ranking[-3:].tolist()}
        if self.importance.low is not None:
            ranged = set(range(len(ranking)))
        ends = [end for bar in ranged for end in self.whisker(bar) or ()]
        values = np.concatenate([[0], self.lengths, ends, list(self.ghost_lengths.values())])
        return float(values.min()), float(values.max()) or (0.0 if values.min() else 1.0)

    @property
    def whisker_note(self) -> str:
        if self.importance.low is not None:
            return "Lines are 95% intervals."
        has_spread = len(self.lengths) and self.whisker(int(self.importance.ranking[0]))
        return "Lines span the middle 80% of single trees." if has_spread else ""
