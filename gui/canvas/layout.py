"""Which nodes show, and where. Pure functions of a tree's shape; no Qt."""

from dataclasses import dataclass, replace
from functools import cached_property
from operator import sub

import numpy as np

from sapwood.gui.canvas.parts import Box
from sapwood.model.common.arrays import Floats, Ints, Mask
from sapwood.model.tree.shape import Shape
from sapwood.model.tree.tree import Tree

APART = 8  # between neighbouring cards
FOLD_TAB = 22
UNLIMITED = 2**31
MARGIN = 5  # around a fitted tree
_LEGIBLE_ZOOM = 0.85
_MOST_PACKED = 400  # cards


@dataclass(frozen=True)
class Sizes:
    """The cards of one tree. A split is no wider than two leaves."""

    split_width: float = 156
    split_height: float = 72
    leaf_width: float = 108
    leaf_height: float = 52
    named_leaf_height: float = 67
    gap: float = 44  # between levels

    @property
    def level(self) -> float:
        return self.split_height + self.gap

    @property
    def pitch(self) -> float:
        return self.leaf_width + APART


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


def legible_depth(shape: Shape, sizes: Sizes, width: float, height: float) -> int:
    """The deepest cut that can still be read when it is fitted to a view."""
    across = (width - 2 * MARGIN) / _LEGIBLE_ZOOM
    down = (height - 2 * MARGIN) / _LEGIBLE_ZOOM
    deepest = int(shape.depth.max())
    for depth in range(3, deepest + 2):
        if depth > deepest:
            return UNLIMITED
        shown = np.flatnonzero(shape.depth <= depth)
        widths = np.where(shape.is_split[shown], sizes.split_width, sizes.leaf_width)
        x = _packed(Shape(shape.depth[shown]), widths) if len(shown) <= _MOST_PACKED else np.inf
        if np.max(x + widths / 2) > across or depth * sizes.level + sizes.leaf_height > down:
            return depth - 1
    return UNLIMITED


@dataclass(frozen=True, eq=False)
class Layout:
    """Arrays over the visible nodes, which are called slots. `x` is the middle of a card, `y` its top."""

    nodes: Ints  # each slot's position in the tree
    shape: Shape
    folded: Mask
    has_children: Mask
    sizes: Sizes
    widths: Floats
    heights: Floats
    spans: Floats  # the width that is kept for a card and the label above it
    x: Floats
    y: Floats

    @cached_property
    def width(self) -> float:
        return float((self.x + self.spans / 2).max())

    @cached_property
    def height(self) -> float:
        return float((self.y + self.heights + FOLD_TAB * self.folded).max())

    @cached_property
    def parent_x(self) -> Floats:
        return self.x[np.maximum(self.shape.parent, 0)]

    @cached_property
    def edge_span(self) -> tuple[Floats, Floats]:
        """From where to where each card and the edge above it reach."""
        half = self.spans / 2
        return np.minimum(self.x - half, self.parent_x), np.maximum(self.x + half, self.parent_x)

    @cached_property
    def branch_width(self) -> Floats:
        """From each branch's first leaf to its last."""
        first_leaf = self.shape.leaves[np.searchsorted(self.shape.leaves, np.arange(len(self.x)))]
        return np.abs(self.x[self.shape.end - 1] - self.x[first_leaf]) + self.sizes.pitch

    @cached_property
    def parent_width(self) -> Floats:
        return np.append(np.inf, self.branch_width[self.shape.parent[1:]])

    @cached_property
    def branch_bottom(self) -> Floats:
        return self.shape.branch_totals(self.y, np.maximum)

    @cached_property
    def label_bounds(self) -> tuple[Floats, Floats]:
        """How far left and right a label may go: to halfway between its card and the next of its level."""
        left = self.x - (self.spans + APART) / 2
        right = self.x + (self.spans + APART) / 2
        if len(self.x) <= _MOST_PACKED:
            order = np.argsort(self.shape.depth, kind="stable")
            halfway = (right[order[:-1]] + left[order[1:]]) / 2
            are_neighbours = np.diff(self.shape.depth[order]) == 0
            left[order] = np.append(-APART / 2, np.where(are_neighbours, halfway, -APART / 2))
            edge = self.width + APART / 2
            right[order] = np.append(np.where(are_neighbours, halfway, edge), edge)
        return left, right

    def box(self, slot: int) -> Box:
        width = self.widths.item(slot)
        return Box(self.x.item(slot) - width / 2, self.y.item(slot), width, self.heights.item(slot))

    def slot_of(self, node: int) -> int:
        """The node's slot, or that of the folded card that hides it."""
        return int(np.searchsorted(self.nodes, node, side="right")) - 1

    def widened(self, widths: Floats, spans: Floats, gap: float) -> "Layout":
        """With these cards, this room for their labels, and this gap between levels."""
        sizes = replace(self.sizes, gap=gap)
        y = self.shape.depth.astype(np.float64) * sizes.level
        return replace(self, sizes=sizes, widths=widths, spans=spans, x=_packed(self.shape, spans), y=y)


def lay_out(tree: Tree, folding: Folding, sizes: Sizes = Sizes()) -> Layout:
    """Each parent stands over the middle of its children."""
    folded = folding.folded(tree)
    nodes = np.arange(len(tree))
    shape = tree.shape
    if folded.any():
        hidden_until = np.maximum.accumulate(np.where(folded, shape.end, 0))
        nodes = np.flatnonzero(nodes >= np.append(0, hidden_until[:-1]))
        shape = Shape(shape.depth[nodes])
    is_split = tree.shape.is_split[nodes]
    widths = np.where(is_split, float(sizes.split_width), float(sizes.leaf_width))
    heights = np.where(is_split, float(sizes.split_height), float(sizes.leaf_height))
    if tree.has_names:
        heights[tree.name[nodes].astype(bool) & ~is_split] = sizes.named_leaf_height
    x = _packed(shape, widths) if len(nodes) <= _MOST_PACKED else _in_a_row(shape, widths)
    y = shape.depth.astype(np.float64) * sizes.level
    return Layout(nodes, shape, folded[nodes], is_split, sizes, widths, heights, widths, x, y)


def _in_a_row(shape: Shape, widths: Floats) -> Floats:
    """A column for each leaf. Packing goes node by node, which is too slow for a large tree."""
    x = np.zeros(len(shape))
    columns = widths[shape.leaves]
    x[shape.leaves] = np.cumsum(columns + APART) - APART - columns / 2
    for children, starts, parents in shape.generations:
        last = np.append(starts[1:], len(children)) - 1
        x[parents] = (x[children[starts]] + x[children[last]]) / 2
    return x


def _packed(shape: Shape, widths: Floats) -> Floats:
    """Each branch as near to its elder siblings as their outlines allow, level by level."""
    parents = shape.parent.tolist()
    halves = (widths / 2).tolist()
    children: list[list[int]] = [[] for _ in parents]
    for slot in range(1, len(parents)):
        children[parents[slot]].append(slot)
    offsets = [0.0] * len(parents)  # from the parent
    outlines: dict[int, tuple[list[float], list[float]]] = {}
    for slot in reversed(range(len(parents))):
        lefts: list[float] = []
        rights: list[float] = []
        shift = 0.0
        for child in children[slot]:
            own_lefts, own_rights = outlines.pop(child)
            if rights:
                shift = max(map(sub, rights, own_lefts)) + APART
            offsets[child] = shift
            lefts += [left + shift for left in own_lefts[len(lefts) :]]
            rights[: len(own_rights)] = [right + shift for right in own_rights]
        middle = shift / 2
        for child in children[slot]:
            offsets[child] -= middle
        outlines[slot] = (
            [-halves[slot], *[left - middle for left in lefts]],
            [halves[slot], *[right - middle for right in rights]],
        )
    offsets[0] = -min(outlines[0][0])
    for slot in range(1, len(parents)):
        offsets[slot] += offsets[parents[slot]]
    return np.array(offsets)
