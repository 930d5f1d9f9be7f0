"""numpy's arrays and dtypes, rebuilt from checked parts instead of by numpy's own pickle code."""

import math
import re
from typing import Any

import numpy as np

from sapwood.model.common.arrays import Array
from sapwood.model.formats.containers.records import Record

_SIMPLE = re.compile(r"[<>|=]?([biuf](1|2|4|8)|[USV]\d{1,7}|O[48]?|[Mm]8|c(8|16))")


def simple_dtype(code: object) -> np.dtype[Any]:
    if not isinstance(code, str) or not _SIMPLE.fullmatch(code):
        raise ValueError("an array has an unknown type")
    return np.dtype(object if "O" in code else code)


def build_dtype(record: Record, state: tuple[Any, ...]) -> np.dtype[Any]:
    _, order, sub_array, names, fields, size = state[:6]
    if sub_array is not None:
        return np.dtype((_plain(sub_array[0]), _dimensions(sub_array[1])))
    if names is None:
        dtype = simple_dtype(record.arguments[0])
        return dtype.newbyteorder(order) if order in ("<", ">") else dtype
    formats = [_plain(fields[name][0]) for name in names]
    offsets = [int(fields[name][1]) for name in names]
    return np.dtype({"names": list(names), "formats": formats, "offsets": offsets, "itemsize": int(size)})


def _plain(dtype: object) -> np.dtype[Any]:
    """Raw bytes must never be taken for pointers to objects."""
    if not isinstance(dtype, np.dtype) or dtype.hasobject or dtype.base.names or not dtype.itemsize:
        raise ValueError("an array has fields of an unsupported type")
    return dtype


def _dimensions(shape: Any) -> tuple[int, ...]:
    if len(shape) > 8 or not all(isinstance(length, int) and 0 <= length < 2**31 for length in shape):
        raise ValueError("an array has an impossible shape")
    # An empty array could claim any number of rows at no cost.
    if 0 in shape and math.prod(filter(None, shape)) > 10**6:
        raise ValueError("an array has an impossible shape")
    return tuple(shape)


def byte_count(dtype: np.dtype[Any], shape: Any) -> int:
    return dtype.itemsize * math.prod(_dimensions(shape))


def build_array(data: Any, dtype: Any, shape: Any, fortran: bool = False) -> Array:
    if not isinstance(dtype, np.dtype):
        raise TypeError("an array has no type")
    if dtype.hasobject:
        if not isinstance(data, list):
            raise TypeError("an array of objects has no list")
        return np.fromiter(data, object, len(data)).reshape(_dimensions(shape))
    if not dtype.itemsize:
        return np.zeros(0, dtype)
    return np.frombuffer(data, dtype).reshape(_dimensions(shape), order="F" if fortran else "C")
