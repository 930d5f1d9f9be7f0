"""The chart during Practice or a presentation. It rests only on the answers that were found."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, SMALL_BOLD, elide, width_of
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.common.numerals import percent
from sapwood.model.compute.expressions import Number
from sapwood.model.teaching.practice.solved import Solved

_ROW, _THICKNESS = 25, 17


class FoundBar(NamedTuple):
    name: str
    segments: list[float]
    whole: float | None  # once the raw importance is found
    splits: str
    result: str

    @property
    def length(self) -> float:
        return sum(self.segments) if self.whole is None else max(0, self.whole)


def found_bars(attribution: Attribution, solved: Solved) -> list[FoundBar]:
    """Those that have begun come first. The others keep the order of the features."""
    places = defaultdict(list)
    for place, figure in sorted(solved.of_nodes):
        if figure == "contribution":
            feature = attribution.ensemble.trees[place.tree].feature[place.node]
            places[int(attribution.bar_of_feature[feature])].append(place)
    bars = []
    importance = attribution.importance
    for bar in np.flatnonzero(attribution.split_counts).tolist():
        name = attribution.names[bar]
        scores = [float(attribution.scores[place.tree][place.node]) for place in places[bar]]
        segments = [
            max(0.0, score * float(attribution.tree_factors[place.tree]))
            for score, place in zip(scores, places[bar], strict=True)
        ]
        whole = float(importance.values[bar]) if (name, "raw") in solved.of_features else None
        raw = "?" if whole is None else Number(whole).written().text
        share = percent(importance.share_values[bar]) if (name, "share") in solved.of_features else "?"
        added = ", ".join(Number(score).written().text for score in scores)
        splits = f"from splits that add {added}" if scores else ""
        bars.append(FoundBar(name, segments, whole, splits, f"raw {raw} · share {share}"))
    return sorted(bars, key=lambda bar: not bar.length)


class FoundBarsView(QAbstractScrollArea):
    def __init__(self, view_options: ViewOptions) -> None:
        super().__init__()
        self._view_options = view_options
        self.bars: list[FoundBar] = []
        self.zoom = 1.0
        self.setAccessibleName("Importance found so far")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumSize(220, _ROW + 6)

    def show_found(self, attribution: Attribution) -> None:
        self.bars = found_bars(attribution, self._view_options.solved)
        self.setAccessibleDescription("; ".join(f"{b.name}: {b.result} {b.splits}" for b in self.bars[:8]))
        self._fit_scroll_bar()
        self.viewport().update()

    def height_within(self, most: int) -> int:
        rows = max(1, min(len(self.bars), (most / self.zoom - 6) // _ROW))
        return math.ceil((rows * _ROW + 6) * self.zoom)

    def _fit_scroll_bar(self) -> None:
        rows = int(self.viewport().height() / self.zoom // _ROW)
        self.verticalScrollBar().setRange(0, max(0, len(self.bars) - rows))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._view_options.theme
        width = self.viewport().width() / self.zoom
        shown = self.bars[self.verticalScrollBar().value() :][: self.height() // _ROW + 1]
        names = min(width / 4, max((width_of(bar.name, BODY) for bar in shown), default=0) + 2)
        left = names + 22
        track = (width - left) * 0.42
        longest = max((bar.length for bar in self.bars), default=0) or 1
        with QPainter(self.viewport()) as painter:
            painter.scale(self.zoom, self.zoom)
            surface = QtSurface(painter)
            surface.box(0, 0, width, self.height(), theme.panel)
            for position, bar in enumerate(shown):
                top = 6 + position * _ROW
                middle = top + _THICKNESS / 2
                surface.text(left - 10, middle, elide(bar.name, BODY, names), BODY, theme.text, "end")
                surface.box(left, top, track, _THICKNESS, theme.ground, 3)
                x = left
                for segment in bar.segments if bar.whole is None else [bar.length]:
                    length = track * segment / longest
                    fill = theme.bar if bar.whole is None else theme.accent
                    surface.box(x, top, max(1, length - 1), _THICKNESS, fill, 3)
                    x += length
                x = left + track + 10
                surface.text(x, middle, bar.result, SMALL_BOLD, theme.text if bar.length else theme.muted)
                x += width_of(bar.result, SMALL_BOLD) + 10
                if width_of(bar.splits, SMALL) <= width - x:
                    surface.text(x, middle, bar.splits, SMALL, theme.muted)
