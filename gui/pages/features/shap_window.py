"""The window with the SHAP beeswarm and dependence plot."""

from sapwood.gui.chart.export_dialog import export_buttons
from sapwood.gui.chart.measures import quick_rows, sample_note
from sapwood.gui.chart.plot_view import PlotView
from sapwood.gui.plots.shap_plots import ShapPlots
from sapwood.gui.state.live import LivePanel
from sapwood.gui.state.session import Session
from sapwood.gui.widgets.controls import Segmented, button, chooser, column, label, refill, row
from sapwood.model.analyses.importance.shap import shap_values
from sapwood.model.common.arrays import Floats
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress


class ShapWindow(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._values = self.live("Computing SHAP values")
        self._plots: ShapPlots | None = None
        self._plots_of: object = None
        self._uses_all = False
        self._feature: str | None = None
        self.kind = Segmented("Beeswarm", "Dependence")
        self.feature, self.output = chooser("Feature", least_letters=16), chooser("Class")
        self._all_rows = button("Use all rows", self._use_all)
        self.plot, self._caption = PlotView(session, "shap_plot", "SHAP plot"), label("", "muted", wraps=True)
        self.kind.chosen.connect(self.follow)
        self.output.activated.connect(self.follow)
        self.feature.activated.connect(self._choose)
        header = row(
            self.kind,
            self.feature,
            self.output,
            None,
            self._all_rows,
            *export_buttons(session, self, lambda _: self.plot.picture(), "SHAP plot"),
        )
        self.setLayout(column(header, self.plot, self._caption, margins=(14, 10, 14, 10), stretch=1))

    def _choose(self, rank: int) -> None:
        if self._plots:
            self.session.select_bar(self._plots.ensemble.features[self._plots.ranking[rank]].name)

    def _use_all(self) -> None:
        self._uses_all = True
        self.follow()

    def refresh(self) -> None:
        session, ensemble = self.session, self.session.ensemble
        self.feature.setVisible(self.kind.current == 1)
        self.output.setVisible(ensemble.outputs > 1)
        chosen = self.output.currentIndex()
        refill(
            self.output,
            ensemble.output_titles,
            chosen if 0 <= chosen < ensemble.outputs else int(ensemble.outputs == 2),
        )
        self._caption.setText("")
        if session.dataset is None or session.why_not_method("shap"):
            self.plot.show_picture(None, session.why_not_method("shap"))
            return
        whole = session.dataset.any_rows
        most = len(whole) if self._uses_all else quick_rows(ensemble, "shap")
        self._all_rows.setVisible(most < len(whole))

        def work(progress: Progress) -> tuple[Floats, Floats]:
            rows = whole.sample(most)
            return shap_values(ensemble, rows.inputs, rows.index, progress).values, rows.columns

        if (result := self._values.get((ensemble, whole, most), work)) is None:
            self.plot.show_picture(None, self._values.note)
            return
        (values, columns), output = result, self.output.currentIndex()
        if self._plots is None or self._plots_of != (ensemble, whole, most, output):
            note = (*sample_note(len(values), len(whole)), f"On {counted(len(values), 'row')}.")[0]
            self._plots, self._plots_of = (
                ShapPlots(ensemble, values[:, :, output], columns, output, note),
                (ensemble, whole, most, output),
            )
        names = [ensemble.features[feature].name for feature in self._plots.ranking]
        self._feature = session.bar if session.bar in names else self._feature
        titles = [self._plots.names[feature] for feature in self._plots.ranking]
        refill(self.feature, titles, names.index(self._feature) if self._feature in names else 0)
        picture = (
            self._plots.dependence(int(self._plots.ranking[self.feature.currentIndex()]))
            if self.kind.current
            else self._plots.beeswarm()
        )
        self.plot.show_picture(picture)
        self._caption.setText(picture.caption)
