"""A linear scale with round ticks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import SMALL, Style
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.common.arrays import Floats
from sapwood.model.common.numerals import brief

TICKS = Style(11)
AXIS_HEIGHT = 22
AXIS_TITLE_HEIGHT = 20
Value = TypeVar("Value", float, Floats)


def tick_text(value: float) -> str:
    if 1e7 <= abs(value) < 1e15 and value == float(f"{value:.4g}"):
        return brief(value)
    return (f"{value:,.13g}" if 1e-4 <= abs(value) < 1e13 else f"{value + 0.0:.3g}").replace("-", "−")


def whole_tick_text(value: float) -> str:
    """For an axis of things that are counted."""
    return tick_text(value) if value == round(value) else ""


@dataclass(frozen=True)
class Axis:
    """Maps `low` to the pixel `start` and `high` to `stop`."""

    low: float
    high: float
    start: float
    stop: float
    words: Callable[[float], str] = tick_text

    @property
    def _span(self) -> float:
        return (self.high - self.low) or 1.0

    def __call__(self, value: Value) -> Value:
        return self.start + (value - self.low) / self._span * (self.stop - self.start)

    def value_at(self, pixel: float) -> float:
        return self.low + (pixel - self.start) / ((self.stop - self.start) or 1) * self._span

    def ticks(self, spacing: float) -> list[float]:
        rough = self._span / max(1.5, abs(self.stop - self.start) / spacing)
        if not 0 < rough < math.inf:
            return []
        unit = 10 ** math.floor(math.log10(rough))
        steps = [unit * factor for factor in (0.5, 1, 2, 2.5, 5, 10)]
        for step in steps[next(k for k, each in enumerate(steps) if each >= rough) :: -1]:
            first, last = math.ceil(self.low / step - 1e-9), math.floor((self.low + self._span) / step + 1e-9)
            if last > first:  # one tick would give no scale
                break
        return [step * count for count in range(first, last + 1)]

    def draw_across(
        self, surface: Surface, top: float, bottom: float, theme: Theme, spacing: float = 80
    ) -> None:
        """Upright grid lines, with their numbers below."""
        ticks = self.ticks(spacing)
        surface.lines([(round(self(t)) + 0.5, top, round(self(t)) + 0.5, bottom) for t in ticks], theme.line)
        self.label_across(surface, bottom, theme, spacing)

    def label_across(self, surface: Surface, bottom: float, theme: Theme, spacing: float = 80) -> None:
        for tick in self.ticks(spacing):
            surface.text(self(tick), bottom + AXIS_HEIGHT / 2, self.words(tick), TICKS, theme.muted, "middle")

    def draw_upright(self, surface: Surface, left: float, right: float, theme: Theme) -> None:
        ticks = self.ticks(34)
        surface.lines([(left, round(self(t)) + 0.5, right, round(self(t)) + 0.5) for t in ticks], theme.line)
        for tick in ticks:
            surface.text(left - 6, self(tick), self.words(tick), TICKS, theme.muted, "end")


def draw_axis_title(surface: Surface, axis: Axis, top: float, title: str, theme: Theme) -> None:
    """Below the numbers of an axis that runs across."""
    surface.text(
        (axis.start + axis.stop) / 2, top + AXIS_TITLE_HEIGHT / 2, title, SMALL, theme.text, "middle"
    )
