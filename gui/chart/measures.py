"""Keeps the chart's method measured, when it is one that needs rows."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from sapwood.gui.state.live import Live
from sapwood.gui.state.session import Sampling, Session
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.groups import associations, with_singles
from sapwood.model.analyses.importance.attribution import Options
from sapwood.model.analyses.importance.heldout import heldout_mdi
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.analyses.importance.permutation import permutation_importance
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.importance.shap import shap_importance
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
    """Must be made before the panels, so that it hears of a change before they do."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._live: Live[Importance] = Live(session, "Measuring", session.announce)
        self.is_sampled = False
        session.changed.connect(self._refresh)

    def use_all_rows(self) -> None:
        self._session.sampling = replace(self._session.sampling, all_rows=True)
        self._session.restore(self._session.state)

    @property
    def is_cancelled(self) -> bool:
        return self._live.is_cancelled

    def run_again(self) -> None:
        self._live.drop()
        self._session.announce()

    def _refresh(self) -> None:
        session, self.is_sampled = self._session, False
        if not METHODS[session.method].needs_rows or session.dataset is None:
            self._live.drop()
            return
        inputs = session.ensemble, session.method, session.options, session.sampling, session.dataset.any_rows
        session.measured = self._live.get(inputs, partial(_measure, *inputs))
        session.measuring_note = self._live.note
        self.is_sampled = not session.sampling.all_rows and len(inputs[-1]) > quick_rows(
            session.ensemble, session.method
        )
