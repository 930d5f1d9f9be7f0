"""Partial dependence, columns that act together, and two models side by side."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sapwood.gui.plots.plot import PlotKind, as_percent, literal
from sapwood.gui.widgets.drawing.theme import Theme, class_colour
from sapwood.model.analyses.effects.comparison import Comparison
from sapwood.model.analyses.effects.dependence import Dependence
from sapwood.model.analyses.effects.disagreements import Disagreements
from sapwood.model.analyses.effects.effect import MISSING_POINT, Effect
from sapwood.model.analyses.effects.interactions import Interactions, Partners
from sapwood.model.common.arrays import Floats
from sapwood.model.common.numerals import counted
from sapwood.model.tree.notation import value_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 15
_MOST_CATEGORIES = 25


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _colours(theme: Theme) -> tuple[str, str]:
    """Of the first model and the other."""
    return theme.accent, class_colour(1)


def _draw_bars(ax: "Axes", names: Sequence[str], values: Sequence[float], theme: Theme) -> None:
    ax.barh(range(len(names)), values, height=0.7, color=theme.bar)
    _name_rows(ax, names)


def _name_rows(ax: "Axes", names: Sequence[str]) -> None:
    ax.set_yticks(range(len(names)), [literal(name, 44) for name in names])
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    ax.grid(True, axis="x", alpha=0.4)


def _by_category(effect: Effect) -> dict[str, float]:
    values = dict(zip(effect.labels, effect.curve.tolist(), strict=True))
    if effect.missing is not None:
        values[MISSING_POINT] = float(effect.missing[effect.output])
    return values


def _shown_categories(values: Mapping[str, float], ax: "Axes") -> list[str]:
    """Highest first. Of many, both ends."""
    names = sorted(values, key=lambda name: -values[name])
    if len(names) <= _MOST_CATEGORIES:
        return names
    half = _MOST_CATEGORIES // 2
    ax.set_ylabel(f"The {half} highest and the {half} lowest of {len(names):,}")
    return names[:half] + names[-half:]


def _label_axes(effect: Effect, ax: "Axes", by_category: bool) -> None:
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    subject = literal(_capitalised(effect.subject.removeprefix("the ")))
    if effect.is_probability:
        as_percent(ax, across=by_category, up=not by_category)
    if by_category:
        ax.set_xlabel(subject)
        return
    ax.set(xlabel=literal(effect.name), ylabel=subject)
    ax.grid(True, axis="y", alpha=0.4)
    if effect.notation != "number":
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: value_text(value, effect.notation)))
    elif (effect.grid == np.round(effect.grid)).all():
        ax.locator_params(axis="x", integer=True)


def _draw_curve(effect: Effect, ax: "Axes", colour: str, label: str, missing_label: str) -> None:
    marker = "o" if len(effect.grid) <= 12 else None
    ax.plot(effect.grid, effect.curve, color=colour, linewidth=2.2, marker=marker, markersize=4, label=label)
    if effect.missing is not None:
        ax.axhline(
            effect.missing[effect.output], color=colour, linewidth=1, linestyle="--", label=missing_label
        )


def draw_effect(effect: Effect, ax: "Axes", theme: Theme) -> None:
    """The mean in bold, over single rows."""
    singles: Floats = effect.curves[:, :, effect.output]
    if effect.is_categorical:
        values = _by_category(effect)
        names, points = _shown_categories(values, ax), {name: k for k, name in enumerate(effect.labels)}
        jitter = np.linspace(-0.22, 0.22, len(singles))
        for place, name in enumerate(names):
            if name in points:
                label = "_" if ax.collections else "single rows"
                ax.scatter(
                    singles[:, points[name]], place + jitter, 9, theme.bar, alpha=0.5, lw=0, label=label
                )
        ax.plot([values[name] for name in names], range(len(names)), "o", color=theme.accent, label="mean")
        _name_rows(ax, names)
    else:
        lines = ax.plot(effect.grid, singles.T, color=theme.bar, linewidth=0.7, alpha=0.4)
        for line in lines[:1]:
            line.set_label("single rows")
        _draw_curve(effect, ax, theme.accent, "mean", "mean where missing")
    _label_axes(effect, ax, effect.is_categorical)
    _legend_below(ax)


def draw_compared_effect(
    effects: Sequence[Effect | None], titles: Sequence[str], ax: "Axes", theme: Theme
) -> None:
    """One column's mean curve in each model that takes it."""
    present = [
        (effect, literal(title, 30), colour)
        for effect, title, colour in zip(effects, titles, _colours(theme), strict=True)
        if effect
    ]
    if not present:
        return
    by_category = any(effect.is_categorical for effect, _, _ in present)
    if by_category:
        values = [_by_category(effect) for effect, _, _ in present]
        names = _shown_categories(values[-1] | values[0], ax)
        for own, (_, title, colour), marker in zip(values, present, "oD", strict=False):
            ax.plot(
                [own.get(name, np.nan) for name in names],
                range(len(names)),
                marker,
                color=colour,
                label=title,
            )
        _name_rows(ax, names)
    else:
        for effect, title, colour in present:
            _draw_curve(effect, ax, colour, title, f"{title}, where missing")
    _label_axes(present[0][0], ax, by_category)
    _legend_below(ax)


def _legend_below(ax: "Axes") -> None:
    """Curves can be anywhere within the axes."""
    columns = 2 if len(ax.get_legend_handles_labels()[1]) > 3 else 3
    ax.legend(frameon=False, ncols=columns, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=3.2)


def _draw_ranges(dependence: Dependence, ax: "Axes", theme: Theme) -> None:
    effects = [effect for effect in dependence.ranked if len(effect.grid)][:_MOST_BARS]
    lows, sizes = [effect.curve.min() for effect in effects], [effect.size for effect in effects]
    bars = ax.barh(range(len(effects)), sizes, left=lows, height=0.6, color=theme.bar, edgecolor=theme.bar)
    words = {"categories": "", "peak": "peaks", "dip": "dips"}
    ax.bar_label(
        bars, [words.get(each.shape, each.shape) for each in effects], padding=4, color=theme.muted, size=9
    )
    ax.use_sticky_edges = False
    ax.margins(x=0.12)
    _name_rows(ax, [effect.name for effect in effects])
    _label_axes(dependence.ranked[0], ax, by_category=True)
    if len({effect.output for effect in effects}) > 1:
        ax.set_xlabel("The output that each column moves most")


def _partners(result: Interactions | Partners) -> Partners:
    return result.partners if isinstance(result, Interactions) else result


def _draw_pairs(result: Interactions | Partners, ax: "Axes", theme: Theme) -> None:
    found = _partners(result)
    pairs = zip(found.first[:_MOST_BARS], found.second[:_MOST_BARS], strict=True)
    names = [f"{found.names[first][:21]} × {found.names[second][:21]}" for first, second in pairs]
    _draw_bars(ax, names or ["no columns act together"], found.strength[:_MOST_BARS].tolist() or [0], theme)
    ax.set_xlim(left=0)
    ax.set_xlabel(f"Mean |SHAP interaction|, in {found.units}")


def _draw_importances(comparison: Comparison, ax: "Axes", theme: Theme) -> None:
    columns = comparison.features[:_MOST_BARS]
    for side, (title, colour) in enumerate(zip(comparison.titles, _colours(theme), strict=True)):
        values = [column.importances[side] for column in columns]
        places = np.arange(len(columns)) + 0.38 * (side - 0.5)
        bars = ax.barh(places, [value or 0 for value in values], 0.36, color=colour, label=literal(title, 30))
        ax.bar_label(
            bars, ["not taken" if value is None else "" for value in values], color=colour, size=7, padding=3
        )
    _name_rows(ax, [column.name for column in columns])
    ax.set_xlabel("Rise in loss when the column is shuffled")
    ax.legend(frameon=False, loc="lower right")


def _apart(result: Comparison | Disagreements) -> Disagreements:
    return result.disagreements if isinstance(result, Comparison) else result


def _draw_disagreements(result: Comparison | Disagreements, ax: "Axes", theme: Theme) -> None:
    found = _apart(result)
    sides = (found.first[:_MOST_BARS], found.second[:_MOST_BARS])
    places = range(len(sides[0]))
    ax.hlines(places, *sides, color=theme.muted, linewidth=1)
    for values, title, colour, marker in zip(sides, found.titles, _colours(theme), "oD", strict=True):
        ax.plot(values, places, marker, color=colour, label=literal(title, 30))
    is_mixed = len(set(found.outputs)) > 1
    names = [f"row {number:,}" for number in found.numbers[:_MOST_BARS]]
    if is_mixed:
        names = [f"{name}, {output}" for name, output in zip(names, found.outputs, strict=False)]
    _name_rows(ax, names)
    ax.set_xlabel("Prediction")
    if found.is_probability:
        as_percent(ax, up=False)
        ax.set_xlabel(
            "Probability" if is_mixed else literal(f"Probability of {found.event or found.outputs[0]}")
        )
    _legend_below(ax)


def _shown_effects(comparison: Comparison) -> tuple[Effect | None, ...]:
    return comparison.effects_of(comparison.names[0])


def _effects_caption(comparison: Comparison) -> str:
    pairs = zip(comparison.titles, _shown_effects(comparison), strict=True)
    return " ".join(f"{title}: {effect.sentence}" for title, effect in pairs if effect)


def _effects_table(comparison: Comparison) -> list[Sequence[object]]:
    pairs = zip(comparison.titles, _shown_effects(comparison), strict=True)
    lines = [(title, *point) for title, effect in pairs if effect for point in _by_category(effect).items()]
    return [("model", comparison.names[0], "prediction"), *lines]


KINDS: tuple[PlotKind[Any], ...] = (
    PlotKind(
        "ranges",
        (Dependence,),
        _draw_ranges,
        lambda _: "How far each column moves the prediction",
        lambda found: f"From the lowest partial dependence to the highest, on {counted(found.rows, 'row')}.",
        applies=lambda found: len(found.names) > 1,
    ),
    PlotKind(
        "effect",
        (Dependence,),
        lambda found, ax, theme: draw_effect(found.ranked[0], ax, theme),
        lambda found: f"The effect of {found.ranked[0].name}",
        lambda found: found.ranked[0].sentence,
        table=lambda found: found.focused(found.ranked[0].name).table(),
    ),
    PlotKind(
        "pairs",
        (Interactions, Partners),
        _draw_pairs,
        lambda _: "Columns that act together",
        lambda found: f"The strongest pairs, on {counted(_partners(found).rows, 'row')}.",
    ),
    PlotKind(
        "ranks",
        (Comparison,),
        _draw_importances,
        lambda _: "What each model relies on",
        lambda found: f"Permutation importance on the same {counted(found.rows, 'row')}. {found.sentence}",
        applies=lambda found: len(found.names) > 1,
    ),
    PlotKind(
        "effect",
        (Comparison,),
        lambda found, ax, theme: draw_compared_effect(_shown_effects(found), found.titles, ax, theme),
        lambda found: f"The effect of {found.names[0]} in each model",
        _effects_caption,
        table=_effects_table,
    ),
    PlotKind(
        "disagreements",
        (Comparison, Disagreements),
        _draw_disagreements,
        lambda _: "Where the models disagree most",
        lambda _: "The rows whose two predictions are furthest apart.",
        table=lambda found: _apart(found).table(),
    ),
)
