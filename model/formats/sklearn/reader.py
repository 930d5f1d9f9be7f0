"""scikit-learn's estimators, and imbalanced-learn's."""

from collections.abc import Callable
from dataclasses import replace

from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.reader import Content, Reader, printout
from sapwood.model.formats.sklearn.columns import with_none_as_category
from sapwood.model.formats.sklearn.estimators import read_adaboost, read_averaged, read_gradient_boosting
from sapwood.model.formats.sklearn.hist import read_hist
from sapwood.model.formats.sklearn.imbalanced import as_parent, imbalanced_name
from sapwood.model.tree.ensemble import Ensemble

# Each family's function, and an attribute that only fitting sets.
_FAMILIES: dict[str, tuple[Callable[[Record, Progress], Ensemble], str]] = {
    "DecisionTree": (read_averaged, "tree_"),
    "ExtraTree": (read_averaged, "tree_"),
    "RandomForest": (read_averaged, "estimators_"),
    "ExtraTrees": (read_averaged, "estimators_"),
    "Bagging": (read_averaged, "estimators_"),
    "GradientBoosting": (read_gradient_boosting, "estimators_"),
    "HistGradientBoosting": (read_hist, "_predictors"),
    "AdaBoost": (read_adaboost, "estimators_"),
}
_ESTIMATORS = {
    family + task: entry for family, entry in _FAMILIES.items() for task in ("Classifier", "Regressor")
}
_DRAWING_START = r"\s*(strict\s+)?digraph"
_EXPORTED_TEXT_START = r"\s*\|-+ "


class ScikitLearnReader(Reader):
    files = "scikit-learn (joblib, pickle, skops)"

    def recognises_file(self, content: Content) -> bool:
        return content.starts_with(_DRAWING_START) or content.starts_with(_EXPORTED_TEXT_START)

    def read_file(self, content: Content, progress: Progress) -> Ensemble:
        """The library's only formats of its own are printouts."""
        what = "a Graphviz drawing" if content.starts_with(_DRAWING_START) else "export_text's output"
        raise SapwoodError(printout(what, "Save the model with joblib.dump."))

    def recognises_object(self, record: Record) -> bool:
        is_estimator = record.library == "sklearn" and record.name in _ESTIMATORS
        return is_estimator or bool(imbalanced_name(record))

    def read_object(self, record: Record, progress: Progress) -> Ensemble:
        name = imbalanced_name(record)
        if name:
            record = as_parent(record)
        read, fitted = _ESTIMATORS[record.name]
        record.require_fitted(fitted)
        ensemble = read(record, progress)
        if name and ensemble.origin:
            ensemble = replace(ensemble, origin=replace(ensemble.origin, estimator=name))
        return replace(ensemble, features=tuple(map(with_none_as_category, ensemble.features)))
