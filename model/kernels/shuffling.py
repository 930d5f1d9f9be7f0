"""What shuffling each group of columns does to each row's output, without predicting afresh."""

import numpy as np

from sapwood.model.arrays import Array, Floats, Ints
from sapwood.model.kernels.compiling import kernel
from sapwood.model.kernels.routing import child, goes_left, index

MOST_REPEATS = 31  # one bit each in a mask
_TASK = np.dtype([("at", np.int32), ("row", np.int32), ("group", np.int32), ("repeat", np.int32)])


@kernel
def add_changes(
    nodes: Array,
    codes: Ints,
    roots: Ints,
    slots: Ints,
    values: Floats,
    group_of: Ints,
    variants: Floats,
    base: Floats,
    changes: Floats,
) -> None:
    """`variants` is (rows, features, 1 + repeats): each value, then those that the shuffles bring.

    A shuffle matters from the first node on a row's path whose decision it flips. Those detours are
    collected and then walked together. `base` is (rows, outputs), `changes` (rows, groups, repeats,
    outputs), and `group_of` is -1 for a feature that stays.
    """
    rows, groups, repeats, _ = changes.shape
    leaves, waiting = np.empty(rows, np.int32), np.empty(rows, np.int32)
    flipped = np.zeros((rows, groups), np.int32)
    tasks = np.empty(rows * groups * repeats + 1, _TASK)
    for tree in range(len(slots)):
        leaves[:] = roots[tree]
        count = rows if nodes[roots[tree]]["feature"] >= 0 else 0
        for row in range(rows):
            waiting[row] = row
        detours = 0
        while count:
            kept = 0
            for lane in range(count):
                row = waiting[index(lane)]
                at = leaves[index(row)]
                node = nodes[index(at)]
                feature = index(node["feature"])
                left, group = goes_left(node, codes, variants[index(row), feature, 0]), group_of[feature]
                if group >= 0:
                    other, before = child(node, at, not left), flipped[index(row), index(group)]
                    now = before
                    for repeat in range(repeats):
                        flips = (
                            goes_left(node, codes, variants[index(row), feature, index(repeat + 1)]) != left
                        )
                        task = tasks[index(detours)]
                        task["at"], task["row"], task["group"], task["repeat"] = other, row, group, repeat
                        detours += flips & ~(before >> repeat) & 1
                        now |= flips << repeat
                    flipped[index(row), index(group)] = now
                at = leaves[index(row)] = child(node, at, left)
                waiting[index(kept)] = row
                kept += nodes[index(at)]["feature"] >= 0
            count = kept
        _walk_detours(nodes, codes, group_of, variants, tasks[:detours])
        for output in range(values.shape[1]):
            slot = index(slots[tree] + output)
            for row in range(rows):
                base[row, slot] += values[index(leaves[row]), output]
            for detour in range(detours):
                task = tasks[detour]
                row_at, group_at = index(task["row"]), index(task["group"])
                change = values[index(task["at"]), output] - values[index(leaves[row_at]), output]
                changes[row_at, group_at, index(task["repeat"]), slot] += change
                flipped[row_at, group_at] = 0


@kernel
def _walk_detours(nodes: Array, codes: Ints, group_of: Ints, variants: Floats, tasks: Array) -> None:
    waiting, count = np.empty(len(tasks) + 1, np.int32), 0
    for position in range(len(tasks)):
        waiting[index(count)] = position
        count += nodes[index(tasks[position]["at"])]["feature"] >= 0
    while count:
        kept = 0
        for lane in range(count):
            position = waiting[index(lane)]
            task = tasks[index(position)]
            node = nodes[index(task["at"])]
            feature = index(node["feature"])
            variant = (task["repeat"] + 1) * (group_of[feature] == task["group"])
            at = child(
                node,
                task["at"],
                goes_left(node, codes, variants[index(task["row"]), feature, index(variant)]),
            )
            task["at"] = at
            waiting[index(kept)] = position
            kept += nodes[index(at)]["feature"] >= 0
        count = kept
