"""The menu that chooses what the chart measures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from sapwood.gui.state.session import Sampling, Session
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
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Importance method", parent)
        self.setObjectName("method_menu")
        self.setToolTipsVisible(True)
        self._session = session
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
        return partial(self._session.measure_by, self._session.method, options)

    def _sample(self, sampling: Sampling) -> None:
        self._session.sampling = sampling
        self._session.restore(self._session.state)

    def fill(self) -> None:
        session, ensemble, options = self._session, self._session.ensemble, self._session.options
        self.clear()
        for submenu in self.findChildren(QMenu):
            submenu.setParent(None)
            submenu.deleteLater()
        for key, method in METHODS.items():
            if method.needs_rows or not why_not_method(ensemble, key):
                choose = partial(session.measure_by, key, options)
                self._add(
                    self,
                    method.name,
                    key == session.method,
                    choose,
                    method.measures,
                    session.why_not_method(key),
                )
        self.addSeparator()
        if has_conventions(ensemble):
            for key, (name, tip) in _CONVENTIONS.items():
                why_not = "" if session.method == "mdi" else "Conventions differ for MDI only."
                self._add(
                    self,
                    name,
                    options.convention == key,
                    self._option(replace(options, convention=key)),
                    tip,
                    why_not,
                )
        if session.method == "permutation":
            menu, sampling = self.addMenu("Metric"), session.sampling
            for key in metrics_for(ensemble):
                chosen = metric_named(ensemble, sampling.metric).key == key
                self._add(
                    menu, METRICS[key].name, chosen, partial(self._sample, replace(sampling, metric=key))
                )
            regroup = partial(self._sample, replace(sampling, by_group=not sampling.by_group))
            self._add(self, "Shuffle related columns together", sampling.by_group, regroup)
        if session.shows_one_output:
            menu = self.addMenu("Class" if ensemble.classes else "Output")
            for output, name in [(None, "All"), *enumerate(ensemble.output_names[:200])]:
                self._add(menu, name, options.output == output, self._option(replace(options, output=output)))
        if session.method != "permutation" and (options.merge_one_hot or one_hot_groups(ensemble)):
            toggled = replace(options, merge_one_hot=not options.merge_one_hot)
            self._add(self, "One bar for each one-hot variable", options.merge_one_hot, self._option(toggled))
