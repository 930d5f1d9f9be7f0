"""Which nodes show, and where. Pure functions of a tree's shape; no Qt."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, Mask
from sapwood.model.tree.shape import Shape
from sapwood.model.tree.tree import Tree

CARD_WIDTH, SPLIT_HEIGHT, LEAF_HEIGHT = 212, 104, 78
PITCH, LEVEL = CARD_WIDTH + 16, SPLIT_HEIGHT + 66
FOLD_TAB = 26
UNLIMITED = 2**31


@dataclass(frozen=True)
class Folding:
    """Splits from `depth` down are folded, but for those that the user opened or closed, kept by id."""

    depth: int = UNLIMITED
    opened: frozenset[int] = frozenset()
    closed: frozenset[int] = frozenset()

    def folded(self, tree: Tree) -> Mask:
        folded = tree.shape.depth >= self.depth
        if self.opened:
            folded &= ~np.isin(tree.id, list(self.opened))
        if self.closed:
            folded |= np.isin(tree.id, list(self.closed))
        return folded & tree.shape.is_split

    def opening(self, *ids: int) -> "Folding":
        return replace(self, opened=self.opened | set(ids), closed=self.closed - set(ids))

    def closing(self, node_id: int) -> "Folding":
        return replace(self, closed=self.closed | {node_id})


def readable_depth(shape: Shape, most_leaves: int, most_levels: int = 5) -> int:
    """The deepest cut that leaves few enough cards side by side, or no cut for a tree that fits."""
    at_depth = np.bincount(shape.depth)
    ended = np.cumsum(np.bincount(shape.depth[shape.leaves]))
    side_by_side = at_depth + np.append(0, ended[:-1])
    depth = min(most_levels, max(1, int((side_by_side <= most_leaves).sum()) - 1))
    return UNLIMITED if depth >= len(at_depth) - 1 else depth


@dataclass(frozen=True, eq=False)
class Layout:
    """Arrays over the visible nodes, which are called slots. `x` is the middle of a card."""

    nodes: Ints  # each slot's position in the tree
    shape: Shape
    folded: Mask
    has_children: Mask
    x: Floats

    @cached_property
    def y(self) -> Floats:
        return self.shape.depth.astype(np.float64) * LEVEL

    @cached_property
    def heights(self) -> Floats:
        return np.where(self.has_children, float(SPLIT_HEIGHT), float(LEAF_HEIGHT))

    @cached_property
    def width(self) -> float:
        return float(self.x.max()) + CARD_WIDTH / 2

    @cached_property
    def height(self) -> float:
        return float((self.y + self.heights + FOLD_TAB * self.folded).max())

    @cached_property
    def parent_x(self) -> Floats:
        return self.x[np.maximum(self.shape.parent, 0)]

    @cached_property
    def edge_span(self) -> tuple[Floats, Floats]:
        """From where to where each card and the edge above it reach."""
        return np.minimum(self.x, self.parent_x) - CARD_WIDTH / 2, np.maximum(
            self.x, self.parent_x
        ) + CARD_WIDTH / 2

    @cached_property
    def branch_width(self) -> Floats:
        first_leaf = self.shape.leaves[np.searchsorted(self.shape.leaves, np.arange(len(self.x)))]
        return self.x[self.shape.end - 1] - self.x[first_leaf] + PITCH

    @cached_property
    def parent_width(self) -> Floats:
        return np.append(np.inf, self.branch_width[self.shape.parent[1:]])

    @cached_property
    def branch_bottom(self) -> Floats:
        return self.shape.branch_totals(self.y, np.maximum)

    def slot_of(self, node: int) -> int:
        """The node's slot, or that of the folded card that hides it."""
        return int(np.searchsorted(self.nodes, node, side="right")) - 1


def lay_out(tree: Tree, folding: Folding) -> Layout:
    """Leaves in a row, each parent over the middle of its children.

    Neighbouring leaves at different depths stand half a pitch apart. That cannot overlap: two cards
    of one depth are either neighbours, or have a leaf and so two half pitches between them.
    """
    folded = folding.folded(tree)
    nodes = np.arange(len(tree))
    shape = tree.shape
    if folded.any():
        hidden_until = np.maximum.accumulate(np.where(folded, shape.end, 0))
        nodes = np.flatnonzero(nodes >= np.append(0, hidden_until[:-1]))
        shape = Shape(shape.depth[nodes])
    x = np.zeros(len(nodes))
    steps = np.where(np.diff(shape.depth[shape.leaves]) == 0, PITCH, PITCH / 2)
    x[shape.leaves] = CARD_WIDTH / 2 + np.append(0, np.cumsum(steps))
    for children, starts, parents in shape.generations:
        last = np.append(starts[1:], len(children)) - 1
        x[parents] = (x[children[starts]] + x[children[last]]) / 2
    return Layout(nodes, shape, folded[nodes], tree.shape.is_split[nodes], x)
