"""CatBoost's models, from its binary format or JSON, a pickle or a live object."""

from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress
from sapwood.model.formats.assembly import collect, numbered, start_values
from sapwood.model.formats.catboost.binary import MARK, parse_binary
from sapwood.model.formats.catboost.exported import parse_exported
from sapwood.model.formats.catboost.features import features_of
from sapwood.model.formats.catboost.saved import CUTOFF, Saved, SymmetricTree
from sapwood.model.formats.catboost.trees import nested_tree, symmetric_tree
from sapwood.model.formats.containers.fields import Fields, as_kind
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.reader import Content, Reader
from sapwood.model.tree.cutoff import Cutoff
from sapwood.model.tree.ensemble import Ensemble, Link, Origin

_MODELS = ("CatBoost", "CatBoostClassifier", "CatBoostRegressor", "CatBoostRanker")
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
    files = "CatBoost (cbm, JSON)"

    def recognises_file(self, content: Content) -> bool:
        return content.data.startswith(MARK) or "features_info" in content.members

    def read_file(self, content: Content, progress: Progress) -> Ensemble:
        if content.data.startswith(MARK):
            return _ensemble(parse_binary(content.data, progress))
        return _ensemble(parse_exported(content.members, progress))

    def recognises_object(self, record: Record) -> bool:
        return record.library == "catboost" and record.name in _MODELS

    def read_object(self, record: Record, progress: Progress) -> Ensemble:
        record.require_fitted("__model")
        return _ensemble(parse_binary(as_kind(record.value("__model"), bytes, "the saved model"), progress))


def _ensemble(saved: Saved) -> Ensemble:
    features, splits = features_of(saved)
    names = [feature.name for feature in features if not feature.derived]
    trees = collect(
        symmetric_tree(tree, splits, saved.scale)
        if isinstance(tree, SymmetricTree)
        else nested_tree(tree, splits, saved.scale)
        for tree in saved.trees
    )
    outputs = trees[0].output.shape[1]
    info = saved.info
    loss = label_of(info.fields("params", {}).fields("loss_function", {}).text("type", "not recorded"))
    classes = _classes(info, loss, outputs)
    return Ensemble(
        trees,
        features,
        "gain",
        classes,
        targets=1 if classes else outputs,
        combine="sum",
        had_missing=frozenset(names[column.place] for column in saved.numbers if column.had_missing),
        base=start_values(saved.biases, outputs),
        cutoff=Cutoff(1, info.number(CUTOFF)) if classes and outputs == 1 and CUTOFF in info else None,
        link=_LINKS.get(loss, "unknown"),
        origin=Origin(
            "CatBoost", "model", calls=_CALLS, objective=loss, unnamed=names == numbered("{}", len(names))
        ),
    )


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
