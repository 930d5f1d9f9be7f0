"""Every column's partial dependence in one walk down each tree.

A set of one column's grid points is a mask of bits. At each split on a row's own path, the points that
would go the other way are followed to their leaves, with all other columns as the row has them. Each
leaf is booked as steps in a difference array, whose running sum is the change in the row's output.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.compute.kernels.compiling import inlined, kernel
from sapwood.model.compute.kernels.routing import child, goes_left, index

trailing_zeros: Any = numbers.trailing_zeros


class _Trees(NamedTuple):
    nodes: Array
    codes: Ints
    values: Floats
    starts: Ints
    going_left: Ints


class _Room(NamedTuple):
    path: Ints  # the row's own
    waiting: Ints  # right children that are still to be followed, each with its points
    following: Ints  # at each column's first place, the points that have kept to the path so far


@kernel
def mark_points(nodes: Array, codes: Ints, encoded: Floats, counts: Ints, going_left: Ints) -> None:
    """At each split, the points that go left. A feature has `counts[feature]` values in `encoded`."""
    for at in range(len(nodes)):
        feature = nodes[at]["feature"]
        for point in range(counts[feature] if feature >= 0 else 0):
            going_left[at] |= np.int64(goes_left(nodes[at], codes, encoded[feature, point])) << point


@inlined
def _next(node: Any, at: int, codes: Ints, row: Floats) -> int:
    return child(node, at, goes_left(node, codes, row[index(node["feature"])]))


@inlined
def _book(values: Floats, leaf: int, own: int, points: int, steps: Floats, start: int) -> None:
    edges = points ^ (points << 1)
    while edges:
        rise = index(start + trailing_zeros(edges))
        edges &= edges - 1
        fall = index(start + trailing_zeros(edges))
        edges &= edges - 1
        for output in range(values.shape[1]):
            change = values[index(leaf), output] - values[index(own), output]
            steps[output, rise] += change
            steps[output, fall] -= change


@inlined
def _follow(
    trees: _Trees, waiting: Ints, at: int, start: int, points: int, row: Floats, own: int, steps: Floats
) -> None:
    """Take some points of the column that begins at `start` from a node to their leaves."""
    count = 0
    while True:
        node = trees.nodes[index(at)]
        if trees.starts[index(at)] == start:
            left = points & trees.going_left[index(at)]
            waiting[index(count), 0], waiting[index(count), 1] = node["right"], points ^ left
            count += (left != 0) & (left != points)
            at = child(node, at, left != 0)
            points = left if left else points
        elif node["feature"] >= 0:
            at = _next(node, at, trees.codes, row)
        else:
            _book(trees.values, at, own, points, steps, start)
            if not count:
                return
            count -= 1
            at, points = waiting[index(count), 0], waiting[index(count), 1]


@inlined
def _walk(
    trees: _Trees, room: _Room, grids: Ints, root: int, rows: Floats, raw: Floats, steps: Floats
) -> None:
    nodes, path, following = trees.nodes, room.path, room.following
    for position in range(len(rows)):
        row, own_steps = rows[position], steps[min(position, len(steps) - 1)]
        own, depth = root, 0
        while nodes[index(own)]["feature"] >= 0:
            start = max(0, trees.starts[index(own)])
            path[index(depth)], following[index(start)] = own, grids[index(start)]
            depth += 1
            own = _next(nodes[index(own)], own, trees.codes, row)
        path[index(depth)] = own
        for output in range(trees.values.shape[1]):
            raw[position, output] += trees.values[index(own), output]
        for level in range(depth):
            at = path[index(level)]
            start = trees.starts[index(at)]
            if start < 0:
                continue
            went_left = path[index(level + 1)] == at + 1
            same_way = trees.going_left[index(at)] ^ (np.int64(went_left) - 1)
            leaving = following[index(start)] & ~same_way
            following[index(start)] &= same_way
            if leaving:
                other = child(nodes[index(at)], at, not went_left)
                _follow(trees, room.waiting, other, start, leaving, row, own, own_steps)


@kernel
def add_steps(
    nodes: Array,
    codes: Ints,
    roots: Ints,
    first_outputs: Ints,
    values: Floats,
    starts: Ints,
    going_left: Ints,
    grids: Ints,
    deepest: int,
    rows: Floats,
    raw: Floats,
    steps: Floats,
) -> None:
    """Add the rows' own outputs to `raw`, and their changes to `steps`, which is (rows, outputs, places).

    `starts` has the first place of each split's column, or -1 if that is not asked for, and `grids` has
    at that place the mask of all the column's points. With one row in `steps`, all rows add to it.
    """
    trees = _Trees(nodes, codes, values, starts, going_left)
    room = _Room(np.empty(deepest + 1, np.int64), np.empty((deepest + 2, 2), np.int64), grids.copy())
    for tree, first in enumerate(first_outputs):
        _walk(trees, room, grids, roots[tree], rows, raw[:, first:], steps[:, first:])


@kernel
def run_up(steps: Floats, raw: Floats) -> None:
    """Turn each row's steps into its outputs at every place."""
    for row in range(steps.shape[0]):
        for output in range(steps.shape[1]):
            line, change = steps[row, output], 0.0
            for place in range(len(line)):
                change += line[place]
                line[place] = raw[row, output] + change
