"""The Features page: the list of columns, and the views that it leads to."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QToolButton, QWidget

from sapwood.gui.pages.features.beeswarm import BeeswarmView
from sapwood.gui.pages.features.comparing import CompareView
from sapwood.gui.pages.features.groups import GroupsView
from sapwood.gui.pages.features.listing import Listing
from sapwood.gui.pages.features.refit import RefitView
from sapwood.gui.pages.page import HasChart
from sapwood.gui.panels.export_dialog import save_bytes
from sapwood.gui.plots.audit_report import audit_report
from sapwood.gui.plots.report import report_bytes
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, allow, button, column, focus_first, holder, row
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.file_dialogs import ask_open_path
from sapwood.model.analyses.effects.comparison import FindSide
from sapwood.model.analyses.importance.groups import RelatedColumns
from sapwood.model.analyses.importance.shap import ShapValues
from sapwood.model.analyses.refit import why_not_refit
from sapwood.model.common.progress import Progress, part

_WAITS = "The page is still being worked out."
_MODELS = "Models (*.sapwood *.joblib *.pkl *.pickle *.skops *.json *.ubj *.txt *.model *.cbm *.gz *.sav)"


def _quiet(control: QToolButton) -> QToolButton:
    control.setProperty("role", "quiet")
    return control


class FeaturesPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._document = workspace.document
        self._compare = _quiet(button("Compare with…", self._choose_other))
        self._reports = [self._report_button(), self._report_button()]
        self._beeswarm = _quiet(button("SHAP beeswarm", lambda: self._open(self.beeswarm, "SHAP values")))
        self._groups = _quiet(button("Related columns", lambda: self._open(self.groups, "Related columns")))
        self._refit = _quiet(
            button("Refit without…", lambda: self._open(self.refit, "Refit without some columns"))
        )
        self._compared = _quiet(button("Comparison", lambda: self._open(self.comparison, "Two models")))
        views = (self._beeswarm, self._groups, self._refit, self._compared)
        self.listing = Listing(workspace, (self._compare, self._reports[0]), views, self._allow)
        self.comparison = CompareView(workspace, self.listing.findings)
        self.beeswarm = BeeswarmView(workspace)
        self.groups = GroupsView(workspace)
        self.refit = RefitView(workspace)
        self.refit.adopted.connect(self._go_back)
        self._views = QStackedWidget()
        for view in (self.listing, self.comparison, self.beeswarm, self.groups, self.refit):
            self._views.addWidget(view)
        self._title = OneLine("title")
        back = _quiet(button("‹ All features", self._go_back, "Back to all features (Esc)"))
        self._heading = holder(row(back, self._title, self._reports[1], margins=(8, 8, 10, 2), stretch=1))
        self._heading.hide()
        self.setLayout(column(self._heading, self._views, spacing=0, stretch=1))
        self.setProperty("role", "window")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setFocusProxy(self.listing)
        self._document.opened.connect(self._start_over)
        self._document.changed.connect(self._follow_document)

    def chart_picture(self) -> Picture | None:
        view = self._views.currentWidget()
        return view.chart_picture() if isinstance(view, HasChart) else None

    def _report_button(self) -> QToolButton:
        control = _quiet(button("Report…"))
        menu = QMenu(control)
        for suffix in ("html", "pdf"):
            action = menu.addAction(f"As {suffix.upper()}…")
            action.setObjectName(f"report_{suffix}")
            action.triggered.connect(partial(self._report, suffix))
        control.setMenu(menu)
        control.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return control

    def _allow(self) -> None:
        findings, ensemble = self.listing.findings, self._document.ensemble
        model = findings.model
        self._compare.setVisible(not FindSide.why_not(ensemble))
        why_not = "" if model.judging_table() else "This needs held-out rows with their target."
        if findings.must_ask:
            why_not = "First say whether the rows were held out."
        elif findings.is_running:  # leaving the list would stop what the comparison's report needs
            why_not = _WAITS
        allow(self._compare, why_not, "Put a second model beside this one, on the same rows")
        for each in self._reports:
            waits = findings.is_running or findings.overview is None
            allow(each, _WAITS if waits else "", "All of this, without your rows")
        self._beeswarm.setVisible(not ShapValues.why_not(ensemble))
        allow(self._beeswarm, model.why_not(ShapValues))
        allow(self._groups, model.why_not(RelatedColumns), "The columns that are shuffled together")
        self._refit.setVisible(bool(ensemble.attachment and ensemble.attachment.recipe))
        allow(self._refit, why_not_refit(ensemble, model.dataset))
        self._compared.setVisible(self.comparison.result is not None)

    def _open(self, view: QWidget, title: str) -> None:
        self._title.setText(title)
        self._heading.setVisible(view is not self.listing)
        self._reports[1].setVisible(view is self.comparison)
        self._views.setCurrentWidget(view)
        self.setFocusProxy(view)
        focus_first(self._heading)
        focus_first(view)

    def _go_back(self) -> None:
        self._open(self.listing, "")

    def _start_over(self) -> None:
        self.comparison.compare_with(None)
        self._go_back()

    def _follow_document(self) -> None:
        if self._document.dataset is None and self._views.currentWidget() is not self.listing:
            self._go_back()

    def _choose_other(self) -> None:
        if path := ask_open_path(self, "Compare with", _MODELS):
            self.comparison.compare_with(path)
            self._open(self.comparison, "Two models")

    def _report(self, suffix: str, _checked: bool = False) -> None:
        findings = self.listing.findings
        findings.catch_up()
        model, overview, comparison = findings.model, findings.overview, self.comparison.result
        if overview is None or findings.is_running:
            self._workspace.exports.say_there_is_nothing()
            return

        def make(progress: Progress) -> bytes:
            return report_bytes(
                audit_report(model.briefing(overview, comparison, part(progress, 0, 0.5))), suffix
            )

        save_bytes(self._workspace.exports, self, "features", suffix, make)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._views.currentWidget() is not self.listing:
            self._go_back()
        else:
            super().keyPressEvent(event)
