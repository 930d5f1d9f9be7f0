"""The widget around a matplotlib plot, which is drawn off the interface thread."""

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sapwood.gui.plots.figure_picture import figure_image, figure_picture
from sapwood.gui.plots.plot import Plot
from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import draw_notice
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import tooltip

_RESIZE_PAUSE = 80  # ms


class FigureView(QWidget):
    """Shows a plot, or a notice. While it is resized, the last image is stretched."""

    def __init__(self, workspace: Workspace, name: str, accessible_name: str) -> None:
        super().__init__()
        self._view_options = workspace.view_options
        self.setObjectName(name)
        self.setAccessibleName(accessible_name)
        self.setMinimumSize(240, 160)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.plot: Plot | None = None
        self.image: QImage | None = None
        self._notice = ""
        self._jobs = workspace.jobs
        self._has_drawn = False
        self._drawn: Live[QImage] = Live(
            workspace.document, workspace.jobs, "Drawing", self._draw, quiet=True
        )
        self._resized = QTimer(self, singleShot=True, interval=_RESIZE_PAUSE)
        self._resized.timeout.connect(self._draw)
        self._view_options.changed.connect(self._draw)

    def show_plot(self, plot: Plot | None, notice: str = "") -> None:
        if plot != self.plot:
            self.image = None
        self.plot = plot
        self._notice = notice
        self.setAccessibleDescription(plot.caption if plot else notice)
        self.setToolTip(tooltip(plot.caption) if plot else "")
        self._draw()

    def picture(self) -> Picture | None:
        """For the export dialog and the clipboard."""
        return figure_picture(self.plot) if self.plot else None

    def _draw(self) -> None:
        if self.plot is None or not self.isVisible():
            self._drawn.pause()
        else:
            if not self._has_drawn:
                self._has_drawn = True
                self._jobs.give_way()
            asked = (
                self.plot,
                self._view_options.theme,
                self.width(),
                self.height(),
                self.devicePixelRatioF(),
            )
            self.image = self._drawn.get(asked, lambda _: figure_image(*asked)) or self.image
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.image is None:
            self._draw()
        else:
            self._resized.start()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._draw()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image is not None:
                painter.drawImage(self.rect(), self.image)
            else:
                notice = self._drawn.note if self.plot else self._notice
                draw_notice(QtSurface(painter), self, notice, self._view_options.theme)
