"""Groups of columns that carry the same information: correlated ones, and one-hot ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from sapwood.model.analyses.analysis import Analysis, Columns, Needs, Result
from sapwood.model.analyses.importance.one_hot import one_hot_groups
from sapwood.model.common.arrays import Floats, Ints, Mask, ratio
from sapwood.model.common.numerals import counted
from sapwood.model.common.parallel import runs
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.compute.prediction import why_not_route
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

STRONG = 0.7  # the mean association at which columns form a group
SAMPLE_ROWS = 5000
_BLOCK_COLUMNS = 256
_MOST_LEVELS = 30  # rarer categories count as one

Groups = tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class Associations(Result):
    """How closely the input columns go together.

    Attributes
    ----------
    names : tuple of str
    strength : ndarray of shape (names, names)
        From 0 to 1.
    groups : tuple of tuple of str
        The columns that carry much the same information.
    """

    names: tuple[str, ...]
    strength: Floats  # 0 to 1 for each pair
    order: Ints  # with like columns side by side
    groups: Groups
    rows: int
    notes: tuple[str, ...] = ()

    def headline(self) -> str:
        groups = counted(len(self.groups), "group")
        return f"{groups} among {counted(len(self.names), 'column')}, on {counted(self.rows, 'row')}"

    def shown_columns(self) -> Columns:
        """The closest pairs first."""
        columns = self.columns()
        order = np.argsort(-np.asarray(columns["strength"]), kind="stable")
        return {name: np.asarray(cells, object)[order] for name, cells in columns.items()}

    def columns(self) -> Columns:
        first, second = np.triu_indices(len(self.names), 1)
        names = np.array(self.names, object)
        return {
            "column": names[first].tolist(),
            "other": names[second].tolist(),
            "strength": self.strength[first, second],
        }


@dataclass(frozen=True)
class RelatedColumns(Analysis[Associations]):
    name = "The search for related columns"
    needs = Needs.ROWS

    @classmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        return why_not_route(ensemble)

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Associations:
        assert rows
        return associations(ensemble, rows, progress)


def groups_of(ensemble: Ensemble, rows: Rows) -> Groups:
    """The user's own groups, or else those that the rows show."""
    return associations(ensemble, rows).groups if ensemble.groups is None else ensemble.groups


def group_name(members: Sequence[str]) -> str:
    return " + ".join(members[:3]) + (f" + {len(members) - 3} more" if len(members) > 3 else "")


def with_singles(ensemble: Ensemble, groups: Groups) -> dict[str, Sequence[str]]:
    """The groups by name, and every other column on its own."""
    grouped = {name for members in groups for name in members}
    singles = {name: [name] for name in ensemble.input_names if name not in grouped}
    return {**{group_name(members): members for members in groups}, **singles}


def associations(ensemble: Ensemble, rows: Rows, progress: Progress = silent) -> Associations:
    """Spearman's |ρ| between numbers, Cramér's V between categories, and η between the two kinds.

    V and η are corrected for chance, or an identifier would seem to explain every other column.
    """
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform
    from scipy.stats import rankdata

    sample = rows.sample(min(SAMPLE_ROWS, rows.inputs.chunk_rows))
    first = {feature.input_name: feature for feature in reversed(ensemble.features)}
    names = [name for name in ensemble.input_names if name in first]
    ranks, levels = np.zeros((len(names), len(sample))), {}
    present = np.zeros(ranks.shape, bool)
    for position, name in enumerate(tracked(names, progress)):
        column, feature = sample.inputs.column(name, sample.index), first[name]
        if feature.is_categorical:
            levels[position] = _levels(column.labels()[0])
        elif (known := ~np.isnan(numbers := feature.run(feature.chain, column))).any():
            ranks[position, known] = rankdata(numbers[known]) - (known.sum() + 1) / 2
            present[position] = known
    strength = _correlations(ranks, present)
    for position, codes in levels.items():
        strength[position] = strength[:, position] = _eta(codes, ranks)
    for position, codes in levels.items():
        for other in (other for other in levels if other < position):
            strength[position, other] = strength[other, position] = _cramers_v(codes, levels[other])
    del ranks  # the largest array of a wide table
    np.fill_diagonal(strength, 1)
    if len(names) < 2:
        return Associations(tuple(names), strength, np.arange(len(names)), (), len(sample))

    distance = 1 - strength
    for members in () if ensemble.inputs else one_hot_groups(ensemble).values():
        flags = sample.columns[members]
        if np.isin(flags, (0, 1)).all() and flags.sum(axis=0).max() <= 1:
            block = [names.index(ensemble.features[member].input_name) for member in members]
            distance[np.ix_(block, block)] = 0
    tree = hierarchy.linkage(squareform(distance, checks=False), "average")
    clusters = hierarchy.fcluster(tree, 1 - STRONG, "distance")
    found = (
        tuple(names[k] for k in np.flatnonzero(clusters == cluster))
        for cluster in dict.fromkeys(clusters.tolist())
    )
    return Associations(
        tuple(names),
        strength,
        hierarchy.leaves_list(tree),
        tuple(g for g in found if len(g) > 1),
        len(sample),
    )


def _correlations(ranks: Floats, present: Mask) -> Floats:
    """Over the rows that each pair shares. Too few of those can correlate by chance, and count as 0."""
    strength = ranks @ ranks.T
    is_complete = bool((present.all(axis=1) | ~present.any(axis=1)).all())
    squares = np.diag(strength).copy()
    blocks = runs(len(ranks), _BLOCK_COLUMNS)  # so that a wide table needs only one square of floats
    for first, second in combinations_with_replacement(blocks, 2):
        products = strength[first, second]
        if is_complete:
            shared, spreads = np.full(1, ranks.shape[1]), np.outer(squares[first], squares[second])
        else:
            has_first, has_second = present[first].astype(float), present[second].astype(float)
            shared = has_first @ has_second.T
            own_sums, other_sums = ranks[first] @ has_second.T, has_first @ ranks[second].T
            products = products - ratio(own_sums * other_sums, shared)
            spreads = (ranks[first] ** 2 @ has_second.T - ratio(own_sums**2, shared)) * (
                has_first @ ranks[second].T ** 2 - ratio(other_sums**2, shared)
            )
        block = np.abs(ratio(products, np.sqrt(np.abs(spreads)))).clip(0, 1)
        block[block**2 * shared <= 9] = 0
        strength[first, second] = block
        strength[second, first] = block.T
    return strength


def _levels(codes: Ints) -> Ints:
    _, dense, counts = np.unique(codes, return_inverse=True, return_counts=True)
    places = np.argsort(np.argsort(-counts, kind="stable"))
    return np.minimum(places, _MOST_LEVELS)[dense]


def _eta(levels: Ints, ranks: Floats) -> Floats:
    members = np.eye(levels.max() + 1)[levels]
    count, groups = members.shape
    explained = ratio(
        ((ranks @ members) ** 2 / members.sum(axis=0)).sum(axis=1), np.einsum("ij,ij->i", ranks, ranks)
    )
    eta: Floats = np.sqrt(np.clip(1 - (1 - explained) * (count - 1) / max(1, count - groups), 0, 1))
    return eta if count > 2 * groups else np.zeros(len(eta))


def _cramers_v(first: Ints, second: Ints) -> float:
    """With Bergsma's correction for bias."""
    count, across, down = len(first), int(first.max()) + 1, int(second.max()) + 1
    if min(across, down) < 2 or count <= 2 * max(across, down):
        return 0.0
    table = np.bincount(first * down + second, minlength=across * down).reshape(across, down)
    association = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    association -= (across - 1) * (down - 1) / (count - 1)
    fewer = min(size - (size - 1) ** 2 / (count - 1) for size in (across, down))
    return float(np.sqrt(np.clip(association / (fewer - 1), 0, 1)))
