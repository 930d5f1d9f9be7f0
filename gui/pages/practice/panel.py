"""The inspector's page for practice: one task at a time, marked as it is typed."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QRadioButton, QScrollArea, QWidget

from sapwood.gui.inspector.working_view import WorkingView
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import (
    allow,
    button,
    column,
    holder,
    label,
    menu_text,
    push_button,
    restyle,
    row,
    say,
)
from sapwood.gui.widgets.drawing.text import BODY, wrap
from sapwood.model.common.errors import SapwoodError
from sapwood.model.compute.expressions import Number
from sapwood.model.teaching.practice.exercises import (
    Blank,
    Exercise,
    Task,
    blanks_of,
    givens_of,
    place_of,
    working_of,
)
from sapwood.model.teaching.practice.marking import mark

_MOST_BLANKS, _MOST_RECALLED = 40, 16


class BlankRow(QWidget):
    finished = Signal()

    def __init__(self, blank: Blank, answers: dict[float, float]) -> None:
        super().__init__()
        self.blank = blank
        self._answers = answers
        self.done = blank.is_given
        self.entry = QLineEdit(alignment=Qt.AlignmentFlag.AlignCenter)
        self.entry.setAccessibleName(blank.prompt)
        self.entry.setFixedWidth(96)
        self.entry.editingFinished.connect(self._check)
        self.feedback = label("", "muted", wraps=True)
        self.feedback.hide()
        self._reveal = button("Reveal", self.reveal, f"Reveal {blank.prompt}")
        self._reveal.setProperty("role", "quiet")
        words = label(blank.title, wraps=True)
        formula = label("", "muted", wraps=True)
        formula.setTextFormat(Qt.TextFormat.RichText)
        shown = f" = {blank.line.formula.text}" if blank.line.formula and not blank.is_given else ""
        if not shown and blank.step.key in ("raw", "total", "ensemble") and not blank.line.label:
            shown = f": {blank.step.why}"
        formula.setText(re.sub(r"_(\w)", r"<sub>\1</sub>", html.escape(blank.line.symbol.text + shown)))
        asked = row(column(words, formula, spacing=0), self.entry, self._reveal, stretch=0)
        self.setLayout(column(asked, self.feedback, spacing=2))
        if blank.is_given:
            self.entry.setText(Number(blank.line.result).written().text)
            self.entry.setEnabled(False)
            self._reveal.setText("given")
            self._reveal.setEnabled(False)

    def _check(self) -> None:
        if self.done or not self.entry.text().strip():
            return
        try:
            right, words, value = mark(self.blank, self.entry.text(), self._answers)
        except SapwoodError as error:
            right = False
            words = str(error)
            value = 0
        restyle(self.entry, "right" if right else "invalid")
        restyle(self.feedback, "good" if right else "problem")
        say(self.feedback, words)
        if right:
            self._finish(value)
        elif self.entry.hasFocus() or (self._reveal.hasFocus() and not self._reveal.underMouse()):
            self.entry.setFocus()  # after Enter or Tab, the next try replaces this one
            self.entry.selectAll()

    def reveal(self) -> None:
        shown = Number(self.blank.line.result).written()
        self.entry.setText(shown.text)
        restyle(self.entry, "")
        restyle(self.feedback, "muted")
        say(self.feedback, self.blank.line.text)
        self._finish(float(shown.value))

    def _finish(self, value: float) -> None:
        self.done = True
        self._answers[self.blank.line.result] = value
        self.entry.setReadOnly(True)
        self.finished.emit()
        self._reveal.setEnabled(False)


@dataclass
class _Page:
    """A task's controls, which keep what was typed and said while other tasks are on show."""

    body: QWidget
    rows: list[BlankRow]
    chosen: int | None = None  # the answer to a question


class PracticePanel(QScrollArea):
    completed = Signal()

    def __init__(self, workspace: Workspace, leave: Callable[[], object]) -> None:
        super().__init__(widgetResizable=True)
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._measures = workspace.measures
        self.setObjectName("practice")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.exercise: Exercise | None = None
        self.position = 0
        self._moving = False
        self._awaited = ""  # the method that the task wants on the chart
        self._answers: dict[float, float] = {}
        self._finished: set[int] = set()
        self._found: dict[int, str] = {}
        self.rows: list[BlankRow] = []
        self._title = label("", "title", wraps=True)
        self._count = label("", "muted", wraps=True)
        self._say = label("", "note", wraps=True)
        self._givens = label("", "muted", wraps=True)
        self.verdict = label("", "good", wraps=True)
        self._slot = column()
        self._pages: dict[int, _Page] = {}
        self._solution = WorkingView(workspace.document, workspace.view_options, workspace.jobs)
        self._back = push_button("Back", lambda: self.go_to(self.position - 1))
        self._next = push_button("Next", lambda: self.go_to(self.position + 1), True)
        self._next.setAutoDefault(True)  # Enter, which submits each answer, also moves on
        buttons = row(push_button("Leave practice", leave), None, self._back, self._next)
        parts = (
            self._title,
            self._count,
            self._say,
            self._givens,
            self._slot,
            self.verdict,
            buttons,
            self._solution,
            None,
        )
        self.setWidget(holder(column(*parts, margins=(20, 14, 16, 8), spacing=8)))
        workspace.on_change_or_selection(self._follow)

    def begin(self, exercise: Exercise | None, position: int = 0) -> None:
        self.exercise = exercise
        self._answers = {}
        self._finished = set()
        self._found = {}
        for page in self._pages.values():
            page.body.hide()
            page.body.deleteLater()
        self._pages = {}
        self.rows = []
        if exercise:
            self.go_to(position)

    def _follow(self) -> None:
        """A click on a split goes to its task, and a lesson's chart waits for the rows that it needs."""
        exercise = self.exercise
        if exercise is None or self._moving:
            return
        task = exercise.tasks[self.position]
        if (
            task.method
            and task.method != self._measures.method
            and self._awaited == task.method
            and not self._measures.why_not_method(task.method)
        ):
            self._awaited = ""
            self._view_options.measure_for_practice(task.method)
        elif (
            not exercise.lesson
            and self._selection.place
            and self._selection.place != place_of(self._document.ensemble, task)
        ):
            wanted = (self._selection.tree_index, self._selection.bookmark.node_id)
            self.go_to(
                next((k for k, each in enumerate(exercise.tasks) if (each.tree, each.node) == wanted), -1)
            )

    def go_to(self, position: int) -> None:
        exercise = self.exercise
        if exercise is None or not 0 <= position < len(exercise.tasks):
            return
        if left := self._pages.get(self.position):
            left.body.hide()  # which marks an answer that is still being typed, for its own task
        self.position = position
        task = exercise.tasks[position]
        self._moving = True
        place = place_of(self._document.ensemble, task)
        self._selection.select_node(
            place.node if place else None, place.tree if place else None, task.feature
        )
        self._moving = False
        self._awaited = "" if task.method == self._measures.method else task.method
        working = working_of(self._measures.attribution, task)
        self._title.setText(exercise.title)
        if task.question:
            subject = ""
        elif place and not self._selection.tree.shape.is_split[place.node]:
            subject = ": a leaf"  # the working's title would give its prediction away
        else:
            subject = f": {working.title}"
        self._count.setText(f"Task {position + 1:,} of {len(exercise.tasks):,}{subject}")
        say(self._say, task.say)
        say(
            self._givens,
            givens_of(self._document.ensemble, place) if place and not task.question else self._so_far(task),
        )
        say(self.verdict, "")
        self._show(task)
        allow(self._back, "This is the first task." if position == 0 else "")
        allow(self._next, "This is the last task." if position + 1 == len(exercise.tasks) else "")
        self._follow()

    def _so_far(self, task: Task) -> str:
        """The cards keep their answers hidden, and a total needs them."""
        found = "; ".join(list(self._found.values())[-_MOST_RECALLED:])
        return f"Found so far: {found}." if found and task.feature else ""

    def _show(self, task: Task) -> None:
        if self.position not in self._pages:
            self._pages[self.position] = self._build(task)
        page = self._pages[self.position]
        self.rows = page.rows
        page.body.show()
        self._solution.show_steps(())
        if not task.question:
            self._advance()
        elif page.chosen is not None:
            self._choose(task, page.chosen)

    def _build(self, task: Task) -> _Page:
        blanks = [] if task.question else blanks_of(self._measures.attribution, task)[:_MOST_BLANKS]
        rows = [BlankRow(blank, self._answers) for blank in blanks]
        options = [QRadioButton("\n".join(wrap(menu_text(text), BODY, 270))) for text in task.options]
        for position, option in enumerate(options):
            option.setAccessibleName(task.options[position])
            option.clicked.connect(partial(self._choose, task, position))
        question = [label(task.question, "strong", wraps=True)] if task.question else []
        body = holder(column(*question, *options, *rows, spacing=8))
        self._slot.addWidget(body)
        for each in rows:
            each.finished.connect(self._advance)
        return _Page(body, rows)

    def _choose(self, task: Task, position: int, _checked: bool = False) -> None:
        self._pages[self.position].chosen = position
        restyle(self.verdict, "note" if position == task.answer else "problem")
        say(self.verdict, f"Right. {task.why}" if position == task.answer else "Not that one. Try again.")
        if position == task.answer:
            self._finish_task()

    def _advance(self) -> None:
        if waiting := [each for each in self.rows if not each.done]:
            waiting[0].entry.setFocus()
            return
        # Without the remarks and shares beside them, which would give later tasks away.
        steps = dict.fromkeys(each.blank.step for each in self.rows)
        self._solution.show_steps([replace(step, why="", remark="") for step in steps])
        for each in self.rows:
            if each.blank.step.key in ("contribution", "raw") and self.exercise:
                task = self.exercise.tasks[self.position]
                tree = f" in tree {task.tree + 1}" if len(self._document.ensemble.trees) > 1 else ""
                what = f"Raw importance of {task.feature}" if task.feature else each.blank.step.title + tree
                self._found[self.position] = f"{what} {Number(each.blank.line.result).written().text}"
        restyle(self.verdict, "note")
        self._finish_task()

    def _finish_task(self) -> None:
        self._finished.add(self.position)
        self._next.setFocus()
        if self.exercise and len(self._finished) == len(self.exercise.tasks):
            say(
                self.verdict,
                f"{self.verdict.text()} That completes it. Leave practice to explore the tree.".strip(),
            )
            self.completed.emit()
