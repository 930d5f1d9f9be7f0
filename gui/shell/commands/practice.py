"""The Practice menu. All else of Practice is loaded only when someone opens it."""

import random
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from sapwood.gui.pages.tree.side_panel import Inspector
from sapwood.gui.panels.export_dialog import file_stem, save_bytes
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.shell.commands.documents import Documents
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.settings import remembered_list, settings
from sapwood.model.model import Model
from sapwood.model.teaching.practice.exercises import Exercise, whole_tree
from sapwood.model.teaching.practice.lessons import lesson_exercise, lessons
from sapwood.model.teaching.practice.problems import LEVELS, new_problem

if TYPE_CHECKING:
    from sapwood.gui.pages.practice.panel import PracticePanel, Sequel

_MOST_SOLVED_SPLITS = 300


class Practice(QObject):
    def __init__(
        self, workspace: Workspace, window: QWidget, documents: Documents, inspector: Inspector
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._messages = workspace.messages
        self._exports = workspace.exports
        self._jobs = workspace.jobs
        self._window = window
        self._documents = documents
        self._inspector = inspector
        self._panel: PracticePanel | None = None
        self._document.opened.connect(self._stop)
        self._document.history_changed.connect(self._after_edit)

    @property
    def _exercise(self) -> Exercise | None:
        return self._panel.exercise if self._panel else None

    def entries(self) -> list[Entry]:
        course = QMenu("Course", self._window)
        problems = QMenu("New problem", self._window)
        course.setObjectName("course")
        course.aboutToShow.connect(partial(self._list_lessons, course))
        for level, name in LEVELS.items():
            problems.addAction(f"Level {level}: {name}", partial(self._new_problem, level)).setObjectName(
                f"problem {level}"
            )
        return [
            Command("learn", "Take the course", self._continue_course, (), self._why_no_course),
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

    def _why_no_course(self) -> str:
        is_in_lesson = self._exercise and self._exercise.lesson
        return "A lesson is open. Practice › Course has the others." if is_in_lesson else ""

    def _why_no_splits(self) -> str:
        return (
            "" if len(self._selection.tree) > 1 or self._exercise else "This tree has no split to work out."
        )

    def _why_no_solution(self) -> str:
        if self._view_options.conceal:
            return "Leave Practice to see the solution."
        too_long = len(self._selection.tree.shape.splits) > _MOST_SOLVED_SPLITS
        return (
            f"A worked solution holds up to {_MOST_SOLVED_SPLITS} splits. Prune the tree first."
            if too_long
            else self._why_no_splits()
        )

    def _list_lessons(self, menu: QMenu) -> None:
        menu.clear()
        done = remembered_list("lessons")
        for name, lesson in lessons().items():
            tick = "  ✓" if name in done else ""
            action = menu.addAction(
                f"Level {lesson.level}: {lesson.title}{tick}", partial(self._lesson, name)
            )
            action.setObjectName(f"lesson {name}")

    def _open_tree(self) -> Exercise:
        """Every tree of a small ensemble, since its features' values need them all."""
        ensemble = self._document.ensemble
        index = self._selection.tree_index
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
        exercise = self._open_tree()
        self._view_options.measure_for_practice(None)
        selected = (self._selection.tree_index, self._selection.bookmark.node_id)
        self._begin(
            exercise,
            next((k for k, task in enumerate(exercise.tasks) if (task.tree, task.node) == selected), 0),
        )

    def _continue_course(self) -> None:
        done = remembered_list("lessons")
        names = list(lessons())
        self._lesson(next((name for name in names if name not in done), names[0]))

    def _sequel(self, exercise: Exercise) -> "Sequel | None":
        from sapwood.gui.pages.practice.panel import Sequel

        if exercise.level:
            return Sequel("Another problem", partial(self._new_problem, exercise.level))
        if not exercise.lesson:
            return None
        if later := [name for name in lessons() if name > exercise.lesson]:
            return Sequel("Next lesson", partial(self._lesson, later[0]))
        return Sequel("Try a problem", partial(self._new_problem, 3))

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
            self._panel = PracticePanel(self._workspace, self._leave)
            self._panel.completed.connect(self._remember)
        self._inspector.show_practice(self._panel)
        self._view_options.set_conceal(exercise.conceals)
        self._panel.begin(exercise, position, self._sequel(exercise))

    def _remember(self) -> None:
        if self._exercise and self._exercise.lesson:
            settings().setValue("lessons", sorted({*remembered_list("lessons"), self._exercise.lesson}))

    def _stop(self) -> None:
        if self._panel and self._exercise:
            self._panel.begin(None)
            self._inspector.show_practice(None)

    def _leave(self) -> None:
        self._stop()
        self._view_options.end_practice()

    def _after_edit(self) -> None:
        """The questions were about the tree as it was."""
        if self._exercise and self._exercise.ensemble is not self._document.ensemble:
            self._leave()
            self._messages.say("The tree was edited, so Practice has ended. Start it again from its menu.")

    def _worksheet(self) -> None:
        from sapwood.gui.pages.practice.worksheet_dialog import WorksheetDialog

        WorksheetDialog(self._exports, self._jobs, self._window).open()

    def _solution(self) -> None:
        from sapwood.gui.pages.practice.solution import solution_pdf

        exercise = self._open_tree()
        make = partial(solution_pdf, exercise)
        save_bytes(self._exports, self._window, f"{file_stem(exercise.title)}-solution", "pdf", make)
