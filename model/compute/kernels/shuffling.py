"""What shuffling each group of columns does to each row's output, without predicting afresh.

A shuffle matters from the first node on a row's path whose decision it flips. From there the row makes a
detour. Repeats that flip at the same node travel together, as bits of a mask, until a split parts them.
"""

from typing import Any, NamedTuple

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.compute.kernels.compiling import inlined, kernel
from sapwood.model.compute.kernels.routing import child, goes_left, index

REPEATS_A_PASS = 5
_DETOUR = np.dtype([("at", np.int32), ("row", np.int32), ("group", np.int32), ("repeats", np.int32)])


class _Block(NamedTuple):
    nodes: Array
    codes: Ints
    group_of: Ints
    own: Floats
    shuffled: Floats
    leaves: Ints
    flipped: Ints  # (rows, groups): the repeats that have left the row's path
    detours: Array
    waiting: Ints


@inlined
def _sent_left(block: _Block, node: Any, row: int) -> int:
    """The mask of the repeats whose shuffled value goes left."""
    mask, values = 0, block.shuffled[index(row), index(node["feature"])]
    for repeat in range(REPEATS_A_PASS):
        mask |= goes_left(node, block.codes, values[repeat]) << repeat
    return mask


@inlined
def _walk_paths(block: _Block, root: int) -> int:
    """Take every row to its leaf, and count the detours that start on the way."""
    nodes, leaves, waiting, found = block.nodes, block.leaves, block.waiting, 0
    for row in range(len(leaves)):
        leaves[row], waiting[row] = root, row
    count = len(leaves) if nodes[root]["feature"] >= 0 else 0
    while count:
        kept = 0
        for lane in range(count):
            row = waiting[index(lane)]
            at = leaves[index(row)]
            node = nodes[index(at)]
            left = goes_left(node, block.codes, block.own[index(row), index(node["feature"])])
            group = block.group_of[index(node["feature"])]
            if group >= 0:
                before = block.flipped[index(row), index(group)]
                flips = (_sent_left(block, node, row) ^ (left * ((1 << REPEATS_A_PASS) - 1))) & ~before
                block.flipped[index(row), index(group)] = before | flips
                detour = block.detours[index(found)]
                detour["at"], detour["row"] = child(node, at, not left), row
                detour["group"], detour["repeats"] = group, flips
                found += flips != 0
            at = leaves[index(row)] = child(node, at, left)
            waiting[index(kept)] = row
            kept += nodes[index(at)]["feature"] >= 0
        count = kept
    return found


@inlined
def _walk_detours(block: _Block, found: int) -> int:
    """Take every detour to its leaf. Those that part add to their number, which is returned."""
    nodes, detours, waiting, count, joined = block.nodes, block.detours, block.waiting, 0, 0
    while True:
        for position in range(joined, found):
            waiting[index(count)] = position
            count += nodes[index(detours[index(position)]["at"])]["feature"] >= 0
        if not count:
            return found
        joined, kept = found, 0
        for lane in range(count):
            position = waiting[index(lane)]
            detour = detours[index(position)]
            at, row = detour["at"], detour["row"]
            node = nodes[index(at)]
            if block.group_of[index(node["feature"])] == detour["group"]:
                repeats = detour["repeats"]
                to_left = _sent_left(block, node, row) & repeats
                left = to_left != 0
                other = detours[index(found)]
                other["at"], other["row"], other["group"] = node["right"], row, detour["group"]
                other["repeats"], detour["repeats"] = repeats ^ to_left, to_left if left else repeats
                found += left & (to_left != repeats)
            else:
                left = goes_left(node, block.codes, block.own[index(row), index(node["feature"])])
            at = detour["at"] = child(node, at, left)
            waiting[index(kept)] = position
            kept += nodes[index(at)]["feature"] >= 0
        count = kept


@inlined
def _book(block: _Block, found: int, values: Floats, base: Floats, changes: Floats) -> None:
    for each in range(len(base)):
        base[each] += values[index(block.leaves[each])]
    for position in range(found):
        detour = block.detours[position]
        row, group, repeats = index(detour["row"]), index(detour["group"]), detour["repeats"]
        change = values[index(detour["at"])] - values[index(block.leaves[row])]
        for repeat in range(REPEATS_A_PASS):
            changes[row, group, repeat] += change * ((repeats >> repeat) & 1)
        block.flipped[row, group] = 0


@kernel
def add_changes(
    nodes: Array,
    codes: Ints,
    roots: Ints,
    first_outputs: Ints,
    values: Floats,
    group_of: Ints,
    own: Floats,
    shuffled: Floats,
    base: Floats,
    changes: Floats,
) -> None:
    """`own` is (rows, features), and `shuffled` (rows, features, repeats) the values that shuffles bring.

    `base` is (outputs, rows), `changes` (outputs, rows, groups, repeats), and `group_of` is -1 for a
    feature that stays.
    """
    _, rows, groups, _ = changes.shape
    most = rows * groups * REPEATS_A_PASS + 1
    leaves, flipped = np.empty(rows, np.int32), np.zeros((rows, groups), np.int32)
    block = _Block(
        nodes,
        codes,
        group_of,
        own,
        shuffled,
        leaves,
        flipped,
        np.empty(most, _DETOUR),
        np.empty(most, np.int32),
    )
    for tree in range(len(first_outputs)):
        found = _walk_detours(block, _walk_paths(block, roots[tree]))
        for output in range(values.shape[1]):
            first_output = first_outputs[tree] + output
            _book(block, found, values[:, output], base[first_output], changes[first_output])
