"""Edits to the shape of a tree and to the list of trees."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sapwood.model.common.errors import SapwoodError, quoted, refuse_if
from sapwood.model.tree import graph as graphs
from sapwood.model.tree.edge_words import branch_labels
from sapwood.model.tree.edits.core import (
    Place,
    edit_node,
    forget_features,
    unused_name,
    with_feature,
)
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature
from sapwood.model.tree.statistics import Statistics, moments_of
from sapwood.model.tree.tree import Node, Tree

if TYPE_CHECKING:
    from networkx import DiGraph

BOOSTED = "A booster's trees were fitted to its errors, so they can be pruned but not split."
FITTED = "This tree was fitted on data, so its splits need rows. Attach its training table."


def new_document(statistics: Statistics) -> Ensemble:
    classes = ("class 0", "class 1") if statistics.has_counts else ()
    root = Node(0, **statistics.empty_leaf(len(classes)))
    return Ensemble((Tree.of_leaf(statistics, root),), (), statistics.default_criterion, classes)


def why_not_split(ensemble: Ensemble, place: Place) -> str:
    if ensemble.boosted:
        return BOOSTED
    if ensemble.trees[place.tree].shape.is_split[place.node]:
        return "This node is split already. Select a leaf."
    return "" if ensemble.typed else FITTED


def split_leaf(ensemble: Ensemble, place: Place) -> Ensemble:
    refuse_if(why_not_split(ensemble, place))
    ensemble, feature = with_feature(ensemble, Feature(unused_name("F", ensemble.feature_names)))

    def split(graph: "DiGraph", node: int) -> None:
        for half in ensemble.statistics.halves(graphs.node_at(graph, node)):
            graphs.add_leaf(graph, node, **half)
        graphs.update(graph, node, feature=feature, **ensemble.statistics.new_split())

    return edit_node(ensemble, place, split)


def why_not_prune(ensemble: Ensemble, place: Place) -> str:
    is_split = ensemble.trees[place.tree].shape.is_split[place.node]
    return "" if is_split else "A leaf has nothing below it. Select a split."


def values_below(tree: Tree, node: int) -> tuple[float, ...] | None:
    """The target values in a branch, if all its leaves list theirs."""
    run = slice(node, tree.shape.end[node])
    pooled: list[float] = []
    for values in tree.values[run][~tree.shape.is_split[run]]:
        if values is None:
            return None
        pooled += values
    return tuple(pooled)


def prune(ensemble: Ensemble, place: Place) -> Ensemble:
    refuse_if(why_not_prune(ensemble, place))
    values = values_below(ensemble.trees[place.tree], place.node)

    def cut(graph: "DiGraph", node: int) -> None:
        graphs.prune(graph, node)
        if values is not None:
            graphs.update(graph, node, **moments_of(values))

    return edit_node(ensemble, place, cut)


def why_not_add_branch(ensemble: Ensemble, place: Place) -> str:
    tree = ensemble.trees[place.tree]
    if not tree.shape.is_split[place.node]:
        return "Only a split has branches. Split this leaf first."
    if tree.condition(place.node):
        return "This split's condition sets its branches."
    return ""


def add_branch(ensemble: Ensemble, place: Place) -> Ensemble:
    refuse_if(why_not_add_branch(ensemble, place))
    tree = ensemble.trees[place.tree]
    labels = tree.branches[place.node]

    def add(graph: "DiGraph", node: int) -> None:
        graphs.add_leaf(
            graph, node, **ensemble.statistics.empty_leaf(len(ensemble.classes), graphs.node_at(graph, node))
        )
        if labels:
            graphs.update(graph, node, branches=(*labels, f"branch {len(labels) + 1}"))

    return edit_node(ensemble, place, add)


def why_not_remove_branch(ensemble: Ensemble, place: Place) -> str:
    shape = ensemble.trees[place.tree].shape
    if place.node == 0 or len(shape.children(int(shape.parent[place.node]))) < 3:
        return "A split keeps at least two branches. Select a branch of a split that has more."
    if ensemble.trees[place.tree].condition(int(shape.parent[place.node])):
        return "The condition above sets these branches. Join them in Splits."
    return ""


def remove_branch(ensemble: Ensemble, place: Place) -> Ensemble:
    refuse_if(why_not_remove_branch(ensemble, place))
    tree = ensemble.trees[place.tree]
    parent = int(tree.shape.parent[place.node])
    labels = list(branch_labels(ensemble, tree, parent))
    del labels[tree.shape.children(parent).index(place.node)]

    def remove(graph: "DiGraph", node: int) -> None:
        graphs.remove(graph, node)
        if tree.branches[parent] is not None:
            graphs.update(graph, tree.id.item(parent), branches=tuple(labels))

    return edit_node(ensemble, place, remove)


def why_not_move_branch(ensemble: Ensemble, place: Place) -> str:
    tree = ensemble.trees[place.tree]
    if place.node == 0:
        return "The root has no siblings."
    if tree.condition(int(tree.shape.parent[place.node])):
        return "The condition above sets the order of these branches."
    return ""


def move_branch(ensemble: Ensemble, place: Place, rank: int) -> Ensemble:
    """Give a branch another place among its siblings. Its label goes with it."""
    refuse_if(why_not_move_branch(ensemble, place))
    tree = ensemble.trees[place.tree]
    parent = int(tree.shape.parent[place.node])
    children = tree.shape.children(parent)
    labels = dict(zip(children, branch_labels(ensemble, tree, parent), strict=True))
    order = [child for child in children if child != place.node]
    order.insert(rank, place.node)

    def reorder(graph: "DiGraph", split: int) -> None:
        edges = [(split, tree.id.item(child)) for child in order]
        graph.remove_edges_from(edges)
        graph.add_edges_from(edges)
        graphs.update(graph, split, branches=tuple(labels[child] for child in order))

    return edit_node(ensemble, Place(place.tree, parent), reorder)


def copy_branch(ensemble: Ensemble, place: Place) -> Ensemble:
    """The branch as a document of its own."""
    branch = ensemble.trees[place.tree].branch(place.node)
    return replace(ensemble, trees=(branch,), attachment=None)


def why_not_paste(ensemble: Ensemble, place: Place) -> str:
    return "" if ensemble.typed else FITTED


def paste_branch(ensemble: Ensemble, place: Place, copied: Ensemble) -> Ensemble:
    refuse_if(why_not_paste(ensemble, place))
    branch = copied.trees[0]
    target = ensemble.trees[place.tree]
    if (branch.statistics, branch.mean.shape[1]) != (target.statistics, target.mean.shape[1]):
        raise SapwoodError("The copied branch holds another kind of figures than this tree.")
    if len(copied.classes) != len(ensemble.classes):
        raise SapwoodError(
            f"The copied branch has the classes {quoted(copied.classes)}, "
            f"and this tree has {quoted(ensemble.classes)}."
        )
    if branch.output.shape[1] != target.output.shape[1]:
        raise SapwoodError("The copied branch has outputs that this tree does not.")
    if branch.counts.shape[1] and set(copied.classes) == set(ensemble.classes):
        branch = replace(branch, counts=branch.counts[:, [copied.classes.index(c) for c in ensemble.classes]])
    positions = np.full(len(copied.features) + 1, -1)
    for old in np.unique(branch.feature[branch.shape.splits]):
        feature = copied.features[old]
        ensemble, positions[old] = with_feature(ensemble, feature)
        if ensemble.features[positions[old]].chain != feature.chain:
            raise SapwoodError(f"The copied branch codes “{feature.name}” in another way than this tree.")
    branch = replace(branch, feature=positions[branch.feature])
    return edit_node(ensemble, place, lambda graph, node: graphs.graft(graph, node, branch))


def why_not_add_tree(ensemble: Ensemble) -> str:
    return "" if ensemble.typed else FITTED


def add_tree(ensemble: Ensemble) -> Ensemble:
    """Add a lone leaf with the samples of the first tree."""
    refuse_if(why_not_add_tree(ensemble))
    first = replace(ensemble, trees=ensemble.trees[:1])
    leaf = first.trees[0] if len(first.trees[0]) == 1 else prune(first, Place(0, 0)).trees[0]
    return ensemble.with_trees((*ensemble.trees, leaf))


def why_not_remove_tree(ensemble: Ensemble) -> str:
    return "" if len(ensemble.trees) > 1 else "A document keeps at least one tree."


def remove_tree(ensemble: Ensemble, index: int) -> Ensemble:
    refuse_if(why_not_remove_tree(ensemble))
    fewer = ensemble.with_trees(ensemble.trees[:index] + ensemble.trees[index + 1 :])
    if fewer.origin and index < fewer.origin.best_trees:
        origin = replace(fewer.origin, best_trees=fewer.origin.best_trees - 1)
        fewer = replace(fewer, origin=origin)
    return forget_features(fewer, ensemble.trees[index])


def why_not_stop_early(ensemble: Ensemble) -> str:
    if ensemble.origin and 0 < ensemble.origin.best_trees < len(ensemble.trees):
        return ""
    return "This model has no trees past an early-stopping point."


def stop_early(ensemble: Ensemble) -> Ensemble:
    refuse_if(why_not_stop_early(ensemble))
    assert ensemble.origin
    return ensemble.with_trees(ensemble.trees[: ensemble.origin.best_trees])
