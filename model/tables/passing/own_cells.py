"""The user's cells in their own types, from a frame, an array or a sheet."""

import datetime
from collections.abc import Sequence
from typing import Any

import fastexcel
import numpy as np
import polars as pl

from sapwood.model.common.arrays import Array

_DAY_OF_BARE_TIMES = (datetime.date(1899, 12, 30), datetime.date(1899, 12, 31))


def numbered(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """Named by position, since titles may repeat or be empty."""
    return pl.DataFrame({str(place): cells for place, cells in enumerate(columns)})


def frame_cells(data: Any) -> list[pl.Series]:
    if hasattr(data, "iloc"):
        return [_from_pandas(series) for _, series in (data.to_frame() if data.ndim == 1 else data).items()]
    if isinstance(data, np.ndarray):
        return [_from_array(column) for column in np.asarray(data).T]
    return pl.DataFrame(data).get_columns()


def _from_array(values: Array) -> pl.Series:
    if values.dtype.kind in "mM":
        is_held = np.datetime_data(values.dtype)[0] in ("ms", "us", "ns")
        return pl.Series(values if is_held else values.astype(f"{values.dtype.kind}8[ms]"))
    if values.dtype.kind in "biuf":
        return pl.Series(np.ascontiguousarray(values, values.dtype.newbyteorder("=")), nan_to_null=True)
    cells = [None if isinstance(cell, float) and cell != cell else cell for cell in values.tolist()]
    is_mixed = len({type(cell) for cell in cells if cell is not None}) > 1
    return pl.Series(cells, dtype=pl.Object if is_mixed else None, strict=False)


def _from_pandas(series: Any) -> pl.Series:
    """polars' own conversion needs pyarrow."""
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_array(series.to_numpy())
    if dtype == "category":
        labels = _from_pandas(dtype.categories.to_series())
        codes = pl.Series(series.cat.codes.to_numpy()).replace(-1, None)
        return (labels.cast(pl.Enum(labels)) if labels.dtype == pl.String else labels).gather(codes)
    if zone := getattr(dtype, "tz", None):
        moments = _from_pandas(series.dt.tz_convert(None)).dt.replace_time_zone("UTC")
        return moments.dt.convert_time_zone(getattr(zone, "key", None) or getattr(zone, "zone", "UTC"))
    if dtype.kind in "biuf":
        held = np.dtype(getattr(dtype, "numpy_dtype", None) or dtype.subtype)
        cells = _from_array(series.to_numpy(held, na_value=held.type(0)))
        return cells.set(pl.Series(series.isna().to_numpy(bool)), None)
    values = series.to_numpy(object, copy=True)
    values[series.isna().to_numpy()] = None
    return _from_array(values)


def sheet_cells(data: bytes, sheet: str, header: int) -> tuple[list[str], list[pl.Series]]:
    """The titles, and the cells below them."""
    book = fastexcel.read_excel(data)
    texts = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
    typed = book.load_sheet(
        sheet, header_row=None, skip_rows=header, schema_sample_rows=None, dtype_coercion="coerce"
    ).to_polars()
    titles = [title or "" for title in texts.row(header - 1)] if header else [""] * texts.width
    return titles, [_as_in_sheet(cells, text[header:]) for cells, text in zip(typed, texts, strict=True)]


def _as_in_sheet(cells: pl.Series, text: pl.Series) -> pl.Series:
    """A sheet has one type for all numbers and one for all dates, and its reader drops words such as NA."""
    if cells.dtype.is_float() and ((cells == cells.floor()) & (cells.abs() < 2**53)).all():
        cells = cells.cast(pl.Int64)
    elif cells.dtype == pl.Datetime and cells.dt.date().is_in(_DAY_OF_BARE_TIMES).all():
        cells = cells.dt.time()
    elif cells.dtype == pl.Datetime and (cells.dt.time() == datetime.time()).all():
        cells = cells.dt.date()
    return cells.cast(pl.String).fill_null(text) if cells.count() < text.count() else cells
