"""A feature's values at a node, with the gain of every threshold beneath, and a threshold to drag."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from sapwood.gui.panels.plot_view import PlotView
from sapwood.gui.state.document import Document
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.axis import AXIS_HEIGHT, TICKS, Axis, tick_text
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import elide
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix
from sapwood.model.common.numerals import amount, brief
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.training.profile import NumberProfile
from sapwood.model.tree.conditions import Threshold
from sapwood.model.tree.features import Feature
from sapwood.model.tree.notation import tick_words
from sapwood.model.tree.questions import in_user_units

_MOST_CLASSES = 20
_TITLE_HEIGHT = 12


def _axis(profile: NumberProfile, width: float) -> Axis:
    return Axis(profile.edges[0], profile.edges[-1], 12, width - 12)


@dataclass(frozen=True, eq=False)
class _Drawing:
    profile: NumberProfile
    feature: Feature
    cuts: tuple[float, ...]
    gain_name: str

    def draw(self, surface: Surface, width: float, height: float, theme: Theme) -> None:
        axis = _axis(self.profile, width)
        floor = height - AXIS_HEIGHT - _TITLE_HEIGHT
        ground = floor * 0.6
        low, high = (in_user_units(self.feature, float(edge)) for edge in self.profile.edges[[0, -1]])
        notation = self.feature.notation
        words = tick_text if notation == "number" else lambda value: tick_words(value, notation)
        Axis(low, high, axis.start, axis.stop, words).draw_across(
            surface, 0, floor, theme, 110 if self.feature.date else 64
        )
        title = elide(self.feature.name, TICKS, axis.stop - axis.start)
        surface.text(width / 2, height - _TITLE_HEIGHT / 2 - 2, title, TICKS, theme.muted, "middle")
        self._bars(surface, axis, ground, theme)
        if self.profile.bins.centre is not None and self.profile.bins.rows.any():
            self._means(surface, axis, ground, theme)
        if len(self.profile.curve):
            self._gains(surface, axis, ground, floor, theme)
        for cut in filter(np.isfinite, self.cuts):
            x = min(axis.stop, max(axis.start, axis(cut)))
            surface.box(x - 1, 0, 2, floor, theme.text)
            surface.box(x - 5, 0, 10, 16, theme.text, 3)

    def _bars(self, surface: Surface, axis: Axis, ground: float, theme: Theme) -> None:
        bins = self.profile.bins
        by_class = 1 < bins.amounts.shape[1] <= _MOST_CLASSES
        stacks = bins.amounts if by_class else bins.weight[:, None]
        scale = (ground - _TITLE_HEIGHT - 4) / (bins.weight.max() or 1)
        if bins.centre is None:  # otherwise the line of the means has this place
            self._note(surface, axis, 8, f"rows, up to {amount(bins.rows.max())}", theme.muted)
        edges = axis(self.profile.edges).tolist()
        for left, right, counts in zip(edges, edges[1:], stacks.tolist(), strict=False):
            y = ground
            for position, count in enumerate(counts):
                y -= count * scale
                if count:
                    colour = class_colour(position) if by_class else mix(theme.muted, theme.panel, 0.5)
                    surface.box(left, y, right - left - 1, count * scale, mix(colour, theme.panel, 0.2))

    def _means(self, surface: Surface, axis: Axis, ground: float, theme: Theme) -> None:
        edges = self.profile.edges
        has_rows = self.profile.bins.rows > 0
        means = self.profile.bins.outcomes[has_rows, 0]
        scale = Axis(float(means.min()), float(means.max()), ground - 4, 20)
        points = np.column_stack([axis((edges[:-1] + edges[1:])[has_rows] / 2), scale(means)])
        colour = class_colour(1)
        surface.lines(np.hstack([points[:-1], points[1:]]).tolist(), colour, 1.2)
        surface.dots(points[:, 0], points[:, 1], 2, colour)
        self._note(
            surface, axis, 8, f"rows, and their mean: {brief(means.min())} to {brief(means.max())}", colour
        )

    def _gains(self, surface: Surface, axis: Axis, ground: float, floor: float, theme: Theme) -> None:
        gains = self.profile.gains[self.profile.curve]
        scale = Axis(0, float(gains.max()), floor - 2, ground + 20)
        points = np.column_stack([axis(self.profile.thresholds[self.profile.curve]), scale(gains)])
        surface.lines(np.hstack([points[:-1], points[1:]]).tolist(), theme.accent, 1.6)
        peak = [gains.argmax()]
        surface.dots(points[peak, 0], points[peak, 1], 3, theme.accent)
        self._note(
            surface, axis, ground + 10, f"{self.gain_name}, at best {brief(gains.max())}", theme.accent
        )

    def _note(self, surface: Surface, axis: Axis, y: float, text: str, colour: str) -> None:
        """On the side away from the first cut."""
        if axis(self.cuts[0]) > (axis.start + axis.stop) / 2:
            surface.text(axis.start, y, text, TICKS, colour, "start")
        else:
            surface.text(axis.stop, y, text, TICKS, colour, "end")


class Histogram(PlotView):
    grabbed = Signal()
    moved = Signal(float)
    released = Signal()

    def __init__(self, document: Document, view_options: ViewOptions) -> None:
        super().__init__(view_options, "histogram", "Threshold")
        self._document = document
        self.setMinimumHeight(122)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.profile: NumberProfile | None = None
        self.held = 0  # which of the cuts moves
        self._cuts: tuple[float, ...] = ()

    def show_profile(self, profile: NumberProfile, split: Threshold) -> None:
        ensemble = self._document.ensemble
        feature = ensemble.features[split.feature]
        self.profile = profile
        self._cuts = split.cuts
        self.held = min(self.held, len(split.cuts) - 1)
        gain_name = criterion_named(ensemble.criterion).decrease_title.lower()
        caption = (
            f"The rows at this node, and below them the {gain_name} of each threshold. Drag, "
            "or use the arrow keys."
        )
        drawing = _Drawing(profile, feature, split.cuts, gain_name)
        self.show_picture(Picture(feature.name, caption, drawing.draw, 640, 300), "")

    def show_nothing(self, notice: str) -> None:
        self.profile = None
        self.show_picture(None, notice)

    def value_at(self, x: float) -> float:
        assert self.profile
        return _axis(self.profile, self.width()).value_at(x)

    def _choose(self, rank: int) -> None:
        if self.profile and (threshold := float(self.profile.thresholds[rank])) != self._cuts[self.held]:
            self.moved.emit(threshold)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.profile:
            self.held = int(np.abs(np.array(self._cuts) - self.value_at(event.position().x())).argmin())
        self.grabbed.emit()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.profile and len(self.profile.thresholds) and self._document.dragging:
            self._choose(self.profile.nearest(self.value_at(event.position().x())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self.profile and (count := len(self.profile.thresholds)):
            rank = self.profile.nearest(self._cuts[self.held]) + step * max(1, count // 100)
            self._choose(min(max(rank, 0), count - 1))
        else:
            super().keyPressEvent(event)
