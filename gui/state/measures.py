"""The importance of the open model, by the chosen method."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.live import Live
from sapwood.gui.state.view_options import Sampling, ViewOptions
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.groups import associations, with_singles
from sapwood.model.analyses.importance.attribution import Attribution, Options, attribute, has_class_trees
from sapwood.model.analyses.importance.heldout import heldout_mdi
from sapwood.model.analyses.importance.methods import METHODS, default_method, why_not_method
from sapwood.model.analyses.importance.permutation import permutation_importance
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.importance.shap import shap_importance
from sapwood.model.common.arrays import Mask
from sapwood.model.common.progress import Progress
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble


def quick_rows(ensemble: Ensemble, method: str) -> int:
    """How many rows the method gets through in about a second."""
    if method == "shap":
        return max(
            100, min(5000, 800_000_000 // (ensemble.node_count * ensemble.trees[0].predictions.shape[1]))
        )
    return max(5000, min(50_000, 6_000_000 // len(ensemble.trees)))


def sample_note(used: int, available: int) -> tuple[str, ...]:
    return (f"A sample of {used:,} of the {available:,} rows.",) * (used < available)


def _measure(
    ensemble: Ensemble, method: str, options: Options, sampling: Sampling, whole: Rows, progress: Progress
) -> Importance:
    rows = whole if sampling.all_rows else whole.sample(quick_rows(ensemble, method))
    if method == "shap":
        result = shap_importance(ensemble, rows.inputs, rows.index, options, progress)
    elif method == "heldout_mdi":
        result = heldout_mdi(ensemble, rows, options, progress).importance
    else:
        groups = None
        if sampling.by_group:
            groups = with_singles(
                ensemble, associations(ensemble, whole).groups if ensemble.groups is None else ensemble.groups
            )
        result = permutation_importance(
            ensemble, rows, metric=sampling.metric, groups=groups, progress=progress
        )
    warnings = () if method == "shap" else leakage.warnings(ensemble, whole)
    return replace(result, notes=(*result.notes, *sample_note(len(rows), len(whole)), *warnings))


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
            self._attribution = attribute(ensemble, method, options)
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
        dataset = self._document.dataset
        if dataset is None or self._view_options.sampling.all_rows or not METHODS[self.method].needs_rows:
            return False
        return len(dataset.any_rows) > quick_rows(self._document.ensemble, self.method)

    @property
    def shows_one_output(self) -> bool:
        """Whether the method can be narrowed to one class."""
        ensemble = self._document.ensemble
        if METHODS[self.method].needs_rows:
            return self.method == "shap" and ensemble.outputs > 1
        return has_class_trees(ensemble)

    def why_not_method(self, key: str) -> str:
        if (reason := why_not_method(self._document.ensemble, key)) or not METHODS[key].needs_rows:
            return reason
        if self._document.heldout or (key == "shap" and self._document.dataset):
            return ""
        return f"This needs {'rows' if key == 'shap' else 'held-out rows'}. Use Data › Attach a table."

    def features_of_bar(self, name: str) -> Mask:
        names = self.attribution.names
        if name in names:
            return np.asarray(self.attribution.bar_of_feature == names.index(name))
        members = self.measured.members.get(name, [name]) if self.measured else [name]
        return np.array([feature.input_name in members for feature in self._document.ensemble.features], bool)

    def run_again(self) -> None:
        self._live.drop()
        self._asked = None
        self.arrived.emit()

    def _remember_bars(self) -> None:
        self._before_drag = self.importance

    def _catch_up(self) -> None:
        ensemble = self._document.ensemble
        dataset = self._document.dataset
        choice = self._view_options.choice
        if self._asked == (ensemble, dataset, choice):
            return
        self._asked = (ensemble, dataset, choice)
        self._attribution = None
        if choice.method and not self.why_not_method(choice.method):
            self._method = choice.method
        else:
            self._method = default_method(ensemble)
        self._options = choice.options if self.shows_one_output else replace(choice.options, output=None)
        if dataset and METHODS[self._method].needs_rows:
            inputs = (ensemble, self._method, self._options, choice.sampling, dataset.any_rows)
            self._live.get(inputs, partial(_measure, *inputs))
        else:
            self._live.drop()
