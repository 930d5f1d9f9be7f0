import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel
from sklearn import metrics

import sapwood
from sapwood.resources import SAMPLES_FOLDER

CUSTOMERS = SAMPLES_FOLDER / "customers.csv"


def cells(grid):
    model = grid.model()
    titles = [
        model.headerData(k, Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole)
        for k in range(model.columnCount())
    ]
    return {
        title: [model.index(line, k).data() for line in range(model.rowCount())]
        for k, title in enumerate(titles)
    }


def click_line(app, name, line):
    grid = app.widget(name)
    spot = grid.visualRect(grid.model().index(line, 0)).center()
    app.qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    app.settle()


@pytest.fixture
def app(start):
    app = start(sapwood.fit(CUSTOMERS, "churn", depth=2))
    app.do("page_score")
    return app


def test_the_cut_off_is_dragged_and_the_chart_exported(app, tmp_path):
    held = pd.read_csv(CUSTOMERS).iloc[app.document.heldout.index]
    chance = app.document.model.predict_raw(held)[:, 1]
    assert cells(app.widget("scores"))["AUC"][1] == f"{metrics.roc_auc_score(held.churn, chance):.4f}"
    view = app.widget("cutoff")
    app.drag(view, QPoint(view.width() // 2, 40), QPoint(view.width() // 4, 40))
    app.keys(Qt.Key.Key_Left)
    assert view.cutoff == pytest.approx(0.23, abs=0.02)
    rarer, commoner = app.document.model.classes
    expected = metrics.confusion_matrix(held.churn, np.where(1 - chance > view.cutoff, rarer, commoner))
    assert [line[1:] for line in view.picture().table()[1:]] == expected.tolist()
    assert app.widget("score_chart").image is not None
    assert "<title>Lift" in app.export(tmp_path / "lift.svg").read_text("utf-8")


def test_a_segment_is_named_in_its_table(app):
    click_line(app, "segments", 2)
    app.keys(Qt.Key.Key_F2)
    app.type("Name of the segment", "Loyal")
    assert cells(app.widget("segments"))["Name"] == ["", "", "Loyal", ""]
    assert not app.widget("segments").entry.isVisible()
    app.do("undo")
    assert not app.selection.tree.has_names


def test_rows_without_a_target_are_attached_shown_and_removed(app, tmp_path):
    pd.read_csv(CUSTOMERS).drop(columns="churn").head(120).to_csv(tmp_path / "june.csv", index=False)
    app.do("attach", tmp_path / "june.csv")
    app.click("Attach")
    app.activate(app.window)
    table = cells(app.widget("scores"))
    assert (table["Table"][2], table["Rows"][2], table["AUC"][2]) == ("june", "120", "–")
    click_line(app, "scores", 2)
    assert sum(map(int, cells(app.widget("segments"))["Rows"])) == 120
    app.do("page_rows")
    assert app.widget("rows").model().rowCount() == 120
    app.do("page_score")
    app.click("Remove table")
    assert app.document.model.table_names == ["training", "held out"]


@pytest.mark.parametrize(("name", "kind"), [("wine.csv", "tree"), ("houses.csv", "forest")])
def test_many_classes_and_numbers_have_their_charts(start, name, kind):
    target = {"wine.csv": "grower", "houses.csv": "price"}[name]
    app = start(sapwood.fit(SAMPLES_FOLDER / name, target, kind, depth=3))
    app.do("page_score")
    chart = app.widget("score_chart")
    assert chart.plot.kind.name == ("lift" if kind == "tree" else "predicted")
    assert chart.image is not None


def test_the_cut_off_is_saved_and_decides_the_predictions(app, tmp_path):
    view = app.widget("cutoff")
    app.drag(view, QPoint(view.width() // 2, 40), QPoint(view.width() // 5, 40))
    app.settle()
    cutoff = round(view.cutoff, 3)
    assert not app.document.is_clean
    app.document.snapshot.whole.save(tmp_path / "a.sapwood")
    model = sapwood.load(tmp_path / "a.sapwood")
    scored = model.predict(CUSTOMERS)
    chance = scored["sapwood_probability"]
    assert ((chance > cutoff) & (chance < 0.5)).any()
    flagged = scored["sapwood_prediction"].cast(str) == model.classes[model.ensemble.event_class]
    assert flagged.to_list() == (chance > cutoff).to_list()
    app.do("undo")
    assert view.cutoff == 0.5


def test_a_click_on_the_matrix_moves_nothing(app):
    view = app.widget("cutoff")
    app.qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(60, view.height() - 40))
    assert view.cutoff == 0.5
    assert app.document.ensemble.cutoff is None


def test_an_encoding_that_was_accepted_is_not_warned_of_again(app, tmp_path):
    pd.read_csv(CUSTOMERS).head(50).assign(town="Köln").to_csv(
        tmp_path / "june.csv", index=False, encoding="cp1252"
    )
    app.do("attach", tmp_path / "june.csv")
    app.click("Attach")
    assert not any("Unicode" in each.text() and each.isVisible() for each in app.window.findChildren(QLabel))
