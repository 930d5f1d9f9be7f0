"""How the user has chosen to see the document. `settings` is saved with it, though undo leaves it alone."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.analyses.importance.attribution import Options
from sapwood.model.analyses.importance.methods import METHODS, default_method
from sapwood.model.analyses.scores import metrics_for
from sapwood.model.teaching.practice.solved import NOTHING_SOLVED, Solved
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.settings import GrowingLimits, Settings


@dataclass(frozen=True)
class Sampling:
    """The choices for methods that are measured on rows."""

    metric: str | None = None
    by_group: bool = False
    all_rows: bool = False


@dataclass(frozen=True)
class MeasureChoice:
    """What was asked for. `Measures` falls back on the model's own method while this does not apply."""

    method: str | None = None
    options: Options = Options()
    sampling: Sampling = Sampling()
    merge_one_hot: bool | None = None  # in place of that in `options`; None leaves it to the model


def opening_settings(ensemble: Ensemble) -> Settings:
    """Without any choice that this model does not have, as a document that was edited by hand may hold."""
    chart = ensemble.settings.chart
    chart = replace(
        chart,
        method=chart.method if chart.method in METHODS else None,
        metric=chart.metric if chart.metric in metrics_for(ensemble) else None,
        output=chart.output if chart.output is not None and chart.output < ensemble.outputs else None,
    )
    return replace(ensemble.settings, chart=chart)


class ViewOptions(QObject):
    changed = Signal()

    def __init__(self, theme: Theme, ensemble: Ensemble, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._theme = theme
        self.start_over(ensemble)

    @property
    def theme(self) -> Theme:
        return self._theme

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def choice(self) -> MeasureChoice:
        if self._for_practice:
            return replace(self._for_practice, sampling=self.sampling)
        chart = self._settings.chart
        options = Options(self._settings.convention, chart.output)
        return MeasureChoice(chart.method, options, self.sampling, chart.merge_one_hot)

    @property
    def sampling(self) -> Sampling:
        chart = self._settings.chart
        return Sampling(chart.metric, chart.by_group, chart.all_rows)

    @property
    def shows_raw(self) -> bool:
        """Raw values in place of shares."""
        return self._settings.chart.shows_raw

    @property
    def conceal(self) -> bool:
        """Practice hides the answers."""
        return self._conceal

    @property
    def holds_back(self) -> bool:
        """Cards and chart show only the `solved` answers, in Practice or in a presentation."""
        return self._conceal or self._reached is not None

    @property
    def solved(self) -> Solved:
        return self._reached or self._solved

    def start_over(self, ensemble: Ensemble) -> None:
        """Take another document's choices. Its opening announces them."""
        self._settings = opening_settings(ensemble)
        self._own_method = default_method(ensemble)
        self._for_practice: MeasureChoice | None = None
        self._reached: Solved | None = None
        self._conceal = False
        self._solved = NOTHING_SOLVED

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.changed.emit()

    def change(self, settings: Settings) -> None:
        self._settings = settings
        self.changed.emit()

    def measure_by(self, method: str | None, options: Options | None = None) -> None:
        """With no method, the model's own. With no options, those chosen before."""
        options = options or self.choice.options
        if method == self._own_method:  # so that going back to it leaves nothing to save
            method = None
        self._for_practice = None
        chart = replace(self._settings.chart, method=method, output=options.output)
        self.change(replace(self._settings, convention=options.convention, chart=chart))

    def set_sampling(self, sampling: Sampling) -> None:
        chart = replace(
            self._settings.chart,
            metric=sampling.metric,
            by_group=sampling.by_group,
            all_rows=sampling.all_rows,
        )
        self.change(replace(self._settings, chart=chart))

    def merge_one_hot(self, merge: bool) -> None:
        self.change(replace(self._settings, chart=replace(self._settings.chart, merge_one_hot=merge)))

    def show_raw(self, raw: bool) -> None:
        self.change(replace(self._settings, chart=replace(self._settings.chart, shows_raw=raw)))

    def limit_growing(self, limits: GrowingLimits) -> None:
        self.change(replace(self._settings, growing=limits))

    def set_conceal(self, conceal: bool) -> None:
        self._conceal = conceal
        self._solved = NOTHING_SOLVED
        self.changed.emit()

    def set_solved(self, solved: Solved) -> None:
        if solved != self._solved:
            self._solved = solved
            self.changed.emit()

    def present_up_to(self, reached: Solved | None) -> None:
        """None shows every answer again."""
        if reached != self._reached:
            self._reached = reached
            self.changed.emit()

    def measure_for_practice(self, method: str | None) -> None:
        """Until Practice ends. The user's own choices stay as they are."""
        self._for_practice = MeasureChoice(method)
        self.changed.emit()

    def end_practice(self) -> None:
        self._for_practice = None
        self.set_conceal(False)
