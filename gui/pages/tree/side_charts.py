"""The charts beside the main one. Each has a tab for as long as it applies."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtWidgets import QTabWidget, QWidget

from sapwood.gui.chart.bar_view import BarView
from sapwood.gui.chart.heat_map import HeatMapView
from sapwood.gui.pages.tree.pruning_panel import PruningPanel
from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.plots.bars import Bars, importance_picture
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import holder, row
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.analyses.importance.methods import METHODS


class Page(NamedTuple):
    widget: QWidget
    title: str
    applies: Callable[[], bool]
    picture: Callable[[], Picture | None]


class SideCharts(QTabWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._measures = workspace.measures
        self._exports = workspace.exports
        self.setObjectName("side_charts")
        self.tabBar().setAccessibleName("More charts")
        self._pages: list[Page] = []
        self.own_tree = BarView(workspace, "tree_chart", "Importance in the open tree")
        self.heat_map = HeatMapView(workspace)
        self.add_page(Page(self.own_tree, "This tree", self._has_trees, self._own_picture))
        self.add_page(Page(self.heat_map, "By tree", self._has_trees, self.heat_map.picture))
        self.pruning = PruningPanel(workspace)
        self.add_page(Page(self.pruning, "Pruning", self.pruning.applies, self.pruning.plot.picture))
        buttons = export_buttons(
            self._exports, self, lambda _: self._pages[self.currentIndex()].picture(), "this chart"
        )
        self.setCornerWidget(holder(row(*buttons, spacing=0, margins=(0, 0, 6, 2))))
        workspace.on_change(self._refresh)

    def add_page(self, page: Page) -> None:
        self._pages.append(page)
        self.addTab(page.widget, page.title)

    def _has_trees(self) -> bool:
        return len(self._document.ensemble.trees) > 1

    def _own_picture(self) -> Picture | None:
        bars = self.own_tree.bars
        return importance_picture(bars, f"tree {self._selection.tree_index + 1}") if bars else None

    def _refresh(self) -> None:
        applying = [page.applies() and not self._view_options.conceal for page in self._pages]
        for position, applies in enumerate(applying):
            self.setTabVisible(position, applies)
        self.setVisible(any(applying))
        if self._has_trees():
            whole = self._measures.attribution
            index = self._selection.tree_index
            measure = (
                "" if whole.method == self._measures.method else f" ({METHODS[whole.method].in_a_sentence})"
            )
            self.setTabText(0, self._pages[0].title + measure)
            alone = replace(self._document.ensemble, trees=(self._selection.tree,), origin=None)
            own = Attribution(
                alone, whole.method, replace(whole.options, output=None), [whole.scores[index]], whole.bars
            )
            self.own_tree.show_bars(Bars(own.importance, self._view_options.shows_raw, first_tree=index))
