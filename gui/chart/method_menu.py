"""The menu that chooses what the chart measures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from sapwood.gui.state.document import Document
from sapwood.gui.state.measures import Measures
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.controls import menu_text
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.model.analyses.importance.attribution import Options, has_conventions
from sapwood.model.analyses.importance.methods import METHODS, why_not_method
from sapwood.model.analyses.importance.one_hot import one_hot_groups
from sapwood.model.analyses.scores import METRICS, metric_named, metrics_for

_CONVENTIONS = {
    "library": ("Library convention", "Scale each tree to 1, then average, as the model's library does."),
    "textbook": ("Textbook convention", "Average the trees' raw values, then scale to 1."),
}


class MethodMenu(QMenu):
    def __init__(
        self, document: Document, view_options: ViewOptions, measures: Measures, parent: QWidget
    ) -> None:
        super().__init__("Importance method", parent)
        self._document = document
        self._view_options = view_options
        self._measures = measures
        self.setObjectName("method_menu")
        self.setToolTipsVisible(True)
        self.aboutToShow.connect(self.fill)

    def _add(
        self, menu: QMenu, text: str, on: bool, choose: Callable[[], None], tip: str = "", why_not: str = ""
    ) -> None:
        action = menu.addAction(menu_text(text), choose)
        action.setCheckable(True)
        action.setChecked(on)
        action.setEnabled(not why_not)
        action.setToolTip(tooltip(why_not or tip or text))

    def _option(self, options: Options) -> Callable[[], None]:
        return partial(self._view_options.measure_by, self._measures.method, options)

    def fill(self) -> None:
        ensemble = self._document.ensemble
        options = self._measures.options
        self.clear()
        for submenu in self.findChildren(QMenu):
            submenu.setParent(None)
            submenu.deleteLater()
        for key, method in METHODS.items():
            if method.needs_rows or not why_not_method(ensemble, key):
                choose = partial(self._view_options.measure_by, key, options)
                self._add(
                    self,
                    method.name,
                    key == self._measures.method,
                    choose,
                    method.measures,
                    self._measures.why_not_method(key),
                )
        self.addSeparator()
        if has_conventions(ensemble):
            for key, (name, tip) in _CONVENTIONS.items():
                why_not = "" if self._measures.method == "mdi" else "Conventions differ for MDI only."
                self._add(
                    self,
                    name,
                    options.convention == key,
                    self._option(replace(options, convention=key)),
                    tip,
                    why_not,
                )
        if self._measures.method == "permutation":
            menu = self.addMenu("Metric")
            sampling = self._view_options.sampling
            for key in metrics_for(ensemble):
                chosen = metric_named(ensemble, sampling.metric).key == key
                self._add(
                    menu,
                    METRICS[key].name,
                    chosen,
                    partial(self._view_options.set_sampling, replace(sampling, metric=key)),
                )
            regroup = partial(
                self._view_options.set_sampling, replace(sampling, by_group=not sampling.by_group)
            )
            self._add(self, "Shuffle related columns together", sampling.by_group, regroup)
        if self._measures.shows_one_output:
            menu = self.addMenu("Class" if ensemble.classes else "Output")
            for output, name in [(None, "All"), *enumerate(ensemble.output_names[:200])]:
                self._add(menu, name, options.output == output, self._option(replace(options, output=output)))
        if self._measures.method != "permutation" and (options.merge_one_hot or one_hot_groups(ensemble)):
            toggle = partial(self._view_options.merge_one_hot, not options.merge_one_hot)
            self._add(self, "One bar for each one-hot variable", options.merge_one_hot, toggle)
