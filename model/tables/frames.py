"""Tables from what a script holds: pandas, polars and Arrow frames, and arrays of mixed values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from sapwood.model.common.arrays import Array, Mask
from sapwood.model.common.labels import label_of
from sapwood.model.tables.table import FrameColumn, Table

_NUMPY_TYPES = {
    pl.Boolean: "bool",
    pl.Int8: "int8",
    pl.Int16: "int16",
    pl.Int32: "int32",
    pl.Int64: "int64",
    pl.UInt8: "uint8",
    pl.UInt16: "uint16",
    pl.UInt32: "uint32",
    pl.UInt64: "uint64",
    pl.Float16: "float16",
    pl.Float32: "float32",
    pl.Float64: "float64",
}


def table_of(data: Any) -> Table:
    """From a frame, or a two-dimensional array of mixed values."""
    names: Sequence[object]
    if hasattr(data, "iloc"):
        data = data.to_frame() if data.ndim == 1 else data
        names = list(data.columns)
        parts = [_from_pandas(series) for _, series in data.items()]
    elif isinstance(data, np.ndarray):
        names = [""] * data.shape[1]
        parts = [_from_array(column) for column in data.T]
    else:
        data = data.collect() if isinstance(data, pl.LazyFrame) else pl.DataFrame(data)
        names = data.columns
        parts = [_from_polars(series) for series in data]
    return Table(
        "The table",
        tuple(map(str, names)),
        tuple(cells for cells, _ in parts),
        np.arange(len(data)) + 1,
        frame_columns=tuple(held for _, held in parts),
    )


def usable(series: pl.Series) -> pl.Series:
    """A series as one of the types that `Column` reads."""
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary):
        return pl.Series([None if cell is None else str(cell) for cell in series.to_list()], dtype=pl.String)
    if series.dtype == pl.Duration:
        return series.cast(pl.Duration("us")).dt.total_microseconds() / 1e6
    if series.dtype in (pl.Categorical, pl.Enum):
        return series.cast(pl.String)
    if series.dtype == pl.Float16:
        return series.cast(pl.Float32)
    return series.cast(pl.Float64) if series.dtype in (pl.Decimal, pl.Null) else series


def _from_polars(series: pl.Series) -> tuple[pl.Series, FrameColumn]:
    dtype = "timedelta64" if series.dtype == pl.Duration else _NUMPY_TYPES.get(type(series.dtype), "object")
    codes = series.to_physical().cast(pl.Float64).to_numpy() if series.dtype == pl.Enum else None
    is_category = series.dtype in (pl.Categorical, pl.Enum)
    return usable(series), FrameColumn(dtype, is_category=is_category, codes=codes)


def _from_pandas(series: Any) -> tuple[pl.Series, FrameColumn]:
    dtype = series.dtype
    if dtype.kind == "M":
        return pl.Series(series.to_numpy("datetime64[us]")), FrameColumn("datetime64")
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return _from_array(series.to_numpy())
    if dtype.kind in "biuf":  # nullable, sparse, or kept by Arrow
        held = np.dtype(getattr(dtype, "numpy_dtype", None) or dtype.subtype)
        numbers = series.to_numpy(np.float32 if held == np.float32 else float, na_value=np.nan)
        return pl.Series(numbers), FrameColumn(held.name, is_sparse=hasattr(series, "sparse"))
    codes, labels = series.factorize()
    cells = pl.Series([*map(label_of, labels), None], dtype=pl.String).gather(codes)
    if dtype == "category":
        own_codes = np.where(codes < 0, np.nan, series.cat.codes)
        held = dtype.categories.dtype
        name = held.name if isinstance(held, np.dtype) and held.kind in "biuf" else "object"
        return cells, FrameColumn(name, is_category=True, codes=own_codes, nones=np.zeros(len(codes), bool))
    nones = None
    if isinstance(dtype, np.dtype) and dtype.kind == "O":
        nones = codes < 0
        nones[nones] = _is_none(series.to_numpy()[nones])
    elif isinstance(getattr(dtype, "na_value", None), float):
        nones = np.zeros(len(codes), bool)
    return cells, FrameColumn("timedelta64" if dtype.kind == "m" else "object", nones=nones)


def _from_array(values: Array) -> tuple[pl.Series, FrameColumn]:
    if values.dtype.kind in "biuf":
        native = values.dtype.newbyteorder("=")
        if values.dtype.kind == "f":
            native = np.dtype(np.float32 if values.itemsize <= 4 else float)
        return pl.Series(np.ascontiguousarray(values, native)), FrameColumn(values.dtype.name, is_numpy=True)
    if values.dtype.kind == "M":
        return pl.Series(values.astype("datetime64[us]")), FrameColumn("datetime64")
    cells = pl.Series([None if _is_gap(cell) else label_of(cell) for cell in values], dtype=pl.String)
    return cells, FrameColumn("timedelta64" if values.dtype.kind == "m" else "object", nones=_is_none(values))


def _is_none(values: Array) -> Mask:
    return np.array([cell is None for cell in values], bool)


def _is_gap(cell: object) -> bool:
    """None, NaN, or one of pandas' own markers. The text "nan" is a label."""
    if isinstance(cell, float | np.floating):
        return bool(np.isnan(cell))
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")
