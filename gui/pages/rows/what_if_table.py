"""A row's values, which can be typed over or chosen."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QAbstractItemModel, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.gui.widgets.grid import Index

_NAME, _VALUE = range(2)
_MOST_CHOICES = 2000


class _Entries(QStyledItemDelegate):
    """Offers a column's known labels, and takes any other text too."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.labels: Mapping[str, Sequence[str]] = {}

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        labels = self.labels.get(index.sibling(index.row(), _NAME).data())
        if not labels:
            return super().createEditor(parent, option, index)
        choices = QComboBox(parent, editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        choices.addItems(labels[:_MOST_CHOICES])
        choices.activated.connect(self._chosen)
        return choices

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findText(index.data()))
            editor.setEditText(index.data())
            if entry := editor.lineEdit():
                entry.selectAll()
        else:
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox):
            model.setData(index, editor.currentText())
        else:
            super().setModelData(editor, model, index)

    def _chosen(self) -> None:
        """A choice counts at once, with no need to leave the cell."""
        self.commitData.emit(self.sender())


class WhatIfTable(QTableWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(0, 2)
        self.setAccessibleName("Values of the row")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.changes: dict[str, str] = {}
        self._own: Mapping[str, str] = {}
        self._entries = _Entries(self)
        self.setItemDelegate(self._entries)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(26)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.clicked.connect(self._open_entry)
        self.activated.connect(self._open_entry)
        self.itemChanged.connect(self._take)

    def show_row(self, cells: Mapping[str, str], labels: Mapping[str, Sequence[str]]) -> None:
        """The changes stay, so that they outlast an edit of the model."""
        self._entries.labels = labels
        if cells != self._own:
            self._own = cells
            self.changes = {name: text for name, text in self.changes.items() if name in cells}
            self._list()

    def forget(self) -> None:
        self.changes = {}
        self._own = {}
        self._list()

    def put_back(self) -> None:
        self.changes = {}
        self._list()
        self.edited.emit()

    def _list(self) -> None:
        self.blockSignals(True)
        self.setRowCount(0)
        self.setRowCount(len(self._own))
        for line, name in enumerate(self._own):
            heading = QTableWidgetItem(name)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            heading.setToolTip(tooltip(name))
            value = QTableWidgetItem(self.changes.get(name, self._own[name]))
            self._dress(name, value)
            self.setItem(line, _NAME, heading)
            self.setItem(line, _VALUE, value)
        self.blockSignals(False)

    def _dress(self, name: str, value: QTableWidgetItem) -> None:
        font = self.font()
        font.setBold(name in self.changes)
        value.setFont(font)
        was = f"Was {self._own[name] or 'missing'}"
        value.setToolTip(tooltip(was if name in self.changes else "Click to change it"))

    def _open_entry(self, index: Index) -> None:
        value = index.sibling(index.row(), _VALUE)
        self.setCurrentIndex(value)
        if self.state() != QTableWidget.State.EditingState:
            self.edit(value)

    def _take(self, value: QTableWidgetItem) -> None:
        name = list(self._own)[value.row()]
        self.changes[name] = value.text().strip()
        if self.changes[name] == self._own[name].strip():
            del self.changes[name]
        self.blockSignals(True)
        self._dress(name, value)
        self.blockSignals(False)
        self.edited.emit()
