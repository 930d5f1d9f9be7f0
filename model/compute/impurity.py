"""Impurity, its decrease at a split, and what the split contributes."""

import numpy as np

from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.tree.ensemble import Criterion
from sapwood.model.tree.tree import Statistics, Tree

# Below this share of a node's impurity, a decrease is what subtraction left behind.
_ROUNDING = 4e-15


def class_shares(counts: Floats) -> Floats:
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def impurity_of_counts(counts: Floats, criterion: Criterion) -> Floats:
    """Gini, Σ p(1 − p), or entropy in bits, −Σ p log₂ p, for each row of class counts."""
    shares = class_shares(counts)
    surprise = 1 - shares if criterion == "gini" else -np.log2(np.where(shares > 0, shares, 1))
    impurity: Floats = np.einsum("nk,nk->n", shares, surprise) + 0.0
    return impurity


def impurities(tree: Tree, criterion: Criterion) -> Floats:
    if tree.statistics is not Statistics.COUNTS:
        return tree.impurity
    return tree.remember(("impurity", criterion), lambda: impurity_of_counts(tree.counts, criterion))


def child_impurities(tree: Tree, impurity: Floats) -> Floats:
    """Σ (N_c / N_t) i(c) at each split."""
    return ratio(tree.shape.child_totals(tree.weight * impurity), tree.weight)


def drops(tree: Tree, impurity: Floats) -> Floats:
    """i(t) − Σ (N_c / N_t) i(c) at each split, for any measure i of a node."""
    drop = impurity - child_impurities(tree, impurity)
    return np.where(tree.shape.is_split & ~(np.abs(drop) <= _ROUNDING * np.abs(impurity)), drop, 0.0)


def decreases(tree: Tree, criterion: Criterion) -> Floats:
    def compute() -> Floats:
        if tree.statistics is Statistics.MOMENTS:
            return ratio(tree.spread_of_children(), tree.weight)
        return np.where(np.isnan(tree.decrease), drops(tree, impurities(tree, criterion)), tree.decrease)

    return tree.remember(("decrease", criterion), compute)


def arrival_weights(tree: Tree) -> Floats:
    return tree.remember("arrival", lambda: ratio(tree.weight, tree.weight[0]))


def contributions(tree: Tree, criterion: Criterion) -> Floats:
    return tree.remember(
        ("contribution", criterion), lambda: arrival_weights(tree) * decreases(tree, criterion)
    )
