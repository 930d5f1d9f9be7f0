"""Exact path-dependent SHAP values, by Gauss-Legendre quadrature in one depth-first pass.

For a feature on a path, z is the product of the weight ratios at its nodes, and o is 1 if the row takes
them all. With g(t) = (1 − t) z + t o, a leaf of value v gives feature i  v (o − z) ∫ Π g over the others.
Going down, `product` gathers Π g; coming up, `below` gathers Σ v Π g, and each edge books its change in
h = (o − z) / g. Every row visits the same nodes, so the innermost loops run over rows without branches.
"""

import numpy as np

from sapwood.model.arrays import Array, Floats, Ints
from sapwood.model.kernels.compiling import kernel
from sapwood.model.kernels.routing import goes_left, index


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
                path[length] = nodes[at]["feature"]
                distinct += uses[path[length]] == 0
                uses[path[length]] += 1
                length += 1
                most[tree] = max(most[tree], distinct)
    return most


@kernel
def add_shap(
    nodes: Array,
    codes: Ints,
    depths: Ints,
    ratios: Floats,
    values: Floats,
    roots: Ints,
    stops: Ints,
    counts: Ints,
    quadrature: Floats,
    deepest: int,
    columns: Floats,
    phi: Floats,
) -> None:
    """Add to `phi`, which like `columns` is (features, rows), for one output of the trees given.

    `quadrature[n]` holds the points and weights for n points, and `counts` each tree's n.
    """
    rows, most = columns.shape[1], quadrature.shape[2]
    product, below = np.empty((deepest + 1, most, rows)), np.empty((deepest + 1, most, rows))
    passes, left = np.ones((deepest + 1, rows)), np.empty((deepest + 1, rows))
    z, booked = np.ones(deepest + 1), np.empty((deepest + 1, most, 2))
    split_on, earlier = np.empty(deepest + 1, np.int64), np.empty(deepest + 1, np.int64)
    latest = np.zeros(len(columns), np.int64)
    product[0] = 1
    for tree in range(len(roots)):
        points, level = counts[tree], 0
        for at in range(roots[tree], stops[tree] + 1):
            depth = depths[at] if at < stops[tree] else 1
            while level >= max(1, depth):
                feature, old = index(split_on[level - 1]), index(earlier[level])
                here, up = index(level), index(level - 1)
                for q in range(points):
                    taken, turned = booked[here, q, 0], booked[here, q, 1]
                    for row in range(rows):
                        total = below[here, q, row]
                        phi[feature, row] += total * (passes[here, row] * taken + passes[old, row] * turned)
                        below[up, q, row] += total
                latest[feature] = old
                level -= 1
            if at == stops[tree]:
                break
            node, here = nodes[at], index(depth)
            if depth:
                up = index(depth - 1)
                feature = index(split_on[up])
                old = earlier[here] = index(latest[feature])
                side, ratio = 1.0 if depths[at - 1] < depth else 0.0, ratios[at]
                z[here] = z[old] * ratio
                is_leaf = node["feature"] < 0
                if is_leaf and values[at] == 0:
                    continue
                for row in range(rows):
                    passes[here, row] = passes[old, row] * (left[up, row] == side)
                for q in range(points):
                    t, weight = quadrature[points, 0, q], quadrature[points, 1, q]
                    g_new, over_old = (1 - t) * z[here] + t, 1 / ((1 - t) * z[old] + t)
                    on_path, strays = t * over_old, (1 - t) * z[here] * over_old - ratio
                    h_off = -1 / (1 - t)
                    taken, turned = (
                        weight * ((1 - z[here]) / g_new - h_off),
                        weight * (h_off - (1 - z[old]) * over_old),
                    )
                    if is_leaf:
                        value = values[at]
                        for row in range(rows):
                            new, before = passes[here, row], passes[old, row]
                            total = value * product[up, q, row] * (ratio + before * strays + new * on_path)
                            phi[feature, row] += total * (new * taken + before * turned)
                            below[up, q, row] += total
                        continue
                    booked[here, q, 0], booked[here, q, 1] = taken, turned
                    for row in range(rows):
                        factor = ratio + passes[old, row] * strays + passes[here, row] * on_path
                        product[here, q, row], below[here, q, row] = product[up, q, row] * factor, 0.0
                if is_leaf:
                    continue
                latest[feature], level = depth, depth
            elif node["feature"] < 0:
                continue
            else:
                below[0] = 0
            split_on[here] = node["feature"]
            for row in range(rows):
                left[here, row] = goes_left(node, codes, columns[index(node["feature"]), row])
