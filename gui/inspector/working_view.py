"""The widget that shows a working. It typesets between events, so a drag never waits for it."""

from collections.abc import Sequence

from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from sapwood.gui.inspector.typesetting import Typesetting
from sapwood.gui.inspector.working_layout import StepLayout, lay_out_steps
from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.model.teaching.working.steps import Step

_REST = 90  # milliseconds without a change before a drag's numbers are typeset


class WorkingView(QWidget):
    def __init__(self, document: Document, view_options: ViewOptions, jobs: Jobs) -> None:
        super().__init__()
        self._document = document
        self._view_options = view_options
        self.setAccessibleName("Working")
        self._steps: Sequence[Step] = ()
        self._layouts: list[StepLayout] = []
        self._zoom = 1.0
        self._typesetting = Typesetting(jobs, self)
        self._typesetting.caught_up.connect(self._arrange)

    @property
    def settled(self) -> bool:
        return self._typesetting.settled or self.visibleRegion().isEmpty()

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
        self._typesetting.forget()
        self._layouts = lay_out_steps(
            self._steps, self.width() / self._zoom, theme, self._typesetting.formula
        )
        self.setFixedHeight(round(self._zoom * sum(layout.height for layout in self._layouts)))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._typesetting.start(_REST if self._document.dragging else 0)
        with QPainter(self) as painter:
            surface = QtSurface(painter)
            y = 0.0
            for layout in self._layouts:
                height = layout.height * self._zoom
                if y <= event.rect().bottom() and y + height >= event.rect().top():
                    with surface.moved(0, y, self._zoom):
                        layout.draw(surface)
                y += height
