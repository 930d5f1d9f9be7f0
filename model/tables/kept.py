"""Tables whose cells a document holds itself, and a digest of cells for those that it only links to."""

import hashlib
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import polars as pl

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.document.records import ColumnRecord, FrameColumnRecord, RowsRecord
from sapwood.model.tables.table import FrameColumn, Table
from sapwood.model.tree.attachment import Reading, Source

_TYPES: dict[str, Any] = {
    "text": pl.String,
    "boolean": pl.Boolean,
    "float32": pl.Float32,
    "float64": pl.Float64,
    "int8": pl.Int8,
    "int16": pl.Int16,
    "int32": pl.Int32,
    "int64": pl.Int64,
    "uint8": pl.UInt8,
    "uint16": pl.UInt16,
    "uint32": pl.UInt32,
    "uint64": pl.UInt64,
    "date": pl.Date,
    "datetime": pl.Datetime,
    "time": pl.Time,
}
_TYPE_NAMES = {dtype: name for name, dtype in _TYPES.items()}


def cells_digest(table: Table) -> str:
    """The same for a file that was saved again with the same cells."""
    digest = hashlib.sha256("\x1e".join(table.names).encode(errors="replace"))
    for cells in table.cells:
        if cells.dtype == pl.String:
            digest.update(cells.fill_null("").str.join("\x1f").cast(pl.Binary).item())
        else:
            numbers = cells.to_physical().cast(pl.Float64).fill_nan(None)
            digest.update(numbers.is_null().to_numpy().tobytes())
            digest.update(numbers.fill_null(0).to_numpy().astype("<f8").tobytes())
        digest.update(b"\x1e")
    return digest.hexdigest()


def why_not_keep(table: Table) -> str:
    cells = len(table) * len(table.names)
    if cells <= limits.KEPT_CELLS:
        return ""
    return f"{table.name} has {cells:,} cells, and a document keeps at most {limits.KEPT_CELLS:,}."


def described(table: Table) -> Source:
    """What a document holds of a table. Pasted rows exist nowhere else, so they are kept."""
    source = table.source
    if source.kept or source.cells:
        return source
    if table.pasted and not why_not_keep(table):
        return replace(source, kept=kept_bytes(table))
    return replace(source, cells=cells_digest(table)) if source.path else source


def kept_bytes(table: Table) -> bytes:
    frame_columns = table.frame_columns or [None] * len(table.names)
    record = RowsRecord(
        name=table.name,
        columns=tuple(map(_column_record, table.names, table.cells, frame_columns)),
        lines=tuple(table.lines.tolist()),
        decimal=table.default_decimal,
        from_file=table.from_file,
    )
    return msgspec.json.encode(record)


def _column_record(name: str, cells: pl.Series, held: FrameColumn | None) -> ColumnRecord:
    """Cells are written as text, since JSON has no infinity and its readers round long whole numbers."""
    if cells.dtype == pl.Datetime:
        cells = cells.cast(pl.Datetime("us"))
    kind = _TYPE_NAMES.get(cells.dtype.base_type(), "float64")
    frame = None
    if held:
        codes = None if held.codes is None else tuple(np.nan_to_num(held.codes, nan=-1).astype(int).tolist())
        nones = None if held.nones is None else tuple(np.flatnonzero(held.nones).tolist())
        frame = FrameColumnRecord(held.dtype, held.is_numpy, held.is_category, held.is_sparse, codes, nones)
    return ColumnRecord(name, tuple(cells.to_physical().cast(pl.String)), kind, frame)


def kept_table(source: Source, reading: Reading) -> Table:
    record = msgspec.json.decode(source.kept, type=RowsRecord)
    count = len(record.lines)
    frames = [column.frame for column in record.columns if column.frame]
    return Table(
        record.name,
        tuple(column.name for column in record.columns),
        tuple(map(_cells, record.columns)),
        np.array(record.lines, int),
        reading,
        source,
        record.decimal,
        frame_columns=tuple(_frame_column(each, count) for each in frames),
        from_file=record.from_file,
    )


def _cells(column: ColumnRecord) -> pl.Series:
    if column.type not in _TYPES:
        raise SapwoodError(f"The document's column “{column.name}” has the unknown type “{column.type}”.")
    text = pl.Series(column.cells, dtype=pl.String)
    dtype = _TYPES[column.type]
    try:
        if dtype == pl.Boolean:
            return text.replace_strict({"true": True, "false": False}, return_dtype=pl.Boolean)
        return (text.cast(pl.Int64) if dtype.is_temporal() else text).cast(dtype)
    except pl.exceptions.PolarsError as error:
        raise SapwoodError(
            f"The document's column “{column.name}” has a cell that is no {column.type}."
        ) from error


def _frame_column(record: FrameColumnRecord, count: int) -> FrameColumn:
    codes = None if record.codes is None else np.where(np.array(record.codes) < 0, np.nan, record.codes)
    nones = None if record.nones is None else np.isin(np.arange(count), record.nones)
    return FrameColumn(record.dtype, record.is_numpy, record.is_category, record.is_sparse, codes, nones)
