"""Problems on paper, blank or with their full solutions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from string import ascii_lowercase

from sapwood.gui.canvas.export import tree_picture
from sapwood.gui.canvas.layout import Folding, readable_depth
from sapwood.gui.inspector.formulas import typeset
from sapwood.gui.inspector.working_layout import StepLayout, Typeset
from sapwood.gui.plots.pages import Pages, pdf_of
from sapwood.gui.widgets.drawing.text import BODY, HEADING, SMALL, STRONG, Style
from sapwood.gui.widgets.drawing.theme import LIGHT
from sapwood.model.analyses.importance.attribution import Attribution, attribute
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.common.progress import Progress, part, silent, tracked
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.teaching.practice.exercises import (
    Exercise,
    Task,
    blanks_of,
    givens_of,
    place_of,
    working_of,
)
from sapwood.model.teaching.practice.problems import LEVELS, new_problem

_MOST_LEAVES_ACROSS = 7


@dataclass(frozen=True)
class Worksheet:
    title: str
    exercises: Sequence[Exercise]
    solved: bool

    @classmethod
    def generated(cls, count: int, seed: int, level: int, solved: bool) -> "Worksheet":
        """Level 0 takes the levels in turn."""
        problems = [
            new_problem(level or number % len(LEVELS) + 1, seed * 1000 + number) for number in range(count)
        ]
        kind = "solutions to worksheet" if solved else "worksheet"
        numbered = [replace(each, title=f"{number}. {each.title}") for number, each in enumerate(problems, 1)]
        return cls(f"Feature importance by hand: {kind} {seed}", numbered, solved)

    def pdf(self, progress: Progress = silent) -> bytes:
        return pdf_of(self.title, partial(self.write, progress=progress))

    def write(self, pages: Pages, progress: Progress) -> None:
        formulas = cache(typeset)
        pages.paragraph(self.title, Style(20, True))
        for number, exercise in enumerate(self.exercises):
            attribution = attribute(exercise.ensemble, default_method(exercise.ensemble))
            pages.paragraph(exercise.title, HEADING, before=18, keep=330)
            if not self.solved:
                pages.paragraph(
                    (
                        f"Impurity: {criterion_named(exercise.ensemble.criterion).title}. Give fractions, "
                        "or decimals to three places."
                    ),
                    SMALL,
                    LIGHT.muted,
                )
            for tree in sorted({task.tree for task in exercise.tasks if task.node is not None} or {0}):
                folding = Folding(readable_depth(exercise.ensemble.trees[tree].shape, _MOST_LEAVES_ACROSS))
                picture = tree_picture(attribution, tree, folding, conceal=not self.solved)
                pages.picture(
                    replace(
                        picture,
                        title=f"Tree {tree + 1}" if len(exercise.ensemble.trees) > 1 else "",
                        caption="",
                    ),
                    0.8,
                )
            for task in tracked(
                exercise.tasks,
                part(progress, number / len(self.exercises), (number + 1) / len(self.exercises)),
            ):
                if task.question:
                    self._question(pages, task)
                else:
                    self._working(pages, attribution, task, formulas)

    def _question(self, pages: Pages, task: Task) -> None:
        pages.paragraph(task.question, before=8, keep=100)
        for position, option in enumerate(task.options):
            words = f"({ascii_lowercase[position]}) {option}"
            if self.solved and position == task.answer:
                pages.paragraph(f"{words}. {task.why}", STRONG)
            else:
                pages.paragraph(words, BODY)

    def _working(self, pages: Pages, attribution: Attribution, task: Task, formulas: Typeset) -> None:
        working = working_of(attribution, task)
        place = place_of(attribution.ensemble, task)
        where = f"Tree {task.tree + 1}. " if place and len(attribution.ensemble.trees) > 1 else ""
        pages.paragraph(
            where + (working.title if place else f"Importance of {working.title}"), STRONG, before=8, keep=120
        )
        if place:
            pages.paragraph(givens_of(attribution.ensemble, place), SMALL, LIGHT.muted)
        if self.solved:
            for number, step in enumerate(working.steps, 1):
                layout = StepLayout(step, number, pages.width, LIGHT, formulas)
                pages.place(layout.height, layout.draw, min(1, pages.height / layout.height))
            return
        for blank in blanks_of(attribution, task):
            pages.columns([(f"{blank.prompt} =", BODY, LIGHT.text, 1.0)])
