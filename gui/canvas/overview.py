"""A small map of the whole tree, shown while part of it is out of view."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from sapwood.gui.canvas.painting import SMALL_CARDS, Viewport, draw_tree, fitted
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface


class Overview(QWidget):
    def __init__(self, canvas: Canvas, view_options: ViewOptions) -> None:
        super().__init__(canvas)
        self.setObjectName("overview")
        self.setAccessibleName("Overview map")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.resize(180, 104)
        self._canvas = canvas
        self._view_options = view_options
        self._drawn: tuple[object, object, QPixmap] | None = None
        canvas.view_changed.connect(self._follow)
        self._follow()

    def _view(self) -> Viewport:
        return fitted(self._canvas.scene.layout, self.width(), self.height(), 6, largest=SMALL_CARDS * 0.9)

    def _follow(self) -> None:
        view = self._canvas.view
        layout = self._canvas.scene.layout
        whole = QRectF(view.left, view.top, layout.width * view.zoom, layout.height * view.zoom_y)
        self.setVisible(not QRectF(-2, -2, view.width + 4, view.height + 4).contains(whole))
        self.move(self._canvas.width() - self.width() - 10, 8)
        self.update()

    def _map(self) -> QPixmap:
        scene = self._canvas.scene
        theme = self._view_options.theme
        if self._drawn is None or self._drawn[:2] != (scene, theme):
            pixmap = QPixmap(self.size() * self.devicePixelRatioF())
            pixmap.setDevicePixelRatio(self.devicePixelRatioF())
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                surface = QtSurface(painter)
                surface.box(0.5, 0.5, self.width() - 1, self.height() - 1, theme.panel, 6, theme.line)
                draw_tree(surface, scene, self._view(), theme)
            self._drawn = (scene, theme, pixmap)
        return self._drawn[2]

    def paintEvent(self, event: QPaintEvent) -> None:
        small = self._view()
        large = self._canvas.view
        across, down = small.zoom / large.zoom, small.zoom_y / large.zoom_y
        seen = QRectF(
            small.left - large.left * across,
            small.top - large.top * down,
            large.width * across,
            large.height * down,
        )
        seen = seen.adjusted(-1, -1, 1, 1) & QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._map())
            QtSurface(painter).box(
                seen.x(), seen.y(), seen.width(), seen.height(), "", 2, self._view_options.theme.accent, 1.5
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        view = self._view()
        point = event.position()
        self._canvas.centre_on((point.x() - view.left) / view.zoom, (point.y() - view.top) / view.zoom_y)

    mouseMoveEvent = mousePressEvent

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()
