"""The Practice menu. All else of Practice is loaded only when someone opens it."""

import random
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from sapwood.gui.chart.export_dialog import file_stem, save_bytes
from sapwood.gui.pages.tree.side_panel import Inspector
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.shell.commands.documents import Documents
from sapwood.gui.state.session import Session
from sapwood.gui.state.settings import remembered_list, settings
from sapwood.model.analyses.importance.attribution import Options
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.model import Model
from sapwood.model.teaching.practice.exercises import Exercise, whole_tree
from sapwood.model.teaching.practice.lessons import lesson_exercise, lessons
from sapwood.model.teaching.practice.problems import LEVELS, new_problem

if TYPE_CHECKING:
    from sapwood.gui.pages.practice.panel import PracticePanel

_MOST_SOLVED_SPLITS = 300


class Practice(QObject):
    def __init__(self, session: Session, window: QWidget, documents: Documents, inspector: Inspector) -> None:
        super().__init__(session)
        self._session, self._window, self._documents, self._inspector = session, window, documents, inspector
        self._panel: PracticePanel | None = None
        session.opened.connect(self._stop)
        session.history_changed.connect(self._after_edit)

    @property
    def _exercise(self) -> Exercise | None:
        return self._panel.exercise if self._panel else None

    def entries(self) -> list[Entry]:
        course, problems = QMenu("Course", self._window), QMenu("New problem", self._window)
        course.setObjectName("course")
        course.aboutToShow.connect(partial(self._list_lessons, course))
        for level, name in LEVELS.items():
            problems.addAction(f"Level {level}: {name}", partial(self._new_problem, level)).setObjectName(
                f"problem {level}"
            )
        return [
            Command(
                "practise",
                "Practise on this tree",
                self._toggle,
                ("Ctrl+Shift+P",),
                self._why_no_splits,
                lambda: self._exercise is not None,
            ),
            course,
            problems,
            None,
            Command("worksheet", "Worksheet…", self._worksheet),
            Command(
                "solution", "Export this tree's worked solution…", self._solution, (), self._why_no_solution
            ),
        ]

    def _why_no_splits(self) -> str:
        return "" if len(self._session.tree) > 1 or self._exercise else "This tree has no split to work out."

    def _why_no_solution(self) -> str:
        too_long = len(self._session.tree.shape.splits) > _MOST_SOLVED_SPLITS
        return (
            f"A worked solution holds up to {_MOST_SOLVED_SPLITS} splits. Prune the tree first."
            if too_long
            else self._why_no_splits()
        )

    def _list_lessons(self, menu: QMenu) -> None:
        menu.clear()
        done = remembered_list("lessons")
        for name, lesson in lessons().items():
            action = menu.addAction(
                f"Level {lesson.level}: {lesson.title}{'  ✓' * (name in done)}", partial(self._lesson, name)
            )
            action.setObjectName(f"lesson {name}")

    def _open_tree(self) -> Exercise:
        """Every tree of a small ensemble, since its features' values need them all."""
        ensemble, index = self._session.ensemble, self._session.tree_index
        trees = (
            range(len(ensemble.trees))
            if ensemble.node_count <= 2 * _MOST_SOLVED_SPLITS
            else range(index, index + 1)
        )
        return Exercise(ensemble.title or "This tree", ensemble, whole_tree(ensemble, trees))

    def _toggle(self) -> None:
        if self._exercise:
            self._leave()
            return
        session, exercise = self._session, self._open_tree()
        session.measure_by(default_method(session.ensemble), Options())
        selected = (session.tree_index, session.state.node_id)
        self._begin(
            exercise,
            next((k for k, task in enumerate(exercise.tasks) if (task.tree, task.node) == selected), 0),
        )

    def _lesson(self, name: str) -> None:
        self._open(lesson_exercise(name))

    def _new_problem(self, level: int) -> None:
        self._open(new_problem(level, random.randrange(10_000)))

    def _open(self, exercise: Exercise) -> None:
        if self._documents.replace_with(Model(exercise.ensemble)):
            self._begin(exercise)

    def _begin(self, exercise: Exercise, position: int = 0) -> None:
        from sapwood.gui.pages.practice.panel import PracticePanel

        if self._panel is None:
            self._panel = PracticePanel(self._session, self._leave)
            self._panel.completed.connect(self._remember)
        self._session.conceal = exercise.conceals
        self._inspector.show_practice(self._panel)
        self._panel.begin(exercise, position)
        self._session.announce()

    def _remember(self) -> None:
        if self._exercise and self._exercise.lesson:
            settings().setValue("lessons", sorted({*remembered_list("lessons"), self._exercise.lesson}))

    def _stop(self) -> None:
        if self._panel and self._exercise:
            self._panel.begin(None)
            self._session.conceal = False
            self._inspector.show_practice(None)

    def _leave(self) -> None:
        self._stop()
        self._session.announce()

    def _after_edit(self) -> None:
        """The questions were about the tree as it was."""
        if self._exercise and self._exercise.ensemble is not self._session.ensemble:
            self._leave()
            self._session.said.emit(
                "The tree was edited, so Practice has ended. Start it again from its menu."
            )

    def _worksheet(self) -> None:
        from sapwood.gui.pages.practice.worksheet_dialog import WorksheetDialog

        WorksheetDialog(self._session, self._window).open()

    def _solution(self) -> None:
        from sapwood.gui.pages.practice.worksheet import Worksheet

        exercise = self._open_tree()
        sheet = Worksheet("Worked solution", [exercise], solved=True)
        save_bytes(self._session, self._window, f"{file_stem(exercise.title)}-solution", "pdf", sheet.pdf)
