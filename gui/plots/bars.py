"""The importance chart's geometry and drawing, for screen and file alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sapwood.gui.widgets.drawing.axis import AXIS_HEIGHT, AXIS_TITLE_HEIGHT, Axis, draw_axis_title, tick_text
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, SMALL_BOLD, STRONG, elide, width_of, wrap
from sapwood.gui.widgets.drawing.theme import Theme, mix
from sapwood.model.analyses.importance.attribution import Attribution, Splits
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.numerals import brief, counted, percent
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble

LEAST_ROW, _MOST_ROW, _TEXT_LINE = 24, 40, 16
_THINNEST_SEGMENT = 3.0
_RANGED_BARS = 10  # only the longest bars' whiskers decide the axis


class Segment(NamedTuple):
    place: Place | None  # None for all the splits that are too small to draw
    start: float
    stop: float


class Pose(NamedTuple):
    y: float  # the middle of a bar
    length: float  # in pixels, negative to the left


def _at_rest(name: str, goal: Pose) -> Pose:
    return goal


@dataclass(frozen=True, eq=False)
class Bars:
    """What the chart shows, whatever its size."""

    importance: Importance
    raw: bool = False
    ghost: Importance | None = None  # the values before a drag or a refit
    first_tree: int = 0  # the number of the attribution's first tree in the open model
    ensemble: Ensemble | None = None  # for a method that has no attribution to name it
    _splits: dict[int, Splits] = field(default_factory=dict)
    _whiskers: dict[int, tuple[float, float] | None] = field(default_factory=dict)

    @property
    def attribution(self) -> Attribution | None:
        return self.importance.attribution

    @property
    def is_striped(self) -> bool:
        """A booster's trees correct one another, so neither one split nor one tree says much alone."""
        return bool(self.attribution and not self.importance.signed and not self.attribution.ensemble.boosted)

    @cached_property
    def used(self) -> Ints:
        """The ranking, without the features that no split uses."""
        importance = self.importance
        ensemble = self.attribution.ensemble if self.attribution else self.ensemble
        if ensemble is None or importance.values.all():
            return importance.ranking
        features = np.unique(np.concatenate([tree.feature for tree in ensemble.trees]))
        features = features[features >= 0]
        is_used = importance.values != 0
        if self.attribution:
            is_used[self.attribution.bar_of_feature[features]] = True
        else:
            split_on = [ensemble.features[feature] for feature in features]
            names = {name for feature in split_on for name in (feature.name, feature.input_name)}
            is_used |= [
                not names.isdisjoint(importance.members.get(name, [name])) for name in importance.names
            ]
        return np.compress(is_used[importance.ranking], importance.ranking)

    @property
    def unused_note(self) -> str:
        count = len(self.lengths) - len(self.used)
        return f"{counted(count, 'feature is', 'features are')} not used" if count else ""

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
                self.attribution.spread(bar)
                if self.attribution and self.is_striped and self.in_shares
                else None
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
                y + (number - (len(lines) - 1) / 2) * _TEXT_LINE,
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


def importance_picture(bars: Bars, subject: str, most_bars: int = 25, heading: str = "") -> Picture:
    importance = bars.importance
    order = bars.used[:most_bars]
    rest = bars.used[most_bars:]
    names = [importance.titles[bar] for bar in order]
    label_width = min(380, max((width_of(name, BODY) for name in names), default=0) / 0.9 + 2)
    lines = max((len(wrap(name, BODY, label_width * 0.9)) for name in names), default=1)
    row_height = max(44 if len(order) < 6 else 28, lines * _TEXT_LINE + 8)

    def draw(surface: Surface, width: float, height: float, theme: Theme) -> None:
        bottom = height - AXIS_HEIGHT - AXIS_TITLE_HEIGHT
        layout = BarLayout(bars, order, width, bottom, row_height, label_width, wraps=True)
        layout.axis.draw_across(surface, 0, bottom, theme)
        layout.draw(surface, theme)
        draw_axis_title(surface, layout.axis, bottom + AXIS_HEIGHT, measure, theme)

    measure = "Share of the total importance" if bars.in_shares else importance.label
    caption = [f"{importance.label}."] if heading else []
    if bars.in_shares:
        caption.append("Raw values are in grey.")
    elif not importance.signed:
        caption.append("Shares of the total are in grey.")
    if bars.is_striped:
        caption.append("Each segment is one split; the smallest are drawn as one.")
    caption += [bars.whisker_note, *importance.notes]
    if len(rest):
        share = "" if importance.signed else f", with {percent(importance.share_values[rest].sum())} together"
        caption.append(f"Not shown: {counted(len(rest), 'more feature')}{share}.")
    if bars.unused_note:
        caption.append(f"{bars.unused_note}.")
    title = ": ".join(filter(None, (heading or importance.label, subject)))
    height = max(1, len(order)) * row_height + AXIS_HEIGHT + AXIS_TITLE_HEIGHT
    return Picture(title, " ".join(filter(None, caption)), draw, label_width + 640, height, importance.table)
