"""The working of the selected node for a lecture: large, and one step at a time."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QScrollArea, QSizePolicy, QWidget

from sapwood.gui.inspector.working_view import WorkingView
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, button, column, holder, label, row
from sapwood.model.common.arrays import Ints
from sapwood.model.teaching.lecture import reached, stated_by
from sapwood.model.teaching.practice.solved import Solved
from sapwood.model.teaching.working.steps import Step, Working

_Key = Qt.Key
_ONWARD = (_Key.Key_Space, _Key.Key_Right, _Key.Key_Down, _Key.Key_PageDown, _Key.Key_Return, _Key.Key_Enter)
_BACK = (_Key.Key_Left, _Key.Key_Up, _Key.Key_PageUp, _Key.Key_Backspace)
_LINE_WIDTH = 420  # the working is laid out this wide, and enlarged to fill the panel


class Slides(LivePanel):
    left = Signal()

    def __init__(self, workspace: Workspace, working: Callable[[], Working]) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._measures = workspace.measures
        self._working = working
        self._reached: Solved | None = None
        self._subject: object = None
        self._steps = 0
        self.revealed = 0
        self.setObjectName("slides")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setAccessibleName("Steps of the presentation")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.heading = label("", "slide_title", wraps=True)
        self._subtitle = label("", "slide_text", wraps=True)
        self._progress = OneLine()
        self.view = WorkingView(workspace.document, workspace.view_options, workspace.jobs)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setWidget(holder(column(self.view, None)))
        self._scroller.verticalScrollBar().rangeChanged.connect(self._show_last_step)
        buttons = button("‹ Back", self.back), button("Next ›", self.onward), button("Leave", self.left.emit)
        others: tuple[QWidget, ...] = (self._scroller, *buttons)
        for each in others:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        parts = self.heading, self._subtitle, self._scroller, row(self._progress, *buttons, stretch=0)
        self.setLayout(column(*parts, margins=(24, 18, 18, 8), stretch=2))
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow_focus)

    @property
    def is_complete(self) -> bool:
        return self.revealed == self._steps

    def start_over(self) -> None:
        self._subject = None
        self._reached = None
        self._view_options.present_up_to(None)

    def refresh(self) -> None:
        if self._selection.node is None and self._selection.bar is None:
            self._selection.select_node(0)
            return
        working = self._working()
        if self._subject != self._selection.bookmark:
            self._subject = self._selection.bookmark
            self.revealed = 0
        self._steps = len(working.steps)
        self.revealed = min(self.revealed, self._steps)
        self.heading.setText(working.title[:200])
        self._subtitle.setText(working.subtitle)
        self.view.show_steps(working.steps[: self.revealed])
        self._progress.setText(f"Step {self.revealed} of {self._steps} · Space goes on · Esc leaves")
        self._hold_back(working.steps[: self.revealed])
        self._follow_focus()

    def _hold_back(self, steps: Sequence[Step]) -> None:
        node = self._selection.node
        if node is None:
            self._reached = None
        elif self._selection.tree.shape.is_split[node]:
            self._reached = reached(self._measures.attribution, node, steps)
        elif self._reached:  # a look at a leaf keeps the lecture's place
            self._reached |= stated_by(node, steps)
        self._view_options.present_up_to(self._reached)

    def _follow_focus(self) -> None:
        QTimer.singleShot(0, self, self._take_keys)

    def _take_keys(self) -> None:
        """A click on a card must not silence the clicker. Only typing keeps the keys."""
        if self.isVisible() and not isinstance(self.window().focusWidget(), QLineEdit):
            self.setFocus()

    def onward(self) -> None:
        if not self.is_complete:
            self.revealed += 1
        elif len(later := self._splits()[self._splits() > (self._selection.node or 0)]):
            self._selection.select_node(int(later[0]))
        self.refresh()

    def back(self) -> None:
        if self.revealed:
            self.revealed -= 1
        elif len(earlier := self._splits()[self._splits() < (self._selection.node or 0)]):
            self._selection.select_node(int(earlier[-1]))
            self.revealed = self._steps
        self.refresh()

    def _splits(self) -> Ints:
        return self._selection.tree.shape.splits

    def _show_last_step(self, _: int, end: int) -> None:
        self._scroller.verticalScrollBar().setValue(end)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view.set_zoom(max(1, (self.width() - 52) / _LINE_WIDTH))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.onward()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ONWARD:
            self.onward()
        elif event.key() in _BACK:
            self.back()
        else:
            super().keyPressEvent(event)
