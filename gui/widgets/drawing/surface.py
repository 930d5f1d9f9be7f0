"""The few shapes that all pictures are made of, and their drawing with Qt."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from typing import Literal, Protocol

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen

from sapwood.gui.widgets.drawing.text import Style, font, width_of
from sapwood.model.common.arrays import Floats

Align = Literal["start", "middle", "end"]
Curve = tuple[float, float, float]  # x at the top, x at the bottom, and the y where it crosses over
BASELINE = 0.36  # of the font size, below the middle of a line


class Surface(Protocol):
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
    ) -> None: ...

    def text(self, x: float, y: float, text: str, style: Style, colour: str, align: Align = "start") -> None:
        """`y` is the middle of the line."""

    def lines(self, ends: Sequence[Sequence[float]], colour: str, thickness: float = 1) -> None:
        """Separate straight lines, each x1, y1, x2, y2."""

    def ribbon(self, top: float, bottom: float, left: Curve, right: Curve, fill: str) -> None: ...

    def dots(self, x: Floats, y: Floats, radius: float, fill: str) -> None: ...

    def moved(self, x: float, y: float, scale: float = 1) -> AbstractContextManager[None]: ...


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
