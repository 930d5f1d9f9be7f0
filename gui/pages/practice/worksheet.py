"""Problems on paper, one to a page, blank or with their full solutions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from sapwood.gui.inspector.formulas import typeset
from sapwood.gui.pages.practice.problem_page import ProblemPage
from sapwood.gui.plots.pages import Pages, pdf_of
from sapwood.gui.widgets.drawing.text import HEADING, SMALL
from sapwood.gui.widgets.drawing.theme import LIGHT
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.teaching.practice.exercises import Exercise
from sapwood.model.teaching.practice.problems import LEVELS, new_problem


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
        for exercise in tracked(self.exercises, progress):
            pages.new_page()
            pages.paragraph(self.title, SMALL, LIGHT.muted)
            pages.paragraph(exercise.title, HEADING)
            instruction = f"Measure of impurity: {criterion_named(exercise.ensemble.criterion).title}."
            if len(exercise.ensemble.trees) > 1:
                instruction += " A forest's raw importance is the mean of its trees' raw importances."
            if not self.solved:
                instruction += " Show your working. Give fractions, or decimals to three places."
            pages.paragraph(instruction, SMALL, LIGHT.muted)
            ProblemPage(exercise, self.solved, formulas).write(pages)
