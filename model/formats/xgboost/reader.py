"""XGBoost's model, from JSON, UBJSON, a Booster or its scikit-learn wrapper."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress, part, tracked
from sapwood.model.formats.assembly import collect, numbered, start_values
from sapwood.model.formats.containers.damage import damaged, parsing, require
from sapwood.model.formats.containers.fields import Fields, as_fields, as_number
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.reader import Content, Reader, ReadInner, printout
from sapwood.model.formats.xgboost.trees import float32, read_tree
from sapwood.model.tree.ensemble import Ensemble, Link, Origin
from sapwood.model.tree.features import Feature, Swap
from sapwood.model.tree.tree import Tree

_MODELS = (
    *("Booster", "XGBModel", "XGBClassifier", "XGBRegressor", "XGBRanker"),
    *("XGBRFClassifier", "XGBRFRegressor", "DaskXGBClassifier", "DaskXGBRegressor"),
)
_LEGACY_START = r"binf|CONFIG-offset"
_DUMP_START = r'booster\[0\]|0:\[|\[\s*\{\s*"nodeid"'
_LEGACY = 'This is XGBoost\'s old binary format. Load it in XGBoost and call save_model("model.json").'
_CALLS = {
    "gain": 'get_score(importance_type="gain")',
    "total_gain": 'get_score(importance_type="total_gain")',
    "cover": 'get_score(importance_type="cover")',
    "total_cover": 'get_score(importance_type="total_cover")',
    "frequency": 'get_score(importance_type="weight")',
}
_LOGISTIC = ("binary:logistic", "reg:logistic")
_LOG = ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft")


class XGBoostReader(Reader):
    files = "XGBoost (JSON, UBJSON)"

    def recognises_file(self, content: Content) -> bool:
        if content.starts_with(_LEGACY_START) or content.starts_with(_DUMP_START):
            return True
        return "learner" in content.members or "Model" in content.members

    def read_file(self, content: Content, progress: Progress) -> Ensemble:
        if content.starts_with(_LEGACY_START):
            raise SapwoodError(_LEGACY)
        if content.starts_with(_DUMP_START):
            raise SapwoodError(printout("an XGBoost dump", 'Call save_model("m.json").'))
        saved = content.members
        return _read(saved.fields("Model") if "Model" in saved else saved, progress)

    def recognises_object(self, record: Record) -> bool:
        return record.library == "xgboost" and record.name in _MODELS

    def read_object(self, record: Record, progress: Progress, read_inner: ReadInner) -> Ensemble:
        booster = record
        if record.name != "Booster":
            record.require_fitted("_Booster")
            booster = record.record("_Booster")
        handle = booster.value("handle")
        if not isinstance(handle, bytes | bytearray):
            raise damaged("the booster holds no model")
        if not handle.startswith(b"{"):
            raise SapwoodError(_LEGACY)
        ensemble = self.read_file(Content(bytes(handle), progress), part(progress, 0.5, 1))
        return _with_wrapper_settings(ensemble, record)


def _with_wrapper_settings(ensemble: Ensemble, wrapper: Record) -> Ensemble:
    assert ensemble.origin
    features = ensemble.features
    marker = np.float32(wrapper.number("missing", np.nan))
    if np.isfinite(marker):
        swap = Swap(float(marker), within=float(abs(np.spacing(marker))) / 2)
        features = tuple(replace(f, transforms=(swap,)) if f.labels is None else f for f in features)
    classes = wrapper.labels("classes_", ())
    if len(classes) != len(ensemble.classes):
        classes = ensemble.classes
    origin = replace(ensemble.origin, estimator=wrapper.name)
    return replace(ensemble, features=features, classes=classes, origin=origin)


def _read(saved: Fields, progress: Progress) -> Ensemble:
    learner = saved.fields("learner")
    booster, parameters = learner.fields("gradient_booster"), learner.fields("learner_model_param")
    if booster.text("name") == "gblinear":
        raise SapwoodError('This XGBoost model is linear and has no trees. Train it with booster="gbtree".')
    model = (booster.fields("gbtree") if "gbtree" in booster else booster).fields("model")
    objective = learner.fields("objective").text("name")
    class_count = parameters.integer("num_class")
    outputs = max(1, class_count, parameters.integer("num_target", 1))
    limits.require_within(outputs, limits.FEATURES, "outputs")
    version = tuple(saved.integers("version").tolist())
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
        ".".join(map(str, version)),
        calls=_CALLS,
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
        base=start_values(_start(parameters.text("base_score"), objective), outputs),
        link=_link(objective, class_count),
        origin=origin,
    )


def _trees(booster: Fields, model: Fields, features: list[Feature], progress: Progress) -> Iterator[Tree]:
    listed = model.sequence("trees")
    first_outputs = model.integers("tree_info", len(listed)).tolist()
    holder = booster if "weight_drop" in booster else model  # DART's weights moved between versions
    scales = float32(holder.floats("weight_drop", len(listed), default=np.ones(len(listed)))).tolist()
    for saved, first_output, scale in zip(tracked(listed, progress), first_outputs, scales, strict=True):
        yield read_tree(as_fields(saved, "a tree"), features, first_output, scale)


def _start(base_score: str, objective: str) -> Floats:
    score = float32(np.array([as_number(word, "“base_score”") for word in base_score.strip("[]").split(",")]))
    if objective in _LOGISTIC:
        return np.log(score / (1 - score))
    if objective in _LOG:
        return np.log(score)
    return score


def _link(objective: str, class_count: int) -> Link:
    if class_count > 1:
        return "softmax"
    if objective.startswith(("binary:", *_LOGISTIC)):
        return "logistic"
    return "exp" if objective in _LOG else "identity"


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
