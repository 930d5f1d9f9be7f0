"""Edits to the numbers that nodes hold."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.common.numerals import amount
from sapwood.model.tree.edits.core import Place, edit_node, unused_name
from sapwood.model.tree.ensemble import CRITERION_NAMES, Criterion, Ensemble
from sapwood.model.tree.tree import Statistics, moments_of
from sapwood.model.tree.validation import validate

if TYPE_CHECKING:
    from sapwood.model.tree.graph import TreeGraph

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

    def change(tree: "TreeGraph", node: int) -> None:
        tree.update(node, counts=_with(tree.node(node).counts, class_index, count), rows=math.nan)

    return edit_node(ensemble, place, change)


def set_values(ensemble: Ensemble, place: Place, values: Sequence[float]) -> Ensemble:
    _require_leaf(ensemble, place)
    return edit_node(
        ensemble, place, lambda tree, node: tree.update(node, rows=math.nan, **moments_of(values))
    )


def set_figure(ensemble: Ensemble, place: Place, figure: Figure, value: float) -> Ensemble:
    """Set a leaf's weight or moments, or a stated figure. NaN withdraws a stated one."""
    stated = ensemble.statistics is Statistics.STATED and figure in ("impurity", "decrease")
    if stated:
        refuse_if(why_not_change_figures(ensemble))
    else:
        _require_leaf(ensemble, place)
    if figure != "mean" and not (stated and math.isnan(value)):
        _require_amount(value, {"weight": "Samples", "impurity": "An impurity"}.get(figure, "A decrease"))
    changes = {figure: (value,) if figure == "mean" else value, "rows": math.nan}

    def change(tree: "TreeGraph", node: int) -> None:
        tree.update(node, **changes)
        for split in (node, *tree.graph.predecessors(node)) if stated and figure == "impurity" else ():
            # A new split's decrease of 0 stands only until its impurities are all typed.
            is_known = not any(
                math.isnan(tree.node(each).impurity) for each in (split, *tree.children(split))
            )
            if is_known and tree.node(split).decrease == 0:
                tree.update(split, decrease=math.nan)

    return edit_node(ensemble, place, change)


def movable(
    ensemble: Ensemble, place: Place, pair: tuple[int, int], class_index: int = 0
) -> tuple[float, float]:
    """How many samples the first of two sibling leaves holds, and how many both do."""
    tree = ensemble.trees[place.tree]
    held = tree.counts[:, class_index] if tree.statistics is Statistics.COUNTS else tree.weight
    return float(held[pair[0]]), float(held[list(pair)].sum())


def why_not_move_samples(ensemble: Ensemble, place: Place, pair: tuple[int, int]) -> str:
    tree = ensemble.trees[place.tree]
    if tree.shape.is_split[list(pair)].any():
        return "Samples move between two leaves."
    if tree.statistics is Statistics.MOMENTS and any(tree.values[leaf] is None for leaf in pair):
        return "These leaves do not list their values."
    return why_not_change_figures(ensemble)


def move_samples(
    ensemble: Ensemble, place: Place, pair: tuple[int, int], first_gets: float, class_index: int = 0
) -> Ensemble:
    """Share samples anew between two leaves of the split at `place`, which itself stays as it is."""
    refuse_if(why_not_move_samples(ensemble, place, pair))
    snapshot = ensemble.trees[place.tree]
    total = movable(ensemble, place, pair, class_index)[1]
    if not 0 <= first_gets <= total:
        raise SapwoodError(f"These two leaves hold {amount(total)} such samples between them.")

    def move(tree: "TreeGraph", node: int) -> None:
        first, second = (tree.node(int(snapshot.id[leaf])) for leaf in pair)
        for leaf, gets in ((first, first_gets), (second, total - first_gets)):
            tree.update(leaf.id, weight=gets, rows=math.nan)
            if leaf.counts:
                tree.update(leaf.id, counts=_with(leaf.counts, class_index, gets))
        if first.values is not None and second.values is not None:
            # Values cross one at a time, at the boundary between the two lists.
            pooled, cut = first.values + second.values, round(first_gets)
            tree.update(first.id, **moments_of(pooled[:cut]))
            tree.update(second.id, **moments_of(pooled[cut:]))

    return edit_node(ensemble, place, move)


def set_threshold(ensemble: Ensemble, place: Place, threshold: float) -> Ensemble:
    """Give a typed split a condition, or take it away with NaN."""
    if len(ensemble.trees[place.tree].shape.children(place.node)) != 2:
        raise SapwoodError("A threshold makes two branches. Remove the others first.")
    return edit_node(
        ensemble, place, lambda tree, node: tree.update(node, threshold=threshold, categories=None)
    )


def why_not_criterion(ensemble: Ensemble, criterion: Criterion) -> str:
    if criterion in ensemble.criteria:
        return ""
    if ensemble.statistics is Statistics.COUNTS:
        return f"{CRITERION_NAMES[criterion]} needs numeric targets, and this tree holds class counts."
    if ensemble.statistics is Statistics.MOMENTS:
        return f"{CRITERION_NAMES[criterion]} needs class counts, and this tree holds numeric targets."
    return "This model's figures are stated, so they cannot be recomputed by another criterion."


def set_criterion(ensemble: Ensemble, criterion: Criterion) -> Ensemble:
    if criterion not in CRITERION_NAMES:
        raise SapwoodError(f"There is no criterion “{criterion}”. Use gini, entropy or variance.")
    refuse_if(why_not_criterion(ensemble, criterion))
    if criterion == ensemble.criterion:
        return ensemble
    return replace(ensemble.with_trees(ensemble.trees), criterion=criterion)


def can_name_criterion(ensemble: Ensemble) -> bool:
    return ensemble.typed and ensemble.statistics is Statistics.STATED


def name_criterion(ensemble: Ensemble, criterion: Criterion) -> Ensemble:
    """Say what typed figures are. They stay as they were typed."""
    return validate(replace(ensemble, criterion=criterion))


def why_not_change_classes(ensemble: Ensemble) -> str:
    if ensemble.statistics is not Statistics.COUNTS:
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
