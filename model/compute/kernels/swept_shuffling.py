"""What `shuffling` finds, to the bit, by sweeping trees that are all crown.

Only the groups on a row's own path can change its leaf. So a tree is swept once for each *turn*: in turn n,
every row has the nth distinct group on its path shuffled. That group is the same for all rows at one split,
so the split reads shuffled values in one turn and the rows' own in every other.
"""

from typing import NamedTuple

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.compute.crowns import MOST_SPLITS, Crowns
from sapwood.model.compute.kernels.compiling import inlined, kernel
from sapwood.model.compute.kernels.routing import index
from sapwood.model.compute.kernels.shuffling import REPEATS_A_PASS
from sapwood.model.compute.kernels.sweeping import lanes_of, sweep


class _Block(NamedTuple):
    """The last axis of the first three is the rows, once for each repeat."""

    own: Array  # lanes
    shuffled: Array
    places: Array  # for each turn, and last with nothing shuffled
    met: Ints  # (exits, turns): the distinct groups on the way to an exit
    counts: Ints  # of those


@inlined
def _meet(block: _Block, here: int, right: int, group: int) -> int:
    """Note a split's group for both its sides, and return its turn, or -1."""
    count, turn = block.counts[here], -1
    if group >= 0:
        turn, block.met[here, count] = 0, group
        while block.met[here, turn] != group:
            turn += 1
        count += turn == count
    block.counts[here] = block.counts[right] = count
    for each in range(count):
        block.met[right, each] = block.met[here, each]
    return turn


@inlined
def _sweep_tree(block: _Block, splits: Array, lanes: Array, group_of: Ints) -> None:
    unshuffled, turns = block.places[-1], 0
    block.counts[0] = 0
    for row in range(len(unshuffled)):
        unshuffled[row] = 0
    for position in range(len(splits)):
        split = splits[position]
        lane = split["lane"]
        turn = _meet(block, split["here"], split["right"], group_of[lanes[lane]["feature"]])
        if turn == turns:  # up to here, a new turn has shuffled nothing
            places = block.places[turn]
            for row in range(len(unshuffled)):
                places[row] = unshuffled[row]
            turns += 1
        sweep(split, block.own[lane], unshuffled)
        for each in range(turns):
            sweep(split, block.shuffled[lane] if each == turn else block.own[lane], block.places[each])


@inlined
def _book(block: _Block, values: Floats, base: Floats, changes: Floats) -> None:
    rows, unshuffled = len(base), block.places[-1]
    for row in range(rows):
        leaf = unshuffled[index(row * REPEATS_A_PASS)]
        value = values[leaf]
        base[row] += value
        for turn in range(block.counts[leaf]):
            group = index(block.met[leaf, turn])
            for repeat in range(REPEATS_A_PASS):
                reached = block.places[turn, index(row * REPEATS_A_PASS + repeat)]
                changes[row, group, repeat] += values[reached] - value


@kernel
def _add(
    crowns: Crowns, first_outputs: Ints, group_of: Ints, block: _Block, base: Floats, changes: Floats
) -> None:
    for tree in range(len(first_outputs)):
        splits = crowns.splits[crowns.split_starts[tree] : crowns.split_starts[tree + 1]]
        _sweep_tree(block, splits, crowns.lanes, group_of)
        values = crowns.exit_values[crowns.exit_starts[tree] :]
        for output in range(values.shape[1]):
            first_output = first_outputs[tree] + output
            _book(block, values[:, output], base[first_output], changes[first_output])


def add_swept_changes(
    crowns: Crowns,
    first_outputs: Ints,
    group_of: Ints,
    own: Floats,
    shuffled: Floats,
    base: Floats,
    changes: Floats,
) -> None:
    """The arrays are those of `shuffling.add_changes`."""
    rows, most_turns = len(own), min(changes.shape[2], MOST_SPLITS)
    brought = np.ascontiguousarray(shuffled.transpose(1, 0, 2)).reshape(own.shape[1], -1)
    block = _Block(
        np.repeat(lanes_of(crowns, np.ascontiguousarray(own.T), slice(0, rows)), REPEATS_A_PASS, axis=1),
        lanes_of(crowns, brought, slice(0, rows * REPEATS_A_PASS)),
        np.empty((most_turns + 1, rows * REPEATS_A_PASS), np.uint8),
        np.empty((MOST_SPLITS + 1, most_turns + 1), np.int32),
        np.empty(MOST_SPLITS + 1, np.int32),
    )
    _add(crowns, first_outputs, group_of, block, base, changes)
