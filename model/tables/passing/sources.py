"""Rows that are to be given back, from a file of any length or from memory."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sapwood.model.common import limits
from sapwood.model.common.arrays import Array, Ints, Mask
from sapwood.model.common.errors import SapwoodError, UnclearHeader
from sapwood.model.common.files import FileBytes, read_file
from sapwood.model.common.labels import label_of, name_key
from sapwood.model.common.parallel import runs
from sapwood.model.common.progress import Progress
from sapwood.model.tables.containers import as_table
from sapwood.model.tables.dummies import dummy_names, may_have_dummies
from sapwood.model.tables.files import (
    PARQUET_START,
    WORKBOOK_STARTS,
    parse_table,
    reading_for,
    refusing_damage,
)
from sapwood.model.tables.frames import table_of
from sapwood.model.tables.layout import has_content, kept_columns
from sapwood.model.tables.passing.own_cells import frame_cells, numbered, sheet_cells
from sapwood.model.tables.passing.sampling import Sampler
from sapwood.model.tables.table import Table
from sapwood.model.tables.text_files import TextFile
from sapwood.model.tree.attachment import Reading
from sapwood.model.tree.ensemble import Ensemble

_PARQUET_CELLS = 1_000_000  # in a part


class Part(NamedTuple):
    own: pl.DataFrame  # the cells as they came, with columns named by position
    is_data: Mask  # false for empty rows, repeats of the header and totals
    rows: Table | Array | None  # those that are data, as they are read


@dataclass(frozen=True, eq=False)
class RowSource:
    titles: Sequence[str]  # as they came
    count: int
    sample: Table | Array  # settles how every part is read; it may be the only part itself
    typical: Ints  # the rows of the sample that were not picked for being unusual
    parts: Callable[[], Iterator[Part]]
    columns: Sequence[int]  # where each of the sample's columns stands among the titles
    is_plain_utf8: bool = False  # a text without a byte order mark


def source_of(data: Any, ensemble: Ensemble, reading: Reading | None, progress: Progress) -> RowSource:
    if isinstance(data, RowSource):
        return data
    if not isinstance(data, str | os.PathLike):
        return _from_memory(data, ensemble)
    path = Path(data).expanduser()
    name, content = label_of(path.name), FileBytes(path)
    reading = reading or reading_for(path, ensemble.attachment)
    if not content[:4096].strip() and len(content) <= 4096:
        raise SapwoodError(f"{name} is empty. Save it again from the program that made it.")
    with refusing_damage(name):
        if content[:4] == PARQUET_START:
            return _from_parquet(path, name, reading, ensemble, progress)
        if content[:4] in WORKBOOK_STARTS:
            return _from_workbook(read_file(path), name, reading)
        return _from_text(content, name, replace(reading, edition=2), ensemble, progress)


def _watched(titles: Sequence[str], ensemble: Ensemble) -> Collection[int]:
    """The columns that the model may read."""
    if may_have_dummies(ensemble) or dummy_names(ensemble):
        is_whole = set(map(name_key, ensemble.input_names)) <= set(map(name_key, titles))
        if not is_whole:  # it may read any of them, as a variable or as a dummy
            return range(len(titles))
    wanted = set(map(name_key, ensemble.input_names))
    places = [place for place, title in enumerate(titles) if name_key(title) in wanted]
    return places or range(len(titles))


def _from_memory(data: Any, ensemble: Ensemble) -> RowSource:
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    rows = as_table(data, ensemble)
    if hasattr(data, "iloc") or hasattr(data, "columns"):
        own = numbered(frame_cells(data))
    else:
        own = numbered(frame_cells(rows if isinstance(rows, np.ndarray) else np.array(data, object)))
    titles = ensemble.input_names if isinstance(rows, np.ndarray) or not any(rows.names) else rows.names
    part = Part(own, np.ones(len(own), bool), rows)
    return RowSource(titles, len(own), rows, np.arange(len(own)), lambda: iter([part]), range(own.width))


def _from_workbook(data: bytes, name: str, reading: Reading) -> RowSource:
    """A sheet is read whole. Its format bounds it."""
    table = parse_table(data, name, reading)
    header = table.found.header or 0
    titles, cells = sheet_cells(data, table.found.sheet, header)
    own = numbered(cells)
    part = Part(own, np.isin(np.arange(len(own)) + header + 1, table.lines), table)
    kept = kept_columns(titles, cells)
    return RowSource(titles, len(own), table, np.arange(len(table)), lambda: iter([part]), kept)


def _from_parquet(
    path: Path, name: str, reading: Reading, ensemble: Ensemble, progress: Progress
) -> RowSource:
    scan = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
    count, titles = scan.select(pl.len()).collect().item(), scan.collect_schema().names()
    limits.require_within(len(titles), limits.TABLE_COLUMNS, "columns")
    if not count * len(titles):
        raise SapwoodError(f"{name} has no rows.")

    def pieces() -> Iterator[tuple[pl.DataFrame, Ints]]:
        for run in runs(count, max(1000, _PARQUET_CELLS // len(titles))):
            with refusing_damage(name):
                cells = scan[run].collect()
            yield cells, np.arange(run.start, run.stop) + 1

    def table(cells: pl.DataFrame, lines: Ints) -> Table:
        return replace(table_of(cells), name=name, lines=lines, reading=reading, from_file=True)

    def parts() -> Iterator[Part]:
        for cells, lines in pieces():
            yield Part(numbered(cells.get_columns()), np.ones(len(cells), bool), table(cells, lines))

    sampler = Sampler(_watched(titles, ensemble))
    for cells, lines in pieces():
        progress(lines[0] / count)
        sampler.add(cells, lines)
    sample = table(sampler.cells, sampler.lines)
    return RowSource(titles, count, sample, np.flatnonzero(sampler.is_random), parts, range(len(titles)))


def _begins_with_dashes(table: Table) -> bool:
    """As a rule below the header does, or a row for units that has none."""
    return len(table.columns) > 2 and all(
        cell is None or (cell in ("-", "–") and cell in column.missing_words)
        for column in table.columns.values()
        for cell in column.cells[:1]
    )


def _from_text(
    data: FileBytes, name: str, reading: Reading, ensemble: Ensemble, progress: Progress
) -> RowSource:
    text = TextFile(data, name, reading)
    titles = text.typed_titles()

    def pieces() -> Iterator[tuple[pl.DataFrame, pl.DataFrame, Ints, Mask]]:
        """Below the header. A blank line is no row, except where a row has only one cell."""
        with refusing_damage(name):
            for block, typed, cells in text.blocks():
                lines = block.first_row + np.arange(len(cells))
                is_row = (block.lengths > 1) | cells.to_series().is_not_null().to_numpy() | (len(titles) == 1)
                below = lines > text.header
                if below.any():
                    yield typed.filter(below), cells.filter(below), lines[below], is_row[below]

    sampler, count = Sampler(_watched(titles, ensemble)), 0
    for _, cells, lines, is_row in pieces():
        progress(min(1, lines[0] / text.lines))
        sampler.add(cells, lines)
        count += int(is_row.sum())
    if not count:
        raise UnclearHeader(f"{name} has no rows below its header.")
    sample = text.table(sampler.cells)
    sampled = sample.lines - text.header - 1
    sample = replace(sample, lines=sampler.lines[sampled], from_file=True)
    left_out = np.setdiff1d(sampler.lines, sample.lines)
    if _begins_with_dashes(sample):
        left_out = np.append(left_out, sample.lines[0])
    kept = kept_columns(titles, sampler.cells.get_columns())

    def parts() -> Iterator[Part]:
        for typed, cells, lines, is_row in pieces():
            columns = [cells.to_series(place) for place in kept]
            is_data = has_content(list(sample.names), columns) & ~np.isin(lines, left_out)
            table = None
            if is_data.any():
                data_cells = tuple(column.filter(is_data) for column in columns)
                table = replace(sample, cells=data_cells, lines=lines[is_data])
            yield Part(typed.filter(is_row), is_data[is_row], table)

    is_plain_utf8 = text.encoding in ("ascii", "utf-8") and data[:3] != b"\xef\xbb\xbf"
    typical = np.flatnonzero(sampler.is_random[sampled])
    return RowSource(titles, count, sample, typical, parts, kept, is_plain_utf8)
