"""The overview of the open model, put together as its parts arrive."""

from collections.abc import Callable
from typing import Any

from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.audit import Audit
from sapwood.model.analyses.effects.dependence import Dependence, PartialDependence
from sapwood.model.analyses.features.overview import Overview
from sapwood.model.analyses.features.splits import TrainingShares
from sapwood.model.analyses.importance.measures import MeanShap
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.errors import NotHeldOut
from sapwood.model.model import Model
from sapwood.model.tables.rows import Rows

_WIDE = 500


def on_table(model: Model, table: str) -> Model:
    return model.using(model.dataset.name_or_usual(table)) if model.dataset else model


def judged(model: Model, table: str) -> Model:
    """With the rows that verdicts rest on, if there are any."""
    model = on_table(model, table)
    return model.using(name) if (name := model.judging_table()) else model


class Findings:
    def __init__(self, workspace: Workspace, live: Callable[..., Live[Any]]) -> None:
        self._workspace = workspace
        self._shares: Live[TrainingShares] = live("Adding up the splits", quiet=True)
        self.dependence: Live[Dependence] = live("Working out the effects")
        self.audit: Live[Audit] = live("Auditing")
        self._shap: Live[Importance] = live("Computing SHAP values")
        self._asked: object = None
        self._confirmed: Rows | None = None  # rows that cannot be checked, but were held out
        self._vouched: Rows | None = None  # rows that look like the training rows, but are new
        self._rows: Rows | None = None
        self.model = workspace.document.model  # with the chosen table in use
        self.overview: Overview | None = None

    @property
    def must_ask(self) -> bool:
        rows = self._rows
        is_known = rows is None or rows.screened or rows is self._confirmed
        return not (is_known or leakage.can_check(self.model.ensemble))

    @property
    def is_refused(self) -> bool:
        return isinstance(self.audit.error, NotHeldOut)

    @property
    def is_vouched(self) -> bool:
        return self._rows is not None and self._rows is self._vouched

    @property
    def is_wide(self) -> bool:
        """Whether the parts must run one after another, since each then needs much memory."""
        return len(self.model.ensemble.features) > _WIDE

    @property
    def errors(self) -> list[Live[Any]]:
        return [each for each in (self.audit, self._shares, self.dependence, self._shap) if each.error]

    @property
    def is_running(self) -> bool:
        parts: tuple[Live[Any], ...] = (self.audit, self._shares, self.dependence, self._shap)
        return any(each.note and not each.error for each in parts)

    def confirm(self) -> None:
        self._confirmed = self._rows

    def vouch(self) -> None:
        self._vouched = self._rows

    def run_again(self) -> None:
        for each in self.errors:
            each.drop()

    def catch_up(self) -> None:
        opened = self._workspace.document.model
        table = opened.dataset.name_or_usual(self._workspace.selection.table) if opened.dataset else ""
        if self._asked != (opened, table):
            self._asked = (opened, table)
            self.model = on_table(opened, table)
        model, judging = self.model, self.model.judging_table()
        self._rows = model.dataset.named[judging].scored if model.dataset and judging else None
        shares = self._shares.get((model.ensemble,), lambda _: TrainingShares(model.ensemble))
        if model.why_not(PartialDependence):
            self.dependence.drop()
        else:
            self.dependence.get((model,), lambda progress: model.dependence(quick=True, progress=progress))
        waits = self.is_wide and self.dependence.note and not self.dependence.error
        if self._rows is None or self.must_ask or waits:
            self.audit.drop()
        else:
            metric, is_sure = self._workspace.view_options.sampling.metric, self.is_vouched
            self.audit.get(
                (opened, judging, metric, is_sure),
                lambda progress: model.using(judging).audit(
                    metric=metric, surely_held_out=is_sure, progress=progress
                ),
            )
        if (self._rows is None or self.must_ask or self.is_refused) and not model.why_not(MeanShap):
            self._shap.get((model,), model.column_shap)
        else:
            self._shap.drop()
        parts, known = (self.dependence.result, self.audit.result, self._shap.result), self.overview
        if shares is None:
            self.overview = None
        elif known is None or (known.shares, known.dependence, known.audit, known.shap) != (shares, *parts):
            self.overview = Overview(shares, *parts)
