"""What any scikit-learn estimator records of its columns, classes and version."""

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from sapwood.model.common.arrays import Mask
from sapwood.model.common.errors import DamagedFile, SapwoodError
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress
from sapwood.model.formats.assembly import distinct, numbered
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_label, as_labels, as_number, as_sequence
from sapwood.model.formats.containers.records import Global, Record, view
from sapwood.model.tree.ensemble import Ensemble, Origin
from sapwood.model.tree.features import Feature, Lookup

_OLD_MODULES = r"sklearn\.(tree\.tree|ensemble\.(forest|bagging|gradient_boosting|weight_boosting))"
_PER_COLUMN = {
    "StandardScaler": ("scale_", "mean_"),
    "RobustScaler": ("scale_", "center_"),
    "MinMaxScaler": ("scale_",),
    "MaxAbsScaler": ("scale_",),
    "SimpleImputer": ("statistics_",),
    "OneHotEncoder": ("categories_",),
    "OrdinalEncoder": ("categories_",),
    "SelectKBest": ("scores_",),
    "VarianceThreshold": ("variances_",),
    "RFE": ("support_",),
    "RFECV": ("support_",),
    "PowerTransformer": ("lambdas_",),
    "KBinsDiscretizer": ("n_bins_",),
}
_NONE = "\0None"  # holds its place among the labels while the trees are read


def version_of(estimator: Record, parts: int = 2) -> tuple[int, ...]:
    # A live subclass from elsewhere does not record it.
    running = getattr(sys.modules.get("sklearn"), "__version__", "") if estimator.live is not None else ""
    if "_sklearn_version" not in estimator and re.fullmatch(_OLD_MODULES, estimator.kind.module):
        return (0, 17)  # the last that did not record it
    found = re.findall(r"\d{1,4}", estimator.text("_sklearn_version", running or "999"))
    return tuple(map(int, found[:parts]))


def minding_age(read: Callable[[Record, Progress], Ensemble]) -> Callable[[Record, Progress], Ensemble]:
    """What an estimator from before 0.22 lacks is no damage, and saving it again would not help."""

    @wraps(read)
    def reading(estimator: Record, progress: Progress) -> Ensemble:
        try:
            return read(estimator, progress)
        except DamagedFile as error:
            if version_of(estimator) >= (0, 22):
                raise
            raise SapwoodError(
                f"This {estimator.name} is from a scikit-learn before 0.22, and is stored in a way that "
                "Sapwood does not know. Fit it again with a later one."
            ) from error

    return reading


def column_names(estimator: Record) -> list[str] | None:
    name = estimator.first_of("feature_names_in_", "_feature_names_in")
    return distinct([label or "(no name)" for label in estimator.labels(name)]) if name in estimator else None


def column_count(estimator: Record) -> int:
    counted = estimator.first_of("n_features_in_", "n_features_", "_n_features", "n_features")
    if counted not in estimator and estimator.name.startswith("AdaBoost"):  # before 0.23
        members = estimator.sequence("estimators_")
        require(len(members), "it has no trees")
        return view(members[0]).integer("n_features_")
    return estimator.integer(counted)


def step_width(step: Record) -> int | None:
    """How many columns a pipeline's step takes. Before 0.23, only what it learned of each one tells."""
    for name in ("n_features_in_", "_n_features"):
        if name in step:
            return step.integer(name)
    if step.library != "sklearn" or version_of(step) >= (0, 23):
        return None
    learned = step.first_of(*_PER_COLUMN.get(step.name, ("",)))
    return len(step.sequence(learned)) if learned in step else None


def is_label(value: object) -> bool:
    """Text or a number: what Sapwood can match against a table's cells."""
    if isinstance(value, float | np.floating):
        return not np.isnan(value)
    return isinstance(value, str | int | np.integer | np.bool_) and not isinstance(value, np.timedelta64)


def is_pandas_na(value: object) -> bool:
    if isinstance(value, Global):
        return value.module.startswith("pandas") and value.name == "NA"
    return type(value).__name__ == "NAType"


def is_nan(value: object) -> bool:
    """NaN or pandas' NA. None is neither: scikit-learn takes it for one more label."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return is_pandas_na(value)


def _category_labels(categories: Iterable[object]) -> tuple[str, ...]:
    labels = []
    for value in categories:
        if value is None:
            labels.append(_NONE)
        elif is_label(value):
            labels.append(as_label(value, "a category"))
        elif not is_nan(value):
            raise SapwoodError("This model has categories that are neither numbers nor text. Make them text.")
    return tuple(labels)


def with_none_as_category(feature: Feature) -> Feature:
    """Where training held None, missing values get its code instead of a split's rule for them."""
    if feature.labels is None or _NONE not in feature.labels:
        return feature
    codes = {label: float(code) for code, label in enumerate(feature.labels)}
    none = codes.pop(_NONE)
    lookup = Lookup(tuple(codes), tuple(codes.values()), missing=none, if_nan=None, complete=True)
    return replace(feature, labels=None, transforms=(lookup,))


def categorical_columns(estimator: Record, count: int) -> Mask:
    return estimator.integers("is_categorical_", count, default=np.zeros(count)) > 0


def features_of(estimator: Record, float32: bool = False, refuse_missing: bool = False) -> list[Feature]:
    names = column_names(estimator) or numbered("x{}", column_count(estimator))
    features = [Feature(name, float32=float32, refuse_missing=refuse_missing) for name in names]
    if "_preprocessor" in estimator and "is_categorical_" in estimator:
        branches = estimator.record("_preprocessor").sequence("transformers_")
        require(len(branches), "its categories have no encoder")
        _, encoder, _ = as_sequence(branches[0], "the encoder of its categories", 3)
        positions = np.flatnonzero(categorical_columns(estimator, len(features)))
        lists = view(encoder).sequence("categories_", len(positions))
        for position, categories in zip(positions, lists, strict=True):
            labels = _category_labels(as_sequence(categories, "a feature's categories"))
            features[position] = replace(features[position], labels=labels)
    return features


def classes_of(estimator: Record) -> tuple[str, ...]:
    classes = estimator.value("classes_", ())
    if not isinstance(classes, list):
        return estimator.labels("classes_", ())
    return tuple(
        f"target {number}: {label}"
        for number, labels in enumerate(classes, 1)
        for label in as_labels(labels, "a target's classes")
    )


def origin_of(estimator: Record, **habits: Any) -> Origin:
    weights = estimator.get("class_weight")
    if isinstance(weights, dict):
        place = "a class weight"
        by_label = {as_label(label, place): as_number(weight, place) for label, weight in weights.items()}
        habits["class_weights"] = tuple(by_label.get(label, 1.0) for label in classes_of(estimator))
    elif isinstance(weights, str):
        habits["class_weights"] = "balanced"
    version = label_of(estimator.text("_sklearn_version", ""))
    return Origin("scikit-learn", estimator.name, version, unnamed=column_names(estimator) is None, **habits)
