"""Finding a row by its number or its identifier.

A row has one number everywhere: the one that its spreadsheet shows, or its position from 1 in a frame.
"""

from numbers import Integral
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.model.common.arrays import Ints, Mask
from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.labels import label_of
from sapwood.model.tables.identifiers import looks_like_identifier
from sapwood.model.tables.inputs import Inputs

if TYPE_CHECKING:
    import polars as pl

    from sapwood.model.tables.columns import Column
    from sapwood.model.tables.table import Table

_identifiers: WeakKeyDictionary["Table", list[str]] = WeakKeyDictionary()
_lowered: WeakKeyDictionary["Column", "pl.Series"] = WeakKeyDictionary()


class NoSuchRow(SapwoodError):
    """No row has this number or identifier."""


def row_numbers(inputs: Inputs) -> Ints:
    return inputs.table.lines if inputs.table else np.arange(1, inputs.count + 1)


def row_number(inputs: Inputs, position: int) -> int:
    return int(inputs.table.lines[position] if inputs.table else position + 1)


def identifier_columns(inputs: Inputs) -> list["Column"]:
    """Those that name rows, the one that tells most rows apart first."""
    table = inputs.table
    if table is None:
        return []
    if table not in _identifiers:
        found = [name for name, column in table.columns.items() if looks_like_identifier(column)]
        _identifiers[table] = sorted(found, key=lambda name: -table.columns[name].distinct)
    return [table.columns[name] for name in _identifiers[table]]


def searched_columns(inputs: Inputs) -> list["Column"]:
    """A short table may have an identifier that nothing gives away, so then every column is searched."""
    return identifier_columns(inputs) or list(inputs.table.columns.values() if inputs.table else ())


def _searchable(column: "Column") -> "pl.Series":
    if column not in _lowered:
        text = column.cells.cast(str).str.strip_chars().str.to_lowercase()
        _lowered[column] = text.str.strip_suffix(".0") if column.cells.dtype.is_float() else text
    return _lowered[column]


def rows_holding(inputs: Inputs, text: str, whole: bool) -> Mask:
    """Which rows of the source have this text as their identifier, or within it, in any case."""
    wanted = text.strip().lower()
    found = np.zeros(inputs.count, bool)
    for cells in map(_searchable, searched_columns(inputs)):
        matches = cells == wanted if whole else cells.str.contains(wanted, literal=True)
        found |= matches.fill_null(False).to_numpy()
    return found


def find_row(inputs: Inputs, row: object) -> int:
    """The position in the source of the row with this number, or with this text as its identifier."""
    numbers = row_numbers(inputs)
    name = inputs.table.name if inputs.table else "The array"
    if isinstance(row, str):
        found = np.flatnonzero(rows_holding(inputs, row, whole=True))
        if not len(found):
            titles = [column.name for column in identifier_columns(inputs)]
            raise NoSuchRow(f"{name} has no row with “{row}” in {quoted(titles) or 'any column'}.")
        if len(found) > 1:
            some = ", ".join(map(str, numbers[found[:5]]))
            raise SapwoodError(
                f"{len(found):,} rows hold “{row}”, among them rows {some}. Give the row's number."
            )
        return int(found[0])
    if not isinstance(row, Integral) or isinstance(row, bool):
        raise SapwoodError("Give a row's number as a whole number, or its identifier as text.")
    found = np.flatnonzero(numbers == row)
    if not len(found):
        raise NoSuchRow(f"{name} has no row {row}. Its rows are numbered {numbers[0]} to {numbers[-1]}.")
    return int(found[0])


def cell_text(inputs: Inputs, name: str, position: int) -> str:
    """A cell of one of the model's columns, as the table has it."""
    column = inputs.columns[name]
    if hasattr(column, "cell_text"):
        return str(column.cell_text(position))
    number = column.numbers()[position]
    return "" if np.isnan(number) else label_of(number)
