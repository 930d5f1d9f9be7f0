"""What readers share in turning a library's arrays into snapshots."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Array, Floats
from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.containers.damage import require
from sapwood.model.tree.shape import walk
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import NO_SPLIT, Tree, make_column


def binary_tree(
    statistics: Statistics,
    left: Array,
    right: Array,
    columns: Mapping[str, Any],
    first_output: int = 0,
    vote: float = 1,
) -> Tree:
    """Node 0 is the root, and a negative `left` marks a leaf. Nodes keep their index as their id."""
    require(len(left), "a tree has no nodes")
    require(len(left) == len(right), "a tree's arrays differ in length")
    pairs = zip(left.tolist(), right.tolist(), strict=True)
    order, shape = walk([pair if pair[0] >= 0 else () for pair in pairs])
    ordered = {"id": order}
    for name, values in columns.items():
        column = make_column(name, values)
        require(len(column) == len(left), "a tree's arrays differ in length")
        ordered[name] = column[order]
        if name in NO_SPLIT:
            ordered[name][shape.leaves] = NO_SPLIT[name]
    if "categories" in ordered:
        ordered["threshold"][[codes is not None for codes in ordered["categories"]]] = np.nan
    return Tree.of(statistics, shape, ordered, first_output, float(vote)).totalled()


def with_mean_outputs(tree: Tree) -> Tree:
    """Give each split of a boosted tree the output that it will have if it is pruned."""
    return replace(tree, output=tree.leaf_means(tree.output))


def collect(trees: Iterable[Tree]) -> tuple[Tree, ...]:
    """Gather trees as they are built, stopping as soon as they pass the limits."""
    gathered = []
    nodes = figures = 0
    for tree in trees:
        nodes += len(tree)
        figures += tree.counts.size + tree.output.size + tree.mean.size
        limits.require_within(nodes, limits.NODES, "nodes")
        limits.require_within(figures, limits.NODE_FIGURES, "figures")
        gathered.append(tree)
    if not gathered:
        raise SapwoodError("The model has no trees. Fit it before saving it.")
    return tuple(gathered)


def start_values(values: Floats, outputs: int) -> tuple[float, ...]:
    """A booster's start for each output. One value serves them all."""
    require(len(values) in (1, outputs), "the start values do not match the outputs")
    return tuple(np.broadcast_to(values, outputs).tolist())


def set_bits(words: Array) -> tuple[int, ...]:
    """The members of a bitset of 32-bit words, lowest bit first."""
    bits = np.unpackbits(np.ascontiguousarray(words, "<u4").view(np.uint8), bitorder="little")
    return tuple(np.flatnonzero(bits).tolist())


def numbered(pattern: str, count: int) -> list[str]:
    limits.require_within(count, limits.FEATURES, "features or classes")
    return [pattern.format(position) for position in range(count)]


def distinct(names: Sequence[str]) -> list[str]:
    """Number the repeats of a name."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result
