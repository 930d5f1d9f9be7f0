"""The open tree's working on paper, over as many pages as it takes."""

from dataclasses import replace
from functools import cache, partial

from sapwood.gui.canvas.export import tree_picture
from sapwood.gui.canvas.layout import Folding, readable_depth
from sapwood.gui.inspector.formulas import typeset
from sapwood.gui.inspector.working_layout import StepLayout
from sapwood.gui.plots.pages import Pages, pdf_of
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.text import HEADING, SMALL, STRONG, Style
from sapwood.gui.widgets.drawing.theme import LIGHT
from sapwood.model.analyses.importance.attribution import Attribution, attribute
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.teaching.practice.exercises import Exercise, heading_of, place_of, working_of
from sapwood.model.teaching.practice.wording import givens_of

_MOST_LEAVES_ACROSS = 7
_TITLE = "Worked solution"


def tree_pictures(exercise: Exercise, attribution: Attribution, conceal: bool) -> list[Picture]:
    """The trees that the tasks are about."""
    trees = exercise.ensemble.trees
    pictures = []
    for tree in sorted({task.tree for task in exercise.tasks if task.node is not None} or {0}):
        folding = Folding(readable_depth(trees[tree].shape, _MOST_LEAVES_ACROSS))
        picture = tree_picture(attribution, tree, folding, conceal=conceal)
        pictures.append(replace(picture, title=f"Tree {tree + 1}" if len(trees) > 1 else "", caption=""))
    return pictures


def solution_pdf(exercise: Exercise, progress: Progress = silent) -> bytes:
    return pdf_of(_TITLE, partial(_write, exercise, progress))


def _write(exercise: Exercise, progress: Progress, pages: Pages) -> None:
    ensemble = exercise.ensemble
    attribution = attribute(ensemble, default_method(ensemble))
    formulas = cache(typeset)
    pages.paragraph(_TITLE, Style(20, True))
    pages.paragraph(exercise.title, HEADING)
    for picture in tree_pictures(exercise, attribution, conceal=False):
        pages.picture(picture, 0.8)
    for task in tracked(exercise.tasks, progress):
        pages.paragraph(heading_of(ensemble, task), STRONG, before=8, keep=120)
        if place := place_of(ensemble, task):
            pages.paragraph(givens_of(ensemble, place), SMALL, LIGHT.muted)
        for number, step in enumerate(working_of(attribution, task).steps, 1):
            layout = StepLayout(step, number, pages.width, LIGHT, formulas)
            pages.place(layout.height, layout.draw, min(1, pages.height / layout.height))
