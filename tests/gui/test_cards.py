"""What cards and edges say, and where."""

from itertools import combinations
from unittest.mock import Mock

import networkx as nx
import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import sapwood
from sapwood.gui.canvas.cards import draw_card
from sapwood.gui.canvas.layout import MARGIN, UNLIMITED, Folding, legible_depth
from sapwood.gui.canvas.painting import fitted
from sapwood.gui.canvas.scene import Scene
from sapwood.gui.widgets.drawing.theme import LIGHT
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.names import name_leaf

pytestmark = pytest.mark.usefixtures("qapp")


def scene_of(model):
    return Scene.of(model.importance().attribution, 0, Folding())


def said(scene, slot):
    return {part.kind: part.text for part in scene.parts(slot)}


def typed_eight_leaves():
    graph = nx.balanced_tree(2, 3, nx.DiGraph)
    for node in graph:
        graph.nodes[node].update({"feature": f"F{node}"} if node < 7 else {"counts": [node, 3]})
    return sapwood.load(graph)


def grown_eight_leaves():
    rows = np.arange(160)
    flags = {f"a rather long column name {bit}": rows >> bit & 1 for bit in range(3)}
    return sapwood.fit(pl.DataFrame({**flags, "y": rows % 8 + 0.5}), "y", depth=3)


def regions(count):
    names = [f"a region with a long name, number {k}" for k in range(count)]
    table = pl.DataFrame({"region": names * 20, "y": ["yes", "no"] * (count * 10)})
    return sapwood.fit(table, "y", depth=1), names


@pytest.mark.parametrize("build", [typed_eight_leaves, grown_eight_leaves])
def test_four_levels_fit_a_small_window_with_text_of_twelve_pixels(build):
    scene = scene_of(build())
    assert len(scene.layout.nodes) == 15
    assert legible_depth(scene.tree.shape, scene.layout.sizes, 950, 440) == UNLIMITED
    zoom = fitted(scene.layout, 950, 440, MARGIN).zoom
    assert min(part.style.size for slot in range(15) for part in scene.parts(slot)) * zoom >= 12


@pytest.mark.parametrize("build", [typed_eight_leaves, grown_eight_leaves, lambda: regions(12)[0]])
def test_no_two_texts_meet_and_each_is_found_where_it_stands(build):
    scene = scene_of(build())
    parts = [(slot, p) for slot in range(len(scene.layout.nodes)) for p in scene.parts(slot) if p.text]
    for (_, one), (_, other) in combinations(parts, 2):
        a, b = one.box, other.box
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        down = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
        assert across <= 0.01 or down <= 0.01, (one, other)
    for slot, part in parts:
        box = part.box
        assert scene.part_at(box.x + box.width / 2, box.y + box.height / 2) == (slot, part)


def test_a_typed_card_holds_the_arithmetic(app):
    card = said(app.window.canvas.scene, 1)  # 7 and 1 of 16
    assert (card["impurity"], card["weight"], card["score"]) == ("Gini 0.2188", "weight 0.5", "adds 0.0156")


def test_a_grown_leaf_gives_its_rows_and_the_rate_of_the_event():
    table = pl.DataFrame({"plan": ["free"] * 40 + ["pro"] * 120, "left": ["yes"] * 40 + ["no"] * 120})
    model = sapwood.fit(table, "left", depth=1)
    scene = scene_of(model)
    rates = {scene.label(slot): said(scene, slot)["rate"] for slot in (1, 2)}
    assert rates == {"free": "100% yes", "pro": "0% yes"}
    assert said(scene, 0)["samples"] == "120 rows"  # a quarter are held out
    named = scene_of(sapwood.Model(name_leaf(model.ensemble, Place(0, 1), "Leavers")))
    assert said(named, 1)["name"] == "Leavers"


def test_an_export_cuts_no_condition_short():
    model, names = regions(12)
    scene = scene_of(model).in_full()
    written = " ".join(scene.parts(slot)[-1].text.replace("\n", " ") for slot in (1, 2))
    assert all(f"“{name}”" in written for name in names)


def test_an_edge_is_found_along_its_course(app):
    scene = app.window.canvas.scene
    for slot in range(1, 5):
        assert scene.edge_at(scene.layout.x[slot], scene.layout.y[slot] - 2) == slot
    assert scene.edge_at(-50, scene.layout.y[1] - 2) is None


def test_new_cards_glide_out_of_their_parent(app):
    canvas = app.window.canvas
    app.click_node(4)
    app.do("split")
    canvas.glide.stop()
    canvas.glide.start()  # from its beginning, however long the split took
    drawn = canvas.glide.layout(canvas.scene)
    assert drawn.y[5] == pytest.approx(drawn.y[4])
    canvas.glide.setCurrentTime(canvas.glide.duration())
    assert canvas.glide.layout(canvas.scene) is canvas.scene.layout


def test_the_legend_and_the_held_out_box_name_classes_as_the_cards_do(start):
    table = pl.DataFrame({"age": range(200), "Survived": [int(age < 60) for age in range(200)]})
    app = start(sapwood.fit(table, "Survived"))
    app.click_node(0)
    app.open_tab("Calculation")
    assert "not Survived" in app.widget("Class colours").toolTip()
    assert [line[0] for line in app.widget("side_by_side").lines[2:4]] == ["not Survived", "Survived"]


def test_a_small_tree_grows_with_a_large_window(app):
    app.window.resize(1920, 1080)
    app.settle()
    canvas = app.window.canvas
    assert canvas.scene.layout.height * canvas.view.zoom > 0.65 * canvas.height()


def test_a_label_across_its_edge_stands_on_an_outlined_tag():
    graph = nx.balanced_tree(3, 1, nx.DiGraph)
    for node in graph:
        graph.nodes[node].update({"counts": [node, 3]} if node else {"feature": "F"})
    scene = scene_of(sapwood.load(graph))
    label = scene.parts(2)[-1]
    surface = Mock()
    draw_card(surface, scene, 2, 0, 0, LIGHT, False, False)
    _, top, _, _, paper, _, outline, _ = surface.box.call_args.args
    assert (top, paper) == (label.box.y, LIGHT.panel)
    assert outline not in ("", LIGHT.panel, LIGHT.ground)


def test_the_chart_says_one_thing_under_its_bars(app):
    assert (
        app.window.chart.footer.text()
        == "Each segment of a bar is one split: click it to find it in the tree."
    )


def test_a_card_says_when_its_rate_is_by_weight():
    X, y = np.arange(100.0)[:, None], ["bad"] * 10 + ["good"] * 90
    fitted_tree = DecisionTreeClassifier(class_weight="balanced").fit(X, y)
    root = said(scene_of(sapwood.load(fitted_tree).with_event("bad")), 0)
    assert root["rate"] == "50% bad"
    assert root["samples"] in ("100 weighted rows", "100 wtd. rows")  # whichever the font leaves room for


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_bootstrap_alone_is_not_called_weighting(class_weight):
    X, y = np.arange(100.0)[:, None], ["bad"] * 10 + ["good"] * 90
    forest = RandomForestClassifier(3, class_weight=class_weight, random_state=0).fit(X, y)
    rows = forest.estimators_[0].tree_.n_node_samples[0]
    size = said(scene_of(sapwood.load(forest)), 0)["samples"]
    assert (size == f"{rows} rows") == (class_weight is None)
