"""Training a model again without some columns, and comparing the two."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.figure_view import FigureView
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.plots.catalogue import plot_of
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import column, label, push_button, row
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.model.analyses.refit import Refit, why_not_refit
from sapwood.model.tree.edits.core import Place


class RefitView(LivePanel):
    adopted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._measures = workspace.measures
        self._exports = workspace.exports
        self._refit = self.live("Refitting")
        self._listed: list[str] = []
        self.columns = QListWidget()
        self.columns.setAccessibleName("Columns to leave out")
        self.columns.setFixedWidth(230)
        self.columns.itemChanged.connect(self.follow)
        self.summary = label("", "strong", wraps=True)
        self.summary.setObjectName("refit_summary")
        self.plot = FigureView(workspace, "refit_plot", "Importance before and after")
        self._keep = push_button("Replace the open model", self._adopt, primary=True)
        footer = row(
            *export_buttons(self._exports, self, lambda _: self.plot.picture(), "comparison"),
            None,
            self._keep,
        )
        left = column(label("Tick the columns to leave out.", "muted"), self.columns)
        self.setLayout(
            row(
                left,
                column(
                    self.summary,
                    self.plot,
                    footer,
                    stretch=1,
                ),
                margins=(14, 12, 14, 12),
                spacing=14,
                stretch=1,
            )
        )

    def chart_picture(self) -> Picture | None:
        return self.plot.picture()

    def _list(self, ticked: set[str]) -> None:
        self._listed = self._document.ensemble.input_names
        self.columns.blockSignals(True)
        self.columns.clear()
        for name in self._listed:
            QListWidgetItem(name, self.columns).setCheckState(
                Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
            )
        self.columns.blockSignals(False)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            chosen = np.flatnonzero(self._measures.features_of_bar(self._selection.bar or ""))
            self._list({self._document.ensemble.features[feature].input_name for feature in chosen})
        super().showEvent(event)

    def refresh(self) -> None:
        ensemble = self._document.ensemble
        dataset = self._document.dataset
        if self._listed != ensemble.input_names:
            self._list(set())
        names = [
            name
            for line, name in enumerate(self._listed)
            if self.columns.item(line).checkState() == Qt.CheckState.Checked
        ]
        model = self._document.model
        reason = why_not_refit(ensemble, dataset)
        if not reason and not names:
            reason = "Tick a column, or all the columns of a group."
        if reason:
            self._refit.drop()
        else:
            self._refit.get((model, names), lambda progress: model.refit_without(names, progress=progress))
        refit: Refit | None = self._refit.result
        self._keep.setEnabled(refit is not None)
        self.summary.setText(refit.summary if refit else "")
        self.plot.show_plot(plot_of(refit) if refit else None, reason or self._refit.note)

    def _adopt(self) -> None:
        if (refit := self._refit.result) is not None:
            # An attachment of its own, since the rows are now encoded for fewer columns.
            ensemble = replace(refit.ensemble, attachment=replace(refit.ensemble.attachment))
            self.adopted.emit()
            refitted = replace(self._document.model, ensemble=ensemble, dataset=refit.dataset)
            self._document.edit("Refit", refitted, Place(0, 0))
