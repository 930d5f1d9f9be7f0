import csv

import joblib
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from sklearn.datasets import load_breast_cancer
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from helpers.driver import LEFT
from helpers.tables import numeric
from helpers.trees import chain
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import prune

Key = Qt.Key


def test_a_fitted_tree_from_file_to_exported_chart(app, tmp_path):
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    fitted = DecisionTreeClassifier(random_state=0).fit(X, y)
    library = dict(zip(X.columns, fitted.feature_importances_, strict=True))
    joblib.dump(fitted, tmp_path / "cancer.joblib")
    app.do("open", tmp_path / "cancer.joblib")

    app.click_node(1)
    assert f"Split on {X.columns[fitted.tree_.feature[1]]} ≤" in app.working
    assert f"{fitted.tree_.n_node_samples[1]} of 569 samples" in app.working
    app.do("prune")
    assert app.shares[X.columns[fitted.tree_.feature[0]]] > max(library.values()) + 0.01
    app.do("undo")
    assert app.shares == pytest.approx(library, abs=1e-12)

    with app.export(tmp_path / "chart.csv").open(encoding="utf-8-sig") as stream:
        assert {row["feature"]: float(row["share"]) for row in csv.DictReader(stream)} == pytest.approx(
            library, abs=1e-12
        )
    assert "Mean decrease in impurity (Gini)" in app.export(tmp_path / "chart.svg").read_text("utf-8")


def test_a_feature_is_renamed_everywhere(app):
    app.keys("F2", Key.Key_Return)
    assert app.raw == {"F2": 19 / 64}
    app.click_bar("F2")
    app.type("Feature name", "size")
    assert list(app.raw) == ["size"]


def test_a_branch_is_copied_and_pasted(app):
    app.click_node(1)
    app.do("copy")
    app.click_node(4)
    app.do("paste")
    assert app.raw == {"F1": 0, "F2": 1 / 32}


def test_a_second_tree_is_averaged_in(app):
    app.do("add_tree")
    assert app.raw == {"F1": 9 / 64, "F2": 1 / 128}
    app.do("remove_tree")
    assert app.raw == {"F1": 9 / 32, "F2": 1 / 64}


def test_the_criterion_switches_and_a_disabled_action_says_why(app):
    app.click("Entropy")
    assert app.raw["F1"] == pytest.approx(1 + 7 / 8 * np.log2(7 / 8) - 3 / 8)
    assert not app.action("variance").isEnabled()
    assert "numeric targets" in app.action("variance").toolTip()
    assert "split already" in app.action("split").toolTip()


def test_chart_canvas_and_inspector_share_one_selection(app):
    app.click_bar("F2", segment=0)
    assert app.window.canvas.marks.selected == 1
    assert "Split on F2" in app.working
    app.click_bar("F1")
    assert app.window.canvas.marks.lit.tolist() == [True, False, False, False, False]
    assert "0.28125/0.296875" in app.working


def test_raw_values_replace_shares(app):
    app.click("Raw")
    assert app.window.chart.view.bars.words(0) == ("0.2813", "94.7%")


def test_the_working_is_copied(app):
    app.click("Copy as LaTeX")
    assert r"\frac{9}{32}" in QGuiApplication.clipboard().text()
    app.click("Copy as text")
    assert "0.5 − 0.21875 = 9/32" in QGuiApplication.clipboard().text()


def test_the_keyboard_walks_and_folds_the_tree(app):
    app.keys(Key.Key_Down, Key.Key_Down, Key.Key_Right)
    assert app.selection.node == 3
    assert "F2: no" in app.widget("breadcrumb").text()
    app.keys(Key.Key_Up)
    app.do("fold")
    assert app.window.canvas.scene.card(1).hides.wordings == ("+2 leaves",)
    app.keys(Key.Key_Down)
    assert len(app.window.canvas.scene.layout.nodes) == 5


def test_zoom_keeps_the_point_under_the_cursor_and_a_drag_pans(app):
    canvas = app.window.canvas
    point = canvas.position_of(3)
    wheel = QWheelEvent(
        point,
        point,
        QPoint(),
        QPoint(0, 480),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QGuiApplication.sendEvent(canvas, wheel)
    assert canvas.view.zoom > 2
    assert (canvas.position_of(3) - point).manhattanLength() < 1e-6
    app.drag(canvas, QPoint(5, 5), QPoint(45, 25))
    assert (canvas.position_of(3) - point - QPointF(40, 20)).manhattanLength() < 1e-6
    app.qtbot.mouseClick(app.widget("overview"), LEFT, pos=QPoint(104, 18))
    assert canvas.rect().contains(canvas.position_of(0).toPoint())
    app.do("fit")
    assert not app.window.canvas_panel.overview.isVisible()


def test_find_reaches_a_split_that_was_folded_away(start):
    app = start(chain(40))
    assert len(app.window.canvas.scene.layout.nodes) < 20
    app.type("Find a feature", "X4")
    node = app.selection.node
    assert app.document.ensemble.feature_names[app.selection.tree.feature[node]] == "x4"
    assert app.window.canvas.slot_at(app.window.canvas.position_of(node)) == app.window.canvas.marks.selected
    assert node in app.window.canvas.scene.layout.nodes


def test_the_tree_stays_in_view_when_pruning_takes_the_selection_away(start):
    X, y = numeric()
    app = start(DecisionTreeRegressor(max_depth=7).fit(X, y))
    app.selection.select_node(int(app.selection.tree.shape.leaves[0]))
    app.window.canvas.zoom_by(3)
    app.document.edit("Prune", prune(app.document.ensemble, Place(0, 1)))
    canvas = app.window.canvas
    assert app.selection.node is None
    assert canvas.rect().contains(canvas.position_of(0).toPoint())


def test_f6_visits_each_panel(app):
    visited = []
    for _ in range(3):
        app.do("next_panel")
        focus = app.window.focusWidget()
        visited += [
            name
            for name in ("inspector", "importance_chart", "canvas")
            if app.widget(name).isAncestorOf(focus) or focus is app.widget(name)
        ]
    assert visited == ["inspector", "importance_chart", "canvas"]
