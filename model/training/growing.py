"""Edits that take their counts from training rows."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Ints
from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.tables.rows import Rows
from sapwood.model.training.search import Search
from sapwood.model.tree import graph as graphs
from sapwood.model.tree.attachment import Branches
from sapwood.model.tree.conditions import Condition
from sapwood.model.tree.edits.core import Place, edit_node
from sapwood.model.tree.edits.structure import BOOSTED, FITTED
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import question_of
from sapwood.model.tree.shape import Shape
from sapwood.model.tree.tree import NO_SPLIT, Tree

if TYPE_CHECKING:
    from networkx import DiGraph

_NO_GAIN = 1e-13  # as a share of the root's impurity


class NoSplitHelps(SapwoodError):
    """There is nothing to grow."""


class _Grown(NamedTuple):
    level: int
    split: dict[str, Any]


def why_not_grow(ensemble: Ensemble, training: Rows | None) -> str:
    if ensemble.boosted:
        return BOOSTED
    if ensemble.statistics.is_stated or ensemble.targets > 1:
        return (
            "Only trees with one target, grown by Gini, entropy or variance without constraints, "
            "can be re-split."
        )
    if ensemble.target_steps or any(feature.is_curved for feature in ensemble.features):
        return "A tree whose target or columns pass through a function cannot be re-split."
    if training:
        return ""
    return "Open a table to grow a tree from rows." if ensemble.typed else FITTED


def gain_to_exceed(ensemble: Ensemble, rows: Rows) -> float:
    """Up to this, a decrease is left over from rounding."""
    return _NO_GAIN if ensemble.classes else _NO_GAIN * float(rows.target.var())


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
    """Give a node this condition. What is below stays while the feature and the number of branches do."""
    refuse_if(why_not_grow(ensemble, rows))
    if fault := condition.fault():
        raise SapwoodError(f"A split {fault}.")

    def change(graph: "DiGraph", node: int) -> None:
        held = graphs.node_at(graph, node)
        if held.feature != condition.feature or graph.out_degree(node) != condition.branch_count:
            graphs.prune(graph, node)
            for _ in range(condition.branch_count):
                graphs.add_leaf(graph, node)
        graphs.update(graph, node, **condition.node_fields(), values=None)

    edited = recounted(edit_node(ensemble, place, change), place.tree, rows)
    after = edited.trees[place.tree]
    sizes = after.rows[after.shape.children(place.node)]
    if np.count_nonzero(sizes) < 2:
        raise SapwoodError(
            f"That split sends all {sizes.sum():,.0f} rows here to one side. Choose a value that parts them."
        )
    if not sizes.all():
        empty = question_of(ensemble, condition).statement(int(sizes.argmin()))
        raise SapwoodError(f"No row here would take the branch “{empty}”.")
    return edited


def grow(
    ensemble: Ensemble,
    place: Place,
    rows: Rows,
    depth: int,
    least_rows: int = 1,
    progress: Progress = silent,
    branches: Branches = "two",
) -> Ensemble:
    """Add up to `depth` levels of the best splits under each leaf at or below a node. Every split stays."""
    refuse_if(why_not_grow(ensemble, rows))
    search = Search(ensemble, rows, progress, branches)
    tree = ensemble.trees[place.tree]
    least_gain = gain_to_exceed(ensemble, rows)
    members = rows.at(tree, place.node)
    added: dict[int, Tree] = {}
    done = 0
    nodes = len(tree)
    waiting = [(place.node, search.root, members)]
    while waiting:
        node, orders, own = waiting.pop()
        if not len(own):
            continue
        if condition := tree.condition(node):
            orders = search.narrow(orders, own)
            parts = zip(tree.shape.children(node), _parted(rows, condition, own), strict=True)
            waiting += [(child, orders, theirs) for child, theirs in parts]
            continue
        own_progress = part(progress, done / len(members), (done + len(own)) / len(members))
        splits = _best_splits(search, orders, own, depth, least_rows, least_gain, own_progress)
        done += len(own)
        nodes += len(splits) - 1
        limits.require_within(nodes, limits.NODES, "nodes")
        if len(splits) > 1:
            added[node] = _branch_of(splits, tree)
    if not added:
        raise NoSplitHelps("No split of these rows lowers the impurity within those limits.")
    return recounted(ensemble.with_tree(place.tree, _with_branches(tree, added)), place.tree, rows)


def _parted(rows: Rows, condition: Condition, members: Ints) -> list[Ints]:
    taken = condition.route(rows.columns[condition.feature, members])
    if condition.branch_count == 2:
        return [members[taken == side] for side in range(2)]
    sizes = np.bincount(taken, minlength=condition.branch_count)
    return np.split(members[np.argsort(taken, kind="stable")], np.cumsum(sizes)[:-1])


def _best_splits(
    search: Search,
    orders: Any,
    members: Ints,
    depth: int,
    least_rows: int,
    least_gain: float,
    progress: Progress,
) -> list[_Grown]:
    """The nodes of a branch for these rows, in preorder."""
    grown: list[_Grown] = []
    done = 0
    waiting = [(0, orders, members)]
    while waiting:
        level, orders, own = waiting.pop()
        progress(done / len(members))
        limits.require_within(len(grown), limits.NODES, "nodes")
        best = []
        if level < depth and len(own) >= 2 * least_rows and np.ptp(search.rows.target[own]) > 0:
            orders = search.narrow(orders, own)
            candidates = search.candidates(orders, least_rows, most=1)
            best = [each.condition for each in candidates if each.decrease > least_gain]
        grown.append(_Grown(level, best[0].node_fields() if best else NO_SPLIT))
        if best:
            waiting += [(level + 1, orders, side) for side in reversed(_parted(search.rows, best[0], own))]
        else:
            done += len(own)
    return grown


def _branch_of(grown: list[_Grown], like: Tree) -> Tree:
    """Its figures are zero until it is counted."""
    columns: dict[str, Any] = {name: [each.split[name] for each in grown] for name in grown[0].split}
    columns |= {name: np.zeros((len(grown), getattr(like, name).shape[1])) for name in ("counts", "mean")}
    columns |= {"id": np.arange(len(grown)), "impurity": np.zeros(len(grown))}
    return Tree.of(like.statistics, Shape(np.array([each.level for each in grown])), columns)


def _with_branches(tree: Tree, branches: dict[int, Tree]) -> Tree:
    """The tree with a branch in place of each of these leaves. The branches stay folded, which is quick."""
    graph = graphs.graph_around(tree, *branches) if len(branches) == 1 else tree.graph
    next_id = int(tree.id.max()) + 1
    for leaf, branch in branches.items():
        leaf_id = tree.id.item(leaf)
        numbered = replace(branch, id=np.append(leaf_id, next_id + np.arange(len(branch) - 1)))
        next_id += len(branch) - 1
        (top,) = numbered.nodes([0])
        graph.nodes[leaf_id].update(node=top, fold=graphs.Fold(numbered, 0))
    return Tree.from_graph(graph)
