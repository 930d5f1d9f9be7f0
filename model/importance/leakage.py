"""Noticing training rows that are passed off as held-out ones."""

import numpy as np

from sapwood.model.arrays import Floats, Ints
from sapwood.model.data.parallel import runs
from sapwood.model.data.rows import Rows
from sapwood.model.ensemble import Ensemble
from sapwood.model.snapshot import Snapshot

_TREES_CHECKED = 20
_CHANCE = 1e-3
_SWAMPED = 20  # times the training rows, among which these no longer matter

TRAINING_ROWS = (
    "These rows include the ones that the model was trained on, so they cannot show what it only memorised. "
    "Give rows that were held out of training."
)
UNCHECKED = (
    "This model stores no row counts, so Sapwood cannot check that the rows were held out of training."
)


def _stored_counts(ensemble: Ensemble, tree: Snapshot) -> Floats | None:
    """Distinct rows in each node. A weight that is whole throughout is a count under another name."""
    if not np.isnan(tree.rows).any():
        return tree.rows
    is_whole = (tree.weight == np.round(tree.weight)).all() and tree.weight[0] > 0
    return tree.weight if is_whole and not ensemble.typed else None


def _arrivals(tree: Snapshot, rows: Rows) -> Ints:
    counts = np.zeros(len(tree), int)
    for run in runs(len(rows), rows.inputs.chunk_rows):
        chunk = rows if len(rows) <= rows.inputs.chunk_rows else rows.take(run)
        counts += np.bincount(chunk.leaves(tree), minlength=len(tree))
    return counts


def can_check(ensemble: Ensemble) -> bool:
    return any(_stored_counts(ensemble, tree) is not None for tree in ensemble.trees[:_TREES_CHECKED])


def holds_training_rows(ensemble: Ensemble, rows: Rows) -> bool:
    """Whether every leaf receives at least its stored count, where fresh rows would hardly manage that."""
    chances = []
    for tree in ensemble.trees[:_TREES_CHECKED]:
        if (stored := _stored_counts(ensemble, tree)) is None:
            continue
        if len(rows) < stored[0]:
            return False
        if len(rows) > _SWAMPED * stored[0]:
            continue
        wanted, got = stored[tree.shape.leaves], _arrivals(tree, rows)[tree.shape.leaves]
        if (got < wanted).any():
            return False
        if (got == wanted).all() and np.count_nonzero(wanted) > 2:
            return True
        from scipy.special import gammainc  # slow to import, and fresh rows seldom get this far

        wanted = wanted[wanted > 0]
        # The chance that a Poisson count with the leaf's expected share reaches the stored one.
        chances.append(np.log(gammainc(wanted, wanted * len(rows) / stored[0])).sum())
    return bool(chances) and min(chances) < np.log(_CHANCE)


def warnings(ensemble: Ensemble, rows: Rows) -> tuple[str, ...]:
    return (TRAINING_ROWS,) if holds_training_rows(ensemble, rows) else ()
