"""Reading CSV, TSV, Excel and Parquet as people really save them."""

import csv
import hashlib
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import fastexcel
import numpy as np
import polars as pl

from sapwood.model import limits
from sapwood.model.data.parallel import in_parallel, runs
from sapwood.model.data.table import Table, usable
from sapwood.model.errors import SapwoodError
from sapwood.model.features import label_of
from sapwood.model.files import read_file
from sapwood.model.link import Reading, Source
from sapwood.model.numerals import counted
from sapwood.model.progress import Progress, silent

_SEPARATORS = "\t;,|"  # on a tie the earlier wins, since commas also appear inside numbers
_HEAD_ROWS = 60
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_TOTALS = ("total", "totals", "grand total", "sum")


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


def _filled(row: Sequence[str | None]) -> int:
    return sum(bool(cell and cell.strip()) for cell in row)


def _numbers_in(row: Sequence[str | None]) -> int:
    return sum(bool(cell and _NUMBER.fullmatch(cell.strip())) for cell in row)


def _header_row(rows: Sequence[Sequence[str | None]], name: str) -> int:
    """The first row about as full as the table. Titles and notes above it fill fewer cells."""
    used = [position for position, row in enumerate(rows) if _filled(row)]
    if not used:
        raise SapwoodError(f"{name} has no cells with anything in them.")
    length = Counter(len(rows[position]) for position in reversed(used)).most_common(1)[0][0]
    width = min(length, max(_filled(rows[position]) for position in used))
    header = next((position for position in used if 2 * _filled(rows[position]) > width), used[0])
    for later in used[used.index(header) + 1 :][:8]:
        is_fuller = _filled(rows[later]) > _filled(rows[header]) + (not (rows[header][0] or "").strip())
        is_apart = (
            not _filled(rows[later - 1])
            and _filled(rows[later]) >= _filled(rows[header])
            and _numbers_in(rows[header])
        )
        if _numbers_in(rows[later]):
            continue
        if (is_fuller and (len(rows[header]) != length or not _filled(rows[header][-1:]))) or is_apart:
            header = later
    cells = [(cell or "").strip() for cell in rows[header]]
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    is_series = (
        all(cell.isdecimal() for cell in numbers)
        and len(set(np.diff([int(cell) for cell in numbers]))) == 1
        and len(numbers) > 2
    )
    if 2 * len(numbers) >= _filled(cells) and not is_series and numbers != ["0", "1"]:
        raise SapwoodError(
            f"Row {header + 1} of {name} holds numbers where the column names should be. Add a header row."
        )
    return header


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
    header = _header_row(rows, name)
    width = max(
        len(row)
        for row in rows[header:]
        if len(row) <= len(rows[header]) or not _filled(row[len(rows[header]) :])
    )
    frame = _quick_cells(text, separator, header, width)
    if frame is None:
        frame = _careful_cells(text, separator, header, len(rows[header]), name, progress)
    stripped = list(in_parallel(_stripped, frame.get_columns(), progress))
    table = _tidied(name, rows[header], stripped, header + 2, reading)
    return replace(table, default_decimal="" if separator != "," or re.search(r'"\d+,\d{3}"', head) else ".")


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
                if _filled(row[width:]):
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
    sheet = max(tops, key=lambda each: tops[each].total_height * tops[each].width)
    rows = tops[sheet].to_polars().rows()
    header = _header_row(rows, name)
    body = book.load_sheet(
        sheet, header_row=None, skip_rows=header + 1, schema_sample_rows=None, dtype_coercion="coerce"
    ).to_polars()
    cells = [_stripped(s) if s.dtype == pl.String else usable(s) for s in body]
    table = _tidied(name, rows[header], cells, header + 2, reading)
    notes = (f"Read the sheet “{sheet}”.",) * (len(sheets) > 1)
    return replace(
        table, sheets=(sheet, *(other for other in sheets if other != sheet)), notes=table.notes + notes
    )


def _tidied(
    name: str, header: Sequence[str | None], cells: list[pl.Series], first_line: int, reading: Reading
) -> Table:
    """Without empty rows and columns, repeats of the header, and totals or notes at the end."""
    titles = [" ".join((title or "").split()) for title in header] + [""] * len(cells)
    kept = [
        (title or f"column {k + 1}", series)
        for k, (title, series) in enumerate(zip(titles, cells, strict=False))
        if title or series.count()
    ]
    if not kept or not len(kept[0][1]):
        raise SapwoodError(f"{name} has no rows below its header.")
    filled = sum(series.is_not_null().to_numpy().astype(np.int32) for _, series in kept)
    keep = np.asarray(filled) > 0
    if all(series.dtype == pl.String for _, series in kept):
        keep &= ~np.logical_and.reduce(
            [(series == title).fill_null(False).to_numpy() for title, series in kept[-3:]]
        )
    rows, ending = np.flatnonzero(keep), 0
    for row in rows[:-9:-1].tolist():
        first = str(kept[0][1][row] or "")
        is_note = (
            len(kept) > 2
            and np.asarray(filled)[row] == 1
            and first
            and not _NUMBER.fullmatch(first)
            and (" " in first or not keep[row - 1])
        )
        is_total = first.lower().rstrip(":") in _TOTALS and (kept[0][1].cast(pl.String) == first).sum() == 1
        if not (is_note or is_total):
            break
        ending += 1
    rows = rows[: len(rows) - ending]
    notes = (f"Left out {counted(ending, 'row')} of totals or notes at the end.",) * bool(ending)
    whole = len(rows) == len(keep)
    columns = tuple(series if whole else series.gather(rows) for _, series in kept)
    return Table(name, tuple(title for title, _ in kept), columns, rows + first_line, reading, notes=notes)
