"""A few words beside what is being edited: what it is, what followed from it, or why it was refused."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import SMALL, width_of, wrap

_WIDEST = 280
_LINE = 17
_PADDING = 8


class Note(QWidget):
    def __init__(self, view_options: ViewOptions, parent: QWidget) -> None:
        super().__init__(parent)
        self._view_options = view_options
        self._lines: list[str] = []
        self.text = ""
        self.is_problem = False
        self.setObjectName("editing_note")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def tell(self, text: str, beside: QRect, is_problem: bool = False) -> None:
        self.text = text
        self.is_problem = is_problem
        self._lines = list(wrap(text, SMALL, _WIDEST))[:8]
        widest = max((width_of(line, SMALL) for line in self._lines), default=0)
        self.resize(round(widest) + 2 * _PADDING + 2, _LINE * len(self._lines) + _PADDING)
        self.stand_beside(beside)
        self.setVisible(bool(text))
        self.raise_()
        self.update()

    def stand_beside(self, other: QRect) -> None:
        """Below it, or above where there is no room."""
        host = self.parentWidget()
        assert host
        x = min(other.center().x() - self.width() // 2, host.width() - self.width() - 2)
        y = other.bottom() + 5
        if y + self.height() > host.height():
            y = other.top() - self.height() - 4
        self.move(max(2, x), max(0, y))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._view_options.theme
        ink, ground = (theme.warning, theme.warning_soft) if self.is_problem else (theme.panel, theme.text)
        with QPainter(self) as painter:
            surface = QtSurface(painter)
            outline = ink if self.is_problem else ""
            surface.box(0.5, 0.5, self.width() - 1, self.height() - 1, ground, 6, outline)
            for number, line in enumerate(self._lines):
                surface.text(_PADDING, _PADDING / 2 + (number + 0.5) * _LINE, line, SMALL, ink)
