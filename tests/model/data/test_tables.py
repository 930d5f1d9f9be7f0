import datetime

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import sapwood
from sapwood.model.data.starting import looks_like_identifier
from sapwood.model.data.table_files import parse_table, pasted_table, read_table
from sapwood.model.link import Reading

CLEAN = "größe,price,day,kind\n1.5,1200.25,2024-01-31,a\n,3,2024-02-01,b c\n-2,4.5,2024-03-02,\n"
WANT = {
    "größe": [1.5, None, -2],
    "price": [1200.25, 3, 4.5],
    "day": [19753, 19754, 19784],
    "kind": ["a", "b c", None],
}
SAVED = {
    "clean": CLEAN.encode(),
    "semicolons": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "spaces": CLEAN.replace(",", ", ").replace("b c", '"b c"').encode(),
    "NA": CLEAN.replace("\n,", "\nN/A,").replace(",\n", ",NA\n").encode(),
    "empty rows": ("\n" + CLEAN.replace("a\n", "a\n\n,,,\n") + "\n\n").encode(),
    "title": ("Prices, 2024\nExported:,today,,\n\n" + CLEAN).encode(),
    "total": (CLEAN + "Total,1207.75,,\n").encode(),
    "money": CLEAN.replace("1200.25", '"$1,200.25"')
    .replace(",4.5", ",450%")
    .replace("\n-2", "\n(2)")
    .encode(),
    "day first": CLEAN.replace("2024-01-31", "31.01.2024")
    .replace("2024-02-01", "01.02.2024")
    .replace("2024-03-02", "2.3.2024")
    .encode(),
    "month first": CLEAN.replace("2024-01-31", "1/31/24")
    .replace("2024-02-01", "2/1/24")
    .replace("2024-03-02", "3/2/24")
    .encode(),
    "month names": CLEAN.replace("2024-01-31", "31-Jan-24")
    .replace("2024-02-01", '"February 1, 2024"')
    .replace("2024-03-02", "2024-03-02T01:00:00+01:00")
    .encode(),
}


def contents(table):
    def values(column):
        if column.kind == "category":
            codes, labels = column.labels()
            return [None if code < 0 or labels[code] == "NA" else labels[code] for code in codes]
        return [None if np.isnan(number) else number for number in column.numbers()]

    return {name: values(column) for name, column in table.columns.items()}


def parsed(text, **answers):
    return parse_table(text.encode(), "t.csv", Reading(**answers))


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(name):
    assert contents(parse_table(SAVED[name], "t.csv", Reading())) == WANT


def test_pasted_cells_equal_the_clean_file():
    assert contents(pasted_table(CLEAN.replace(",", "\t"))) == WANT


def test_excel_and_parquet_equal_the_clean_file(tmp_path):
    days = [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1), datetime.date(2024, 3, 2)]
    frame = pl.DataFrame(WANT | {"day": days}, strict=False)
    frame.write_parquet(tmp_path / "t.parquet")
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        sheet = book.add_worksheet("Data")
        sheet.write("A2", "A title")
        frame.write_excel(book, sheet, position="B4")
    assert contents(read_table(tmp_path / "t.parquet")) == contents(read_table(tmp_path / "t.xlsx")) == WANT


@pytest.mark.parametrize(
    ("text", "message", "answer", "first"),
    [
        (
            "x;y\n1.234;a\n2.500;b\n",
            "row 2 holds “1.234”, which could be 1.234 or 1234",
            {"decimal": ","},
            1234,
        ),
        ("x,y\n01/02/2024,a\n03/04/2024,b\n", "2024-02-01 or 2024-01-02", {"day_first": True}, 19754),
        (
            "x,y\n\n7,a\n8,b\n1O,c\n",
            "row 5 holds “1O”, which is not a number",
            {"kinds": {"x": "loose_number"}},
            7,
        ),
    ],
)
def test_an_ambiguous_column_names_its_row_and_takes_an_answer(text, message, answer, first):
    with pytest.raises(sapwood.SapwoodError, match=message):
        parsed(text).columns["x"].numbers()
    assert parsed(text, **answer).columns["x"].numbers()[0] == first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 .* has 3 cells"),
        ("1.5,2\n3,4\n", "numbers where the column names"),
        ("a,b\n", "no rows"),
        ('a,b\n1,"x\n2,y\n', "quotation mark"),
    ],
)
def test_a_broken_table_names_the_cause(text, message):
    with pytest.raises(sapwood.SapwoodError, match=message):
        parsed(text)


def test_identifiers_are_pointed_out():
    table = parsed(
        "n,code,weight,group\n" + "".join(f"{k},c{k},{k * 37 % 101 * 25},{k % 3}\n" for k in range(50))
    )
    assert [name for name, column in table.columns.items() if looks_like_identifier(column)] == ["n", "code"]
