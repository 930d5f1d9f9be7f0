"""A feature's values at a node, with the gain of every threshold beneath, and a threshold to drag."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from sapwood.gui.panels.plot_view import PlotView
from sapwood.gui.state.document import Document
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.axis import AXIS_HEIGHT, TICKS, Axis, tick_text
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.numerals import brief
from sapwood.model.training.search import Search
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature
from sapwood.model.tree.questions import in_user_units, tick_words

_BINS, _CURVE_POINTS, _MOST_CLASSES = 40, 240, 20


@dataclass(frozen=True, eq=False)
class Profile:
    """All in the trees' units."""

    feature: Feature
    edges: Floats
    counts: Floats  # (bins, classes)
    thresholds: Floats
    gains: Floats
    curve: Ints  # the thresholds that are drawn

    @classmethod
    def of(
        cls, ensemble: Ensemble, search: Search, order: Ints, position: int, missing_left: bool
    ) -> "Profile":
        values = search.rows.columns[position, order]
        order_present = order[np.isfinite(values)]
        values = values[np.isfinite(values)]
        low, high = (values[0], values[-1]) if len(values) else (0.0, 0.0)
        is_whole = high - low < _BINS and (values % 1 == 0).all()
        edges = (
            np.arange(low - 0.5, high + 1)
            if is_whole
            else np.linspace(low, max(high, low + 1e-9 * (1 + abs(low))), _BINS + 1)
        )
        classes = len(ensemble.classes) if 0 < len(ensemble.classes) <= _MOST_CLASSES else 1
        cells = np.searchsorted(edges[1:-1], values) * classes + (
            search.rows.classes[order_present] if classes > 1 else 0
        )
        counts = np.bincount(cells, search.weight[order_present], (len(edges) - 1) * classes).reshape(
            -1, classes
        )
        thresholds, gains = search.gain_curve(order, position, missing_left)
        spaced = np.searchsorted(thresholds, np.linspace(low, high, _CURVE_POINTS))
        curve = (
            np.unique(np.append(spaced, gains.argmax()).clip(0, len(gains) - 1)) if len(gains) else spaced[:0]
        )
        return cls(ensemble.features[position], edges, counts.astype(float), thresholds, gains, curve)

    def axis(self, width: float) -> Axis:
        return Axis(self.edges[0], self.edges[-1], 12, width - 12)

    def nearest(self, value: float) -> int:
        after = int(np.clip(np.searchsorted(self.thresholds, value), 0, len(self.thresholds) - 1))
        return (
            after - 1
            if after and abs(self.thresholds[after - 1] - value) < abs(self.thresholds[after] - value)
            else after
        )

    def draw(self, threshold: float, surface: Surface, width: float, height: float, theme: Theme) -> None:
        axis = self.axis(width)
        floor = height - AXIS_HEIGHT
        ground = floor * 0.6
        low, high = (in_user_units(self.feature, float(edge)) for edge in self.edges[[0, -1]])
        notation = self.feature.notation
        words = tick_text if notation == "number" else lambda value: tick_words(value, notation)
        Axis(low, high, axis.start, axis.stop, words).draw_across(
            surface, 0, floor, theme, 110 if self.feature.date else 64
        )
        scale = (ground - 6) / (self.counts.sum(axis=1).max() or 1)
        edges = axis(self.edges).tolist()
        for left, right, counts in zip(edges, edges[1:], self.counts.tolist(), strict=False):
            y = ground
            for position, count in enumerate(counts):
                y -= count * scale
                if count:
                    colour = class_colour(position) if len(counts) > 1 else theme.muted
                    surface.box(left, y, right - left - 1, count * scale, mix(colour, theme.panel, 0.2))
        if len(self.curve):
            gain = Axis(0, float(self.gains.max()), floor - 2, ground + 20)
            points = np.column_stack([axis(self.thresholds[self.curve]), gain(self.gains[self.curve])])
            surface.lines(np.hstack([points[:-1], points[1:]]).tolist(), theme.accent, 1.6)
            peak = [self.gains[self.curve].argmax()]
            surface.dots(points[peak, 0], points[peak, 1], 3, theme.accent)
            note = f"decrease, at best {brief(self.gains.max())}"
            on_left = axis(threshold) > width / 2
            surface.text(
                axis.start if on_left else axis.stop,
                ground + 10,
                note,
                TICKS,
                theme.accent,
                "start" if on_left else "end",
            )
        if np.isfinite(threshold):
            x = min(axis.stop, max(axis.start, axis(threshold)))
            surface.box(x - 1, 0, 2, floor, theme.text)
            surface.box(x - 5, 0, 10, 16, theme.text, 3)


class Histogram(PlotView):
    grabbed = Signal()
    moved = Signal(float)
    released = Signal()

    def __init__(self, document: Document, view_options: ViewOptions) -> None:
        super().__init__(view_options, "histogram", "Threshold")
        self._document = document
        self.setMinimumHeight(130)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.profile: Profile | None = None
        self._threshold = np.nan

    def show_profile(self, profile: Profile | None, threshold: float, notice: str) -> None:
        self.profile = profile
        self._threshold = threshold
        caption = (
            "The rows at this node, and below them the impurity decrease of each threshold. Drag, "
            "or use the arrow keys."
        )
        self.show_picture(
            Picture(profile.feature.name, caption, partial(profile.draw, threshold), 640, 300)
            if profile
            else None,
            notice,
        )

    def _choose(self, rank: int) -> None:
        if self.profile and (threshold := float(self.profile.thresholds[rank])) != self._threshold:
            self.moved.emit(threshold)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.grabbed.emit()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.profile and len(self.profile.thresholds) and self._document.dragging:
            self._choose(self.profile.nearest(self.profile.axis(self.width()).value_at(event.position().x())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self.profile and (count := len(self.profile.thresholds)):
            self._choose(
                int(
                    np.clip(self.profile.nearest(self._threshold) + step * max(1, count // 100), 0, count - 1)
                )
            )
        else:
            super().keyPressEvent(event)
