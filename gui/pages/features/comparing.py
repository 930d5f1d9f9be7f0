"""The open model beside a second one, on the same rows."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QSplitter

from sapwood.gui.pages.features.findings import Findings, judged
from sapwood.gui.pages.features.lines import DrawnGrid, draw_curves
from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.figure_view import FigureView
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.plots.audit_report import standing
from sapwood.gui.plots.catalogue import plot_of
from sapwood.gui.plots.matrices import verdict_colour
from sapwood.gui.state.live import Live
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, column, holder, label, row, say
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.analyses.effects.comparison import Comparison
from sapwood.model.analyses.effects.disagreements import Disagreements
from sapwood.model.analyses.scoring.score import METRIC_TITLES, metric_text
from sapwood.model.common.notices import cautions
from sapwood.model.common.numerals import brief, counted, percent, typed
from sapwood.model.common.progress import Progress, part
from sapwood.model.comparing import compare
from sapwood.model.loading import load
from sapwood.model.model import Model

_SIDES = "AB"
_MOST_CELLS = 60


def _compared(model: Model, path: Path, is_sure: bool, progress: Progress) -> Comparison:
    other = load(path, part(progress, 0, 0.1))
    return compare(model, other, surely_held_out=is_sure, quick=True, progress=part(progress, 0.1, 1))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return typed(cell)
    return "" if cell is None else str(cell)


def _disagreement_columns(found: Disagreements, targets: Sequence[str]) -> list[GridColumn]:
    worded = percent if found.is_probability else brief
    columns = [GridColumn("Row", lambda k: f"{found.numbers[k]:,}", 56, True, lambda: found.numbers)]
    if len(set(found.outputs)) > 1 or (found.is_probability and not found.event):
        columns.append(GridColumn("Of", found.outputs.__getitem__, 80))
    columns += [
        GridColumn("A", lambda k: worded(found.first[k]), 66, True, lambda: found.first),
        GridColumn("B", lambda k: worded(found.second[k]), 66, True, lambda: found.second),
        GridColumn("Actual", lambda k: _text(found.actual[k]), 66, True),
    ]
    for name in [name for name in found.cells if name not in targets][:_MOST_CELLS]:
        columns.append(GridColumn(name, list(map(_text, found.cells[name])).__getitem__, 90, True))
    return columns


class CompareView(LivePanel):
    def __init__(self, workspace: Workspace, findings: Findings) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._findings = findings
        self._comparison: Live[Comparison] = self.live("Comparing the models")
        self._path: Path | None = None
        self._asked: object = None
        self._shown: Comparison | None = None
        self._plotted: object = None
        self._sentence = label("", "strong", wraps=True)
        self._sentence.setObjectName("comparison_sentence")
        self._notes = label("", "problem", wraps=True)
        self.scores = Grid("compared_scores", "Scores of both models")
        self.scores.setSelectionMode(Grid.SelectionMode.NoSelection)
        self.table = DrawnGrid(workspace.view_options, "compared_features", "Features of both models")
        self.table.chosen.connect(self._choose)
        self._name = OneLine("title")
        self._directions = label("", wraps=True)
        self._directions.setObjectName("compared_directions")
        self.chart = FigureView(workspace, "compared_chart", "Effect in both models")
        self._apart = label("", "strong", wraps=True)
        self.rows = Grid("disagreements", "Rows on which they disagree most")
        self.rows.setFixedHeight(200)
        self.rows.activated.connect(self._open_row)
        buttons = export_buttons(workspace.exports, self, lambda _: self.chart.picture(), "the two effects")
        left = column(self.scores, self.table, margins=(14, 4, 14, 10), spacing=10, stretch=1)
        heading = row(self._name, *buttons, stretch=0)
        right = column(
            heading, self._directions, self.chart, self._apart, self.rows, margins=(18, 4, 14, 10), stretch=2
        )
        self._body = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self._body.addWidget(holder(left))
        self._body.addWidget(holder(right))
        self._body.setSizes([5000, 5000])
        layout = column(column(self._sentence, self._notes, margins=(14, 0, 14, 0)), self._body, stretch=1)
        layout.addStretch()
        self.setLayout(layout)
        self.setFocusProxy(self.table)

    @property
    def result(self) -> Comparison | None:
        """For the model and the rows as they are now."""
        return self._comparison.result if self._asked == self._inputs() else None

    def compare_with(self, path: Path | None) -> None:
        self._path = path
        self._comparison.drop()

    def chart_picture(self) -> Picture | None:
        return self.chart.picture()

    def _inputs(self) -> tuple[object, ...]:
        return self._document.model, self._selection.table, self._path, self._findings.is_vouched

    def refresh(self) -> None:
        if self._path is None or self._document.dataset is None:
            return
        self._asked = inputs = self._inputs()
        model = judged(self._document.model, self._selection.table)
        found = self._comparison.get(inputs, partial(_compared, model, self._path, self._findings.is_vouched))
        is_new = found is not self._shown
        self._shown = found
        self._body.setVisible(found is not None)
        say(self._notes, " ".join(cautions(found.notes)) if found else "")
        if found is None:
            self._sentence.setText(self._comparison.note)
            self.chart.show_plot(None)
            return
        if is_new:
            self._show_tables(found)
            self.table.setFocus()
        name = self._selection.bar if self._selection.bar in found.names else found.names[0]
        assert name is not None
        self.table.mark(found.names.index(name))
        self._name.setText(name)
        if self._plotted != (found, name) or is_new:
            self._plotted = (found, name)
            effects = found.effects_of(name)
            sentences = [
                effect.sentence if effect else "Its trees do not get this column." for effect in effects
            ]
            self._directions.setText(
                "\n".join(f"{s}: {words}" for s, words in zip(_SIDES, sentences, strict=True))
            )
            self.chart.show_plot(plot_of(found.focused(name), "effect") if any(effects) else None)

    def _show_tables(self, found: Comparison) -> None:
        self._sentence.setText(f"{found.sentence} Both are scored on the same {counted(found.rows, 'row')}.")
        scores = [GridColumn("Model", lambda k: f"{_SIDES[k]}: {found.titles[k]}", colour=self._colour)]
        for key in found.scores[0].metrics:
            texts = [metric_text(key, score.metrics[key]) for score in found.scores]
            scores.append(GridColumn(METRIC_TITLES[key], texts.__getitem__, 80, True))
        self.scores.fill(scores, 2)
        self.scores.setFixedHeight(self.scores.horizontalHeader().sizeHint().height() + 2 * 24 + 4)
        columns = [GridColumn("Feature", found.names.__getitem__, keys=lambda: np.array(found.names))]
        for side, letter in enumerate(_SIDES):
            ranks, labels = zip(*(standing(each, side) for each in found.features), strict=True)
            keys = partial(np.array, [-(each.ranks[side] or np.inf) for each in found.features])
            columns.append(GridColumn(f"Rank in {letter}", ranks.__getitem__, 76, keys=keys))
            colour = partial(self._verdict_colour, found, side)
            columns.append(GridColumn(f"Verdict in {letter}", labels.__getitem__, 112, colour=colour))
        largest = max(effect.size for each in found.dependences for effect in each.effects.values())
        self.table.drawn = {len(columns): partial(self._draw_effects, found, largest)}
        self.table.fill(
            [*columns, GridColumn("Effect", lambda _: "Both models' curves", 110)], len(found.names)
        )
        apart = found.disagreements
        gap = f"{100 * apart.mean_gap:.1f} points" if apart.is_probability else brief(apart.mean_gap)
        subject = f" on the probability of {apart.event}" if apart.event else ""
        self._apart.setText(f"Furthest apart{subject}; the mean gap is {gap}")
        attachment = self._document.ensemble.attachment
        self.rows.fill(
            _disagreement_columns(apart, attachment.targets if attachment else ()), len(apart.positions)
        )

    def _colour(self, side: int) -> str:
        theme = self.table.theme
        return mix(class_colour(1), theme.text, 0.2) if side else theme.accent

    def _verdict_colour(self, found: Comparison, side: int, k: int) -> str:
        return verdict_colour(found.features[k].verdicts[side] or "no_evidence", self.table.theme)

    def _draw_effects(
        self, found: Comparison, largest: float, surface: Surface, box: QRect, theme: Theme, k: int
    ) -> None:
        effects = enumerate(found.effects_of(found.names[k]))
        draw_curves(
            surface, box, [(effect, self._colour(side)) for side, effect in effects if effect], largest
        )

    def _open_row(self) -> None:
        model, line = judged(self._document.model, self._selection.table), self.rows.current
        if self._shown and model.dataset and line is not None:
            position = self._shown.disagreements.positions[line]
            self._selection.select_table(model.dataset.usual_name)
            self._selection.narrow_rows(False)
            self._selection.select_row(int(np.searchsorted(model.dataset.any_rows.index, position)))
            self._selection.show_page(Page.ROWS)

    def _choose(self, position: int) -> None:
        if self._shown:
            self._selection.select_bar(self._shown.names[position])
