"""A split with k branches as a chain of k − 1 two-way splits, which send every row the same way."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sapwood.model.common.arrays import Ints
from sapwood.model.tree.shape import Shape
from sapwood.model.tree.tree import Tree


class TwoWay(NamedTuple):
    tree: Tree  # with the same leaves, in the same order
    origin: Ints  # each node's position in the tree that it stands for; a chain's links share their split's


def two_way(tree: Tree) -> TwoWay:
    if tree.shape.is_binary:
        return TwoWay(tree, np.arange(len(tree)))
    return tree.remember("two_way", lambda: _chained(tree))


def _chained(tree: Tree) -> TwoWay:
    origin: list[int] = []
    depths: list[int] = []
    links: dict[int, dict[str, Any]] = {}
    waiting: list[tuple[int, int, dict[str, Any] | None]] = [(0, 0, None)]
    while waiting:
        node, depth, link = waiting.pop()
        if link is None and tree.multiway[node] is not None:
            waiting += reversed(_chain_at(tree, node, depth))
            continue
        if link is None:
            waiting += [(child, depth + 1, None) for child in reversed(tree.shape.children(node))]
        else:
            links[len(origin)] = link
        origin.append(node)
        depths.append(depth)
    columns: dict[str, Any] = {name: column[origin] for name, column in tree.columns().items()}
    for position, link in links.items():
        for name, value in link.items():
            columns[name][position] = value
    columns["output"] = tree.predictions[origin]  # an empty leaf predicts as its split does, not its link
    return TwoWay(replace(tree, shape=Shape(np.array(depths)), **columns).totalled(), np.array(origin))


def _chain_at(tree: Tree, split: int, depth: int) -> list[tuple[int, int, dict[str, Any] | None]]:
    """Links and children in preorder: each link parts one child from those after it."""
    condition = tree.condition(split)
    assert condition
    *children, last = tree.shape.children(split)
    chain: list[tuple[int, int, dict[str, Any] | None]] = []
    for branch, child in enumerate(children):
        link = condition.link(branch).node_fields() | {"branches": None}
        chain += [(split, depth + branch, link), (child, depth + branch + 1, None)]
    return [*chain, (last, depth + len(children), None)]
