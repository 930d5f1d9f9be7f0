"""CSV, TSV and pasted cells as people really save them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

import numpy as np
import polars as pl

from sapwood.model.common import limits
from sapwood.model.common.arrays import Ints
from sapwood.model.common.errors import BrokenRow, quoted
from sapwood.model.common.files import FileBytes
from sapwood.model.common.notices import Caution, EncodingAssumed
from sapwood.model.common.parallel import runs
from sapwood.model.common.progress import Progress
from sapwood.model.tables.decoding import PIECE_BYTES, encoding_of, encoding_title, is_unicode, utf8_pieces
from sapwood.model.tables.delimited import Block, blocks_of, refuse_swallowed_rows, single_spaced, stripped
from sapwood.model.tables.header import HEAD_ROWS, Row, header_row
from sapwood.model.tables.layout import tidied
from sapwood.model.tables.table import Table
from sapwood.model.tree.attachment import Reading

_SEPARATORS = "\t;,|"  # on a tie the earlier wins, since commas also appear inside numbers
_LONGEST_CELL_OF_EDITION_1 = 2**17


class TextFile:
    """How a text divides into a header and rows, which is settled from its top."""

    def __init__(self, data: bytes | FileBytes, name: str, reading: Reading) -> None:
        self._data = data
        self._name = name
        self._reading = reading
        self.encoding = encoding_of(data, name, reading)
        self._is_lined_up = False
        self._head = next(self._pieces())
        self.separator = reading.separator or max(
            _SEPARATORS, key=lambda each: _agreement(self._head, each, name)
        )
        if _is_lined_up(self._head, name, reading):
            self._is_lined_up = True
            self.separator = " "
        top = blocks_of(self._pieces(), self.separator, name, strict=False, is_part=True)
        rows = _top_rows(top, max(HEAD_ROWS, reading.header or 0))
        self.header = header_row(rows, name, reading)
        self.titles = rows[self.header - 1] if self.header else [None] * max(map(len, rows))
        self.lines = _line_count(data, self.encoding)

    def _pieces(self) -> Iterator[bytes]:
        pieces = utf8_pieces(self._data, self.encoding, self._name)
        return single_spaced(pieces, self._name) if self._is_lined_up else pieces

    def blocks(self) -> Iterator[tuple[Block, pl.DataFrame, pl.DataFrame]]:
        """Each block from the very top, with its cells as they were typed and as they are read."""
        strict = self._reading.edition > 1
        for block in blocks_of(self._pieces(), self.separator, self._name, strict):
            block.refuse_long_rows(len(self.titles), self.header, self._name)
            if self._is_lined_up:
                _refuse_short_rows(block, len(self.titles), self._name)
            typed = block.typed_cells(len(self.titles))
            cells = stripped(typed)
            if strict and (b"\0" in block.text or b"\x1a" in block.text):  # padding, and the old end of file
                cells = cells.select(pl.all().str.strip_chars("\0\x1a ").replace("", None))
            if block.text.count(b"\n") > len(block.ends):
                refuse_swallowed_rows(cells, self.separator, block.first_row, self._name)
            yield block, typed, cells

    def typed_titles(self) -> list[str]:
        """With any spaces around them."""
        if not self.header:
            return [""] * len(self.titles)
        for block, typed, _ in self.blocks():
            if self.header < block.first_row + len(typed):
                return [title or "" for title in typed.row(self.header - block.first_row)]
        raise AssertionError("The header is one of the rows.")

    def table(self, frame: pl.DataFrame, notes: Sequence[str] = ()) -> Table:
        """Of cells from below the header."""
        if not self._reading.encoding and not is_unicode(self.encoding):
            notes = [*notes, _encoding_notice(self._name, self.encoding, self.titles, frame)]
        columns = [cells.rechunk() for cells in frame]
        table = tidied(self._name, self.titles, columns, self.header, self._reading)
        either_mark = self.separator != "," or re.search(rb'"\d+,\d{3}"', self._head)
        return replace(
            table,
            default_decimal="" if either_mark else ".",
            notes=(*notes, *table.notes),
            found=replace(table.found, encoding=self.encoding, separator=self.separator),
        )


def text_table(data: bytes, name: str, reading: Reading, progress: Progress) -> Table:
    text = TextFile(data, name, reading)
    header, width = text.header, len(text.titles)
    limits.require_within((text.lines - header) * width, limits.TABLE_CELLS, "cells")
    frames = []
    is_ragged = False
    for block, _, cells in text.blocks():
        progress(min(1, block.first_row / text.lines))
        is_ragged |= bool((block.lengths[max(0, header - block.first_row) :] != width).any())
        frames.append(cells)
    frame = pl.concat(frames, rechunk=False).slice(header)
    notes: list[str] = []
    if (
        reading.edition == 1
        and (end := _end_in_edition_1(frame, data, text.separator, header, is_ragged)) is not None
    ):
        frame = frame.head(end)
        notes.append(
            Caution(
                f"This model was made without row {header + end + 1:,} of {name}, which has a very long "
                "cell, and all the rows below. They are still left out. Grow it again to use them."
            )
        )
    return text.table(frame, notes)


def _filled_lengths(block: Block) -> Ints:
    """How many cells each row has, and 0 for a blank line."""
    return np.where([bool(line.strip()) for line in _lines(block)], block.lengths, 0)


def _lines(block: Block) -> Iterator[bytes]:
    return (block.text[start + 1 : end] for start, end in pairwise([-1, *block.ends.tolist()]))


def _is_lined_up(head: bytes, name: str, reading: Reading) -> bool:
    """Whether runs of spaces, and no other separator, give all the top rows the same number of cells."""
    if reading.edition == 1 or reading.separator not in ("", " "):
        return False
    if not reading.separator and any(_agreement(head, each, name) for each in _SEPARATORS):
        return False
    top = next(blocks_of(single_spaced([head], name), " ", name, strict=False, is_part=True), None)
    lengths = _filled_lengths(top.top(HEAD_ROWS)) if top else np.arange(0)
    lengths = lengths[lengths > 0]
    return bool(len(lengths) > 1 and lengths.min() == lengths.max() > 1)


def _refuse_short_rows(block: Block, width: int, name: str) -> None:
    """Between spaces, nothing shows which cell is empty."""
    if (block.lengths >= width).all():
        return
    lengths = _filled_lengths(block)
    for row in np.flatnonzero((lengths > 0) & (lengths < width)).tolist():
        raise BrokenRow(
            f"Row {block.first_row + row:,} of {name} has {lengths[row]:,} of the {width:,} cells. "
            "Between spaces, write NA for a missing value."
        )


def _agreement(head: bytes, separator: str, name: str) -> int:
    """How many of the top rows this separator divides into the same number of cells."""
    lengths = chain.from_iterable(
        block.lengths[:HEAD_ROWS].tolist()
        for block in blocks_of([head], separator, name, strict=False, is_part=True)
    )
    return max(Counter(length for length in list(lengths)[:HEAD_ROWS] if length > 1).values(), default=0)


def _top_rows(blocks: Iterable[Block], count: int) -> list[Row]:
    rows: list[Row] = []
    for block in blocks:
        top = block.top(count - len(rows))
        width = int(top.lengths.max())
        limits.require_within(width * len(top.ends), limits.TABLE_CELLS, "cells")
        rows += [row[:length] for row, length in zip(top.cells(width).rows(), top.lengths, strict=True)]
        if len(rows) == count:
            break
    return rows


def _line_count(data: bytes | FileBytes, encoding: str) -> int:
    """In UTF-16 other characters hold a line end's byte too, so the count is of whole units."""
    unit = len("\n\n".encode(encoding)) - len("\n".encode(encoding))
    code = f"{'>' if encoding.endswith('be') else '<'}u{unit}"
    count = 0
    for run in runs(len(data) - len(data) % unit, PIECE_BYTES):
        codes = np.frombuffer(data[run], code)
        count += max(int(np.count_nonzero(codes == ord(end))) for end in "\r\n")
    return max(1, count)


def _end_in_edition_1(
    frame: pl.DataFrame, data: bytes, separator: str, header: int, is_ragged: bool
) -> int | None:
    """Sapwood 0.1 stopped at a very long cell, in those files that it did not take for regular."""
    is_long = frame.select(pl.any_horizontal(pl.all().str.len_chars() > _LONGEST_CELL_OF_EDITION_1))
    long_rows = is_long.to_series().arg_true()
    if not len(long_rows):
        return None
    quotes = data.count(b'"')
    is_irregular = (
        is_ragged
        or f'{separator} "'.encode() in data
        or data.count(b"\r") != data.count(b"\r\n")
        or (frame[:, -1].null_count() and (quotes or header > 1))
    )
    return long_rows[0] if is_irregular else None


def _encoding_notice(name: str, encoding: str, titles: Row, frame: pl.DataFrame) -> EncodingAssumed:
    def accented() -> Iterator[str]:
        yield from (title for title in titles if title and not title.isascii())
        for cells in frame:
            yield from (
                cells.filter(cells.str.len_bytes() > cells.str.len_chars())
                .head(1000)
                .unique(maintain_order=True)[:3]
            )

    samples = [cell[:30] for cell in islice(accented(), 4)]
    giving = f", which gives {quoted(samples)}" if samples else ""
    return EncodingAssumed(
        f"{name} is not Unicode, and was read as {encoding_title(encoding)}{giving}. "
        "If that looks wrong, choose another encoding."
    )
