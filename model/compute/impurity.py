"""Impurity, its decrease at a split, and what the split contributes."""

import numpy as np

from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.tree.ensemble import CriterionName
from sapwood.model.tree.tree import Tree

# Below this share of a node's impurity, a decrease is what subtraction left behind.
_ROUNDING = 4e-15


def impurities(tree: Tree, criterion: CriterionName) -> Floats:
    return tree.remember(("impurity", criterion), lambda: criterion_named(criterion).impurities(tree))


def child_impurities(tree: Tree, impurity: Floats) -> Floats:
    """Σ (N_c / N_t) i(c) at each split."""
    return ratio(tree.shape.child_totals(tree.weight * impurity), tree.weight)


def drops(tree: Tree, impurity: Floats) -> Floats:
    """i(t) − Σ (N_c / N_t) i(c) at each split, for any measure i of a node."""
    drop = impurity - child_impurities(tree, impurity)
    return np.where(tree.shape.is_split & ~(np.abs(drop) <= _ROUNDING * np.abs(impurity)), drop, 0.0)


def decreases(tree: Tree, criterion: CriterionName) -> Floats:
    def compute() -> Floats:
        direct = tree.statistics.decreases(tree)
        return np.where(np.isnan(direct), drops(tree, impurities(tree, criterion)), direct)

    return tree.remember(("decrease", criterion), compute)


def arrival_weights(tree: Tree) -> Floats:
    return tree.remember("arrival", lambda: ratio(tree.weight, tree.weight[0]))


def contributions(tree: Tree, criterion: CriterionName) -> Floats:
    return tree.remember(
        ("contribution", criterion), lambda: arrival_weights(tree) * decreases(tree, criterion)
    )
