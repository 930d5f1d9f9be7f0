"""Exact path-dependent SHAP values, by Gauss-Legendre quadrature in one depth-first pass.

A Shapley value is an integral over t from 0 to 1: let each feature be known with chance t, and take the
slope of the expected prediction in that feature's chance. At a split whose left child holds a share r of
the weight, a row then goes left with chance

    p(t) = r + pull · t / g(t),    whose slope is  pull · z / g(t)²,    where  g(t) = (1 − t) z + t.

z is the product of the shares at the earlier splits on the same feature. `pull` is 1 − r if the row
itself goes left, −r if it goes right, and 0 if it left this path at one of those earlier splits.
The split gives its feature  ∫ reach · slope · (left child's expectation − right child's).

Going down gathers `reach`, and coming up gathers `expected`. Every row visits the same nodes, so the
innermost loops run over rows without branches.
"""

from typing import NamedTuple

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, Mask, aligned
from sapwood.model.compute.kernels.compiling import inlined, kernel
from sapwood.model.compute.kernels.pairs import Pairs, book_pairs, note_edge
from sapwood.model.compute.kernels.routing import mark_left

# `earlier` is the level just below the last split above on the same feature, or 0 if there is none.
_STEP = np.dtype([("at", np.int64), ("earlier", np.int64), ("children_done", np.int64), ("z", np.float64)])


class _Trees(NamedTuple):
    nodes: Array
    codes: Ints
    shares: Floats
    values: Floats


class _Path(NamedTuple):
    """From the root to the split in hand. The first axis is the level, and the last the row."""

    steps: Array
    follows: Mask  # whether the row takes the edge into this level, and those above on its feature
    left: Mask
    pull: Floats
    over_g: Floats  # (levels, points)
    reach: Floats  # (levels, points, rows)
    expected: Floats  # (levels, sides, points, rows), of the children. A leaf fills its first point only.
    latest: Array  # for each feature, what `earlier` would be now


def new_path(deepest: int, points: int, features: int, rows: int) -> _Path:
    levels = deepest + 1
    path = _Path(
        np.zeros(levels, _STEP),
        aligned((levels, rows), bool),
        aligned((levels, rows), bool),
        aligned((levels, rows)),
        np.empty((levels, points)),
        aligned((levels, points, rows)),
        aligned((levels, 2, points, rows)),
        np.zeros(features, np.int64),
    )
    path.reach[0] = path.follows[0] = path.steps["z"][0] = 1
    return path


@kernel
def most_features_on_a_path(nodes: Array, depths: Ints, roots: Ints, features: int) -> Ints:
    most, uses = np.zeros(len(roots) - 1, np.int64), np.zeros(features, np.int64)
    path = np.empty(len(nodes), np.int64)
    for tree in range(len(most)):
        length = distinct = 0
        for at in range(roots[tree], roots[tree + 1] + 1):
            while length > (depths[at] if at < roots[tree + 1] else 0):
                length -= 1
                uses[path[length]] -= 1
                distinct -= uses[path[length]] == 0
            if at < roots[tree + 1] and nodes[at]["feature"] >= 0:
                path[length] = nodes[at]["player"]
                distinct += uses[path[length]] == 0
                uses[path[length]] += 1
                length += 1
                most[tree] = max(most[tree], distinct)
    return most


@kernel
def expected_values(nodes: Array, shares: Floats, values: Floats) -> Floats:
    """What each node gives when no feature is known. `shares` are those of the left children."""
    expected = values.copy()
    for at in range(len(nodes) - 1, -1, -1):
        for output in range(values.shape[1] if nodes[at]["feature"] >= 0 else 0):
            right = expected[nodes[at]["right"], output]
            expected[at, output] = right + shares[at] * (expected[at + 1, output] - right)
    return expected


@inlined
def _enter(trees: _Trees, path: _Path, level: int, points: Floats, columns: Floats) -> None:
    step = path.steps[level]
    node, share = trees.nodes[step["at"]], trees.shares[step["at"]]
    player = node["player"]
    step["earlier"], path.latest[player] = path.latest[player], level + 1
    follows, left, pull = path.follows[step["earlier"]], path.left[level], path.pull[level]
    mark_left(node, trees.codes, columns[node["feature"]], left)
    for row in range(len(pull)):
        pull[row] = (left[row] - share) * follows[row]
    for q in range(len(points)):
        path.over_g[level, q] = 1 / ((1 - points[q]) * path.steps[step["earlier"]]["z"] + points[q])


@inlined
def _descend(path: _Path, level: int, points: Floats, child: int, share: float, to_right: bool) -> None:
    earlier, step, pull = path.steps[level]["earlier"], path.steps[level + 1], path.pull[level]
    step["at"], step["children_done"], step["z"] = child, 0, path.steps[earlier]["z"] * share
    follows, followed, left = path.follows[level + 1], path.follows[earlier], path.left[level]
    for row in range(len(pull)):
        follows[row] = followed[row] & (left[row] ^ to_right)
    for q in range(len(points)):
        sway = (-1 if to_right else 1) * points[q] * path.over_g[level, q]
        above, below = path.reach[level, q], path.reach[level + 1, q]
        for row in range(len(pull)):
            below[row] = above[row] * (share + sway * pull[row])


@inlined
def _leave(trees: _Trees, path: _Path, level: int, points: Floats, weights: Floats, phi: Floats) -> None:
    step, pull = path.steps[level], path.pull[level]
    at, z = step["at"], path.steps[step["earlier"]]["z"]
    node, share = trees.nodes[at], trees.shares[at]
    left_splits, right_splits = (
        trees.nodes[at + 1]["feature"] >= 0,
        trees.nodes[node["right"]]["feature"] >= 0,
    )
    # The root's expectation is not needed, and goes to the spare last level.
    result = path.expected[level - 1, int(path.steps[level - 1]["children_done"] == 2)]
    booked, path.latest[node["player"]] = phi[node["player"]], step["earlier"]
    for q in range(len(points)):
        sway, slope = points[q] * path.over_g[level, q], weights[q] * z * path.over_g[level, q] ** 2
        left, right = path.expected[level, 0, q * left_splits], path.expected[level, 1, q * right_splits]
        reach, expected = path.reach[level, q], result[q]
        for row in range(len(pull)):
            gap = left[row] - right[row]
            booked[row] += reach[row] * gap * (slope * pull[row])
            expected[row] = right[row] + gap * (share + sway * pull[row])


@inlined
def _walk(
    trees: _Trees,
    path: _Path,
    root: int,
    points: Floats,
    weights: Floats,
    columns: Floats,
    phi: Floats,
    pairs: Pairs | None,
) -> None:
    level = 0 if trees.nodes[root]["feature"] >= 0 else -1
    path.steps[0]["at"], path.steps[0]["children_done"] = root, 0
    while level >= 0:
        step = path.steps[level]
        at, side = step["at"], step["children_done"]
        if side == 0:
            _enter(trees, path, level, points, columns)
            if pairs is not None:
                note_edge(pairs, level, step["z"], points)
        elif side == 2:
            if pairs is not None:
                book_pairs(trees.nodes, path, pairs, level, points, weights)
            _leave(trees, path, level, points, weights, phi)
            level -= 1
            continue
        step["children_done"] = side + 1
        child, share = trees.nodes[at]["right"] if side else at + 1, trees.shares[at]
        if trees.nodes[child]["feature"] >= 0:
            _descend(path, level, points, child, 1 - share if side else share, side == 1)
            level += 1
        else:
            path.expected[level, side, 0] = trees.values[child]


@kernel
def add_shap(
    nodes: Array,
    codes: Ints,
    shares: Floats,
    values: Floats,
    roots: Ints,
    counts: Ints,
    quadrature: Floats,
    path: _Path,
    columns: Floats,
    phi: Floats,
    pairs: Pairs | None,
) -> None:
    """Add to `phi`, which like `columns` is (features, rows), for one output of the trees given.

    `quadrature[n]` holds the points and weights for n points, and `counts` each tree's n.
    Interactions are booked too if there are `pairs`; without them that code is not even compiled.
    """
    for tree in range(len(roots)):
        points, weights = quadrature[counts[tree], 0, : counts[tree]], quadrature[counts[tree], 1]
        _walk(_Trees(nodes, codes, shares, values), path, roots[tree], points, weights, columns, phi, pairs)
