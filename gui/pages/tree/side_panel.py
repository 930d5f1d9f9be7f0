"""The inspector: the calculation of what is selected, and the pages that rows of data add."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from sapwood.gui.inspector.calculation import Calculation
from sapwood.gui.state.growth import Growth
from sapwood.gui.state.session import Session
from sapwood.gui.widgets.controls import column, holder
from sapwood.model.compute.prediction import why_not_route

CALCULATION, SPLIT, EXPLAIN, PRACTICE = range(4)


class Inspector(QTabWidget):
    def __init__(self, session: Session, growth: Growth) -> None:
        super().__init__()
        self.setObjectName("inspector")
        self.setAccessibleName("Inspector")
        self.tabBar().setAccessibleName("Inspector pages")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._session, self._growth = session, growth
        self.calculation = Calculation(session)
        self.addTab(self.calculation, "Calculation")
        self._slots = {SPLIT: column(), EXPLAIN: column()}
        self.addTab(holder(self._slots[SPLIT]), "Split")
        self.addTab(holder(self._slots[EXPLAIN]), "Explain a row")
        self.currentChanged.connect(self._build)
        session.opened.connect(self._start_over)
        session.changed.connect(self._offer_pages)

    def show_practice(self, panel: QWidget | None) -> None:
        self.setTabVisible(CALCULATION, True)
        self.setCurrentIndex(CALCULATION)
        self.removeTab(PRACTICE)
        if panel:
            self.setCurrentIndex(self.addTab(panel, "Practice"))

    def _start_over(self) -> None:
        self.setCurrentIndex(CALCULATION)

    def _offer_pages(self) -> None:
        session = self._session
        offered = {
            SPLIT: not session.conceal and not self._growth.why_not(),
            EXPLAIN: not session.conceal
            and session.ensemble.node_count > len(session.ensemble.trees)
            and not why_not_route(session.ensemble),
        }
        for page, applies in offered.items():
            if not applies and self.currentIndex() == page:
                self.setCurrentIndex(CALCULATION)
            self.setTabVisible(page, applies)
        self.setTabVisible(CALCULATION, not session.conceal)
        self.tabBar().setVisible(any(offered.values()))

    def _build(self, page: int) -> None:
        """On first use, which keeps them out of the launch."""
        if page in self._slots and not self._slots[page].count():
            from sapwood.gui.pages.rows.explain_panel import ExplainPanel
            from sapwood.gui.pages.tree.split_panel import SplitPanel

            built: QWidget = (
                SplitPanel(self._session, self._growth) if page == SPLIT else ExplainPanel(self._session)
            )
            self._slots[page].addWidget(built)
            built.show()
