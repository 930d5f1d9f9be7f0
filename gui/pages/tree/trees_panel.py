"""An ensemble tree by tree: the list, and the importance within each."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QTabWidget

from sapwood.gui.chart.bar_view import BarView
from sapwood.gui.chart.heat_map import HeatMapView
from sapwood.gui.pages.tree.tree_list import TreeList
from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.plots.bar_picture import importance_picture
from sapwood.gui.plots.bars import Bars
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import column, holder, row
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.analyses.importance.methods import METHODS


class TreesPanel(LivePanel):
    def __init__(self, workspace: Workspace, stop_early: Callable[[], object]) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._measures = workspace.measures
        self._shown: object = None
        self.own_tree = BarView(workspace, "tree_chart", "Importance in the open tree")
        self.heat_map = HeatMapView(workspace)
        self.charts = QTabWidget()
        self.charts.setObjectName("charts_by_tree")
        self.charts.tabBar().setAccessibleName("Charts by tree")
        self.charts.addTab(self.own_tree, "This tree")
        self.charts.addTab(self.heat_map, "By tree")
        buttons = export_buttons(workspace.exports, self, self._picture, "this chart")
        self.charts.setCornerWidget(holder(row(*buttons, spacing=0, margins=(0, 0, 6, 2))))
        parts = column(margins=(0, 0, 4, 4))
        parts.addWidget(TreeList(workspace, stop_early), 1)
        parts.addWidget(self.charts, 1)
        self.setLayout(parts)

    def _picture(self, most_bars: int) -> Picture | None:
        if self.charts.currentWidget() is self.heat_map:
            return self.heat_map.picture()
        bars = self.own_tree.bars
        return importance_picture(bars, f"tree {self._selection.tree_index + 1}", most_bars) if bars else None

    def refresh(self) -> None:
        self.charts.setVisible(not self._view_options.conceal)
        whole = self._measures.attribution
        index = self._selection.tree_index
        raw = self._view_options.shows_raw
        is_charted = whole.method == self._measures.method
        measure = "" if is_charted else f" ({METHODS[whole.method].in_a_sentence})"
        self.charts.setTabText(0, f"This tree{measure}")
        if self._shown == (whole, index, raw):
            return
        self._shown = (whole, index, raw)
        alone = replace(self._document.ensemble, trees=(self._selection.tree,), origin=None)
        options = replace(whole.options, output=None)
        own = Attribution(alone, whole.method, options, [whole.scores[index]], whole.bars)
        self.own_tree.show_bars(Bars(own.importance, raw, first_tree=index))
