"""Sending rows down trees. `nodes` and `codes` are a `PackedTrees`'; `columns` is (features, rows).

Indices are cast to unsigned, which spares numba a test for negative ones at every step.
"""

from typing import Any

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, Mask
from sapwood.model.compute.kernels.compiling import inlined, kernel

index = np.uintp
_LANES = 256


@inlined
def is_listed(codes: Ints, start: int, stop: int, value: float) -> bool:
    end, code = stop, np.trunc(value)
    while start < stop:
        middle = (start + stop) >> 1
        if codes[index(middle)] < code:
            start = middle + 1
        else:
            stop = middle
    return bool(start < end and codes[index(start)] == code)


@inlined
def _or_missing(passes: bool, value: float, missing_left: bool) -> bool:
    return bool(passes | ((value != value) & missing_left))


@inlined
def goes_left(node: Any, codes: Ints, value: float) -> bool:
    passes = value <= node["threshold"]
    if node["codes_stop"] > 0:
        passes = is_listed(codes, node["codes_start"], node["codes_stop"], value)
    return _or_missing(passes, value, node["missing_left"])


@inlined
def mark_left(node: Any, codes: Ints, values: Floats, left: Mask) -> None:
    """`goes_left` for many rows. Thresholds have a loop of their own, which the compiler vectorises."""
    threshold, missing_left = node["threshold"], node["missing_left"]
    if node["codes_stop"] > 0:
        for row in range(len(left)):
            left[row] = goes_left(node, codes, values[row])
    else:
        for row in range(len(left)):
            left[row] = _or_missing(values[row] <= threshold, values[row], missing_left)


@inlined
def child(node: Any, position: int, left: bool) -> int:
    """Arithmetic in place of a branch, which would be mispredicted half the time."""
    return int(node["right"] + left * (position + 1 - node["right"]))


@kernel
def find_leaves(nodes: Array, codes: Ints, root: int, columns: Floats, start: int, leaves: Ints) -> None:
    """Fill `leaves` for the rows from `start` on. Many rows step together, so their loads overlap."""
    waiting = np.empty(_LANES, np.int32)
    leaves[:] = root
    if nodes[root]["feature"] < 0:
        return
    for first in range(0, len(leaves), _LANES):
        count = min(_LANES, len(leaves) - first)
        for lane in range(count):
            waiting[lane] = first + lane
        while count:
            kept = 0
            for lane in range(count):
                row = waiting[index(lane)]
                at = leaves[index(row)]
                node = nodes[index(at)]
                at = child(
                    node, at, goes_left(node, codes, columns[index(node["feature"]), index(start + row)])
                )
                leaves[index(row)] = at
                waiting[index(kept)] = row
                kept += nodes[index(at)]["feature"] >= 0
            count = kept


@kernel
def add_outputs(
    nodes: Array,
    codes: Ints,
    roots: Ints,
    first_outputs: Ints,
    values: Floats,
    columns: Floats,
    start: int,
    totals: Floats,
) -> None:
    leaves = np.empty(len(totals), np.int32)
    for tree in range(len(first_outputs)):
        find_leaves(nodes, codes, roots[tree], columns, start, leaves)
        for output in range(values.shape[1]):
            for row in range(len(leaves)):
                totals[row, index(first_outputs[tree] + output)] += values[index(leaves[row]), output]
