import datetime
import re

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import sapwood
from sapwood.model.tables.files import parse_table, pasted_table, read_table
from sapwood.model.tables.identifiers import looks_like_identifier
from sapwood.model.tables.labelling import categories_of
from sapwood.model.training.starting import remark_on
from sapwood.model.tree.attachment import Reading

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
    "windows": ("Übersicht für März\n" + CLEAN).replace("\n", "\r\n").encode("cp1252"),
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


BODY = "".join(f"{'NS'[k // 10]},{k % 4},{k}\n" for k in range(20))  # the last column sums to 190


@pytest.mark.parametrize(
    "text",
    [
        f"area,x,y\n{BODY},,190\n",
        f"area,x,y\n{BODY}Total sales,30,190\n",
        f"area,x,y\n{BODY}Average,1.5,9.5\nTotal,30,190\n",
        f"area,x,y\n{BODY.replace('S,2,10', 'N Total,13,45|S,2,10')}S Total,17,145\nGrand Total,30,190\n",
        f"# saved today, by hand, v2\narea,x,y\n{BODY}",
    ],
)
def test_totals_and_comments_are_left_out(text):
    assert contents(parsed(text.replace("|", "\n")))["y"] == list(range(20))


@pytest.mark.parametrize("ending", ["Total Recall,,191", "Average,3,17", "S Total,1,2"])
def test_a_last_row_that_only_looks_like_a_total_stays(ending):
    assert len(parsed(f"name,x,y\n{BODY}{ending}\n")) == 21


@pytest.mark.parametrize("cells", ["Jan-30 Jan-31 Feb-01", "24-01-30 24-01-31 24-02-01"])
def test_days_are_not_taken_for_years(cells):
    with pytest.raises(sapwood.SapwoodError, match="a day or a year"):
        contents(parsed("d,y\n" + "".join(f"{cell},a\n" for cell in cells.split())))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("y,2019,2020\na,1,2\nb,3,4\n", ("y", "2019", "2020")),
        ("colour,size,\np,r,\nq,r,check\np,s,\nq,s,\n", ("colour", "size", "column 3")),
        ("name,city,\nAnn,Rome,called\nBo,Oslo,\nCy,Lima,\n", ("name", "city", "column 3")),
        ("# of rooms,city\nNA,Rome\n2,Oslo\n3,Lima\n", ("# of rooms", "city")),
        ("a,,,y\np,r,t,u\nq,r,t,v\np,s,t,v\n", ("a", "column 2", "column 3", "y")),
    ],
)
def test_the_header_is_found(text, names):
    assert parsed(text).names == names


def test_stray_quotes_cannot_swallow_rows():
    with pytest.raises(sapwood.SapwoodError, match=r"row 3 .* not closed"):
        parsed('n,x\na,1\n"big,2\na,3\na,4\n"big,5\na,6\n')


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("28/03/50", (1950, 3, 28)),
        ("28/03/39", (2039, 3, 28)),
        ("Jan-24", (2024, 1, 1)),
        ("02/2020", (2020, 2, 1)),
        ("05JAN2020", (2020, 1, 5)),
        ("01 Sept 2024", (2024, 9, 1)),
        ("2024-01-02T00:00Z", (2024, 1, 2)),
    ],
)
def test_short_dates(cell, day):
    assert contents(parsed(f"d,y\n{cell},a\n"))["d"] == [
        (datetime.date(*day) - datetime.date(1970, 1, 1)).days
    ]


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("x;p\n1.096;1,5\n2.200;2,5\n", "“1.096” is read as 1096"),
        ("x;p\n1.096;1.5\n2.200;2.5\n", "“1.096” is read as 1.096"),
        ("x,p\n01234,a\n90210,b\n", "as codes"),
        ("x,p\n" + "".join(f"{k} kg,a\n" for k in range(9)), "numbers of kg"),
        ("x,p\n1.096,a\n2.200,b\n", "^$"),
    ],
)
def test_what_was_assumed_is_said(text, remark):
    assert re.search(remark, remark_on(parsed(text).columns["x"]))


def test_codes_and_signs_are_classes_of_their_own():
    table = parsed("code,sign\n01,+\n1,-\n1.0,+\n1.1,-\n1.10,NA\n")
    assert [categories_of(column) for column in table.columns.values()] == [
        ("01", "1", "1.1", "1.10"),
        ("+", "-"),
    ]
