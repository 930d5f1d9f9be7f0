"""Where a table starts and ends among the titles, notes and totals that people put around it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from sapwood.model.common.arrays import Floats, Ints, Mask
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import MISSING_WORDS
from sapwood.model.common.numerals import counted
from sapwood.model.tables import spelling
from sapwood.model.tables.table import Table
from sapwood.model.tree.attachment import Reading

Row = Sequence[str | None]

_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|average|mean):?")
_MOST_ENDING_ROWS = 8


def filled(row: Row) -> int:
    return sum(bool(cell and cell.strip()) for cell in row)


def _numbers_in(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and _NUMBER.fullmatch(cell.strip())]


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


def header_row(rows: Sequence[Row], name: str) -> int:
    """The first row about as full as the table. Titles and notes above it fill fewer cells."""
    used = [position for position, row in enumerate(rows) if filled(row)]
    if not used:
        raise SapwoodError(f"{name} has no cells with anything in them.")
    length = Counter(len(rows[position]) for position in reversed(used)).most_common(1)[0][0]
    width = min(length, max(filled(rows[position]) for position in used))
    header = next((position for position in used if 2 * filled(rows[position]) > width), used[0])
    if header > used[0] and filled(rows[header - 1][-1:]) and _recurs(rows, header):
        header -= 1  # names for only some of the columns
    for later in used[used.index(header) + 1 :][:8]:
        if _numbers_in(rows[later]) or _recurs(rows, later):
            continue
        above, first, gain = (
            rows[header],
            (rows[header][0] or "").strip(),
            filled(rows[later]) - filled(rows[header]),
        )
        is_fuller = gain > (not first) and (len(above) != length or not filled(above[-1:]))
        is_parted = not filled(rows[later - 1])
        is_apart = gain >= 0 and is_parted and _numbers_in(above)
        is_comment = gain >= 0 and first.startswith("# ")
        if (
            is_apart
            or (is_fuller and is_parted)
            or ((is_fuller or is_comment) and _heads_numbers(rows, later))
        ):
            header = later
    numbers = _numbers_in(rows[header])
    if 2 * len(numbers) >= filled(rows[header]) and not _name_a_series(numbers):
        raise SapwoodError(
            f"Row {header + 1} of {name} holds numbers where the column names should be. Add a header row."
        )
    return header


def tidied(name: str, header: Row, cells: list[pl.Series], first_line: int, reading: Reading) -> Table:
    """Without empty rows and columns, repeats of the header, totals, and notes at the end."""
    titles = [" ".join((title or "").split()) for title in header] + [""] * len(cells)
    kept = [
        (title or f"column {k + 1}", series)
        for k, (title, series) in enumerate(zip(titles, cells, strict=False))
        if title or series.count()
    ]
    if not kept or not len(kept[0][1]):
        raise SapwoodError(f"{name} has no rows below its header.")
    columns = [series for _, series in kept]
    keep = np.logical_or.reduce([series.is_not_null().to_numpy() for series in columns])
    if all(series.dtype == pl.String for series in columns):
        keep &= ~np.logical_and.reduce(
            [(series == title).fill_null(False).to_numpy() for title, series in kept[-3:]]
        )
    content = np.flatnonzero(keep)
    rows = np.flatnonzero(keep & ~_subtotals(columns))
    for _ in range(min(_MOST_ENDING_ROWS, len(rows) - 1)):
        if not _is_ending(columns, rows):
            break
        rows = rows[:-1]
    others = len(content) - len(rows)
    notes = (f"Left out {counted(others, 'row')} of totals or notes.",) * bool(others)
    chosen = tuple(series if len(rows) == len(keep) else series.gather(rows) for series in columns)
    return Table(name, tuple(title for title, _ in kept), chosen, rows + first_line, reading, notes=notes)


def _subtotals(columns: list[pl.Series]) -> Mask:
    """Excel puts “North Total” below the rows of North, and a grand total at the end."""
    found = np.zeros(len(columns[0]), bool)
    for cells in columns:
        if cells.dtype == pl.String and (cells.tail(_MOST_ENDING_ROWS) == "Grand Total").any():
            follows_its_group = (cells == cells.shift() + " Total").fill_null(False)
            found |= (follows_its_group & cells.is_unique()).to_numpy()
    return found


def _is_ending(columns: list[pl.Series], rows: Ints) -> bool:
    """Whether the last of the rows is a note or a total."""
    last = int(rows[-1])
    texts = ["" if cells[last] is None else str(cells[last]) for cells in columns]
    lead = next(position for position, cells in enumerate(columns) if cells[last] is not None)
    if _SUMMARY.fullmatch(texts[lead]) and (columns[lead] == texts[lead]).sum() == 1:
        may_be_a_grade = texts[lead].lower() in ("average", "mean") and filled(texts) == len(texts)
        return not may_be_a_grade or _ends_in_mean(columns, rows, lead)
    if len(columns) > 2 and filled(texts) == 1 and not lead and not _NUMBER.fullmatch(texts[0]):
        return " " in texts[0] or rows[-2] < last - 1
    is_marked = filled(texts) < len(texts) or "total" in texts[lead].lower()
    return is_marked and any(_ends_in_sum(cells, rows, mark) for cells in columns for mark in ".,")


def _values(cells: pl.Series, rows: Ints, decimal: str) -> Floats:
    return spelling.numbers_in(cells.gather(rows).cast(pl.String), decimal).drop_nulls().to_numpy()


def _ends_in_mean(columns: list[pl.Series], rows: Ints, lead: int) -> bool:
    is_summary = columns[lead].gather(rows[:-1]).str.contains(f"^(?:{_SUMMARY.pattern})$").fill_null(False)
    above = rows[:-1][~is_summary.to_numpy()]
    return any(_is_mean(cells, above, int(rows[-1]), mark) for cells in columns for mark in ".,")


def _is_mean(cells: pl.Series, above: Ints, last: int, decimal: str) -> bool:
    own, values = _values(cells, np.array([last]), decimal), _values(cells, above, decimal)
    return bool(len(own) and len(values) and abs(own[0] - values.mean()) < 0.02 * values.std())


def _ends_in_sum(cells: pl.Series, rows: Ints, decimal: str) -> bool:
    # A look at the last few spares most columns from being read whole.
    own, above = _values(cells, rows[-1:], decimal), _values(cells, rows[-50:-1], decimal)
    if not len(own) or np.count_nonzero(above) < 5 or abs(own[0]) <= 2 * np.abs(above).max():
        return False
    return bool(np.isclose(_values(cells, rows[:-1], decimal).sum(), own[0], rtol=1e-6, atol=0))
