"""A segment for each task, which fills as its blanks are answered."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.theme import mix


class ProgressStrip(QWidget):
    chosen = Signal(int)

    def __init__(self, view_options: ViewOptions) -> None:
        super().__init__()
        self._view_options = view_options
        self.done: Sequence[float] = ()
        self._current = 0
        self.setAccessibleName("Progress")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(16)

    def show_tasks(self, done: Sequence[float], current: int) -> None:
        """`done` holds the answered share of each task."""
        self.done = done
        self._current = current
        self.setAccessibleDescription(f"{done.count(1.0):,} of {len(done):,} tasks done")
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit(int(event.position().x() / self.width() * len(self.done)))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._view_options.theme
        pitch = self.width() / max(1, len(self.done))
        length = pitch - min(4, pitch / 4)
        with QPainter(self) as painter:
            surface = QtSurface(painter)
            surface.box(0, 0, self.width(), self.height(), theme.panel)
            for position, share in enumerate(self.done):
                track = mix(theme.bar, theme.panel, 0.4) if position == self._current else theme.line
                surface.box(position * pitch, 5, length, 6, track, 3)
                if share:
                    surface.box(position * pitch, 5, length * share, 6, theme.accent, 3)
