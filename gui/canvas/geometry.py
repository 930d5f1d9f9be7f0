"""Where the cards and their fields are on the canvas."""

from PySide6.QtCore import QPointF, QRectF

from sapwood.gui.canvas.entries import Kind
from sapwood.gui.canvas.painting import SMALL_CARDS
from sapwood.gui.canvas.parts import LINE, Box, Part
from sapwood.gui.canvas.view import Canvas

KIND_OF_PART = {
    "branch": Kind.BRANCH,
    "threshold": Kind.BRANCH,
    "feature": Kind.FEATURE,
    "name": Kind.NAME,
    "count": Kind.COUNT,
    "values": Kind.VALUES,
    "samples": Kind.SAMPLES,
    "mean": Kind.MEAN,
    "variance": Kind.IMPURITY,
    "impurity": Kind.IMPURITY,
    "decrease": Kind.DECREASE,
}


def on_screen(canvas: Canvas, box: Box) -> QRectF:
    return QRectF(*canvas.view.to_screen(box))


def card_rect(canvas: Canvas, node: int) -> QRectF:
    layout = canvas.scene.layout
    return on_screen(canvas, layout.box(layout.slot_of(node)))


def part_rect(canvas: Canvas, node: int, kind: Kind, index: int = 0) -> QRectF:
    """A field that the card has no room to show is typed over its lower part."""
    slot = canvas.scene.layout.slot_of(node)
    for part in canvas.scene.parts(slot):
        if KIND_OF_PART.get(part.kind) is kind and (kind is not Kind.COUNT or part.index == index):
            return on_screen(canvas, part.box)
    x, y, width, height = canvas.scene.layout.box(slot)
    tops = {Kind.BRANCH: y - LINE - 6, Kind.NAME: y + 4, Kind.FEATURE: y + 4}
    return on_screen(canvas, Box(x + 6, tops.get(kind, y + height - LINE - 4), width - 12, LINE))


def part_at(canvas: Canvas, point: QPointF) -> tuple[int, Part] | None:
    """The node and the part of it under a point."""
    if canvas.view.zoom < SMALL_CARDS:
        return None
    found = canvas.scene.part_at(*canvas.view.to_layout(point.x(), point.y()))
    return None if found is None else (canvas.scene.layout.nodes.item(found[0]), found[1])


def node_at(canvas: Canvas, point: QPointF) -> int | None:
    """The node whose card or label is under a point."""
    slot = canvas.slot_at(point)
    if slot is not None:
        return canvas.scene.layout.nodes.item(slot)
    found = part_at(canvas, point)
    return None if found is None else found[0]


def edge_at(canvas: Canvas, point: QPointF) -> int | None:
    """The node that the edge under a point leads to."""
    if canvas.view.zoom < SMALL_CARDS:
        return None
    slot = canvas.scene.edge_at(*canvas.view.to_layout(point.x(), point.y()))
    return None if slot is None else canvas.scene.layout.nodes.item(slot)
