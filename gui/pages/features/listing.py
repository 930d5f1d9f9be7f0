"""Every column on a line, beside the selected one."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QToolButton

from sapwood.gui.pages.features.detail import Detail
from sapwood.gui.pages.features.findings import Findings
from sapwood.gui.pages.features.lines import LineTable
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import (
    OneLine,
    button,
    chooser,
    column,
    holder,
    label,
    push_button,
    refill,
    row,
    say,
)
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.model.analyses.audit.audit import FeatureAudit
from sapwood.model.analyses.features.overview import Overview
from sapwood.model.common.notices import Caution, Sampled
from sapwood.model.common.numerals import counted

_QUESTION = (
    "This model stores no row counts, so Sapwood cannot be sure: were these rows kept out of its training?"
)
_NO_ROWS = "These shares come from training. Held-out rows show directions and verdicts."
_NO_TARGET = "Verdicts need held-out rows with their true target."


class Listing(LivePanel):
    def __init__(
        self,
        workspace: Workspace,
        actions: Sequence[QToolButton],
        views: Sequence[QToolButton],
        refreshed: Callable[[], object],
    ) -> None:
        """`actions` stand beside the headline, and `views` at the foot."""
        super().__init__(workspace)
        self._workspace = workspace
        self._selection = workspace.selection
        self._refreshed = refreshed
        self.findings = Findings(workspace, self.live)
        self._is_unfolded = False
        self._listed: object = None
        self._remedy: Callable[[], object] = self._attach
        self._headline = OneLine("title")
        self._headline.setObjectName("features_headline")
        self._ask = label("", "note", wraps=True)
        self._ask.setObjectName("features_ask")
        self._answer = push_button("", self._apply_remedy, primary=True)
        self._cautions = label("", "problem", wraps=True)
        self._cautions.setObjectName("features_cautions")
        self._notes = label("", "muted", wraps=True)
        self._notes.setObjectName("features_notes")
        self.table = LineTable(workspace.view_options)
        self.table.chosen.connect(self._choose_line)
        self._fold = button("", self._toggle_fold, "Show or hide the other features")
        self._fold.setProperty("role", "quiet")
        self._tables = chooser("Rows in use", least_letters=10)
        self._tables.activated.connect(lambda: self._selection.select_table(self._tables.currentText()))
        self.detail = Detail(workspace, self.live)
        self.detail.column_chosen.connect(self._choose)
        self.detail.tab_chosen.connect(self.follow)
        top = column(
            row(self._headline, *actions, stretch=0, margins=(6, 0, 0, 0)),
            row(self._ask, self._answer, stretch=0),
            self._cautions,
            self.table,
            row(self._fold, None),
            margins=(10, 10, 10, 6),
            spacing=4,
        )
        top.setStretch(3, 1000)
        top.addStretch(1)
        top.addLayout(row(self._notes, margins=(6, 0, 0, 0)))
        top.addLayout(row(*views, None, self._tables))
        splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(holder(top))
        splitter.addWidget(holder(column(self.detail)))
        splitter.setSizes([5700, 4300])
        self.setLayout(column(splitter))
        self.setFocusProxy(self.table)
        self._selection.table_changed.connect(self.follow)
        self._document.opened.connect(self._start_over)

    def chart_picture(self) -> Picture | None:
        return self.detail.chart.picture()

    def refresh(self) -> None:
        self.findings.catch_up()
        overview = self.findings.overview
        self._show_remedy()
        self._show_notes(overview)
        self._refreshed()
        has_lines = overview is not None and bool(overview.lines)
        self.detail.setVisible(has_lines)
        if overview is None or not has_lines:
            self._headline.setText("This model has no features" if overview else "Adding up the splits…")
            self.table.fill([], 0)
            self._listed = None
            return
        is_auditing = self.findings.audit.note and not self.findings.audit.error
        self._headline.setText("Testing the features on held-out rows…" if is_auditing else overview.sentence)
        position, rest = self._selected(overview), overview.lines[overview.leading :]
        self._is_unfolded |= position >= overview.leading and not is_auditing
        count = len(overview.lines) if self._is_unfolded or position >= overview.leading else overview.leading
        if self._listed != (overview, count):
            self._listed = (overview, count)
            self.table.mark(None)
            self.table.show_lines(overview.lines, count)
        self.table.mark(position)
        kind = "without evidence" if overview.audit else "that no split uses"
        self._fold.setText(f"{len(rest):,} more {kind} {'▸' if count == overview.leading else '▴'}")
        self._fold.setVisible(bool(rest))
        self.detail.show_line(overview.lines[position], overview, self.findings)

    def _selected(self, overview: Overview) -> int:
        """The line of the selected bar or split. The first root is selected by default, so is no choice."""
        selection, names, features = self._selection, overview.names, self._document.ensemble.features
        chosen: list[int] = []
        if selection.bar in names:
            return names.index(selection.bar)
        if selection.bar:
            chosen = np.flatnonzero(self._workspace.measures.features_of_bar(selection.bar)).tolist()
        elif (node := selection.node) is not None and (node or selection.tree_index):
            chosen = [int(selection.tree.feature[node])] if selection.tree.shape.is_split[node] else []
        return names.index(features[chosen[0]].input_name) if chosen and chosen[0] >= 0 else 0

    def _show_remedy(self) -> None:
        findings, words, answer = self.findings, "", ""
        model = findings.model
        if findings.must_ask:
            words, answer, self._remedy = _QUESTION, "Yes, they are held out", findings.confirm
        elif findings.is_refused:
            words, answer, self._remedy = (
                findings.audit.note,
                "They are new rows of the same design",
                findings.vouch,
            )
        elif findings.errors:
            words, answer, self._remedy = findings.errors[0].note, "Run again", findings.run_again
        elif reason := FeatureAudit.why_not(model.ensemble):
            words = reason
        elif not findings.model.judging_table():
            words = _NO_TARGET if model.dataset else _NO_ROWS
            answer, self._remedy = "Attach rows…", self._attach
        say(self._ask, words)
        self._answer.setText(answer)
        self._answer.setAccessibleName(answer.rstrip("…"))
        self._answer.setVisible(bool(answer))

    def _show_notes(self, overview: Overview | None) -> None:
        dataset = self.findings.model.dataset
        names = list(dataset.named) if dataset else []
        refill(self._tables, names, names.index(dataset.usual_name) if dataset else -1)
        self._tables.setVisible(len(names) > 1)
        notes = overview.notes if overview else ()
        say(self._cautions, " ".join(note for note in notes if isinstance(note, Caution))[:600])
        words = []
        if overview and overview.audit:
            rows = counted(overview.audit.rows, "row")
            words.append(
                f"Verdicts rest on {rows} of “{self.findings.model.judging_table()}”: {overview.audit.score}."
            )
        if overview and overview.dependence and dataset:
            words.append(
                f"Effects are from {counted(overview.dependence.rows, 'row')} of “{dataset.usual_name}”."
            )
        told = dataset.notes if dataset else ()  # the banner has these
        words += [note for note in notes if not isinstance(note, Caution | Sampled) and note not in told]
        say(self._notes, " ".join(words)[:500])

    def _attach(self) -> None:
        self._workspace.messages.command_asked.emit("attach")

    def _apply_remedy(self) -> None:
        self._remedy()
        self.table.setFocus()
        self.follow()

    def _choose_line(self, position: int) -> None:
        if overview := self.findings.overview:
            self._choose(overview.names[position])

    def _choose(self, name: str) -> None:
        if overview := self.findings.overview:
            self._selection.select_bar(overview.shares.bar_name(name))

    def _toggle_fold(self) -> None:
        overview = self.findings.overview
        if overview and self._is_unfolded and self._selected(overview) >= overview.leading:
            self._choose(overview.names[0])
        self._is_unfolded = not self._is_unfolded
        self.follow()

    def _start_over(self) -> None:
        self._is_unfolded = False
