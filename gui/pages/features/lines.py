"""Tables whose cells hold small effect curves and bars."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from sapwood.gui.plots.matrices import Measure, bar_colour, measures_of, verdict_colour
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, STRONG, elide, width_of
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.analyses.effects.effect import Effect
from sapwood.model.analyses.features.overview import Line

LINE = 36
_PAD = 6
_LEAST_SCALE = 0.25  # of the largest effect: a small one must not look as steep

DrawCell = Callable[[Surface, QRect, Theme, int], None]


def draw_curves(surface: Surface, box: QRect, curves: Sequence[tuple[Effect, str]], largest: float) -> None:
    """Effects of one column, each in its colour. Categories are levels, highest first."""
    curves = [(effect, colour) for effect, colour in curves if len(effect.grid)]
    if not curves:
        return
    values = np.concatenate([effect.curve for effect, _ in curves])
    middle, scale = (values.max() + values.min()) / 2, max(float(np.ptp(values)), _LEAST_SCALE * largest) or 1
    left, width, height = box.left() + _PAD + 2, box.width() - 4 * _PAD - 4, box.height() - 2 * _PAD - 2
    by_category = any(effect.is_categorical for effect, _ in curves)
    first = curves[0][0]
    labels = np.array(first.labels)[np.argsort(-first.curve, kind="stable")].tolist() if by_category else []
    numbers = np.zeros(1) if by_category else np.concatenate([effect.grid for effect, _ in curves])
    for effect, colour in curves:
        y = box.center().y() + 1 - (effect.curve - middle) / scale * height
        if by_category:
            places = np.array([labels.index(each) if each in labels else -1 for each in effect.labels])
            step = width / len(labels)
            x = left + places * step
            levels = np.column_stack([x, y, x + 0.8 * step, y])[places >= 0]
            surface.lines(levels.tolist(), colour, 2.4)
        else:
            x = left + (effect.grid - numbers.min()) / (np.ptp(numbers) or 1) * width
            surface.lines(np.column_stack([x[:-1], y[:-1], x[1:], y[1:]]).tolist(), colour, 1.6)
            surface.dots(x, y, 0.8, colour)


class _Painter(QStyledItemDelegate):
    def __init__(self, table: "DrawnGrid") -> None:
        super().__init__(table)
        self._table = table

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        table, box = self._table, option.rect
        theme, is_selected = table.theme, bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setClipRect(box)
        surface = QtSurface(painter)
        if is_selected:
            surface.box(box.x(), box.y(), box.width(), box.height(), theme.accent_soft)
        if is_selected and index.column() == 0 and table.hasFocus():
            surface.box(box.x(), box.y(), 2, box.height(), theme.accent)
        surface.box(box.x(), box.bottom(), box.width(), 1, theme.line)
        if draw := table.drawn.get(index.column()):
            draw(surface, box, theme, table.line_at(index.row()))
        else:
            ink = index.data(Qt.ItemDataRole.ForegroundRole)
            style = STRONG if ink or (is_selected and index.column() == 0) else BODY
            text = elide(index.data(), style, box.width() - _PAD - 2)
            surface.text(box.x() + _PAD, box.center().y(), text, style, ink.name() if ink else theme.text)
        painter.restore()


class DrawnGrid(Grid):
    """A grid with tall lines. A drawn cell's text is its tooltip, and what a screen reader says."""

    def __init__(self, view_options: ViewOptions, name: str, accessible_name: str) -> None:
        super().__init__(name, accessible_name)
        self._view_options = view_options
        self.drawn: Mapping[int, DrawCell] = {}
        self.setItemDelegate(_Painter(self))
        self.setStyleSheet("QTableView { border: 0; }")
        self.verticalHeader().setDefaultSectionSize(LINE)

    @property
    def theme(self) -> Theme:
        return self._view_options.theme

    def line_at(self, position: int) -> int:
        return int(self._cells.order[position])


def _draw_measure(
    measure: Measure,
    lines: Sequence[Line],
    span: tuple[float, float],
    surface: Surface,
    box: QRect,
    theme: Theme,
    k: int,
) -> None:
    room = max(10, box.width() - 3 * _PAD - width_of(measure.texts[0], SMALL) - 6)
    y, scale = box.center().y(), room / span[1]
    zero = box.x() + _PAD - span[0] * scale
    start, end = sorted((zero, zero + measure.values[k] * scale))
    surface.box(start, y - 7, max(1.5, end - start), 14, bar_colour(lines[k].verdict, theme), 2)
    if measure.intervals:
        low, high = (zero + each * scale for each in measure.intervals[k])
        surface.lines([(low, y, high, y)], theme.text)
        end = max(end, high)
    surface.text(end + _PAD, y, measure.texts[k], SMALL, theme.muted)


class LineTable(DrawnGrid):
    def __init__(self, view_options: ViewOptions) -> None:
        super().__init__(view_options, "features", "Features")

    def show_lines(self, lines: Sequence[Line], count: int) -> None:
        """The first `count` of them. Measures that none has are left out."""
        shown = lines[:count]
        width = int(np.clip(max(width_of(line.name[:60], STRONG) for line in lines[:200]) + 20, 110, 220))
        names = [line.name for line in shown]
        columns = [GridColumn("Feature", names.__getitem__, width, keys=lambda: np.array(names))]
        drawn: dict[int, DrawCell] = {}
        if any(line.label for line in lines):
            columns.append(
                GridColumn(
                    "Verdict",
                    lambda k: shown[k].label,
                    104,
                    keys=lambda: -np.arange(count),
                    colour=lambda k: verdict_colour(shown[k].verdict or "no_evidence", self.theme),
                )
            )
        if any(line.effect for line in lines):
            sizes = np.array([line.effect.size if line.effect else 0 for line in shown])

            def draw_effect(surface: Surface, box: QRect, theme: Theme, k: int) -> None:
                if effect := shown[k].effect:
                    draw_curves(
                        surface, box, [(effect, verdict_colour(shown[k].verdict, theme))], sizes.max()
                    )

            def direction(k: int) -> str:
                effect = shown[k].effect
                return effect.sentence if effect else ""

            drawn[len(columns)] = draw_effect
            columns.append(GridColumn("Effect", direction, 100, keys=lambda: sizes))
        for measure in measures_of(shown):
            drawn[len(columns)] = partial(_draw_measure, measure, shown, measure.span)
            keys = partial(np.array, measure.values)
            columns.append(GridColumn(measure.title, measure.texts.__getitem__, keys=keys))
        self.drawn = drawn
        self.fill(columns, count)
        self.setMaximumHeight(self.horizontalHeader().sizeHint().height() + LINE * count + 2)
