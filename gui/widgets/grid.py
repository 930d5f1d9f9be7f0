"""A read-only table of any length, whose cells are made as they come into view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.model.common.arrays import Array

Index = QModelIndex | QPersistentModelIndex
_ROOT, _ROW = QModelIndex(), 24


@dataclass(frozen=True)
class GridColumn:
    title: str
    text: Callable[[int], str]
    width: int = 0  # 0 takes the spare room
    numeric: bool = False
    keys: Callable[[], Array] | None = None  # what it sorts by
    colour: Callable[[int], str] | None = None


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.columns: Sequence[GridColumn] = ()
        self.order: Array = np.arange(0)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        return self._answer(self.columns[section], role, lambda: self.columns[section].title)

    def data(self, index: Index, role: int = 0) -> Any:
        column = self.columns[index.column()]
        if role == _INK and column.colour:
            return QColor(column.colour(int(self.order[index.row()])))
        return self._answer(column, role, lambda: column.text(int(self.order[index.row()])))

    def _answer(self, column: GridColumn, role: int, text: Callable[[], str]) -> Any:
        if role == _ALIGNMENT:
            return _RIGHT if column.numeric else _LEFT
        if role == _DISPLAY:
            return text()
        return tooltip(text()) if role == _TOOLTIP else None


# Looked up once, because views ask for these thousands of times.
_DISPLAY, _TOOLTIP, _ALIGNMENT = (
    Qt.ItemDataRole.DisplayRole,
    Qt.ItemDataRole.ToolTipRole,
    Qt.ItemDataRole.TextAlignmentRole,
)
_INK = Qt.ItemDataRole.ForegroundRole
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class Grid(QTableView):
    chosen = Signal(int)  # a row, numbered as the columns number it

    def __init__(self, name: str, accessible_name: str, wraps: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=wraps)
        self.setTabKeyNavigation(False)
        self.setObjectName(name)
        self.setAccessibleName(accessible_name)
        self._cells = _Cells(self)
        self._sorted_by: tuple[int, bool] | None = None
        self._filling = False
        self._sizing_columns = False
        self.setModel(self._cells)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().sectionClicked.connect(self.sort_by)
        self.horizontalHeader().sectionResized.connect(self._fit_rows)
        self.selectionModel().selectionChanged.connect(self._announce)

    @property
    def current(self) -> int | None:
        rows = self.selectionModel().selectedRows()
        return int(self._cells.order[rows[0].row()]) if rows else None

    def fill(self, columns: Sequence[GridColumn], count: int) -> None:
        cells = self._cells
        header = self.horizontalHeader()
        same_columns = [c.title for c in columns] == [c.title for c in cells.columns]
        order = np.arange(count)
        if not same_columns:
            self._sorted_by = None
            header.setSortIndicatorShown(False)
        elif self._sorted_by and (keys := columns[self._sorted_by[0]].keys):
            order = np.argsort(keys(), kind="stable")[:: -1 if self._sorted_by[1] else 1]
        if same_columns and count == len(cells.order):
            cells.columns = columns
            cells.order = order
            self.viewport().update()
            self._fit_rows()
            return
        cells.beginResetModel()
        cells.columns = columns
        cells.order = order
        cells.endResetModel()
        self._sizing_columns = True
        for position, column in enumerate(columns):
            header.setSectionResizeMode(
                position,
                QHeaderView.ResizeMode.Interactive if column.width else QHeaderView.ResizeMode.Stretch,
            )
            header.resizeSection(position, column.width or header.sectionSize(position))
        self._sizing_columns = False
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Only those in view are measured, so a long table stays quick."""
        if self._sizing_columns:  # each would measure the rows again
            return
        line = max(0, self.rowAt(0))
        while (
            self.wordWrap()
            and line < len(self._cells.order)
            and self.rowViewportPosition(line) < self.height()
        ):
            self.setRowHeight(line, max(_ROW, self.sizeHintForRow(line)))
            line += 1

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows()

    def sort_by(self, position: int) -> None:
        """Largest first, then smallest first on a second click."""
        if self._cells.columns[position].keys:
            current = self.current
            descending = self._sorted_by != (position, True)
            self._sorted_by = (position, descending)
            self.horizontalHeader().setSortIndicatorShown(True)
            self.horizontalHeader().setSortIndicator(position, Qt.SortOrder(int(descending)))
            self.fill(self._cells.columns, len(self._cells.order))
            self.mark(current)

    def mark(self, row: int | None) -> None:
        """Select a row without announcing it."""
        self._filling = True
        if row is None:
            self.clearSelection()
        elif row != self.current:
            self.selectRow(int(np.flatnonzero(self._cells.order == row)[0]))
        self._filling = False

    def _announce(self) -> None:
        if not self._filling and (row := self.current) is not None:
            self.chosen.emit(row)
