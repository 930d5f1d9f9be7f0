"""Choosing the size of a tree on its training rows alone."""

import numpy as np

from sapwood.model.analyses.pruning import PruningPath, pruning_steps, step_scores
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress, part
from sapwood.model.tables.copies import times_present
from sapwood.model.tables.row_keys import content_of, describing_names, mixed, occurrences
from sapwood.model.tables.rows import Rows
from sapwood.model.training.growing import NoSplitHelps, grow, recounted
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble

FOLDS = 5
_LEAST_FOLD_ROWS = 2


def folds_of(rows: Rows, count: int, seed: int) -> Ints:
    """Each row's fold. Copies share one, and each gets its part of every class or range of the target."""
    keys = content_of(rows, describing_names(rows)).keys
    nth = np.where(times_present(rows) > 1, 0, occurrences(keys, rows.weight)).astype(np.uint64)
    draws = mixed(keys ^ mixed(nth + (np.uint64(seed) << np.uint64(32))))
    _, first, group = np.unique(draws, return_index=True, return_inverse=True)
    fold = np.empty(len(first), np.intp)
    fold[np.argsort(rows.target[first, 0], kind="stable")] = np.arange(len(first)) % count
    return fold[group]


def _fold_count(ensemble: Ensemble, rows: Rows) -> int:
    """An AUC needs two classes in every fold."""
    count = min(FOLDS, len(rows) // _LEAST_FOLD_ROWS)
    if ensemble.classes:
        count = min(count, int(np.sort(np.bincount(rows.classes, minlength=2))[-2]))
    return count


def _grown_alike(
    ensemble: Ensemble, path: PruningPath, rows: Rows, share: float, progress: Progress
) -> Ensemble:
    """A tree from a share of the rows, with the criterion, limits and branching of the whole one."""
    tree = path.tree
    recipe = ensemble.attachment.recipe if ensemble.attachment else None
    smallest = float(np.fmax(1, tree.rows.min()))
    # A leaf's size only bounds the limit that it grew under, and a limit near it would forbid its split here.
    limit = (recipe.leaf_rows or ensemble.settings.growing.leaf_rows) if recipe else smallest / 2
    leaf_rows = max(1, int(min(limit, smallest) * share))
    is_many = not tree.shape.is_binary or (recipe is not None and recipe.branches == "many")
    root = recounted(ensemble.with_trees((path.at(0),)), 0, rows)
    depth = int(tree.shape.depth.max())
    try:
        return grow(
            root, Place(0, 0), rows, depth, leaf_rows, progress, branches="many" if is_many else "two"
        )
    except NoSplitHelps:
        return root


def fold_scores(ensemble: Ensemble, path: PruningPath, rows: Rows, progress: Progress) -> Floats:
    """(folds, steps): each fold's score from a tree grown on the others, and pruned at each step's cost."""
    count = _fold_count(ensemble, rows)
    folds = folds_of(rows, max(1, count), ensemble.attachment.seed if ensemble.attachment else 0)
    # Each step is the best tree over a range of costs, whose geometric middle stands for it.
    costs = np.append(np.inf, np.sqrt(np.maximum(path.costs[:-1] * path.costs[1:], 0)))
    scores = []
    for fold in range(count):
        tested, rest = (rows.take(np.flatnonzero(side)) for side in (folds == fold, folds != fold))
        if not (len(tested) and len(rest)):
            continue
        grown = _grown_alike(
            ensemble, path, rest, len(rest) / len(rows), part(progress, fold / count, (fold + 1) / count)
        )
        step_of, own_costs = pruning_steps(grown, grown.trees[0])
        own = step_scores(grown, grown.trees[0], step_of, tested)
        if np.isfinite(own).all():
            scores.append(own[np.searchsorted(-own_costs[:-1], -costs)])
    if len(scores) < 2:
        raise SapwoodError("The training rows are too few to cross-validate. Choose the size by hand.")
    return np.array(scores)
