"""Trees by features, where a click opens the tree."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QToolTip

from sapwood.gui.panels.figure_view import FigureView
from sapwood.gui.plots.figure_picture import figure_picture
from sapwood.gui.plots.importance_plots import BY_TREE, TreeShares
from sapwood.gui.plots.plot import Plot
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.numerals import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Grid:
    """Where matplotlib last put the cells, as shares of the figure. It is told on the drawing thread."""

    def __init__(self) -> None:
        self.box = QRectF()
        self.lines = 0

    def draw(self, result: Importance, ax: "Axes", theme: Theme) -> None:
        def note(_: object) -> None:
            box = ax.get_position()
            self.lines = len(ax.get_yticks())
            self.box = QRectF(box.x0, 1 - box.y1, box.width, box.height)

        BY_TREE.draw(result, ax, theme)
        ax.figure.canvas.mpl_connect("draw_event", note)


class HeatMapView(FigureView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "heat_map", "Importance by tree")
        self.setMinimumSize(160, 80)
        self._selection = workspace.selection
        self._measures = workspace.measures
        self._shares: TreeShares | None = None
        self._grid = _Grid()
        workspace.on_change(self._follow)

    def _follow(self) -> None:
        attribution = self._measures.attribution
        if self.isVisible() and (self._shares is None or self._shares.attribution is not attribution):
            self._shares = TreeShares(attribution)
            self._grid = _Grid()
            plot = Plot(replace(BY_TREE, draw=self._grid.draw), attribution.importance)
            self.show_plot(plot if attribution.names else None)
        self.update()

    def picture(self) -> Picture | None:
        """Of a plot of its own, so that an export does not move the cells that are clicked."""
        importance = self._measures.attribution.importance
        return figure_picture(Plot(BY_TREE, importance)) if importance.names else None

    @property
    def cells(self) -> QRectF:
        box, width, height = self._grid.box, self.width(), self.height()
        return QRectF(box.x() * width, box.y() * height, box.width() * width, box.height() * height)

    def _cell_at(self, point: QPointF) -> tuple[str, int, float] | None:
        """The feature, the tree and the share."""
        cells, found = self.cells, self._shares
        if found is None or self.image is None or not cells.contains(point):
            return None
        down, across = (point.y() - cells.y()) / cells.height(), (point.x() - cells.x()) / cells.width()
        line = min(int(down * self._grid.lines), self._grid.lines - 1)
        column = min(int(across * len(found.trees)), len(found.trees) - 1)
        name = found.attribution.names[found.bars[line]]
        return name, int(found.trees[column]), float(found.shares[line, column])

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        super().showEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self._selection.select_node(None, cell[1], cell[0])

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (cell := self._cell_at(QPointF(event.pos()))):
            name, tree, share = cell
            QToolTip.showText(
                event.globalPos(), tooltip(f"Tree {tree + 1}: {name} has {percent(share)}"), self
            )
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._shares is None or self.image is None:
            return
        cells, trees = self.cells, self._shares.trees
        step = cells.width() / len(trees)
        with QPainter(self) as painter:
            for column in np.flatnonzero(trees == self._selection.tree_index).tolist():
                left, outline = cells.x() + column * step, self._view_options.theme.text
                QtSurface(painter).box(left, cells.y(), step, cells.height(), "", 0, outline)
