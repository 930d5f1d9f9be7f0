"""Sending rows down trees. `nodes` and `codes` are a `PackedTrees`'; `columns` is (features, rows).

Indices are cast to unsigned, which spares numba a test for negative ones at every step.
"""

from typing import Any

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, Mask
from sapwood.model.compute.kernels.compiling import inlined, kernel

index = np.uintp
_ABREAST = 256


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
def walk_down(nodes: Array, codes: Ints, columns: Floats, start: int, leaves: Ints) -> None:
    """Take the rows from `start` on to their leaves, from the nodes that `leaves` holds at first.

    Many rows step together, so their loads overlap.
    """
    waiting = np.empty(_ABREAST, np.int32)
    for first in range(0, len(leaves), _ABREAST):
        count = 0
        for row in range(first, min(first + _ABREAST, len(leaves))):
            waiting[index(count)] = row
            count += nodes[index(leaves[index(row)])]["feature"] >= 0
        while count:
            kept = 0
            for place in range(count):
                row = waiting[index(place)]
                at = leaves[index(row)]
                node = nodes[index(at)]
                at = child(
                    node, at, goes_left(node, codes, columns[index(node["feature"]), index(start + row)])
                )
                leaves[index(row)] = at
                waiting[index(kept)] = row
                kept += nodes[index(at)]["feature"] >= 0
            count = kept


@inlined
def add_values(values: Floats, chosen: Ints, first_output: int, totals: Floats) -> None:
    """`values` is (choices, outputs), `chosen` each row's choice, and `totals` (outputs, rows)."""
    for output in range(values.shape[1]):
        own = totals[first_output + output]
        for row in range(len(chosen)):
            own[row] += values[index(chosen[row]), output]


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
    leaves = np.empty(totals.shape[1], np.int32)
    for tree in range(len(first_outputs)):
        leaves[:] = roots[tree]
        walk_down(nodes, codes, columns, start, leaves)
        add_values(values, leaves, first_outputs[tree], totals)
