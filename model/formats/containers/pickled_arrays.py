"""numpy's arrays and dtypes, rebuilt from checked parts instead of by numpy's own pickle code."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from sapwood.model.common.arrays import Array
from sapwood.model.formats.containers.damage import damaged, parsing, require
from sapwood.model.formats.containers.fields import as_fields, as_integer, as_integers, as_kind, as_sequence
from sapwood.model.formats.containers.records import Record

_SIMPLE = re.compile(r"[<>|=]?([biuf](1|2|4|8)|[USV]\d{1,7}|O[48]?|[Mm]8|c(8|16))")
_TYPE = "an array's type"


def build_dtype(record: Record, state: object) -> np.dtype[Any]:
    parts = as_sequence(state, _TYPE)
    require(len(parts) >= 6 and record.arguments, f"{_TYPE} is incomplete")
    _, order, sub_array, names, fields, size = parts[:6]
    if sub_array is not None:
        item, shape = as_sequence(sub_array, _TYPE, 2)
        return _dtype((_plain(item), dimensions(shape)))
    if names is None:
        code = as_kind(record.arguments[0], str, _TYPE)
        require(_SIMPLE.fullmatch(code), f"{_TYPE} is unknown")
        dtype = _dtype(object if "O" in code else code)
        return dtype.newbyteorder(">") if as_kind(order, str, _TYPE) == ">" else dtype.newbyteorder("<")
    columns = as_fields(fields, _TYPE)
    listed = [as_kind(name, str, _TYPE) for name in as_sequence(names, _TYPE)]
    entries = [columns.sequence(name, 2) for name in listed]
    return _dtype(
        {
            "names": listed,
            "formats": [_plain(item) for item, _ in entries],
            "offsets": [as_integer(offset, _TYPE) for _, offset in entries],
            "itemsize": as_integer(size, _TYPE),
        }
    )


def _dtype(description: Any) -> np.dtype[Any]:
    with parsing(_TYPE, TypeError, ValueError):
        dtype: np.dtype[Any] = np.dtype(description)
    return dtype


def _plain(dtype: object) -> np.dtype[Any]:
    """Raw bytes must never be taken for pointers to objects."""
    if not isinstance(dtype, np.dtype) or dtype.hasobject or dtype.base.names or not dtype.itemsize:
        raise damaged("an array has fields of an unsupported type")
    return dtype


def dimensions(shape: object) -> tuple[int, ...]:
    lengths = tuple(as_integers(shape, "an array's shape", below=2**31).tolist())
    # An empty array could claim any number of rows at no cost.
    claims_too_much = len(lengths) > 8 or (0 in lengths and math.prod(filter(None, lengths)) > 10**6)
    require(not claims_too_much, "an array has an impossible shape")
    return lengths


def byte_count(dtype: np.dtype[Any], shape: object) -> int:
    return dtype.itemsize * math.prod(dimensions(shape))


def object_array(items: Sequence[object], shape: object) -> Array:
    lengths = dimensions(shape)
    require(len(items) == math.prod(lengths), "an array's items do not fill its shape")
    return np.fromiter(items, object, len(items)).reshape(lengths)


def build_array(data: object, kind: object, shape: object, fortran: bool = False) -> Array:
    dtype = as_kind(kind, np.dtype, _TYPE)
    if dtype.hasobject:
        return object_array(as_kind(data, list, "an array's content"), shape)
    if not dtype.itemsize:
        return np.zeros(0, dtype)
    if isinstance(data, str):  # Python 2's bytes
        with parsing("an array's content", UnicodeEncodeError):
            data = data.encode("latin1")
    if not isinstance(data, bytes | bytearray | memoryview):
        raise damaged("an array has no content")
    require(
        not dtype.shape and len(data) == byte_count(dtype, shape), "an array's bytes do not fill its shape"
    )
    array = np.frombuffer(data, dtype)
    if dtype.kind == "U":
        codes = np.frombuffer(data, np.dtype(np.uint32).newbyteorder(dtype.byteorder))
        require((codes <= 0x10FFFF).all(), "an array holds text that is not Unicode")
    return array.reshape(dimensions(shape), order="F" if fortran else "C")


def array_from_state(state: object) -> Array:
    shape, dtype, fortran, data = as_sequence(state, "an array's state", 5)[1:]
    return build_array(data, dtype, shape, bool(as_kind(fortran, int, "an array's order")))


def build_scalar(arguments: object) -> object:
    """From the arguments of numpy's `scalar`."""
    kind, data = as_sequence(arguments, "a numpy scalar", 2)
    dtype = as_kind(kind, np.dtype, _TYPE)
    if dtype.hasobject:
        return data
    if not dtype.itemsize:
        return ""
    return build_array(data, dtype, (1,))[0]


def array_from_buffer(arguments: Sequence[object]) -> Array:
    """From the arguments of numpy's `_frombuffer`."""
    require(len(arguments) in (4, 5), "an array's description is incomplete")
    data, dtype, shape, order, *rest = arguments
    array = build_array(data, dtype, shape, as_kind(order, str, "an array's order") == "F")
    if not rest or rest[0] is None:
        return array
    axes = as_integers(rest[0], "an array's axes").tolist()
    require(sorted(axes) == list(range(array.ndim)), "an array's axes do not match its shape")
    return array.transpose(axes)
