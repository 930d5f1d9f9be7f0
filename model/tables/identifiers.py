"""Recognising a column that names rows and does not describe them."""

import re
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from sapwood.model.tables.columns import Column

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|uuid|index|number|no|nr|code)\W*$|^unnamed|^column 1$)|[a-z]I[dD]$"
)
_ROW_NAME = re.compile(r"(?i)(#|r?id|tid|day|row|case|example|instance|sample|record|item|obs\w*|n)\.?")
_TIME_NAME = re.compile(r"(?i:since|elapsed|year|tenure|(^|[\W_])age($|[\W_]))|[a-z]Age|^Age[A-Z]")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})")
_FEWEST_ROWS, _MOST_ROWS = 4, 50  # of a table too small for its distinct values alone to tell


def _numbers_its_rows(column: "Column") -> bool:
    """D1, D2, D3..., or 1, 2, 3... under a name such as Day, or a different word in each row under Name."""
    count = len(column.cells)
    if not _FEWEST_ROWS <= count <= _MOST_ROWS or column.distinct < count:
        return False
    name = column.name.strip()
    is_named_so = bool(_ROW_NAME.fullmatch(name) or _ID_NAME.search(name))
    if column.natural_kind == "category" and (is_named_so or name.lower() == "name"):
        return True
    cells = [found for row in range(count) if (found := _NUMBERED.fullmatch(column.cell_text(row)))]
    stems = {cell[1] for cell in cells}
    numbers = sorted(int(cell[2]) for cell in cells)
    if len(cells) < count or len(stems) > 1 or numbers[-1] - numbers[0] != count - 1:
        return False
    return is_named_so or column.natural_kind == "category"


def looks_like_identifier(column: "Column") -> bool:
    present = len(column.cells) - column.missing
    if column.natural_kind in ("date", "time"):
        return False
    if _numbers_its_rows(column):
        return True
    if present < 20:
        return False
    if column.natural_kind == "category":
        return column.distinct > max(20, min(present / 2, 200 + present / 10))
    if not column.holds_whole_numbers:
        return False
    numbers = column.numbers()
    is_counter = column.distinct == present and np.nanmax(numbers) - np.nanmin(numbers) < 1.5 * present
    if is_counter and not _TIME_NAME.search(column.name):
        return True
    return bool(_ID_NAME.search(column.name) and column.distinct > max(20, present / 3))
