"""scikit-learn's histogram gradient boosting."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sapwood.model.common.arrays import Ints
from sapwood.model.common.progress import Progress, tracked
from sapwood.model.formats.assembly import binary_tree, collect, set_bits, with_mean_outputs
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_floats, as_labels, as_sequence
from sapwood.model.formats.containers.records import Record, view
from sapwood.model.formats.sklearn.columns import (
    categorical_columns,
    classes_of,
    features_of,
    minding_age,
    origin_of,
    version_of,
)
from sapwood.model.formats.sklearn.estimators import link_of_loss, loss_of
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree


@minding_age
def read_hist(estimator: Record, progress: Progress) -> Ensemble:
    features = features_of(estimator, refuse_missing=version_of(estimator) < (0, 22))
    classes = classes_of(estimator)
    columns = np.arange(len(features))
    codes: dict[int, list[float]] = {}
    is_categorical = categorical_columns(estimator, len(features))
    if "_preprocessor" in estimator:
        columns = np.argsort(~is_categorical, kind="stable")
    elif is_categorical.any():
        # Before 1.4 the user's integers are the codes, and the bins list the ones seen.
        bins = estimator.record("_bin_mapper").sequence("bin_thresholds_", len(features))
        for position in np.flatnonzero(is_categorical).tolist():
            codes[position] = as_floats(bins[position], "a feature's bins").tolist()
            features[position] = replace(features[position], labels=as_labels(codes[position], "a bin"))

    def trees() -> Iterator[Tree]:
        for stage in tracked(estimator.sequence("_predictors"), progress):
            for first_output, predictor in enumerate(as_sequence(stage, "a round of trees")):
                yield _tree(view(predictor), features, columns, codes, first_output)

    baseline, loss = estimator.value("_baseline_prediction"), loss_of(estimator)
    starts = as_floats(
        baseline.ravel() if isinstance(baseline, np.ndarray) else [baseline], "the start value"
    )
    return Ensemble(
        collect(trees()),
        tuple(features),
        "gain",
        classes,
        combine="sum",
        base=tuple(starts.tolist()),
        link=link_of_loss(loss, classes),
        origin=origin_of(estimator, objective=loss),
    )


def _tree(
    predictor: Record,
    features: list[Feature],
    columns: Ints,
    codes: dict[int, list[float]],
    first_output: int,
) -> Tree:
    nodes = predictor.columns("nodes")
    is_leaf = nodes.integers("is_leaf") > 0
    feature = columns[nodes.integers("feature_idx", below=len(columns))]
    categories: list[tuple[int, ...] | None] = [None] * len(is_leaf)
    zeros = np.zeros(len(is_leaf))  # for what older versions lack
    rows = nodes.integers("bitset_idx", default=zeros)
    for node in np.flatnonzero(~is_leaf & (nodes.integers("is_categorical", default=zeros) > 0)):
        bitsets = predictor.array("raw_left_cat_bitsets", 2, "u")
        require(0 <= rows[node] < len(bitsets), "a split names a set of categories that does not exist")
        left = set(set_bits(bitsets[rows[node]]))
        known = codes.get(int(feature[node]), range(len(features[feature[node]].labels or ())))
        categories[node] = tuple(position for position, code in enumerate(known) if code in left)
    figures = {
        "feature": feature,
        "threshold": nodes.floats(nodes.first_of("num_threshold", "threshold")),
        "categories": categories,
        "missing_left": nodes.integers("missing_go_to_left", default=zeros),
        "weight": nodes.floats("count"),
        "rows": nodes.floats("count"),
        "gain": nodes.floats("gain"),
        "output": nodes.floats("value"),
    }
    first = np.where(is_leaf, -1, nodes.integers("left"))
    return with_mean_outputs(
        binary_tree(Statistics.GAINS, first, nodes.integers("right"), figures, first_output)
    )
