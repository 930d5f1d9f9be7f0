"""A table of the user's, from a file, the clipboard or a data frame."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sapwood.model.common import limits
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import label_of
from sapwood.model.formats.assembly import distinct
from sapwood.model.tables.columns import Column
from sapwood.model.tree.attachment import Reading, Source


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    names: tuple[str, ...]
    cells: tuple[pl.Series, ...]
    lines: Ints
    reading: Reading = Reading()
    source: Source = Source("", "")
    default_decimal: str = "."  # "" where either mark is usual
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    frame_codes: tuple[Floats | None, ...] = ()
    pasted: bytes = b""

    def __post_init__(self) -> None:
        limits.require_within(len(self.names) * len(self.lines), limits.TABLE_CELLS, "cells")
        if not len(self.lines) or not self.names:
            raise SapwoodError(f"{self.name} has no rows below its header.")

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def columns(self) -> dict[str, Column]:
        columns: dict[str, Column] = {}
        decimal = _decimal_of(columns, self.default_decimal)
        codes = self.frame_codes or (None,) * len(self.names)
        for name, cells, own_codes in zip(distinct(self.names), self.cells, codes, strict=True):
            columns[name] = Column(
                name, cells, self.lines, self.reading, decimal, own_codes, not self.default_decimal
            )
        return columns

    def identified(self) -> "Table":
        """With a digest of the cells, if no file gave it one."""
        if self.source.digest:
            return self
        digest = hashlib.sha256(repr(self.names).encode())
        for cells in self.cells:
            digest.update(cells.hash().to_numpy().tobytes())
        return replace(self, source=Source("", digest.hexdigest()))

    def read_as(self, reading: Reading) -> "Table":
        """The same cells under other answers. Columns that these do not touch keep what they have parsed."""
        table = replace(self, reading=reading)
        if (reading.decimal, reading.day_first) == (self.reading.decimal, self.reading.day_first):
            for name, column in self.columns.items():
                if reading.kinds.get(name) == self.reading.kinds.get(name):
                    table.columns[name] = column
        return table


def _decimal_of(columns: dict[str, Column], default: str) -> Callable[[], str]:
    def decimal() -> str:
        marks = {column.own_decimal for column in columns.values()} - {""}
        return marks.pop() if len(marks) == 1 else "" if marks else default

    return decimal


def usable(series: pl.Series) -> pl.Series:
    """A series as one of the types that `Column` reads."""
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary):
        return pl.Series([None if cell is None else str(cell) for cell in series.to_list()], dtype=pl.String)
    if series.dtype in (pl.Duration, pl.Time):
        return series.cast(pl.Duration("us")).dt.total_microseconds() / 1e6
    if series.dtype in (pl.Categorical, pl.Enum):
        return series.cast(pl.String)
    return series.cast(pl.Float64) if series.dtype in (pl.Decimal, pl.Null) else series


def table_of(data: Any) -> Table:
    """From a polars or pandas frame, or a two-dimensional array of mixed values."""
    names: Sequence[object]
    codes: list[Floats | None] = []
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        data = data.lazy().collect()
        names, cells = data.columns, [usable(series) for series in data]
        codes = [s.to_physical().cast(pl.Float64).to_numpy() if s.dtype == pl.Enum else None for s in data]
    elif hasattr(data, "iloc"):
        parts = [series for _, series in data.items()]
        names, cells = list(data.columns), [_from_pandas(series) for series in parts]
        codes = [np.where(s.isna(), np.nan, s.cat.codes) if s.dtype == "category" else None for s in parts]
    else:
        names, cells = [""] * data.shape[1], [series_of(column) for column in data.T]
    return Table(
        "The table", tuple(map(str, names)), tuple(cells), np.arange(len(data)) + 1, frame_codes=tuple(codes)
    )


def _from_pandas(series: Any) -> pl.Series:
    if series.dtype.kind in "biuf":
        exact = isinstance(series.dtype, np.dtype)
        return pl.Series(series.to_numpy() if exact else series.to_numpy(float, na_value=np.nan))
    if series.dtype.kind == "M":
        return pl.Series(series.to_numpy("datetime64[us]"))
    codes, labels = series.factorize()
    return pl.Series([*map(label_of, labels), None], dtype=pl.String).gather(codes)


def series_of(values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return usable(values)
    if hasattr(values, "iloc"):
        return _from_pandas(values)
    if values.dtype.kind in "biuf":
        return pl.Series(np.ascontiguousarray(values))
    return pl.Series(
        [None if cell is None or str(cell) in ("nan", "<NA>") else label_of(cell) for cell in values],
        dtype=pl.String,
    )
