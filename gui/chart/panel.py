"""The importance chart with its controls."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from sapwood.gui.chart.bar_view import BarView
from sapwood.gui.chart.found_bars import FoundBarsView
from sapwood.gui.chart.method_menu import MethodMenu
from sapwood.gui.plots.bar_picture import importance_picture
from sapwood.gui.plots.bars import Bars
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, Segmented, button, column, menu_text, restyle, row
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.model.analyses.importance.methods import METHODS

_HINT = "Each segment of a bar is one split: click it to find it in the tree."
_NO_SPLITS = "No splits yet. Split a leaf to give the chart a bar."
_AROUND_HEADING = 90  # margins and the arrow
CONCEALED = "Leave Practice to get the whole chart."


class ChartPanel(QWidget):
    refreshed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self._view_options = workspace.view_options
        self._exports = workspace.exports
        self._measures = workspace.measures
        self._all_rows = button("Use all rows", self._use_all_rows)
        self._again = button("Run again", self._measures.run_again)
        self.unused = button("", self._toggle_unused, "Show or hide the unused features")
        self.unused.setProperty("role", "quiet")
        self.unused.setObjectName("unused_features")
        self.view = BarView(workspace, "importance_chart", "Feature importance chart")
        self.found = FoundBarsView(workspace.view_options)
        self.method_menu = MethodMenu(workspace.document, workspace.view_options, workspace.measures, self)
        self._method = button("", name="Importance method")
        self._method.setProperty("role", "heading")
        self._method.setMenu(self.method_menu)
        self._method.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._method.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._method.setMinimumWidth(120)
        self.scale = Segmented("Share", "Raw")
        self.scale.chosen.connect(self._choose_scale)
        self.footer = OneLine()
        self._controls = row()
        header = row(
            self._method,
            self._controls,
            None,
            self.scale,
            spacing=8,
        )
        self._layout = column(
            header,
            column(self.view, self.found, spacing=0),
            row(self.unused, self.footer, self._again, self._all_rows, margins=(8, 0, 0, 0), stretch=1),
            margins=(8, 5, 10, 2),
            spacing=2,
            stretch=1,
        )
        self.setLayout(self._layout)
        workspace.on_change(self._refresh)

    def enlarge(self, zoom: float) -> None:
        """For a lecture, which has no use for the small print."""
        self.view.zoom = zoom
        self.found.zoom = zoom
        self.footer.setVisible(zoom == 1)
        restyle(self._method, "heading" if zoom == 1 else "slide_heading")
        self._name_method()
        self.view.update()

    def add_control(self, control: QWidget) -> None:
        self._controls.addWidget(control)

    def height_within(self, most: int) -> int:
        """The height that the bars need, or that of as many whole bars as fit."""
        if self._measures.importance is None:  # bars are on their way
            return min(self.height(), most)
        self._layout.activate()
        view = self.found if self._view_options.holds_back else self.view
        around = self.minimumSizeHint().height() - view.minimumHeight()
        return around + view.height_within(most - around)

    def picture(self, most_bars: int = 25) -> Picture | None:
        bars = self.view.bars
        return importance_picture(bars, self._document.ensemble.title, most_bars) if bars else None

    def why_no_bars(self) -> str:
        if self._view_options.conceal:
            return CONCEALED
        if self._measures.importance is None:
            return self._measures.note
        return "" if self._measures.importance.names else _NO_SPLITS

    def _choose_scale(self, position: int) -> None:
        self._view_options.show_raw(bool(position))

    def _toggle_unused(self) -> None:
        self.view.show_unused(not self.view.shows_unused)
        self._name_unused()
        self.refreshed.emit()

    def _name_unused(self) -> None:
        note = self.view.bars.unused_note if self.view.bars else ""
        self.unused.setText(f"{note} {'▴' if self.view.shows_unused else '▸'}")
        self.unused.setVisible(bool(note))

    def _use_all_rows(self) -> None:
        self._view_options.set_sampling(replace(self._view_options.sampling, all_rows=True))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_method()

    def _name_method(self) -> None:
        importance = self._measures.importance
        mdi = METHODS["mdi"]
        words = importance.label if importance else METHODS[self._measures.method].name
        beside = self._controls.sizeHint().width() + self.scale.sizeHint().width() + _AROUND_HEADING
        if self._method.fontMetrics().horizontalAdvance(words) > self.width() - beside:
            words = words.replace(mdi.name, mdi.in_a_sentence)
        self._method.setText(menu_text(words) + "  ▾")

    def _refresh(self) -> None:
        measures = self._measures
        importance = measures.importance
        method = METHODS[measures.method]
        notes = [method.measures]
        if importance is None or self.why_no_bars():
            self.view.show_bars(None, self.why_no_bars())
        else:
            bars = Bars(
                importance, self._view_options.shows_raw, measures.ghost, ensemble=self._document.ensemble
            )
            self.view.show_bars(bars, "" if len(bars.used) else _NO_SPLITS)
            if not len(bars.used):
                notes = []
            elif bars.is_striped and not importance.notes:
                notes = [_HINT]
            notes = [*reversed(importance.notes), bars.whisker_note, *notes]
        if measures.attribution.method != measures.method:
            on_cards = METHODS[measures.attribution.method].in_a_sentence
            notes.insert(0, f"The cards and the charts by tree show {on_cards}.")
        self._name_unused()
        conceal = self._view_options.holds_back
        self.view.setVisible(not conceal)
        self.found.setVisible(conceal)
        if conceal:
            self.found.show_found(measures.attribution)
            notes = ["The bars fill in as you find what each split adds."]
        self._name_method()
        self._method.setToolTip(tooltip(method.measures))
        self.scale.show_choice(int(self._view_options.shows_raw))
        self.scale.setVisible(not method.signed and not conceal)
        self.footer.setText(" ".join(filter(None, notes)))
        self._again.setVisible(measures.is_cancelled)
        self._all_rows.setVisible(measures.is_sampled)
        self.refreshed.emit()
