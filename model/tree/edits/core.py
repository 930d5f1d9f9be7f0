"""What all edits of a node share."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sapwood.model.common.errors import SapwoodError
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.errors import NodeError
from sapwood.model.tree.features import Feature
from sapwood.model.tree.graph import graph_around
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.validation import validate_tree

if TYPE_CHECKING:
    from networkx import DiGraph


class Place(NamedTuple):
    """A node, by its position in one of an ensemble's trees."""

    tree: int
    node: int


def edit_node(
    ensemble: Ensemble, place: Place, change: Callable[["DiGraph", int], object], unfolded: bool = False
) -> Ensemble:
    """Open the tree as a graph, let `change` work on it with the node's id, and check the result.

    A large tree shows only the children along the path to the node, unless it is `unfolded`.
    """
    before = ensemble.trees[place.tree]
    graph = before.graph if unfolded else graph_around(before, place.node)
    change(graph, before.id.item(place.node))
    edited = ensemble.with_tree(place.tree, Tree.from_graph(graph))
    try:
        validate_tree(edited, edited.trees[place.tree])
    except NodeError as error:  # the window shows no ids
        raise SapwoodError(f"A node {error.problem}.") from error
    return forget_features(edited, before)


def with_feature(ensemble: Ensemble, feature: Feature) -> tuple[Ensemble, int]:
    """The position of the feature of that name, which is added if it is new."""
    if feature.name in ensemble.feature_names:
        return ensemble, ensemble.feature_names.index(feature.name)
    return replace(ensemble, features=(*ensemble.features, feature)), len(ensemble.features)


def forget_features(ensemble: Ensemble, removed: Tree) -> Ensemble:
    """In a typed document a feature goes with its last split. A fitted model keeps all its columns."""
    if not ensemble.typed:
        return ensemble
    used = np.concatenate([tree.feature for tree in ensemble.trees])
    gone = np.setdiff1d(removed.feature[removed.shape.splits], used)
    if not len(gone):
        return ensemble
    kept = np.setdiff1d(np.arange(len(ensemble.features)), gone)
    trees = tuple(
        replace(tree, feature=np.where(tree.feature < 0, -1, np.searchsorted(kept, tree.feature)))
        for tree in ensemble.trees
    )
    return replace(ensemble, trees=trees, features=tuple(ensemble.features[f] for f in kept))


def unused_name(stem: str, taken: list[str], first: int = 1) -> str:
    names = set(taken)
    return next(name for n in range(first, first + len(names) + 1) if (name := f"{stem}{n}") not in names)
