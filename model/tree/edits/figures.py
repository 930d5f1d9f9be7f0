"""Edits to the numbers that nodes hold."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.common.numerals import amount
from sapwood.model.tree import graph as graphs
from sapwood.model.tree.edits.core import Place, edit_node, unused_name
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


def _with(counts: Sequence[float], position: int, count: float) -> tuple[float, ...]:
    return (*counts[:position], count, *counts[position + 1 :])


def set_count(ensemble: Ensemble, place: Place, class_index: int, count: float) -> Ensemble:
    _require_leaf(ensemble, place)
    _require_amount(count, "A count")

    def change(graph: "DiGraph", node: int) -> None:
        graphs.update(
            graph, node, counts=_with(graphs.node_at(graph, node).counts, class_index, count), rows=math.nan
        )

    return edit_node(ensemble, place, change)


def set_values(ensemble: Ensemble, place: Place, values: Sequence[float]) -> Ensemble:
    _require_leaf(ensemble, place)
    return edit_node(
        ensemble, place, lambda graph, node: graphs.update(graph, node, rows=math.nan, **moments_of(values))
    )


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


def movable(
    ensemble: Ensemble, place: Place, pair: tuple[int, int], class_index: int = 0
) -> tuple[float, float]:
    """How many samples the first of two sibling leaves holds, and how many both do."""
    tree = ensemble.trees[place.tree]
    held = tree.statistics.samples(tree, class_index)
    return float(held[pair[0]]), float(held[list(pair)].sum())


def why_not_move_samples(ensemble: Ensemble, place: Place, pair: tuple[int, int]) -> str:
    tree = ensemble.trees[place.tree]
    if tree.shape.is_split[list(pair)].any():
        return "Samples move between two leaves."
    if tree.statistics.has_means and any(tree.values[leaf] is None for leaf in pair):
        return "These leaves do not list their values."
    return why_not_change_figures(ensemble)


def move_samples(
    ensemble: Ensemble, place: Place, pair: tuple[int, int], first_gets: float, class_index: int = 0
) -> Ensemble:
    """Share samples anew between two leaves of the split at `place`, which itself stays as it is."""
    refuse_if(why_not_move_samples(ensemble, place, pair))
    tree = ensemble.trees[place.tree]
    total = movable(ensemble, place, pair, class_index)[1]
    if not 0 <= first_gets <= total:
        raise SapwoodError(f"These two leaves hold {amount(total)} such samples between them.")

    def move(graph: "DiGraph", node: int) -> None:
        first, second = (graphs.node_at(graph, int(tree.id[leaf])) for leaf in pair)
        for leaf, gets in ((first, first_gets), (second, total - first_gets)):
            graphs.update(graph, leaf.id, weight=gets, rows=math.nan)
            if leaf.counts:
                graphs.update(graph, leaf.id, counts=_with(leaf.counts, class_index, gets))
        if first.values is not None and second.values is not None:
            # Values cross one at a time, at the boundary between the two lists.
            pooled = first.values + second.values
            cut = round(first_gets)
            graphs.update(graph, first.id, **moments_of(pooled[:cut]))
            graphs.update(graph, second.id, **moments_of(pooled[cut:]))

    return edit_node(ensemble, place, move)


def set_threshold(ensemble: Ensemble, place: Place, threshold: float) -> Ensemble:
    """Give a typed split a condition, or take it away with NaN."""
    if len(ensemble.trees[place.tree].shape.children(place.node)) != 2:
        raise SapwoodError("A threshold makes two branches. Remove the others first.")
    return edit_node(
        ensemble, place, lambda graph, node: graphs.update(graph, node, threshold=threshold, categories=None)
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
