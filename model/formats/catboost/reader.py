"""CatBoost's JSON, from a file or a live model."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress, tracked
from sapwood.model.formats.assembly import binary_tree, collect, distinct, numbered, with_mean_outputs
from sapwood.model.formats.containers.records import Record, text, texts
from sapwood.model.tree.ensemble import Ensemble, Link, Origin
from sapwood.model.tree.features import Feature
from sapwood.model.tree.tree import Statistics, Tree

BINARY = (
    'This is CatBoost\'s binary format. Load it in CatBoost and call save_model("model.json", format="json").'
)
_NOT_NUMERIC = (
    "This CatBoost model has categorical or text features, which it stores only as hashes and statistics. "
    "Encode them as numbers and train again."
)
_LINKS: dict[str, Link] = {
    **dict.fromkeys(("Logloss", "CrossEntropy", "MultiClassOneVsAll", "MultiLogloss"), "logistic"),
    **dict.fromkeys(("Poisson", "Tweedie"), "exp"),
    "MultiClass": "softmax",
}

Saved = dict[str, Any]


def read_catboost_object(source: Any, progress: Progress) -> Ensemble:
    if isinstance(source, Record):
        raise SapwoodError(BINARY)
    if not source.is_fitted():
        raise SapwoodError("This CatBoost model is not fitted. Call fit first.")
    if source.get_cat_feature_indices() or source.get_text_feature_indices():
        raise SapwoodError(_NOT_NUMERIC)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        source.save_model(str(path), format="json")
        return read_catboost(json.loads(path.read_bytes()), progress)


def read_catboost(saved: Saved, progress: Progress) -> Ensemble:
    if any(columns for kind, columns in saved["features_info"].items() if kind != "float_features"):
        raise SapwoodError(_NOT_NUMERIC)
    columns = saved["features_info"]["float_features"]
    names = distinct([text(column.get("feature_id") or position) for position, column in enumerate(columns)])
    missing_left = np.array([column.get("nan_value_treatment") != "AsTrue" for column in columns])
    scale, bias = saved.get("scale_and_bias", (1, 0))
    build, listed = (_symmetric, "oblivious_trees") if "oblivious_trees" in saved else (_nested, "trees")
    trees = collect(build(tree, float(scale)) for tree in tracked(saved[listed], progress))
    trees = tuple(replace(t, missing_left=missing_left[t.feature] & t.shape.is_split) for t in trees)
    outputs, info = trees[0].output.shape[1], saved.get("model_info", {})
    loss = info.get("params", {}).get("loss_function", {}).get("type", "")
    classes: tuple[str, ...] = ()
    if loss in ("Logloss", "CrossEntropy") or loss.startswith("MultiClass"):
        classes = texts(info.get("class_params", {}).get("class_names", ()))
        classes = classes if len(classes) == max(2, outputs) else tuple(numbered("{}", max(2, outputs)))
    calls = {"prediction_values_change": 'get_feature_importance(type="PredictionValuesChange")'}
    return Ensemble(
        trees,
        tuple(Feature(name, float32=True) for name in names),
        "gain",
        classes,
        targets=1 if classes else outputs,
        combine="sum",
        base=tuple(np.broadcast_to(np.array(bias, float), outputs).tolist()),
        link=_LINKS.get(loss, "identity"),
        origin=Origin("CatBoost", "CatBoost", calls=calls, unnamed=names == numbered("{}", len(names))),
    )


def _change(weights: tuple[Floats, Floats], values: tuple[Floats, Floats]) -> Floats:
    distance = ((values[0] - values[1]) ** 2).sum(axis=-1)
    change: Floats = ratio(weights[0] * weights[1], weights[0] + weights[1]) * distance
    return change


def _symmetric(saved: Saved, scale: float) -> Tree:
    """The last split goes at the root, which puts the leaves in the file's order."""
    splits = (saved.get("splits") or [])[::-1]
    weights = np.array(saved["leaf_weights"], float)
    if len(weights) != 2 ** len(splits):
        raise ValueError("a tree has the wrong number of leaves")
    values = np.array(saved["leaf_values"], float).reshape(len(weights), -1) * scale
    gains = []
    for level in range(len(splits)):
        weight, value = weights.reshape(2**level, 2, -1), values.reshape(2**level, 2, -1, values.shape[1])
        gains.append(_change((weight[:, 0], weight[:, 1]), (value[:, 0], value[:, 1])).sum(axis=1))
    inner, widths = len(weights) - 1, 2 ** np.arange(len(splits) + 1)
    left = np.append(2 * np.arange(inner) + 1, np.full(len(weights), -1))
    columns = {
        "feature": np.repeat([*(split["float_feature_index"] for split in splits), -1], widths),
        "threshold": np.repeat(np.array([*(split["border"] for split in splits), 0], np.float32), widths),
        "weight": np.append(np.zeros(inner), weights),
        "gain": np.concatenate([*gains, np.zeros(len(weights))]),
        "output": np.vstack([np.zeros((inner, values.shape[1])), values]),
    }
    return with_mean_outputs(binary_tree(Statistics.GAINS, left, left + 1, columns))


def _nested(root: Saved, scale: float) -> Tree:
    nodes, first_children = [root], []
    for node in nodes:  # grows as it is walked
        first_children.append(len(nodes) if "split" in node else -1)
        nodes += [node["left"], node["right"]] if "split" in node else []
    left, splits = np.array(first_children), [node.get("split", {}) for node in nodes]
    values = [np.array(node.get("value", 0), float).ravel() for node in nodes]
    width = max(map(len, values))
    columns = {
        "feature": [split.get("float_feature_index", -1) for split in splits],
        "threshold": np.array([split.get("border", 0) for split in splits], np.float32),
        "weight": [node.get("weight", 0) for node in nodes],
        "output": np.array([np.broadcast_to(value, width) for value in values]) * scale,
    }
    tree = with_mean_outputs(binary_tree(Statistics.GAINS, left, left + 1, columns))
    first = tree.shape.splits + 1
    second, gain = tree.shape.end[first], np.full(len(tree), np.nan)
    gain[first - 1] = _change(
        (tree.weight[first], tree.weight[second]), (tree.output[first], tree.output[second])
    )
    return replace(tree, gain=gain)
