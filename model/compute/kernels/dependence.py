"""Every column's partial dependence in one walk down each tree.

A set of one column's grid points is a mask of bits. At each split on a row's own path, the points that
would go the other way are followed to their leaves, with all other columns as the row has them. Each
leaf is booked as steps in a difference array, whose running sum is the change in the row's output.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.compute.kernels.compiling import inlined, kernel
from sapwood.model.compute.kernels.routing import child, goes_left, index

_ALL = -1
trailing_zeros: Any = numbers.trailing_zeros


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

    `starts` has the first place of each node's column, or -1 if that is not asked for, and `grids` has
    at that place the mask of all the column's points. With one row in `steps`, all rows add to it.
    """
    path, waiting = np.empty(deepest + 1, np.int64), np.empty((deepest + 2, 2), np.int64)
    following = np.full(len(grids), _ALL)  # the points that have kept to the row's own path so far
    for tree in range(len(first_outputs)):
        first = first_outputs[tree]
        for position in range(len(rows)):
            row, own_steps = rows[position], steps[min(position, len(steps) - 1), first:]
            own, depth = roots[tree], 0
            while nodes[index(own)]["feature"] >= 0:
                path[index(depth)] = own
                depth += 1
                own = _next(nodes[index(own)], own, codes, row)
            path[index(depth)] = own
            for output in range(values.shape[1]):
                raw[position, index(first + output)] += values[index(own), output]

            for level in range(depth):
                at = path[index(level)]
                start = starts[index(at)]
                if start < 0:
                    continue
                went_left = path[index(level + 1)] == at + 1
                same_way = going_left[index(at)] ^ (np.int64(went_left) - 1)
                points = following[index(start)] & ~same_way & grids[index(start)]
                following[index(start)] &= same_way
                at, count = child(nodes[index(at)], at, not went_left), 0
                while points:
                    node = nodes[index(at)]
                    if node["feature"] < 0:
                        _book(values, at, own, points, own_steps, start)
                        if not count:
                            break
                        count -= 1
                        at, points = waiting[index(count), 0], waiting[index(count), 1]
                    elif starts[index(at)] != start:
                        at = _next(node, at, codes, row)
                    else:
                        left = points & going_left[index(at)]
                        waiting[index(count), 0], waiting[index(count), 1] = node["right"], points ^ left
                        count += (left != 0) & (left != points)
                        at = child(node, at, left != 0)
                        points = left if left else points
            for level in range(depth):
                following[index(max(0, starts[index(path[index(level)])]))] = _ALL
