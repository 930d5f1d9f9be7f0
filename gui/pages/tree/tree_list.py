"""The list of an ensemble's trees."""

from collections.abc import Callable
from functools import cache

import numpy as np

from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import column, label, push_button, say
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.analyses.importance.attribution import has_class_trees
from sapwood.model.common.numerals import brief
from sapwood.model.tree.edits.structure import why_not_stop_early


class TreeList(LivePanel):
    def __init__(self, workspace: Workspace, stop_early: Callable[[], object]) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._measures = workspace.measures
        self.table = Grid("tree_list", "Trees")
        self.table.setFrameShape(Grid.Shape.NoFrame)
        self.table.chosen.connect(self._open)
        self._stopping = label("", "note", wraps=True)
        self.stop_button = push_button("Apply early stopping", stop_early)
        self.setLayout(column(self.table, self._stopping, self.stop_button, margins=(6, 6, 6, 6), stretch=0))

    def _open(self, tree: int) -> None:
        self._selection.select_node(0, tree)

    def refresh(self) -> None:
        ensemble = self._document.ensemble
        trees = ensemble.trees
        attribution = self._measures.attribution
        best = ensemble.origin.best_trees if ensemble.origin and not why_not_stop_early(ensemble) else 0
        say(
            self._stopping,
            f"Early stopping found the first {best:,} trees best. Later ones are marked *." if best else "",
        )
        self.stop_button.setVisible(bool(best))

        @cache
        def leader(tree: int) -> str:
            splits = trees[tree].shape.splits
            totals = np.bincount(trees[tree].feature[splits], attribution.scores[tree][splits])
            return (
                ensemble.feature_titles[totals.argmax()]
                if totals.any() and not self._view_options.conceal
                else ""
            )

        def measured(title: str, width: int, value: Callable[[int], float]) -> GridColumn:
            return GridColumn(
                title,
                lambda t: brief(value(t)),
                width,
                True,
                lambda: np.array(list(map(value, range(len(trees))))),
            )

        def named(title: str, width: int, text: Callable[[int], str]) -> GridColumn:
            return GridColumn(title, text, width, keys=lambda: np.array(list(map(text, range(len(trees))))))

        columns = [
            GridColumn(
                "Tree",
                lambda t: f"{t + 1}*" if 0 < best <= t else str(t + 1),
                42,
                keys=lambda: np.arange(len(trees)),
            )
        ]
        if has_class_trees(ensemble):
            columns.append(named("Class", 52, lambda t: ensemble.output_names[trees[t].first_output]))
        columns.append(measured("Nodes", 50, lambda t: len(trees[t])))
        if not self._view_options.conceal:
            columns += [
                measured("Total", 64, lambda t: attribution.tree_totals[t]),
                named("Top feature", 0, leader),
            ]
        self.table.fill(columns, len(trees))
        self.table.mark(self._selection.tree_index)
