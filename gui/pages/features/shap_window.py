"""The window with the SHAP beeswarm and dependence plot."""

from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.figure_view import FigureView
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.plots.catalogue import plot_of
from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import Segmented, button, chooser, column, label, refill, row
from sapwood.model.analyses.importance.shap import Shap
from sapwood.model.common.notices import Sampled


class ShapWindow(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._measures = workspace.measures
        self._exports = workspace.exports
        self._values: Live[Shap] = self.live("Computing SHAP values")
        self._plots: Shap | None = None
        self._plots_of: object = None
        self._uses_all = False
        self._feature: str | None = None
        self.kind = Segmented("Beeswarm", "Dependence")
        self.feature = chooser("Feature", least_letters=16)
        self.output = chooser("Class")
        self._all_rows = button("Use all rows", self._use_all)
        self.plot = FigureView(workspace, "shap_plot", "SHAP plot")
        self._caption = label("", "muted", wraps=True)
        self.kind.chosen.connect(self.follow)
        self.output.activated.connect(self.follow)
        self.feature.activated.connect(self._choose)
        header = row(
            self.kind,
            self.feature,
            self.output,
            None,
            self._all_rows,
            *export_buttons(self._exports, self, lambda _: self.plot.picture(), "SHAP plot"),
        )
        self.setLayout(column(header, self.plot, self._caption, margins=(14, 10, 14, 10), stretch=1))

    def _choose(self, rank: int) -> None:
        if self._plots:
            self._selection.select_bar(self._plots.names[self._plots.ranking[rank]])

    def _use_all(self) -> None:
        self._uses_all = True
        self.follow()

    def refresh(self) -> None:
        ensemble = self._document.ensemble
        self.feature.setVisible(self.kind.current == 1)
        self.output.setVisible(ensemble.outputs > 1)
        chosen = self.output.currentIndex()
        refill(
            self.output,
            ensemble.output_titles,
            chosen if 0 <= chosen < ensemble.outputs else int(ensemble.outputs == 2),
        )
        self._caption.setText("")
        if self._document.dataset is None or self._measures.why_not_method("shap"):
            self.plot.show_plot(None, self._measures.why_not_method("shap"))
            return
        model = self._document.model
        quick = not self._uses_all
        shap = self._values.get((model, quick), lambda progress: model.shap(quick=quick, progress=progress))
        samples = [note for note in shap.notes if isinstance(note, Sampled)] if shap else []
        self._all_rows.setVisible(bool(samples))
        if shap is None:
            self.plot.show_plot(None, self._values.note)
            return
        self._plots = shap = shap.by_column
        names = [shap.names[each] for each in shap.ranking]
        self._feature = self._selection.bar if self._selection.bar in names else self._feature
        refill(self.feature, names, names.index(self._feature) if self._feature in names else 0)
        asked = (shap, self.feature.currentText() if self.kind.current else None, self.output.currentIndex())
        if self.plot.plot is None or asked != self._plots_of:
            self._plots_of = asked
            self.plot.show_plot(plot_of(shap.focused(*asked[1:])))
        self._caption.setText(self.plot.accessibleDescription())
