"""Edits to the names of features, classes and branches."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sapwood.model.common.errors import SapwoodError
from sapwood.model.tree import graph as graphs
from sapwood.model.tree.conditions import Categories
from sapwood.model.tree.cutoff import Cutoff
from sapwood.model.tree.edge_words import branch_labels
from sapwood.model.tree.edits.core import Place, edit_node, with_feature
from sapwood.model.tree.edits.structure import FITTED
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature


def _checked(name: str, kind: str, taken: Sequence[str] = ()) -> str:
    name = " ".join(name.split())
    if not name:
        raise SapwoodError(f"A {kind} needs a name.")
    if name in taken:
        raise SapwoodError(f"There is a {kind} named “{name}” already. Choose another name.")
    return name


def _without(names: Sequence[str], position: int) -> list[str]:
    return [*names[:position], *names[position + 1 :]]


def choose_feature(ensemble: Ensemble, place: Place, name: str) -> Ensemble:
    """Make one typed split use this feature, which may be a new one."""
    if not ensemble.typed:
        raise SapwoodError(FITTED)
    ensemble, feature = with_feature(ensemble, Feature(_checked(name, "feature")))
    fields: dict[str, Any] = {"feature": feature, "categories": None}
    if isinstance(ensemble.trees[place.tree].condition(place.node), Categories):
        fields["multiway"] = None  # its codes mean nothing for another feature
    return edit_node(ensemble, place, lambda graph, node: graphs.update(graph, node, **fields))


def rename_feature(ensemble: Ensemble, position: int, name: str) -> Ensemble:
    """Rename it in every split. A fitted model still finds its column under the old name."""
    old = ensemble.features[position]
    name = _checked(name, "feature", _without(ensemble.feature_names, position))
    features = list(ensemble.features)
    features[position] = replace(old, name=name, column=old.column if ensemble.typed else old.input_name)
    return replace(ensemble, features=tuple(features))


def rename_class(ensemble: Ensemble, position: int, name: str) -> Ensemble:
    """A fitted model still recognises the class in a table under the old name."""
    classes = list(ensemble.classes)
    classes[position] = _checked(name, "class", _without(classes, position))
    origin = ensemble.origin
    if origin and not origin.class_labels:
        origin = replace(origin, class_labels=ensemble.classes)
    return replace(ensemble, classes=tuple(classes), origin=origin)


def rename_branch(ensemble: Ensemble, place: Place, position: int, name: str) -> Ensemble:
    labels = list(branch_labels(ensemble, ensemble.trees[place.tree], place.node))
    labels[position] = _checked(name, "branch")
    return edit_node(ensemble, place, lambda graph, node: graphs.update(graph, node, branches=tuple(labels)))


def name_leaf(ensemble: Ensemble, place: Place, name: str) -> Ensemble:
    """An empty name removes it. A fitted model does not count as edited, since its numbers stay."""
    tree = ensemble.trees[place.tree]
    if tree.shape.is_split[place.node]:
        raise SapwoodError("Only a leaf can have a name.")
    names = tree.name.copy()
    names[place.node] = " ".join(name.split())
    return replace(ensemble.with_tree(place.tree, replace(tree, name=names)), origin=ensemble.origin)


def choose_event_class(ensemble: Ensemble, position: int) -> Ensemble:
    if ensemble.event_class is None or position not in (0, 1):
        raise SapwoodError("The event class is one of the classes of a model that has two.")
    return replace(ensemble, chosen_event=position)


def choose_cutoff(ensemble: Ensemble, probability: float) -> Ensemble:
    """Predict the event class wherever its probability is above this."""
    if ensemble.event_class is None or not 0 <= probability <= 1:
        raise SapwoodError("A cut-off is a probability from 0 to 1, for a model with two classes.")
    # Rows just on a cut-off get its own class, which therefore is the other one.
    return replace(ensemble, cutoff=Cutoff(1 - ensemble.event_class, round(1 - probability, 15)))


def set_title(ensemble: Ensemble, title: str) -> Ensemble:
    return replace(ensemble, title=" ".join(title.split()))


def name_classes(ensemble: Ensemble, names: Sequence[str]) -> Ensemble:
    """For a model trained on coded labels: the classes as tables spell them, in the order of the codes."""
    if not len(names) == len(set(names)) == len(ensemble.classes):
        raise SapwoodError(f"The model has {len(ensemble.classes):,} classes. Give each a name of its own.")
    origin = ensemble.origin and replace(ensemble.origin, class_labels=())
    return replace(ensemble, classes=tuple(_checked(name, "class") for name in names), origin=origin)
