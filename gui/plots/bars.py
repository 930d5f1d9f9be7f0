"""The importance chart's geometry and drawing, for screen and file alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sapwood.gui.widgets.drawing.axis import AXIS_HEIGHT, Axis, tick_text
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, SMALL_BOLD, STRONG, elide, width_of, wrap
from sapwood.gui.widgets.drawing.theme import Theme, mix
from sapwood.model.analyses.importance.attribution import Attribution, Splits
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.numerals import brief, counted, percent
from sapwood.model.tree.edits.core import Place

LEAST_ROW, _MOST_ROW, _TEXT_LINE = 22, 90, 16
_THINNEST_SEGMENT = 3.0
_RANGED_BARS = 10  # only the longest bars' whiskers decide the axis


class Segment(NamedTuple):
    place: Place | None  # None for all the splits that are too small to draw
    start: float
    stop: float


@dataclass(frozen=True, eq=False)
class Bars:
    """What the chart shows, whatever its size."""

    importance: Importance
    raw: bool = False
    ghost: Importance | None = None  # the values before a drag or a refit
    first_tree: int = 0  # the number of the attribution's first tree in the open model
    _splits: dict[int, Splits] = field(default_factory=dict)
    _whiskers: dict[int, tuple[float, float] | None] = field(default_factory=dict)

    @property
    def attribution(self) -> Attribution | None:
        return self.importance.attribution

    @cached_property
    def in_shares(self) -> bool:
        return not self.raw and not self.importance.signed

    @cached_property
    def unit(self) -> float:
        return (self.importance.total or 1.0) if self.in_shares else 1.0

    @cached_property
    def lengths(self) -> Floats:
        return self.importance.values / self.unit

    @cached_property
    def ghost_lengths(self) -> Mapping[str, float]:
        if self.ghost is None:
            return {}
        return (self.ghost.shares if self.in_shares else self.ghost.raw) or {}

    def splits(self, bar: int) -> Splits | None:
        if self.attribution is not None and bar not in self._splits:
            self._splits[bar] = self.attribution.splits_of(bar)
        return self._splits.get(bar)

    def whisker(self, bar: int) -> tuple[float, float] | None:
        low, high = self.importance.low, self.importance.high
        if low is not None and high is not None:
            return low[bar] / self.unit, high[bar] / self.unit
        if bar not in self._whiskers:
            self._whiskers[bar] = (
                self.attribution.spread(bar) if self.attribution and self.in_shares else None
            )
        return self._whiskers[bar]

    def words(self, bar: int) -> tuple[str, str]:
        """The number that the bar's length stands for, and the other one."""
        raw = brief(self.importance.values[bar])
        share = "" if self.importance.signed else percent(self.importance.share_values[bar])
        return (share, raw) if self.in_shares else (raw, share)

    @cached_property
    def extent(self) -> tuple[float, float]:
        ranking = self.importance.ranking
        ranged = {*ranking[:_RANGED_BARS].tolist(), *ranking[-3:].tolist()}
        if self.importance.low is not None:
            ranged = set(range(len(ranking)))
        ends = [end for bar in ranged for end in self.whisker(bar) or ()]
        values = np.concatenate([[0], self.lengths, ends, list(self.ghost_lengths.values())])
        return float(values.min()), float(values.max()) or (0.0 if values.min() else 1.0)

    @property
    def whisker_note(self) -> str:
        if self.importance.low is not None:
            return "Lines are 95% intervals."
        has_spread = len(self.lengths) and self.whisker(int(self.importance.ranking[0]))
        return "Lines span the middle 80% of single trees." if has_spread else ""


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
    def on_screen(cls, bars: Bars, width: float, height: float, scroll: float) -> "BarLayout":
        order = bars.importance.ranking
        names = bars.importance.titles
        row_height = min(_MOST_ROW, max(LEAST_ROW, (height - AXIS_HEIGHT) / max(1, len(order))))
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

    @property
    def bottom(self) -> float:
        return self.height - AXIS_HEIGHT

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
        return int(self.order[row]) if 0 <= row < len(self.order) and y < self.bottom else None

    def segments(self, bar: int) -> list[Segment]:
        splits = self.bars.splits(bar)
        axis = self.axis
        unit = self.bars.unit
        whole = sorted((axis(0.0), axis(float(self.bars.lengths[bar]))))
        if splits is None or self.bars.importance.signed:
            return [Segment(None, *whole)]
        edges = axis(np.append(0, np.cumsum(splits.value)) / unit)
        wide = int((np.diff(edges) >= _THINNEST_SEGMENT).sum())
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
        splits = self.bars.splits(bar)
        if splits is None or self.bars.importance.signed:
            return None
        for rank in np.flatnonzero(
            (splits.tree + self.bars.first_tree == place.tree) & (splits.node == place.node)
        ):
            start, stop = (
                self.axis(float(splits.value[:k].sum()) / self.bars.unit) for k in (rank, rank + 1)
            )
            return Segment(place, start, max(stop, start + _THINNEST_SEGMENT))
        return None

    def draw(self, surface: Surface, theme: Theme, emphasis: Emphasis = Emphasis()) -> None:
        self.axis.draw_across(surface, 0, self.bottom, theme)
        first = int(self.scroll // self.row_height)
        for row in range(first, min(len(self.order), first + int(self.bottom // self.row_height) + 2)):
            self._draw_row(surface, theme, row, emphasis)
        if len(self.order) * self.row_height > self.bottom + 1:
            surface.box(0, self.bottom, self.width, AXIS_HEIGHT + 1, theme.panel)
            self.axis.label_across(surface, self.bottom, theme)

    def _draw_row(self, surface: Surface, theme: Theme, row: int, emphasis: Emphasis) -> None:
        bars = self.bars
        axis = self.axis
        bar = int(self.order[row])
        y = self.middle_of(row)
        name = bars.importance.titles[bar]
        thickness = min(36, self.row_height * 0.66)
        top = y - thickness / 2
        chosen = emphasis.place and self.segment_of(bar, emphasis.place)
        style = STRONG if chosen or bar == emphasis.bar else BODY
        lines = (
            wrap(name, style, self.label_width * 0.9)
            if self.wraps
            else (elide(name, style, self.label_width),)
        )
        for number, line in enumerate(lines):
            surface.text(
                self.label_width + 4,
                y + (number - (len(lines) - 1) / 2) * _TEXT_LINE,
                line,
                style,
                theme.text,
                "end",
            )

        fill = theme.accent if bar == emphasis.bar and not chosen else theme.bar
        fill = mix(theme.warning, theme.panel, 0.4) if bars.lengths[bar] < 0 else fill
        segments = self.segments(bar)
        for segment in segments:
            gap = 1 if segment is not segments[-1] else 0
            surface.box(segment.start, top, max(0, segment.stop - segment.start - gap), thickness, fill)
        if chosen:
            surface.box(chosen.start, top, chosen.stop - chosen.start, thickness, theme.accent)

        end = axis(max(0.0, float(bars.lengths[bar])))
        if (ghost := bars.ghost_lengths.get(bars.importance.names[bar])) is not None:
            left, right = sorted((axis(0.0), axis(ghost)))
            surface.box(left, top - 1.5, right - left, thickness + 3, "", 0, theme.muted)
            end = max(end, right)
        if whisker := bars.whisker(bar):
            low, high = (min(axis.stop, max(axis.start, axis(float(value)))) for value in whisker)
            surface.lines(
                [(low, y, high, y), (low, y - 4, low, y + 4), (high, y - 4, high, y + 4)], theme.text
            )
            end = max(end, high)
        first, second = bars.words(bar)
        second = second if self.shows_both else ""
        offset = width_of(first, SMALL_BOLD) * 1.08 + 7
        surface.box(end + 4, y - 8, offset + width_of(second, SMALL) + 4, 16, theme.panel)
        surface.text(end + 8, y, first, SMALL_BOLD, theme.text)
        if second:
            surface.text(end + 8 + offset, y, second, SMALL, theme.muted)


def importance_picture(
    bars: Bars, subject: str, most_bars: int = 25, heading: str = "Feature importance"
) -> Picture:
    importance = bars.importance
    order = importance.ranking[:most_bars]
    rest = importance.ranking[most_bars:]
    names = [importance.titles[bar] for bar in order]
    label_width = min(380, max((width_of(name, BODY) for name in names), default=0) / 0.9 + 2)
    lines = max((len(wrap(name, BODY, label_width * 0.9)) for name in names), default=1)
    row_height = max(44 if len(order) < 6 else 28, lines * _TEXT_LINE + 8)

    def draw(surface: Surface, width: float, height: float, theme: Theme) -> None:
        BarLayout(bars, order, width, height, row_height, label_width, wraps=True).draw(surface, theme)

    caption = [f"{importance.label}, {'as shares of the total' if bars.in_shares else 'raw values'}."]
    if bars.attribution and not importance.signed:
        caption.append("Each segment is one split; the smallest are drawn as one.")
    caption += [bars.whisker_note, *importance.notes]
    if len(rest):
        share = "" if importance.signed else f", with {percent(importance.share_values[rest].sum())} together"
        caption.append(f"Not shown: {counted(len(rest), 'more feature')}{share}.")
    title = f"{heading}: {subject}" if subject else heading
    height = max(1, len(order)) * row_height + AXIS_HEIGHT
    return Picture(title, " ".join(filter(None, caption)), draw, label_width + 640, height, importance.table)
