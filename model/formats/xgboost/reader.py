"""XGBoost's model, from JSON, UBJSON, the legacy binary, a Booster or its scikit-learn wrapper."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress, part, tracked
from sapwood.model.formats.assembly import collect, numbered, start_values
from sapwood.model.formats.containers.damage import damaged, parsing, require
from sapwood.model.formats.containers.fields import Fields, as_fields, as_number
from sapwood.model.formats.containers.json_text import parse_json
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.naming import with_names
from sapwood.model.formats.reader import Content, Reader, printout
from sapwood.model.formats.xgboost.legacy import is_legacy, parse_legacy
from sapwood.model.formats.xgboost.objectives import objective_named
from sapwood.model.formats.xgboost.trees import float32, read_tree
from sapwood.model.tree.ensemble import Ensemble, Origin
from sapwood.model.tree.features import Feature, Swap
from sapwood.model.tree.tree import Tree

_MODELS = (
    *("Booster", "XGBModel", "XGBClassifier", "XGBRegressor", "XGBRanker"),
    *("XGBRFClassifier", "XGBRFRegressor", "DaskXGBClassifier", "DaskXGBRegressor"),
)
_DUMP_START = r'booster\[0\]|0:\[|\[\s*\{\s*"nodeid"'
_CALLS = {
    "gain": 'get_score(importance_type="gain")',
    "total_gain": 'get_score(importance_type="total_gain")',
    "cover": 'get_score(importance_type="cover")',
    "total_cover": 'get_score(importance_type="total_cover")',
    "frequency": 'get_score(importance_type="weight")',
}


class XGBoostReader(Reader):
    files = "XGBoost (JSON, UBJSON, binary)"

    def recognises_file(self, content: Content) -> bool:
        if is_legacy(content.data) or content.starts_with(_DUMP_START):
            return True
        return "learner" in content.members or "Model" in content.members

    def read_file(self, content: Content, progress: Progress) -> Ensemble:
        if content.starts_with(_DUMP_START):
            raise SapwoodError(printout("an XGBoost dump", 'Call save_model("m.json").'))
        saved = _members(content, progress)
        ensemble = _read(saved, progress)
        attributes = saved.fields("learner").fields("attributes", {})
        if "scikit_learn" not in attributes:
            return ensemble
        # Up to 1.7, a wrapper saves its labels and its marker for missing values here.
        wrapper = as_fields(parse_json(attributes.text("scikit_learn")), "the wrapper's settings")
        return _as_wrapper(ensemble, wrapper, "Booster")

    def recognises_object(self, record: Record) -> bool:
        return record.library == "xgboost" and record.name in _MODELS

    def read_object(self, record: Record, progress: Progress) -> Ensemble:
        booster = record
        if record.name != "Booster":
            record.require_fitted("_Booster")
            booster = record.record("_Booster")
        handle = booster.value("handle")
        if not isinstance(handle, bytes | bytearray):
            raise damaged("the booster holds no model")
        ensemble = _read(_members(Content(bytes(handle), progress), progress), part(progress, 0.5, 1))
        ensemble = _with_pickled_names(ensemble, booster)
        if ensemble.origin and ensemble.origin.best_trees:
            ensemble = _with_tree_limit(ensemble, booster)
        return ensemble if booster is record else _as_wrapper(ensemble, record, record.name)


def _members(content: Content, progress: Progress) -> Fields:
    if is_legacy(content.data):
        return parse_legacy(content.data, part(progress, 0, 0))
    return content.members.fields("Model") if "Model" in content.members else content.members


def _with_pickled_names(ensemble: Ensemble, booster: Record) -> Ensemble:
    """Up to 1.3, only the Python object knows the names."""
    names = booster.labels("feature_names", ())
    return ensemble if list(names) == ensemble.feature_names else with_names(ensemble, names)


def _with_tree_limit(ensemble: Ensemble, holder: Fields) -> Ensemble:
    """Old models do not record how many trees a round has, but this counts those of each output."""
    assert ensemble.origin
    limit = holder.integer("best_ntree_limit", 0)
    if limit <= 0:
        return ensemble
    best = min(len(ensemble.trees), limit * ensemble.outputs)
    return replace(ensemble, origin=replace(ensemble.origin, best_trees=best))


def _up_to_best(ensemble: Ensemble) -> Ensemble:
    """A wrapper that stopped early predicts without the later trees, though its importances count them."""
    origin = ensemble.origin
    assert origin
    if not 0 < origin.best_trees < len(ensemble.trees):
        return ensemble
    note = (
        f"Training stopped early, so the model is the first {origin.best_trees:,} of the "
        f"{len(ensemble.trees):,} trees, as in the wrapper's predict. "
        "XGBoost's own importances count them all."
    )
    origin = replace(origin, calls={}, notes=(*origin.notes, note))
    return replace(ensemble, trees=ensemble.trees[: origin.best_trees], origin=origin)


def _as_wrapper(ensemble: Ensemble, wrapper: Fields, name: str) -> Ensemble:
    ensemble = _up_to_best(_with_tree_limit(ensemble, wrapper))
    assert ensemble.origin
    marker = np.float32(wrapper.number("missing", np.nan))
    features = tuple(_with_marker(feature, marker) for feature in ensemble.features)
    classes = wrapper.labels("classes_", ())
    if len(classes) != len(ensemble.classes):
        classes = ensemble.classes
    origin = replace(ensemble.origin, estimator=name)
    link = ensemble.link
    # With a function of the user's, a classifier still takes the margin for log-odds. Others cannot tell.
    if not isinstance(wrapper.value("objective", ""), str) and not classes:
        link = "unknown"
        origin = replace(origin, objective="custom")
    return replace(ensemble, features=features, classes=classes, link=link, origin=origin)


def _with_marker(feature: Feature, marker: np.float32) -> Feature:
    if np.isnan(marker):
        return feature
    if feature.labels is not None:
        if marker % 1 == 0 and 0 <= marker < len(feature.labels):
            raise SapwoodError(
                f"This model takes {marker:g} for missing, which is also the code of a category of "
                f"“{feature.name}”. Train it with missing values as NaN."
            )
        return feature
    within = float(abs(np.spacing(marker))) / 2 if abs(marker) < np.finfo(np.float32).max else 0.0
    return replace(feature, transforms=(Swap(float(marker), within=within),))


def _read(saved: Fields, progress: Progress) -> Ensemble:
    learner = saved.fields("learner")
    booster, parameters = learner.fields("gradient_booster"), learner.fields("learner_model_param")
    if booster.text("name") == "gblinear":
        raise SapwoodError('This XGBoost model is linear and has no trees. Train it with booster="gbtree".')
    model = (booster.fields("gbtree") if "gbtree" in booster else booster).fields("model")
    objective = label_of(learner.fields("objective").text("name"))
    scores = [
        as_number(word, "“base_score”") for word in parameters.text("base_score").strip("[]").split(",")
    ]
    class_count = parameters.integer("num_class")
    outputs = max(1, class_count, parameters.integer("num_target", 1))
    limits.require_within(outputs, limits.FEATURES, "outputs")
    version = tuple(saved.integers("version").tolist())
    rules = objective_named(objective, outputs, version)
    features = _features(learner, model, version)
    trees = collect(_trees(booster, model, features, progress))
    classes: list[str] = []
    if class_count > 1:
        classes = numbered("{}", class_count)
    elif objective.startswith("binary:") and outputs == 1:
        classes = numbered("{}", 2)
    origin = Origin(
        "XGBoost",
        "Booster",
        ".".join(map(str, version)) if any(version) else "",  # not recorded before 1.0
        calls=_CALLS,
        objective=objective,
        start_is_known=rules.start_is_known,
        best_trees=_best_trees(learner, model, outputs),
        unnamed=not learner.labels("feature_names", ()),
    )
    return Ensemble(
        trees,
        tuple(features),
        "gain",
        tuple(classes),
        targets=1 if class_count > 1 else outputs,
        combine="sum",
        base=start_values(rules.start(float32(np.array(scores))), outputs),
        link=rules.link,
        origin=origin,
    )


def _trees(booster: Fields, model: Fields, features: list[Feature], progress: Progress) -> Iterator[Tree]:
    listed = model.sequence("trees")
    first_outputs = model.integers("tree_info", len(listed)).tolist()
    holder = booster if "weight_drop" in booster else model  # DART's weights moved between versions
    scales = float32(holder.floats("weight_drop", len(listed), default=np.ones(len(listed)))).tolist()
    for saved, first_output, scale in zip(tracked(listed, progress), first_outputs, scales, strict=True):
        yield read_tree(as_fields(saved, "a tree"), features, first_output, scale)


def _best_trees(learner: Fields, model: Fields, outputs: int) -> int:
    attributes = learner.fields("attributes", {})
    if "best_iteration" not in attributes:
        return 0
    rounds = attributes.integer("best_iteration") + 1
    require(rounds > 0, "the best iteration is negative")
    count = len(model.sequence("trees"))
    ends = model.integers("iteration_indptr", below=count + 1, default=())
    if len(ends):
        return int(ends[min(rounds, len(ends) - 1)])
    side_by_side = max(1, model.fields("gbtree_model_param").integer("num_parallel_tree", 1))
    return min(count, rounds * outputs * side_by_side)


def _features(learner: Fields, model: Fields, version: tuple[int, ...]) -> list[Feature]:
    count = learner.fields("learner_model_param").integer("num_feature")
    names = learner.labels("feature_names", ()) or numbered("f{}", count)
    kinds = learner.labels("feature_types", ())
    encodings = model.fields("cats", {}).sequence("enc", default=())
    require({len(kinds), len(encodings)} <= {0, len(names)}, "its lists of features differ in length")
    features = []
    for position, name in enumerate(names):
        labels = None
        if len(encodings):
            labels = _labels(as_fields(encodings[position], "a feature's categories"), version)
        coded = labels is None and len(kinds) > 0 and kinds[position] == "c"
        features.append(
            Feature(name, labels=labels, coded=coded, refuse_unseen=bool(labels), float32=True, strict=True)
        )
    return features


def _labels(encoding: Fields, version: tuple[int, ...]) -> tuple[str, ...] | None:
    if not len(encoding.sequence("values")):
        return None
    if "offsets" not in encoding:
        return encoding.labels("values")
    data = encoding.integers("values").astype(np.uint8).tobytes()
    if version < (3, 4) and not data.isascii():
        return None  # these versions cut such labels short
    offsets = encoding.integers("offsets", below=len(data) + 1)
    require((np.diff(offsets) >= 0).all(), "the labels of a category overlap")
    with parsing("a category's label", UnicodeDecodeError):
        return tuple(data[start:stop].decode() for start, stop in pairwise(offsets.tolist()))
