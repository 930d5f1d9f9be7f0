"""The selected node's training and held-out figures, side by side."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.live import Live
from sapwood.gui.state.selection import Selection
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import SMALL, SMALL_BOLD, elide
from sapwood.model.analyses.importance.heldout import heldout_scores
from sapwood.model.analyses.importance.methods import why_not_method
from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.common.numerals import amount, brief, percent
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.compute.impurity import contributions
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.wording import class_titles, is_reweighted

_LINE, _MOST_CLASSES = 19, 4


def _held_out(ensemble: Ensemble, tree: Tree, rows: Rows) -> tuple[Tree, Floats | None]:
    seen = rows.counted(ensemble, tree, rows.class_weighted(ensemble))
    return seen, None if why_not_method(ensemble, "heldout_mdi") else heldout_scores(tree, seen)


def _share(node: int, k: int, tree: Tree) -> str:
    return percent(float(ratio(tree.counts[node, k], tree.weight[node])))


def comparison(
    ensemble: Ensemble, tree: Tree, seen: Tree | None, scores: Floats | None, node: int
) -> list[tuple[str, str, str]]:
    """With `seen` None, the held-out side is still being counted."""

    def both(name: str, words: Callable[[Tree], str], own: bool = True) -> tuple[str, str, str]:
        training = words(tree) if own else "–"
        if seen is None:
            return name, training, "…"
        return name, training, words(seen) if seen.weight[node] else "–"

    lines = [
        ("By weight" if is_reweighted(ensemble, tree) else "", "Training", "Held out"),
        (
            "Rows",
            "–" if np.isnan(tree.rows[node]) else amount(tree.rows[node]),
            "…" if seen is None else amount(seen.rows[node]),
        ),
    ]
    has_counts = tree.counts.shape[1] > 0
    if ensemble.classes and ensemble.targets == 1:
        leaders = (
            np.argsort(-tree.counts[node], kind="stable") if has_counts else np.arange(len(ensemble.classes))
        )
        for k in np.sort(leaders[:_MOST_CLASSES]).tolist():
            lines.append(both(class_titles(ensemble)[k], partial(_share, node, k), has_counts))
    elif not ensemble.classes:
        has_means = tree.mean.shape[1] > 0 and not ensemble.target_steps  # which would be in other units
        lines.append(both("Mean", lambda each: brief(each.mean[node, 0]), has_means))
        lines.append(both("Variance", lambda each: brief(each.impurity[node]), has_means))
    if (
        tree.shape.is_split[node]
        and not why_not_method(ensemble, "heldout_mdi")
        and not criterion_named(ensemble.criterion).is_deviance
    ):
        own = contributions(tree, "gini" if has_counts else "variance")[node]
        lines.append(
            (
                f"Split adds ({'Gini' if has_counts else 'variance'})",
                brief(own),
                "…" if scores is None else brief(scores[node]),
            )
        )
    return lines


class SideBySide(QWidget):
    def __init__(
        self,
        document: Document,
        selection: Selection,
        view_options: ViewOptions,
        jobs: Jobs,
        arrived: Callable[[], object],
    ) -> None:
        super().__init__()
        self._document = document
        self._selection = selection
        self._view_options = view_options
        self._jobs = jobs
        self.setObjectName("side_by_side")
        self.setAccessibleName("Training and held-out figures")
        self._seen: Live[tuple[Tree, Floats | None]] = Live(
            self._document, self._jobs, "Counting", arrived, quiet=True
        )
        self.lines: list[tuple[str, str, str]] = []

    def refresh(self) -> tuple[Tree | None, Floats | None]:
        """Returns the open tree as the held-out rows fill it, and its splits' scores, once they are known."""
        seen = scores = None
        rows = self._document.heldout
        ensemble = self._document.ensemble
        tree = self._selection.tree
        self.lines = []
        if (
            rows
            and self._selection.node is not None
            and not self._view_options.conceal
            and not (ensemble.classes and ensemble.targets > 1)
        ):
            seen, scores = self._seen.get((tree, rows), lambda _: _held_out(ensemble, tree, rows)) or (
                None,
                None,
            )
            self.lines = comparison(ensemble, tree, seen, scores, self._selection.node)
        self.setFixedHeight(len(self.lines) * _LINE + 14 if self.lines else 0)
        self.setAccessibleDescription("; ".join(", ".join(line) for line in self.lines))
        self.update()
        return seen, scores

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._view_options.theme
        width = self.width()
        with QPainter(self) as painter:
            surface = QtSurface(painter)
            surface.box(0, 0, width, self.height() - 4, theme.ground, 8)
            for number, (name, training, heldout) in enumerate(self.lines):
                y = 5 + (number + 0.5) * _LINE
                style = SMALL if number else SMALL_BOLD
                surface.text(10, y, elide(name, SMALL, width - 180), SMALL, theme.muted)
                surface.text(width - 100, y, training, style, theme.text, "end")
                surface.text(width - 12, y, heldout, style, theme.text, "end")
