"""Trees by features: each cell is a feature's share of one tree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF

from sapwood.gui.panels.plot_view import PlotView
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.drawing.axis import (
    AXIS_HEIGHT,
    AXIS_TITLE_HEIGHT,
    Axis,
    draw_axis_title,
    whole_tick_text,
)
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import SMALL, elide, width_of
from sapwood.gui.widgets.drawing.theme import Theme, mix
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.numerals import percent

_ROW, _MOST_ROWS, _MOST_COLUMNS, _SHADES = 15, 20, 150, 24
_FOOT = AXIS_HEIGHT + AXIS_TITLE_HEIGHT


@dataclass(frozen=True, eq=False)
class HeatMap:
    attribution: Attribution

    @cached_property
    def bars(self) -> Ints:
        return self.attribution.importance.ranking[:_MOST_ROWS]

    @cached_property
    def shares(self) -> Floats:
        return np.array([self.attribution.tree_shares(bar) for bar in self.bars]).reshape(
            len(self.bars), -1 if len(self.bars) else 0
        )

    @property
    def trees(self) -> int:
        return len(self.attribution.scores)

    def _frame(self, width: float, height: float) -> tuple[Axis, int, float]:
        """The axis of tree numbers, and how many rows fit at what height."""
        rows = min(len(self.bars), max(1, int((height - _FOOT) // _ROW)))
        widest = max(
            (width_of(self.attribution.importance.titles[bar][:80], SMALL) for bar in self.bars[:rows]),
            default=0,
        )
        axis = Axis(
            0.5,
            self.trees + 0.5,
            round(min(widest * 1.1, width * 0.35)) + 10,
            width - 12,
            whole_tick_text,
        )
        return axis, rows, min(34, (height - _FOOT) / max(1, rows))

    def cell_at(self, point: QPointF, width: float, height: float) -> tuple[int, int] | None:
        """The row and the tree."""
        axis, rows, row_height = self._frame(width, height)
        row = int(point.y() // row_height)
        tree = round(axis.value_at(point.x())) - 1
        return (row, tree) if 0 <= row < rows and 0 <= tree < self.trees else None

    def draw(
        self, surface: Surface, width: float, height: float, theme: Theme, open_tree: int | None = None
    ) -> None:
        axis, rows, row_height = self._frame(width, height)
        if not rows:
            return
        # With more trees than columns, a column is the mean of its neighbours.
        starts = np.unique(np.linspace(0, self.trees, _MOST_COLUMNS, endpoint=False).astype(int))
        means = np.add.reduceat(self.shares[:rows], starts, axis=1) / np.diff(starts, append=self.trees)
        shades = np.round(means.clip(0) / (self.shares.max() or 1) * _SHADES) / _SHADES
        edges = np.round(axis(np.append(starts, self.trees) + 0.5)).tolist()
        for row, cells in enumerate(shades.tolist()):
            top = round(row * row_height)
            name = elide(self.attribution.importance.titles[self.bars[row]], SMALL, axis.start - 9)
            surface.text(axis.start - 8, top + row_height / 2, name, SMALL, theme.text, "end")
            for left, right, shade in zip(edges, edges[1:], cells, strict=False):
                surface.box(
                    left,
                    top,
                    right - left,
                    round(row_height) - 1,
                    mix(theme.ground, theme.accent, min(1, shade)),
                )
        axis.label_across(surface, rows * row_height, theme, 50)
        draw_axis_title(surface, axis, rows * row_height + AXIS_HEIGHT, "Tree", theme)
        if open_tree is not None:
            left, right = axis(open_tree + 0.5), axis(open_tree + 1.5)
            surface.box(left - 0.5, 0.5, right - left + 1, rows * row_height - 1, "", 0, theme.text)

    def picture(self) -> Picture:
        importance = self.attribution.importance

        def table() -> list[list[object]]:
            header: list[object] = ["tree", *(importance.titles[bar] for bar in self.bars)]
            return [header, *([number, *shares] for number, shares in enumerate(self.shares.T.tolist(), 1))]

        caption = (
            "Columns are trees, and rows the leading features. "
            f"The strongest shade is {percent(self.shares.max(initial=0))} of a tree's total."
        )
        subject = self.attribution.ensemble.title
        title = ": ".join(filter(None, (f"{importance.label} by tree", subject)))
        return Picture(title, caption, self.draw, 860, len(self.bars) * 22 + _FOOT, table)


class HeatMapView(PlotView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.view_options, "heat_map", "Importance by tree")
        self._selection = workspace.selection
        self._measures = workspace.measures
        self._map = HeatMap(self._measures.attribution)
        workspace.on_change(self.update)

    @property
    def heat_map(self) -> HeatMap:
        if self._map.attribution is not self._measures.attribution:
            self._map = HeatMap(self._measures.attribution)
        return self._map

    def picture(self) -> Picture:
        return self.heat_map.picture()

    def draw(self, surface: Surface, theme: Theme) -> None:
        self.heat_map.draw(surface, self.width(), self.height(), theme, self._selection.tree_index)

    def words_at(self, point: QPointF) -> str:
        if not (cell := self.heat_map.cell_at(point, self.width(), self.height())):
            return ""
        name = self._measures.attribution.names[self.heat_map.bars[cell[0]]]
        return f"Tree {cell[1] + 1}: {name} has {percent(self.heat_map.shares[cell])}"

    def pressed(self, point: QPointF) -> None:
        if cell := self.heat_map.cell_at(point, self.width(), self.height()):
            self._selection.select_node(
                None, cell[1], self._measures.attribution.names[self.heat_map.bars[cell[0]]]
            )
