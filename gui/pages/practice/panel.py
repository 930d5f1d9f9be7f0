"""The inspector's page for practice: one task at a time, marked as it is typed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QRadioButton, QScrollArea, QWidget

from sapwood.gui.inspector.typesetting import Typesetting
from sapwood.gui.pages.practice.blank_row import BlankRow
from sapwood.gui.pages.practice.progress_strip import ProgressStrip
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import (
    allow,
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
from sapwood.model.teaching.practice.exercises import Exercise, Task, blanks_of, heading_of, place_of
from sapwood.model.teaching.practice.lessons import lessons
from sapwood.model.teaching.practice.wording import givens_of

_MOST_BLANKS = 40
_HOW = "Type a number, or arithmetic such as 1 − (3/4)^2."


class Sequel(NamedTuple):
    """What the last task leads on to."""

    words: str
    start: Callable[[], object]


@dataclass
class _Page:
    """A task's controls, which keep what was typed and said while other tasks are on show."""

    body: QWidget
    rows: list[BlankRow]
    chosen: int | None = None  # the answer to a question


class PracticePanel(QWidget):
    completed = Signal()

    def __init__(self, workspace: Workspace, leave: Callable[[], object]) -> None:
        super().__init__()
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._measures = workspace.measures
        self.setObjectName("practice")
        self._typesetting = Typesetting(workspace.jobs, self)
        self._sequel: Sequel | None = None
        self._lesson_words = ""
        self.exercise: Exercise | None = None
        self.position = 0
        self._moving = False
        self._awaited = ""  # the method that the task wants on the chart
        self._answers: dict[float, float] = {}
        self._finished: set[int] = set()
        self.rows: list[BlankRow] = []
        self._title = label("", "title", wraps=True)
        self._count = label("", "muted", wraps=True)
        self._say = label("", "note", wraps=True)
        self._givens = label("", "muted", wraps=True)
        self.verdict = label("", "note", wraps=True)
        self._how = label(_HOW, "muted", wraps=True)
        self._slot = column()
        self._pages: dict[int, _Page] = {}
        self._heading = label("", "strong", wraps=True)
        self.progress = ProgressStrip(workspace.view_options)
        self.progress.chosen.connect(self.go_to)
        self._back = push_button("Back", lambda: self.go_to(self.position - 1))
        self._next = push_button("Next", self._go_on, True)
        self._next.setAutoDefault(True)  # Enter, which submits each answer, also moves on
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        body = (self._say, self._heading, self._givens, self._slot, None)
        self._body = holder(column(*body, margins=(18, 2, 16, 8)))
        self._scroll.setWidget(self._body)
        self._keep_in_view = QTimer(self, singleShot=True, interval=0)
        self._keep_in_view.timeout.connect(self._show_active_blank)
        self._scroll.verticalScrollBar().rangeChanged.connect(lambda: self._keep_in_view.start())
        head = column(self._title, self._count, self.progress, margins=(18, 12, 16, 4), spacing=3)
        self._leave = push_button("Leave practice", leave)
        buttons = row(self._leave, None, self._back, self._next)
        foot = column(self._how, self.verdict, buttons, margins=(18, 8, 16, 10), spacing=8)
        self.setLayout(column(head, self._scroll, foot, spacing=0, stretch=1))
        workspace.on_change_or_selection(self._follow)

    def begin(self, exercise: Exercise | None, position: int = 0, sequel: Sequel | None = None) -> None:
        self.exercise = exercise
        self._sequel = sequel
        self._answers = {}
        self._finished = set()
        for page in self._pages.values():
            for each in page.rows:
                each.entry.blockSignals(True)  # a half-typed answer must not count for the next exercise
            page.body.hide()
            page.body.deleteLater()
        self._pages = {}
        self.rows = []
        if exercise:
            names = list(lessons()) if exercise.lesson else []
            self._lesson_words = (
                f"Lesson {names.index(exercise.lesson) + 1} of {len(names)} · " if names else ""
            )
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
        ensemble = self._document.ensemble
        self._title.setText(exercise.title)
        say(self._say, task.say)
        say(self._heading, task.question or heading_of(ensemble, task))
        givens = (
            givens_of(ensemble, place) if place else "The chart keeps the contributions that you have found."
        )
        say(self._givens, "" if task.question else givens)
        say(self.verdict, "")
        self._how.setVisible(not task.question)
        self._offer_moves(exercise)
        self._scroll.verticalScrollBar().setValue(0)
        self._show(task)
        self._show_progress()
        self._follow()

    def _offer_moves(self, exercise: Exercise) -> None:
        is_last = self.position + 1 == len(exercise.tasks)
        words = self._sequel.words if is_last and self._sequel else "Next"
        self._next.setText(words)
        self._next.setAccessibleName(words)
        allow(self._back, "This is the first task." if self.position == 0 else "")
        allow(self._next, "This is the last task." if is_last and not self._sequel else "")

    def _go_on(self) -> None:
        if self.exercise and self._sequel and self.position + 1 == len(self.exercise.tasks):
            self._sequel.start()
        else:
            self.go_to(self.position + 1)

    def _show_progress(self) -> None:
        if self.exercise is None:
            return
        done = [0.0] * len(self.exercise.tasks)
        for position, page in self._pages.items():
            asked = [each.done for each in page.rows if not each.blank.is_given]
            done[position] = 1.0 if position in self._finished else sum(asked) / max(1, len(asked))
        self.progress.show_tasks(done, self.position)
        self._count.setText(f"{self._lesson_words}Task {self.position + 1:,} of {len(done):,}")

    def _show_active_blank(self) -> None:
        for each in self.rows:
            is_result = each is self.rows[-1] and self.position in self._finished
            if is_result or each.isAncestorOf(self.focusWidget()):
                y = each.mapTo(self._body, each.rect().center()).y()
                self._scroll.ensureVisible(0, y, 0, each.height() // 2 + 24)

    def _show(self, task: Task) -> None:
        if self.position not in self._pages:
            self._pages[self.position] = self._build(task)
        page = self._pages[self.position]
        self.rows = page.rows
        page.body.show()
        if not task.question:
            self._advance()
        elif page.chosen is not None:
            self._choose(task, page.chosen)

    def _build(self, task: Task) -> _Page:
        blanks = [] if task.question else blanks_of(self._measures.attribution, task)[:_MOST_BLANKS]
        rows = [
            BlankRow(blank, number, self._answers, self._typesetting, self._view_options)
            for number, blank in enumerate(blanks, 1)
        ]
        options = [QRadioButton("\n".join(wrap(menu_text(text), BODY, 270))) for text in task.options]
        for position, option in enumerate(options):
            option.setAccessibleName(task.options[position])
            option.clicked.connect(partial(self._choose, task, position))
        body = holder(column(*options, *rows, margins=(0, 4, 0, 0), spacing=10 if options else 0))
        self._slot.addWidget(body)
        controls = [*options, *(control for each in rows for control in each.controls)]
        for first, second in pairwise([self._leave, *controls, self._back, self._next]):
            self.setTabOrder(first, second)
        for each in rows:
            each.finished.connect(self._advance)
            each.activated.connect(self._keep_in_view.start)
        return _Page(body, rows)

    def _choose(self, task: Task, position: int, _checked: bool = False) -> None:
        self._pages[self.position].chosen = position
        restyle(self.verdict, "note" if position == task.answer else "problem")
        say(self.verdict, f"Right. {task.why}" if position == task.answer else "Not that one. Try again.")
        if position == task.answer:
            self._finish_task()

    def _advance(self) -> None:
        if self.exercise is None:
            return
        solved = self._view_options.solved
        # The numbers in a line answer the blanks above it and, for a feature, those of other tasks.
        is_of_node = self.exercise.tasks[self.position].feature is None
        waiting: list[BlankRow] = []
        for each in self.rows:
            if each.done:
                solved |= each.blank.solves
                each.show_answer(worked=not waiting and (is_of_node or each.revealed))
            else:
                waiting.append(each)
        self._view_options.set_solved(solved)
        if not waiting:
            restyle(self.verdict, "note")
            say(self.verdict, "Task done.")
            self._finish_task()
        elif not any(each.entry.hasFocus() for each in waiting):
            waiting[0].entry.setFocus()
        self._show_progress()

    def _finish_task(self) -> None:
        self._finished.add(self.position)
        self._how.hide()
        self._keep_in_view.start()
        self._next.setFocus()
        self._show_progress()
        if self.exercise and len(self._finished) == len(self.exercise.tasks):
            say(self.verdict, f"{self.verdict.text()} That completes it. Leave practice to explore the tree.")
            self.completed.emit()
