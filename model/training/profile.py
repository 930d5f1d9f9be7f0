"""One feature's values at a node, and how the target goes with them."""

from dataclasses import dataclass

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.training.ranking import NodeSplits
from sapwood.model.training.tally import Tally
from sapwood.model.tree.conditions import Threshold

_BINS = 40
_CURVE_POINTS = 240
_MOST_CATEGORIES = 1000


@dataclass(frozen=True, eq=False)
class NumberProfile:
    """All in the trees' units."""

    edges: Floats
    bins: Tally
    thresholds: Floats  # those that leave enough rows on each side
    gains: Floats
    curve: Ints  # enough of the thresholds to draw

    def nearest(self, value: float) -> int:
        """The place of the closest threshold."""
        after = int(np.clip(np.searchsorted(self.thresholds, value), 0, len(self.thresholds) - 1))
        if after and abs(self.thresholds[after - 1] - value) < abs(self.thresholds[after] - value):
            return after - 1
        return after


def number_profile(splits: NodeSplits, split: Threshold) -> NumberProfile:
    order = splits.orders[split.feature]
    values = splits.search.rows.columns[split.feature, order]
    members = order[np.isfinite(values)]
    values = values[np.isfinite(values)]
    low, high = (values[0], values[-1]) if len(values) else (0.0, 0.0)
    if high - low < _BINS and (values % 1 == 0).all():
        edges = np.arange(low - 0.5, high + 1)
    else:
        edges = np.linspace(low, max(high, low + 1e-9 * (1 + abs(low))), _BINS + 1)
    bins = splits.search.tally(members, np.searchsorted(edges[1:-1], values), len(edges) - 1)
    thresholds, gains = splits.search.gain_curve(order, split, splits.limits.leaf_rows)
    curve = np.arange(0)
    if len(gains):
        spaced = np.searchsorted(thresholds, np.linspace(low, high, _CURVE_POINTS))
        curve = np.unique(np.append(spaced, gains.argmax()).clip(0, len(gains) - 1))
    return NumberProfile(edges, bins, thresholds, gains, curve)


@dataclass(frozen=True, eq=False)
class CategoryProfile:
    here: Ints  # the codes of all categories that have rows
    listed: Floats  # the codes of the commonest, and last NaN if values are missing
    tally: Tally  # a line for each that is listed


def category_profile(splits: NodeSplits, feature: int) -> CategoryProfile:
    order = splits.orders[feature]
    codes, part_of = np.unique(splits.search.rows.columns[feature, order], return_inverse=True)
    tally = splits.search.tally(order, part_of, len(codes))
    sizes = np.where(np.isnan(codes), np.inf, tally.rows)
    shown = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_CATEGORIES])
    here = codes[~np.isnan(codes)].astype(np.intp)
    return CategoryProfile(here, codes[shown], Tally(tally.lines[shown], tally.centre))
