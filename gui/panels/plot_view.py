"""The widget around any chart that is drawn whole."""

from PySide6.QtCore import QEvent, QPointF
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.controls import draw_notice
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.gui.widgets.drawing.theme import Theme


class PlotView(QWidget):
    """Shows a picture's body at the widget's size, or a notice. Subclasses can draw more and take clicks."""

    def __init__(self, view_options: ViewOptions, name: str, accessible_name: str) -> None:
        super().__init__()
        self._view_options = view_options
        self.setObjectName(name)
        self.setAccessibleName(accessible_name)
        self.setMinimumSize(160, 80)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.notice = ""
        self._picture: Picture | None = None
        view_options.changed.connect(self.update)

    def show_picture(self, picture: Picture | None, notice: str = "") -> None:
        self._picture = picture
        self.notice = notice
        self.setAccessibleDescription(picture.caption if picture else notice)
        self.update()

    def picture(self) -> Picture | None:
        return self._picture

    def draw(self, surface: Surface, theme: Theme) -> None:
        if self._picture:
            self._picture.draw_body(surface, self.width(), self.height(), theme)
        else:
            draw_notice(surface, self, self.notice, theme)

    def words_at(self, point: QPointF) -> str:
        return self.accessibleDescription()

    def pressed(self, point: QPointF) -> None:
        """A click. Most charts have no use for it."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(QtSurface(painter), self._view_options.theme)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed(event.position())

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or event.type() != QEvent.Type.ToolTip:
            return super().event(event)
        words = self.words_at(QPointF(event.pos()))
        QToolTip.showText(event.globalPos(), tooltip(words) if words else "", self)
        return True
