"""The widget that shows a working. It typesets between events, so a drag never waits for it."""

import time
from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from sapwood.gui.inspector.formulas import keep_typeset, ready_formula, typesetter
from sapwood.gui.inspector.working_layout import StepLayout, lay_out_steps
from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.model.teaching.working.steps import Step

_SLICE = 0.008  # seconds of typesetting at a stretch
_REST = 90  # milliseconds without a change before a drag's numbers are typeset


class WorkingView(QWidget):
    _typesetter_loaded = False

    def __init__(self, document: Document, view_options: ViewOptions, jobs: Jobs) -> None:
        super().__init__()
        self._document = document
        self._view_options = view_options
        self._jobs = jobs
        self.setAccessibleName("Working")
        self._steps: Sequence[Step] = ()
        self._layouts: list[StepLayout] = []
        self._zoom = 1.0
        self._missing: list[str] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._typeset_some)

    @property
    def settled(self) -> bool:
        return not self._missing or self.visibleRegion().isEmpty()

    def show_steps(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self.setAccessibleDescription(
            " ".join(f"{s.title}: {'; '.join(line.text for line in s.lines)}." for s in steps)
        )
        self._arrange()

    def set_zoom(self, zoom: float) -> None:
        self._zoom = zoom
        self._arrange()

    def _arrange(self) -> None:
        theme = self._view_options.theme
        self._layouts = lay_out_steps(self._steps, self.width() / self._zoom, theme, ready_formula)
        self._missing = [latex for layout in self._layouts for latex in layout.missing][::-1]
        self.setFixedHeight(round(self._zoom * sum(layout.height for layout in self._layouts)))
        self.update()

    def _loaded(self, _: object) -> None:
        WorkingView._typesetter_loaded = True

    def _typeset_some(self) -> None:
        jobs = self._jobs
        if not self._typesetter_loaded:
            if not jobs.is_running("typesetter"):
                jobs.start("typesetter", "", lambda _: typesetter(), self._loaded, behind_dialogs=True)
            self._timer.start(20)
            return
        deadline = time.perf_counter() + _SLICE
        while self._missing and time.perf_counter() < deadline:
            keep_typeset(self._missing.pop(), self._view_options.theme.text)
        if self._missing:
            self._timer.start(0)
        else:
            self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._missing:
            self._timer.start(_REST if self._document.dragging else 0)
        with QPainter(self) as painter:
            surface = QtSurface(painter)
            y = 0.0
            for layout in self._layouts:
                height = layout.height * self._zoom
                if y <= event.rect().bottom() and y + height >= event.rect().top():
                    with surface.moved(0, y, self._zoom):
                        layout.draw(surface)
                y += height
