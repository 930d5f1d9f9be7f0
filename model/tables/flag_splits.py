"""What the trees show of whether a flag is one of a variable's dummies, of which a row has at most one."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from sapwood.model.common.arrays import Ints, Mask, ratio
from sapwood.model.tree.tree import Tree


@dataclass
class FlagSplits:
    overlaps: bool = False  # some training row had both the flag and another of the dummies
    missed: float = 0.0  # how many splits would show that, were the flag independent of the others
    least_share: float = 0.0  # of the training rows, that had the flag


def flag_splits(
    trees: Sequence[Tree], flags: Collection[int], dummies: Collection[int]
) -> dict[int, FlagSplits]:
    """For each of the `flags`, which are among the `dummies`. All are positions of features."""
    found = {flag: FlagSplits() for flag in flags}
    uses: Counter[int] = Counter()
    room: Counter[int] = Counter()  # splits where the dummy is 1
    all_splits = 0
    for tree in trees:
        splits, ones = _splits_on(tree, dummies)
        features, ends = tree.feature[splits], tree.shape.end
        for flag in found.keys() & set(features.tolist()):
            own, each = features == flag, found[flag]
            share = ratio(tree.weight[ones[own]].sum(), tree.weight[0])
            each.least_share = max(each.least_share, float(share))
            for above, below in ((own, ~own), (~own, own)):
                each.overlaps |= _within(splits[below], ones[above], ends) > 0
                nested = np.searchsorted(splits[below], ends[splits[above]])
                nested -= np.searchsorted(splits[below], splits[above])
                each.missed += float(nested @ ratio(tree.weight[ones[above]], tree.weight[splits[above]]))
        all_splits += len(tree.shape.splits)
        uses.update(features.tolist())
        for dummy, size in zip(features.tolist(), (ends[ones] - ones).tolist(), strict=True):
            room[dummy] += size // 2  # the splits of a binary subtree
    for flag, each in found.items():
        chances = uses[flag] * (room.total() - room[flag]) + room[flag] * (uses.total() - uses[flag])
        each.missed = max(each.missed, chances / max(1, all_splits))
    return found


def ever_overlap(trees: Sequence[Tree], flags: Collection[int]) -> bool:
    """Whether any tree splits on one of the flags where another is 1."""
    return any(_within(*_splits_on(tree, flags), tree.shape.end) for tree in trees)


def ever_all_zero(trees: Sequence[Tree], flags: Collection[int]) -> bool:
    """Whether any tree has a node, and so had training rows, at which every one of the flags is 0."""
    return any(np.all([_where_zero(tree, flag) for flag in flags], axis=0).any() for tree in trees)


def _where_zero(tree: Tree, flag: int) -> Mask:
    splits, ones = _splits_on(tree, [flag])
    ends = tree.shape.end
    is_zero = np.zeros(len(tree), bool)
    for top in np.where(ones == splits + 1, ends[splits + 1], splits + 1).tolist():
        is_zero[top : ends[top]] = True
    return is_zero


def _splits_on(tree: Tree, flags: Collection[int]) -> tuple[Ints, Ints]:
    """The splits, and the child of each that takes 1."""
    splits = np.flatnonzero(np.isin(tree.feature, list(flags)) & tree.shape.is_split)
    return splits, np.where(tree.threshold[splits] < 1, tree.shape.end[splits + 1], splits + 1)


def _within(nodes: Ints, tops: Ints, ends: Ints) -> int:
    """How many of the nodes lie in the subtree of any of the tops."""
    begun = np.searchsorted(np.sort(tops), nodes, "right")
    ended = np.searchsorted(np.sort(ends[tops]), nodes, "right")
    return int((begun > ended).sum())
