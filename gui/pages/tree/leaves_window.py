"""The open tree's leaves with their rules, and their export."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sapwood.gui.panels.export_dialog import save_bytes
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, column, push_button, row
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.analyses.rules.rules import LeafFigure, Rules
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress
from sapwood.model.common.spreadsheet import csv_bytes

_WRITERS: dict[str, tuple[str, Callable[[Rules, Progress], bytes]]] = {
    "Text…": ("txt", lambda rules, progress: rules.text(progress).encode()),
    "CSV…": ("csv", lambda rules, progress: csv_bytes(rules.table())),
    "SQL…": ("sql", lambda rules, progress: rules.sql(progress).encode()),
}


def _figure_column(figure: LeafFigure) -> GridColumn:
    def text(leaf: int) -> str:
        return "" if np.isnan(figure.values[leaf]) else figure.words(figure.values[leaf])

    width = 84 + 4 * max(0, len(figure.title) - 9)
    return GridColumn(figure.title, text, width, numeric=True, keys=lambda: figure.values)


def _columns(rules: Rules) -> list[GridColumn]:
    tree = rules.tree
    leaves = tree.shape.leaves
    names = [GridColumn("Name", rules.name, 120)] if tree.has_names else []
    return [
        GridColumn("Leaf", lambda leaf: str(leaf + 1), 48, keys=lambda: leaves),
        *names,
        GridColumn("Rule", rules.rule),
        GridColumn(
            "Prediction", rules.prediction, 110, keys=lambda: tree.predictions[leaves, -1:].sum(axis=1)
        ),
        *map(_figure_column, rules.figures),
    ]


class LeavesWindow(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._exports = workspace.exports
        self._rules: Live[Rules] = self.live("Listing leaves", quiet=True)
        self._words = OneLine("strong")
        self.table = Grid("leaves", "Leaves", wraps=True)
        self.table.chosen.connect(self._select)
        buttons = [push_button(text, partial(self._export, *writer)) for text, writer in _WRITERS.items()]
        self.setLayout(
            column(row(self._words, *buttons, stretch=0), self.table, margins=(12, 10, 12, 12), stretch=1)
        )

    def refresh(self) -> None:
        model = self._document.model
        index = self._selection.tree_index
        rules = self._rules.get((model, index), lambda _: model.rules(index))
        if rules is None:
            self._words.setText(self._rules.note)
            self.table.fill([], 0)
            return
        which = f" in tree {index + 1}" if len(model.ensemble.trees) > 1 else ""
        self._words.setText(counted(len(rules), "leaf", "leaves") + which)
        self.table.fill(_columns(rules), len(rules))
        node = self._selection.node
        if node is None or rules.tree.shape.is_split[node]:
            self.table.mark(None)
        else:
            self.table.mark(int(np.searchsorted(rules.tree.shape.leaves, node)))

    def _select(self, leaf: int) -> None:
        self._selection.select_node(int(self._selection.tree.shape.leaves[leaf]))

    def _export(self, suffix: str, write: Callable[[Rules, Progress], bytes]) -> None:
        if self._rules.result is not None:
            save_bytes(self._exports, self, "rules", suffix, partial(write, self._rules.result))
