"""The inspector: the calculation of what is selected, and the pages that rows of data add."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from sapwood.gui.inspector.calculation import Calculation
from sapwood.gui.state.growth import Growth
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import column, holder

CALCULATION, SPLIT, PRUNE, TREES, PRACTICE = range(5)
_BUILT_ON_USE = {SPLIT: "Other splits", PRUNE: "Prune", TREES: "Trees"}


class Inspector(QTabWidget):
    stop_early_asked = Signal()

    def __init__(self, workspace: Workspace, growth: Growth) -> None:
        super().__init__()
        self._document = workspace.document
        self._view_options = workspace.view_options
        self.setObjectName("inspector")
        self.setAccessibleName("Inspector")
        self.tabBar().setAccessibleName("Inspector pages")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._workspace = workspace
        self._growth = growth
        self.calculation = Calculation(workspace)
        self.addTab(self.calculation, "Calculation")
        self._slots = {page: column() for page in _BUILT_ON_USE}
        for page, title in _BUILT_ON_USE.items():
            self.addTab(holder(self._slots[page]), title)
        self.currentChanged.connect(self._build)
        self._document.opened.connect(self._start_over)
        workspace.on_change(self._offer_pages)

    def show_practice(self, panel: QWidget | None) -> None:
        self.setTabVisible(CALCULATION, True)
        self.setCurrentIndex(CALCULATION)
        self.removeTab(PRACTICE)
        if panel:
            self.setCurrentIndex(self.addTab(panel, "Practice"))

    def _start_over(self) -> None:
        self.setCurrentIndex(CALCULATION)

    def _offer_pages(self) -> None:
        conceal = self._view_options.conceal
        grows = not conceal and not self._growth.why_not()
        offered = {
            SPLIT: grows,
            PRUNE: grows,
            TREES: len(self._document.ensemble.trees) > 1,
        }
        for page, applies in offered.items():
            if not applies and self.currentIndex() == page:
                self.setCurrentIndex(CALCULATION)
            self.setTabVisible(page, applies)
        self.setTabVisible(CALCULATION, not conceal)
        self.tabBar().setVisible(any(offered.values()))

    def _build(self, page: int) -> None:
        """On first use, which keeps them out of the launch."""
        if page in self._slots and not self._slots[page].count():
            built = self._new_panel(page)
            self._slots[page].addWidget(built)
            built.show()

    def _new_panel(self, page: int) -> QWidget:
        from sapwood.gui.pages.tree.pruning_panel import PruningPanel
        from sapwood.gui.pages.tree.split_panel import SplitPanel
        from sapwood.gui.pages.tree.trees_panel import TreesPanel

        if page == SPLIT:
            return SplitPanel(self._workspace, self._growth)
        if page == PRUNE:
            return PruningPanel(self._workspace)
        return TreesPanel(self._workspace, self.stop_early_asked.emit)
