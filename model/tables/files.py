"""Reading a table from a file or the clipboard, whatever its format."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

import fastexcel
import polars as pl

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.files import FileBytes, opened, read_file
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress, silent
from sapwood.model.tables.frames import table_of
from sapwood.model.tables.sheet_sizes import require_loadable
from sapwood.model.tables.table import Table
from sapwood.model.tables.text_files import text_table
from sapwood.model.tables.workbooks import workbook_table
from sapwood.model.tree.attachment import Attachment, Reading, Source

PARQUET_START = b"PAR1"
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LIBRARY_ERRORS = (
    pl.exceptions.PolarsError,
    fastexcel.FastExcelError,
    zipfile.BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    expat.ExpatError,
    EOFError,
    OSError,
)


def read_table(path: Path, reading: Reading = Reading(), progress: Progress = silent) -> Table:
    data = read_file(path)
    source = Source(str(path.resolve()), hashlib.sha256(data).hexdigest(), reading.of_file())
    return replace(parse_table(data, label_of(path.name), reading, progress), source=source)


def reading_for(path: Path, attachment: Attachment | None) -> Reading:
    """One of a model's own tables is read as it was. Another takes the settings, with today's guesses."""
    if attachment is None:
        return Reading()
    with opened(path) as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    for source in (attachment.training, attachment.heldout):
        if source and source.digest == digest:
            return (source.reading or attachment.reading).with_shared(attachment.reading)
    return replace(attachment.reading, edition=2)


def sheet_names(path: Path) -> tuple[str, ...]:
    """Empty for a file that is no workbook."""
    if FileBytes(path)[:4] not in WORKBOOK_STARTS:
        return ()
    data = read_file(path)
    with refusing_damage(label_of(path.name)):
        if data.startswith(b"PK"):
            require_loadable(data, label_of(path.name), "")
        return tuple(fastexcel.read_excel(data).sheet_names)


def pasted_table(text: str, reading: Reading = Reading()) -> Table:
    if not text.strip():
        raise SapwoodError(
            "The clipboard holds no text. Copy cells in your spreadsheet, with their header row."
        )
    data = text.encode("utf-8-sig", errors="replace")
    reading = replace(reading, encoding="")
    return replace(
        parse_table(data, "Pasted table", reading),
        source=Source("", hashlib.sha256(data).hexdigest(), reading.of_file()),
        pasted=data,
    )


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _LIBRARY_ERRORS as error:
        cause = str(error).partition("\n")[0][:120]
        raise SapwoodError(
            f"{name} cannot be read as a table ({cause}). Save it again as CSV or Excel."
        ) from error


def parse_table(data: bytes, name: str, reading: Reading, progress: Progress = silent) -> Table:
    with refusing_damage(name):
        if data.startswith(PARQUET_START):
            table = _parquet_table(data, name, reading)
        elif data.startswith(WORKBOOK_STARTS):
            table = workbook_table(data, name, reading)
        else:
            table = text_table(data, name, reading, progress)
    return replace(table, from_file=True)


def _parquet_table(data: bytes, name: str, reading: Reading) -> Table:
    """The size is in the file's footer, and is checked before any cell is read."""
    frame = pl.scan_parquet(io.BytesIO(data))
    rows, columns = frame.select(pl.len()).collect().item(), len(frame.collect_schema())
    limits.require_within(columns, limits.TABLE_COLUMNS, "columns")
    limits.require_within(rows * columns, limits.TABLE_CELLS, "cells")
    if not rows * columns:
        raise SapwoodError(f"{name} has no rows.")
    return replace(table_of(frame.collect()), name=name, reading=reading)
