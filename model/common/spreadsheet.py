"""CSV for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Sequence


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """The byte order mark makes Excel read UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running a name as a formula. NaN is an empty cell."""
    if cell != cell:
        return ""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell
