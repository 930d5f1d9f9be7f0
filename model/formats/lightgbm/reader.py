"""LightGBM's model text, from a file, a Booster or its scikit-learn wrapper."""

import json
import re
from dataclasses import replace

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress, tracked
from sapwood.model.formats.assembly import collect, numbered
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_labels, as_number
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.lightgbm.blocks import Block
from sapwood.model.formats.lightgbm.features import read_features
from sapwood.model.formats.lightgbm.trees import SavedTree
from sapwood.model.formats.reader import Content, Reader, printout
from sapwood.model.tree.ensemble import Ensemble, Link, Origin

_MODELS = (
    *("Booster", "LGBMModel", "LGBMClassifier", "LGBMRegressor", "LGBMRanker"),
    *("DaskLGBMClassifier", "DaskLGBMRegressor"),
)
_TEXT_START = r"\s*tree\s+(version=v\d|num_class=)"
_TREES_END = r"\nend of trees|\n\nfeature importances:"  # before 2.2 there is only the second
_DUMP_START = r'\{\s*"name":\s*"tree"'
_CALLS = {"total_gain": 'feature_importance("gain")', "frequency": 'feature_importance("split")'}
_LINKS: dict[str, Link] = {
    **dict.fromkeys(("regression", "regression_l1", "huber", "fair", "quantile", "mape"), "identity"),
    **dict.fromkeys(("binary", "cross_entropy", "multiclassova"), "logistic"),
    **dict.fromkeys(("poisson", "gamma", "tweedie"), "exp"),
    "multiclass": "softmax",
    "cross_entropy_lambda": "softplus",
}


class LightGBMReader(Reader):
    files = "LightGBM (text)"

    def recognises_file(self, content: Content) -> bool:
        return content.starts_with(_TEXT_START) or content.starts_with(_DUMP_START)

    def read_file(self, content: Content, progress: Progress) -> Ensemble:
        if content.starts_with(_DUMP_START):
            raise SapwoodError(printout("a LightGBM dump", 'Call save_model("model.txt").'))
        return _read(content.text, progress)

    def recognises_object(self, record: Record) -> bool:
        return record.library == "lightgbm" and record.name in _MODELS

    def read_object(self, record: Record, progress: Progress) -> Ensemble:
        booster = record
        if record.name != "Booster":
            record.require_fitted("_Booster")
            booster = record.record("_Booster")
        ensemble = _read(_pickled_text(booster), progress)
        assert ensemble.origin
        if any(
            record.fields(name, {}).get("pred_early_stop") is True for name in ("_other_params", "params")
        ):
            raise SapwoodError(
                "With pred_early_stop, each row uses its own trees. Turn it off and save again."
            )
        # LightGBM predicts and scores up to the best round unless it is told otherwise.
        rounds = booster.integer("best_iteration", 0)
        trees = ensemble.trees[: rounds * ensemble.outputs] if rounds > 0 else ensemble.trees
        classes = record.labels("_classes", ())
        is_binary = len(classes) == 2 and ensemble.outputs == 1 and ensemble.link == "unknown"
        if len(classes) != len(ensemble.classes) and not is_binary:
            classes = ensemble.classes
        origin = replace(ensemble.origin, estimator=record.name)
        return replace(ensemble, trees=trees, classes=classes, origin=origin)


def _pickled_text(booster: Record) -> str:
    text = label_of(booster.text(booster.first_of("_handle", "handle")))
    if "pandas_categorical" not in booster or "\npandas_categorical:" in text:
        return text
    # LightGBM 2 keeps the labels beside the text.
    lists = [as_labels(labels, "a column's labels") for labels in booster.sequence("pandas_categorical")]
    return f"{text}\npandas_categorical:{json.dumps(lists)}"


def _has_category_sets(block: str) -> bool:
    return "\nnum_cat=0" in block or ("\nnum_cat=" in block and "\ncat_boundaries=" in block)


def _read(text: str, progress: Progress) -> Ensemble:
    body, *rest = re.split(_TREES_END, text.replace("\r\n", "\n"), maxsplit=1)
    require(rest, "the text stops before “end of trees”")
    head, *blocks = body.split("\nTree=")
    header = Block(head, "the header")
    if "version" not in header and not all(map(_has_category_sets, blocks)):
        raise SapwoodError(
            "This model is from a LightGBM before 2.0.10, which had other rules for missing values and "
            "categories. Train it again with a later one."
        )
    if "tree_sizes" in header:
        require(len(header.text("tree_sizes").split()) == len(blocks), "some trees are missing")
    outputs = header.integer("num_tree_per_iteration")
    limits.require_within(outputs, limits.FEATURES, "outputs")
    require(outputs > 0, "it has no outputs")
    names, infos = header.text("feature_names").split(" "), header.text("feature_infos").split(" ")
    require(len(names) == len(infos), "its lists of features differ in length")
    saved = [SavedTree(Block(block, "a tree"), len(names)) for block in blocks]
    features, intake = read_features(names, infos, rest[0], saved)
    trees = collect(tree.build(features, k % outputs) for k, tree in enumerate(tracked(saved, progress)))

    objective, *settings = header.text("objective", "").split() or ["custom"]
    slope = 1.0
    for setting in settings:
        if setting.startswith("sigmoid:"):
            slope = as_number(setting.removeprefix("sigmoid:"), "the sigmoid's slope")
    if "average_output" in header:
        slope *= outputs / len(trees)
    classes: list[str] = []
    if outputs > 1:
        classes = numbered("{}", outputs)
    elif objective in ("binary", "cross_entropy"):
        classes = numbered("{}", 2)
    unnamed = names == numbered("Column_{}", len(names))
    origin = Origin(
        "LightGBM",
        "Booster",
        calls=_CALLS,
        unnamed=unnamed,
        rounds_integers=True,
        objective=objective,
        intake=intake,
    )
    link = _LINKS.get(objective, "unknown")
    if link == "identity" and "sqrt" in settings:
        link = "square"
    # Forests in this format hold outputs from before the link or after it, and do not say which.
    if "average_output" in header and header.text("version", "v2") == "v2" and link != "identity":
        link = "unknown"
        origin = replace(origin, objective=f"{objective}, in a forest of LightGBM 2")
    return Ensemble(
        trees,
        tuple(features),
        "gain",
        tuple(classes),
        combine="sum",
        base=(0.0,) * outputs,
        link=link,
        slope=slope,
        origin=origin,
        had_missing=frozenset(
            features[position].input_name
            for position in {
                position for tree in saved for position in tree.feature[tree.had_missing].tolist()
            }
        ),
    )
