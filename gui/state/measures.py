"""The importance of the open model, by the chosen method."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.live import Live
from sapwood.gui.state.view_options import Sampling, ViewOptions
from sapwood.model.analyses.importance.attribution import Attribution, Options, has_class_trees
from sapwood.model.analyses.importance.measures import measure_named
from sapwood.model.analyses.importance.methods import METHODS, default_method
from sapwood.model.analyses.importance.one_hot import one_hot_groups
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.arrays import Mask
from sapwood.model.common.notices import Sampled


def _keywords(method: str, options: Options, sampling: Sampling) -> dict[str, Any]:
    """The window keeps every choice from one method to the next. Each method is given those that it has."""
    choices = {
        "convention": options.convention,
        "output": options.output,
        "merge_one_hot": options.merge_one_hot,
        "metric": sampling.metric,
        "groups": "related" if sampling.by_group else None,
        "quick": not sampling.all_rows,
    }
    known = measure_named(method).option_names()
    return {name: choice for name, choice in choices.items() if name in known}


class Measures(QObject):
    """Catches up whenever it is asked, so it is never stale, whoever hears of a change first."""

    arrived = Signal()  # a slow measurement has ended or begun again

    def __init__(
        self, document: Document, view_options: ViewOptions, jobs: Jobs, parent: QObject | None = None
    ) -> None:
        super().__init__(parent)
        self._document = document
        self._view_options = view_options
        self._live: Live[Importance] = Live(document, jobs, "Measuring", self.arrived.emit)
        self._asked: object = None
        self._method = ""
        self._options = Options()
        self._attribution: Attribution | None = None
        self._before_drag: Importance | None = None
        document.drag_began.connect(self._remember_bars)

    @property
    def method(self) -> str:
        """The chosen method, or the model's own while that does not apply."""
        self._catch_up()
        return self._method

    @property
    def options(self) -> Options:
        self._catch_up()
        return self._options

    @property
    def measured(self) -> Importance | None:
        """By a method that needs rows, for the trees as they are now."""
        self._catch_up()
        return self._live.result

    @property
    def attribution(self) -> Attribution:
        """The split-by-split figures on the cards. Methods that have none leave the default in place."""
        if (measured := self.measured) and measured.attribution:
            return measured.attribution
        if self._attribution is None:
            ensemble = self._document.ensemble
            method = default_method(ensemble) if METHODS[self._method].needs_rows else self._method
            options = self._options if has_class_trees(ensemble) else replace(self._options, output=None)
            keywords = _keywords(method, options, self._view_options.sampling)
            self._attribution = self._document.model.importance(method, **keywords).attribution
        assert self._attribution
        return self._attribution

    @property
    def importance(self) -> Importance | None:
        """What the chart shows. None while it is being measured."""
        return self.measured if METHODS[self.method].needs_rows else self.attribution.importance

    @property
    def ghost(self) -> Importance | None:
        """What the chart showed when the present drag began."""
        return self._before_drag if self._document.dragging else None

    @property
    def note(self) -> str:
        """Why there is no importance."""
        self._catch_up()
        return self._live.note

    @property
    def is_cancelled(self) -> bool:
        self._catch_up()
        return self._live.is_cancelled

    @property
    def is_sampled(self) -> bool:
        return self.measured is not None and any(isinstance(note, Sampled) for note in self.measured.notes)

    @property
    def shows_one_output(self) -> bool:
        """Whether the method can be narrowed to one class."""
        ensemble = self._document.ensemble
        if METHODS[self.method].needs_rows:
            return self.method == "shap" and ensemble.outputs > 1
        return has_class_trees(ensemble)

    def why_not_method(self, key: str) -> str:
        measure = measure_named(key)
        if reason := measure.why_not(self._document.ensemble):
            return reason
        if reason := self._document.model.why_not(measure):
            return f"{reason} Use Data › Attach a table."
        return ""

    def features_of_bar(self, name: str) -> Mask:
        names = self.attribution.names
        if name in names:
            return self.attribution.features_of_bar(names.index(name))
        members = self.measured.members.get(name, [name]) if self.measured else [name]
        ensemble = self._document.ensemble
        is_member = [feature.input_name in members for feature in ensemble.features]
        parts = map(ensemble.parts_of, range(len(is_member)))
        return np.array([any(is_member[part] for part in own) for own in parts], bool)

    def run_again(self) -> None:
        self._live.drop()
        self._asked = None
        self.arrived.emit()

    def _remember_bars(self) -> None:
        self._before_drag = self.importance

    def _catch_up(self) -> None:
        model = self._document.model
        choice = self._view_options.choice
        if self._asked == (model, choice):
            return
        self._asked = (model, choice)
        self._attribution = None
        if choice.method and not self.why_not_method(choice.method):
            method = choice.method
        else:
            method = default_method(model.ensemble)
        self._method = method
        merge = choice.merge_one_hot
        if merge is None:
            merge = bool(model.ensemble.inputs and one_hot_groups(model.ensemble))
        output = choice.options.output if self.shows_one_output else None
        self._options = replace(choice.options, output=output, merge_one_hot=merge)
        if METHODS[method].needs_rows:
            keywords = _keywords(method, self._options, choice.sampling)
            self._live.get(
                (model, method, keywords),
                lambda progress: model.importance(method, progress=progress, **keywords),
            )
        else:
            self._live.drop()
