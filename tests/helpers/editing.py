"""Typing into the tree, through the model alone or on the canvas."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton

from sapwood.gui.canvas.geometry import part_rect
from sapwood.model.tree.edits.filling import Blanks, fill_in
from sapwood.model.tree.edits.quantities import Count, TargetValues

LEFT = Qt.MouseButton.LeftButton


def set_count(ensemble, place, class_index, count):
    return fill_in(ensemble, place, Count(class_index), float(count), Blanks()).ensemble


def set_values(ensemble, place, values):
    return fill_in(ensemble, place, TargetValues(), tuple(map(float, values)), Blanks()).ensemble


def press(app, key, modifier=Qt.KeyboardModifier.ControlModifier):
    app.qtbot.keyClick(app.window.focusWidget(), key, modifier)
    app.settle()


def double_click(app, node, kind, index=0):
    canvas = app.window.canvas
    point = part_rect(canvas, node, kind, index).center().toPoint()
    app.qtbot.mouseClick(canvas, LEFT, pos=point)
    app.qtbot.mouseDClick(canvas, LEFT, pos=point)
    app.settle()


def retype(app, node, kind, text, index=0):
    double_click(app, node, kind, index)
    app.keys(text, Qt.Key.Key_Return)


def handles(app, node):
    """The round buttons that hovering over the node shows on it, by name."""
    canvas = app.window.canvas
    middle = canvas.position_of(node).toPoint()
    for point in (middle + QPoint(1, 0), middle):
        app.qtbot.mouseMove(canvas, point)
    reach = canvas.view.to_screen(canvas.scene.layout.box(canvas.scene.layout.slot_of(node)))
    return {
        each.accessibleName(): each
        for each in canvas.findChildren(QAbstractButton)
        if each.isVisible() and reach.contains(each.geometry().center().x(), each.geometry().center().y(), 7)
    }


def click_handle(app, node, name):
    app.qtbot.mouseClick(handles(app, node)[name], LEFT)
    app.settle()
