"""The widget that shows importance bars and ties them to the selection."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from sapwood.gui.chart.glide import Glide
from sapwood.gui.plots.bar_layout import LEAST_ROW, BarLayout, Emphasis, Pose
from sapwood.gui.plots.bars import Bars
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import draw_notice
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.questions import question


class BarView(QAbstractScrollArea):
    def __init__(self, workspace: Workspace, name: str, accessible_name: str) -> None:
        super().__init__()
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self.setObjectName(name)
        self.setAccessibleName(accessible_name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(220, 2 * LEAST_ROW)
        self.verticalScrollBar().setSingleStep(LEAST_ROW)
        self.bars: Bars | None = None
        self.notice = ""
        self._method = ""
        self.shows_unused = False
        self.zoom = 1.0
        self.glide = Glide(self, self.viewport().update)
        self._stays: object = None  # a new method is read from its top, until the selection moves
        self._selection.changed.connect(self._follow_selection)
        self._document.opened.connect(self._start_over)

    def show_bars(self, bars: Bars | None, notice: str = "") -> None:
        """Show bars, or where there are none a notice that says what to do next."""
        before = self._goals()
        shown = {name: self.glide.pose(name, goal) for name, goal in before.items()}
        if bars and bars.importance.method != self._method:
            self._method = bars.importance.method
            self._stays = self._document.revision
            self._scroll_to_top()
        self.bars = bars
        self.notice = notice
        leaders = [] if bars is None else bars.importance.ranking[:8].tolist()
        said = ", ".join(f"{bars.importance.titles[bar]} {bars.words(bar)[0]}" for bar in leaders if bars)
        self.setAccessibleDescription(said or notice)
        self._fit_scroll_bar()
        self._follow_selection()
        if self._document.dragging or not self.isVisible():  # bars keep up with the hand
            self.glide.stop()
        elif before and before != self._goals():
            self.glide.start(shown)

    def show_unused(self, shown: bool) -> None:
        self.shows_unused = shown
        self._fit_scroll_bar()
        self.viewport().update()

    def arrangement(self) -> BarLayout | None:
        if self.bars is None:
            return None
        size = self.viewport().size().toSizeF() / self.zoom
        scroll = self.verticalScrollBar().value()
        return BarLayout.on_screen(self.bars, size.width(), size.height(), scroll, self.shows_unused)

    def height_within(self, most: int) -> int:
        layout = self.arrangement()
        row_height = LEAST_ROW * self.zoom
        return round(max(2, min(len(layout.order) if layout else 0, most // row_height)) * row_height)

    def _goals(self) -> dict[str, Pose]:
        layout = self.arrangement()
        return (
            {layout.bars.importance.names[bar]: pose for bar, pose in layout.poses().items()}
            if layout
            else {}
        )

    def _start_over(self) -> None:
        self.glide.stop()
        self._scroll_to_top()

    def _scroll_to_top(self) -> None:
        self.verticalScrollBar().setValue(0)

    def _fit_scroll_bar(self) -> None:
        layout = self.arrangement()
        overflow = len(layout.order) * layout.row_height - layout.height if layout else 0
        self.verticalScrollBar().setRange(0, max(0, round(overflow)))
        self.verticalScrollBar().setPageStep(self.viewport().height())

    def _selected_bar(self) -> int | None:
        names = self.bars.importance.names if self.bars else ()
        return names.index(self._selection.bar) if self._selection.bar in names else None

    def _current_bar(self) -> int | None:
        """The selected bar, or that of the selected split."""
        bar = self._selected_bar()
        if (
            bar is None
            and self.bars
            and self.bars.attribution
            and self._selection.node is not None
            and not self._document.dragging
        ):
            feature = self._selection.tree.feature[self._selection.node]
            bar_of_feature = self.bars.attribution.bar_of_feature
            return int(bar_of_feature[feature]) if 0 <= feature < len(bar_of_feature) else None
        return bar

    def _follow_selection(self) -> None:
        layout = self.arrangement()
        bar = self._current_bar()
        if layout and bar is not None and bar in layout.order and self._document.revision != self._stays:
            y = layout.middle_of(int(np.flatnonzero(layout.order == bar)[0]))
            half = layout.row_height / 2
            shift = min(0, y - half) + max(0, y + half - layout.height)
            self.verticalScrollBar().setValue(round(layout.scroll + shift))
        self.viewport().update()

    def _at(self, point: QPointF) -> tuple[int | None, Place | None]:
        layout = self.arrangement()
        point = point / self.zoom
        if layout is None or (bar := layout.bar_at(point.y())) is None:
            return None, None
        hits = (s.place for s in layout.segments(bar) if s.start <= point.x() <= max(s.stop, s.start + 2))
        return bar, next(hits, None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            surface = QtSurface(painter)
            theme = self._view_options.theme
            layout = self.arrangement()
            surface.box(0, 0, self.width(), self.height(), theme.panel)
            if layout and len(layout.order):
                bar = self._selected_bar() if layout.bars.is_striped else self._current_bar()
                with surface.moved(0, 0, self.zoom):
                    layout.draw(surface, theme, Emphasis(bar, self._selection.place), self.glide.pose)
            else:
                draw_notice(surface, self.viewport(), self.notice, theme)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        bar, place = self._at(event.position())
        if place is not None:
            self._selection.select_node(place.node, place.tree)
        elif self.bars:
            self._selection.select_bar(None if bar is None else self.bars.importance.names[bar])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and down choose a feature; left and right step through its splits."""
        bar = self._current_bar()
        key = Qt.Key(event.key())
        if self.bars and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step_to_bar(self.bars, bar, 1 if key == Qt.Key.Key_Down else -1)
        elif self.bars and bar is not None and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._step_to_split(self.bars, bar, 1 if key == Qt.Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)

    def _step_to_bar(self, bars: Bars, bar: int | None, step: int) -> None:
        order = (bars.importance.ranking if self.shows_unused else bars.used).tolist()
        if not order:
            return
        row = order.index(bar) + step if bar in order else 0
        self._selection.select_bar(bars.importance.names[order[max(0, min(row, len(order) - 1))]])

    def _step_to_split(self, bars: Bars, bar: int, step: int) -> None:
        splits = bars.splits(bar)
        if splits is None or not len(splits.node):
            return
        trees = splits.tree + bars.first_tree
        here = np.flatnonzero((trees == self._selection.tree_index) & (splits.node == self._selection.node))
        turn = (here[0] + step) % len(trees) if len(here) else 0
        self._selection.select_node(int(splits.node[turn]), int(trees[turn]))

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or event.type() != QEvent.Type.ToolTip:
            return super().viewportEvent(event)
        bar, place = self._at(QPointF(event.pos()))
        lines = []
        if self.bars and bar is not None:
            lines = [self.bars.importance.titles[bar], "  ".join(self.bars.words(bar))]
        if place is not None:
            ensemble = self._document.ensemble
            where = f" in tree {place.tree + 1}" if len(ensemble.trees) > 1 else ""
            lines.append(
                f"This segment: {question(ensemble, ensemble.trees[place.tree], place.node).text()}{where}"
            )
        QToolTip.showText(event.globalPos(), tooltip(*lines) if lines else "", self)
        return True
