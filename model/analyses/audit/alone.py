"""What a column says of the target on its own, without the model."""

import numpy as np

from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.features import Feature

_BINS = 5
_CLEAR_CHANCE = 1e-3


def sortable(rows: Rows, feature: Feature) -> Floats:
    """The feature's input column as numbers that keep equal labels together. Missing values are infinite."""
    column = rows.inputs.column(feature.input_name, rows.index)
    if feature.is_categorical:
        return column.labels()[0].astype(float)
    return np.nan_to_num(column.numbers(), nan=np.inf)


def explained_share(values: Floats, rows: Rows, classifies: bool) -> float:
    """How much of the target's variance, or Gini impurity, the column accounts for in any shape.

    In the column's order, neighbouring rows differ only by what it leaves unexplained. Ties are in random
    order, so that a table sorted by its target does not make every column look perfect.
    """
    shuffled = np.random.default_rng(0).permutation(len(values))
    target = rows.target[shuffled[np.argsort(values[shuffled], kind="stable")], 0]
    if not classifies:
        return 1 - float(ratio((np.diff(target) ** 2).mean(), 2 * target.var())) if target.var() else 0.0
    shares = np.bincount(target.astype(int)) / len(target)
    unavoidable = np.count_nonzero(shares) - 1  # even a perfect order must pass from class to class
    changes = np.count_nonzero(np.diff(target)) - unavoidable
    return 1 - changes / len(target) / float(1 - shares @ shares) if unavoidable else 0.0


def goes_with_target(values: Floats, rows: Rows, classifies: bool) -> bool:
    """Whether the target clearly differs between the column's quantiles. Ranks make heavy tails harmless."""
    from scipy import stats

    ordered = np.sort(values)
    cuts = np.unique(ordered[np.linspace(0, len(values), _BINS + 1)[1:-1].astype(int)])
    # A value that is itself a cut gets a bin of its own, which keeps a rare flag apart from the rest.
    bins = np.searchsorted(cuts, values, "left") + np.searchsorted(cuts, values, "right")
    if not np.ptp(bins) or not np.ptp(rows.target[:, 0]):
        return False
    if classifies:
        counts = stats.contingency.crosstab(bins, rows.classes).count
        return bool(stats.chi2_contingency(counts).pvalue < _CLEAR_CHANCE)
    return bool(
        stats.kruskal(*(rows.target[bins == each, 0] for each in np.unique(bins))).pvalue < _CLEAR_CHANCE
    )
