"""The importance chart's geometry and drawing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sapwood.gui.plots.bars import Bars
from sapwood.gui.widgets.drawing.axis import Axis, tick_text
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, SMALL_BOLD, STRONG, elide, width_of, wrap
from sapwood.gui.widgets.drawing.theme import Theme, mix
from sapwood.model.common.arrays import Ints
from sapwood.model.common.numerals import percent
from sapwood.model.tree.edits.core import Place

LEAST_ROW, _MOST_ROW, TEXT_LINE = 24, 40, 16
_THINNEST_SEGMENT = 3.0
_THINNEST_OF_FOREST = 10.0  # a forest has hundreds, which would read as hatching


class Segment(NamedTuple):
    place: Place | None  # None for all the splits that are too small to draw
    start: float
    stop: float


class Pose(NamedTuple):
    y: float  # the middle of a bar
    length: float  # in pixels, negative to the left


def _at_rest(name: str, goal: Pose) -> Pose:
    return goal


@dataclass(frozen=True)
class Emphasis:
    bar: int | None = None
    place: Place | None = None


@dataclass(frozen=True, eq=False)
class BarLayout:
    bars: Bars
    order: Ints
    width: float
    height: float
    row_height: float
    label_width: float
    scroll: float = 0
    wraps: bool = False

    @classmethod
    def on_screen(
        cls, bars: Bars, width: float, height: float, scroll: float, shows_unused: bool
    ) -> "BarLayout":
        order = bars.importance.ranking if shows_unused else bars.used
        names = bars.importance.titles
        row_height = min(_MOST_ROW, max(LEAST_ROW, height / max(1, len(order))))
        widest = max((width_of(names[bar][:80], STRONG) for bar in order[:60].tolist()), default=0)
        return cls(
            bars,
            order,
            width,
            height,
            row_height,
            round(min(max(widest, 24 if len(order) < 60 else 90) + 2, width * 0.36)),
            scroll,
        )

    @cached_property
    def shows_both(self) -> bool:
        return self.width - self.label_width > 330

    @cached_property
    def axis(self) -> Axis:
        left = self.label_width + 14
        room = 128 if self.shows_both else 66
        words = (lambda share: percent(share, 2)) if self.bars.in_shares else tick_text
        return Axis(*self.bars.extent, left, max(left + 10, self.width - room), words)

    def middle_of(self, row: int) -> float:
        return (row + 0.5) * self.row_height - self.scroll

    def bar_at(self, y: float) -> int | None:
        row = int((y + self.scroll) // self.row_height)
        return int(self.order[row]) if 0 <= row < len(self.order) else None

    def segments(self, bar: int) -> list[Segment]:
        splits = self.bars.splits(bar) if self.bars.is_striped else None
        axis = self.axis
        unit = self.bars.unit
        whole = sorted((axis(0.0), axis(float(self.bars.lengths[bar]))))
        if splits is None:
            return [Segment(None, *whole)]
        edges = axis(np.append(0, np.cumsum(splits.value)) / unit)
        thinnest = _THINNEST_OF_FOREST if splits.tree.any() else _THINNEST_SEGMENT
        wide = int((np.diff(edges) >= thinnest).sum())
        wide = len(splits.value) if wide + 1 == len(splits.value) else wide
        places = zip(splits.tree[:wide].tolist(), splits.node[:wide].tolist(), strict=True)
        segments = [
            Segment(Place(tree + self.bars.first_tree, node), *edges[k : k + 2].tolist())
            for k, (tree, node) in enumerate(places)
        ]
        return (
            segments
            if wide == len(splits.value)
            else [*segments, Segment(None, float(edges[wide]), whole[1])]
        )

    def segment_of(self, bar: int, place: Place) -> Segment | None:
        splits = self.bars.splits(bar) if self.bars.is_striped else None
        if splits is None:
            return None
        for rank in np.flatnonzero(
            (splits.tree + self.bars.first_tree == place.tree) & (splits.node == place.node)
        ):
            start, stop = (
                self.axis(float(splits.value[:k].sum()) / self.bars.unit) for k in (rank, rank + 1)
            )
            return Segment(place, start, max(stop, start + _THINNEST_SEGMENT))
        return None

    def poses(self) -> dict[int, Pose]:
        """Of the bars that are in sight."""
        first = int(self.scroll // self.row_height)
        rows = range(first, min(len(self.order), first + int(self.height // self.row_height) + 2))
        reach = self.axis(self.bars.lengths) - self.axis(0.0)
        return {
            int(self.order[row]): Pose(self.middle_of(row), float(reach[self.order[row]])) for row in rows
        }

    def draw(
        self,
        surface: Surface,
        theme: Theme,
        emphasis: Emphasis = Emphasis(),
        moving: Callable[[str, Pose], Pose] = _at_rest,
    ) -> None:
        if self.bars.extent[0] < 0:
            surface.box(round(self.axis(0.0)), 0, 1, self.height, theme.muted)
        for bar, goal in self.poses().items():
            pose = moving(self.bars.importance.names[bar], goal)
            chosen = emphasis.place and self.segment_of(bar, emphasis.place)
            self._draw_name(surface, theme, bar, pose.y, bool(chosen) or bar == emphasis.bar)
            fill = theme.accent if bar == emphasis.bar and not chosen else theme.bar
            fill = mix(theme.warning, theme.panel, 0.4) if pose.length < 0 else fill
            self._draw_bar(surface, theme, bar, pose, goal, fill, chosen)
            self._draw_figures(surface, theme, bar, pose)

    @property
    def _thickness(self) -> float:
        return min(26, self.row_height * 0.7)

    def _draw_name(self, surface: Surface, theme: Theme, bar: int, y: float, is_chosen: bool) -> None:
        name = self.bars.importance.titles[bar]
        style = STRONG if is_chosen else BODY
        lines = (
            wrap(name, style, self.label_width * 0.9)
            if self.wraps
            else (elide(name, style, self.label_width),)
        )
        for number, line in enumerate(lines):
            surface.text(
                self.label_width + 4,
                y + (number - (len(lines) - 1) / 2) * TEXT_LINE,
                line,
                style,
                theme.text,
                "end",
            )

    def _draw_bar(
        self,
        surface: Surface,
        theme: Theme,
        bar: int,
        pose: Pose,
        goal: Pose,
        fill: str,
        chosen: Segment | None,
    ) -> None:
        zero = self.axis(0.0)
        top = pose.y - self._thickness / 2
        if pose.length * goal.length <= 0:
            surface.box(zero + min(0, pose.length), top, abs(pose.length), self._thickness, fill, 2)
            return
        stretch = pose.length / goal.length
        parts = [(segment, fill) for segment in self.segments(bar)]
        if chosen:
            parts.append((chosen, theme.accent))
        for segment, colour in parts:
            width = (segment.stop - segment.start) * stretch
            left = zero + (segment.start - zero) * stretch
            surface.box(
                left, top, max(min(1, width), width - 1), self._thickness, colour, 2 if width > 8 else 0
            )

    def _draw_figures(self, surface: Surface, theme: Theme, bar: int, pose: Pose) -> None:
        bars = self.bars
        axis = self.axis
        y = pose.y
        bottom = y + self._thickness / 2
        if (ghost := bars.ghost_lengths.get(bars.importance.names[bar])) is not None:
            left, right = sorted((axis(0.0), axis(ghost)))
            surface.box(
                left, bottom - self._thickness - 1.5, right - left, self._thickness + 3, "", 0, theme.muted
            )
        if whisker := bars.whisker(bar):  # along the bar's foot, which leaves its end to the value
            low, high = (min(axis.stop, max(axis.start, axis(float(value)))) for value in whisker)
            foot = round(bottom) + 1.5
            caps = [(x, foot - 2.5, x, foot + 2.5) for x in (low, high)]
            surface.lines([(low, foot, high, foot), *caps], theme.muted)
        end = axis(0.0) + max(0.0, pose.length)
        first, second = bars.words(bar)
        second = second if self.shows_both else ""
        offset = width_of(first, SMALL_BOLD) * 1.08 + 7
        surface.box(end + 4, y - 7, offset + width_of(second, SMALL) + 4, 14, theme.panel)
        surface.text(end + 8, y, first, SMALL_BOLD, theme.text)
        if second:
            surface.text(end + 8 + offset, y, second, SMALL, theme.muted)
