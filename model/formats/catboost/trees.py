"""The trees in CatBoost's JSON: symmetric ones, and the nested ones of the other grow policies."""

from dataclasses import replace

import numpy as np

from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.formats.assembly import binary_tree, with_mean_outputs
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import Fields, as_fields
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree


def _change(weights: tuple[Floats, Floats], values: tuple[Floats, Floats]) -> Floats:
    distance = ((values[0] - values[1]) ** 2).sum(axis=-1)
    change: Floats = ratio(weights[0] * weights[1], weights[0] + weights[1]) * distance
    return change


def symmetric_tree(saved: Fields, scale: float) -> Tree:
    """The last split goes at the root, which puts the leaves in the file's order."""
    splits = [as_fields(split, "a split") for split in reversed(saved.sequence("splits", default=()))]
    weights, values = saved.floats("leaf_weights"), saved.floats("leaf_values")
    require(len(weights) == 2 ** len(splits), "a tree has the wrong number of leaves")
    require(len(values) and len(values) % len(weights) == 0, "a tree's values do not match its leaves")
    values = values.reshape(len(weights), -1) * scale
    gains = []
    for level in range(len(splits)):
        weight = weights.reshape(2**level, 2, -1)
        value = values.reshape(2**level, 2, -1, values.shape[1])
        gains.append(_change((weight[:, 0], weight[:, 1]), (value[:, 0], value[:, 1])).sum(axis=1))
    inner = len(weights) - 1
    widths = 2 ** np.arange(len(splits) + 1)
    left = np.append(2 * np.arange(inner) + 1, np.full(len(weights), -1))
    features = [split.integer("float_feature_index") for split in splits]
    borders = [split.number("border") for split in splits]
    columns = {
        "feature": np.repeat([*features, -1], widths),
        "threshold": np.repeat(np.array([*borders, 0], np.float32), widths),
        "weight": np.append(np.zeros(inner), weights),
        "gain": np.concatenate([*gains, np.zeros(len(weights))]),
        "output": np.vstack([np.zeros((inner, values.shape[1])), values]),
    }
    return with_mean_outputs(binary_tree(Statistics.GAINS, left, left + 1, columns))


def nested_tree(root: Fields, scale: float) -> Tree:
    nodes = [root]
    first_children, features, borders, weights = [], [], [], []
    leaf_values = {}
    for position, node in enumerate(nodes):  # grows as it is walked
        if "split" in node:
            first_children.append(len(nodes))
            features.append(node.fields("split").integer("float_feature_index"))
            borders.append(node.fields("split").number("border"))
            weights.append(0.0)
            nodes += [node.fields("left"), node.fields("right")]
        else:
            first_children.append(-1)
            features.append(-1)
            borders.append(0.0)
            weights.append(node.number("weight", 0))
            leaf_values[position] = _leaf_values(node)
    widths = set(map(len, leaf_values.values()))
    require(len(widths) == 1 and 0 not in widths, "a tree's leaves differ in their number of values")
    output = np.zeros((len(nodes), widths.pop()))
    output[list(leaf_values)] = list(leaf_values.values())
    left = np.array(first_children)
    columns = {
        "feature": features,
        "threshold": np.array(borders, np.float32),
        "weight": weights,
        "output": output * scale,
    }
    return _with_gains(with_mean_outputs(binary_tree(Statistics.GAINS, left, left + 1, columns)))


def _leaf_values(leaf: Fields) -> Floats:
    if isinstance(leaf.value("value"), list):
        return leaf.floats("value")
    return np.array([leaf.number("value")])


def _with_gains(tree: Tree) -> Tree:
    first = tree.shape.splits + 1
    second = tree.shape.end[first]
    gain = np.full(len(tree), np.nan)
    gain[tree.shape.splits] = _change(
        (tree.weight[first], tree.weight[second]), (tree.output[first], tree.output[second])
    )
    return replace(tree, gain=gain)
