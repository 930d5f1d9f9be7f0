"""scikit-learn's estimators, and the pipelines and searches that wrap any library's."""

from collections.abc import Callable
from dataclasses import replace

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress
from sapwood.model.formats.containers.records import Record, view
from sapwood.model.formats.reader import Content, Reader, ReadInner, printout
from sapwood.model.formats.sklearn.columns import with_none_as_category
from sapwood.model.formats.sklearn.estimators import read_adaboost, read_averaged, read_gradient_boosting
from sapwood.model.formats.sklearn.hist import read_hist
from sapwood.model.formats.sklearn.pipelines import behind_steps
from sapwood.model.formats.sklearn.tracing import MOST_STEPS, is_pipeline, steps_of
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
_SEARCHES = {
    ("sklearn", "GridSearchCV"),
    ("sklearn", "RandomizedSearchCV"),
    ("sklearn", "HalvingGridSearchCV"),
    ("sklearn", "HalvingRandomSearchCV"),
    ("skopt", "BayesSearchCV"),
    ("optuna", "OptunaSearchCV"),
    ("optuna_integration", "OptunaSearchCV"),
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
        return is_estimator or _is_wrapper(record)

    def read_object(self, record: Record, progress: Progress, read_inner: ReadInner) -> Ensemble:
        if _is_wrapper(record):
            steps, model = _unwrapped(record)
            return behind_steps(read_inner(model), steps)
        read, fitted = _ESTIMATORS[record.name]
        record.require_fitted(fitted)
        ensemble = read(record, progress)
        return replace(ensemble, features=tuple(map(with_none_as_category, ensemble.features)))


def _is_wrapper(record: Record) -> bool:
    return is_pipeline(record) or (record.library, record.name) in _SEARCHES


def _unwrapped(record: Record) -> tuple[list[object], Record]:
    """The steps of all the pipelines on the way to the model, and the model."""
    steps: list[object] = []
    while _is_wrapper(record):
        if is_pipeline(record):
            *front, last = steps_of(record)
            steps += front
        else:
            record.require_fitted("best_estimator_", "Fit it with refit=True.")
            last = record.value("best_estimator_")
        steps.append("passthrough")  # so that a wrapper that holds itself reaches the limit
        limits.require_within(len(steps), MOST_STEPS, "pipeline steps")
        record = view(last)
    return steps, record
