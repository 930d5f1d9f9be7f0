"""scikit-learn's histogram gradient boosting."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sapwood.model.common.arrays import Ints
from sapwood.model.common.progress import Progress, tracked
from sapwood.model.formats.assembly import binary_tree, collect, set_bits, with_mean_outputs
from sapwood.model.formats.containers.records import Record, as_array, floats, text, texts, view
from sapwood.model.formats.sklearn.columns import classes_of, features_of, origin_of
from sapwood.model.formats.sklearn.estimators import link_for
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature
from sapwood.model.tree.tree import Statistics, Tree


def read_hist(estimator: Record, progress: Progress) -> Ensemble:
    features, classes = features_of(estimator), classes_of(estimator)
    columns = np.arange(len(features))
    codes: dict[int, list[float]] = {}
    if "_preprocessor" in estimator and "is_categorical_" in estimator:
        columns = np.argsort(~as_array(estimator["is_categorical_"]), kind="stable")
    elif "is_categorical_" in estimator:
        # Before 1.4 the user's integers are the codes, and the bins list the ones seen.
        bins = view(estimator["_bin_mapper"])["bin_thresholds_"]
        for position in np.flatnonzero(as_array(estimator["is_categorical_"])).tolist():
            codes[position] = floats(bins[position]).tolist()
            features[position] = replace(features[position], labels=texts(codes[position]))

    def trees() -> Iterator[Tree]:
        for stage in tracked(estimator["_predictors"], progress):
            for first_output, predictor in enumerate(stage):
                yield _tree(view(predictor), features, columns, codes, first_output)

    baseline, loss = estimator["_baseline_prediction"], estimator["loss"]
    is_log = isinstance(loss, str) and text(loss) in ("poisson", "gamma")
    return Ensemble(
        collect(trees()),
        tuple(features),
        "gain",
        classes,
        combine="sum",
        base=tuple(floats(baseline if isinstance(baseline, np.ndarray) else [baseline]).ravel().tolist()),
        link="exp" if is_log else link_for(classes),
        origin=origin_of(estimator),
    )


def _tree(
    predictor: Record,
    features: list[Feature],
    columns: Ints,
    codes: dict[int, list[float]],
    first_output: int,
) -> Tree:
    nodes = as_array(predictor["nodes"])
    is_leaf, feature = nodes["is_leaf"] > 0, columns[nodes["feature_idx"]]
    categories: list[tuple[int, ...] | None] = [None] * len(nodes)
    for node in np.flatnonzero(~is_leaf & (nodes["is_categorical"] > 0)):
        left = set(set_bits(as_array(predictor["raw_left_cat_bitsets"])[nodes["bitset_idx"][node]]))
        known = codes.get(int(feature[node]), range(len(features[feature[node]].labels or ())))
        categories[node] = tuple(position for position, code in enumerate(known) if code in left)
    figures = {
        "feature": feature,
        "threshold": nodes["num_threshold"],
        "categories": categories,
        "missing_left": nodes["missing_go_to_left"],
        "weight": nodes["count"],
        "rows": nodes["count"],
        "gain": nodes["gain"],
        "output": nodes["value"],
    }
    first = np.where(is_leaf, -1, nodes["left"].astype(int))
    return with_mean_outputs(binary_tree(Statistics.GAINS, first, nodes["right"], figures, first_output))
