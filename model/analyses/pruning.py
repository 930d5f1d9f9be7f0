"""Cost-complexity pruning."""

import heapq
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.importance.attribution import split_scores
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.analyses.ranking import Ranking, mean_auc
from sapwood.model.analyses.scores import headline_name, ranked_classes
from sapwood.model.common.arrays import Floats, Mask, ratio
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import counted
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.shape import Shape
from sapwood.model.tree.tree import NO_SPLIT, Tree

_MOST_WORK = 10_000_000  # steps times nodes
_LEAST_STEPS = 100


def weakest_split(ensemble: Ensemble, tree: Tree) -> int:
    """Of the splits that have only leaves below them, the one that contributes least."""
    shape = tree.shape
    twigs = np.flatnonzero(shape.is_split & (shape.child_totals(shape.is_split) == 0))
    return int(twigs[split_scores(ensemble, tree, default_method(ensemble))[twigs].argmin()])


def collapse_costs(tree: Tree, gains: Floats) -> Floats:
    """The cost for each leaf, α, at which each split stops paying for itself."""
    costs = np.zeros(len(tree))
    # Splits that fall together form a block. A split joins the dearest blocks below it while they
    # would outlast it, and merging the smaller heap into the larger keeps this near n log n.
    heaps: dict[int, list[tuple[float, float, int]]] = {}
    for split, gain in zip(
        tree.shape.splits[::-1].tolist(), gains[tree.shape.splits[::-1]].tolist(), strict=True
    ):
        *smaller, blocks = sorted((heaps.pop(child, []) for child in tree.shape.children(split)), key=len)
        for block in chain(*smaller):
            heapq.heappush(blocks, block)
        leaves = len(smaller)  # that the split adds
        while blocks and -blocks[0][0] > gain / leaves:
            _, more_gain, more_leaves = heapq.heappop(blocks)
            gain, leaves = gain + more_gain, leaves + more_leaves
        costs[split] = gain / leaves
        heapq.heappush(blocks, (-gain / leaves, gain, leaves))
        heaps[split] = blocks
    for nodes, _, _ in tree.shape.generations[::-1]:
        costs[nodes] = np.minimum(costs[nodes], costs[tree.shape.parent[nodes]])
    return costs


def keep_splits(tree: Tree, kept: Mask) -> Tree:
    """Prune every other split at once. A kept split's parent must be kept too."""
    stays = np.append(True, kept[tree.shape.parent[1:]])
    columns: dict[str, Any] = {name: column[stays] for name, column in tree.columns().items()}
    for name, blank in NO_SPLIT.items():
        columns[name][~kept[stays]] = blank
    return replace(tree, shape=Shape(tree.shape.depth[stays]), **columns)


@dataclass(frozen=True, eq=False)
class PruningPath(Result):
    """A tree at each size. Step 0 is the root alone, and the last step is the whole tree.

    Attributes
    ----------
    leaves, costs : ndarray of shape (steps,)
        The number of leaves, and the cost for each leaf, α, at which the tree has that size.
    training, heldout, validated : ndarray of shape (steps,), or None
        AUC or R² on those rows, and in cross-validation.
    best : int or None
        The step that cross-validation chooses.
    """

    tree: Tree
    step_of: Floats  # the step at which each split appears
    costs: Floats
    leaves: Floats
    measure: str  # AUC or R²
    training: Floats
    heldout: Floats | None
    folds: Floats | None = None  # (folds, steps), from cross-validation on the training rows
    notes: tuple[str, ...] = ()

    @property
    def validated(self) -> Floats | None:
        return None if self.folds is None else self.folds.mean(axis=0)

    @property
    def best(self) -> int | None:
        """The first step whose shortfall from the top cross-validated score is within its standard error."""
        if self.folds is None:
            return None
        shortfall = self.folds[:, [self.folds.mean(axis=0).argmax()]] - self.folds
        error = shortfall.std(axis=0, ddof=1) / np.sqrt(len(self.folds))
        return int((shortfall.mean(axis=0) <= error + 1e-12).argmax())

    @property
    def names(self) -> tuple[str, ...]:
        """Of the steps."""
        return tuple(counted(leaves, "leaf", "leaves") for leaves in self.leaves.tolist())

    def headline(self) -> str:
        best = "" if self.best is None else f", best with {self.names[self.best]}"
        return f"{self.measure} at {counted(len(self.leaves), 'size')}{best}"

    def columns(self) -> Columns:
        columns: Columns = {"alpha": self.costs, "leaves": self.leaves, "training": self.training}
        if self.validated is not None:
            columns["cross_validated"] = self.validated
        if self.heldout is not None:
            columns["held_out"] = self.heldout
        return columns

    def at(self, step: int) -> Tree:
        return self.tree if step == len(self.costs) - 1 else keep_splits(self.tree, self.step_of <= step)


def pruning_steps(ensemble: Ensemble, tree: Tree) -> tuple[Floats, Floats]:
    """The step at which each split appears, and the least cost at which each step is the best tree."""
    splits = tree.shape.splits
    costs = collapse_costs(tree, split_scores(ensemble, tree, "mdi"))[splits]
    rounded = np.round(ratio(costs, costs.max(initial=0)), 13)
    _, first, steps = np.unique(-rounded, return_index=True, return_inverse=True)
    most = max(_LEAST_STEPS, _MOST_WORK // len(tree))
    if len(first) > most:  # a huge tree grows by several splits at a step
        ends = np.unique(np.geomspace(1, len(first), most).round().astype(int)) - 1
        first, steps = first[np.append(0, ends[:-1] + 1)], np.searchsorted(ends, steps)
    step_of = np.full(len(tree), np.inf)
    step_of[splits] = steps + 1
    return step_of, np.append(costs[first], 0)


def _running(tree: Tree, step_of: Floats, by_node: Floats) -> Floats:
    """A figure's total over the leaves, at each step."""
    splits = tree.shape.splits
    changes = np.bincount(
        step_of[splits].astype(int), (tree.shape.child_totals(by_node) - by_node)[splits], 1
    )
    return np.asarray(by_node[0] + changes.cumsum())


def step_scores(ensemble: Ensemble, tree: Tree, step_of: Floats, rows: Rows) -> Floats:
    """The AUC or R² at each step."""
    seen, predicted = rows.counted(ensemble, tree), tree.predictions
    if not ensemble.classes:
        loss = seen.weight * (seen.impurity + ((seen.mean - predicted) ** 2).mean(axis=1))
        return 1 - ratio(_running(tree, step_of, loss), seen.weight[0] * seen.impurity[0])
    appears = np.append(0, step_of[tree.shape.parent[1:]])
    scores = []
    for step in range(int(appears.max()) + 1):
        leaves = np.flatnonzero((appears <= step) & (step_of > step))
        counts = seen.counts[leaves]
        totals = counts.sum(axis=1)
        rankings = [
            Ranking.of(predicted[leaves, k], counts[:, k], totals - counts[:, k])
            for k in ranked_classes(ensemble)
        ]
        scores.append(mean_auc(rankings))
    return np.array(scores)


def pruning_path(ensemble: Ensemble, tree: Tree, training: Rows, heldout: Rows | None) -> PruningPath:
    if ensemble.target_steps:
        raise SapwoodError(
            "The tree was fitted to a transformed target, so the rows cannot judge its pruning."
        )
    step_of, costs = pruning_steps(ensemble, tree)
    return PruningPath(
        tree,
        step_of,
        costs,
        _running(tree, step_of, np.ones(len(tree))),
        headline_name(ensemble),
        step_scores(ensemble, tree, step_of, training),
        step_scores(ensemble, tree, step_of, heldout) if heldout else None,
    )
