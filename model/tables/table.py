"""A table of the user's, from a file, the clipboard or a data frame."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from sapwood.model.common import limits
from sapwood.model.common.arrays import Floats, Ints, Mask
from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.assembly import distinct
from sapwood.model.tables.columns import Column
from sapwood.model.tree.attachment import Reading, Source


@dataclass(frozen=True, eq=False)
class FrameColumn:
    """How a data frame held a column, which decides how other libraries read it."""

    dtype: str  # the nearest numpy type
    is_numpy: bool = False  # of that very type, rather than of pandas', polars' or Arrow's own
    is_category: bool = False
    is_sparse: bool = False
    codes: Floats | None = None  # of a category, where the frame fixes them
    nones: Mask | None = None  # which missing cells are None and not NaN, where the two can be told apart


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
    frame_columns: tuple[FrameColumn, ...] = ()
    pasted: bytes = b""
    from_file: bool = False  # or from the clipboard; a data frame marks its own missing cells
    found: Reading = Reading()  # the encoding, separator, header, totals and sheet that it was read with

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
        codes = [held.codes for held in self.frame_columns] or [None] * len(self.names)
        for name, cells, own_codes in zip(distinct(self.names), self.cells, codes, strict=True):
            columns[name] = Column(
                name,
                cells,
                self.lines,
                self.reading,
                decimal,
                own_codes,
                not self.default_decimal,
                self.from_file,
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
        if self.source.reading:  # what the file was read with is settled
            reading = self.reading.with_shared(reading)
        table = replace(self, reading=reading)
        if replace(reading, kinds={}) == replace(self.reading, kinds={}):
            for name, column in self.columns.items():
                if reading.kinds.get(name) == self.reading.kinds.get(name):
                    table.columns[name] = column
        return table


def _decimal_of(columns: dict[str, Column], default: str) -> Callable[[], str]:
    def decimal() -> str:
        marks = {column.own_decimal for column in columns.values()} - {""}
        if not marks:
            return default
        return marks.pop() if len(marks) == 1 else ""

    return decimal
