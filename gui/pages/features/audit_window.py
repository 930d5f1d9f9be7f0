"""The audit in the window."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from sapwood.gui.panels.busy import Busy
from sapwood.gui.panels.export_dialog import export_buttons, save_bytes
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.panels.plot_view import PlotView
from sapwood.gui.plots.audit_report import audit_report, summary_of
from sapwood.gui.plots.matrices import measures_picture, verdict_colour
from sapwood.gui.plots.report import report_bytes
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import column, label, push_button, row, say
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.audit import Audit
from sapwood.model.analyses.audit.verdicts import VERDICTS
from sapwood.model.common.errors import NotHeldOut

_QUESTION = (
    "This model stores no row counts, so Sapwood cannot be sure: were these rows kept out of its training?"
)


class AuditWindow(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._measures = workspace.measures
        self._audit = self.live("Auditing")
        self._confirmed: object = None
        self._vouched: object = None  # rows that look like the training rows, but are new
        self.summary = label("", "strong", wraps=True)
        self.notes = label("", "note", wraps=True)
        self.summary.setObjectName("audit_summary")
        self._yes = push_button("Yes, they are held out", self._confirm, primary=True)
        self._anyway = push_button("They are new rows of the same design", self._vouch)
        self._again = push_button("Run again", self._rerun)
        self.table = Grid("verdicts", "Verdicts", wraps=True)
        self.table.chosen.connect(self._select)
        self.plot = PlotView(workspace.view_options, "measures", "The measures side by side")
        self._exports = workspace.exports
        self._reports = [
            push_button(f"Report as {kind.upper()}…", partial(self._export, kind)) for kind in ("html", "pdf")
        ]
        parts = QSplitter(Qt.Orientation.Vertical, handleWidth=10, childrenCollapsible=False)
        parts.setProperty("role", "gap")
        parts.addWidget(self.table)
        parts.addWidget(self.plot)
        parts.setSizes([100, 100])
        footer = row(
            *export_buttons(self._exports, self, lambda _: self.plot.picture(), "measures"),
            Busy(self._jobs),
            None,
            *self._reports,
        )
        self.setLayout(
            column(
                row(self.summary, self._yes, self._anyway, self._again, stretch=0),
                self.notes,
                parts,
                footer,
                margins=(14, 12, 14, 12),
                stretch=2,
            )
        )

    @property
    def result(self) -> Audit | None:
        result: Audit | None = self._audit.result
        return result

    def refresh(self) -> None:
        model = self._document.model
        rows = self._document.heldout
        reason = self._measures.why_not_method("permutation")
        must_ask = not reason and not leakage.can_check(model.ensemble) and self._confirmed is not rows
        if reason or must_ask:
            self._audit.drop()
        else:
            metric = self._view_options.sampling.metric
            is_sure = self._vouched is rows
            self._audit.get(
                (model, metric, is_sure),
                lambda progress: model.audit(metric=metric, surely_held_out=is_sure, progress=progress),
            )
        result = self.result
        self._yes.setVisible(must_ask)
        self._anyway.setVisible(isinstance(self._audit.error, NotHeldOut))
        self._again.setVisible(self._audit.is_cancelled)
        if result:
            self.summary.setText(summary_of(result))
        elif must_ask:
            self.summary.setText(_QUESTION)
        else:
            self.summary.setText(reason or self._audit.note)
        say(self.notes, " ".join([*result.notes, *result.group_sentences[:3]]) if result else "")
        for export in self._reports:
            export.setEnabled(result is not None)
        self.plot.show_picture(measures_picture(result) if result else None)
        findings = result.features if result else ()
        columns = [
            GridColumn(
                "Column", lambda k: findings[k].name, 150, keys=lambda: np.array([f.name for f in findings])
            ),
            GridColumn(
                "Verdict",
                lambda k: findings[k].label,
                96,
                keys=lambda: np.array([-list(VERDICTS).index(f.verdict) for f in findings]),
                colour=lambda k: verdict_colour(findings[k].verdict, self._view_options.theme),
            ),
            GridColumn("Why", lambda k: findings[k].reason),
        ]
        self.table.fill(columns, len(findings))

    def _confirm(self) -> None:
        self._confirmed = self._document.heldout
        self.follow()

    def _vouch(self) -> None:
        self._vouched = self._document.heldout
        self.follow()

    def _rerun(self) -> None:
        self._audit.drop()
        self.follow()

    def _select(self, rank: int) -> None:
        if self.result:
            self._selection.select_bar(self.result.features[rank].name)

    def _export(self, suffix: str) -> None:
        if result := self.result:
            save_bytes(
                self._exports, self, "audit", suffix, lambda _: report_bytes(audit_report(result), suffix)
            )
