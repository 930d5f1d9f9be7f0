"""Writing a table that comes a part at a time, as CSV or Parquet."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from sapwood.model.common.labels import MISSING_WORDS
from sapwood.model.formats.assembly import distinct
from sapwood.model.tables.frames import usable
from sapwood.model.tables.passing.sources import RowSource
from sapwood.model.tables.table import Table

_FORMULA = r"^\s*([=@]|[-+].*[(|!])"


@dataclass(frozen=True)
class Sheet:
    """The rows of a source, with columns added after its own."""

    source: RowSource
    titles: Sequence[str]
    parts: Iterable[pl.DataFrame]

    @property
    def names(self) -> list[str]:
        """The titles as a frame needs them: none empty, and no two alike."""
        names = [title or f"column {place}" for place, title in enumerate(self.titles, 1)]
        while len(set(names)) < len(names):
            names = distinct(names)
        return names


def number_pattern(decimal: str) -> str:
    """Text that loses nothing as a spreadsheet's number: no leading zeros, and no more digits than fit."""
    mark = "," if decimal == "," else r"\."
    return rf"^(0|-?[1-9][0-9]{{0,14}}|-?(0|[1-9][0-9]{{0,14}}){mark}[0-9]{{1,20}})$"


def number_columns(source: RowSource) -> dict[int, str]:
    """The decimal mark of each column of a file whose text is plainly numbers."""
    table = source.sample
    if isinstance(table, np.ndarray) or not table.found.separator:
        return {}
    found = {}
    for place, column in zip(source.columns, table.columns.values(), strict=True):
        cells = column.cells.drop_nulls()
        cells = cells.filter(~cells.str.to_lowercase().is_in(list(MISSING_WORDS)))
        is_number = cells.str.contains(number_pattern(column.decimal))
        is_number |= cells.str.contains(r"^-?[0-9][.,]?[0-9]*e[-+][0-9]+$")
        if is_number.all() and column.kind == "number" and not column.doubt("number"):
            found[place] = column.decimal
    return found


def as_text(cells: pl.Series) -> pl.Series:
    """For values that neither CSV nor a sheet has a type for."""
    if cells.dtype == pl.Duration:
        return cells.dt.to_string("iso")
    if cells.dtype == pl.Datetime:
        zone = "%:z" if getattr(cells.dtype, "time_zone", None) else ""
        return cells.dt.to_string(f"%Y-%m-%d %H:%M:%S%.f{zone}")
    if cells.dtype == pl.Time:
        return cells.dt.to_string("%H:%M:%S%.f")
    is_odd = cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary)
    return usable(cells).alias(cells.name) if is_odd else cells.cast(pl.String)


def write_csv(sheet: Sheet, stream: BinaryIO) -> None:
    """In UTF-8, with the semicolons and decimal commas of the file that the rows came from."""
    source, own = sheet.source, len(sheet.source.titles)
    separator, has_commas = ",", False
    if isinstance(source.sample, Table) and source.sample.found.separator:
        separator = ";" if source.sample.found.separator == ";" else ","
        has_commas = {column.own_decimal for column in source.sample.columns.values()} - {""} == {","}
    header = io.StringIO()
    csv.writer(header, delimiter=separator).writerow(sheet.titles)
    stream.write(header.getvalue().encode("utf-8" if source.is_plain_utf8 else "utf-8-sig"))  # for Excel
    for part in sheet.parts:
        columns = [cells if cells.dtype.is_numeric() else as_text(cells) for cells in part]
        columns[own:] = [_inert(cells) if cells.dtype == pl.String else cells for cells in columns[own:]]
        text = pl.DataFrame(columns).write_csv(
            include_header=False, separator=separator, decimal_comma=has_commas, line_terminator="\r\n"
        )
        stream.write(text.encode())


def _inert(added: pl.Series) -> pl.Series:
    """A model may come from a stranger, so its names must not run when a spreadsheet opens the file."""
    return added.str.replace(f"({_FORMULA})", "'$1")


def write_parquet(sheet: Sheet, stream: BinaryIO, scratch: Path) -> None:
    """polars writes a file in one call, so the parts wait on disk."""
    paths: list[Path] = []
    for part in sheet.parts:
        paths.append(scratch / f"{len(paths)}.parquet")
        columns = [as_text(cells) if cells.dtype == pl.Object else cells for cells in part]
        pl.DataFrame(dict(zip(sheet.names, columns, strict=True))).write_parquet(paths[-1], compression="lz4")
    pl.scan_parquet(paths, glob=False, hive_partitioning=False).sink_parquet(stream, row_group_size=2**16)
