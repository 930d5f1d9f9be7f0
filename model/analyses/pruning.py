"""Cost-complexity pruning."""

import heapq
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.importance.attribution import split_scores
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.common.arrays import Floats, Mask, ratio
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.shape import Shape
from sapwood.model.tree.tree import NO_SPLIT, Tree


def weakest_split(ensemble: Ensemble, tree: Tree) -> int:
    """Of the splits that have only leaves below them, the one that contributes least."""
    shape = tree.shape
    twigs = np.flatnonzero(shape.is_split & (shape.child_totals(shape.is_split) == 0))
    return int(twigs[split_scores(ensemble, tree, default_method(ensemble))[twigs].argmin()])


def collapse_costs(tree: Tree, gains: Floats) -> Floats:
    """The cost for each leaf, α, at which each split of a binary tree stops paying for itself."""
    costs, ends = np.zeros(len(tree)), tree.shape.end.tolist()
    # Splits that fall together form a block. A split joins the dearest blocks below it while they
    # would outlast it, and merging the smaller heap into the larger keeps this near n log n.
    heaps: dict[int, list[tuple[float, float, int]]] = {}
    for split, gain in zip(
        tree.shape.splits[::-1].tolist(), gains[tree.shape.splits[::-1]].tolist(), strict=True
    ):
        smaller, blocks = sorted((heaps.pop(split + 1, []), heaps.pop(ends[split + 1], [])), key=len)
        for block in smaller:
            heapq.heappush(blocks, block)
        leaves = 1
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
    """Step 0 is the root alone, and the last step is the whole tree."""

    tree: Tree
    step_of: Floats  # the step at which each split appears
    costs: Floats
    leaves: Floats
    training: Floats  # accuracy, or R²
    heldout: Floats | None
    notes: tuple[str, ...] = ()

    @property
    def best(self) -> int | None:
        """The step of the smallest tree with the top held-out score."""
        return None if self.heldout is None else int(np.round(self.heldout, 12).argmax())

    def columns(self) -> Columns:
        columns: Columns = {"alpha": self.costs, "leaves": self.leaves, "training": self.training}
        if self.heldout is not None:
            columns["held_out"] = self.heldout
        return columns

    def at(self, step: int) -> Tree:
        return self.tree if step == len(self.costs) - 1 else keep_splits(self.tree, self.step_of <= step)


def pruning_path(ensemble: Ensemble, tree: Tree, training: Rows, heldout: Rows | None) -> PruningPath:
    splits = tree.shape.splits
    costs = collapse_costs(tree, split_scores(ensemble, tree, "mdi"))[splits]
    rounded = np.round(ratio(costs, costs.max(initial=0)), 13)
    _, first, steps = np.unique(-rounded, return_index=True, return_inverse=True)
    step_of = np.full(len(tree), np.inf)
    step_of[splits] = steps + 1

    def running(start: float, changes: Floats) -> Floats:
        return np.cumsum(np.append(start, np.bincount(steps, changes, len(first))))

    def scores(rows: Rows) -> Floats:
        seen, predicted = rows.counted(ensemble, tree), tree.predictions
        if ensemble.classes:
            whole = seen.weight[0]
            loss = seen.weight - seen.counts[np.arange(len(tree)), predicted.argmax(axis=1)]
        else:
            whole = seen.weight[0] * seen.impurity[0]
            loss = seen.weight * (seen.impurity + ((seen.mean - predicted) ** 2).mean(axis=1))
        return 1 - ratio(running(loss[0], (tree.shape.child_totals(loss) - loss)[splits]), whole)

    leaves = running(1, np.ones(len(splits)))
    return PruningPath(
        tree,
        step_of,
        np.append(costs[first], 0),
        leaves,
        scores(training),
        scores(heldout) if heldout else None,
    )
