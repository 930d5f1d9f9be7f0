import gzip
import io
import re
import struct
import tracemalloc
import zipfile

import polars as pl
import pytest
import xlsxwriter

from sapwood import Reading, SapwoodError
from sapwood.model.common import limits
from sapwood.model.formats.containers import pickles
from sapwood.model.tables.files import parse_table

# Far enough to be refused, and near enough that a failing test could not exhaust the machine.
STRAY = "ALL12000"


def workbook(rewrite=lambda xml: xml, stray_sheet="Data"):
    saved, changed = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        sheets = {name: book.add_worksheet(name) for name in ("Data", "Other")}
        for row, cells in enumerate([["x", "y"], *([k % 13, k % 2] for k in range(40))]):
            sheets["Data"].write_row(row, 0, cells)
        sheets["Data"].write_blank("XFD1048576", None, book.add_format({"bold": True}))
        sheets[stray_sheet].write(STRAY, "note")
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
        for member in old.namelist():
            new.writestr(member, rewrite(old.read(member).decode()))
    return changed.getvalue()


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda xml: xml,
        lambda xml: re.sub('<dimension ref="[^"]*"', '<dimension ref="A1:B41"', xml),
        lambda xml: xml.replace(f'<c r="{STRAY}"', '<c r="ALK12000"/><c><v>1</v></c><c r="ALM12000"'),
    ],
)
def test_a_stray_far_cell_is_refused_whatever_size_the_sheet_states(rewrite):
    with pytest.raises(SapwoodError, match=r"“Data” .* row 12,000 and column AL[LM]"):
        parse_table(workbook(rewrite), "t.xlsx", Reading())


def test_formatting_and_other_sheets_do_not_count():
    assert len(parse_table(workbook(stray_sheet="Other"), "t.xlsx", Reading(sheet="Data"))) == 40


def open_document(ending):
    def row(*values):
        cells = (
            f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
            for value in values
        )
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    blank = '<table:table-cell table:number-columns-repeated="1000"/>'
    gap = f'<table:table-row table:number-rows-repeated="12000">{blank}</table:table-row>'
    last = row(*ending).replace("<table:table-row>", f"<table:table-row>{blank}")
    table = f'<table:table table:name="Data">{row("x", "y")}{row(1, 2)}{gap}{last}</table:table>'
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    return saved.getvalue()


def test_repeats_in_an_open_document_count_only_before_a_filled_cell():
    assert len(parse_table(open_document([]), "t.ods", Reading())) == 1
    with pytest.raises(SapwoodError, match="row 12,003"):
        parse_table(open_document(["note"]), "t.ods", Reading())


def test_a_stray_far_cell_in_a_binary_workbook_is_refused():
    saved = io.BytesIO()
    row, number = struct.pack("<BBI13x", 0, 17, 11_999), struct.pack("<BBIId", 5, 16, 999, 0, 1.5)
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("xl/worksheets/sheet1.bin", b"\x91\x01\x00" + row + number)
    with pytest.raises(SapwoodError, match="row 12,000 and column ALL"):
        parse_table(saved.getvalue(), "t.xlsb", Reading())


def test_parquet_is_refused_by_its_footer(monkeypatch):
    saved = io.BytesIO()
    pl.DataFrame({"x": range(600), "y": range(600)}).write_parquet(saved)
    monkeypatch.setattr(limits, "TABLE_CELLS", 1000)
    with pytest.raises(SapwoodError, match="Too many cells: 1,200"):
        parse_table(saved.getvalue(), "t.parquet", Reading())


def test_compressed_content_past_the_limit_is_not_kept(monkeypatch):
    monkeypatch.setattr(pickles, "_CHUNK", 2**14)
    monkeypatch.setattr(pickles, "_KEPT_UNMEASURED", 2**16)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**23)
    assert pickles.unpack(gzip.compress(b"ab" * 2**20)) == b"ab" * 2**20
    packed = gzip.compress(bytes(2**24))
    tracemalloc.start()
    try:
        with pytest.raises(SapwoodError, match="once unpacked"):
            pickles.unpack(packed)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()
