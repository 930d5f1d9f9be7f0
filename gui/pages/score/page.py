"""How well the model does on each of its tables, and what its segments hold."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar

from sapwood.gui.pages.score.cutoff import CutoffView
from sapwood.gui.pages.score.segment_table import SegmentTable
from sapwood.gui.pages.score.tables import score_columns
from sapwood.gui.panels.export_dialog import export_buttons, save_bytes
from sapwood.gui.panels.figure_view import FigureView
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.plots.catalogue import kinds_of
from sapwood.gui.plots.plot import Plot
from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import (
    Field,
    OneLine,
    allow,
    button,
    chooser,
    column,
    holder,
    label,
    refill,
    row,
    say,
)
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.grid import Grid
from sapwood.model.analyses.scores import side_title
from sapwood.model.analyses.scoring.score import METRIC_TITLES, Score, Scores, metric_text
from sapwood.model.analyses.scoring.segments import Segments, why_no_segments
from sapwood.model.common.notices import EncodingAssumed, cautions
from sapwood.model.common.numerals import counted, percent
from sapwood.model.common.spreadsheet import csv_bytes
from sapwood.model.model import Model
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.named import why_not_detach
from sapwood.model.tree.edits.names import choose_cutoff, choose_event_class, rename_class
from sapwood.model.tree.wording import event_title

_TABS = {
    "lift": "Lift",
    "gains": "Gains",
    "roc": "ROC",
    "calibration": "Calibration",
    "predicted": "Predicted against actual",
    "rates": "Segments",
    "shares": "Shares",
}
_LINE = 24  # of the table of scores
_MOST_LINES = 5
_USUAL = -1


class ScorePage(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._exports = workspace.exports
        self._messages = workspace.messages
        self._scores: Live[Scores] = self.live("Scoring")
        self._segments: Live[Segments] = self.live("Counting segments", quiet=True)
        self._class = _USUAL  # of many, the one whose rate the segments give
        self._heading = OneLine("strong")
        self._heading.setObjectName("score_heading")
        self._notes = label("", "problem", wraps=True)
        self.event_class = chooser("Event class", [], 10)
        self.event_class.activated.connect(self._choose_event)
        self.event_name = Field("Name of the event class", self._event_name, self._rename_event)
        self.event_name.setFixedWidth(96)
        self.event_name.judged.connect(self._say_why)
        self._event_row = holder(
            row(label("Event", "muted"), self.event_class, label("named", "muted"), self.event_name)
        )
        self._remove = button("Remove table", self._detach)
        self._remove.setProperty("role", "quiet")
        self.tables = Grid("scores", "Scores of each table")
        self.tables.chosen.connect(self._choose_table)
        self.cutoff = CutoffView(workspace.view_options)
        self.cutoff.chosen.connect(self._choose_cutoff)
        self.matrix = FigureView(workspace, "errors", "Chart of the errors")
        self._matrix_title = label("", "strong")
        self._matrices = QStackedWidget()
        self._matrices.addWidget(self.cutoff)
        self._matrices.addWidget(self.matrix)
        matrix_buttons = export_buttons(
            self._exports, self, lambda _: self._matrix_picture(), "the chart of the errors"
        )
        self._matrix_part = holder(
            column(
                row(self._matrix_title, None, *matrix_buttons),
                self._matrices,
                spacing=0,
                stretch=1,
            )
        )
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Kind of chart")
        for title in _TABS.values():
            self.tabs.addTab(title)
        self.tabs.hide()  # until it is known which apply
        self.tabs.currentChanged.connect(self.follow)
        self.chart = FigureView(workspace, "score_chart", "Chart of the scores")
        self.segments = SegmentTable(workspace)
        self._segment_words = OneLine("strong")
        self._name = button("Name", self.segments.start_naming, "Name the selected segment")
        save = button("Export…", self._export_segments, "Export the segments")
        for each in (self._name, save):
            each.setProperty("role", "quiet")
        self._segment_part = holder(
            column(
                row(self._segment_words, self._name, save, stretch=0),
                self.segments,
                margins=(14, 4, 14, 8),
                spacing=2,
                stretch=1,
            )
        )
        self._arrange()
        self._selection.table_changed.connect(self.follow)
        self._document.opened.connect(self._start_over)

    def _arrange(self) -> None:
        heading = row(self._heading, self._event_row, self._remove, stretch=0)
        left = column(heading, self._notes, self.tables, self._matrix_part, spacing=4, stretch=3)
        left.addStretch()
        chart_buttons = export_buttons(
            self._exports, self, lambda _: self.chart_picture(), "the chart of the scores"
        )
        right = column(row(self.tabs, None, *chart_buttons), self.chart, spacing=4, stretch=1)
        top = row(left, right, margins=(14, 8, 14, 4), spacing=24)
        top.setStretch(0, 11)
        top.setStretch(1, 10)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(holder(top))
        splitter.addWidget(self._segment_part)
        splitter.setSizes([3600, 2700])
        self.setLayout(column(splitter))
        self.setProperty("role", "window")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def chart_picture(self) -> Picture | None:
        return self.chart.picture()

    def refresh(self) -> None:
        model, dataset = self._document.model, self._document.dataset
        if dataset is None:
            return
        scores = self._scores.get((model,), model.scores)
        segments = None
        has_segments = not why_no_segments(model.ensemble)
        self._segment_part.setVisible(has_segments)
        if has_segments:
            event = dict(enumerate(model.classes)).get(self._class)
            segments = self._segments.get((model, event), lambda _: model.segments(event))
        table = dataset.name_or_usual(self._selection.table)
        score = next((each for each in scores.tables if each.name == table), None) if scores else None
        self._show_heading(table, score, segments)
        self._show_tables(dataset, table, scores, segments)
        self._show_matrix(table, score, scores)
        self._show_chart(scores, score, segments)
        if has_segments:
            self._show_segments(table, segments)

    def _show_heading(self, table: str, score: Score | None, segments: Segments | None) -> None:
        ensemble = self._document.ensemble
        if score:
            key, value = next(iter(score.metrics.items()))
            self._heading.setText(f"{side_title(table)} {METRIC_TITLES[key]} {metric_text(key, value)}")
        else:
            self._heading.setText(f"{side_title(table)} rows")
        event = ensemble.event_class
        if event is None and segments:
            event = segments.event_class
        self._event_row.setVisible(
            event is not None or (bool(ensemble.classes) and not why_no_segments(ensemble))
        )
        if event is not None:
            refill(self.event_class, list(ensemble.classes), event)
        if not self.event_name.isModified():
            self.event_name.refresh()
        self._remove.setVisible(not why_not_detach(ensemble.attachment, table))
        self._remove.setToolTip(f"Take “{table}” off this model")

    def _show_tables(
        self, dataset: Dataset, table: str, scores: Scores | None, segments: Segments | None
    ) -> None:
        names = list(dataset.named)
        self.tables.fill(score_columns(dataset, scores, segments), len(names))
        self.tables.mark(names.index(table))
        header = self.tables.horizontalHeader().sizeHint().height()
        self.tables.setFixedHeight(header + _LINE * min(len(names), _MOST_LINES) + 4)
        told = (*dataset.cautions, *dataset.notes)  # the banner has these
        found = scores or segments
        notes = [note for note in cautions(found.notes) if note not in told] if found else []
        # The encoding was shown, and could be changed, when the table was attached.
        say(self._notes, " ".join(note for note in notes if not isinstance(note, EncodingAssumed)))

    def _show_matrix(self, table: str, score: Score | None, scores: Scores | None) -> None:
        ensemble = self._document.ensemble
        has_two = ensemble.event_class is not None
        self._matrix_title.setText("Confusion matrix" if ensemble.classes else "Errors")
        self._matrix_part.setVisible(not ensemble.classes or ensemble.targets == 1)
        self._matrices.setCurrentWidget(self.cutoff if has_two else self.matrix)
        notice = f"“{table}” has no rows with a target to score." if scores else self._scores.note
        self.cutoff.show_score(score if has_two else None, notice, not (scores or self._scores.error))
        kind = None if has_two else kinds_of(score).get("confusion" if ensemble.classes else "errors")
        self.matrix.show_plot(Plot(kind, score) if kind and score else None, notice)

    def _show_chart(self, scores: Scores | None, score: Score | None, segments: Segments | None) -> None:
        """Two classes have room for every table's curve, and other models for the selected table's."""
        shown = scores if self._document.ensemble.event_class is not None else score or scores
        plots = {
            name: Plot(kind, result)
            for result in (shown, segments)
            if result
            for name, kind in kinds_of(result).items()
        }
        names = list(_TABS)
        is_complete = (scores or self._scores.error) and (segments or self._segment_part.isHidden())
        if is_complete:
            self.tabs.blockSignals(True)
            for position, name in enumerate(names):
                if self.tabs.isTabVisible(position) != (name in plots):
                    self.tabs.setTabVisible(position, name in plots)
            self.tabs.blockSignals(False)
        self.tabs.setVisible(bool(plots and is_complete) or self.tabs.isVisible())
        self.chart.show_plot(plots.get(names[self.tabs.currentIndex()]), self._scores.note)

    def _show_segments(self, table: str, segments: Segments | None) -> None:
        self.segments.setEnabled(segments is not None or self.segments.hasFocus())
        if segments is None:
            self._segment_words.setText(self._segments.note)
            return
        rate = (
            f", with the rate of {segments.event}"
            if segments.event and segments.tables[table].rate is not None
            else ""
        )
        self._segment_words.setText(f"{counted(len(segments), 'segment')} in “{table}”{rate}")
        self.segments.show_segments(segments, table)
        allow(self._name, "Select a segment first." if self.segments.current is None else "", "Name it (F2)")

    def _matrix_picture(self) -> Picture | None:
        return self.cutoff.picture() or self.matrix.picture()

    def _start_over(self) -> None:
        self._class = _USUAL
        self.cutoff.start_over()

    def _choose_table(self, position: int) -> None:
        if dataset := self._document.dataset:
            self._selection.select_table(list(dataset.named)[position])

    def _detach(self) -> None:
        model = self._document.model
        if model.dataset:
            name = model.dataset.name_or_usual(self._selection.table)
            self._jobs.start(
                "detach", "Removing the table", lambda _: model.detach(name), partial(self._detached, model)
            )

    def _detached(self, before: Model, after: Model) -> None:
        if self._document.model is before:
            self._document.edit("Remove table", after)
        else:  # it was edited meanwhile
            self._detach()

    def _choose_event(self, position: int) -> None:
        ensemble = self._document.ensemble
        if ensemble.event_class is None:
            self._class = position
            self.follow()
        elif position != ensemble.event_class:
            self._document.edit("Choose class", choose_event_class(ensemble, position))

    def _choose_cutoff(self, probability: float) -> None:
        ensemble = choose_cutoff(self._document.ensemble, probability)
        self._document.edit("Move cut-off", ensemble)
        self._messages.say(
            f"Scored files, rules and SQL now predict {event_title(ensemble)} above {percent(probability)}."
        )

    def _say_why(self, refusal: str) -> None:
        if refusal:
            self._messages.say(refusal)

    def _event_name(self) -> str:
        return self.event_class.currentText()

    def _rename_event(self, name: str) -> None:
        self._document.edit(
            "Rename class", rename_class(self._document.ensemble, self.event_class.currentIndex(), name)
        )

    def _export_segments(self) -> None:
        if segments := self._segments.result:
            save_bytes(self._exports, self, "segments", "csv", lambda _: csv_bytes(segments.table()))
        else:
            self._exports.say_there_is_nothing()
