"""Showing and editing the groups of related columns."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from sapwood.gui.pages.features.findings import judged
from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.figure_view import FigureView
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.plots.matrices import RELATED
from sapwood.gui.plots.plot import Plot
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import allow, column, label, push_button, row
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.model.analyses.importance.groups import Groups


class GroupsView(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._exports = workspace.exports
        self._selection = workspace.selection
        self._related = self.live("Comparing columns")
        self._plotted: object = None
        self._marks: dict[str, str] = {}  # what the user typed beside each column
        self.plot = FigureView(workspace, "groups_plot", "Related columns")
        self.members = QTableWidget(0, 2)
        self.members.setAccessibleName("Group of each column")
        self.members.setHorizontalHeaderLabels(["Column", "Group"])
        self.members.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.members.setColumnWidth(1, 60)
        self.members.verticalHeader().hide()
        self.members.verticalHeader().setDefaultSectionSize(24)
        self.members.setTabKeyNavigation(False)
        self.members.setFixedWidth(260)
        self.members.itemChanged.connect(self._edited)
        self._reset = push_button("Find groups automatically", lambda: self._set(None))
        hint = label(
            "Give columns the same letter to have the audit shuffle them together.", "muted", wraps=True
        )
        self._caption = label("", "muted", wraps=True)
        footer = row(
            self._caption,
            *export_buttons(self._exports, self, lambda _: self.plot.picture(), "related columns"),
            stretch=0,
        )
        self.setLayout(
            row(
                column(self.plot, footer, stretch=0),
                column(hint, self.members, self._reset, stretch=1),
                margins=(14, 12, 14, 12),
                spacing=14,
                stretch=0,
            )
        )

    def chart_picture(self) -> Picture | None:
        return self.plot.picture()

    def _typed_groups(self) -> Groups:
        groups: dict[str, list[str]] = {}
        for name, mark in self._marks.items():
            groups.setdefault(mark.strip().upper(), []).append(name)
        return tuple(tuple(members) for mark, members in groups.items() if mark and len(members) > 1)

    def refresh(self) -> None:
        ensemble = self._document.ensemble
        dataset = self._document.dataset
        related = None
        if dataset:
            model = judged(self._document.model, self._selection.table)
            related = self._related.get(
                (dataset, model.judging_table()), lambda progress: model.associations(progress=progress)
            )
        allow(self._reset, "The groups are the automatic ones." if ensemble.groups is None else "")
        self.members.setEnabled(related is not None)
        if related is None:
            self.plot.show_plot(None, self._related.note if dataset else "No table is attached.")
            return
        groups = related.groups if ensemble.groups is None else ensemble.groups
        if self._plotted != (related, groups) or self.plot.plot is None:
            self._plotted = (related, groups)
            plot = Plot(RELATED, replace(related, groups=groups))
            self.plot.show_plot(plot)
            self._caption.setText(plot.caption)
        names = [related.names[k] for k in related.order]
        if list(self._marks) != names or set(map(frozenset, groups)) != set(
            map(frozenset, self._typed_groups())
        ):
            marks = {
                name: chr(65 + k % 26) + str(k // 26 or "")
                for k, members in enumerate(groups)
                for name in members
            }
            self._marks = {name: marks.get(name, "") for name in names}
            self._list()

    def _list(self) -> None:
        self.members.blockSignals(True)
        self.members.setRowCount(len(self._marks))
        for line, (name, mark) in enumerate(self._marks.items()):
            heading = QTableWidgetItem(name)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.members.setItem(line, 0, heading)
            self.members.setItem(line, 1, QTableWidgetItem(mark))
        self.members.blockSignals(False)

    def _edited(self, item: QTableWidgetItem) -> None:
        before = self._typed_groups()
        self._marks[list(self._marks)[item.row()]] = item.text()
        if self._typed_groups() != before:
            self._set(self._typed_groups())

    def _set(self, groups: Groups | None) -> None:
        self._document.edit("Change groups", replace(self._document.ensemble, groups=groups))
