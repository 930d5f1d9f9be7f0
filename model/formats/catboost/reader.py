"""CatBoost's JSON, from a file or a live model."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sapwood.model.common.arrays import Mask
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress, tracked
from sapwood.model.formats.assembly import collect, distinct, numbered, start_values
from sapwood.model.formats.catboost.trees import nested_tree, symmetric_tree
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import Fields, as_fields, as_floats, as_kind, as_number
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.reader import Content, Reader, ReadInner
from sapwood.model.tree.ensemble import Ensemble, Link, Origin
from sapwood.model.tree.features import Feature
from sapwood.model.tree.tree import Tree

_MODELS = ("CatBoost", "CatBoostClassifier", "CatBoostRegressor", "CatBoostRanker")
_BINARY = (
    'This is CatBoost\'s binary format. Load it in CatBoost and call save_model("model.json", format="json").'
)
_NOT_NUMERIC = (
    "This CatBoost model has categorical or text features, which it stores only as hashes and statistics. "
    "Encode them as numbers and train again."
)
_CALLS = {"prediction_values_change": 'get_feature_importance(type="PredictionValuesChange")'}
_BINARY_LOSSES = ("Logloss", "CrossEntropy", "Focal")
_LINKS: dict[str, Link] = {
    **dict.fromkeys(("RMSE", "MAE", "MAPE", "Quantile", "Expectile", "Huber", "Lq", "LogCosh"), "identity"),
    **dict.fromkeys(("MultiRMSE", "MultiRMSEWithMissingValues", "MultiQuantile"), "identity"),
    **dict.fromkeys((*_BINARY_LOSSES, "MultiClassOneVsAll", "MultiLogloss", "MultiCrossEntropy"), "logistic"),
    **dict.fromkeys(("Poisson", "Tweedie"), "exp"),
    "MultiClass": "softmax",
}


class CatBoostReader(Reader):
    files = "CatBoost (JSON)"

    def recognises_file(self, content: Content) -> bool:
        return content.starts_with("CBM1") or "features_info" in content.members

    def read_file(self, content: Content, progress: Progress) -> Ensemble:
        if content.starts_with("CBM1"):
            raise SapwoodError(_BINARY)
        return _read(content.members, progress)

    def recognises_object(self, record: Record) -> bool:
        return record.library == "catboost" and record.name in _MODELS

    def read_object(self, record: Record, progress: Progress, read_inner: ReadInner) -> Ensemble:
        model = record.live
        if model is None:
            raise SapwoodError(_BINARY)
        if not model.is_fitted():
            raise SapwoodError("This CatBoost model is not fitted. Call fit first.")
        if model.get_cat_feature_indices() or model.get_text_feature_indices():
            raise SapwoodError(_NOT_NUMERIC)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.json")
            model.save_model(str(path), format="json")
            return self.read_file(Content(path.read_bytes(), progress), progress)


def _read(saved: Fields, progress: Progress) -> Ensemble:
    described = saved.fields("features_info")
    for kind, listed in as_kind(described.state, dict, "“features_info”").items():
        if kind != "float_features" and isinstance(listed, list) and listed:
            raise SapwoodError(_NOT_NUMERIC)
    columns = [as_fields(column, "a feature") for column in described.sequence("float_features")]
    require(columns, "it has no features")
    names = distinct([label_of(column.text("feature_id", "") or k) for k, column in enumerate(columns)])
    missing_left = np.array([column.text("nan_value_treatment", "") != "AsTrue" for column in columns])
    scale, bias = saved.sequence("scale_and_bias", 2, default=(1, 0))
    biases = as_floats(bias if isinstance(bias, list) else [bias], "the bias")
    trees = collect(_trees(saved, as_number(scale, "the scale"), missing_left, progress))
    outputs = trees[0].output.shape[1]
    info = saved.fields("model_info", {})
    loss = label_of(info.fields("params", {}).fields("loss_function", {}).text("type", "not recorded"))
    classes = _classes(info, loss, outputs)
    return Ensemble(
        trees,
        tuple(Feature(name, float32=True) for name in names),
        "gain",
        classes,
        targets=1 if classes else outputs,
        combine="sum",
        had_missing=frozenset(
            name
            for name, column in zip(names, columns, strict=True)
            if column.value("has_nans", False) is True
        ),
        base=start_values(biases, outputs),
        link=_LINKS.get(loss, "unknown"),
        origin=Origin(
            "CatBoost", "CatBoost", calls=_CALLS, objective=loss, unnamed=names == numbered("{}", len(names))
        ),
    )


def _trees(saved: Fields, scale: float, missing_left: Mask, progress: Progress) -> Iterator[Tree]:
    listed = saved.first_of("oblivious_trees", "trees")
    build = symmetric_tree if listed == "oblivious_trees" else nested_tree
    for entry in tracked(saved.sequence(listed), progress):
        tree = build(as_fields(entry, "a tree"), scale)
        # Validation refuses a feature that is out of range.
        yield replace(tree, missing_left=missing_left.take(tree.feature, mode="clip") & tree.shape.is_split)


def _classes(info: Fields, loss: str, outputs: int) -> tuple[str, ...]:
    """There are outputs only for the classes that training saw."""
    if loss not in (*_BINARY_LOSSES, "MultiClass", "MultiClassOneVsAll"):
        return ()
    described = info.fields("class_params", {})
    count = max(2, outputs)
    names = described.labels("class_names", ())
    seen = described.integers(
        "class_to_label", count, len(names) or None, default=list(range(count))
    ).tolist()
    return tuple(names[position] if names else str(position) for position in seen)
