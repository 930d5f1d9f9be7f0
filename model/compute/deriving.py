"""Working out derived features from the encoded columns, and again when some of those change."""

from collections.abc import Sequence

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.tree.derived import MULTIPLIER, Match, Statistic, Tally
from sapwood.model.tree.features import Feature

_PART = np.dtype([("feature", np.int64), ("kind", np.int64), ("operand", np.float64)])
_STATISTIC = np.dtype([("feature", np.int64), ("first_rate", np.int64)])
_TALLY = np.dtype(
    [(f"{end}_{run}", np.int64) for run in ("part", "statistic", "key") for end in ("first", "last")]
)


class Deriver:
    def __init__(self, features: Sequence[Feature]) -> None:
        from sapwood.model.compute.kernels.deriving import CUT, CUT_OR_MISSING, LABEL, MATCH

        self._matches: dict[int, Match] = {}
        by_tally: dict[Tally, dict[int, Statistic]] = {}
        for position, feature in enumerate(features):
            if isinstance(feature.derived, Match):
                self._matches[position] = feature.derived
            elif feature.derived:
                by_tally.setdefault(feature.derived.tally, {})[position] = feature.derived
        parts: list[tuple[int, int, float]] = []
        statistics: list[tuple[int, int]] = []
        tallies = []
        rates: list[Floats] = [np.zeros(0)]
        key_count = rate_count = 0
        for tally, own in by_tally.items():
            combination, first_part, first_statistic = tally.combination, len(parts), len(statistics)
            parts += [(feature, LABEL, 0) for feature in combination.labelled]
            for cut in combination.cuts:
                parts.append((cut.feature, CUT_OR_MISSING if cut.missing_passes else CUT, cut.border))
            parts += [(match.feature, MATCH, match.code) for match in combination.matches]
            for position, statistic in own.items():
                statistics.append((position, rate_count))
                rates.append(statistic.rates)
                rate_count += len(statistic.rates)
            last_key = key_count + len(tally.keys)
            tallies.append((first_part, len(parts), first_statistic, len(statistics), key_count, last_key))
            key_count = last_key
        self._tallies, self._parts = np.array(tallies, _TALLY), np.array(parts, _PART)
        self._statistics, self._rates = np.array(statistics, _STATISTIC), np.concatenate(rates)
        self._keys = np.concatenate([np.zeros(0, np.int64), *(tally.keys for tally in by_tally)])

    def fill(self, columns: Floats, changed: Ints | None = None) -> None:
        """In `columns`, (features, rows): all derived features, or those made from the `changed` ones."""
        from sapwood.model.compute.kernels.deriving import look_up

        for position, match in self._matches.items():
            if changed is None or match.feature in changed:
                columns[position] = columns[match.feature] == match.code
        tallies = self._tallies
        if changed is not None and len(tallies):
            is_changed = np.isin(self._parts["feature"], changed)
            tallies = tallies[np.logical_or.reduceat(is_changed, tallies["first_part"])]
        if len(tallies):
            look_up(tallies, self._parts, self._statistics, self._keys, self._rates, MULTIPLIER, columns)
