import datetime
import sqlite3

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import sapwood
from sapwood import Reading
from sapwood.cli import main
from sapwood.model.common.errors import MixedCurrencies, WrongEncoding
from sapwood.model.common.notices import EncodingAssumed
from sapwood.model.tables.dataset import attached_dataset
from sapwood.model.tables.files import parse_table
from sapwood.model.training.starting import categories_of
from sapwood.model.tree.notation import parse_value, value_text


def parsed(text, **settings):
    return parse_table(text.encode(), "t.csv", Reading(**settings))


def column(cells, name="x", **settings):
    return parsed(f"{name};y\n" + "".join(f"{cell};a\n" for cell in cells), **settings).columns[name]


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [
        ("cp932", ["名古屋", "東京"]),
        ("cp949", ["부산", "서울"]),
        ("cp1251", ["Казань", "Москва"]),
        ("cp1252", ["Genève", "Zürich"]),
    ],
)
def test_other_encodings_are_recognised_and_shown(encoding, cities):
    text = "n,city\n" + "".join(f"{k / 7},{cities[k % 2]}\n" for k in range(50))
    table = parse_table(text.encode(encoding), "t.csv", Reading())
    assert sorted(categories_of(table.columns["city"])) == cities
    (notice,) = table.notes
    assert isinstance(notice, EncodingAssumed)
    assert cities[0] in notice


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_may_come_late(encoding):
    text = "n,city\n" + "1,Bern\n" * 100_000 + "2,Zürich\n"
    assert parse_table(text.encode(encoding), "t.csv", Reading()).cells[1][-1] == "Zürich"


def test_a_wrong_encoding_names_the_line():
    with pytest.raises(WrongEncoding, match="Line 3 "):
        parse_table("a,b\n1,x\n2,é\n".encode("cp1252"), "t.csv", Reading(encoding="utf-8"))


@pytest.mark.parametrize(
    "setting",
    [{"encoding": "zip"}, {"separator": ";;"}, {"separator": '"'}, {"header": -1}, {"decimal": "x"}],
)
def test_senseless_settings_are_refused(setting):
    with pytest.raises(sapwood.SapwoodError):
        Reading(**setting)


def test_the_separator_and_the_header_can_be_set():
    assert parsed("a;b,c\n1;2,3\n", separator=",").names == ("a;b", "c")
    assert parsed("p,q\nr,s\nt,u\n", header=2).names == ("r", "s")
    table = parsed("1.5,2\n3,4\n", header=0)
    assert (table.names, table.lines.tolist()) == (("column 1", "column 2"), [1, 2])


@pytest.mark.parametrize("title", ["Sales by shop,2024-03-01", "Report:,sales", "Sales,by shop\n"])
def test_a_title_as_wide_as_the_table_is_skipped(title):
    assert parsed(f"{title}\nshop,sales\nA,1\nB,2\nC,4\n").names == ("shop", "sales")


def test_repeated_names_are_numbered_and_usable(tmp_path):
    (tmp_path / "t.csv").write_text("a,a,y\n" + "".join(f"0,{k % 2},{k % 2}\n" for k in range(30)))
    assert sapwood.fit(tmp_path / "t.csv", "y").importance().shares["a (2)"] == 1


@pytest.mark.parametrize(
    ("name", "cells", "settings", "want"),
    [
        ("x", ["NA", "EU", "APAC"], {}, ("APAC", "EU", "NA")),
        ("country", ["NA", "ZA", "BW"], {}, ("BW", "NA", "ZA")),
        ("sex", ["NA", "M", "F"], {}, ("F", "M")),
        ("x", ["NA", "b", "?", "Unknown"], {"missing": ["unknown"]}, ("?", "b", "NA")),
        ("x", ["NA", "EU", "APAC"], {"missing": ["NA"]}, ("APAC", "EU")),
        ("x", ["#N/A", "#REF!", "None", "b"], {}, ("b", "None")),
        ("x", ["NA", "EU", "#REF!"], {"edition": 1}, ("#REF!", "EU")),
    ],
)
def test_which_labels_are_missing(name, cells, settings, want):
    assert categories_of(column(cells, name, **settings)) == want


@pytest.mark.parametrize(
    ("cells", "settings", "want"),
    [
        (["1", "#DIV/0!", "#VALUE!", "4"], {}, [1, np.nan, np.nan, 4]),
        (["1", "-999", "-999.0", "4"], {"missing": ["-999"]}, [1, np.nan, np.nan, 4]),
        (["$1", "2 USD", "3"], {}, [1, 2, 3]),
        ([f"{k},5 kg" for k in range(7)], {}, np.arange(7) + 0.5),
        (["0:00", "9:30", "12:00:01 AM", "1:15 pm"], {}, [0, 34_200, 1, 47_700]),
        (["45322", "25569"], {"kinds": {"x": "date"}}, [19_753, 0]),
    ],
)
def test_cells_as_numbers(cells, settings, want):
    np.testing.assert_array_equal(column(cells, **settings).numbers(), want)


def test_two_currencies_are_refused():
    with pytest.raises(MixedCurrencies, match=r"row 2 holds “\$1” and row 4 holds “€3”"):
        column(["$1", "$2", "€3"]).numbers()


BRANDS = "brand,litres,open\nShell,30,yes\nBP,50,no\nEsso,20,yes\n"


@pytest.mark.parametrize(
    ("last", "settings", "rows"),
    [
        ("Total,40,no", {}, 4),
        ("Total,100,", {}, 3),
        ("Total,100,", {"totals": False}, 4),
        ("All,7,x", {"totals": True}, 3),
        ("Total,40,no", {"edition": 1}, 3),
    ],
)
def test_a_brand_called_total_is_data(last, settings, rows):
    assert len(parsed(BRANDS + last, **settings)) == rows


def test_times_in_a_workbook_are_times_in_rules_and_sql(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "hh:mm"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["start", "late"])
        for row in range(1, 97):
            sheet.write_row(row, 0, [datetime.time(row % 24), "yes" if row % 24 > 9 else "no"])
    sapwood.fit(tmp_path / "t.xlsx", "late", heldout=0).save(tmp_path / "t.sapwood")
    model = sapwood.load(tmp_path / "t.sapwood")
    assert model.rules().rule(0) == "start ≤ 09:30"
    later = pl.DataFrame({"start": [datetime.time(9, 30), datetime.time(9, 31)]})
    assert model.predict_raw(later).tolist() == [[1, 0], [0, 1]]
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE data AS SELECT '09:30:00' AS start UNION SELECT '09:31'")
    query = f"SELECT sapwood_prediction FROM ({model.rules().sql().rstrip().rstrip(';')}) ORDER BY start"
    assert database.execute(query).fetchall() == [("no",), ("yes",)]
    database.close()


@pytest.mark.parametrize(("text", "seconds"), [("09:30", 34_200), ("00:00", 0), ("23:59:59.5", 86_399.5)])
def test_a_time_is_typed_as_it_is_shown(text, seconds):
    assert (value_text(seconds, "time"), parse_value(text, "time")) == (text, seconds)


def test_options_are_saved_and_find_the_same_rows_again(tmp_path):
    rows = "".join(f"{k % 5}:{'Łódź' if k % 5 > 2 else 'NA'}\n" for k in range(40))
    (tmp_path / "t.csv").write_text(rows + "9:x\n", "cp1250")
    options = "--encoding cp1250 --separator : --header none --missing ? --totals yes --held-out 0"
    document = tmp_path / "t.sapwood"
    assert not main(
        ["fit", str(tmp_path / "t.csv"), "--target", "column 2", *options.split(), "-o", str(document)]
    )
    model = sapwood.load(document)
    assert model.classes == ["NA", "Łódź"]
    assert len(attached_dataset(model.ensemble).training) == 40


@pytest.mark.parametrize("text", ["```csv\nx,y\n{}```\n", "x,y\n{}---,---\n", "x,y\n{}\x1a"])
def test_marks_around_a_table_are_no_rows(text):
    assert categories_of(parsed(text.format("a,1\nb,2\n" * 50)).columns["x"]) == ("a", "b")


def test_padding_is_no_part_of_a_label():
    assert categories_of(column(["a\0", *["a"] * 100])) == ("a",)


@pytest.mark.parametrize("word", ["größe", "Größe", "país", "O’Neil"])
@pytest.mark.parametrize("rows", [3, 500])
def test_one_western_word_is_not_taken_for_chinese(word, rows):
    text = f"id,{word},y\n" + "".join(f"{k},{k / 4},yes\n" for k in range(rows))
    assert parse_table(text.encode("cp1252"), "t.csv", Reading()).names == ("id", word, "y")


def test_codes_with_leading_zeros_are_categories():
    codes = ["01067", "80331", "04109"]
    assert categories_of(column(codes)) == ("01067", "04109", "80331")
    assert column(codes).kind == "category"
    assert column(codes).numbers().tolist() == [1067, 80331, 4109]  # for a model that took them so
    assert column(codes, edition=1).kind == "number"
    assert column(["01", "02", "12"]).kind == column(["007", "1.5", "20"]).kind == "number"


def test_codes_find_their_branch_after_a_spreadsheet_has_dropped_their_zeros(tmp_path):
    (tmp_path / "t.csv").write_text("zip,y\n" + "01067,a\n04109,b\n80331,a\n" * 3)
    (tmp_path / "new.csv").write_text("zip,n\n1067,1\n4109,2\n80331,3\n")
    model = sapwood.fit(tmp_path / "t.csv", "y")
    assert model.rules().rule(0) == "zip is 04109"
    assert model.predict(tmp_path / "new.csv")["sapwood_prediction"].to_list() == ["a", "b", "a"]


def test_text_that_cannot_be_split_says_so(tmp_path):
    (tmp_path / "t.txt").write_text("name age buys\nAnn Lee 30 yes\nBob 40 no\nCy 22 no\n")
    (tmp_path / "t.csv").write_text("age,buys\n30,yes\n40,no\n")
    with pytest.raises(sapwood.SapwoodError, match="read as one column"):
        sapwood.fit(tmp_path / "t.txt", "buys")
    with pytest.raises(sapwood.SapwoodError, match="read as one column"):
        sapwood.fit(tmp_path / "t.csv", "buys").predict(tmp_path / "t.txt")
