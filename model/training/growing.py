"""Edits that take their counts from training rows."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.common.progress import Progress, silent
from sapwood.model.tables.rows import Rows
from sapwood.model.training.search import Search
from sapwood.model.tree import graph as graphs
from sapwood.model.tree.conditions import Condition
from sapwood.model.tree.edits.core import Place, edit_node
from sapwood.model.tree.edits.structure import BOOSTED, FITTED
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.shape import Shape
from sapwood.model.tree.tree import NO_SPLIT, Tree

if TYPE_CHECKING:
    from networkx import DiGraph

_NO_GAIN = 1e-13  # as a share of the root's impurity


def why_not_grow(ensemble: Ensemble, training: Rows | None) -> str:
    if ensemble.boosted:
        return BOOSTED
    if ensemble.statistics.is_stated or ensemble.targets > 1:
        return (
            "Only trees with one target, grown by Gini, entropy or variance without constraints, "
            "can be re-split."
        )
    if training:
        return ""
    return "Open a table to grow a tree from rows." if ensemble.typed else FITTED


def recounted(ensemble: Ensemble, index: int, rows: Rows) -> Ensemble:
    """The ensemble with one tree's figures taken from the rows."""
    edited = ensemble.with_tree(
        index, rows.counted(ensemble, ensemble.trees[index], rows.class_weighted(ensemble))
    )
    if not edited.origin or edited.origin.library == "Sapwood":
        return edited
    name = rows.inputs.table.name if rows.inputs.table else "the attached table"
    return replace(edited, origin=replace(edited.origin, recounted_from=name))


def apply_split(ensemble: Ensemble, place: Place, condition: Condition, rows: Rows) -> Ensemble:
    """Give a node this condition. What is below stays while the feature does."""
    refuse_if(why_not_grow(ensemble, rows))
    before = ensemble.trees[place.tree]

    def change(graph: "DiGraph", node: int) -> None:
        if graphs.node_at(graph, node).feature != condition.feature:
            graphs.prune(graph, node)
            graphs.add_leaf(graph, node)
            graphs.add_leaf(graph, node)
        graphs.update(graph, node, **condition.node_fields(), values=None)

    edited = recounted(edit_node(ensemble, place, change), place.tree, rows)
    after = edited.trees[place.tree]
    if not after.rows[after.shape.children(place.node)].all():
        there = len(rows.at(before, place.node))
        raise SapwoodError(
            f"That split sends all {there:,} rows here to one side. Choose a value that parts them."
        )
    return edited


def grow(
    ensemble: Ensemble, place: Place, rows: Rows, depth: int, least_rows: int = 1, progress: Progress = silent
) -> Ensemble:
    """Replace what is below a node with the best splits, up to `depth` more levels."""
    refuse_if(why_not_grow(ensemble, rows))
    search, tree = Search(ensemble, rows, progress), ensemble.trees[place.tree]
    members = rows.at(tree, place.node)
    scale = 1 if ensemble.classes else float(rows.target.var())
    depths: list[int] = []
    splits: list[dict[str, Any]] = []
    done = 0
    waiting: list[tuple[int, Any, Any]] = [(0, search.root, members)]
    while waiting:
        level, parent_orders, own = waiting.pop()
        progress(done / max(1, len(members)))
        limits.require_within(len(depths), limits.NODES, "nodes")
        best = []
        if level < depth and len(own) >= 2 * least_rows and np.ptp(rows.target[own]) > 0:
            orders = search.narrow(parent_orders, own)
            best = [
                each
                for each in search.candidates(orders, least_rows, most=1)
                if each.decrease > _NO_GAIN * scale
            ]
        depths.append(level)
        splits.append(best[0].condition.node_fields() if best else NO_SPLIT)
        if best:
            condition = best[0].condition
            taken = condition.route(rows.columns[condition.feature, own])
            for side in reversed(range(condition.branch_count)):
                waiting.append((level + 1, orders, own[taken == side]))
        else:
            done += len(own)
    if len(splits) == 1:
        raise SapwoodError("No split of these rows lowers the impurity within those limits.")
    columns: dict[str, Any] = {name: [split[name] for split in splits] for name in splits[0]}
    columns |= {name: np.zeros((len(splits), getattr(tree, name).shape[1])) for name in ("counts", "mean")}
    branch = Tree.of(
        tree.statistics,
        Shape(np.array(depths)),
        columns | {"id": np.arange(len(splits)), "impurity": np.zeros(len(splits))},
    )
    return recounted(
        edit_node(ensemble, place, lambda graph, node: graphs.graft(graph, node, branch)), place.tree, rows
    )
