import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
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
    assert app.widget("node_rows").model().rowCount() == 120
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
