"""A tree as a `networkx.DiGraph`: making one, checking one, changing one, and reading it back.

Each graph node holds a `Node` under "node", and a split's edges are in branch order. The graph's own
attributes are the tree's "statistics" and, optionally, its "first_output" and "vote".

In the graph of a large tree, a branch may be folded into its top node, which then holds a `Fold` too.
Every function here treats such a node as the whole branch.

networkx is imported on first use, because it would take a quarter of the time to the first window.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Array
from sapwood.model.common.errors import SapwoodError
from sapwood.model.tree.errors import NodeError, node_name
from sapwood.model.tree.shape import Shape
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import COLUMNS, NO_SPLIT, VECTORS, Node, Tree, make_column

if TYPE_CHECKING:
    from networkx import DiGraph

MOST_UNFOLDED = 127  # nodes; up to here the complete graph adds about a millisecond to an edit


class Fold(NamedTuple):
    """Stands for everything below a node, which stays in the arrays that it came from."""

    tree: Tree
    position: int


def new_graph(statistics: Statistics, first_output: int = 0, vote: float = 1.0) -> "DiGraph":
    import networkx as nx

    return nx.DiGraph(statistics=statistics, first_output=first_output, vote=vote)


def complete_graph(tree: Tree) -> "DiGraph":
    graph = new_graph(tree.statistics, tree.first_output, tree.vote)
    graph.add_nodes_from((node.id, {"node": node}) for node in tree.nodes())
    graph.add_edges_from(zip(tree.id[tree.shape.parent[1:]].tolist(), tree.id[1:].tolist(), strict=True))
    return graph


def folded_graph(tree: Tree, position: int) -> "DiGraph":
    """The path to one node and the children along it. All other branches are folded."""
    graph = new_graph(tree.statistics, tree.first_output, tree.vote)
    path = tree.shape.path(position)
    edges = [(parent, child) for parent in path for child in tree.shape.children(parent)]
    shown = [0, *(child for _, child in edges)]
    opened = set(path)
    for each, node in zip(shown, tree.nodes(shown), strict=True):
        graph.add_node(node.id, node=node)
        if tree.shape.is_split[each] and each not in opened:
            graph.nodes[node.id]["fold"] = Fold(tree, each)
    graph.add_edges_from((tree.id.item(parent), tree.id.item(child)) for parent, child in edges)
    return graph


def graph_around(tree: Tree, position: int) -> "DiGraph":
    """The graph on which to edit one node. Folding keeps the cost alike in a tree of any size."""
    return tree.graph if len(tree) <= MOST_UNFOLDED else folded_graph(tree, position)


def checked_root(graph: "DiGraph", expected: Hashable | None = None) -> Hashable:
    """The root, if the graph is a tree. Otherwise the refusal names a node that is at fault."""
    import networkx as nx

    if not graph.is_directed():
        raise SapwoodError(
            "The graph is undirected. Use a DiGraph with edges from each split to its children."
        )
    if not graph:
        raise SapwoodError("The graph has no nodes.")
    limits.require_within(len(graph), limits.NODES, "nodes")
    roots = [name for name, parents in graph.in_degree if parents == 0]
    if nx.is_arborescence(graph) and (expected is None or roots == [expected]):
        return roots[0]  # type: ignore[no-any-return]

    for name, parents in graph.in_degree:
        if parents > 1:
            first, second, *_ = (node_name(parent) for parent, _ in graph.in_edges(name))
            raise NodeError(
                name,
                f"is reached twice, from {first} and from {second}. "
                "In a tree the root has no parent, and every other node has one",
            )
    if not nx.is_directed_acyclic_graph(graph):
        raise NodeError(nx.find_cycle(graph)[0][0], "lies on a cycle, and a tree has none")
    if expected is None:
        raise NodeError(roots[1], f"has no parent, and nor has {node_name(roots[0])}. A tree has one root")
    stray = next(name for name in roots if name != expected)
    raise NodeError(
        stray, f"cannot be reached from the root, node {node_name(expected)}. List the root first"
    )


def preorder(graph: "DiGraph", root: Hashable | None = None) -> list[Any]:
    """The nodes, each before its children, if the graph is a tree."""
    import networkx as nx

    return list(nx.dfs_preorder_nodes(graph, checked_root(graph, root)))


def tree_from(graph: "DiGraph") -> Tree:
    import networkx as nx

    names = preorder(graph)
    depths = nx.single_source_shortest_path_length(graph, names[0])
    nodes = _checked_nodes(graph, names)
    columns = {name: make_column(name, [getattr(node, name) for node in nodes]) for name in COLUMNS}
    columns["depth"] = np.array([depths[name] for name in names])
    folds = {row: fold for row, name in enumerate(names) if (fold := graph.nodes[name].get("fold"))}
    if folds:
        columns = {name: _unfolded(name, column, folds) for name, column in columns.items()}
    shape = Shape(columns.pop("depth"))
    first_output = graph.graph.get("first_output", 0)
    vote = graph.graph.get("vote", 1.0)
    return Tree.of(graph.graph["statistics"], shape, columns, first_output, vote).totalled()


def _checked_nodes(graph: "DiGraph", names: Sequence[Hashable]) -> list[Node]:
    nodes: list[Node] = []
    ids = set()
    for name in names:
        node = graph.nodes[name].get("node")
        if not isinstance(node, Node):
            raise NodeError(name, "holds no record")
        if node.id in ids:
            raise NodeError(name, "has the id of another node")
        if graph.out_degree(name) == 1:
            raise NodeError(name, "has one child. A split needs two or more")
        for vector in VECTORS:
            if nodes and len(getattr(node, vector)) != len(getattr(nodes[0], vector)):
                raise NodeError(name, f"differs from the root in the length of its “{vector}”")
        ids.add(node.id)
        nodes.append(node)
    return nodes


def _unfolded(name: str, column: Array, folds: dict[int, Fold]) -> Array:
    """The column of the graph's nodes, with each folded branch put in after its top."""
    pieces = []
    start = 0
    for row, (tree, position) in folds.items():
        below = slice(position + 1, tree.shape.end[position])
        if name == "depth":
            hidden = tree.shape.depth[below] + (column[row] - tree.shape.depth[position])
        else:
            hidden = getattr(tree, name)[below]
        pieces += [column[start : row + 1], hidden]
        start = row + 1
    return np.concatenate([*pieces, column[start:]])


def node_at(graph: "DiGraph", node_id: int) -> Node:
    node: Node = graph.nodes[node_id]["node"]
    return node


def update(graph: "DiGraph", node_id: int, **changes: Any) -> None:
    graph.nodes[node_id]["node"] = replace(node_at(graph, node_id), **changes)


def add_leaf(graph: "DiGraph", parent: int, **figures: Any) -> None:
    """Add a last child that is like its parent but for the figures given."""
    leaf = replace(
        node_at(graph, parent), **{**NO_SPLIT, "rows": math.nan, "name": "", **figures}, id=_new_id(graph)
    )
    graph.add_node(leaf.id, node=leaf)
    graph.add_edge(parent, leaf.id)


def remove(graph: "DiGraph", node_id: int) -> None:
    """Remove the node and all below it."""
    prune(graph, node_id)
    graph.remove_node(node_id)


def prune(graph: "DiGraph", node_id: int) -> None:
    """Make a leaf of the node. It keeps the totals of what was below."""
    import networkx as nx

    graph.graph["next_id"] = _new_id(graph)
    graph.remove_nodes_from(nx.descendants(graph, node_id))
    graph.nodes[node_id].pop("fold", None)
    update(graph, node_id, **NO_SPLIT)


def graft(graph: "DiGraph", node_id: int, branch: Tree) -> None:
    """Put another tree in the place of the node and all below it."""
    prune(graph, node_id)
    ids = np.append(node_id, _new_id(graph) + np.arange(len(branch) - 1))
    grafted = graph_around(replace(branch, id=ids), 0)
    graph.update(edges=grafted.edges, nodes=grafted.nodes(data=True))


def _new_id(graph: "DiGraph") -> int:
    """Above every id in the tree, and above those just pruned, which a selection may still refer to."""
    folded_trees = {fold.tree for _, fold in graph.nodes(data="fold") if fold}
    highest = max([max(graph), *(int(tree.id.max()) for tree in folded_trees)])
    return int(max(highest + 1, graph.graph.get("next_id", 0)))
