"""Why the selected row gets its prediction: its waterfall, its path, and values to try."""

from functools import partial

from sapwood.gui.pages.rows.what_if_table import WhatIfTable
from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.figure_view import FigureView
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.plots.catalogue import plot_of
from sapwood.gui.state.live import Live
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, allow, button, chooser, column, label, refill, row, say
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.analyses.explanation import Explanation, explained_outputs
from sapwood.model.analyses.what_if import known_labels, starting_texts
from sapwood.model.common.labels import class_title
from sapwood.model.common.notices import cautions
from sapwood.model.common.progress import Progress
from sapwood.model.model import Model
from sapwood.model.tables.finding import row_number


def _explained(
    model: Model,
    table: str,
    number: int | None,
    tree: int,
    output: str | None,
    changes: dict[str, str],
    _: Progress,
) -> Explanation:
    if number is None:
        return model.explain_row(None, starting_texts(model.ensemble) | changes, tree, output=output)
    return model.using(table).explain_row(number, changes, tree, output=output)


def _strongest_first(explanation: Explanation) -> dict[str, str]:
    cells = explanation.cells
    return {name: cells[name] for name in explanation.names if name in cells} | cells


class ReasonsPanel(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._own: Live[Explanation] = self.live("Explaining the row", quiet=True)
        self._changed: Live[Explanation] = self.live("Explaining the row", quiet=True)
        self._row: object = None  # what the typed values belong to
        self._output: str | None = None
        self._is_idle = False
        self._title = OneLine("strong")
        self._title.setObjectName("row_title")
        self._sentence = OneLine("")
        self._sentence.setObjectName("prediction")
        self._notes = label("", "problem", wraps=True)
        self._notes.setObjectName("row_notes")
        self.output = chooser("Class to explain")
        self.output.activated.connect(self._choose_output)
        self.waterfall = FigureView(workspace, "waterfall", "Waterfall")
        self.values = WhatIfTable()
        self.values.edited.connect(self.follow)
        self._put_back = button("Put back", self.values.put_back, "Put back the row's own values")
        self._path_title = OneLine("strong")
        self.path = Grid("path", "Path through the tree", wraps=True)
        self.path.horizontalHeader().hide()
        self._to_tree = button("Show on the tree", self._show_on_tree, "Show the path on the tree")
        for each in (self._put_back, self._to_tree):
            each.setProperty("role", "quiet")
        self._arrange(workspace)
        self._selection.row_changed.connect(self.follow)
        self._selection.table_changed.connect(self.follow)
        self._selection.changed.connect(self._put_out_route)
        self._document.opened.connect(self._start_over)

    def _arrange(self, workspace: Workspace) -> None:
        exports = export_buttons(workspace.exports, self, lambda _: self.waterfall.picture(), "waterfall")
        hint = OneLine()
        hint.setText("Click a value to change it")
        what_if = column(
            row(label("What if", "strong"), hint, self._put_back, stretch=1), self.values, spacing=2
        )
        path = column(row(self._path_title, self._to_tree, stretch=0), self.path, spacing=2)
        below = row(what_if, path, spacing=16)
        below.setStretch(0, 6)
        below.setStretch(1, 5)
        heading = row(self._title, self.output, *exports, stretch=0)
        layout = column(heading, self._sentence, self._notes, self.waterfall, below, margins=(16, 8, 14, 10))
        layout.setStretch(3, 8)
        layout.setStretch(4, 5)
        self.setLayout(layout)

    def set_idle(self, is_idle: bool) -> None:
        """While no row is listed, so that the last one is not taken for what was searched for."""
        if is_idle != self._is_idle:
            self._is_idle = is_idle
            self.follow()

    def refresh(self) -> None:
        model, dataset = self._document.model, self._document.dataset
        table, number = "", None
        if dataset:
            table = dataset.name_or_usual(self._selection.table)
            rows = dataset.rows_named(table)
            if self._is_idle or self._selection.row >= len(rows):
                self.values.forget()
                self._show(None, "No row is listed.")
                return
            number = row_number(rows.inputs, rows.index[self._selection.row])
        if self._row != (table, number):
            self._row = (table, number)
            self.values.forget()
        if self._output not in explained_outputs(model.ensemble):
            self._output = None
        asked = (model, table, number, self._selection.tree_index)
        live = self._own
        if own := live.get((*asked, self._output), partial(_explained, *asked, self._output, {})):
            self.values.show_row(_strongest_first(own), known_labels(model.ensemble))
            if changes := dict(self.values.changes):
                live = self._changed
                live.get((own, changes), partial(_explained, *asked, own.output, changes))
        self._show(live.result, live.note)

    def _show(self, explanation: Explanation | None, notice: str) -> None:
        ensemble = self._document.ensemble
        outputs = list(explained_outputs(ensemble))
        own = explanation or (None if self._is_idle and self._document.dataset else self._own.result)
        self.output.setVisible(len(outputs) > 1 and ensemble.event_class is None)
        if own and own.output in outputs:
            refill(self.output, list(map(class_title, outputs)), outputs.index(own.output))
        self._title.setText(own.title if own else "")
        advice = "" if self._document.dataset else " To list real rows, use Data › Attach a table."
        self._sentence.setText(explanation.sentence + advice if explanation else "")
        say(self._notes, " ".join(cautions(explanation.notes)) if explanation else "")
        if explanation is None or explanation.base is None:
            self.waterfall.show_plot(None, explanation.notes[-1] if explanation else notice)
        elif (plot := plot_of(explanation)) != self.waterfall.plot:
            self.waterfall.show_plot(plot)
        which = f" in tree {self._selection.tree_index + 1}" if len(ensemble.trees) > 1 else ""
        self._path_title.setText(f"Path{which}")
        steps = explanation.path if explanation else ()
        self.path.fill([GridColumn("Condition", steps.__getitem__)], len(steps))
        self._selection.light_route(explanation.route if explanation else None)
        allow(self._put_back, "" if self.values.changes else "No value has been changed.")
        self._to_tree.setEnabled(explanation is not None)

    def _choose_output(self, position: int) -> None:
        self._output = explained_outputs(self._document.ensemble)[position]
        self.follow()

    def _show_on_tree(self) -> None:
        if route := self._selection.route:
            self._selection.show_page(Page.TREE)
            if not self._selection.narrows_rows:  # or the list would shrink to the leaf
                self._selection.select_node(route[-1])

    def _put_out_route(self) -> None:
        """The path stays lit on the Tree page until something off it is selected."""
        if not self.isVisible() and self._selection.node not in (self._selection.route or ()):
            self._selection.light_route(None)

    def _start_over(self) -> None:
        self._output = None
        self._is_idle = False
        self.values.forget()
