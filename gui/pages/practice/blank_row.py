"""One step to fill in. Once answered, it reads as the inspector's line does."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from sapwood.gui.inspector.typesetting import Typesetting
from sapwood.gui.pages.practice.math_line import MathLine
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.controls import button, column, label, restyle, row, say
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import SMALL_BOLD
from sapwood.model.common.errors import SapwoodError
from sapwood.model.compute.expressions import Number
from sapwood.model.teaching.practice.arithmetic import MOST_LETTERS
from sapwood.model.teaching.practice.exercises import Blank
from sapwood.model.teaching.practice.marking import comes_to, mark


class BlankRow(QWidget):
    finished = Signal()
    activated = Signal()

    def __init__(
        self,
        blank: Blank,
        number: int,
        answers: dict[float, float],
        typesetting: Typesetting,
        view_options: ViewOptions,
    ) -> None:
        super().__init__()
        self.blank = blank
        self.done = False
        self.revealed = False
        self._number = number
        self._answers = answers
        self._view_options = view_options
        self.entry = QLineEdit()
        self.entry.setAccessibleName(blank.prompt)
        self.entry.setMaxLength(MOST_LETTERS + 1)  # one more, so that a longer paste is refused and not cut
        self.entry.setMinimumWidth(110)
        self.entry.editingFinished.connect(self._check)
        self.entry.textEdited.connect(self._preview)
        self.entry.installEventFilter(self)
        self.value = label("", "muted")
        self.value.hide()
        self._status = label("", "good")
        self.feedback = label("", "problem", wraps=True)
        self.given = label("", "muted", wraps=True)
        self.given.hide()
        self.feedback.hide()
        self._reveal = button("Reveal", self.reveal, f"Reveal {blank.prompt}")
        self._reveal.setProperty("role", "quiet")
        self.line = MathLine(blank.asked, typesetting, view_options)
        self._hint = label(f"That is {blank.step.why}.", "muted", wraps=True)
        heading = row(label(blank.title, "strong", wraps=True), self._status, self._reveal, stretch=0)
        asked = row(self.line, self.entry, self.value, stretch=1)
        self.setLayout(
            column(heading, self._hint, asked, self.feedback, self.given, margins=(30, 5, 0, 6), spacing=2)
        )
        self._hint.setVisible(
            blank.step.key == "ensemble" or (blank.step.key == "raw" and blank.line is blank.step.lines[0])
        )
        if blank.is_given:
            self.done = True
            self.entry.setText(Number(blank.line.result).written().text)
            self._close("given", "muted")

    @property
    def controls(self) -> tuple[QWidget, ...]:
        """In the order that Tab visits them."""
        return (self.entry, self._reveal)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self.activated.emit()
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.update()
        is_tab = (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() == Qt.Key.Key_Tab
        )
        if is_tab and self.entry.isModified() and self.entry.text().strip():
            self._check()  # as Enter does. A second Tab leaves a wrong answer behind.
            return True
        return False

    def _preview(self, text: str) -> None:
        restyle(self.entry, "")
        say(self.value, comes_to(text))
        self.activated.emit()

    def _check(self) -> None:
        text = self.entry.text()
        if self.done or not text.strip():
            return
        try:
            right, words, value = mark(self.blank, text, self._answers)
        except SapwoodError as error:
            self._refuse(str(error))
            return
        if not right:
            self._refuse(words)
            return
        shown = self.blank.line.pieces[-1].text.lstrip("=≈ ")
        if text.strip() != shown:
            say(self.given, f"You gave {text.strip()} {comes_to(text)}".rstrip())
        self.feedback.setText(words)
        self._finish(value, "Right", "good")

    def _refuse(self, words: str) -> None:
        restyle(self.entry, "invalid")
        say(self.feedback, words)
        self.entry.setModified(False)
        if self.entry.hasFocus():
            self.entry.selectAll()  # so that the next try replaces this one
            self.activated.emit()

    def reveal(self) -> None:
        shown = Number(self.blank.line.result).written()
        self.revealed = True
        self.entry.setText(shown.text)
        say(self.feedback, "")
        self._finish(float(shown.value), "revealed", "muted")

    def _finish(self, value: float, words: str, role: str) -> None:
        self.done = True
        self._answers[self.blank.line.result] = value
        self.finished.emit()  # which moves the focus on, before hiding would scatter it
        self._close(words, role)

    def _close(self, words: str, role: str) -> None:
        restyle(self._status, role)
        self._status.setText(words)
        self._status.setMinimumHeight(self._reveal.sizeHint().height())
        for part in (self.entry, self.value, self.feedback, self._reveal, self._hint):
            part.hide()
        self.update()

    def show_answer(self, worked: bool) -> None:
        self.line.show_pieces(self.blank.line.pieces if worked else self.blank.answered)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._view_options.theme
        fill = theme.ground
        ink = theme.muted
        if self.done:
            fill = theme.accent_soft
            ink = theme.accent
        elif self.entry.hasFocus():
            fill = theme.accent
            ink = theme.panel
        with QPainter(self) as painter:
            surface = QtSurface(painter)
            surface.box(0, 0, self.width(), 1, theme.line)
            surface.box(0, 7, 21, 21, fill, 10.5)
            if self.done and not self.revealed and not self.blank.is_given:
                surface.lines([(6, 17.5, 9.8, 21.3), (9, 21.3, 15.5, 13.5)], ink, 1.8)
            else:
                surface.text(10.5, 17.5, str(self._number), SMALL_BOLD, ink, "middle")
