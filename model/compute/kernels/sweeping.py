"""Sending many rows through the crowns of trees, which `compute.crowns` describes."""

from typing import Any

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.compute.crowns import BAND, Crowns
from sapwood.model.compute.kernels.compiling import inlined, kernel
from sapwood.model.compute.kernels.routing import add_values, index, walk_down

_NODES_READ_A_ROW = 8  # a larger tree is mostly not visited


@inlined
def _rank(thresholds: Floats, values: Floats, ranks: Ints) -> None:
    """How many thresholds lie below each value. All rows take each step of the search together."""
    for row in range(len(ranks)):
        ranks[row] = 0
    step = (len(thresholds) + 1) >> 1
    while step:
        for row in range(len(ranks)):
            ranks[row] += step * (thresholds[index(ranks[row] + step - 1)] < values[row])
        step >>= 1


def lanes_of(crowns: Crowns, columns: Floats, run: slice) -> Array:
    """(lanes, rows) for a run of the rows."""
    count = run.stop - run.start
    lanes = np.empty((len(crowns.lanes), count), np.uint8)
    _fill_lanes(crowns, columns, run.start, np.empty(count, np.int32), lanes)
    return lanes


@kernel
def _fill_lanes(crowns: Crowns, columns: Floats, start: int, ranks: Ints, lanes: Array) -> None:
    ranked = -1
    for position in range(len(lanes)):
        lane, filled = crowns.lanes[position], lanes[position]
        feature, first_rank, if_missing = lane["feature"], lane["first_rank"], lane["if_missing"]
        values = columns[feature, start:]
        if feature != ranked:
            starts = crowns.threshold_starts
            _rank(crowns.thresholds[starts[feature] : starts[feature + 1]], values, ranks)
            ranked = feature
        for row in range(len(ranks)):
            in_band = min(max(ranks[row] - first_rank, 0), BAND)
            filled[row] = in_band if values[row] == values[row] else if_missing


@inlined
def sweep(split: Any, lane: Array, places: Array) -> None:
    """Move on the rows that stand on the split."""
    cut, here, right = split["cut"], split["here"], split["right"]
    gap = np.uint8(right - here)
    for row in range(len(places)):
        places[row] += gap * ((places[row] == here) & (lane[row] > cut))


@inlined
def _read_ahead(nodes: Array, scrap: Ints) -> None:
    """Bring a tree into the cache in order, which is far quicker than a walk's jumps can.

    The sum is stored only so that the compiler keeps the loop.
    """
    total = 0
    for at in range(0, len(nodes), 2):
        total += nodes[index(at)]["feature"]
    scrap[0] = total


@kernel
def add_swept_outputs(
    nodes: Array,
    codes: Ints,
    roots: Ints,
    crowns: Crowns,
    first_outputs: Ints,
    values: Floats,
    columns: Floats,
    start: int,
    lanes: Array,
    places: Array,
    leaves: Ints,
    totals: Floats,
) -> None:
    """As `routing.add_outputs`, to the bit. `places` and `leaves` are room for one figure a row."""
    for tree in range(len(first_outputs)):
        for row in range(len(places)):
            places[row] = 0
        for position in range(crowns.split_starts[tree], crowns.split_starts[tree + 1]):
            split = crowns.splits[position]
            sweep(split, lanes[split["lane"]], places)
        first_exit = crowns.exit_starts[tree]
        if crowns.is_whole[tree]:
            add_values(crowns.exit_values[first_exit:], places, first_outputs[tree], totals)
        else:
            if roots[tree + 1] - roots[tree] < _NODES_READ_A_ROW * len(leaves):
                _read_ahead(nodes[roots[tree] : roots[tree + 1]], leaves)
            for row in range(len(places)):
                leaves[row] = crowns.exits[index(first_exit + places[row])]
            walk_down(nodes, codes, columns, start, leaves)
            add_values(values, leaves, first_outputs[tree], totals)
