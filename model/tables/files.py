"""Reading CSV, TSV, Excel and Parquet as people really save them."""

import csv
import hashlib
import io
import logging
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import fastexcel
import numpy as np
import polars as pl

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.files import read_file
from sapwood.model.common.labels import label_of
from sapwood.model.common.parallel import in_parallel, runs
from sapwood.model.common.progress import Progress, silent
from sapwood.model.tables.frames import usable
from sapwood.model.tables.layout import filled, header_row, tidied
from sapwood.model.tables.table import Table
from sapwood.model.tree.attachment import Reading, Source

_SEPARATORS = "\t;,|"  # on a tie the earlier wins, since commas also appear inside numbers
_HEAD_ROWS = 60

# It would print a line about each empty column.
logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)


def read_table(path: Path, reading: Reading = Reading(), progress: Progress = silent) -> Table:
    data = read_file(path)
    source = Source(str(path.resolve()), hashlib.sha256(data).hexdigest())
    return replace(parse_table(data, label_of(path.name), reading, progress), source=source)


def pasted_table(text: str) -> Table:
    if not text.strip():
        raise SapwoodError(
            "The clipboard holds no text. Copy cells in your spreadsheet, with their header row."
        )
    data = text.encode("utf-8-sig")
    return replace(
        parse_table(data, "Pasted table", Reading()),
        source=Source("", hashlib.sha256(data).hexdigest()),
        pasted=data,
    )


def parse_table(data: bytes, name: str, reading: Reading, progress: Progress = silent) -> Table:
    try:
        if data.startswith(b"PAR1"):
            frame = pl.scan_parquet(io.BytesIO(data))
            rows = frame.select(pl.len()).collect().item()
            limits.require_within(rows * len(frame.collect_schema()), limits.TABLE_CELLS, "cells")
            loaded = frame.collect()
            return Table(
                name, tuple(loaded.columns), tuple(map(usable, loaded)), np.arange(rows) + 1, reading
            )
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _from_workbook(data, name, reading)
        return _from_text(data, name, reading, progress)
    except (pl.exceptions.PolarsError, fastexcel.FastExcelError, zipfile.BadZipFile, OSError) as error:
        cause = str(error).splitlines()[0][:120]
        raise SapwoodError(
            f"{name} cannot be read as a table ({cause}). Save it again as CSV or Excel."
        ) from error


def _from_text(data: bytes, name: str, reading: Reading, progress: Progress) -> Table:
    decoded = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, enable_fallback=False
    ).best()
    text = "" if decoded is None else str(decoded).removeprefix("\ufeff")
    if not text or "\x00" in text[:4096]:
        raise SapwoodError(
            f"{name} is not a table that Sapwood reads: it holds control codes, or text in another encoding. "
            "Save it as UTF-8 CSV, Excel or Parquet."
        )
    progress(0.2)
    head = text[: 2**22]

    def rows_of(separator: str) -> list[list[str]]:
        return list(islice(_records(head, separator, strict=False), _HEAD_ROWS))

    def agreement(separator: str) -> int:
        lengths = Counter(len(row) for row in rows_of(separator) if len(row) > 1)
        return max(lengths.values(), default=0)

    separator = max(_SEPARATORS, key=agreement)
    rows = rows_of(separator)
    header = header_row(rows, name)
    width = max(
        len(row)
        for row in rows[header:]
        if len(row) <= len(rows[header]) or not filled(row[len(rows[header]) :])
    )
    frame = _quick_cells(text, separator, header, width)
    if frame is None:
        frame = _careful_cells(text, separator, header, len(rows[header]), name, progress)
    if '"' in text:
        _refuse_swallowed_rows(frame, separator, header + 2, name)
    stripped = list(in_parallel(_stripped, frame.get_columns(), progress))
    table = tidied(name, rows[header], stripped, header + 2, reading)
    return replace(table, default_decimal="" if separator != "," or re.search(r'"\d+,\d{3}"', head) else ".")


def _refuse_swallowed_rows(frame: pl.DataFrame, separator: str, first_line: int, name: str) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    for cells in frame:
        lines = cells.str.count_matches("\n", literal=True)
        if not lines.max():
            continue
        separators = cells.str.count_matches(separator, literal=True)
        for row in ((separators == lines * (frame.width - 1)) & (separators > 2)).arg_true()[:1]:
            raise SapwoodError(
                f"A quotation mark in row {row + first_line:,} of {name} makes one cell of "
                f"{lines[row] + 1:,} rows. Remove it, or put quotes around the whole cell."
            )


def _stripped(cells: pl.Series) -> pl.Series:
    bare = cells.str.strip_chars()
    return bare.replace("", None) if bare.str.len_bytes().min() == 0 else bare


def _count(text: str, part: str) -> int:
    """In slices, since one long call would hold the interpreter's lock and stall the window."""
    if part[0] not in text:
        return 0
    return sum(text.count(part, run.start, run.stop + len(part) - 1) for run in runs(len(text), 2**22))


def _records(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    try:
        yield from reader
    except csv.Error as error:
        if strict:
            raise SapwoodError(
                f"A quotation mark is not closed properly by line {reader.line_num:,} ({error})."
            ) from error


def _quick_cells(text: str, separator: str, header: int, width: int) -> pl.DataFrame | None:
    """polars is twenty times faster, but takes only regular files and does not say which row is not."""
    has_quotes = '"' in text
    if (has_quotes and f'{separator} "' in text) or _count(text, "\r") != _count(text, "\r\n"):
        return None
    try:
        frame = pl.read_csv(
            text.encode(), has_header=False, separator=separator, skip_rows=header, infer_schema=False
        )
    except pl.exceptions.PolarsError:
        return None
    # A row that is short of cells shows only as an empty last one.
    is_whole = not frame[:, -1].null_count() or (
        not has_quotes and not header and _count(text, separator) == len(frame) * (width - 1)
    )
    return frame[1:] if frame.width == width and is_whole else None


def _careful_cells(
    text: str, separator: str, header: int, width: int, name: str, progress: Progress
) -> pl.DataFrame:
    records = enumerate(_records(text, separator, strict=_count(text, '"') % 2 == 1), 1)
    rows, parts, lines = islice(records, header + 1, None), [], _count(text, "\n") + 1
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    while chunk := list(islice(rows, max(1, 50_000 // width))):
        progress(min(1, chunk[0][0] / lines))
        for number, row in chunk:
            if len(row) != width:
                if filled(row[width:]):
                    raise SapwoodError(
                        f"Row {number:,} of {name} has {len(row)} cells, and the header has {width}. "
                        "Put quotes around text that holds the separator, or add the missing name."
                    )
                row[:] = (row + [""] * width)[:width]
        parts.append(pl.DataFrame([row for _, row in chunk], schema, orient="row"))
    return pl.concat(parts, rechunk=True) if parts else pl.DataFrame(schema=schema)


def _from_workbook(data: bytes, name: str, reading: Reading) -> Table:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.require_within(size, limits.UNPACKED_BYTES, "bytes once unpacked")
    book = fastexcel.read_excel(data)
    sheets = tuple(book.sheet_names)
    if reading.sheet and len(sheets) > 1 and reading.sheet not in sheets:
        raise SapwoodError(f"{name} has no sheet “{reading.sheet}”. It has {', '.join(sheets)}.")

    def top_of(sheet: str) -> Any:
        return book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=_HEAD_ROWS, dtypes="string")

    tops = {sheet: top_of(sheet) for sheet in ([reading.sheet] if reading.sheet in sheets else sheets)}
    sheet = max(
        tops, key=lambda each: (tops[each].visible == "visible", tops[each].total_height * tops[each].width)
    )
    rows = tops[sheet].to_polars().rows()
    header = header_row(rows, name)
    body = book.load_sheet(
        sheet, header_row=None, skip_rows=header + 1, schema_sample_rows=None, dtype_coercion="coerce"
    ).to_polars()
    cells = [_stripped(s) if s.dtype == pl.String else usable(s) for s in body]
    table = tidied(name, rows[header], cells, header + 2, reading)
    notes = (f"Read the sheet “{sheet}”.",) * (len(sheets) > 1)
    return replace(
        table, sheets=(sheet, *(other for other in sheets if other != sheet)), notes=table.notes + notes
    )
