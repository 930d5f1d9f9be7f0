"""What the canvas puts on the screen, read back from its pixels."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage

from sapwood.gui.canvas.scene import WIDEST_EDGE
from sapwood.gui.widgets.drawing.theme import LIGHT

BLUE, ORANGE = "#0072b2", "#e69f00"
EDGES = [(0, 1), (1, 2), (1, 3), (0, 4)]  # of the two-levels example


def colours_across(canvas, middle, width):
    """The colours of a row of pixels."""
    image = canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    columns = range(round(middle.x() - width / 2), round(middle.x() + width / 2))
    return [image.pixelColor(x, round(middle.y())).name() for x in columns]


def top_of(canvas, node):
    layout, view = canvas.scene.layout, canvas.view
    return QPointF(canvas.position_of(node).x(), layout.y[layout.slot_of(node)] * view.zoom_y + view.top)


def test_every_card_is_painted_with_its_title_and_its_class_shares(app):
    canvas = app.window.canvas
    zoom, tree = canvas.view.zoom, canvas.scene.tree
    for node, counts in enumerate(tree.counts):
        top, width = top_of(canvas, node), (canvas.scene.layout.widths[node] - 16) * zoom
        assert set(colours_across(canvas, top + QPointF(0, 2.5 * zoom), width)) == {LIGHT.panel}
        assert len(set(colours_across(canvas, top + QPointF(0, 13 * zoom), width))) > 2
        box = canvas.view.to_screen(next(p.box for p in canvas.scene.parts(node) if p.kind == "bar"))
        bar = colours_across(canvas, QPointF(top.x(), box.y + box.height / 2), width)
        painted = np.array([bar.count(BLUE), bar.count(ORANGE)])
        assert painted / painted.sum() == pytest.approx(counts / counts.sum(), abs=0.03)


def test_every_edge_reaches_its_card_as_wide_as_its_share_of_the_samples(app):
    canvas = app.window.canvas
    zoom, tree = canvas.view.zoom, canvas.scene.tree
    for parent, child in EDGES:
        gap = canvas.scene.layout.sizes.gap * zoom
        leaving = QPointF(top_of(canvas, parent).x(), top_of(canvas, child).y() - gap + 3)
        assert LIGHT.ground not in colours_across(canvas, leaving, 4)
        arriving = colours_across(
            canvas,
            top_of(canvas, child) - QPointF(0, 2),
            (WIDEST_EDGE * tree.weight[child] / tree.weight[0] + 8) * zoom,
        )
        painted = sum(colour != LIGHT.ground for colour in arriving)
        assert painted == pytest.approx(WIDEST_EDGE * zoom * tree.weight[child] / tree.weight[0], abs=3)


@pytest.mark.parametrize("zoom", [0.5, 0.3])
def test_cards_are_still_painted_from_further_away(app, zoom):
    canvas = app.window.canvas
    canvas.zoom_by(zoom / canvas.view.zoom)
    for node in range(5):
        assert set(colours_across(canvas, canvas.position_of(node), 8)) != {LIGHT.ground}


def test_a_pruned_branch_leaves_the_screen(app):
    canvas = app.window.canvas
    app.click_node(1)
    canvas.pan_by(1, 0)  # a view that the user has moved stays put
    app.do("prune")
    canvas.glide.stop()
    below_the_leaves = top_of(canvas, 1) + QPointF(
        0, (canvas.scene.layout.sizes.level + 6) * canvas.view.zoom
    )
    assert set(colours_across(canvas, below_the_leaves, 200)) == {LIGHT.ground}
