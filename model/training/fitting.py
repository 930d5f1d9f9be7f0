"""Training a tree, a forest or a booster from a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.parallel import CORES
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.formats.recognise import read_model_object
from sapwood.model.tables.rows import Rows
from sapwood.model.training.growing import grow
from sapwood.model.training.search import SMALL_TABLE, holds_whole_numbers
from sapwood.model.tree.attachment import Recipe
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

TREE_DEPTH, TREES = 4, 100
_FULL_FOREST_ROWS = 20_000  # beyond this, leaves grow with the table so that a forest's size stays put


def train(start: Ensemble, rows: Rows, recipe: Recipe, seed: int, progress: Progress = silent) -> Ensemble:
    """`start` gives the features and classes, and for a tree the root to grow from."""
    if recipe.kind == "tree":
        depth = recipe.depth or (SMALL_TABLE if len(rows) <= SMALL_TABLE else TREE_DEPTH)
        return grow(start, Place(0, 0), rows, depth, recipe.leaf_rows or 1, progress, recipe.branches)
    ranks = {
        position: _ranks(rows, position, start)
        for position, f in enumerate(start.features)
        if f.labels is not None
    }
    X = rows.columns.T.copy()
    for position, rank in ranks.items():
        X[:, position] = np.append(rank, np.nan)[np.nan_to_num(X[:, position], nan=-1).astype(int)]
    X[:, np.isnan(X).all(axis=0)] = 0
    if recipe.kind == "forest" and (too_large := (np.abs(X) > np.finfo(np.float32).max).any(axis=0)).any():
        name = start.features[too_large.argmax()].name
        raise SapwoodError(
            f"Column “{name}” holds numbers beyond 3e38, which a forest cannot take. Rescale it."
        )
    estimator = _fit(X, rows, start, recipe, seed, part(progress, 0, 0.9))
    fitted = read_model_object(estimator, part(progress, 0.9, 1))
    if len(fitted.classes) != len(start.classes):
        raise SapwoodError("A class has no training row with a weight. Remove it or add rows.")
    assert fitted.origin
    whole = [p for p in range(len(start.features)) if p not in ranks and holds_whole_numbers(rows, p)]
    return replace(
        fitted,
        had_missing=start.had_missing,
        trees=tuple(_in_table_terms(tree, ranks, whole) for tree in fitted.trees),
        features=start.features,
        settings=start.settings,
        classes=start.classes,
        title=start.title,
        origin=replace(
            fitted.origin, unnamed=False, class_labels=start.origin.class_labels if start.origin else ()
        ),
        attachment=start.attachment,
    )


def _fit(X: Floats, rows: Rows, start: Ensemble, recipe: Recipe, seed: int, progress: Progress) -> Any:
    """In batches, which gives progress and cancelling, and the same model as one call would."""
    from sklearn import ensemble

    classifies = bool(start.classes)
    options: dict[str, Any] = {"random_state": seed, "warm_start": True, "max_depth": recipe.depth or None}
    if recipe.kind == "forest":
        kind = ensemble.RandomForestClassifier if classifies else ensemble.RandomForestRegressor
        if classifies:
            options["criterion"] = start.criterion
        estimator = kind(
            n_jobs=-1, min_samples_leaf=recipe.leaf_rows or max(1, len(X) // _FULL_FOREST_ROWS), **options
        )
        size, batch, X = "n_estimators", CORES * max(1, 200_000 // X.size), X.astype(np.float32)
    else:
        kind = (
            ensemble.HistGradientBoostingClassifier if classifies else ensemble.HistGradientBoostingRegressor
        )
        estimator = kind(
            early_stopping=False,
            min_samples_leaf=recipe.leaf_rows or min(20, max(1, len(X) // 10)),
            **options,
        )
        size, batch = "max_iter", 25
    target, trees = rows.classes if classifies else rows.target[:, 0], recipe.trees or TREES
    for done in range(0, trees, batch):
        progress(done / trees)
        estimator.set_params(**{size: min(trees, done + batch)})
        estimator.fit(X, target, sample_weight=None if (rows.weight == 1).all() else rows.weight)
    return estimator


def _ranks(rows: Rows, feature: int, start: Ensemble) -> Floats:
    """Each category's place in order of its mean training target; NaN for one that training lacks."""
    present = ~np.isnan(rows.columns[feature])
    codes = rows.columns[feature, present].astype(int)
    weight = rows.weight[present]
    size = len(start.features[feature].labels or ())
    totals = np.bincount(codes, weight, size)
    means = ratio(np.bincount(codes, weight * rows.target[present, 0], size), totals)
    return np.where(totals > 0, np.argsort(np.argsort(means, kind="stable")), np.nan)


def _in_table_terms(tree: Tree, ranks: dict[int, Floats], whole: list[int]) -> Tree:
    """Thresholds on ranks become sets of categories again, and those on whole numbers or days are whole."""
    threshold = np.where(np.isin(tree.feature, whole), np.floor(tree.threshold), tree.threshold)
    categories = tree.categories.copy()
    # Listing only the labels that can reach a node keeps a deep tree's sets small.
    reaching = {0: {feature: np.arange(len(rank)) for feature, rank in ranks.items()}}
    for node in tree.shape.splits.tolist() if ranks else ():
        feature, here = int(tree.feature[node]), reaching.pop(node)
        sides = (here, here)
        if feature in ranks:
            codes, rank = here[feature], ranks[feature][here[feature]]
            left = np.where(np.isnan(rank), tree.missing_left[node], rank <= threshold[node])
            threshold[node], categories[node] = np.nan, tuple(codes[left].tolist())
            sides = (here | {feature: codes[left]}, here | {feature: codes[~left]})
        reaching.update(zip(tree.shape.children(node), sides, strict=True))
    return replace(tree, threshold=threshold, categories=categories)
