"""Every column's SHAP values at once."""

from sapwood.gui.pages.features.findings import on_table
from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.figure_view import FigureView
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.plots.catalogue import plot_of
from sapwood.gui.plots.plot import Plot
from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import button, chooser, column, label, refill, row
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.model.analyses.importance.shap import Shap
from sapwood.model.common.notices import Sampled


class BeeswarmView(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._values: Live[Shap] = self.live("Computing SHAP values")
        self._plot: Live[Plot] = self.live("Arranging the rows", quiet=True)
        self._in_full: object = None  # the rows that are not to be sampled
        self.output = chooser("Class")
        self.output.activated.connect(self.follow)
        self._all_rows = button("Use all rows", self._use_all)
        self.plot = FigureView(workspace, "shap_plot", "SHAP plot")
        self._caption = label("", "muted", wraps=True)
        buttons = export_buttons(workspace.exports, self, lambda _: self.plot.picture(), "SHAP plot")
        footer = row(self._caption, self.output, self._all_rows, *buttons, stretch=0)
        self.setLayout(column(self.plot, footer, margins=(14, 4, 14, 10), stretch=0))

    def chart_picture(self) -> Picture | None:
        return self.plot.picture()

    def _use_all(self) -> None:
        self._in_full = self._document.dataset
        self.follow()

    def refresh(self) -> None:
        model, dataset, table = self._document.model, self._document.dataset, self._selection.table
        if dataset is None:
            return
        ensemble, quick, chosen = model.ensemble, self._in_full is not dataset, self.output.currentIndex()
        has_many = ensemble.outputs > 1 and ensemble.event_class is None
        self.output.setVisible(has_many)
        refill(self.output, ensemble.output_titles, chosen if 0 <= chosen < ensemble.outputs else 0)
        shap = self._values.get(
            (model, table, quick),
            lambda progress: on_table(model, table).shap(quick=quick, progress=progress),
        )
        self._all_rows.setVisible(shap is not None and any(isinstance(note, Sampled) for note in shap.notes))
        plot = None
        if shap:
            output = self.output.currentIndex() if has_many else None
            plot = self._plot.get((shap, output), lambda _: plot_of(shap.focused(output=output)))
        self.plot.show_plot(plot, self._values.note or self._plot.note)
        self._caption.setText(plot.caption if plot else "")
