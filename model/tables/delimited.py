"""Text with separators, as cells.

polars parses every cell. It takes only regular text and does not say which row is not, so the text is first
cut into blocks of whole rows, with its quotation marks and line ends made regular and its rows counted.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from sapwood.model.common import limits
from sapwood.model.common.arrays import Array, Ints
from sapwood.model.common.errors import BrokenRow

_QUOTE, _RETURN, _NEWLINE = b'"\r\n'
_SPARE_SPACES = re.compile(rb'("[^"]*+")|(?:^|(?<= )) ++| ++(?=\r?$)', re.MULTILINE)


class Block(NamedTuple):
    """Whole rows, each with its line end."""

    text: bytes
    separator: str
    first_row: int  # as a spreadsheet numbers it
    ends: Ints  # where each row's line end is
    lengths: Ints  # how many cells each row has
    separators: Ints  # where they are, but for those within quotes

    def top(self, rows: int) -> "Block":
        ends = self.ends[:rows]
        return self._replace(text=self.text[: ends[-1] + 1], ends=ends, lengths=self.lengths[:rows])

    def cells(self, width: int) -> pl.DataFrame:
        return stripped(self.typed_cells(width))

    def typed_cells(self, width: int) -> pl.DataFrame:
        """Rows are cut or filled to the width."""
        limits.require_within(width, limits.TABLE_COLUMNS, "columns")
        names = [str(position) for position in range(width)]
        frame = pl.read_csv(
            self.separator.join(f'"{name}"' for name in names).encode() + b"\n" + self.text,
            separator=self.separator,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
        assert len(frame) == len(self.ends)
        return frame

    def refuse_long_rows(self, width: int, after_row: int, name: str) -> None:
        first_separators = np.cumsum(self.lengths - 1) - (self.lengths - 1)
        blanks = f'{self.separator} \t\r"'.encode()
        for row in np.flatnonzero(self.lengths > width).tolist():
            surplus = self.text[self.separators[first_separators[row] + width - 1] : self.ends[row]]
            if surplus.strip(blanks) and self.first_row + row > after_row:
                raise BrokenRow(
                    f"Row {self.first_row + row:,} of {name} has {self.lengths[row]:,} cells, and the header "
                    f"has {width:,}. Put quotes around text that holds the separator, "
                    "or add the missing name."
                )


def stripped(cells: pl.DataFrame) -> pl.DataFrame:
    """Without the spaces around cells, and null where they are empty."""
    return cells.select(pl.all().str.strip_chars().replace("", None))


def blocks_of(
    pieces: Iterable[bytes], separator: str, name: str, strict: bool = True, is_part: bool = False
) -> Iterator[Block]:
    """Every row of the text. Unless `strict`, a stray quotation mark may take rows into its cell.

    A part of a file may then also end within a cell.
    """
    rest, row = b"", 1
    for piece in _ended(pieces):
        text = rest + piece
        # A return at the very end may be half of a line end.
        whole = max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1)) + 1
        regular, stray = _with_regular_quotes(text[:whole], separator)
        block = _block(regular, separator, row)
        if strict and stray is not None:
            raise _unclosed(row + int(np.searchsorted(block.ends, stray)), name)
        rest = regular[len(block.text) :] + text[whole:]
        row += len(block.ends)
        if len(block.ends):
            yield block
        if len(rest) > limits.ROW_BYTES:
            raise BrokenRow(
                f"Row {row:,} of {name} is longer than Sapwood's limit of {limits.ROW_BYTES:,} bytes. "
                "Look there for a quotation mark that is not closed."
            )
    if rest and (strict or not is_part):
        raise _unclosed(row, name)
    if rest:
        yield _block(rest + b'"\n', separator, row)


def single_spaced(pieces: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Text whose cells are lined up with spaces, with one space between cells and none around a row."""
    for block in blocks_of(pieces, " ", name, strict=False, is_part=True):
        yield _SPARE_SPACES.sub(rb"\1", block.text)


def _ended(pieces: Iterable[bytes]) -> Iterator[bytes]:
    last = b""
    for piece in filter(None, pieces):
        if last:
            yield last
        last = piece
    yield last if last.endswith(b"\n") else last + b"\n"


def _unclosed(row: int, name: str) -> BrokenRow:
    return BrokenRow(
        f"A quotation mark in row {row:,} of {name} is not closed where its cell ends. "
        "Remove it, or put quotes around the whole cell."
    )


def _block(text: bytes, separator: str, first_row: int) -> Block:
    """The whole rows at the start of text whose quotation marks are regular."""
    codes: Array = np.frombuffer(text, np.uint8)
    if b'"' in text:
        codes = codes * ~np.logical_xor.accumulate(codes == _QUOTE)  # blanks out what is quoted
    is_end = codes == _NEWLINE
    if b"\r" in text:
        is_lone_return = codes == _RETURN
        is_lone_return[:-1] &= ~is_end[1:]
        if is_lone_return.any():
            text = np.where(is_lone_return, np.uint8(_NEWLINE), np.frombuffer(text, np.uint8)).tobytes()
            is_end |= is_lone_return
    ends, separators = np.flatnonzero(is_end), np.flatnonzero(codes == ord(separator))
    lengths = np.diff(np.searchsorted(separators, ends), prepend=0) + 1
    return Block(text[: ends[-1] + 1 if len(ends) else 0], separator, first_row, ends, lengths, separators)


def _has_regular_quotes(text: bytes, separator: str) -> bool:
    """Whether quotation marks only begin cells, end them, or stand doubled within them."""
    if b'"' not in text:
        return True
    codes = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    is_border = np.zeros(256, bool)
    is_border[[_QUOTE, _RETURN, _NEWLINE, ord(separator)]] = True
    # The text ends in a line end, so a mark at its very start looks back on that.
    return bool(is_border[codes[quotes[::2] - 1]].all() and is_border[codes[quotes[1::2] + 1]].all())


def _with_regular_quotes(text: bytes, separator: str) -> tuple[bytes, int | None]:
    """Requote cells such as 5" nail and "big" one, and those with a space before the quote.

    Also gives the place of the first cell that runs over a line end and on past its closing mark.
    That mark was meant to open another cell, and the lines between are rows.
    """
    if _has_regular_quotes(text, separator):
        return text, None
    plain = rb"[^%s\r\n]" % re.escape(separator.encode())
    plain_unquoted = plain[:-1] + b'"]'
    padding = b"" if separator == " " else b" *+"
    with_quotes = rb'(?<!%s)(?:%s"((?:[^"]++|"")*+)(?:"(%s*+))?|(%s*+"%s*+))'
    parts: list[bytes] = []
    done, stray = 0, None
    for cell in re.finditer(with_quotes % (plain, padding, plain, plain_unquoted, plain), text):
        quoted, tail, bare = cell.groups()
        parts.append(text[done : cell.start()])
        done = cell.end()
        if bare is not None:
            parts.append(b'"%s"' % bare.replace(b'"', b'""'))
        elif tail is None:  # it goes on in the next piece
            parts.append(b'"' + quoted)
        else:
            if stray is None and tail.strip() and (b"\n" in quoted or b"\r" in quoted):
                stray = sum(map(len, parts))
            parts.append(b'"%s%s"' % (quoted, tail.replace(b'"', b'""')))
    return b"".join([*parts, text[done:]]), stray


def refuse_swallowed_rows(frame: pl.DataFrame, separator: str, first_row: int, name: str) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    for cells in frame:
        lines = cells.str.count_matches("\n", literal=True)
        if not lines.max():
            continue
        separators = cells.str.count_matches(separator, literal=True)
        for row in ((separators == lines * (frame.width - 1)) & (separators > 2)).arg_true()[:1]:
            raise BrokenRow(
                f"A quotation mark in row {row + first_row:,} of {name} makes one cell of "
                f"{lines[row] + 1:,} rows. Remove it, or put quotes around the whole cell."
            )
