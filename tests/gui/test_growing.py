import shutil

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from sklearn.metrics import roc_auc_score

import sapwood
from helpers.driver import LEFT
from helpers.growing import choose_feature, grow_from
from helpers.trees import CORPUS
from sapwood.resources import SAMPLES_FOLDER


def test_a_table_becomes_a_hand_pruned_tree_and_a_chart(app, tmp_path):
    grow_from(app, SAMPLES_FOLDER / "customers.csv")
    assert "customer_id" not in app.raw
    app.click("Grow")
    assert len(app.selection.tree) == 15
    app.do("prune_weakest")
    app.click_node(1)
    app.click("Prune below")
    assert len(app.selection.tree) in (7, 9)

    held = pd.read_csv(SAMPLES_FOLDER / "customers.csv").iloc[app.document.heldout.index]
    auc = roc_auc_score(held.churn, app.document.model.predict_raw(held)[:, 1])
    assert app.widget("score").text() == f"Held-out AUC {auc:.4f}"
    assert "contract" in app.export(tmp_path / "chart.svg").read_text("utf-8")
    app.window.inspector.setCurrentIndex(0)
    app.click_node(0)
    assert app.widget("side_by_side").lines[1] == ("Rows", "3,000", "1,000")


def test_a_threshold_is_typed_and_dragged_as_one_step_with_ghosts(app):
    grow_from(app, SAMPLES_FOLDER / "houses.csv")
    training = pd.read_csv(SAMPLES_FOLDER / "houses.csv").iloc[app.document.training.index]
    choose_feature(app, "age")
    app.type("Split at", "30")
    assert app.selection.tree.weight[1] == (training.age <= 30).sum()
    before, histogram = app.raw, app.widget("histogram")
    app.qtbot.mousePress(histogram, LEFT, pos=QPoint(200, 40))
    app.qtbot.mouseMove(histogram, QPoint(300, 40))
    app.settle()
    assert app.window.chart.view.bars.ghost.raw == before != app.raw
    app.qtbot.mouseRelease(histogram, LEFT, pos=QPoint(300, 40))
    assert app.selection.tree.weight[1] == (training.age <= app.selection.tree.threshold[0]).sum() > 500
    app.do("undo")
    assert app.raw == before
    app.type("Split at", "500")
    assert "to one side" in app.widget("split_problem").text()


def test_categories_and_the_side_for_missing_values_are_chosen(app):
    grow_from(app, SAMPLES_FOLDER / "customers.csv")
    training = pd.read_csv(SAMPLES_FOLDER / "customers.csv").iloc[app.document.training.index]
    choose_feature(app, "region")
    app.click("Split on this")
    listed = app.widget("categories")
    cells = listed.model()
    line = next(k for k in range(4) if cells.index(k, 3).data() == "2")
    listed.selectRow(line)
    listed.activated.emit(cells.index(line, 0))
    app.settle()
    left = [cells.index(k, 0).data() for k in range(4) if cells.index(k, 3).data() == "1"]
    assert cells.index(line, 0).data() in left
    assert app.selection.tree.weight[1] == training.region.isin(left).sum()
    choose_feature(app, "devices")
    app.type("Split at", "1")
    for side, left in (("Left", ~(training.devices > 1)), ("Right", training.devices <= 1)):
        app.click(side)
        assert app.selection.tree.weight[1] == left.sum()


def test_the_pruning_slider_shrinks_and_regrows_the_tree(start):
    app = start()
    app.do("example identifier")
    app.open_tab("Prune")
    whole, slider = len(app.selection.tree), app.widget("Size of the pruned tree")
    app.click("Prune to the size that cross-validation on the training rows finds best")
    assert len(app.selection.tree) < whole / 10
    slider.setFocus()
    app.keys(Qt.Key.Key_Home)
    assert len(app.selection.tree) == 1
    app.keys(Qt.Key.Key_End)
    assert len(app.selection.tree) == whole


def test_rows_and_leaves_are_listed_and_exported(app, tmp_path):
    grow_from(app, SAMPLES_FOLDER / "wine.csv")
    app.do("split")
    app.click_node(1)
    app.do("rows")
    app.selection.select_table("training")
    app.settle()
    assert app.widget("rows").model().rowCount() == app.selection.tree.rows[1]
    for kind, name, word in (
        ("txt", "r.txt", "Leaf 2: if"),
        ("csv", "r.csv", "heldout_right"),
        ("sql", "r.sql", "END AS sapwood_leaf"),
    ):
        app.do(f"export_rules_{kind}", tmp_path / name)
        assert word in (tmp_path / name).read_text("utf-8")


@pytest.mark.parametrize(("kind", "trees"), [("Random forest", 100), ("Boosting", 300)])
def test_ensembles_train_from_the_preview(app, kind, trees):
    grow_from(app, SAMPLES_FOLDER / "wine.csv", kind)
    assert len(app.document.ensemble.trees) == trees
    assert app.window.isWindowModified()


def test_a_stray_cell_in_pasted_numbers_must_be_decided(app, tmp_path):
    QGuiApplication.clipboard().setText(
        "size\tkind\n" + "".join(f"{k}\t{'ab'[k > 9]}\n" for k in range(0, 40, 2)) + "oops\ta\n"
    )
    app.do("paste")
    app.click("Start")
    assert "“size”: row 22 holds “oops”" in app.widget("table_problem").text()
    grid = app.widget("Columns")
    app.qtbot.mouseClick(grid.viewport(), LEFT, pos=grid.visualItemRect(grid.item(0, 1)).center())
    assert app.widget("Type").currentText() == "Number"
    app.qtbot.keyClick(app.widget("Type"), Qt.Key.Key_End)
    app.settle()
    app.click("Start")
    assert app.document.ensemble.features[0].labels is None
    app.do("save", tmp_path / "tree.sapwood")
    assert len(sapwood.load(tmp_path / "tree.sapwood").with_attached_rows().dataset.training) == 21


def test_a_moved_table_is_noticed_and_can_be_located(app, tmp_path):
    table = shutil.copy(SAMPLES_FOLDER / "wine.csv", tmp_path / "wine.csv")
    grow_from(app, table).do("split")
    before = app.raw
    app.do("save", tmp_path / "tree")
    table.rename(tmp_path / "moved.csv")
    app.do("open", tmp_path / "tree.sapwood")
    assert "no longer in" in app.window.banner.text
    assert (app.raw, app.document.dataset) == (before, None)
    app.answers["path"].append(tmp_path / "moved.csv")
    app.click("Locate")
    assert len(app.document.training) == 133


def test_an_imported_tree_takes_a_table_and_names_missing_columns(start):
    app = start(CORPUS / "sk_tree_gini" / "model.pkl")
    app.do("attach", SAMPLES_FOLDER / "wine.csv")
    app.click("Attach")
    assert "lacks the model's columns “age”" in app.widget("table_problem").text()
    app.click("Cancel")
    app.do("attach", CORPUS / "sk_tree_gini" / "data.csv")
    app.click("Training rows")
    app.click("Attach")
    app.window.inspector.setCurrentIndex(1)
    app.settle()
    app.click("Split best")
    assert app.selection.tree.weight[0] == 100
    assert "rows of data.csv" in app.window.chart.footer.text()
    app.do("undo")
    app.do("undo")
    assert (app.selection.tree.weight[0], app.document.dataset) == (400, None)


def test_a_changed_table_keeps_its_role_weight_and_held_out_file(start, tmp_path):
    rows = pd.DataFrame({"x": range(60), "w": 2.0, "y": ["a"] * 30 + ["b"] * 30})
    rows[::2].to_csv(tmp_path / "training.csv", index=False)
    rows[1::4].to_csv(tmp_path / "held.csv", index=False)
    sapwood.fit(tmp_path / "training.csv", "y", weight="w", heldout=tmp_path / "held.csv").save(
        tmp_path / "d.sapwood"
    )
    rows[4::2].to_csv(tmp_path / "training.csv", index=False)
    app = start(tmp_path / "d.sapwood")
    app.answers["path"].append(tmp_path / "training.csv")
    app.click("Use a changed table")
    assert (app.document.training.weight.sum(), len(app.document.heldout)) == (56, 15)
