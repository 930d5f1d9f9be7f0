"""The classes and their colours, below the canvas."""

import html

from PySide6.QtCore import QRect, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from sapwood.gui.canvas.export import LEGEND_LINE, draw_legend, legend_places
from sapwood.gui.canvas.parts import Box
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import SMALL, width_of
from sapwood.gui.widgets.drawing.theme import class_colour
from sapwood.model.tree.wording import class_titles

_MOST_LEGEND_LINES = 2


class Legend(QWidget):
    double_clicked = Signal(int)  # on this class

    def __init__(self, canvas: Canvas, view_options: ViewOptions) -> None:
        super().__init__()
        self.setAccessibleName("Class colours")
        self._canvas = canvas
        self._places: list[tuple[float, int, str]] = []
        self._more = ""
        self._view_options = view_options
        canvas.scene_changed.connect(self._arrange)
        view_options.changed.connect(self.update)

    def _arrange(self) -> None:
        scene = self._canvas.scene
        classes = class_titles(scene.ensemble)[:200] if scene.class_shares.shape[1] else []
        self._places = [
            place for place in legend_places(classes, self.width()) if place[1] < _MOST_LEGEND_LINES
        ]
        self._more = ""
        if len(self._places) < len(classes):
            self._places = self._places[: max(1, len(self._places) - 1)]
            self._more = f"+{len(scene.ensemble.classes) - len(self._places):,} more"
        self.setFixedHeight(LEGEND_LINE * (self._places[-1][1] + 1 if self._places else 1))
        entries = (
            f'<span style="color:{class_colour(k)}">■</span> {html.escape(name)}'
            for k, name in enumerate(classes[:40])
        )
        self.setToolTip("<br>".join(entries))
        self.update()

    def entries(self) -> list[Box]:
        """Where each class that shows stands in this widget."""
        return [
            Box(x, line * LEGEND_LINE, width_of(words, SMALL) + 19, LEGEND_LINE)
            for x, line, words in self._places
        ]

    def rect_of(self, position: int) -> QRect:
        """A class that does not show is given the place of the last that does."""
        boxes = self.entries() or [Box(0, 0, 100, LEGEND_LINE)]
        return QRectF(*boxes[min(position, len(boxes) - 1)]).toRect()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        for position, box in enumerate(self.entries()):
            if box.contains(event.position().x(), event.position().y()):
                self.double_clicked.emit(position)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            surface = QtSurface(painter)
            theme = self._view_options.theme
            draw_legend(surface, self._places, theme)
            surface.text(
                self.width() - 12, self.height() - LEGEND_LINE / 2, self._more, SMALL, theme.muted, "end"
            )
