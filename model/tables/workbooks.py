"""One sheet of an Excel or OpenDocument workbook."""

import logging
from dataclasses import replace

import fastexcel
import polars as pl

from sapwood.model.common.errors import UnclearLayout
from sapwood.model.common.notices import Notice
from sapwood.model.tables.frames import usable
from sapwood.model.tables.header import HEAD_ROWS, header_row
from sapwood.model.tables.layout import tidied
from sapwood.model.tables.sheet_sizes import require_loadable
from sapwood.model.tables.table import Table
from sapwood.model.tree.attachment import Reading

# It would print a line about each empty column.
logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)


def workbook_table(data: bytes, name: str, reading: Reading) -> Table:
    if data.startswith(b"PK"):  # the old binary format has room for only 65,536 rows of 256 cells
        require_loadable(data, name, reading.sheet)
    book = fastexcel.read_excel(data)
    sheets = tuple(book.sheet_names)
    if reading.sheet and len(sheets) > 1 and reading.sheet not in sheets:
        raise UnclearLayout(f"{name} has no sheet “{reading.sheet}”. It has {', '.join(sheets)}.", sheets)
    top_rows = max(HEAD_ROWS, reading.header or 0)

    def top_of(sheet: str) -> tuple[bool, int, pl.DataFrame]:
        top = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=top_rows, dtypes="string")
        return top.visible == "visible", top.total_height * top.width, top.to_polars()

    tops = {sheet: top_of(sheet) for sheet in ([reading.sheet] if reading.sheet in sheets else sheets)}
    sheet = max(tops, key=lambda each: tops[each][:2])
    rows = tops[sheet][2].rows()
    try:
        header = header_row(rows, name, reading)
        body = book.load_sheet(
            sheet, header_row=None, skip_rows=header, schema_sample_rows=None, dtype_coercion="coerce"
        ).to_polars()
        titles = rows[header - 1] if header else ()
        table = tidied(name, titles, [_cleaned(cells) for cells in body], header, reading)
    except UnclearLayout as error:
        error.sheets = sheets  # another sheet may do
        raise
    notes = [Notice(f"Read the sheet “{sheet}”.")] if len(sheets) > 1 else []
    return replace(
        table, sheets=sheets, notes=(*table.notes, *notes), found=replace(table.found, sheet=sheet)
    )


def _cleaned(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().replace("", None) if cells.dtype == pl.String else usable(cells)
