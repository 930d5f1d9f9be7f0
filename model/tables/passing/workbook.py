"""Writing a table, a part at a time, as an Excel workbook. Text never becomes a formula or a link."""

import datetime
import math
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress
from sapwood.model.tables.passing.writing import Sheet, as_text, number_columns, number_pattern

MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767  # the rows are those below the header
_LARGEST_WHOLE = 10**15  # Excel keeps 15 digits
_FIRST_YEAR = 1901
_DATE_FORMATS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}

Write = Callable[[int, int, Any], object]


def _require_within(amount: int, most: int, what: str) -> None:
    if amount > most:
        raise SapwoodError(f"Excel holds {most:,} {what}, and this needs {amount:,}. Write CSV or Parquet.")


class _Cells:
    """A way to write each type of cell."""

    def __init__(self, book: Any) -> None:
        self.sheet = book.add_worksheet("Predictions")
        self.style = cache(lambda pattern: book.add_format({"num_format": pattern}))

    def writer(self, cells: pl.Series, decimal: str | None) -> tuple[Write, pl.Series]:
        if decimal is not None:
            return partial(self._typed_number, re.compile(number_pattern(decimal))), cells
        if cells.dtype == pl.Boolean:
            return self.sheet.write_boolean, cells
        if cells.dtype == pl.Float32:  # by its shortest digits
            return self._number, cells.cast(pl.String).cast(pl.Float64)
        if cells.dtype.is_numeric():
            return self._number, cells
        pattern = _DATE_FORMATS.get(type(cells.dtype))
        if pattern and not getattr(cells.dtype, "time_zone", None):
            return partial(self._moment, self.style(pattern)), cells
        return self.text, as_text(cells)

    def text(self, row: int, column: int, text: str, *style: Any) -> None:
        _require_within(len(text), _LONGEST_TEXT, "characters in a cell")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
            self.sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
        else:
            self.sheet.write_string(row, column, text, *style)

    def _number(self, row: int, column: int, number: Any) -> None:
        if isinstance(number, float):
            fits = math.isfinite(number)
        elif isinstance(number, int):
            fits = abs(number) < _LARGEST_WHOLE
        else:
            fits = len(number.normalize().as_tuple().digits) <= 15
        if fits:
            is_long = isinstance(number, int) and abs(number) >= 10**10  # would be shown as 1E+11
            self.sheet.write_number(row, column, number, self.style("0") if is_long else None)
        elif number == number:
            self.text(row, column, str(number))

    def _typed_number(self, pattern: re.Pattern[str], row: int, column: int, text: str) -> None:
        """A number that shows the digits that were typed."""
        whole, _, decimals = text.replace(",", ".").partition(".")
        if not pattern.fullmatch(text) or len((whole + decimals).strip("-0")) > 17:
            self.text(row, column, text)
        elif decimals:
            style = self.style("0." + "0" * len(decimals)) if decimals.endswith("0") else None
            self.sheet.write_number(row, column, float(f"{whole}.{decimals}"), style)
        else:
            self._number(row, column, int(whole))

    def _moment(self, style: Any, row: int, column: int, moment: datetime.date | datetime.time) -> None:
        if isinstance(moment, datetime.date) and moment.year < _FIRST_YEAR:
            self.text(row, column, str(moment))
        else:
            self.sheet.write_datetime(row, column, moment, style)


def write_workbook(sheet: Sheet, stream: BinaryIO, scratch: Path, progress: Progress) -> None:
    count = sheet.source.count
    _require_within(count, MOST_ROWS, "rows below its header")
    _require_within(len(sheet.titles), _MOST_COLUMNS, "columns")
    book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
    cells, decimals = _Cells(book), number_columns(sheet.source)
    try:
        bold = book.add_format({"bold": True})
        for column, title in enumerate(sheet.titles):
            cells.text(0, column, title, bold)
            cells.sheet.set_column(column, column, min(40, max(12, len(title) + 4)))
        row = 0
        for part in sheet.parts:
            ways = [cells.writer(series, decimals.get(column)) for column, series in enumerate(part)]
            if not row:
                _widen_moments(cells.sheet, part)
            for values in pl.DataFrame([series for _, series in ways]).iter_rows():
                row += 1
                if not row % 256:
                    progress(row / count)
                for column, value in enumerate(values):
                    if value is not None:
                        ways[column][0](row, column, value)
        cells.sheet.freeze_panes(1, 0)
        cells.sheet.autofilter(0, 0, row, len(sheet.titles) - 1)
        book.close()
    except FileCreateError as error:
        raise error.args[0] from error  # the system's own
    finally:
        cells.sheet.row_data_fh.close()


def _widen_moments(worksheet: Any, part: pl.DataFrame) -> None:
    """Excel shows #### for a date that does not fit."""
    for column, dtype in enumerate(part.dtypes):
        if dtype == pl.Datetime:
            worksheet.set_column(column, column, 20)
