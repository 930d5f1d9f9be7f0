"""Held-out MDI: the unbiased feature importance of Zhou and Hooker (arXiv 1903.05179)."""

from dataclasses import replace

import numpy as np

from sapwood.model.analyses.importance.attribution import Attribution, Options, bars_of
from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.compute.criteria import class_shares
from sapwood.model.compute.impurity import arrival_weights, drops
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree


def _missed(tree: Tree, seen: Tree) -> Floats:
    """The mean of (y' − ȳ)²: held-out targets against each node's training mean."""
    return np.asarray(seen.impurity + ((seen.mean - tree.predictions) ** 2).mean(axis=1))


def cross_impurities(tree: Tree, seen: Tree) -> Floats:
    """H(t). `seen` is the same tree, counted on the held-out rows."""
    if seen.counts.shape[1]:
        return np.asarray(1 - (class_shares(tree.counts) * class_shares(seen.counts)).sum(axis=1))
    return (tree.impurity + _missed(tree, seen)) / 2


def heldout_scores(tree: Tree, seen: Tree) -> Floats:
    if seen.counts.shape[1]:
        decrease = drops(tree, cross_impurities(tree, seen))
    else:
        # The training variance enters only by its drop, which the means give even where it is not stored.
        explained = ratio(replace(tree, mean=tree.predictions).spread_of_children(), tree.weight)
        decrease = (explained + drops(tree, _missed(tree, seen))) / 2
    reaches_all = tree.shape.child_totals((seen.weight == 0) | (tree.weight == 0)) == 0
    return np.where(reaches_all, arrival_weights(tree) * decrease, 0.0)


def heldout_mdi(
    ensemble: Ensemble, rows: Rows, options: Options = Options(), progress: Progress = silent
) -> Attribution:
    weight = rows.class_weighted(ensemble)
    scores = [
        heldout_scores(tree, rows.counted(ensemble, tree, weight))
        for tree in tracked(ensemble.trees, progress)
    ]
    note = f"On {counted(len(rows), 'held-out row')}, in {'Gini' if ensemble.classes else 'variance'} units."
    return Attribution(
        ensemble, "heldout_mdi", replace(options, output=None), scores, bars_of(ensemble, options), (note,)
    )
