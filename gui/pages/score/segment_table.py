"""The table of segments, in which a leaf is named where it stands."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from sapwood.gui.pages.score.tables import NAME_COLUMN, segment_columns
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.grid import Grid
from sapwood.model.analyses.scoring.segments import Segments
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.names import name_leaf

_NAMING_KEYS = (Qt.Key.Key_F2, Qt.Key.Key_Return, Qt.Key.Key_Enter)
_LEAST_RULE_WIDTH = 280


class _Entry(QLineEdit):
    cancelled = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancelled.emit()
        else:
            super().keyPressEvent(event)
        event.accept()  # the table behind it would take Enter as a call to name again


class SegmentTable(Grid):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("segments", "Segments", wraps=True)
        self._document = workspace.document
        self._selection = workspace.selection
        self._named_id: int | None = None  # the node whose name is being typed
        self.entry = _Entry(self.viewport(), placeholderText="Name")
        self.entry.cancelled.connect(self._close_entry)
        self.entry.setAccessibleName("Name of the segment")
        self.entry.hide()
        self.entry.editingFinished.connect(self._commit)
        self.verticalScrollBar().valueChanged.connect(self._commit)
        self.doubleClicked.connect(self.start_naming)
        self.chosen.connect(self._select)
        self._document.opened.connect(self._close_entry)

    def show_segments(self, segments: Segments, table: str) -> None:
        columns = segment_columns(segments, table)
        if self.viewport().width() - sum(each.width for each in columns) < _LEAST_RULE_WIDTH:
            columns = [each if each.width else replace(each, width=_LEAST_RULE_WIDTH) for each in columns]
        self.fill(columns, len(segments))
        leaves = segments.tree.shape.leaves.tolist()
        self.mark(leaves.index(self._selection.node) if self._selection.node in leaves else None)

    def start_naming(self) -> None:
        tree, node = self._selection.tree, self._selection.node
        if self.current is None or node is None or tree.shape.is_split[node]:
            return
        cell = self.model().index(self.selectionModel().selectedRows()[0].row(), NAME_COLUMN)
        self.scrollTo(cell)
        self._named_id = int(tree.id[node])
        self.entry.setText(tree.name[node])
        self.entry.setGeometry(self.visualRect(cell))
        self.entry.show()
        self.entry.selectAll()
        self.entry.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _NAMING_KEYS:
            self.start_naming()
        else:
            super().keyPressEvent(event)

    def _select(self, leaf: int) -> None:
        leaves = self._selection.tree.shape.leaves
        if leaf < len(leaves):
            self._selection.select_node(int(leaves[leaf]))

    def _close_entry(self) -> None:
        self._named_id = None
        if self.entry.hasFocus():
            self.setFocus()
        self.entry.hide()

    def _commit(self) -> None:
        tree = self._selection.tree
        node = None if self._named_id is None else tree.find(self._named_id)
        self._close_entry()
        if node is not None and not tree.shape.is_split[node] and tree.name[node] != self.entry.text():
            self._document.edit(
                "Name leaf", name_leaf(self._document.ensemble, Place(0, node), self.entry.text())
            )
