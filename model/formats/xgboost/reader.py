"""XGBoost's model, from JSON, UBJSON, a Booster or its scikit-learn wrapper."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress, part, tracked
from sapwood.model.formats.assembly import binary_tree, collect, numbered, with_mean_outputs
from sapwood.model.formats.containers.records import Record, texts, view
from sapwood.model.formats.containers.ubjson import is_ubjson, parse_ubjson
from sapwood.model.tree.ensemble import Ensemble, Link, Origin
from sapwood.model.tree.features import Feature, Swap
from sapwood.model.tree.tree import Statistics, Tree

LEGACY = 'This is XGBoost\'s old binary format. Load it in XGBoost and call save_model("model.json").'

_CALLS = {
    method: f'get_score(importance_type="{"weight" if method == "frequency" else method}")'
    for method in ("gain", "total_gain", "cover", "total_cover", "frequency")
}
_LOGISTIC = ("binary:logistic", "reg:logistic")
_LOG = ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft")


def read_xgboost_object(source: Record, progress: Progress) -> Ensemble:
    booster = source if source.name == "Booster" else view(source["_Booster"])
    if not isinstance(booster["handle"], bytes | bytearray):
        raise TypeError("the booster holds no model")
    data = bytes(booster["handle"])
    if not data.startswith(b"{"):
        raise SapwoodError(LEGACY)
    saved = parse_ubjson(data, part(progress, 0, 0.5)) if is_ubjson(data) else json.loads(data)
    ensemble = read_xgboost(saved["Model"], part(progress, 0.5, 1))
    assert ensemble.origin
    features, marker = ensemble.features, float(source.get("missing", np.nan))
    if np.isfinite(marker):
        swap = Swap(float(np.float32(marker)), within=float(abs(np.spacing(np.float32(marker)))) / 2)
        features = tuple(replace(f, transforms=(swap,)) if f.labels is None else f for f in features)
    classes = texts(source.get("classes_", ()))
    classes = classes if len(classes) == len(ensemble.classes) else ensemble.classes
    origin = replace(ensemble.origin, estimator=source.name)
    return replace(ensemble, features=features, classes=classes, origin=origin)


def read_xgboost(saved: dict[str, Any], progress: Progress) -> Ensemble:
    learner = saved["learner"]
    booster, parameters = learner["gradient_booster"], learner["learner_model_param"]
    if booster["name"] == "gblinear":
        raise SapwoodError('This XGBoost model is linear and has no trees. Train it with booster="gbtree".')
    model = booster.get("gbtree", booster)["model"]
    scales = booster.get("weight_drop", model.get("weight_drop", [1] * len(model["trees"])))
    objective, class_count = learner["objective"]["name"], int(parameters["num_class"])
    outputs = max(1, class_count, int(parameters.get("num_target", 1)))
    limits.require_within(outputs, limits.FEATURES, "outputs")
    version = tuple(int(number) for number in saved["version"])
    features = _features(learner, model, version)

    def trees() -> Iterator[Tree]:
        for tree, first_output, scale in zip(
            tracked(model["trees"], progress), model["tree_info"], scales, strict=True
        ):
            yield _tree(tree, features, int(first_output), float(np.float32(scale)))

    built = collect(trees())
    is_binary = objective.startswith("binary:") and outputs == 1
    origin = Origin(
        "XGBoost",
        "Booster",
        ".".join(map(str, version)),
        calls=_CALLS,
        best_trees=_best_trees(learner, model, outputs),
        unnamed=not learner.get("feature_names"),
    )
    return Ensemble(
        built,
        tuple(features),
        "gain",
        tuple(numbered("{}", 2 if is_binary else class_count if class_count > 1 else 0)),
        targets=1 if class_count > 1 else outputs,
        combine="sum",
        base=tuple(np.broadcast_to(_start(parameters["base_score"], objective), outputs).tolist()),
        link=_link(objective, class_count),
        origin=origin,
    )


def _float32(values: Any) -> Floats:
    """JSON holds the shortest text of each float32, which is another number as a float64."""
    return np.asarray(values, np.float32).astype(float)


def _start(base_score: str, objective: str) -> Floats:
    score = _float32(base_score.strip("[]").split(","))
    return (
        np.log(score / (1 - score))
        if objective in _LOGISTIC
        else np.log(score)
        if objective in _LOG
        else score
    )


def _link(objective: str, class_count: int) -> Link:
    if class_count > 1:
        return "softmax"
    return (
        "logistic"
        if objective.startswith(("binary:", *_LOGISTIC))
        else "exp"
        if objective in _LOG
        else "identity"
    )


def _best_trees(learner: dict[str, Any], model: dict[str, Any], outputs: int) -> int:
    if "best_iteration" not in learner.get("attributes", {}):
        return 0
    rounds = int(learner["attributes"]["best_iteration"]) + 1
    if "iteration_indptr" in model:
        return int(model["iteration_indptr"][: rounds + 1][-1])
    return rounds * outputs * int(model["gbtree_model_param"].get("num_parallel_tree", 1))


def _features(learner: dict[str, Any], model: dict[str, Any], version: tuple[int, ...]) -> list[Feature]:
    count = int(learner["learner_model_param"]["num_feature"])
    names = texts(learner.get("feature_names", ())) or numbered("f{}", count)
    kinds, encodings = learner.get("feature_types", ()), model.get("cats", {}).get("enc", ())
    features = []
    for position, name in enumerate(names):
        labels = _labels(encodings[position], version) if len(encodings) else None
        coded = labels is None and len(kinds) > 0 and kinds[position] == "c"
        features.append(
            Feature(name, labels=labels, coded=coded, refuse_unseen=bool(labels), float32=True, strict=True)
        )
    return features


def _labels(encoding: dict[str, Any], version: tuple[int, ...]) -> tuple[str, ...] | None:
    if not len(encoding["values"]):
        return None
    if "offsets" not in encoding:
        return texts(encoding["values"])
    data = np.asarray(encoding["values"]).astype(np.uint8).tobytes()
    if version < (3, 4) and not data.isascii():
        return None  # these versions cut such labels short
    return tuple(data[start:stop].decode() for start, stop in pairwise(map(int, encoding["offsets"])))


def _tree(saved: dict[str, Any], features: list[Feature], first_output: int, scale: float) -> Tree:
    left, right = np.array(saved["left_children"], int), np.array(saved["right_children"], int)
    conditions, missing_left = _float32(saved["split_conditions"]), np.array(saved["default_left"], bool)
    width = int(saved["tree_param"].get("size_leaf_vector", 1))
    output = conditions[:, None]
    if width > 1:
        if "leaf_weights" not in saved or "sum_hessian" not in saved:
            raise SapwoodError("This multi-output model stores no gains. Save it with XGBoost 3.2 or later.")
        output = _float32(saved["leaf_weights"]).reshape(-1, width)[np.where(left < 0, right, 0)]
    categories: list[tuple[int, ...] | None] = [None] * len(left)
    runs = (saved.get(f"categories_{name}", ()) for name in ("nodes", "segments", "sizes"))
    for node, start, size in zip(*runs, strict=True):
        if left[node] < 0:
            continue
        labels = features[saved["split_indices"][node]].labels
        limit = limits.CATEGORY_CODE if labels is None else len(labels)
        categories[node] = tuple(
            int(code) for code in saved["categories"][start : start + size] if 0 <= code < limit
        )
        # XGBoost sends the listed categories right, and Sapwood left.
        left[node], right[node], missing_left[node] = right[node], left[node], not missing_left[node]
    cover = _float32(saved["sum_hessian"])
    columns = {
        "feature": saved["split_indices"],
        "threshold": np.nextafter(conditions.astype(np.float32), np.float32(-np.inf)),
        "categories": categories,
        "missing_left": missing_left,
        "weight": cover,
        "cover": cover,
        "gain": _float32(saved["loss_changes"]),
        "output": output * scale,
    }
    return with_mean_outputs(binary_tree(Statistics.GAINS, left, right, columns, first_output))
