"""The selected column: its direction, its plots, its partners and its strongest splits."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTabBar, QToolButton, QWidget

from sapwood.gui.pages.features.findings import Findings
from sapwood.gui.pages.features.lines import DrawnGrid
from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.figure_view import FigureView
from sapwood.gui.plots.catalogue import plot_of
from sapwood.gui.plots.plot import Plot
from sapwood.gui.state.live import Live
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, column, holder, label, row, say
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, elide, width_of
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.gui.widgets.grid import GridColumn
from sapwood.model.analyses.features.overview import Line, Overview
from sapwood.model.analyses.features.profile import Profile, profile_of
from sapwood.model.analyses.features.splits import StrongSplit
from sapwood.model.analyses.importance.shap import ShapValues
from sapwood.model.common.numerals import percent, rough

_TABS = ("Effect", "SHAP by row", "Training against these rows")
_EFFECT, _SHAP, _TRAINING = range(3)
_LINK = 26
_FEW, _WITHOUT_ROWS = 3, 12


class Links(DrawnGrid):
    """A short list in which a click or Enter leads somewhere."""

    followed = Signal(int)

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace.view_options, name, name)
        self.horizontalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_LINK)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(lambda index: self._follow(index.row()))

    def show_links(
        self, texts: list[str], draw: Callable[[Surface, QRect, Theme, int], None], room: int
    ) -> None:
        self.drawn = {0: draw}
        self.fill([GridColumn("", texts.__getitem__)], len(texts))
        self.setFixedHeight(_LINK * room + 2)

    def _follow(self, position: int) -> None:
        self.clearSelection()
        self.followed.emit(position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.model().rowCount():
            self._follow(max(0, self.currentIndex().row()))
        else:
            super().keyPressEvent(event)


def _split_place(split: StrongSplit) -> str:
    return f"tree {split.tree + 1:,}, adds {percent(split.share)}  ›"


def _draw_split(splits: list[StrongSplit], surface: Surface, box: QRect, theme: Theme, k: int) -> None:
    place, y = _split_place(splits[k]), box.center().y()
    words = elide(splits[k].words(), BODY, box.width() - width_of(place, SMALL) - 16)
    surface.text(box.x() + 3, y, words, BODY, theme.accent)
    surface.text(box.right() - 2, y, place, SMALL, theme.muted, "end")


def _draw_partner(
    partners: list[tuple[str, float]], surface: Surface, box: QRect, theme: Theme, k: int
) -> None:
    (name, strength), y, left = partners[k], box.center().y(), box.width() * 0.56
    surface.text(box.x() + 3, y, elide(name, BODY, left - 8), BODY, theme.text)
    width = max(1.5, (box.width() - left - 56) * strength / partners[0][1])
    surface.box(box.x() + left, y - 7, width, 14, theme.bar, 2)
    surface.text(box.x() + left + width + 6, y, rough(strength), SMALL, theme.muted)


class Detail(QWidget):
    column_chosen = Signal(str)
    tab_chosen = Signal()

    def __init__(self, workspace: Workspace, live: Callable[..., Live[Any]]) -> None:
        super().__init__()
        self._selection = workspace.selection
        self._profile: Live[Profile] = live("Looking closer", quiet=True)
        self._effect: tuple[object, Plot | None] = (None, None)
        self._splits: list[StrongSplit] = []
        self._splits_of: object = None
        self._partners: list[tuple[str, float]] = []
        self._name = OneLine("title")
        self._name.setObjectName("feature_name")
        self._direction = label("", wraps=True)
        self._direction.setObjectName("direction")
        self._reason = label("", "muted", wraps=True)
        self._reason.setObjectName("reason")
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Kind of chart")
        for title in _TABS:
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self.tab_chosen)
        self.chart = FigureView(workspace, "feature_chart", "Chart of the feature")
        self._caption = label("", "muted", wraps=True)
        self._caption.setObjectName("feature_caption")
        buttons: list[QToolButton] = export_buttons(
            workspace.exports, self, lambda _: self.chart.picture(), "the chart of the feature"
        )
        self._charts = holder(
            column(row(self.tabs, None, *buttons), self.chart, self._caption, spacing=2, stretch=1)
        )
        self.partners = Links(workspace, "Acts together with")
        self.partners.followed.connect(lambda k: self.column_chosen.emit(self._partners[k][0]))
        self._partners_title = label("", "strong")
        self._partners_part = holder(column(self._partners_title, self.partners, spacing=2))
        self.splits = Links(workspace, "Its strongest splits")
        self.splits.followed.connect(self._go_to_split)
        self._splits_title = label("", "strong")
        lists = row(
            self._partners_part, holder(column(self._splits_title, self.splits, spacing=2)), spacing=20
        )
        lists.setStretch(0, 1)
        lists.setStretch(1, 1)
        parts = (self._name, self._direction, self._reason, self._charts, lists)
        layout = column(*parts, margins=(18, 12, 14, 10), spacing=5, stretch=3)
        layout.addStretch()
        self.setLayout(layout)

    def show_line(self, line: Line, overview: Overview, findings: Findings) -> None:
        dataset, shares = findings.model.dataset, overview.shares
        self._name.setText(line.name)
        say(self._direction, line.effect.sentence if line.effect else "")
        held = f"It has {percent(line.training_share)} of the training importance."
        self._reason.setText(line.finding.reason if line.finding else held)
        reaches_trees = dataset is not None and any(
            f.input_name == line.name for f in shares.ensemble.features
        )
        profile = None
        if dataset and reaches_trees and not (findings.is_wide and findings.is_running):
            has_many = shares.ensemble.outputs > 1 and shares.ensemble.event_class is None
            output = line.effect.output if line.effect and has_many else None
            work = partial(profile_of, shares, line.name, dataset.any_rows, dataset.training, output=output)
            profile = self._profile.get((findings.model, line.name, output), work)
        else:
            self._profile.drop()
        self._charts.setVisible(reaches_trees)
        self._show_chart(line, findings, profile)
        self._partners_part.setVisible(reaches_trees and not ShapValues.why_not(shares.ensemble))
        self._partners = list(profile.partners.items())[:_FEW] if profile else []
        is_alone = profile is not None and not self._partners
        self._partners_title.setText("Acts with no other column" if is_alone else "Acts together with")
        texts = [f"{name}: mean |SHAP interaction| {rough(value)}" for name, value in self._partners]
        self.partners.show_links(texts, partial(_draw_partner, self._partners), _FEW)
        most = _FEW if reaches_trees else _WITHOUT_ROWS
        if self._splits_of != (shares, line.name, most):
            self._splits_of = (shares, line.name, most)
            self._splits = shares.strongest_splits(line.name, most)
        self._splits_title.setText("Its strongest splits" if self._splits else "No split uses it")
        texts = [f"{split.words(8)}, {_split_place(split)}" for split in self._splits]
        self.splits.show_links(texts, partial(_draw_split, self._splits), most)

    def _show_chart(self, line: Line, findings: Findings, profile: Profile | None) -> None:
        tab, dependence = self.tabs.currentIndex(), findings.dependence.result
        plot, notice, caption = None, self._profile.note or "Looking closer…", ""
        if tab == _EFFECT:
            if self._effect[0] is not line.effect:
                own = dependence.focused(line.name) if dependence and line.effect else None
                self._effect = (line.effect, plot_of(own, "effect") if own else None)
            plot = self._effect[1]
            notice = findings.dependence.note or "This model has no effect curves."
        elif tab == _SHAP and profile:
            plot = plot_of(profile.shap, "rows") if profile.shap else None
            notice = ShapValues.why_not(findings.model.ensemble)
            caption = plot.caption if plot else ""
        elif tab == _TRAINING and profile:
            plot = plot_of(profile, "training") if profile.shift.labels else None
            notice = profile.shift.sentence
            caption = notice if plot else ""
        say(self._caption, caption)
        self.chart.show_plot(plot, notice)

    def _go_to_split(self, position: int) -> None:
        split = self._splits[position]
        self._selection.show_page(Page.TREE)
        self._selection.select_node(split.node, split.tree)
