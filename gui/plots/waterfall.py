"""From the base value to one row's prediction, feature by feature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sapwood.gui.widgets.drawing.axis import AXIS_HEIGHT, AXIS_TITLE_HEIGHT, Axis, draw_axis_title
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import SMALL, SMALL_BOLD, elide, width_of
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.common.arrays import Floats
from sapwood.model.common.labels import short_names
from sapwood.model.common.numerals import brief, counted

_ROW, _MOST_ROWS = 22, 14


@dataclass(frozen=True, eq=False)
class Waterfall:
    base: float
    names: Sequence[str]
    values: Floats

    def steps(self, most: int) -> list[tuple[str, float]]:
        order = [k for k in np.argsort(-np.abs(self.values), kind="stable").tolist() if self.values[k]]
        shown = order if len(order) <= most else order[: most - 1]
        titles = short_names(self.names)
        steps = [(titles[k], float(self.values[k])) for k in shown]
        rest = order[len(shown) :]
        return [*steps, (counted(len(rest), "other"), float(self.values[rest].sum()))] if rest else steps

    def draw(self, surface: Surface, width: float, height: float, theme: Theme) -> None:
        height -= AXIS_TITLE_HEIGHT
        steps = self.steps(max(2, min(_MOST_ROWS, int((height - AXIS_HEIGHT) // _ROW) - 2)))
        levels = self.base + np.cumsum([0, *(value for _, value in steps)])
        pitch = min(32, (height - AXIS_HEIGHT) / (len(steps) + 2))
        left = (
            round(
                min(
                    width * 0.42,
                    max(width_of(name[:80], SMALL) * 1.1 for name in ["Prediction", *(n for n, _ in steps)]),
                )
            )
            + 16
        )
        axis = Axis(float(levels.min()), float(levels.max()), left, width - 70)
        axis.draw_across(surface, 0, pitch * (len(steps) + 2), theme, 64)
        draw_axis_title(surface, axis, pitch * (len(steps) + 2) + AXIS_HEIGHT, "Model output", theme)
        ends = [
            ("Base value", levels[0], levels[0]),
            *((name, levels[k], levels[k + 1]) for k, (name, _) in enumerate(steps)),
            ("Prediction", levels[-1], levels[-1]),
        ]
        for row, (name, start, stop) in enumerate(ends):
            y = (row + 0.5) * pitch
            is_total = row in (0, len(ends) - 1)
            style = SMALL_BOLD if is_total else SMALL
            low, high = sorted((axis(float(start)), axis(float(stop))))
            if is_total:
                colour, words = theme.text, brief(stop)
            elif stop > start:
                colour, words = theme.accent, f"+{brief(stop - start)}"
            else:
                colour, words = theme.warning, brief(stop - start)
            surface.text(left - 12, y, elide(name, style, left - 13), style, theme.text, "end")
            surface.box(
                low - is_total,
                y - pitch * 0.32,
                max(2, high - low),
                pitch * 0.64,
                colour,
            )
            if row < len(ends) - 1:
                surface.box(axis(float(stop)) - 0.5, y + pitch * 0.32, 1, pitch * 0.36, theme.muted)
            surface.text(
                high + 6,
                y,
                words,
                style,
                theme.text,
            )

    def picture(self, title: str, caption: str) -> Picture:
        def table() -> list[list[object]]:
            return [
                ["feature", "shap"],
                ["base value", self.base],
                *map(list, zip(short_names(self.names), self.values.tolist(), strict=True)),
            ]

        return Picture(
            title,
            caption,
            self.draw,
            720,
            (len(self.steps(_MOST_ROWS)) + 2) * 28 + AXIS_HEIGHT + AXIS_TITLE_HEIGHT,
            table,
        )
