"""From the trees' raw output to the columns that users get. Frames, files and SQL all take them from here."""

from collections.abc import Sequence

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.common.labels import label_of
from sapwood.model.compute.prediction import apply_link
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

PREDICTION, PROBABILITY = "sapwood_prediction", "sapwood_probability"
LEAF, LEAF_NAME = "sapwood_leaf", "sapwood_leaf_name"


def predicted(ensemble: Ensemble, raw: Floats) -> Floats:
    """Each class's probability, or values in the target's own units. A target's transform is undone here."""
    return apply_link(ensemble, raw)


def class_values(labels: Sequence[str]) -> Array:
    """Booleans or numbers if all the labels are plainly such, and otherwise the labels."""
    if {label.lower() for label in labels} <= {"true", "false"}:
        return np.array([label.lower() == "true" for label in labels])
    try:
        numbers = np.array([float(label) for label in labels])
    except ValueError:
        return np.array(labels, object)
    is_plain = all(
        label in (label_of(number), str(number)) for label, number in zip(labels, numbers, strict=True)
    )
    if not (is_plain and (np.abs(numbers) < 2**53).all()):
        return np.array(labels, object)
    return numbers if any("." in label or "e" in label for label in labels) else numbers.astype(np.int64)


def value_columns(values: Floats) -> dict[str, Array]:
    if values.shape[1] == 1:
        return {PREDICTION: values[:, 0]}
    return {f"{PREDICTION}_{number}": column for number, column in enumerate(values.T, 1)}


def outcome_columns(ensemble: Ensemble, raw: Floats) -> dict[str, Array]:
    values, classes = predicted(ensemble, raw), ensemble.classes
    if values.shape[1] != len(classes):
        return value_columns(values)
    columns: dict[str, Array] = {}
    if ensemble.targets == 1:
        columns[PREDICTION] = class_values(classes)[ensemble.chosen_classes(values)]
    else:
        for number in range(1, ensemble.targets + 1):
            prefix = f"target {number}: "
            own = [place for place, label in enumerate(classes) if label.startswith(prefix)]
            if own:
                labels = class_values([classes[place].removeprefix(prefix) for place in own])
                columns[f"{PREDICTION}_{number}"] = labels[ensemble.chosen_classes(values[:, own])]
    if ensemble.event_class is not None:
        return columns | {PROBABILITY: values[:, ensemble.event_class]}
    return columns | {f"{PROBABILITY}_{label}": share for label, share in zip(classes, values.T, strict=True)}


def leaf_columns(tree: Tree, nodes: Ints) -> dict[str, Array]:
    """Leaves are numbered from 1, left to right, and go by that number until they are named."""
    places = np.searchsorted(tree.shape.leaves, nodes)
    names = tree.remember("leaf names", lambda: _leaf_names(tree))
    return {LEAF: places + 1, LEAF_NAME: names[places]}


def _leaf_names(tree: Tree) -> Array:
    names = tree.name[tree.shape.leaves].tolist()
    return np.array([name or f"Leaf {number}" for number, name in enumerate(names, 1)], object)
