"""CSV for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Sequence


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """The byte order mark makes Excel read UTF-8."""
    return _delimited(rows, ",").encode("utf-8-sig")


def tabbed_text(rows: Iterable[Sequence[object]]) -> str:
    """For the clipboard."""
    return _delimited(rows, "\t")


def _delimited(rows: Iterable[Sequence[object]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running a name as a formula. NaN is an empty cell."""
    if cell != cell:
        return ""
    if not isinstance(cell, str) or re.fullmatch(r"-[0-9]+([.,][0-9]+)*", cell):
        return cell
    return f"'{cell}" if re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell
