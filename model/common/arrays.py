"""Names for the array types in signatures."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Array = NDArray[Any]
_CACHE_LINE = 64


def ratio(above: Array | float, below: Array | float) -> Floats:
    """Divide, giving zero where there is nothing to divide by."""
    above, below = np.broadcast_arrays(np.asarray(above, float), np.asarray(below, float))
    result: Floats = np.divide(above, below, out=np.zeros(above.shape), where=below != 0)
    return result


def aligned(shape: tuple[int, ...], dtype: DTypeLike = float) -> Array:
    """Zeros that start on a cache line. A vector that straddles two takes twice as long to load or store."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    return room[start : start + size].view(dtype).reshape(shape)
