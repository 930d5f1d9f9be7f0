"""What any scikit-learn estimator records of its columns, classes and version."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from sapwood.model.formats.assembly import distinct, numbered
from sapwood.model.formats.containers.records import Record, as_array, scalar, text, texts, view
from sapwood.model.tree.ensemble import Origin
from sapwood.model.tree.features import Feature


def version_of(estimator: Record) -> tuple[int, ...]:
    found = re.findall(r"\d{1,4}", text(estimator.get("_sklearn_version", "999")))
    return tuple(map(int, found[:2]))


def column_names(estimator: Record) -> list[str] | None:
    names = estimator.get("feature_names_in_", estimator.get("_feature_names_in"))
    return None if names is None else distinct(texts(names))


def column_count(estimator: Record) -> int:
    return int(scalar(estimator.get("n_features_in_", estimator.get("n_features_"))))


def is_missing(value: Any) -> bool:
    """None, NaN, or pandas' NA, whether live or named in a file."""
    if isinstance(value, str | int | np.integer | np.bool_):
        return False
    return bool(np.isnan(value)) if isinstance(value, float | np.floating) else True


def present_labels(categories: Iterable[Any]) -> tuple[str, ...]:
    return texts(value for value in categories if not is_missing(value))


def features_of(estimator: Record, **rules: bool) -> list[Feature]:
    names = column_names(estimator) or numbered("x{}", column_count(estimator))
    features = [Feature(name, **rules) for name in names]  # type: ignore[arg-type]
    if "_preprocessor" in estimator and "is_categorical_" in estimator:
        encoder = view(view(estimator["_preprocessor"])["transformers_"][0][1])
        positions = np.flatnonzero(as_array(estimator["is_categorical_"]))
        for position, categories in zip(positions, encoder["categories_"], strict=True):
            features[position] = replace(features[position], labels=present_labels(categories))
    return features


def classes_of(estimator: Record) -> tuple[str, ...]:
    classes = estimator.get("classes_", ())
    if not isinstance(classes, list):
        return texts(classes)
    return tuple(f"target {k}: {label}" for k, labels in enumerate(classes, 1) for label in texts(labels))


def origin_of(estimator: Record, **habits: Any) -> Origin:
    weights = estimator.get("class_weight")
    if isinstance(weights, dict):
        by_label = {text(label): float(weight) for label, weight in weights.items()}
        habits["class_weights"] = tuple(by_label.get(label, 1.0) for label in classes_of(estimator))
    elif isinstance(weights, str):
        habits["class_weights"] = "balanced"
    version = text(estimator.get("_sklearn_version", ""))
    return Origin("scikit-learn", estimator.name, version, unnamed=column_names(estimator) is None, **habits)
