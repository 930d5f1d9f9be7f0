"""Recognising a column that names rows and does not describe them."""

import re
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from sapwood.model.tables.columns import Column

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|uuid|index|number|no|nr|code)\W*$|^unnamed|^column 1$)|[a-z]I[dD]$"
)


def looks_like_identifier(column: "Column") -> bool:
    present = len(column.cells) - column.missing
    if present < 20 or column.natural_kind in ("date", "time"):
        return False
    if column.natural_kind == "category":
        return column.distinct > max(20, min(present / 2, 200 + present / 10))
    if not column.holds_whole_numbers:
        return False
    numbers = column.numbers()
    is_counter = column.distinct == present and np.nanmax(numbers) - np.nanmin(numbers) < 1.5 * present
    return bool(is_counter or (_ID_NAME.search(column.name) and column.distinct > max(20, present / 3)))
