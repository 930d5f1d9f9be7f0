"""The way from a file's outermost object to each tree model in it, with what stands around that model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from sapwood.model.common import limits
from sapwood.model.formats.containers.fields import Scalar, as_label
from sapwood.model.formats.containers.records import Record, view
from sapwood.model.formats.sklearn.tracing import MOST_STEPS, is_frozen, is_pipeline, steps_of

_MOST_NESTING = 20
_MOST_PARTS = 10_000
_SEARCHES = {
    ("sklearn", "GridSearchCV"),
    ("sklearn", "RandomizedSearchCV"),
    ("sklearn", "HalvingGridSearchCV"),
    ("sklearn", "HalvingRandomSearchCV"),
    ("skopt", "BayesSearchCV"),
    ("optuna", "OptunaSearchCV"),
    ("optuna_integration", "OptunaSearchCV"),
}
_WITH_CUTOFF = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")


@dataclass(frozen=True)
class Held:
    """An object, and all that was passed on the way to it."""

    model: object
    steps: tuple[object, ...] = ()
    targets: tuple[Record, ...] = ()  # the wrappers that transform the target, outermost first
    cutoff: Record | None = None  # the wrapper that has it
    path: tuple[str, ...] = ()  # its name in each holder of several
    whole: str = ""  # the outermost wrapper whose prediction is not this model's
    output: int | None = None  # which of the outer targets it predicts
    classes: tuple[str, ...] = ()  # what its classes 0, 1, ... stand for
    wrappers: int = 0

    @property
    def name(self) -> str:
        return "/".join(self.path)


def _unwrapped(held: Held) -> Held:
    """Past every wrapper that holds one model and predicts by it."""
    record = view(held.model)
    while True:
        name = record.name if record.library == "sklearn" else ""
        if is_pipeline(record):
            *front, inner = steps_of(record)
            held = replace(held, steps=(*held.steps, *front))
        elif (record.library, record.name) in _SEARCHES:
            record.require_fitted("best_estimator_", "Fit it with refit=True.")
            inner = record.value("best_estimator_")
        elif is_frozen(record):
            inner = record.value("estimator")
        elif name == "TransformedTargetRegressor":
            record.require_fitted("regressor_")
            inner = record.value("regressor_")
            held = replace(held, targets=(*held.targets, record))
        elif name in _WITH_CUTOFF:
            if name == "TunedThresholdClassifierCV":
                record.require_fitted("best_threshold_")
            inner = record.value(record.first_of("estimator_", "estimator"))
            held = replace(held, cutoff=held.cutoff or record)
        else:
            return replace(held, model=record)
        held = replace(held, wrappers=held.wrappers + 1)
        limits.require_within(held.wrappers + len(held.steps), MOST_STEPS, "pipeline steps")
        record = view(inner)


def _folds(record: Record, held: Held) -> Iterator[tuple[str, Held]]:
    record.require_fitted("calibrated_classifiers_")
    for number, fold in enumerate(map(view, record.sequence("calibrated_classifiers_")), 1):
        yield f"fold {number}", replace(held, model=fold.value(fold.first_of("estimator", "base_estimator")))


def _outputs(record: Record, held: Held) -> Iterator[tuple[str, Held]]:
    record.require_fitted("estimators_")
    for output, model in enumerate(record.sequence("estimators_")):
        yield f"output {output + 1}", replace(held, model=model, output=output)


def _classes(record: Record, held: Held) -> Iterator[tuple[str, Held]]:
    record.require_fitted("estimators_")
    labels, models = record.labels("classes_"), record.sequence("estimators_")
    if len(labels) == len(held.classes):
        labels = held.classes
    is_binary = len(labels) == 2 and len(models) == 1
    has_one_target = record.record("label_binarizer_").text("y_type_", "") in ("binary", "multiclass")
    for label, model in zip(labels[is_binary:], models, strict=False):
        classes = labels if is_binary else (f"not {label}", label)
        yield f"class {label}", replace(held, model=model, classes=classes if has_one_target else ())


def _members(record: Record, held: Held) -> Iterator[tuple[str, Held]]:
    """A stack's last model is left out: it takes the others' predictions, and no column of the table."""
    record.require_fitted("estimators_")
    given = [
        each for each in record.sequence("estimators") if isinstance(each, list | tuple) and len(each) == 2
    ]
    names = [name for name, model in given if not (model is None or isinstance(model, str))]
    is_prefit = isinstance(record.get("cv"), str)  # otherwise the members were fitted on codes of the classes
    has_codes = isinstance(record.get("classes_"), np.ndarray) and not is_prefit
    classes = held.classes or (record.labels("classes_") if has_codes else ())
    for name, model in zip(names, record.sequence("estimators_", len(names)), strict=True):
        yield as_label(name, "a member's name"), replace(held, model=model, classes=classes)


_HOLDERS = {
    "CalibratedClassifierCV": _folds,
    "OneVsRestClassifier": _classes,
    **dict.fromkeys(("MultiOutputRegressor", "MultiOutputClassifier"), _outputs),
    **dict.fromkeys(
        ("VotingRegressor", "VotingClassifier", "StackingRegressor", "StackingClassifier"), _members
    ),
}


def _entries(source: object) -> list[tuple[object, object]] | None:
    """Those of a dictionary or a list."""
    if isinstance(source, dict):
        return list(source.items())
    if isinstance(source, list | tuple):
        return list(enumerate(source, 1))
    if isinstance(source, Record) and source.name in ("OrderedDict", "defaultdict"):
        return [each for each in source.items if isinstance(each, tuple) and len(each) == 2]
    return None


class Search:
    """Finds the tree models in an object. A file can hold one object many times, and even within itself."""

    def __init__(self, is_model: Callable[[Record], bool]) -> None:
        self.found: list[Held] = []
        self.other = ""  # the class of the last object that was no tree model
        self._is_model = is_model
        self._seen: set[int] = set()
        self._work = 0

    def visit(self, held: Held) -> None:
        entries = _entries(held.model)
        if entries is None:
            self._visit_object(_unwrapped(held))
        elif id(held.model) not in self._seen and len(held.path) < _MOST_NESTING:
            self._seen.add(id(held.model))
            for number, (key, value) in enumerate(entries, 1):
                if not isinstance(value, Scalar | np.ndarray):
                    name = as_label(key if isinstance(key, Scalar) else number, "a key")
                    self.visit(replace(held, model=value, path=(*held.path, name[:200])))

    def _visit_object(self, held: Held) -> None:
        record = view(held.model)
        self._work += held.wrappers + len(held.steps)
        limits.require_within(self._work, 10 * _MOST_PARTS, "wrappers and steps around models")
        if self._is_model(record):
            self.found.append(held)
            limits.require_within(len(self.found), _MOST_PARTS, "models in one file")
        elif record.library == "sklearn" and record.name in _HOLDERS:
            limits.require_within(len(held.path), _MOST_NESTING, "wrappers around the model")
            within = replace(
                held, cutoff=None, whole=held.whole or f"a {record.name}", wrappers=held.wrappers + 1
            )
            for name, part in _HOLDERS[record.name](record, within):
                self.visit(replace(part, path=(*held.path, name)))
        else:
            self.other = record.name
