"""The labels and values of pandas' series and frames, whether they are live or were described by a file."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Floats
from sapwood.model.formats.containers.damage import parsing, require
from sapwood.model.formats.containers.fields import as_fields, as_floats, as_integer, as_kind, as_sequence
from sapwood.model.formats.containers.records import Record

_PLACE = "a pandas object"


class UnknownLayout(Exception):
    """pandas holds these values in a way that is not read."""


def _is_live(value: object, *names: str) -> bool:
    return type(value).__module__.partition(".")[0] == "pandas" and type(value).__name__ in names


def _record(value: object, *names: str) -> Record:
    if not (isinstance(value, Record) and value.library in ("pandas", "pyarrow") and value.name in names):
        raise UnknownLayout
    return value


def series_items(series: Any) -> list[tuple[object, float]]:
    """Each label with its number. A dictionary serves too."""
    if isinstance(series, dict):
        labels, values = list(series), list(series.values())
    elif _is_live(series, "Series"):
        labels, values = series.index.tolist(), series.to_numpy()
    else:
        record = _record(series, "Series")
        manager = _record(record.value(record.first_of("_mgr", "_data")), "SingleBlockManager")
        axes, blocks, *_ = as_sequence(manager.state, _PLACE, 4)
        labels = list(index_labels(as_sequence(axes, _PLACE, 1)[0]))
        (values,) = as_sequence(blocks, _PLACE, 1)  # type: ignore[assignment]
    if not all(isinstance(value, int | float | np.number) for value in _plain(values)):
        raise UnknownLayout
    return list(zip(labels, as_floats(values, _PLACE, len(labels)).tolist(), strict=True))


def _plain(values: object) -> Sequence[object]:
    if isinstance(values, Record):
        raise UnknownLayout
    return as_sequence(values, _PLACE)


def frame_cells(frame: Any) -> tuple[Sequence[object], Sequence[object], Floats, bool]:
    """The labels of its rows and of its columns, its numbers, and whether those are held as integers."""
    if _is_live(frame, "DataFrame"):
        rows, columns, cells = frame.index.tolist(), frame.columns.tolist(), frame.to_numpy()
    else:
        manager = _record(_record(frame, "DataFrame").value("_mgr"), "BlockManager")
        if len(manager.arguments) < 2:
            raise UnknownLayout
        columns, rows = map(index_labels, as_sequence(manager.arguments[1], _PLACE, 2))
        cells = _joined_blocks(as_sequence(manager.arguments[0], _PLACE), len(columns), len(rows)).T
    return rows, columns, cells.astype(float), cells.dtype.kind in "iu"


def _joined_blocks(blocks: Sequence[object], columns: int, rows: int) -> Any:
    found: dict[int, Any] = {}
    for block in blocks:
        values, places, _ = as_sequence(_record(block, "_unpickle_block").arguments, _PLACE, 3)
        cells = as_kind(values, np.ndarray, _PLACE)
        require(
            cells.dtype.kind in "iuf" and cells.shape[1:] == (rows,), f"{_PLACE} has cells that do not fit"
        )
        if isinstance(places, Record):
            places = list(_range(places.arguments))
        for place, column in zip(as_sequence(places, _PLACE, len(cells)), cells, strict=True):
            require(as_integer(place, _PLACE) not in found, f"{_PLACE} has a column twice")
            found[as_integer(place, _PLACE)] = column
    require(sorted(found) == list(range(columns)), f"{_PLACE} lacks a column")
    return np.array([found[place] for place in range(columns)]).reshape(columns, rows)


def _range(ends: Sequence[object]) -> range:
    start, stop, step = (as_integer(end, _PLACE) for end in as_sequence(ends, _PLACE, 3))
    require(step, f"{_PLACE} has a range without a step")
    limits.require_within(len(range(start, stop, step)), limits.FEATURES, "labels in a range")
    return range(start, stop, step)


def index_labels(index: object) -> Sequence[object]:
    kind, listed = as_sequence(_record(index, "_new_Index").arguments, _PLACE, 2)
    state = as_fields(listed, _PLACE)
    if getattr(kind, "name", "") == "RangeIndex":
        return _range([state.value(end) for end in ("start", "stop", "step")])
    data = state.get("data")
    if isinstance(data, np.ndarray):
        return as_sequence(data, _PLACE)
    texts = _record(data, "StringArray", "ArrowStringArray", "__pyx_unpickle_NDArrayBacked")
    if texts.name == "ArrowStringArray":
        return _arrow_texts(texts.value(texts.first_of("_pa_array", "_data")))
    held = [each for each in as_sequence(texts.state, _PLACE) if isinstance(each, np.ndarray)]
    if len(held) != 1 or not held[0].dtype.hasobject:  # codes of categories, or dates
        raise UnknownLayout
    return as_sequence(held[0], _PLACE)


def _buffer(buffer: object) -> bytes:
    if buffer is None:
        return b""
    return as_kind(as_sequence(_record(buffer, "py_buffer").arguments, _PLACE, 1)[0], bytes, _PLACE)


def _arrow_texts(array: object) -> list[str | None]:
    (layout,) = as_sequence(_record(array, "_restore_array").arguments, _PLACE, 1)
    kind, length, _, first, buffers, *_ = as_sequence(layout, _PLACE, 7)
    (alias,) = as_sequence(_record(kind, "type_for_alias").arguments, _PLACE, 1)
    width = {"string": 4, "large_string": 8}.get(as_kind(alias, str, _PLACE))
    if width is None:
        raise UnknownLayout
    valid, offsets, letters = map(_buffer, as_sequence(buffers, _PLACE, 3))
    start, count = as_integer(first, _PLACE), as_integer(length, _PLACE)
    require(min(start, count) >= 0 and (start + count + 1) * width <= len(offsets), f"{_PLACE} stops short")
    require(not valid or start + count <= 8 * len(valid), f"{_PLACE} stops short")
    ends = np.frombuffer(offsets, f"<i{width}", count + 1, start * width).tolist()
    require(ends == sorted(ends) and ends[0] >= 0 and ends[-1] <= len(letters), f"{_PLACE} has stray texts")
    with parsing(_PLACE, UnicodeDecodeError):
        return [
            letters[begin:end].decode() if not valid or valid[place // 8] >> place % 8 & 1 else None
            for place, (begin, end) in enumerate(pairwise(ends), start)
        ]
