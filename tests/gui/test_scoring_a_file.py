import fastexcel
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import sapwood


@pytest.fixture
def app(start):
    rows = pd.DataFrame({"x": [1.0, 1, 1, 1, 9, 9]})
    return start(sapwood.load(DecisionTreeClassifier().fit(rows, [0, 0, 0, 1, 1, 1])))


def test_a_file_without_outcomes_is_scored_to_a_workbook(app, tmp_path):
    (tmp_path / "new.csv").write_text("id,x\n007,1\n008,9\n")
    app.do("score_file", tmp_path / "new.csv")
    app.widget("Reasons for each row").stepUp()
    app.answers["path"].append(tmp_path / "out")
    app.click("Score and save")
    sheet = fastexcel.read_excel(tmp_path / "out.xlsx").load_sheet(0).to_polars()
    assert sheet.select("id", "sapwood_probability", "sapwood_reason_1").rows() == [
        ("007", 0.25, None),
        ("008", 1, "x"),
    ]


def test_the_dialog_settles_what_the_file_leaves_open_and_shows_notices(app, tmp_path):
    (tmp_path / "new.csv").write_text("sapwood_leaf;x\n1;1.234\n1;2.345\n")
    app.do("score_file", tmp_path / "new.csv")
    app.answers["path"] += [tmp_path / "out.xlsx"] * 2
    app.click("Score and save")
    assert "decimal mark" in app.widget("score_problem").text()
    assert not (tmp_path / "out.xlsx").exists()
    app.widget("Decimal mark").setCurrentIndex(2)
    app.click("Score and save")
    assert "previous_" in app.widget("score_outcome").text()
    sheet = fastexcel.read_excel(tmp_path / "out.xlsx").load_sheet(0).to_polars()
    assert sheet.select("x", "sapwood_leaf").rows() == [("1.234", 2), ("2.345", 2)]
    app.click("Close")
