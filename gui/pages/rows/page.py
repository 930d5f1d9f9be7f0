"""The table with its predictions, beside the reasons for the selected row."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from sapwood.gui.pages.rows.reasons_panel import ReasonsPanel
from sapwood.gui.pages.rows.table_panel import TablePanel
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import column
from sapwood.gui.widgets.drawing.picture import Picture


class RowsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self.table = TablePanel(workspace)
        self.reasons = ReasonsPanel(workspace)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.table)
        splitter.addWidget(self.reasons)
        splitter.setSizes([7400, 6260])
        self.setLayout(column(splitter))
        self.setProperty("role", "window")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.table.emptied.connect(self.reasons.set_idle)
        workspace.on_change(self._offer_table)
        self._offer_table()

    def chart_picture(self) -> Picture | None:
        return self.reasons.waterfall.picture()

    def _offer_table(self) -> None:
        has_rows = self._document.dataset is not None
        self.table.setVisible(has_rows)
        self.setFocusProxy(self.table.search if has_rows else self.reasons.values)
