"""One tree of XGBoost's JSON or UBJSON."""

from collections.abc import Sequence

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.assembly import binary_tree, with_mean_outputs
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import Fields, as_integers
from sapwood.model.tree.features import Feature
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree


def float32(values: Floats) -> Floats:
    """JSON holds the shortest text of each float32, which is another number as a float64."""
    return values.astype(np.float32).astype(float)


def read_tree(saved: Fields, features: Sequence[Feature], first_output: int, scale: float) -> Tree:
    left = saved.integers("left_children")
    right = saved.integers("right_children", len(left))
    feature = saved.integers("split_indices", len(left))
    conditions = float32(saved.floats("split_conditions", len(left)))
    missing_left = saved.integers("default_left", len(left)) > 0
    output = _outputs(saved, conditions, np.where(left < 0, right, 0))
    categories: list[tuple[int, ...] | None] = [None] * len(left)
    for node, codes in _category_sets(saved, len(left)):
        if left[node] < 0:
            continue
        require(0 <= feature[node] < len(features), "a split is on a feature that the model does not have")
        labels = features[feature[node]].labels
        limit = limits.CATEGORY_CODE if labels is None else len(labels)
        categories[node] = tuple(code for code in codes.tolist() if 0 <= code < limit)
        # XGBoost sends the listed categories right, and Sapwood left.
        left[node], right[node] = right[node], left[node]
        missing_left[node] = not missing_left[node]
    cover = float32(saved.floats("sum_hessian"))
    columns = {
        "feature": feature,
        "threshold": np.nextafter(conditions.astype(np.float32), np.float32(-np.inf)),
        "categories": categories,
        "missing_left": missing_left,
        "weight": cover,
        "cover": cover,
        "gain": float32(saved.floats("loss_changes")),
        "output": output * scale,
    }
    return with_mean_outputs(binary_tree(Statistics.GAINS, left, right, columns, first_output))


def _outputs(saved: Fields, conditions: Floats, leaf_rows: Ints) -> Floats:
    width = saved.fields("tree_param").integer("size_leaf_vector", 1)
    if width <= 1:
        return conditions[:, None]
    if "leaf_weights" not in saved or "sum_hessian" not in saved:
        raise SapwoodError("This multi-output model stores no gains. Save it with XGBoost 3.2 or later.")
    weights = float32(saved.floats("leaf_weights"))
    require(len(weights) and len(weights) % width == 0, "a tree's values do not match its outputs")
    limits.require_within(len(conditions) * width, limits.NODE_FIGURES, "figures")
    rows = as_integers(leaf_rows, "a tree's list of leaves", below=len(weights) // width)
    return weights.reshape(-1, width)[rows]


def _category_sets(saved: Fields, node_count: int) -> list[tuple[int, Ints]]:
    if not len(saved.sequence("categories_nodes", default=())):
        return []
    nodes = saved.integers("categories_nodes", below=node_count).tolist()
    codes = saved.integers("categories")
    starts = saved.integers("categories_segments", len(nodes), below=len(codes) + 1)
    sizes = saved.integers("categories_sizes", len(nodes), below=len(codes) + 1)
    require(sizes.sum() <= len(codes), "a tree's sets of categories overlap")
    return [
        (node, codes[start : start + size]) for node, start, size in zip(nodes, starts, sizes, strict=True)
    ]
