"""The window around the tree: pages, chart, exports, presentation and appearance."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

import sapwood
from helpers.driver import LEFT
from sapwood.cli import main
from sapwood.gui.pages.features.page import FeaturesPage
from sapwood.gui.panels.export_dialog import ExportDialog
from sapwood.gui.plots.bar_picture import importance_picture
from sapwood.gui.plots.bars import Bars
from sapwood.gui.state.selection import Page
from sapwood.gui.widgets.drawing.svg import svg_text
from sapwood.gui.widgets.drawing.theme import DARK, LIGHT
from sapwood.resources import SAMPLES_FOLDER, example_path


def fitted(kind):
    """On five columns, of which the last three are constant."""
    X = np.zeros((200, 5))
    X[:, :2] = np.random.default_rng(0).normal(size=(200, 2))
    y = 2 * X[:, 0] + X[:, 1]
    return kind(n_estimators=5, max_depth=3, random_state=0).fit(X, y), X, y


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def tabs(app):
    inspector = app.window.inspector
    return [inspector.tabText(k) for k in range(inspector.count()) if inspector.isTabVisible(k)]


@pytest.fixture
def grown(start):
    return start(sapwood.fit(SAMPLES_FOLDER / "wine.csv", "grower"))


def test_a_typed_tree_has_no_page_switch_and_nothing_about_rows(app):
    assert not app.window.toolbar.switch.isVisible()
    assert not any(
        app.action(name).isVisible() for name in ("page_rows", "page_features", "rows", "next_tree")
    )
    assert tabs(app) == ["Calculation"]


def test_pages_are_built_on_first_use_and_share_the_selection(grown):
    assert tabs(grown)[:3] == ["Calculation", "Other splits", "Prune"]
    grown.selection.select_node(1)
    grown.click("Rows")
    grown.selection.select_table("training")
    grown.settle()
    grown.click("In the selected node")
    assert grown.widget("rows").model().rowCount() == grown.selection.tree.rows[1]
    assert grown.window.findChild(FeaturesPage) is None
    assert not grown.action("prune").isEnabled()
    grown.qtbot.keyClick(grown.window, Qt.Key.Key_1, Qt.KeyboardModifier.ControlModifier)
    assert grown.window.canvas.hasFocus()


def test_another_document_opens_on_its_tree(grown):
    grown.do("page_rows")
    grown.window.workspace.open(sapwood.load(example_path("two-levels")))
    assert grown.selection.page is Page.TREE
    assert grown.window.canvas.isVisible()


def test_pages_that_wait_for_rows_say_so(start):
    app = start(fitted(RandomForestRegressor)[0])
    assert not app.widget("Score").isEnabled()
    assert "Attach a table" in app.widget("Score").toolTip()


def test_on_a_laptop_the_tree_has_the_room_and_the_result_is_in_view(app):
    app.window.resize(1366, 730)
    app.settle()
    assert app.window.canvas.width() >= 940
    assert app.window.canvas.height() >= 440
    result = app.widget("Result")
    assert "0.28125" in result.accessibleDescription()  # 1/2 − 7/32
    assert result.visibleRegion().boundingRect() == result.rect()


@pytest.mark.parametrize("method", ["mdi", "shap"])
def test_unused_features_fold_into_one_line(start, method):
    app = start(*fitted(RandomForestRegressor))
    app.view_options.measure_by(method)
    app.settle()
    chart = app.window.chart
    assert chart.view.arrangement().order.tolist() == [0, 1]
    assert chart.unused.text().startswith("3 features are not used")
    app.click("Show or hide the unused features")
    assert len(chart.view.arrangement().order) == 5


@pytest.mark.parametrize(
    ("kind", "is_marked"), [(RandomForestRegressor, True), (GradientBoostingRegressor, False)]
)
def test_a_booster_has_no_stripes_or_whiskers(start, kind, is_marked):
    view = start(fitted(kind)[0]).window.chart.view
    assert (len(view.arrangement().segments(0)) > 1) == is_marked
    assert (view.bars.whisker(0) is not None) == is_marked


def test_a_value_stands_at_its_bar_and_the_axis_has_a_title(qapp):
    bars = Bars(sapwood.load(fitted(RandomForestRegressor)[0]).importance())
    svg = ElementTree.fromstring(svg_text(importance_picture(bars, "")))
    value = next(each for each in svg.iter() if each.text == bars.words(1)[0])
    boxes = [each for each in svg.iter() if each.get("fill") == LIGHT.bar]
    lowest = max(float(box.get("y")) for box in boxes)
    end = max(float(box.get("x")) + float(box.get("width")) for box in boxes if float(box.get("y")) == lowest)
    assert bars.whisker(1)[1] > bars.lengths[1]
    assert 0 < float(value.get("x")) - end < 10
    assert "Share of the total importance" in [each.text for each in svg.iter()]


def test_bars_glide_while_clicks_go_by_their_new_places(app):
    view = app.window.chart.view
    before = view.arrangement().poses()[1]
    app.action("entropy").trigger()
    view.glide.animation.pause()
    view.glide.animation.setCurrentTime(50)
    goal = view.arrangement().poses()[1]
    assert before.length < view.glide.pose("F2", goal).length < goal.length
    app.qtbot.mouseClick(view.viewport(), LEFT, pos=QPoint(4, round(goal.y)))
    assert app.selection.bar == "F2"
    view.glide.animation.setCurrentTime(150)
    assert view.glide.pose("F2", goal) == pytest.approx(goal)


def test_title_and_caption_are_edited_and_removed_in_the_dialog(app, tmp_path):
    app.do("export_chart")
    dialog = app.window.findChild(ExportDialog)
    assert dialog.title.text().startswith("Mean decrease in impurity (Gini)")
    dialog.title.selectAll()
    app.qtbot.keyClicks(dialog.title, "Figure <1>")
    dialog.caption.selectAll()
    app.qtbot.keyClick(dialog.caption, Qt.Key.Key_Delete)
    dialog.bars.setValue(1)
    written = texts(app.save_export(tmp_path / "chart.svg").read_text("utf-8"))
    assert (written[0], written[-1]) == ("Figure <1>", "Share of the total importance")


@pytest.mark.parametrize("command", ["importance", "draw"])
def test_title_and_caption_on_the_command_line(qapp, tmp_path, command):
    path = tmp_path / "out.svg"
    main([command, str(example_path("two-levels")), "--title", "", "--caption", "Mine", "-o", str(path)])
    written = texts(path.read_text("utf-8"))
    assert written[-1] == "Mine"
    assert not any("Mean decrease" in each for each in written)


def test_the_working_is_exported_in_every_format(app, tmp_path):
    def export(suffix):
        return app.export(tmp_path / f"working.{suffix}", "export_working")

    assert "= 9/32 = 0.28125" in export("txt").read_text("utf-8")
    assert r"\frac{9}{32}" in export("tex").read_text("utf-8")
    svg = export("svg").read_text("utf-8")
    assert "Arrival weight" in texts(svg)
    assert svg.count("<path") > 100  # the formulas' glyphs
    assert export("pdf").read_bytes().startswith(b"%PDF")
    assert QImage(str(export("png"))).width() > 1000


def test_a_presentation_reveals_one_step_at_a_time(app):
    app.do("present")
    slides = app.widget("slides")
    assert app.window.isFullScreen()
    assert not app.window.menuBar().isVisible()
    assert slides.view.accessibleDescription() == ""
    app.keys(Qt.Key.Key_Space, Qt.Key.Key_PageDown, Qt.Key.Key_PageUp)
    assert "Impurity of this node" in slides.view.accessibleDescription()
    assert "each child" not in slides.view.accessibleDescription()
    app.keys(*[Qt.Key.Key_Right] * 6)
    assert (app.selection.node, slides.revealed) == (1, 0)
    app.keys(Qt.Key.Key_Left)
    assert (app.selection.node, slides.revealed) == (0, 6)
    app.click_node(1)
    app.keys(Qt.Key.Key_Space)
    assert (app.selection.node, slides.revealed) == (1, 1)
    app.activate(app.window)
    app.keys(Qt.Key.Key_Escape)
    assert not app.window.isFullScreen()
    assert app.window.toolbar.isVisible()
    assert app.window.inspector.isVisible()
    assert app.document.is_clean


def test_the_appearance_is_remembered(start):
    first = start()
    first.do("theme_dark")
    assert first.view_options.theme == DARK
    second = start()
    assert second.view_options.theme == DARK
    second.do("theme_system")
    assert second.view_options.theme == LIGHT
