"""Edits to the numbers that nodes hold."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.common.numerals import amount
from sapwood.model.tree import graph as graphs
from sapwood.model.tree.edits.core import Place, edit_node, unused_name
from sapwood.model.tree.edits.quantities import Count
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.statistics import moments_of

if TYPE_CHECKING:
    from networkx import DiGraph

Figure = Literal["weight", "mean", "impurity", "decrease"]


def why_not_change_figures(ensemble: Ensemble) -> str:
    if ensemble.attachment and ensemble.attachment.training:
        return "These figures come from the table's rows."
    if ensemble.boosted or ensemble.trees[0].output.shape[1] or ensemble.targets > 1:
        return "This model's outputs do not follow from its stored figures, so they cannot be changed."
    return ""


def _require_leaf(ensemble: Ensemble, place: Place) -> None:
    refuse_if(why_not_change_figures(ensemble))
    if ensemble.trees[place.tree].shape.is_split[place.node]:
        raise SapwoodError("A split holds the sum of its leaves. Change a leaf below it.")


def _require_amount(value: float, what: str) -> None:
    if not 0 <= value < math.inf:
        raise SapwoodError(f"{what} cannot be negative. Type 0 or more.")


def set_figure(ensemble: Ensemble, place: Place, figure: Figure, value: float) -> Ensemble:
    """Set a leaf's weight or moments, or a stated figure. NaN withdraws a stated one."""
    stated = ensemble.statistics.is_stated and figure in ("impurity", "decrease")
    if stated:
        refuse_if(why_not_change_figures(ensemble))
    else:
        _require_leaf(ensemble, place)
    if figure != "mean" and not (stated and math.isnan(value)):
        _require_amount(value, {"weight": "Samples", "impurity": "An impurity"}.get(figure, "A decrease"))
    changes = {figure: (value,) if figure == "mean" else value, "rows": math.nan}

    def change(graph: "DiGraph", node: int) -> None:
        graphs.update(graph, node, **changes)
        if not stated or figure != "impurity":
            return
        for split in (node, *graph.predecessors(node)):
            # A new split's decrease of 0 stands only until its impurities are all typed.
            is_known = not any(
                math.isnan(graphs.node_at(graph, each).impurity) for each in (split, *graph.successors(split))
            )
            if is_known and graphs.node_at(graph, split).decrease == 0:
                graphs.update(graph, split, decrease=math.nan)

    return edit_node(ensemble, place, change)


def _neighbour(ensemble: Ensemble, place: Place) -> int | None:
    """The leaf with which a leaf trades samples: the next among its siblings, or else the one before."""
    shape = ensemble.trees[place.tree].shape
    if place.node == 0 or shape.is_split[place.node]:
        return None
    leaves = [each for each in shape.children(int(shape.parent[place.node])) if not shape.is_split[each]]
    if len(leaves) < 2:
        return None
    return leaves[-2] if place.node == leaves[-1] else leaves[leaves.index(place.node) + 1]


def why_not_move_samples(ensemble: Ensemble, place: Place) -> str:
    tree = ensemble.trees[place.tree]
    other = _neighbour(ensemble, place)
    if other is None:
        return "Samples move between two leaves of one split."
    if tree.statistics.has_means and any(tree.values[leaf] is None for leaf in (place.node, other)):
        return "These leaves do not list their values."
    return why_not_change_figures(ensemble)


def movable(ensemble: Ensemble, place: Place, class_index: int = 0) -> tuple[float, float]:
    """How many samples a leaf holds, and how many it holds together with its neighbour."""
    refuse_if(why_not_move_samples(ensemble, place))
    tree = ensemble.trees[place.tree]
    held = tree.statistics.samples(tree, class_index)
    return float(held[place.node]), float(held[place.node] + held[_neighbour(ensemble, place)])


def move_samples(ensemble: Ensemble, place: Place, gets: float, class_index: int = 0) -> Ensemble:
    """Share samples anew between a leaf and its neighbour. The split above stays as it is."""
    total = movable(ensemble, place, class_index)[1]
    if not 0 <= gets <= total:
        raise SapwoodError(f"These two leaves hold {amount(total)} such samples between them.")
    tree = ensemble.trees[place.tree]
    other = _neighbour(ensemble, place)
    assert other is not None
    shares = sorted([(place.node, gets), (other, total - gets)])

    def move(graph: "DiGraph", _: int) -> None:
        leaves = [graphs.node_at(graph, tree.id.item(leaf)) for leaf, _ in shares]
        for leaf, (_, share) in zip(leaves, shares, strict=True):
            graphs.update(graph, leaf.id, weight=share, rows=math.nan)
            if leaf.counts:
                graphs.update(graph, leaf.id, **Count(class_index).figures(leaf, share))
        first, second = leaves
        if first.values is not None and second.values is not None:
            # Values cross one at a time, at the boundary between the two lists.
            pooled = first.values + second.values
            cut = round(shares[0][1])
            graphs.update(graph, first.id, **moments_of(pooled[:cut]))
            graphs.update(graph, second.id, **moments_of(pooled[cut:]))

    return edit_node(ensemble, place, move)


def set_threshold(ensemble: Ensemble, place: Place, threshold: float) -> Ensemble:
    """Give a typed split a condition, or take it away with NaN."""
    if len(ensemble.trees[place.tree].shape.children(place.node)) != 2:
        raise SapwoodError("A threshold makes two branches. Remove the others first.")
    return edit_node(
        ensemble,
        place,
        lambda graph, node: graphs.update(graph, node, threshold=threshold, categories=None, branches=None),
    )


def why_not_change_classes(ensemble: Ensemble) -> str:
    if not ensemble.statistics.has_counts:
        return "This tree holds no class counts."
    return "" if ensemble.typed else "A fitted model's classes come from its data."


def add_class(ensemble: Ensemble) -> Ensemble:
    refuse_if(why_not_change_classes(ensemble))
    trees = tuple(replace(tree, counts=np.pad(tree.counts, ((0, 0), (0, 1)))) for tree in ensemble.trees)
    name = unused_name("class ", list(ensemble.classes), len(ensemble.classes))
    return replace(ensemble, trees=trees, classes=(*ensemble.classes, name))


def remove_class(ensemble: Ensemble, class_index: int) -> Ensemble:
    refuse_if(why_not_change_classes(ensemble))
    if len(ensemble.classes) <= 2:
        raise SapwoodError("A classification tree keeps at least two classes.")
    trees = tuple(
        replace(tree, counts=np.delete(tree.counts, class_index, axis=1)).totalled()
        for tree in ensemble.trees
    )
    classes = ensemble.classes[:class_index] + ensemble.classes[class_index + 1 :]
    return replace(ensemble, trees=trees, classes=classes)
