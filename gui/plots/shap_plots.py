"""The beeswarm and the dependence plot."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import numpy as np

from sapwood.gui.widgets.drawing.axis import (
    AXIS_HEIGHT,
    AXIS_TITLE_HEIGHT,
    TICKS,
    Axis,
    draw_axis_title,
    tick_text,
)
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, elide, width_of
from sapwood.gui.widgets.drawing.theme import Theme, mix
from sapwood.model.analyses.importance.shap import shap_units
from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Arithmetic
from sapwood.model.tree.questions import tick_words

_MOST_FEATURES, _MOST_DOTS, _SHADES, _MOST_CATEGORIES = 15, 2000, 8, 12
_LAYERS = 6
_LOW, _HIGH = "#1f78d1", "#e8336d"  # purple midway, which stays apart from the grey of missing values


@dataclass(frozen=True, eq=False)
class ShapPlots:
    ensemble: Ensemble
    values: Floats  # (rows, features), for one output
    columns: Floats  # (features, rows), encoded
    output: int
    note: str

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.ensemble.feature_titles

    @cached_property
    def ranking(self) -> Ints:
        return np.argsort(-np.abs(self.values).mean(axis=0), kind="stable")

    @cached_property
    def _drawn(self) -> slice:
        return slice(None, None, -(-len(self.values) // _MOST_DOTS))

    @property
    def _value_title(self) -> str:
        return f"SHAP value, in {shap_units(self.ensemble)}"

    def _caption(self, words: str) -> str:
        subject = "SHAP values"
        if self.ensemble.classes or self.ensemble.outputs > 1:
            subject += f" for {self.ensemble.output_titles[self.output]}"
        caption = f"{subject}, in {shap_units(self.ensemble)}. {words} {self.note}"
        if self._drawn.step > 1:
            caption += f" {len(self.values[self._drawn]):,} of them are drawn."
        return caption

    def beeswarm(self) -> Picture:
        def table() -> list[list[object]]:
            return [list(self.names), *self.values.tolist()]

        caption = self._caption(
            "Each dot is a row, coloured by the value that the trees see; grey is a category or missing."
        )
        return Picture(
            f"SHAP values: {self.ensemble.title}",
            caption,
            self._draw_beeswarm,
            820,
            min(_MOST_FEATURES, len(self.names)) * 34 + 46 + AXIS_TITLE_HEIGHT,
            table,
        )

    def _draw_beeswarm(self, surface: Surface, width: float, height: float, theme: Theme) -> None:
        top = 22
        floor = height - AXIS_HEIGHT - AXIS_TITLE_HEIGHT
        shown = self.ranking[: min(_MOST_FEATURES, max(1, int((floor - top) // 24)))].tolist()
        values = self.values[self._drawn][:, shown]
        step = (floor - top) / len(shown)
        left = round(min(width * 0.35, max(width_of(self.names[f][:80], BODY) for f in shown) * 1.1)) + 18
        axis = Axis(min(0, float(values.min())), max(0, float(values.max())), left, width - 24)
        axis.draw_across(surface, top, floor, theme)
        draw_axis_title(surface, axis, floor + AXIS_HEIGHT, self._value_title, theme)
        surface.box(axis(0.0) - 0.5, top, 1, floor - top, theme.muted)
        for shade in range(_SHADES):
            surface.box(width - 150 + 12 * shade, 5, 12, 8, mix(_LOW, _HIGH, shade / (_SHADES - 1)))
        surface.text(width - 155, 9, "low value", TICKS, theme.muted, "end")
        surface.text(width - 49, 9, "high", TICKS, theme.muted)
        for row, feature in enumerate(shown):
            y = top + (row + 0.5) * step
            x = axis(values[:, row])
            surface.text(left - 14, y, elide(self.names[feature], BODY, left - 16), BODY, theme.text, "end")
            ys = y + _swarm(x) * step * 0.42
            shades = self._shades(feature)
            # In layers, so that no colour is always on top.
            for layer, shade in product(range(_LAYERS), np.unique(shades).tolist()):
                colour = theme.muted if shade < 0 else mix(_LOW, _HIGH, shade / (_SHADES - 1))
                own = np.flatnonzero(shades == shade)[layer::_LAYERS]
                surface.dots(x[own], ys[own], 2, colour)

    def _shades(self, feature: int) -> Ints:
        column = self.columns[feature, self._drawn]
        known = np.isfinite(column) & (self.ensemble.features[feature].labels is None)
        low, high = np.quantile(column[known], [0.05, 0.95]) if known.any() else (0, 0)
        low, high = (column[known].min(), column[known].max()) if low == high and known.any() else (low, high)
        return np.where(
            known,
            np.round(ratio(np.where(known, column, low) - low, high - low).clip(0, 1) * (_SHADES - 1)),
            -1,
        ).astype(int)

    def dependence(self, feature: int) -> Picture:
        def table() -> list[list[object]]:
            labels = self.ensemble.features[feature].labels
            column = self._user_values(feature, slice(None)).tolist()
            cells = [_cell(value, labels) for value in column]
            return [
                [self.names[feature], "shap"],
                *map(list, zip(cells, self.values[:, feature].tolist(), strict=True)),
            ]

        caption = self._caption(
            "Each dot is a row: the feature's value across, and what it adds to the prediction upwards."
        )
        return Picture(
            f"Dependence on {self.names[feature]}",
            caption,
            partial(self._draw_dependence, feature),
            720,
            380,
            table,
        )

    def _user_values(self, feature: int, rows: slice) -> Floats:
        column = self.columns[feature, rows]
        for step in reversed(self.ensemble.features[feature].transforms):
            column = step.undo(column) if isinstance(step, Arithmetic) else column
        return column

    def _draw_dependence(
        self, feature: int, surface: Surface, width: float, height: float, theme: Theme
    ) -> None:
        column = self._user_values(feature, self._drawn)
        values = self.values[self._drawn, feature]
        floor = height - AXIS_HEIGHT - AXIS_TITLE_HEIGHT
        spec = self.ensemble.features[feature]
        known = np.isfinite(column)
        up = Axis(min(0, float(values.min())), max(0, float(values.max())), floor - 6, 30)
        left, right = 74, width - (24 if known.all() else 84)
        up.draw_upright(surface, left - 10, width - 10, theme)
        surface.text(4, 9, self._value_title, SMALL, theme.text)
        draw_axis_title(surface, Axis(0, 1, left, right), floor + AXIS_HEIGHT, self.names[feature], theme)
        surface.box(left - 10, up(0.0) - 0.5, width - left, 1, theme.muted)
        jitter = (np.arange(len(column)) * 0.618 % 1) - 0.5
        if spec.labels is None:
            ends = (float(column[known].min()), float(column[known].max())) if known.any() else (0.0, 1.0)
            axis = Axis(
                *ends,
                left,
                right,
                tick_text if spec.notation == "number" else partial(tick_words, notation=spec.notation),
            )
            axis.label_across(surface, floor, theme, 110 if spec.date else 80)
            x = axis(np.where(known, column, 0))
        else:
            codes, places, counts = np.unique(
                np.where(known, column, -1), return_inverse=True, return_counts=True
            )
            leaders = [k for k in np.argsort(-counts, kind="stable").tolist() if codes[k] >= 0][
                :_MOST_CATEGORIES
            ]
            names = [spec.labels[int(codes[k])] for k in leaders]
            if len(leaders) < (codes >= 0).sum():
                names.append("other")
            slots = np.full(len(codes), len(leaders))
            step = (right - left) / max(1, len(names))
            slots[leaders] = np.arange(len(leaders))
            x = left + (slots[places] + 0.5 + 0.6 * jitter) * step
            for slot, name in enumerate(names):
                surface.text(
                    left + (slot + 0.5) * step,
                    floor + AXIS_HEIGHT / 2,
                    elide(name, TICKS, step - 4),
                    TICKS,
                    theme.muted,
                    "middle",
                )
        surface.dots(x[known], up(values[known]), 2.2, theme.accent)
        if not known.all():
            surface.dots(width - 36 + 30 * jitter[~known], up(values[~known]), 2.2, theme.muted)
            surface.text(width - 36, floor + AXIS_HEIGHT / 2, "missing", TICKS, theme.muted, "middle")


def _cell(value: float, labels: tuple[str, ...] | None) -> object:
    if np.isnan(value):
        return ""
    return labels[int(value)] if labels else value


def _swarm(x: Floats) -> Floats:
    """Offsets from −1 to 1 that stack the dots of each few pixels outwards from the middle."""
    bins = np.round(x / 3).astype(int)
    order = np.argsort(bins, kind="stable")
    place = np.empty(len(x))
    place[order] = np.arange(len(x)) - np.searchsorted(bins[order], bins[order])
    offsets: Floats = np.ceil(place / 2) * np.where(place % 2, 1, -1) / max(5, np.ceil(place.max() / 2))
    return offsets
