"""The shapes, drawn with Qt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen

from sapwood.gui.widgets.drawing.qt_text import font
from sapwood.gui.widgets.drawing.surface import BASELINE, Align, Curve
from sapwood.gui.widgets.drawing.text import Style, width_of
from sapwood.model.common.arrays import Floats


@lru_cache(maxsize=4096)
def _brush(colour: str) -> QBrush:
    return QBrush(QColor(colour)) if colour else QBrush()


@lru_cache(maxsize=4096)
def _pen(colour: str, thickness: float = 1, rounded: bool = False) -> QPen:
    if not colour:
        return QPen(Qt.PenStyle.NoPen)
    cap = Qt.PenCapStyle.RoundCap if rounded else Qt.PenCapStyle.FlatCap
    return QPen(_brush(colour), thickness, Qt.PenStyle.SolidLine, cap)


class QtSurface:
    """For the screen, PNG and PDF."""

    def __init__(self, painter: QPainter) -> None:
        self.painter = painter
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str,
        radius: float = 0,
        outline: str = "",
        thickness: float = 1,
    ) -> None:
        if not radius and not outline:
            self.painter.fillRect(QRectF(x, y, width, height), _brush(fill))
            return
        self.painter.setPen(_pen(outline, thickness))
        self.painter.setBrush(_brush(fill))
        self.painter.drawRoundedRect(QRectF(x, y, width, height), radius, radius)

    def text(self, x: float, y: float, text: str, style: Style, colour: str, align: Align = "start") -> None:
        if align != "start":
            x -= width_of(text, style) / (2 if align == "middle" else 1)
        self.painter.setFont(font(style))
        self.painter.setPen(_pen(colour))
        self.painter.drawText(QPointF(x, y + style.size * BASELINE), text)

    def lines(self, ends: Sequence[Sequence[float]], colour: str, thickness: float = 1) -> None:
        if len(ends):
            self.painter.setPen(_pen(colour, thickness))
            self.painter.drawLines([QLineF(*line) for line in ends])

    def ribbon(self, top: float, bottom: float, left: Curve, right: Curve, fill: str) -> None:
        path = QPainterPath(QPointF(left[0], top))
        path.cubicTo(left[0], left[2], left[1], left[2], left[1], bottom)
        path.lineTo(right[1], bottom)
        path.cubicTo(right[1], right[2], right[0], right[2], right[0], top)
        self.painter.fillPath(path, _brush(fill))

    def dots(self, x: Floats, y: Floats, radius: float, fill: str) -> None:
        self.painter.setPen(_pen(fill, 2 * radius, rounded=True))
        across, down = np.ascontiguousarray(x, float), np.ascontiguousarray(y, float)
        self.painter.drawPointsNp(across, down)  # type: ignore[arg-type]

    @contextmanager
    def moved(self, x: float, y: float, scale: float = 1) -> Iterator[None]:
        self.painter.save()
        self.painter.translate(x, y)
        self.painter.scale(scale, scale)
        try:
            yield
        finally:
            self.painter.restore()
