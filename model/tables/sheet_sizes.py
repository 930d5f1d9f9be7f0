"""How far a workbook's cells reach.

The workbook library takes memory for the whole rectangle around a sheet's cells, and ends the process if
there is too little. The size that a file states for itself may be untrue, so its cells are looked at.
"""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

import polars as pl

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError

_PIECE_BYTES = 2**21
_ROW_OR_FILLED_CELL = r"<(?:\w+:)?(?:row(?:\s[^>]*)?>|c(?:\s[^>]*[^/>])?>\s*<[^/])"
_PLACE = r"""\sr\s*=\s*["']([A-Za-z]{0,7})(\d{1,12})"""
_LEAST_FILLED_SHARE = 0.02
_ROW_RECORD = 0
_FILLED_CELL_RECORDS = range(2, 12)


@dataclass
class Extent:
    """The rectangle from A1 that holds a sheet's filled cells."""

    rows: int = 0
    columns: int = 0
    filled: int = 0

    def require_within_limits(self, sheet: str, name: str) -> None:
        cells = self.rows * self.columns
        if cells > limits.SPARSE_SHEET_CELLS and self.filled < _LEAST_FILLED_SHARE * cells:
            raise SapwoodError(
                f"The sheet “{sheet}” of {name} reaches to row {self.rows:,} and column "
                f"{_letters(self.columns)}, but is nearly empty. Delete the stray cells far from the table."
            )
        limits.require_within(cells, limits.TABLE_CELLS, f"cells in the sheet “{sheet}”")


def require_loadable(data: bytes, name: str, wanted: str) -> None:
    """Of an Excel workbook only the `wanted` sheet is loaded, if there is one of that name."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.require_within(size, limits.UNPACKED_BYTES, "bytes once unpacked")
        members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}
        if "content.xml" in members:
            with archive.open(members["content.xml"]) as stream:
                _OpenDocumentScan(name).run(stream)
        for member in members:
            if posixpath.dirname(member).endswith("worksheets") and member.endswith(".bin"):
                with archive.open(members[member]) as stream:
                    _binary_extent(stream).require_within_limits(posixpath.basename(member), name)
        sheets = dict(_excel_sheets(archive, members))
        for sheet in [wanted] if wanted in sheets else sheets:
            with archive.open(sheets[sheet]) as stream:
                _excel_extent(stream).require_within_limits(sheet, name)


def _excel_sheets(archive: zipfile.ZipFile, members: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each sheet's name and its member of the archive."""
    for book in (member for member in members if posixpath.basename(member) == "workbook.xml"):
        folder = posixpath.dirname(book)
        links = members.get(posixpath.join(folder, "_rels/workbook.xml.rels"))
        if not links:
            continue
        targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.XML(archive.read(links))}
        for sheet in ElementTree.XML(archive.read(members[book])).iterfind(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            target = targets.get(link, "").lower()
            for path in (posixpath.normpath(posixpath.join(folder, target)).lstrip("/"), target):
                if path in members:
                    yield sheet.get("name", ""), members[path]
                    break


def _excel_extent(stream: IO[bytes]) -> Extent:
    extent, rest = Extent(), b""
    row = column = 0
    while piece := stream.read(_PIECE_BYTES):
        text = rest + piece
        whole = len(text) if len(piece) < _PIECE_BYTES else max(text.rfind(b"c>"), text.rfind(b"row>")) + 1
        rest = text[whole:]
        limits.require_within(len(rest), limits.ROW_BYTES, "bytes in one cell")
        tags = pl.Series([text[:whole].decode("latin-1")]).str.extract_all(_ROW_OR_FILLED_CELL)[0]
        is_cell = ~tags.str.ends_with(">") | tags.str.contains(r">\s*<")
        places = tags.str.extract_groups(_PLACE).struct.unnest()
        letters, numbers = places[:, 0], places[:, 1].cast(pl.Int64)
        extent.filled += int(is_cell.sum())
        if not numbers.null_count():
            widest = max(map(_column_number, letters.unique()), default=0)
            extent.columns = max(extent.columns, widest)
            extent.rows = max([extent.rows, *numbers.filter(is_cell).top_k(1)])
            row = numbers[-1] if len(numbers) else row
            continue
        # A row or cell that does not give its place follows the one before.
        for filled, own_letters, number in zip(is_cell, letters, numbers, strict=True):
            if filled:
                column = _column_number(own_letters) if own_letters else column + 1
                extent.rows = max(extent.rows, number or row)
                extent.columns = max(extent.columns, column)
            else:
                row = number or row + 1
                column = 0
    return extent


def _binary_extent(stream: IO[bytes]) -> Extent:
    """An .xlsb sheet is a run of records. Those of rows and cells begin with their place."""
    extent = Extent()
    row = 0
    while (kind := _seven_bit_number(stream)) is not None:
        place = int.from_bytes(stream.read(_seven_bit_number(stream) or 0)[:4], "little") + 1
        if kind == _ROW_RECORD:
            row = place
        elif kind in _FILLED_CELL_RECORDS:
            extent.rows = max(extent.rows, row)
            extent.columns = max(extent.columns, place)
            extent.filled += 1
    return extent


def _seven_bit_number(stream: IO[bytes]) -> int | None:
    number = 0
    for shift in (0, 7, 14, 21):
        if not (byte := stream.read(1)):
            return None
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return number


class _OpenDocumentScan:
    """Rows and cells there say how often they repeat. All sheets are loaded when the file is opened."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._sheet = ""
        self._extent = Extent()
        self._row = self._column = self._cells = 0
        self._row_repeats = 1

    def run(self, stream: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.ParseFile(stream)
        self._end_sheet()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._end_sheet()
            self._sheet = attributes.get("table:name", "")
        elif tag == "table:table-row":
            self._row_repeats = _repeats(attributes.get("table:number-rows-repeated", ""))
            self._row += self._row_repeats
            self._column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            repeats = _repeats(attributes.get("table:number-columns-repeated", ""))
            self._column += repeats
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                self._extent.rows = self._row
                self._extent.columns = max(self._extent.columns, self._column)
                self._extent.filled += repeats * self._row_repeats

    def _end_sheet(self) -> None:
        self._extent.require_within_limits(self._sheet, self._name)
        self._cells += self._extent.rows * self._extent.columns
        limits.require_within(self._cells, limits.TABLE_CELLS, "cells")
        self._extent = Extent()
        self._row = 0


def _repeats(text: str) -> int:
    return int(text[:18]) if text.isdecimal() else 1


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _letters(column: int) -> str:
    letters = ""
    while column:
        column, last = divmod(column - 1, 26)
        letters = chr(ord("A") + last) + letters
    return letters
