"""SHAP interactions, booked as `shapley` walks a tree.

The interaction of two features is half the integral of the second derivative in both their chances. What
a split gives its own feature is proportional to `reach`, and the slope of `reach` in the chance of another
feature above is `reach` times

    h(t) = (o / g(t) − 1) / (1 − t),

where g is that feature's, and o is 1 if the row took all the edges on it, and otherwise 0.
"""

from typing import Any, NamedTuple

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.compute.kernels.compiling import inlined, kernel

GROUP = 4  # points that one loop over the rows takes together


class Pairs(NamedTuple):
    """Where interactions are booked, and room to work them out."""

    column_of: Ints  # for each feature. Features of one column are no pair.
    slots: Ints  # (columns, columns): the row of `booked`, or -1; with a `focus`, just that column's row
    focus: int  # the one column whose pairs are wanted, or -1
    booked: Floats  # (slots, rows)
    terms: Floats  # (points, rows), in whole groups, and last their sum
    over_g: Floats  # (levels, points), of the feature on the edge into a level


@kernel
def mark_pairs(nodes: Array, depths: Ints, column_of: Ints, met: Ints) -> None:
    """Set `met` for the columns that share a path, the lower one first."""
    path = np.empty(depths.max() + 1, np.int64)
    for at in range(len(nodes)):
        if nodes[at]["feature"] >= 0:
            column = path[depths[at]] = column_of[nodes[at]["player"]]
            for level in range(depths[at]):
                if path[level] != column:
                    met[min(column, path[level]), max(column, path[level])] = 1


@inlined
def note_edge(pairs: Any, level: int, z: float, points: Floats) -> None:
    for q in range(len(points)):
        pairs.over_g[level, q] = 1 / ((1 - points[q]) * z + points[q])


@inlined
def _slot(pairs: Any, column: int, other: int) -> int:
    if pairs.focus < 0:
        return int(pairs.slots[column, other])
    if column == pairs.focus:
        return int(pairs.slots[0, other])
    return int(pairs.slots[0, column]) if other == pairs.focus else -1


@inlined
def _fill_terms(nodes: Array, path: Any, pairs: Any, level: int, points: Floats, weights: Floats) -> None:
    at, z = path.steps[level]["at"], path.steps[path.steps[level]["earlier"]]["z"]
    left_splits, right_splits = nodes[at + 1]["feature"] >= 0, nodes[nodes[at]["right"]]["feature"] >= 0
    pull, total = path.pull[level], pairs.terms[len(pairs.terms) - 1]
    for row in range(len(pull)):
        total[row] = 0.0
    for q in range(len(points)):
        scale = weights[q] * z * path.over_g[level, q] ** 2 / (2 * (1 - points[q]))
        left, right = path.expected[level, 0, q * left_splits], path.expected[level, 1, q * right_splits]
        reach, terms = path.reach[level, q], pairs.terms[q]
        for row in range(len(pull)):
            term = reach[row] * (left[row] - right[row]) * (scale * pull[row])
            terms[row] = term
            total[row] += term


@inlined
def _add_group(pairs: Any, level: int, first: int, count: int, follows: Any, booked: Floats) -> None:
    over_g, terms = pairs.over_g[level], pairs.terms
    a, b = over_g[first], over_g[first + 1] * (first + 1 < count)
    c, d = over_g[first + 2] * (first + 2 < count), over_g[first + 3] * (first + 3 < count)
    ta, tb, tc, td = terms[first], terms[first + 1], terms[first + 2], terms[first + 3]
    total, once = terms[len(terms) - 1], 1.0 if first == 0 else 0.0
    for row in range(len(booked)):
        followed = a * ta[row] + b * tb[row] + c * tc[row] + d * td[row]
        booked[row] += (followed if follows[row] else 0.0) - once * total[row]


@inlined
def book_pairs(nodes: Array, path: Any, pairs: Any, level: int, points: Floats, weights: Floats) -> None:
    """Pair the split in hand with each feature above it."""
    column, is_filled = pairs.column_of[nodes[path.steps[level]["at"]]["player"]], False
    for above in range(1, level + 1):
        feature = nodes[path.steps[above - 1]["at"]]["player"]
        slot = _slot(pairs, column, pairs.column_of[feature])
        if path.latest[feature] != above or slot < 0:
            continue
        if not is_filled:
            _fill_terms(nodes, path, pairs, level, points, weights)
            is_filled = True
        for first in range(0, len(points), GROUP):
            _add_group(pairs, above, first, len(points), path.follows[above], pairs.booked[slot])
