import json

import pytest
from PySide6.QtCore import QPoint

import sapwood
from helpers.driver import LEFT
from helpers.trees import CORPUS
from sapwood.model.analyses.importance.methods import METHODS, available_methods

FOREST = CORPUS / "sk_forest_bootstrap" / "model.joblib"


def expected(name):
    return json.loads((CORPUS / name / "expected.json").read_text("utf-8"))


def click_row(app, table, line):
    app.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(line, 0)).center())
    app.settle()


def test_the_tree_list_sorts_and_opens_trees(start):
    app = start(FOREST)
    app.open_tab("Trees")
    table = app.widget("tree_list")
    header = table.horizontalHeader()
    app.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionPosition(1) + 20, 8))
    click_row(app, table, 0)
    assert len(app.selection.tree) == max(map(len, app.document.ensemble.trees))
    click_row(app, table, 5)
    assert len(app.selection.tree) == min(map(len, app.document.ensemble.trees))
    assert app.widget("tree_chart").bars.first_tree == app.selection.tree_index


def test_the_heat_map_opens_a_tree_and_exports(start, tmp_path):
    app = start(FOREST)
    app.open_tab("Trees")
    app.open_tab("By tree")
    heat_map = app.widget("heat_map")
    app.qtbot.waitUntil(lambda: heat_map.image is not None, timeout=30_000)
    app.qtbot.mouseClick(heat_map, LEFT, pos=heat_map.cells.topRight().toPoint() + QPoint(-3, 3))
    assert app.selection.tree_index == 5
    app.click("Export this chart")
    assert len(app.save_export(tmp_path / "map.csv").read_text("utf-8").splitlines()) == 7


def test_a_bar_leads_to_its_strongest_splits_and_on_to_the_node(start):
    app = start(FOREST)
    app.click_bar("age")
    assert "textbook convention" in app.working
    splits = app.widget("strongest_splits")
    app.qtbot.mouseClick(splits.viewport(), LEFT, pos=splits.visualItemRect(splits.item(1)).center())
    assert "Contribution to age" in app.working


def test_the_convention_switches_and_the_library_call_is_named(start):
    app = start(FOREST)
    assert "feature_importances_" in app.window.chart.footer.text()
    app.choose_method("Textbook convention")
    assert app.shares["age"] == pytest.approx(0.3066, abs=5e-5)
    assert "feature_importances_" not in app.window.chart.footer.text()


def test_a_booster_shows_its_own_working_and_each_class(start):
    app = start(CORPUS / "xgb_multiclass" / "model.ubj")
    assert "Gain" in app.working and "Cover" in app.working and "Gini" not in app.working
    assert app.window.canvas.scene.card(0).shares == []
    totals = 0
    for name in "012":
        app.choose_method(name)
        totals += app.raw["f0"]
    assert totals == pytest.approx(expected("xgb_multiclass")["importance"]["total_gain"]["f0"], rel=1e-5)


def test_early_stopping_is_applied_and_saved(start, tmp_path):
    app = start(CORPUS / "xgb_regression_early_stop" / "model.json")
    assert "early stopping" in app.window.status.words.text()
    app.open_tab("Trees")
    app.click("Apply early stopping")
    app.do("save", tmp_path / "stopped")
    assert (
        len(sapwood.load(tmp_path / "stopped.sapwood").ensemble.trees)
        == expected("xgb_regression_early_stop")["extra"]["best_iteration"] + 1
    )


def test_one_hot_columns_become_one_bar(start):
    app = start(CORPUS / "sk_pipeline" / "model.joblib")
    library = expected("sk_pipeline")["importance"]["mdi"]
    assert app.shares["plan"] == pytest.approx(
        sum(value for name, value in library.items() if "plan" in name)
    )
    app.choose_method("One bar for each one-hot variable")
    assert app.shares == pytest.approx(library)


@pytest.mark.parametrize(
    "name",
    [
        "cat_combinations_binary",
        "lgb_categorical",
        "lgb_single_leaves",
        "sk_adaboost",
        "sk_pipeline",
        "sk_reg_multioutput",
        "xgb_multiclass",
    ],
)
def test_each_kind_of_model_can_be_explored_and_pruned(start, name):
    path = CORPUS / name / expected(name)["model_file"]
    app = start(
        path, path.with_name("data.csv"), ["target", "target_2"] if "multioutput" in name else "target"
    )
    for key in available_methods(app.document.ensemble):
        app.choose_method(METHODS[key].name)
        assert app.window.chart.view.bars.importance.method == key
        app.selection.select_bar(next(iter(app.raw)))
        app.window.chart.grab()
    for node in (len(app.selection.tree) - 1, 0):
        app.selection.select_node(node)
        app.window.grab()
    if app.action("prune").isEnabled():
        app.do("explain")
        assert app.selection.route[0] == 0
        app.do("page_tree")
        app.do("prune")
        assert len(app.selection.tree) == 1
