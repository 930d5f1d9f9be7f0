"""The importance chart with its controls."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from sapwood.gui.chart.bar_view import BarView
from sapwood.gui.chart.bars import Bars, importance_picture
from sapwood.gui.chart.export_dialog import export_buttons
from sapwood.gui.chart.measures import Measures
from sapwood.gui.chart.method_menu import MethodMenu
from sapwood.gui.state.session import Session
from sapwood.gui.widgets.controls import OneLine, Segmented, button, column, menu_text, row
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.model.analyses.importance.methods import METHODS

_HINT = "Each segment of a bar is one split: click it to find it in the tree."
_BESIDE_HEADING = 310
CONCEALED = "Practice hides the chart. Work out the steps, or leave Practice to see it."


class ChartPanel(QWidget):
    def __init__(self, session: Session, measures: Measures) -> None:
        super().__init__()
        self._session, self._measures = session, measures
        self._all_rows = button("Use all rows", measures.use_all_rows)
        self._again = button("Run again", measures.run_again)
        self.view = BarView(session, "importance_chart", "Feature importance chart")
        self.method_menu = MethodMenu(session, self)
        self._method = button("", name="Importance method")
        self._method.setProperty("role", "heading")
        self._method.setMenu(self.method_menu)
        self._method.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._method.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._method.setMinimumWidth(120)
        self.scale = Segmented("Share", "Raw")
        self.scale.chosen.connect(self._choose_scale)
        self.footer = OneLine()
        header = row(
            self._method,
            None,
            self.scale,
            *export_buttons(session, self, self.picture, "chart", True),
            spacing=2,
        )
        self.setLayout(
            column(
                header,
                self.view,
                row(self.footer, self._again, self._all_rows, margins=(8, 0, 0, 0), stretch=0),
                margins=(12, 6, 8, 6),
                spacing=4,
                stretch=1,
            )
        )
        session.changed.connect(self._refresh)

    def picture(self, most_bars: int = 25) -> Picture | None:
        bars = self.view.bars
        return importance_picture(bars, self._session.ensemble.title, most_bars) if bars else None

    def _choose_scale(self, position: int) -> None:
        self._session.shows_raw = bool(position)
        self._session.announce()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_method()

    def _name_method(self) -> None:
        importance, mdi = self._session.importance, METHODS["mdi"]
        words = importance.label if importance else METHODS[self._session.method].name
        if self._method.fontMetrics().horizontalAdvance(words) > self.width() - _BESIDE_HEADING:
            words = words.replace(mdi.name, mdi.in_a_sentence)
        self._method.setText(menu_text(words) + "  ▾")

    def _refresh(self) -> None:
        session, importance, method = self._session, self._session.importance, METHODS[self._session.method]
        notes = [method.measures]
        if session.conceal:
            self.view.show_bars(None, CONCEALED)
        elif importance is None:
            self.view.show_bars(None, session.measuring_note)
        elif not importance.names:
            self.view.show_bars(None, "No splits yet. Select a leaf and press Split to give the chart a bar.")
        else:
            bars = Bars(importance, session.shows_raw, session.ghost)
            self.view.show_bars(bars)
            notes = (
                [*importance.notes[::-1], bars.whisker_note, *notes] if importance.notes else [_HINT, *notes]
            )
        if session.attribution.method != session.method:
            notes.insert(
                0,
                f"The cards and the charts by tree show {METHODS[session.attribution.method].in_a_sentence}.",
            )
        self._name_method()
        self._method.setToolTip(tooltip(method.measures))
        self.scale.show_choice(int(session.shows_raw))
        self.scale.setVisible(not method.signed)
        self.footer.setText(" ".join(notes))
        self._again.setVisible(self._measures.is_cancelled)
        self._all_rows.setVisible(self._measures.is_sampled)
