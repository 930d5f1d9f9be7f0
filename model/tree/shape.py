"""The branching of a tree whose nodes are listed in preorder, without what the nodes hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sapwood.model.common.arrays import Array, Ints, Mask
from sapwood.model.tree.errors import NodeError


class Generation(NamedTuple):
    """The nodes of one depth. Siblings are adjacent: `starts` cuts them into one run for each parent."""

    nodes: Ints
    starts: Ints
    parents: Ints


@dataclass(frozen=True, eq=False)
class Shape:
    """Depths in preorder fix a tree, and a branch is the run `node : end[node]`."""

    depth: Ints

    def __len__(self) -> int:
        return len(self.depth)

    @cached_property
    def _by_depth(self) -> Ints:
        # A narrow type lets numpy use its radix sort.
        return np.argsort(self.depth.astype(np.min_scalar_type(self.depth.max())), kind="stable")

    @cached_property
    def is_split(self) -> Mask:
        return np.append(self.depth[1:] > self.depth[:-1], False)

    @cached_property
    def splits(self) -> Ints:
        return np.flatnonzero(self.is_split)

    @cached_property
    def leaves(self) -> Ints:
        return np.flatnonzero(~self.is_split)

    @cached_property
    def parent(self) -> Ints:
        """-1 for the root."""
        order = self._by_depth
        # A first child directly follows its parent, and its siblings follow it in depth order.
        first = np.where(self.is_split[order - 1], np.arange(len(self)), 0)
        parent = np.empty(len(self), np.intp)
        parent[order] = order[np.maximum.accumulate(first)] - 1
        return parent

    @cached_property
    def generations(self) -> list[Generation]:
        """Deepest first, the root left out: the order in which totals climb."""
        levels = np.split(self._by_depth, np.cumsum(np.bincount(self.depth))[:-1])
        generations = []
        for nodes in levels[:0:-1]:
            starts = np.flatnonzero(self.is_split[nodes - 1])
            generations.append(Generation(nodes, starts, nodes[starts] - 1))
        return generations

    @cached_property
    def end(self) -> Ints:
        return np.arange(len(self)) + self.branch_totals(np.ones(len(self), np.intp))

    @cached_property
    def is_binary(self) -> bool:
        return bool((np.bincount(self.parent[1:], minlength=len(self))[self.splits] == 2).all())

    def branch_totals(self, own: Array, combine: np.ufunc = np.add) -> Array:
        """Each node's value combined with those of everything below it."""
        totals = own.copy()
        for nodes, starts, parents in self.generations:
            totals[parents] = combine(totals[parents], combine.reduceat(totals[nodes], starts))
        return totals

    def leaf_totals(self, values: Array) -> Array:
        own = values.copy()
        own[self.splits] = 0
        return self.branch_totals(own)

    def child_totals(self, values: Array) -> Array:
        return np.bincount(self.parent[1:], values[1:], len(self))

    def children(self, node: int) -> list[int]:
        children = []
        child = node + 1
        while child < self.end[node]:
            children.append(child)
            child = int(self.end[child])
        return children

    def path(self, node: int) -> list[int]:
        """From the root down to `node`."""
        path: list[int] = np.flatnonzero(self.end[: node + 1] > node).tolist()
        return path


def walk(children: Sequence[Sequence[int]], name: Callable[[int], object] = int) -> tuple[Ints, Shape]:
    """Put the nodes that node 0 reaches in preorder. Kernels rely on this refusing a cycle."""
    count = len(children)
    depths = [-1] * count
    depths[0] = 0
    order = []
    waiting = [0]
    while waiting:
        node = waiting.pop()
        order.append(node)
        for child in reversed(children[node]):
            if not 0 <= child < count:
                raise NodeError(name(node), "has a child that does not exist")
            if depths[child] >= 0:
                raise NodeError(
                    name(child),
                    f"is reached twice, the second time from node {name(node)}. "
                    "In a tree the root has no parent, and every other node has one",
                )
            depths[child] = depths[node] + 1
            waiting.append(child)
    positions = np.array(order)
    return positions, Shape(np.array(depths)[positions])
