"""A tree being edited, as a networkx graph."""

from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np

from sapwood.model.tree.shape import Shape
from sapwood.model.tree.tree import COLUMNS, NO_SPLIT, Node, Tree, make_column


class TreeGraph:
    """A `DiGraph` of node ids. Each holds a `Node`, and its edges are in branch order.

    Only the path to the node in hand is opened. Every other branch hangs, closed, as one graph node
    that refers to its run of the snapshot, so an edit costs the same in a tree of any size.
    """

    def __init__(self, source: Tree, position: int) -> None:
        self.graph = nx.DiGraph()
        self._source = source
        self._next_id = int(source.id.max()) + 1
        self.root = self._add_closed(source, 0)
        for step in source.shape.path(position):
            self._open(int(source.id[step]))

    def node(self, node_id: int) -> Node:
        node: Node = self.graph.nodes[node_id]["node"]
        return node

    def children(self, node_id: int) -> list[int]:
        return list(self.graph.successors(node_id))

    def update(self, node_id: int, **changes: Any) -> None:
        self.graph.nodes[node_id]["node"] = replace(self.node(node_id), **changes)

    def add_leaf(self, parent: int, **figures: Any) -> int:
        """Add a last child that is like its parent but for the figures given."""
        leaf_id, self._next_id = self._next_id, self._next_id + 1
        figures = {**NO_SPLIT, "rows": np.nan, **figures}
        leaf = replace(self.node(parent), id=leaf_id, **figures)
        self.graph.add_node(leaf_id, node=leaf)
        self.graph.add_edge(parent, leaf_id)
        return leaf_id

    def remove(self, node_id: int) -> None:
        self.graph.remove_nodes_from(nx.descendants(self.graph, node_id) | {node_id})

    def prune(self, node_id: int) -> None:
        """Make a leaf of the node. It keeps the totals of what was below."""
        self.graph.remove_nodes_from(nx.descendants(self.graph, node_id))
        self.update(node_id, **NO_SPLIT)

    def graft(self, node_id: int, branch: Tree) -> None:
        """Put another tree in the place of the node and all below it."""
        self.prune(node_id)
        ids = np.append(node_id, self._next_id + np.arange(len(branch) - 1))
        self._next_id += len(branch) - 1
        self._add_closed(replace(branch, id=ids), 0)

    def snapshot(self) -> Tree:
        order = list(nx.dfs_preorder_nodes(self.graph, self.root))
        depth = nx.single_source_shortest_path_length(self.graph, self.root)
        opened = {name: make_column(name, [getattr(self.node(n), name) for n in order]) for name in COLUMNS}
        pieces: dict[str, list[Any]] = {name: [] for name in (*COLUMNS, "depth")}
        for row, node_id in enumerate(order):
            pieces["depth"].append([depth[node_id]])
            for name, column in opened.items():
                pieces[name].append(column[row : row + 1])
            if closed := self.graph.nodes[node_id].get("closed"):
                source, position = closed
                below = slice(position + 1, source.shape.end[position])
                lift = depth[node_id] - source.shape.depth[position]
                pieces["depth"].append(source.shape.depth[below] + lift)
                for name in COLUMNS:
                    pieces[name].append(getattr(source, name)[below])
        columns: dict[str, Any] = {name: np.concatenate(parts) for name, parts in pieces.items()}
        return replace(self._source, shape=Shape(columns.pop("depth")), **columns).totalled()

    def _add_closed(self, source: Tree, position: int) -> int:
        node = source.node(position)
        closed = (source, position) if source.shape.is_split[position] else None
        self.graph.add_node(node.id, node=node, closed=closed)
        return node.id

    def _open(self, node_id: int) -> None:
        if closed := self.graph.nodes[node_id].pop("closed"):
            source, position = closed
            for child in source.shape.children(position):
                self.graph.add_edge(node_id, self._add_closed(source, child))
