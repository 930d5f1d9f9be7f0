import csv
import datetime
import json
import warnings
import zipfile

import fastexcel
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
import xlsxwriter
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sapwood
from sapwood.cli import main
from sapwood.model.analyses.drift import RowsDiffer, UnknownLabels
from sapwood.model.analyses.predictions.scoring import ColumnsRenamed, RowsNotScored
from sapwood.model.common.errors import Cancelled, StrayCells, UnclearDecimalMark
from sapwood.model.tables import decoding
from sapwood.model.tables.passing import sampling, sources, workbook

ADDED = ["sapwood_prediction", "sapwood_probability", "sapwood_leaf", "sapwood_leaf_name"]


@pytest.fixture(scope="module")
def stump():
    """x ≤ 5 gives class 1 a share of 1/4, and the rest 1. No split uses `spare`."""
    X = pd.DataFrame({"x": [1.0, 1, 1, 1, 9, 9], "spare": 0.0})
    return sapwood.load(DecisionTreeClassifier(max_depth=1).fit(X, [0, 0, 0, 1, 1, 1]))


@pytest.fixture
def in_small_parts(monkeypatch):
    monkeypatch.setattr(decoding, "PIECE_BYTES", 400)
    monkeypatch.setattr(sampling, "_RANDOM_ROWS", 20)
    monkeypatch.setattr(sampling, "_MOST_OF_A_COLUMN", 20)
    monkeypatch.setattr(sources, "_PARQUET_CELLS", 1)


def written(path, text):
    path.write_bytes(text.encode())
    return path


def cells_of(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, **dialect))


def sample(rows=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.normal(size=rows), "c": rng.normal(size=rows)})
    return X, 2 * X.a - X.b + rng.normal(size=rows) / 2


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["no", "yes"], [-1, 1], ["007", "008"]])
def test_the_class_has_its_own_type(labels):
    X, y = sample()
    fitted = RandomForestClassifier(5, max_depth=3, random_state=0).fit(X, np.array(labels)[(y > 1) * 1])
    scored = sapwood.load(fitted).predict(X)
    assert scored.columns == ["a", "b", "c", *ADDED[:2]]
    assert list(map(repr, scored["sapwood_prediction"])) == list(map(repr, fitted.predict(X).tolist()))
    assert np.allclose(scored["sapwood_probability"], fitted.predict_proba(X)[:, 1])


def test_many_classes_have_a_probability_each_and_numbers_have_none():
    X, y = sample()
    fitted = xgboost.XGBClassifier(n_estimators=4).fit(X, np.digitize(y, [-1, 1]))
    scored = sapwood.load(fitted).predict(X)
    assert np.allclose(scored.select("^sapwood_probability_[012]$"), fitted.predict_proba(X), atol=1e-6)
    tree = DecisionTreeRegressor(max_depth=3).fit(X.to_numpy(), y)
    scored = sapwood.load(tree).predict(X.to_numpy())
    assert scored.columns == ["x0", "x1", "x2", "sapwood_prediction", *ADDED[2:]]
    assert np.allclose(scored["sapwood_prediction"], tree.predict(X.to_numpy()))
    assert scored["sapwood_leaf"].to_list() == list(
        np.unique(tree.apply(X.to_numpy()), return_inverse=True)[1] + 1
    )


def test_a_frame_keeps_its_types(stump):
    frame = pd.DataFrame(
        {
            "id": pd.array([2**60 + 1, None], "Int64"),
            "x": np.array([1, 9], np.int8),
            "plan": pd.Categorical(["b", None], ["b", "a"]),
            "at": pd.to_datetime(["2024-03-01 10:00", None]).tz_localize("Europe/Oslo"),
            "text": [" 007 ", None],
            "mixed": [1, "one"],
        }
    )
    scored = stump.predict(frame)
    assert scored.dtypes[:3] == [pl.Int64, pl.Int8, pl.Enum(["b", "a"])]
    assert scored.row(0) == (*frame.iloc[0], 0, 0.25, 1, "Leaf 1")
    assert scored.row(1) == (None, 9, None, None, None, "one", 1, 1.0, 2, "Leaf 2")
    own = pl.DataFrame({"x": [1.0, 9.0], "list": [[1], [2, 3]]}).cast({"x": pl.Decimal(5, 2)})
    assert stump.predict(own.lazy()).drop(ADDED).equals(own)


AWKWARD = [
    ["id", " X ", "note", "note", "", "day", "price"],
    ["007", "1.50", " padded ", '=1+1, "a"\nb', "u", "01/02/2024", "12.50"],
    ["12345678901234567890", "9", "NA", "<r>é</r>", "", "1.2.24", "3"],
]


@pytest.fixture
def awkward(tmp_path):
    with (tmp_path / "new.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(AWKWARD)
    return tmp_path / "new.csv"


def test_a_csv_comes_back_as_it_was_typed(stump, awkward, tmp_path):
    stump.write_predictions(awkward, tmp_path / "out.csv")
    added = [ADDED, ["0", "0.25", "1", "Leaf 1"], ["1", "1.0", "2", "Leaf 2"]]
    assert cells_of(tmp_path / "out.csv") == [own + new for own, new in zip(AWKWARD, added, strict=True)]
    stump.write_predictions(awkward, tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").row(0) == (*AWKWARD[1], 0, 0.25, 1, "Leaf 1")


def test_in_a_workbook_text_stays_text_and_numbers_are_numbers(stump, awkward, tmp_path):
    stump.write_predictions(awkward, tmp_path / "out.xlsx")
    sheet = fastexcel.read_excel(tmp_path / "out.xlsx").load_sheet(0).to_polars()
    assert sheet.row(0) == ("007", 1.5, *AWKWARD[1][2:6], 12.5, 0, 0.25, 1, "Leaf 1")
    assert (sheet[1, 0], sheet[1, 3]) == ("12345678901234567890", "<r>é</r>")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_a_workbook_keeps_its_cells(stump, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "new.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "x", "day", "size"])
        sheet.write_row(1, 0, ["007", 1, datetime.date(2024, 2, 1), "NA"])
        sheet.write_row(2, 0, [" 8", 9, datetime.date(2024, 2, 2), 2.5])
    stump.write_predictions(tmp_path / "new.xlsx", tmp_path / "out.csv")
    assert [row[:5] for row in cells_of(tmp_path / "out.csv")[1:]] == [
        ["007", "1", "2024-02-01", "NA", "0"],
        [" 8", "9", "2024-02-02", "2.5", "1"],
    ]


def test_rows_that_are_not_data_come_back_without_a_prediction(stump, tmp_path):
    table = written(tmp_path / "new.csv", "who;x\nAnn;1,5\n;\nBo;9,5\n\nTotal;11\n")
    result = stump.write_predictions(table, tmp_path / "out.csv", warn=False)
    rows = cells_of(tmp_path / "out.csv", delimiter=";")[1:]
    assert [row[:4] for row in rows] == [
        ["Ann", "1,5", "0", "0,25"],
        ["", "", "", ""],
        ["Bo", "9,5", "1", "1,0"],
        ["Total", "11", "", ""],
    ]
    assert result.rows == 2
    assert RowsNotScored in map(type, result.notes)


def test_dashes_below_the_header_get_no_prediction(stump, tmp_path):
    with pytest.warns(sapwood.SapwoodWarning, match="No prediction for 1 row"):
        scored = stump.predict(written(tmp_path / "new.csv", "who,x,z\n,-,-\nBo,9,1\n"))
    assert scored["sapwood_leaf"].to_list() == [None, 2]


def test_earlier_predictions_are_kept_under_other_names(stump):
    once = stump.predict(pl.DataFrame({"x": [1, 9]}))
    with pytest.warns(sapwood.SapwoodWarning) as caught:
        thrice = stump.predict(stump.predict(once))
    assert isinstance(caught[0].message.notice, ColumnsRenamed)
    assert thrice.columns[1::4] == [
        f"{start}sapwood_prediction" for start in ("previous_previous_", "previous_", "")
    ]


def test_only_columns_that_splits_use_are_needed(stump):
    assert stump.predict(pl.DataFrame({"x": [9], "spare": ["no number"]}))["sapwood_leaf"].to_list() == [2]
    with pytest.raises(sapwood.SapwoodError, match=r"lacks the model's column “x”\."):
        stump.predict(pl.DataFrame({"y": [9]}))


def test_lightgbms_labels_find_their_column_though_an_unused_one_is_absent(tmp_path):
    X, y = sample()
    X = X.assign(plan=pd.Categorical(np.where(y > 0, "pro", "free")), constant=1.0)
    fitted = lightgbm.LGBMRegressor(n_estimators=2, verbose=-1).fit(X, y)
    X.drop(columns="constant").to_csv(tmp_path / "new.csv", index=False)
    scored = sapwood.load(fitted).predict(tmp_path / "new.csv")
    assert np.allclose(scored["sapwood_prediction"], fitted.predict(X))


@pytest.mark.usefixtures("in_small_parts")
@pytest.mark.parametrize("place", [0, 300, 599])
def test_one_cell_settles_the_decimal_mark_for_the_whole_file(stump, tmp_path, place):
    cells = ["1.234"] * 600
    with pytest.raises(UnclearDecimalMark):
        stump.predict(written(tmp_path / "new.csv", "who;x\n" + "".join(f"a;{x}\n" for x in cells)))
    for settling, leaf in (("7,5", 2), ("1.5", 1)):
        cells[place] = settling
        table = written(tmp_path / "new.csv", "who;x\n" + "".join(f"a;{x}\n" for x in cells))
        with warnings.catch_warnings(action="ignore"):
            assert stump.predict(table)["sapwood_leaf"].to_list() == [leaf] * 600


@pytest.mark.usefixtures("in_small_parts")
@pytest.mark.filterwarnings("ignore::sapwood.SapwoodWarning")
@pytest.mark.parametrize(("settling", "expected"), [("01/25/2024", "early"), ("25/12/2024", "late")])
def test_one_cell_settles_the_order_of_dates_for_the_whole_file(tmp_path, settling, expected):
    days = pl.date_range(datetime.date(2024, 1, 1), datetime.date(2024, 12, 31), eager=True)
    seasons = ["early" if day.month < 7 else "late" for day in days]
    model = sapwood.fit(pl.DataFrame({"when": days, "season": seasons}), "season")
    cells = [f"0{1 + row % 5}/{10 + row // 200}/{2024}" for row in range(600)]
    cells[333] = settling
    table = written(tmp_path / "new.csv", "who,when\n" + "".join(f"a,{day}\n" for day in cells))
    assert model.predict(table)["sapwood_prediction"].to_list() == [expected] * 600


@pytest.mark.usefixtures("in_small_parts")
def test_parts_of_a_file_give_what_the_library_gives(tmp_path):
    X, y = sample(2500)
    X["plan"] = np.where(X.b > 0, "pro", "free")
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["plan"]), ("passthrough", ["a"])
    )
    fitted = make_pipeline(encoder, DecisionTreeRegressor(max_depth=4)).fit(X, y)
    X.loc[1700, "plan"] = "gold"
    X[1500:1800].to_csv(tmp_path / "new.csv", index=False)
    pl.DataFrame(X.to_dict("list")).write_parquet(tmp_path / "new[1].parquet")
    for name, rows in (("new.csv", X[1500:1800]), ("new[1].parquet", X)):
        with pytest.warns(sapwood.SapwoodWarning, match="gold") as caught:
            sapwood.load(fitted).write_predictions(tmp_path / name, tmp_path / "out.parquet")
        assert isinstance(caught[0].message.notice, UnknownLabels)
        assert np.allclose(
            pl.read_parquet(tmp_path / "out.parquet")["sapwood_prediction"], fitted.predict(rows)
        )


def test_rows_in_other_units_are_warned_of():
    X, y = sample()
    model = sapwood.load(DecisionTreeRegressor(max_depth=3).fit(X, y))
    with pytest.warns(sapwood.SapwoodWarning) as caught:
        model.predict(X.assign(a=X.a + 100))
    assert isinstance(caught[0].message.notice, RowsDiffer)
    assert caught[0].filename == __file__


@pytest.mark.usefixtures("in_small_parts")
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_cancelling_or_a_bad_cell_leaves_the_old_file(stump, tmp_path, suffix):
    table = written(tmp_path / "new.csv", "who,x\n" + "a,1\nb,9\n" * 400)
    output = written(tmp_path / f"out.{suffix}", "old")

    def cancel(done):
        if done > 0.7:
            raise Cancelled

    with pytest.raises(Cancelled):
        stump.write_predictions(table, output, progress=cancel)
    written(table, "who,x\n" + "a,1\nb,9\n" * 200 + "c,oops\n" + "a,1\n" * 200)
    with pytest.raises(StrayCells, match="row 402"):
        stump.write_predictions(table, output)
    assert output.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [table, output]


def test_inputs_and_excels_limits_are_respected(stump, awkward, tmp_path, monkeypatch):
    with pytest.raises(sapwood.SapwoodError, match="is an input"):
        stump.write_predictions(awkward, awkward)
    with pytest.raises(sapwood.SapwoodError, match="characters in a cell"):
        stump.write_predictions(pl.DataFrame({"x": [1], "long": ["a" * 40_000]}), tmp_path / "out.xlsx")
    monkeypatch.setattr(workbook, "MOST_ROWS", 1)
    with pytest.raises(sapwood.SapwoodError, match="rows below its header"):
        stump.write_predictions(awkward, tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == [awkward]


def test_a_models_names_never_run_as_formulas(stump, tmp_path):
    stump.with_classes(["-ve", "=cmd()"]).write_predictions(pl.DataFrame({"x": [1, 9]}), tmp_path / "out.csv")
    assert [row[1] for row in cells_of(tmp_path / "out.csv")[1:]] == ["-ve", "'=cmd()"]


@pytest.mark.parametrize("kind", ["two", "many", "number"])
def test_reasons_are_xgboosts_largest_contributions(kind):
    X, y = sample()
    targets = {"two": y > 1, "many": np.digitize(y, [-1, 1]), "number": y}
    maker = xgboost.XGBRegressor if kind == "number" else xgboost.XGBClassifier
    fitted = maker(n_estimators=5, max_depth=3).fit(X, targets[kind])
    pushes = fitted.get_booster().predict(xgboost.DMatrix(X), pred_contribs=True)[..., :-1]
    if kind == "many":
        pushes = pushes[np.arange(len(X)), fitted.predict(X)]
    strength = np.abs(pushes) if kind == "number" else pushes
    scored = sapwood.load(fitted).predict(X.rename(columns=str.upper), reasons=2)
    for number, places in enumerate(np.argsort(-strength, axis=1).T[:2], 1):
        counts = strength[np.arange(len(X)), places] > 0
        names = np.where(counts, np.array(["A", "B", "C"])[places], None)
        assert scored[f"sapwood_reason_{number}"].to_list() == names.tolist()
        sizes = np.where(counts, pushes[np.arange(len(X)), places], np.nan)
        assert np.allclose(scored[f"sapwood_reason_{number}_size"], sizes, atol=1e-5, equal_nan=True)


def test_the_command_writes_the_file_and_reports(stump, awkward, tmp_path, capsys):
    stump.save(tmp_path / "t.sapwood")
    words = ["predict", str(tmp_path / "t.sapwood"), "--data", str(awkward), "-o"]
    assert main([*words, str(tmp_path / "out.csv"), "--reasons", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 2
    rows = cells_of(tmp_path / "out.csv")
    assert [row[-2] for row in rows] == ["sapwood_reason_1", "", "X"]
    assert float(rows[2][-1]) == pytest.approx(1 - 3 / 6)
    assert main([*words, str(tmp_path / "out.pdf")]) == 2


def test_subtotals_all_through_a_long_file_get_no_prediction(tmp_path):
    model = sapwood.fit(pl.DataFrame({"x": [1, 2, 3, 4], "y": list("aabb")}), "y")
    groups = [f"Shop {shop},1\n" * 300 + f"Shop {shop} Total,300\n" for shop in range(200)]
    (tmp_path / "t.csv").write_text("shop,x\n" + "".join(groups) + "Grand Total,60000\n")
    with pytest.warns(sapwood.SapwoodWarning):
        scored = model.predict(tmp_path / "t.csv")
    unscored = scored.filter(scored["sapwood_prediction"].is_null())["shop"].to_list()
    assert unscored == [*(f"Shop {shop} Total" for shop in range(200)), "Grand Total"]
