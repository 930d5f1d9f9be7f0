"""One of the attached tables with its predictions, and the ways to narrow it down."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit

from sapwood.gui.pages.rows.row_files import copy_rows, format_button, write_rows
from sapwood.gui.pages.rows.row_grid import RowGrid
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, allow, button, chooser, column, menu_text, refill, row
from sapwood.model.analyses.predictions.reasons import why_no_reasons
from sapwood.model.common.arrays import Ints
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.edge_words import arrival
from sapwood.model.tree.ensemble import Ensemble

if TYPE_CHECKING:
    from sapwood.model.analyses.listing import Listing, Wanted

_REASONS = 3


class _Arranged(NamedTuple):
    shown: Ints
    elsewhere: str  # another table in which the search finds something, if it finds nothing here


def _listed(ensemble: Ensemble, rows: Rows, progress: Progress) -> "Listing":
    from sapwood.model.analyses.listing import listing_of  # on the worker, since it loads polars

    return listing_of(ensemble, rows, progress)


def _arranged(listing: "Listing", wanted: "Wanted", dataset: Dataset, _: Progress) -> _Arranged:
    from sapwood.model.analyses.listing import match_ranks

    shown = listing.arranged(wanted)
    if wanted.search and not len(shown):
        for name, each in dataset.named.items():
            if each.rows is not listing.rows and match_ranks(each.rows, wanted.search).any():
                return _Arranged(shown, name)
    return _Arranged(shown, "")


class TablePanel(LivePanel):
    emptied = Signal(bool)  # whether no row is listed

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._selection = workspace.selection
        self._listing: Live[Listing] = self.live("Predicting")
        self._arranged: Live[_Arranged] = self.live("Finding rows", quiet=True)
        self._order: tuple[str, bool] | None = None  # by name, so that it outlasts a change of table
        self._takes_first = False  # whether the next listing selects its first row
        self._heading = OneLine("strong")
        self._heading.setObjectName("rows_heading")
        self.tables = chooser("Table", [], 10)
        self.tables.activated.connect(lambda _: self._selection.select_table(self.tables.currentText()))
        self.search = QLineEdit(clearButtonEnabled=True, placeholderText="Find an identifier or a row number")
        self.search.setAccessibleName("Find a row")
        self.search.textChanged.connect(self._searched)
        self.in_node = QCheckBox("In the selected node")
        self.in_node.clicked.connect(self._selection.narrow_rows)
        self.worst = QCheckBox("Worst errors")
        self.worst.clicked.connect(self._start_from_worst)
        for box in (self.in_node, self.worst):
            box.setAccessibleName(box.text())
        self.grid = RowGrid()
        self.grid.chosen.connect(self._choose)
        self.grid.sorting_asked.connect(self._sort_by)
        self.search.returnPressed.connect(self.grid.setFocus)
        self._elsewhere = button("", self._go_elsewhere, "Look in the other table")
        self._copy = button("Copy", self._copy_rows, "Copy the listed rows")
        self._export = format_button("Export", "Export the listed rows", self._write_rows)
        self._reasons = format_button("Top reasons", "Export the top reasons", self._write_reasons)
        for each in (self._copy, self._export, self._reasons):
            each.setProperty("role", "quiet")
        top = row(self._heading, self._elsewhere, self._copy, self._export, self._reasons, stretch=0)
        filters = row(self.tables, self.search, self.in_node, self.worst, spacing=10, stretch=1)
        self.setLayout(column(top, filters, self.grid, margins=(14, 8, 12, 10), stretch=2))
        QShortcut(QKeySequence.StandardKey.Find, self, self._find)
        self._selection.table_changed.connect(self.follow)
        self._selection.row_changed.connect(self.follow)
        self._document.opened.connect(self._start_over)

    def refresh(self) -> None:
        ensemble, dataset = self._document.ensemble, self._document.dataset
        if dataset is None:
            return
        name = dataset.name_or_usual(self._selection.table)
        rows = dataset.rows_named(name)
        refill(self.tables, list(dataset.named), list(dataset.named).index(name))
        listing = self._listing.get((ensemble, rows), partial(_listed, ensemble, rows))
        self._offer_filters(listing)
        found = None
        if listing:
            wanted = self._wanted(listing)
            found = self._arranged.get((listing, wanted), partial(_arranged, listing, wanted, dataset))
            if found:
                self._show(listing, wanted, found.shown)
            elif self._arranged.error:
                self._heading.setText(self._arranged.note)
        else:
            self._heading.setText(self._listing.note)
            self.grid.show_nothing()
        self._offer_actions(found)

    def _wanted(self, listing: "Listing") -> "Wanted":
        from sapwood.model.analyses.listing import Wanted  # the worker has loaded it by now

        names = [each.name for each in listing.columns]
        order = None
        if self._order and self._order[0] in names:
            order = names.index(self._order[0]), self._order[1]
        node = self._selection.node if self.in_node.isChecked() else None
        return Wanted(
            self.search.text().strip(),
            (self._selection.tree, node) if node else None,
            self.worst.isChecked() and listing.errors is not None,
            order,
        )

    def _offer_filters(self, listing: "Listing | None") -> None:
        node = self._selection.node
        self.in_node.setChecked(bool(node) and self._selection.narrows_rows)
        allow(self.in_node, "" if node else "Select a node below the root on the Tree page.")
        if listing:
            has_classes = bool(self._document.ensemble.classes)
            tip = (
                "Rows given the wrong class, surest first"
                if has_classes
                else "The tenth that is furthest off"
            )
            why_not = "This needs one true target and one prediction for each row."
            allow(self.worst, why_not if listing.errors is None else "", tip)

    def _offer_actions(self, found: _Arranged | None) -> None:
        model = self._document.model
        no_rows = "" if found and len(found.shown) else "No row is listed."
        allow(self._copy, no_rows, "Copy the listed rows")
        allow(self._export, no_rows or model.why_not_predict(), "Export the listed rows")
        allow(
            self._reasons,
            model.why_not_predict() or why_no_reasons(model.ensemble),
            f"Export every row of this table with the {_REASONS} columns that push it most",
        )
        self._elsewhere.setVisible(bool(found and found.elsewhere))
        if found:
            self._elsewhere.setText(menu_text(f"Found in “{found.elsewhere}” ›"))

    def _show(self, listing: "Listing", wanted: "Wanted", shown: Ints) -> None:
        ensemble = self._document.ensemble
        words = [counted(len(listing.rows), "row")]
        if wanted.search or wanted.node or wanted.worst:
            words = [f"{len(shown):,} of {words[0]}"]
        if wanted.worst:
            words.append("given the wrong class" if ensemble.classes else "among the tenth furthest off")
        if wanted.node:
            words.append(f"in the node “{arrival(ensemble, *wanted.node)}”")
        self._heading.setText(", ".join(words))
        self.grid.show_rows(listing, shown, ensemble)
        self.grid.show_order(wanted.order)
        self.emptied.emit(not len(shown))
        lines = np.flatnonzero(shown == self._selection.row)
        keeps_row = len(lines) and not self._takes_first
        self._takes_first = False
        if keeps_row:
            self.grid.mark(int(lines[0]))
        elif len(shown):
            self.grid.mark(0)
            self._selection.select_row(int(shown[0]))

    def _choose(self, line: int) -> None:
        if found := self._arranged.result:
            self._selection.select_row(int(found.shown[line]))

    def _sort_by(self, position: int) -> None:
        """Largest first, then smallest first, then as the table has them."""
        if listing := self._listing.result:
            name = listing.columns[position].name
            self._order = None if self._order == (name, False) else (name, self._order != (name, True))
            self._from_the_top()

    def _start_from_worst(self) -> None:
        self._order = None
        self._from_the_top()

    def _from_the_top(self) -> None:
        self._takes_first = True
        self.follow()

    def _searched(self, text: str) -> None:
        """Clearing the search keeps the row that it found."""
        self._takes_first = bool(text.strip())
        self.follow()

    def _find(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _go_elsewhere(self) -> None:
        if found := self._arranged.result:
            self._takes_first = True
            self._selection.select_table(found.elsewhere)

    def _start_over(self) -> None:
        self._order = None
        self.worst.setChecked(False)
        self.search.clear()
        self.grid.show_nothing()

    def _copy_rows(self) -> None:
        if (listing := self._listing.result) and (found := self._arranged.result):
            copy_rows(self._workspace, listing, found.shown)

    def _write_rows(self, suffix: str) -> None:
        if (listing := self._listing.result) and (found := self._arranged.result):
            write_rows(self._workspace, self, listing, found.shown, suffix)

    def _write_reasons(self, suffix: str) -> None:
        if listing := self._listing.result:
            write_rows(self._workspace, self, listing, np.arange(len(listing.rows)), suffix, _REASONS)
        else:
            self._workspace.exports.say_there_is_nothing()
