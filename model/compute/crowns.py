"""The crown of a tree: its busiest threshold splits, as many as leave exits that a byte can number.

Rows pass through a crown without walking. Each value becomes its rank among the model's thresholds, one
byte a row, and each split in turn moves the rows that stand on it, dozens in one instruction.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, Mask, ratio
from sapwood.model.tree.tree import Tree

BAND = 255  # thresholds that the ranks in a byte tell apart
MOST_SPLITS = 255
# A row carries the number of the first exit below it, which changes only when it goes right.
SPLIT = np.dtype([("lane", np.int32), ("cut", np.uint8), ("here", np.uint8), ("right", np.uint8)], align=True)
# One byte for each row: its rank in a band of a feature's thresholds. A feature's lanes are adjacent.
LANE = np.dtype([("feature", np.int32), ("first_rank", np.int32), ("if_missing", np.int32)])
_RANK_STEPS_A_WALKED_STEP = 3  # in time


class Crowns(NamedTuple):
    """Each `..._starts` says where a tree's or a feature's run begins, and ends with the total."""

    splits: Array  # in preorder
    split_starts: Ints
    exits: Ints  # the packed nodes just below the crowns
    exit_starts: Ints
    exit_values: Floats
    is_whole: Mask  # whether all of a tree's exits are leaves
    lanes: Array
    thresholds: Floats  # sorted, and padded with infinity to one less than a power of two
    threshold_starts: Ints


def crowns_of(trees: Sequence[Tree], nodes: Array, roots: Ints, values: Floats) -> Crowns:
    """For two-way trees, with their packed nodes and values."""
    splits = np.concatenate([root + _top_splits(tree) for tree, root in zip(trees, roots, strict=False)])
    rights = nodes["right"][splits]
    is_exit = np.zeros(len(nodes), bool)
    is_exit[np.concatenate([roots[:-1], splits + 1, rights])] = True
    is_exit[splits] = False
    exits = np.flatnonzero(is_exit)
    split_starts, exit_starts = np.searchsorted(splits, roots), np.searchsorted(exits, roots)
    first_exit = np.repeat(exit_starts[:-1], np.diff(split_starts))

    features = nodes["feature"][splits]
    ranks, thresholds, threshold_starts = _ranked(features, nodes["threshold"][splits])
    wanted = np.empty(len(splits), LANE)
    wanted["feature"], wanted["first_rank"] = features, ranks // BAND * BAND
    wanted["if_missing"] = np.where(nodes["missing_left"][splits], 0, BAND)
    keys = (threshold_starts[features] + wanted["first_rank"]) * 2 + nodes["missing_left"][splits]
    _, firsts, lane_of = np.unique(keys, return_index=True, return_inverse=True)

    records = np.zeros(len(splits), SPLIT)
    records["lane"], records["cut"] = lane_of, ranks % BAND
    records["here"] = np.searchsorted(exits, splits) - first_exit
    records["right"] = np.searchsorted(exits, rights) - first_exit
    is_whole = np.diff(split_starts) == np.diff(roots) // 2
    return Crowns(
        records,
        split_starts,
        exits,
        exit_starts,
        values[exits],
        is_whole,
        wanted[firsts],
        thresholds,
        threshold_starts,
    )


def saves_time(crowns: Crowns) -> bool:
    """With few trees for its columns, a model is walked sooner than its rows are ranked."""
    rank_steps = np.log2(np.diff(crowns.threshold_starts) + 1).sum()
    return bool(rank_steps < _RANK_STEPS_A_WALKED_STEP * np.log2(np.diff(crowns.exit_starts)).sum())


def _top_splits(tree: Tree) -> Ints:
    """Those that the most training rows pass. A split on categories ends a crown."""
    splits, end = tree.shape.splits, tree.shape.end
    listed = splits[np.isnan(tree.threshold[splits])]
    if len(listed):
        opened, closed = (np.bincount(each, minlength=len(tree) + 1) for each in (listed, end[listed]))
        splits = splits[np.cumsum(opened - closed)[splits] == 0]
    if len(splits) <= MOST_SPLITS:
        return splits
    # Whole numbers above zero, so that whatever figures a tree states, a split outweighs its children.
    held = np.where((tree.feature < 0) & np.isfinite(tree.weight), tree.weight, 0).clip(0)
    before = np.cumsum(np.append(0, 1 + (ratio(held, held.max()) * 2**30).astype(np.int64)))
    return np.sort(splits[np.argpartition(before[splits] - before[end[splits]], MOST_SPLITS)[:MOST_SPLITS]])


def _ranked(features: Ints, thresholds: Floats) -> tuple[Ints, Floats, Ints]:
    """Each threshold's rank among those of its feature, and `Crowns.thresholds` with their starts."""
    distinct, places = np.unique(thresholds, return_inverse=True)
    span = max(1, len(distinct))
    pairs, pair_of = np.unique(features.astype(np.int64) * span + places, return_inverse=True)
    owners = pairs // span
    ranks = np.arange(len(pairs)) - np.searchsorted(owners, owners)
    sizes = 2 ** np.ceil(np.log2(np.bincount(owners) + 1)).astype(np.int64) - 1
    starts = np.concatenate([[0], np.cumsum(sizes)])
    padded = np.full(starts[-1], np.inf)
    padded[starts[owners] + ranks] = distinct[pairs % span]
    return ranks[pair_of], padded, starts
