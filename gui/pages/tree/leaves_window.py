"""The open tree's leaves with their rules, and their export."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from sapwood.gui.panels.export_dialog import save_bytes
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, column, push_button, row
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.analyses.rules import rule_text, rules_sql
from sapwood.model.common.arrays import Floats
from sapwood.model.common.numerals import amount, counted, figure, percent
from sapwood.model.common.progress import Progress, tracked
from sapwood.model.common.spreadsheet import csv_bytes
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.wording import prediction_text, weight_name


@dataclass(frozen=True, eq=False)
class Leaves:
    ensemble: Ensemble
    tree: Tree
    columns: list[GridColumn]

    @classmethod
    def of(cls, ensemble: Ensemble, tree: Tree, dataset: Dataset | None) -> "Leaves":
        leaves = tree.shape.leaves
        gaps = None
        if dataset:
            sides = [rows.columns for rows in (dataset.training, dataset.heldout) if rows]
            has_gaps = np.any([np.isnan(columns).any(axis=1) for columns in sides], axis=0)
            gaps = frozenset(
                name
                for f, gap in zip(ensemble.features, has_gaps, strict=True)
                if gap or f.transforms
                for name in (f.name, f.input_name)
            )

        def numbers(title: str, values: Floats, words: Callable[[float], str]) -> GridColumn:
            return GridColumn(
                title,
                lambda k: "" if np.isnan(values[leaves[k]]) else words(values[leaves[k]]),
                84 + 4 * max(0, len(title) - 9),
                True,
                lambda: values[leaves],
            )

        columns = [
            GridColumn("Leaf", lambda k: str(k + 1), 48, keys=lambda: leaves),
            GridColumn("Rule", lambda k: rule_text(ensemble, tree, leaves[k], gaps)),
            GridColumn(
                "Prediction",
                lambda k: prediction_text(ensemble, tree, leaves[k]),
                110,
                keys=lambda: tree.predictions[leaves, -1:].sum(axis=1),
            ),
            numbers(weight_name(ensemble, tree).capitalize(), tree.weight, amount),
        ]
        if tree.counts.shape[1] and not ensemble.boosted:
            columns.append(numbers("Right", tree.predictions.max(axis=1), percent))
        if dataset and dataset.heldout and ensemble.targets == 1 and not ensemble.boosted:
            seen = dataset.heldout.counted(ensemble, tree)
            reached = np.where(seen.weight > 0, 1, np.nan)
            columns.append(numbers("Held-out rows", seen.rows, amount))
            if ensemble.classes:
                columns.append(
                    numbers(
                        "Held-out right",
                        reached * seen.predictions[np.arange(len(tree)), tree.predictions.argmax(axis=1)],
                        percent,
                    )
                )
            else:
                columns.append(numbers("Held-out mean", reached * seen.mean[:, 0], figure))
        return cls(ensemble, tree, columns)

    def _cells(self, progress: Progress) -> list[list[str]]:
        return [
            [each.text(k) for each in self.columns]
            for k in tracked(range(len(self.tree.shape.leaves)), progress)
        ]

    def as_text(self, progress: Progress) -> bytes:
        lines = (
            f"Leaf {number}: if {rule} then {prediction} ({self.columns[3].title.lower()}: {size})\n"
            for number, rule, prediction, size, *_ in self._cells(progress)
        )
        return "".join(lines).encode()

    def as_csv(self, progress: Progress) -> bytes:
        return csv_bytes(
            [
                [each.title for each in self.columns],
                *(
                    [
                        _number_or_text(cell, each, position)
                        for position, (cell, each) in enumerate(zip(cells, self.columns, strict=True))
                    ]
                    for cells in self._cells(progress)
                ),
            ]
        )

    def as_sql(self, progress: Progress) -> bytes:
        return rules_sql(self.ensemble, self.tree, progress).encode()


def _number_or_text(cell: str, shown_as: GridColumn, position: int) -> object:
    """Spreadsheets do not read grouped digits or a typographic minus as numbers."""
    plain = cell.replace(",", "").replace("−", "-")
    return (
        (int if plain.isdecimal() else float)(plain)
        if (shown_as.numeric or position == 2) and re.fullmatch(r"[-+]?\d+\.?\d*(e[-+]\d+)?", plain)
        else cell
    )


class LeavesWindow(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._exports = workspace.exports
        self._leaves = self.live("Listing leaves", quiet=True)
        self._words = OneLine("strong")
        self.table = Grid("leaves", "Leaves", wraps=True)
        self.table.chosen.connect(
            lambda leaf: self._selection.select_node(int(self._selection.tree.shape.leaves[leaf]))
        )
        kinds = (
            ("Text…", "txt", Leaves.as_text),
            ("CSV…", "csv", Leaves.as_csv),
            ("SQL…", "sql", Leaves.as_sql),
        )
        buttons = [push_button(text, partial(self._export, suffix, write)) for text, suffix, write in kinds]
        self.setLayout(
            column(row(self._words, *buttons, stretch=0), self.table, margins=(12, 10, 12, 12), stretch=1)
        )

    def refresh(self) -> None:
        ensemble = self._document.ensemble
        tree = self._selection.tree
        dataset = self._document.dataset
        leaves = self._leaves.get((ensemble, tree, dataset), lambda _: Leaves.of(ensemble, tree, dataset))
        which = f" in tree {self._selection.tree_index + 1}" * (len(ensemble.trees) > 1)
        self._words.setText(
            counted(len(tree.shape.leaves), "leaf", "leaves") + which if leaves else self._leaves.note
        )
        self.table.fill(leaves.columns if leaves else [], len(tree.shape.leaves) if leaves else 0)
        is_leaf = (
            leaves and self._selection.node is not None and not tree.shape.is_split[self._selection.node]
        )
        self.table.mark(
            int(np.searchsorted(tree.shape.leaves, self._selection.node or 0)) if is_leaf else None
        )

    def _export(self, suffix: str, write: Callable[[Leaves, Progress], bytes]) -> None:
        if self._leaves.result:
            save_bytes(self._exports, self, "rules", suffix, partial(write, self._leaves.result))
