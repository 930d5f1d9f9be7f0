"""Which row names the columns, below the titles and notes that people put above a table."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sapwood.model.common.errors import UnclearHeader
from sapwood.model.common.labels import MISSING_WORDS
from sapwood.model.tree.attachment import Reading

Row = Sequence[str | None]

HEAD_ROWS = 60
NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_MOST_TITLE_ROWS = 8
_DAY = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")


def filled(row: Row) -> int:
    return sum(bool(cell and cell.strip()) for cell in row)


def _numbers_in(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and NUMBER.fullmatch(cell.strip())]


def _recurs(rows: Sequence[Row], position: int) -> bool:
    """Whether a cell appears again in another kind of row, as values do and column names do not."""
    own = rows[position]
    return any(
        row != own and any(cell and cell == other for cell, other in zip(own, row, strict=False))
        for row in rows[position + 1 :]
    )


def _heads_numbers(rows: Sequence[Row], position: int) -> bool:
    """Whether the row has a word above a column of numbers."""
    below = [row for row in rows[position + 1 :] if filled(row)]
    return any(
        (cell or "").strip().lower() not in MISSING_WORDS
        and 2 * sum(len(_numbers_in(row[place : place + 1])) for row in below) > len(below)
        for place, cell in enumerate(rows[position])
    )


def _name_a_series(numbers: list[str]) -> bool:
    """Columns may be named by rising years, or by equal steps such as 0, 1, 2."""
    if not all(re.fullmatch(r"\d+(\.\d+)?", number) for number in numbers):
        return False
    values = np.array(numbers, float)
    steps, are_years = np.diff(values), all(re.fullmatch(r"(19|20)\d\d", number) for number in numbers)
    is_even = len(steps) > 1 and np.allclose(steps, steps[0])
    return bool((steps > 0).all()) and (is_even or numbers == ["0", "1"] or (are_years and len(steps) > 0))


def header_row(rows: Sequence[Row], name: str, reading: Reading) -> int:
    """Its number, counted from 1, or 0 if the table has none."""
    used = [position for position, row in enumerate(rows) if filled(row)]
    if reading.header is not None and reading.header > len(rows):
        raise UnclearHeader(f"{name} has no row {reading.header:,}. Choose another header row.")
    if not used:
        raise UnclearHeader(f"{name} has no cells with anything in them.")
    if reading.header is not None:
        return reading.header
    length = Counter(len(rows[position]) for position in reversed(used)).most_common(1)[0][0]
    width = min(length, max(filled(rows[position]) for position in used))
    # Titles and notes mostly fill fewer cells than the table.
    header = next((position for position in used if 2 * filled(rows[position]) > width), used[0])
    if header > used[0] and filled(rows[header - 1][-1:]) and _recurs(rows, header):
        header -= 1  # names for only some of the columns
    for later in used[used.index(header) + 1 :][:_MOST_TITLE_ROWS]:
        if _numbers_in(rows[later]) or _recurs(rows, later):
            continue
        if _is_better(rows, header, later, length) or (
            reading.edition > 1 and _is_wide_title(rows, header, later)
        ):
            header = later
    numbers = _numbers_in(rows[header])
    if 2 * len(numbers) >= filled(rows[header]) and not _name_a_series(numbers):
        raise UnclearHeader(
            f"Row {header + 1} of {name} holds numbers where the column names should be. "
            "Choose the header row, or 0 for none."
        )
    return header + 1


def _is_better(rows: Sequence[Row], header: int, later: int, length: int) -> bool:
    """Whether a later row of words makes a better header, in a table of rows of this length."""
    above = rows[header]
    first = (above[0] or "").strip()
    gain = filled(rows[later]) - filled(above)
    least_gain = 1 if first else 2  # an index column often has no name
    is_fuller = gain >= least_gain and (len(above) != length or not filled(above[-1:]))
    is_parted = not filled(rows[later - 1])
    if is_parted and (is_fuller or (gain >= 0 and _numbers_in(above))):
        return True
    is_comment = gain >= 0 and first.startswith("# ")
    return (is_fuller or is_comment) and _heads_numbers(rows, later)


def _is_wide_title(rows: Sequence[Row], title: int, later: int) -> bool:
    """Whether a row as wide as the table reads as a title, above one that names every column."""
    cells = [cell.strip() for cell in rows[title] if cell and cell.strip()]
    names = {cell.strip() for cell in rows[later] if cell and cell.strip().lower() not in MISSING_WORDS}
    if len(names) < max(2, len(cells)) or not _heads_numbers(rows, later):
        return False
    numbers = _numbers_in(cells)
    return (
        not filled(rows[later - 1])
        or len(set(cells)) == 1
        or cells[0].endswith(":")
        or sum(bool(_DAY.search(cell)) for cell in cells) == 1
        or len(numbers) == 1
    )
