"""The table that is left without empty rows, repeats of the header, totals and notes."""

import re

import numpy as np
import polars as pl

from sapwood.model.common.arrays import Floats, Ints, Mask
from sapwood.model.common.errors import UnclearHeader, quoted
from sapwood.model.common.notices import Notice, TotalsGuessed
from sapwood.model.common.numerals import counted
from sapwood.model.formats.assembly import distinct
from sapwood.model.tables import spelling
from sapwood.model.tables.header import NUMBER, Row, filled
from sapwood.model.tables.table import Table
from sapwood.model.tree.attachment import Reading

_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|average|mean):?")
_MOST_ENDING_ROWS = 8
_MAY_BE_SAMPLE = 1000  # rows, which then add up to only a part of their total


def tidied(name: str, titles: Row, cells: list[pl.Series], header: int, reading: Reading) -> Table:
    """From the cells below the header, which is the row of this number."""
    padded = [" ".join((title or "").split()) for title in titles] + [""] * len(cells)
    kept = kept_columns(titles, cells)
    if not kept or not len(cells[0]):
        raise UnclearHeader(f"{name} has no rows below its header.")
    names = [padded[position] or f"column {position + 1}" for position in kept]
    columns = [cells[position] for position in kept]
    content = np.flatnonzero(has_content(names, columns))
    rows = _without_totals(columns, content, reading)
    notes: list[Notice] = []
    if len(rows) < len(content):
        kind = TotalsGuessed if reading.totals is None else Notice
        notes.append(kind(f"Left out {counted(len(content) - len(rows), 'row')} of totals or notes."))
    elif reading.totals is None and len(rows) > 1 and _is_called_total(columns, int(rows[-1])):
        notes.append(TotalsGuessed("The last row is kept as data, since it does not add up the others."))
    numbered = distinct(names)
    if repeats := [new for new, old in zip(numbered, names, strict=True) if new != old]:
        notes.append(Notice(f"Repeated column names are numbered: {quoted(repeats)}.", repeats))
    if len(rows) < len(columns[0]):
        columns = [series.gather(rows) for series in columns]
    found = Reading(header=header, totals=len(rows) < len(content))
    lines = rows + header + 1
    return Table(name, tuple(numbered), tuple(columns), lines, reading, notes=tuple(notes), found=found)


def kept_columns(titles: Row, cells: list[pl.Series]) -> list[int]:
    """Those with a title or a cell."""
    return [
        place for place, series in enumerate(cells) if filled(titles[place : place + 1]) or series.count()
    ]


def has_content(names: list[str], columns: list[pl.Series]) -> Mask:
    """False for empty rows and repeats of the header."""
    keep = np.zeros(len(columns[0]), bool)
    for series in columns:
        keep |= series.is_not_null().to_numpy()
    if all(series.dtype == pl.String for series in columns):
        last_three = zip(names[-3:], columns[-3:], strict=True)
        keep &= ~np.logical_and.reduce(
            [(series == name).fill_null(False).to_numpy() for name, series in last_three]
        )
    return keep


def _without_totals(columns: list[pl.Series], content: Ints, reading: Reading) -> Ints:
    if reading.totals is False or not len(content):
        return content
    rows = content[~_subtotals(columns)[content]]
    if reading.totals:
        rows = rows[:-1]
    trusts_names = bool(reading.totals) or reading.edition == 1
    for _ in range(min(_MOST_ENDING_ROWS, len(rows) - 1)):
        is_rule = reading.edition > 1 and _is_rule(columns, int(rows[-1]))
        if not is_rule and not _is_ending(columns, rows, trusts_names):
            break
        rows = rows[:-1]
    return rows


def _subtotals(columns: list[pl.Series]) -> Mask:
    """Excel puts “North Total” below the rows of North, and a grand total at the end."""
    found = np.zeros(len(columns[0]), bool)
    for cells in columns:
        if cells.dtype == pl.String and (cells.tail(_MOST_ENDING_ROWS) == "Grand Total").any():
            found |= named_as_subtotals(cells) & cells.is_unique().to_numpy()
    return found


def named_as_subtotals(cells: pl.Series) -> Mask:
    """The cells that are the one above with “Total” after it."""
    if cells.dtype != pl.String or not cells.str.ends_with(" Total").any():
        return np.zeros(len(cells), bool)
    return (cells == cells.shift() + " Total").fill_null(False).to_numpy()


def _lead(columns: list[pl.Series], row: int) -> int:
    """The first column that the row fills."""
    return next(position for position, cells in enumerate(columns) if cells[row] is not None)


def _is_rule(columns: list[pl.Series], row: int) -> bool:
    """A line of dashes, or the fence that ends a table in Markdown."""
    texts = [str(cells[row]) for cells in columns if cells[row] is not None]
    return all(re.fullmatch(r"[-=_*~`]{3,}", text) for text in texts)


def _is_called_total(columns: list[pl.Series], row: int) -> bool:
    cells = columns[_lead(columns, row)]
    return bool(_SUMMARY.fullmatch(str(cells[row])) and (cells == cells[row]).sum() == 1)


def _is_ending(columns: list[pl.Series], rows: Ints, trusts_names: bool) -> bool:
    """Whether the last of the rows is a note or a total."""
    last = int(rows[-1])
    texts = ["" if cells[last] is None else str(cells[last]) for cells in columns]
    lead = _lead(columns, last)
    if _is_called_total(columns, last):
        if texts[lead].lower() in ("average", "mean") and filled(texts) == len(texts):  # it may be a grade
            return _ends_in_mean(columns, rows, lead)
        return trusts_names or _reads_as_total(columns, rows, lead)
    if len(columns) > 2 and filled(texts) == 1 and not lead and not NUMBER.fullmatch(texts[0]):
        return " " in texts[0] or rows[-2] < last - 1
    is_marked = filled(texts) < len(texts) or "total" in texts[lead].lower()
    return is_marked and any(_ends_in_sum(cells, rows, mark) for cells in columns for mark in ".,")


def _reads_as_total(columns: list[pl.Series], rows: Ints, lead: int) -> bool:
    """Total is also a brand. A row of totals has no label of the other rows, or has their sums."""
    last, above = int(rows[-1]), _data_above(columns[lead], rows)
    others = [cells for cells in columns[lead + 1 :] if cells[last] is not None]
    if any(_is_sum(cells, above, last, mark) for cells in others for mark in ".,"):
        return True
    words = [cells for cells in others if not any(len(_values(cells, rows[-1:], mark)) for mark in ".,")]
    if any((cells.gather(above) == cells[last]).any() for cells in words):
        return False
    has_gap = any(cells[last] is None and not cells.gather(above).null_count() for cells in columns)
    is_called_mean = str(columns[lead][last]).lower().startswith(("average", "mean"))
    return not others or has_gap or is_called_mean


def _data_above(leads: pl.Series, rows: Ints) -> Ints:
    """The rows before the last that are not called totals or means themselves."""
    is_summary = leads.gather(rows[:-1]).str.contains(f"^(?:{_SUMMARY.pattern})$").fill_null(False)
    above: Ints = rows[:-1][~is_summary.to_numpy()]
    return above


def _is_sum(cells: pl.Series, above: Ints, last: int, decimal: str) -> bool:
    """Rounded cells, or a few that were deleted, leave a sum a little off."""
    own, values = _values(cells, np.array([last]), decimal), _values(cells, above, decimal)
    if not len(own) or np.count_nonzero(values) < 2 or not own[0]:
        return False
    total = values.sum()
    stands_out = abs(own[0]) > 2 * np.abs(values).max()
    if stands_out and len(values) >= _MAY_BE_SAMPLE and own[0] / (total or np.inf) > 1:
        return True
    return bool(abs(own[0] - total) <= (0.25 if stands_out else 0.005) * abs(total))


def _values(cells: pl.Series, rows: Ints, decimal: str) -> Floats:
    return spelling.numbers_in(cells.gather(rows).cast(pl.String), decimal).drop_nulls().to_numpy()


def _ends_in_mean(columns: list[pl.Series], rows: Ints, lead: int) -> bool:
    above = _data_above(columns[lead], rows)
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
