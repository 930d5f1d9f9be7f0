"""The confusion matrix of two classes, over a cut-off that can be dragged."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from sapwood.gui.panels.plot_view import PlotView
from sapwood.gui.plots.score_plots import confusion_table
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.axis import AXIS_HEIGHT, Axis
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, SMALL_BOLD, STRONG, elide
from sapwood.gui.widgets.drawing.theme import Theme, class_colour
from sapwood.model.analyses.scoring.score import Score
from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.common.numerals import amount, percent

_BINS = 50
_SIDE = 16
_LINE = 24  # of the matrix
_MATRIX_HEIGHT = 3 * _LINE + 28
_STEPS = {Qt.Key.Key_Left: -0.01, Qt.Key.Key_Right: 0.01, Qt.Key.Key_PageDown: -0.1, Qt.Key.Key_PageUp: 0.1}


def _axis(width: float) -> Axis:
    return Axis(0, 1, _SIDE, width - _SIDE, percent)


def _spread(score: Score) -> Floats:
    """(2, bins): how the events and the other rows lie over the probabilities."""
    (ranking,) = score.rankings.values()
    bins = np.clip(np.ceil(ranking.chances * _BINS - 1e-9).astype(int) - 1, 0, _BINS - 1)
    counts = np.array([np.bincount(bins, each, _BINS) for each in (ranking.events, ranking.others)])
    return ratio(counts, counts.max(axis=1, keepdims=True))


def _event_first(score: Score, matrix: Floats) -> Floats:
    return matrix[::-1, ::-1] if score.event else matrix


def _summary(matrix: Floats) -> str:
    (caught, missed), (alarms, quiet) = matrix.tolist()
    if not alarms + caught:
        return "Flags no row. Drag the cut-off down."
    flagged = percent((alarms + caught) / (quiet + alarms + missed + caught))
    recall = percent(float(ratio(caught, caught + missed)))
    return f"Flags {flagged} of rows · recall {recall} · precision {percent(caught / (caught + alarms))}"


def _draw(
    score: Score,
    spread: Floats,
    cutoff: float,
    matrix: Floats,
    surface: Surface,
    width: float,
    height: float,
    theme: Theme,
) -> None:
    assert score.event is not None
    order = (score.event, 1 - score.event)
    names = [elide(score.class_titles[k], SMALL, width / 3 - 80) for k in order]
    axis = _axis(width)
    top, floor = 20, height - _MATRIX_HEIGHT - AXIS_HEIGHT
    middle = (top + floor) / 2
    step = (axis.stop - axis.start) / _BINS
    for side, position in enumerate(order):
        for place in np.flatnonzero(spread[side]).tolist():
            size = max(1.5, spread[side, place] * (middle - top))
            y = middle + 1 if side else middle - size
            surface.box(axis.start + place * step, y, step - 1, size, class_colour(position))
    surface.lines([(axis.start, middle + 0.5, axis.stop, middle + 0.5)], theme.line)
    surface.text(axis.stop, floor - 6, f"above: {names[0]} · below: {names[1]}", SMALL, theme.muted, "end")
    axis.label_across(surface, floor, theme)
    x = axis(cutoff)
    surface.box(x - 1, top - 2, 2, floor - top + 2, theme.accent)
    surface.box(x - 6, middle - 11, 12, 22, theme.panel, 4, theme.accent, 2)
    surface.text(
        min(max(x, 50), width - 50), 8, f"Cut-off {percent(cutoff)}", SMALL_BOLD, theme.accent, "middle"
    )
    matrix = _event_first(score, matrix)
    with surface.moved(_SIDE, floor + AXIS_HEIGHT):
        _draw_matrix(matrix, names, surface, width - 2 * _SIDE, theme)
    surface.text(_SIDE, height - 12, elide(_summary(matrix), BODY, width - _SIDE), BODY, theme.text)


def _draw_matrix(matrix: Floats, names: list[str], surface: Surface, width: float, theme: Theme) -> None:
    cell = width / 3
    for actual, name in enumerate(names):
        y = (actual + 1) * _LINE
        surface.text((actual + 1.5) * cell, _LINE / 2, f"Predicted {name}", SMALL, theme.muted, "middle")
        surface.text(0, y + _LINE / 2, f"Actually {name}", SMALL, theme.muted)
        for predicted, count in enumerate(matrix[actual].tolist()):
            fill = theme.accent_soft if predicted == actual else theme.warning_soft
            surface.box((predicted + 1) * cell + 1, y + 1, cell - 2, _LINE - 2, fill, 4)
            surface.text((predicted + 1.5) * cell, y + _LINE / 2, amount(count), STRONG, theme.text, "middle")


class CutoffView(PlotView):
    """The cut-off is the model's. One that is being moved is shown at once, and chosen when it is let go."""

    chosen = Signal(float)

    def __init__(self, view_options: ViewOptions) -> None:
        super().__init__(view_options, "cutoff", "Cut-off and confusion matrix")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setMinimumHeight(190)
        self._moved_to: float | None = None  # until the model has been scored with it
        self._is_held = False
        self._score: Score | None = None
        self._spread = np.zeros((2, _BINS))

    @property
    def cutoff(self) -> float:
        if self._moved_to is not None:
            return self._moved_to
        own = self._score.cutoff if self._score else None
        return 0.5 if own is None else own

    def show_score(self, score: Score | None, notice: str = "", is_coming: bool = False) -> None:
        if is_coming and self._moved_to is not None:
            return
        if not self._is_held:
            self._moved_to = None
        if score is None:
            self.show_picture(None, notice)
        elif score is not self._score:
            self._spread = _spread(score)
        self._score = score
        self._show()

    def start_over(self) -> None:
        self._moved_to = None
        self._is_held = False

    def _move_to(self, cutoff: float) -> None:
        if self._score:
            self._moved_to = round(min(1, max(0, cutoff)), 3)
            self._is_held = True
            self._show()

    def _let_go(self) -> None:
        if self._is_held:
            self._is_held = False
            self.chosen.emit(self.cutoff)

    def _show(self) -> None:
        if not (score := self._score):
            return
        matrix = score.confusion(self._moved_to)
        caption = (
            f"A row is flagged as {score.event_title} by the cut-off, {percent(self.cutoff)}. "
            f"Each class's bars have their own scale. Rows: {score.rows:,} {score.name}."
        )
        draw = partial(_draw, score, self._spread, self.cutoff, matrix)
        table = partial(confusion_table, score, self._moved_to)
        self.show_picture(Picture(f"Confusion matrix: {score.title}", caption, draw, 620, 300, table))
        self.setAccessibleDescription(f"{caption} {_summary(_event_first(score, matrix))}")

    def pressed(self, point: QPointF) -> None:
        if point.y() < self.height() - _MATRIX_HEIGHT:
            self._move_to(_axis(self.width()).value_at(point.x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_held and event.buttons() & Qt.MouseButton.LeftButton:
            self._move_to(_axis(self.width()).value_at(event.position().x()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._let_go()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self._move_to(self.cutoff + step)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self._let_go()
