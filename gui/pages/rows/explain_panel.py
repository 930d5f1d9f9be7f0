"""The inspector's page for one row: its values, its path and its waterfall."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.panels.plot_view import PlotView
from sapwood.gui.plots.waterfall import Waterfall
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, chooser, column, holder, label, refill, row, say, spinner
from sapwood.model.analyses.explanation import (
    Explanation,
    row_texts,
    starting_texts,
    used_inputs,
)
from sapwood.model.analyses.importance.methods import why_not_method
from sapwood.model.analyses.importance.shap import shap_units
from sapwood.model.common.numerals import figure, percent


class ExplainPanel(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._exports = workspace.exports
        self._explanation = self.live("Explaining the row", quiet=True)
        self._source: object = None
        self._texts: dict[str, str] = {}
        self._typed: dict[str, str] = {}
        self._chosen_output: int | None = None
        self.number = spinner("Row to explain", 1, 1, 1)
        self.number.valueChanged.connect(self._choose_row)
        self._selection.row_changed.connect(self.follow)
        self._selection.table_changed.connect(self.follow)
        self._which = OneLine()
        self._picker = holder(row(label("Row"), self.number, self._which, stretch=2))
        self.values = QTableWidget(0, 2)
        self.values.setAccessibleName("Values of the row")
        self.values.setHorizontalHeaderLabels(["Column", "Value (type to change it)"])
        self.values.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.values.verticalHeader().hide()
        self.values.verticalHeader().setDefaultSectionSize(24)
        self.values.setTabKeyNavigation(False)
        self.values.itemChanged.connect(self._edited)
        self.prediction = OneLine("strong")
        self.prediction.setObjectName("prediction")
        self.output = chooser("Class to explain")
        self.output.activated.connect(self._choose_output)
        self.plot = PlotView(workspace.view_options, "waterfall", "Waterfall")
        self._units = OneLine()
        self._remark = label("", "note", wraps=True)
        footer = row(
            self._units,
            *export_buttons(self._exports, self, lambda _: self.plot.picture(), "waterfall"),
            stretch=0,
            spacing=0,
        )
        layout = column(
            self._picker,
            self.values,
            self._remark,
            row(self.prediction, self.output, stretch=0),
            self.plot,
            footer,
            margins=(14, 6, 12, 6),
            stretch=1,
        )
        layout.setStretchFactor(self.values, 2)
        layout.setStretchFactor(self.plot, 3)
        self.setLayout(layout)

    def refresh(self) -> None:
        ensemble = self._document.ensemble
        tree = self._selection.tree_index
        dataset = self._document.dataset
        name = dataset.name_or_usual(self._selection.table) if dataset else ""
        rows = dataset.rows_named(name) if dataset else None
        self._picker.setVisible(rows is not None)
        self.number.blockSignals(True)
        self.number.setMaximum(len(rows) if rows else 1)
        self.number.setValue(self._selection.row + 1)
        self.number.blockSignals(False)
        source = (rows.inputs, int(rows.index[self.number.value() - 1])) if rows else None
        if self._source != (source, used_inputs(ensemble)):
            self._source = (source, used_inputs(ensemble))
            self._chosen_output = None
            self._texts = row_texts(*source) if source else starting_texts(ensemble)
            self._typed = {} if source else dict(self._texts)
            self._list_values()
        if rows and source:
            table = rows.inputs.table
            line = f", line {table.lines[source[1]]:,}" if table else ""
            words = f"of {len(rows):,} in “{name}”{line}."
            if rows.has_target:
                truth = rows.target[self.number.value() - 1, 0]
                words += f" Its target: {ensemble.classes[int(truth)] if ensemble.classes else figure(truth)}"
            self._which.setText(words)
        typed = dict(self._typed)
        model = self._document.model
        position = self.number.value() - 1 if rows else None
        explanation = self._explanation.get(
            (model, name, tree, position, typed),
            lambda _: (model.using(name) if name else model).explain_row(position, typed, tree),
        )
        self._selection.light_route(explanation.route if explanation else None)
        self._show(explanation)

    def _show(self, explanation: Explanation | None) -> None:
        ensemble = self._document.ensemble
        self.output.setVisible(ensemble.outputs > 1)
        say(self._remark, explanation.remark if explanation else "")
        if explanation is None:
            self.prediction.setText("")
            self.plot.show_picture(None, self._explanation.note)
            return
        gives_chances = bool(ensemble.classes) and ensemble.link != "unknown"
        leader = int(explanation.predicted.argmax()) if gives_chances else 0
        output = min(leader if self._chosen_output is None else self._chosen_output, ensemble.outputs - 1)
        refill(self.output, ensemble.output_titles, output)
        said = (
            f"{ensemble.classes[leader]} ({percent(explanation.predicted[leader])})"
            if gives_chances
            else figure(explanation.predicted[output])
        )
        verb = "Raw output" if ensemble.link == "unknown" else "Predicts"
        self.prediction.setText(f"{verb} {said}")
        if explanation.values is None:
            self.plot.show_picture(None, why_not_method(ensemble, "shap"))
            return
        names = [
            f"{name} = {(self._texts | self._typed)[name].strip() or 'missing'}"
            for name in used_inputs(ensemble)
        ]
        which = f" for {ensemble.output_titles[output]}" if ensemble.classes or ensemble.outputs > 1 else ""
        self._units.setText(f"SHAP values{which}, in {shap_units(ensemble)}.")
        waterfall = Waterfall(float(explanation.base[output]), names, explanation.values[:, output])
        self.plot.show_picture(waterfall.picture(f"Why the model predicts {said}", self._units.text()))

    def _list_values(self) -> None:
        names = used_inputs(self._document.ensemble)
        self.values.blockSignals(True)
        self.values.setRowCount(len(names))
        for line, name in enumerate(names):
            heading = QTableWidgetItem(name)
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.values.setItem(line, 0, heading)
            self.values.setItem(line, 1, QTableWidgetItem(self._texts[name]))
        self.values.blockSignals(False)

    def _edited(self, item: QTableWidgetItem) -> None:
        self._typed[used_inputs(self._document.ensemble)[item.row()]] = item.text()
        self.follow()

    def _choose_row(self, number: int) -> None:
        self._selection.select_row(number - 1)

    def _choose_output(self, output: int) -> None:
        self._chosen_output = output
        self.follow()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._selection.light_route(None)
