"""CatBoost's trees: symmetric ones, and the nested ones of the other grow policies."""

from dataclasses import replace

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, ratio
from sapwood.model.formats.assembly import binary_tree, with_mean_outputs
from sapwood.model.formats.catboost.features import SplitList
from sapwood.model.formats.catboost.saved import NestedTree, SymmetricTree
from sapwood.model.formats.containers.damage import require
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree


def _change(weights: tuple[Floats, Floats], values: tuple[Floats, Floats]) -> Floats:
    distance = ((values[0] - values[1]) ** 2).sum(axis=-1)
    change: Floats = ratio(weights[0] * weights[1], weights[0] + weights[1]) * distance
    return change


def _conditions(listed: SplitList, numbers: Ints, left: Ints) -> dict[str, Array]:
    """For every node, given the numbers of those that split."""
    require(((numbers >= 0) & (numbers < len(listed.feature))).all(), "a split's number is out of range")
    columns = {}
    for name, values in listed._asdict().items():
        columns[name] = np.zeros(len(left), values.dtype)
        columns[name][left >= 0] = values[numbers]
    return columns


def symmetric_tree(saved: SymmetricTree, listed: SplitList, scale: float) -> Tree:
    """The last split goes at the root, which puts the leaves in the file's order."""
    splits, weights, values = saved.splits[::-1], saved.weights, saved.values
    require(len(weights) == 2 ** len(splits), "a tree has the wrong number of leaves")
    require(len(values) and len(values) % len(weights) == 0, "a tree's values do not match its leaves")
    values = values.reshape(len(weights), -1) * scale
    gains = []
    for level in range(len(splits)):
        weight = weights.reshape(2**level, 2, -1)
        value = values.reshape(2**level, 2, -1, values.shape[1])
        gains.append(_change((weight[:, 0], weight[:, 1]), (value[:, 0], value[:, 1])).sum(axis=1))
    inner = len(weights) - 1
    widths = 2 ** np.arange(len(splits))
    left = np.append(2 * np.arange(inner) + 1, np.full(len(weights), -1))
    columns = {
        **_conditions(listed, np.repeat(splits, widths), left),
        "weight": np.append(np.zeros(inner), weights),
        "gain": np.concatenate([*gains, np.zeros(len(weights))]),
        "output": np.vstack([np.zeros((inner, values.shape[1])), values]),
    }
    return with_mean_outputs(binary_tree(Statistics.GAINS, left, left + 1, columns))


def nested_tree(saved: NestedTree, listed: SplitList, scale: float) -> Tree:
    left = saved.left
    columns = {
        **_conditions(listed, saved.splits[left >= 0], left),
        "weight": saved.weights,
        "output": saved.values * scale,
    }
    return _with_gains(with_mean_outputs(binary_tree(Statistics.GAINS, left, left + 1, columns)))


def _with_gains(tree: Tree) -> Tree:
    first = tree.shape.splits + 1
    second = tree.shape.end[first]
    gain = np.full(len(tree), np.nan)
    gain[tree.shape.splits] = _change(
        (tree.weight[first], tree.weight[second]), (tree.output[first], tree.output[second])
    )
    return replace(tree, gain=gain)
