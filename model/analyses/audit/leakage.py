"""Noticing training rows that are passed off as held-out ones."""

from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.common.notices import Caution, Notice
from sapwood.model.common.parallel import runs
from sapwood.model.compute.prediction import apply_link
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

_TREES_CHECKED = 20
_CHANCE, _CHANCE_BESIDES = 1e-3, 1e-2  # of one sign alone, and of a second beside the first
_SWAMPED = 20  # times the training rows, among which these no longer matter
_LEAST_EXPECTED = 3  # rows on each side of a split, for its chi-square to be one
_USUAL_GAP = 0.85  # a little under the 1 of fresh rows, to allow for how trees choose their splits
_SIMULATED_ROWS, _SIMULATIONS = 5000, 40

TRAINING_ROWS = Caution(
    "These rows include the ones that the model was trained on, so they cannot show what it only memorised. "
    "Give rows that were held out of training."
)
SUSPECTED = Caution(
    "These rows divide at the splits more exactly like the training rows than chance allows. If some of them "
    "trained the model, noise will seem to matter. Give rows that were held out, or the training table too."
)
UNCHECKED = Notice(
    "This model stores no row counts, so Sapwood cannot be sure that the rows were held out of training."
)


class _Tally(NamedTuple):
    """For each node, the training rows that it stores and the given rows that reach it."""

    tree: Tree
    stored: Floats
    arrived: Floats


def can_check(ensemble: Ensemble) -> bool:
    """AdaBoost regression counts the repeats in its resamples as rows."""
    return not np.isnan(ensemble.trees[0].rows).any() and ensemble.combine != "median"


def _stored_counts(ensemble: Ensemble, position: int) -> Floats | None:
    """Distinct rows in each node. Weights that are whole multiples of one row's are counts too."""
    tree, one_row = ensemble.trees[position].two_way.tree, 1.0
    if not np.isnan(tree.rows).any():
        return tree.rows
    if position == 0 and ensemble.link in ("logistic", "softmax") and not np.isnan(tree.cover).any():
        chance = apply_link(ensemble, ensemble.start)[
            tree.first_output
        ]  # the same for all rows before the first tree
        one_row = chance * (1 - chance) * (2 if ensemble.link == "softmax" else 1)
    counts = ratio(tree.weight, one_row)
    is_whole = np.allclose(counts, counts.round(), rtol=1e-6, atol=0) and counts[0] > 0
    return counts.round() if is_whole and not ensemble.typed else None


def _arrivals(trees: list[Tree], rows: Rows) -> list[Floats]:
    """Each chunk is encoded once for all trees, since with many columns that is most of the work."""
    counts = [np.zeros(len(tree)) for tree in trees]
    for run in runs(len(rows), rows.inputs.chunk_rows) if trees else ():
        chunk = rows if len(rows) <= rows.inputs.chunk_rows else rows.take(run)
        for tree, own in zip(trees, counts, strict=True):
            own += np.bincount(chunk.leaves(tree), minlength=len(tree))
    return [tree.shape.branch_totals(own) for tree, own in zip(trees, counts, strict=True)]


def _covers_by_design(tally: _Tally) -> bool:
    """Whether fresh rows would hardly give every leaf at least its stored count."""
    from scipy.special import gammainc  # slow to import, and fresh rows seldom get this far

    leaves = tally.tree.shape.leaves[tally.stored[tally.tree.shape.leaves] > 0]
    wanted = tally.stored[leaves]
    # The chance that a Poisson count with the leaf's expected share reaches the stored one.
    return bool(np.log(gammainc(wanted, wanted * tally.arrived[0] / tally.stored[0])).sum() < np.log(_CHANCE))


def _match_exactly(tallies: list[_Tally]) -> bool:
    """One split could do that by chance, but hardly two that differ."""
    splits = {
        (t.stored[split], t.stored[split + 1], t.tree.feature[split])
        for t in tallies
        for split in t.tree.shape.splits[:9]
    }
    return len(splits) > 1 and all((tally.arrived == tally.stored).all() for tally in tallies)


def _gaps(splits: Ints, first: Floats, second: Floats) -> Floats:
    """Each split's chi-square between how two samples divide. It averages 1 if they are independent."""
    one, other, both = (ratio(each[splits + 1], each[splits]) for each in (first, second, first + second))
    return ratio((one - other) ** 2, both * (1 - both) * (ratio(1, first[splits]) + ratio(1, second[splits])))


def _testable_splits(tally: _Tally) -> Ints:
    splits, both = tally.tree.shape.splits, tally.stored + tally.arrived
    smaller_side = ratio(np.minimum(both[splits + 1], both[splits] - both[splits + 1]), both[splits])
    return splits[smaller_side * np.minimum(tally.stored, tally.arrived)[splits] >= _LEAST_EXPECTED]


def _chance_of_dividing_so_alike(ensemble: Ensemble, rows: Rows, tallies: list[_Tally]) -> float:
    """Samples that share k of their M and N rows have a mean gap of 1 − 2k / (M + N)."""
    tested = [_testable_splits(tally) for tally in tallies]
    # A stratified division fixes the class shares, which can close that many gaps, less one.
    fixed = max(0, len(ensemble.classes) - 1)
    gaps = np.concatenate(
        [
            np.sort(_gaps(splits, t.stored, t.arrived))[fixed:]
            for t, splits in zip(tallies, tested, strict=True)
        ]
    )
    if len(gaps) < 4 or gaps.mean() > _USUAL_GAP:
        return 1
    from scipy.special import gammainc

    # Trees share splits, so resampling the rows shows how many independent gaps they amount to.
    sample, generator = rows.sample(_SIMULATED_ROWS), np.random.default_rng(0)
    draws, totals = generator.poisson(1, (2 * _SIMULATIONS, len(sample))), np.zeros(_SIMULATIONS)
    for (tree, _, _), splits in zip(tallies, tested, strict=True):
        counts = np.column_stack([np.bincount(sample.leaves(tree), draw, len(tree)) for draw in draws])
        totals += _gaps(splits, *np.hsplit(tree.shape.branch_totals(counts), 2)).sum(axis=0)
    freedom = min(len(gaps), float(ratio(2 * totals.mean() ** 2, totals.var())))
    return float(gammainc(freedom / 2, freedom / 2 * gaps.mean() / _USUAL_GAP))


_checked: WeakKeyDictionary[Rows, tuple[ref[Ensemble], tuple[Caution, ...]]] = WeakKeyDictionary()


def warnings(ensemble: Ensemble, rows: Rows) -> tuple[Caution, ...]:
    """`TRAINING_ROWS` if the rows hold them all, `SUSPECTED` if they seem to hold some, or nothing."""
    if rows.screened:
        return ()
    known = _checked.get(rows)
    if known is None or known[0]() is not ensemble:
        known = _checked[rows] = ref(ensemble), _check(ensemble, rows)
    return known[1]


def _check(ensemble: Ensemble, rows: Rows) -> tuple[Caution, ...]:
    step = -(-len(ensemble.trees) // _TREES_CHECKED)  # a booster's neighbouring trees are much alike
    checked = [
        (tree.two_way.tree, stored)
        for position, tree in list(enumerate(ensemble.trees))[::step]
        if (stored := _stored_counts(ensemble, position)) is not None and len(rows) <= _SWAMPED * stored[0]
    ]
    arrivals = _arrivals([tree for tree, _ in checked], rows)
    tallies = [_Tally(*each, arrived) for each, arrived in zip(checked, arrivals, strict=True)]
    if not tallies:
        return ()
    covers = all((tally.arrived >= tally.stored).all() for tally in tallies)
    if covers and (_match_exactly(tallies) or any(map(_covers_by_design, tallies))):
        return (TRAINING_ROWS,)
    chance = _chance_of_dividing_so_alike(ensemble, rows, tallies)
    if covers:
        return (TRAINING_ROWS,) if chance < _CHANCE_BESIDES else ()
    return (SUSPECTED,) if chance < _CHANCE else ()
