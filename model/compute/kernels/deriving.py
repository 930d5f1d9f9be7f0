"""Looking up the statistics of combinations. `columns` is (features, rows)."""

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.compute.kernels.compiling import kernel
from sapwood.model.compute.kernels.routing import index

LABEL, CUT, CUT_OR_MISSING, MATCH = range(4)


@kernel
def look_up(
    tallies: Array,
    parts: Array,
    statistics: Array,
    keys: Ints,
    rates: Floats,
    multiplier: int,
    columns: Floats,
) -> None:
    """Fill in the statistics of these tallies, each of which names its run of the other three arrays."""
    count = columns.shape[1]
    found = np.empty(count, np.int64)
    for tally in tallies:
        found[:] = 0
        for part in parts[tally["first_part"] : tally["last_part"]]:
            values, kind, operand = columns[part["feature"]], part["kind"], part["operand"]
            for row in range(count):
                value = values[row]
                if kind == LABEL:
                    number = np.int64(value)
                elif kind == MATCH:
                    number = np.int64(value == operand)
                else:
                    number = np.int64((value > operand) | ((value != value) & (kind == CUT_OR_MISSING)))
                found[row] = multiplier * (found[row] + multiplier * number)
        own = keys[tally["first_key"] : tally["last_key"]]
        for row in range(count):
            key, low, size = found[row], 0, len(own)
            while size > 1:
                half = size >> 1
                low += half * (own[index(low + half)] <= key)
                size -= half
            found[row] = low if size and own[index(low)] == key else len(own)
        for statistic in statistics[tally["first_statistic"] : tally["last_statistic"]]:
            values, first = columns[statistic["feature"]], statistic["first_rate"]
            for row in range(count):
                values[row] = rates[index(first + found[row])]
