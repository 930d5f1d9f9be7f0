"""The Tree page: the canvas, the chart below it, and the side panel."""

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from sapwood.gui.canvas.painting import LARGEST_FIT
from sapwood.gui.canvas.panel import CanvasPanel
from sapwood.gui.chart.panel import ChartPanel
from sapwood.gui.pages.tree.side_panel import Inspector
from sapwood.gui.pages.tree.slides import Slides
from sapwood.gui.state.growth import Growth
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import row
from sapwood.gui.widgets.settings import settings

_CHART_SHARE = 0.265  # the most of the page's height that the chart takes unasked
_SIDE_WIDTH, _WIDE_SIDE_WIDTH, _WIDE_PAGE = 416, 500, 1700
_SLIDES_PERCENT, _LECTURE_ZOOM = 42, 1.5
_LECTURE_FIT = 2.5


def _splitter(orientation: Qt.Orientation, growing: QWidget, steady: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    splitter.addWidget(growing)
    splitter.addWidget(steady)
    splitter.setStretchFactor(0, 1)
    splitter.setStretchFactor(1, 0)
    return splitter


class TreePage(QWidget):
    presentation_left = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._document = workspace.document
        self.slides: Slides | None = None
        self.growth = Growth(workspace)
        self.canvas_panel = CanvasPanel(workspace)
        self.chart = ChartPanel(workspace)
        self.inspector = Inspector(workspace, self.growth)
        self._down = _splitter(Qt.Orientation.Vertical, self.canvas_panel, self.chart)
        self._across = _splitter(Qt.Orientation.Horizontal, self._down, self.inspector)
        self._row = row(self._across, spacing=0)
        self.setLayout(self._row)
        self.setFocusProxy(self.canvas_panel.canvas)
        self._chart_is_dragged = False
        stored = settings().value("layout/side_panel")
        self._side_is_dragged = isinstance(stored, QByteArray) and self._across.restoreState(stored)
        self._down.splitterMoved.connect(self._keep_chart_height)
        self._across.splitterMoved.connect(self._keep_side_width)
        self._document.opened.connect(self._start_over)
        self.chart.refreshed.connect(self._share_height)

    def present(self, on: bool) -> None:
        """Put the steps of a lecture in the side panel's place, or take them away."""
        if self.slides is None:
            self.slides = Slides(self._workspace, self.inspector.calculation.current_working)
            self.slides.left.connect(self.presentation_left)
            self._row.addWidget(self.slides, _SLIDES_PERCENT)
            self._row.setStretch(0, 100 - _SLIDES_PERCENT)
        self.slides.hide()  # so that it does not follow its own fresh start
        self.slides.start_over()
        self.inspector.setVisible(not on)
        self.slides.setVisible(on)
        self.canvas_panel.finder.setVisible(not on)
        self.canvas_panel.canvas.largest_fit = _LECTURE_FIT if on else LARGEST_FIT
        self.chart.enlarge(_LECTURE_ZOOM if on else 1)
        self._share_height()
        if not on:
            self.setFocus()
        QTimer.singleShot(0, self, self.canvas_panel.canvas.fit)

    def remember_layout(self) -> None:
        if self._side_is_dragged:
            settings().setValue("layout/side_panel", self._across.saveState())

    def _keep_chart_height(self) -> None:
        self._chart_is_dragged = True

    def _keep_side_width(self) -> None:
        self._side_is_dragged = True

    def _start_over(self) -> None:
        self._chart_is_dragged = False
        self._share_height()

    def _share_height(self) -> None:
        """Not during a drag, which would move the tree under the pointer."""
        if not self._chart_is_dragged and not self._document.dragging:
            height = self.chart.height_within(round(self.height() * _CHART_SHARE))
            self._down.setSizes([self.height() - height - 1, height])

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._side_is_dragged:
            side = _WIDE_SIDE_WIDTH if self.width() > _WIDE_PAGE else _SIDE_WIDTH
            self._across.setSizes([self.width() - side - 1, side])
        self._share_height()
