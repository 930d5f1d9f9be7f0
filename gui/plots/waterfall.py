"""From the baseline to one row's prediction, column by column."""

from typing import TYPE_CHECKING

import numpy as np

from sapwood.gui.plots.plot import PlotKind, Table, as_percent, lines_that_fit, literal
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.analyses.explanation import Explanation
from sapwood.model.common.numerals import brief, counted, percent, rough

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINE = 16  # points
_FEWEST_BARS, _MOST_BARS = 3, 12
_THICKNESS = 0.64


def _steps(explanation: Explanation, most: int) -> list[tuple[str, float]]:
    steps = [
        (f"{literal(name, 26)} = {literal(text or 'missing', 24)}", value)
        for name, text, value in zip(
            explanation.names, explanation.texts, explanation.values.tolist(), strict=True
        )
        if value
    ]
    if len(steps) <= most:
        return steps
    rest = steps[most - 1 :]
    return [*steps[: most - 1], (counted(len(rest), "other column"), sum(value for _, value in rest))]


def _is_direct(explanation: Explanation) -> bool:
    """Whether the bars are in the units of the prediction, with no link between."""
    return explanation.base == explanation.baseline


def _push_text(explanation: Explanation, value: float) -> str:
    size = abs(value)
    if explanation.is_probability and _is_direct(explanation):
        words = percent(size).replace("%", " pts")
    else:
        words = rough(size) if size < 1000 else brief(round(size))
    return f"{'+' if value > 0 else '−'}{words}"


def _draw(explanation: Explanation, ax: "Axes", theme: Theme) -> None:
    assert explanation.base is not None and explanation.baseline is not None
    steps = _steps(explanation, max(_FEWEST_BARS, lines_that_fit(ax, _MOST_BARS + 2, _LINE) - 2))
    values = np.array([value for _, value in steps])
    levels = explanation.base + np.concatenate([[0], np.cumsum(values)])
    lines, last = np.arange(1, len(steps) + 1), len(steps) + 1
    colours = [theme.warning if value > 0 else theme.accent for value in values]
    for bar in ax.barh(lines, values, _THICKNESS, levels[:-1], color=colours, zorder=2):
        bar.sticky_edges.x.clear()
    ax.vlines(levels, np.arange(last), np.arange(last) + 1, theme.muted, linewidth=0.7, zorder=1)
    ax.plot(levels[[0, -1]], [0, last], "o", color=theme.text, markersize=5)
    labels = [
        (levels[0], explanation.words(explanation.baseline)),
        *((max(levels[k : k + 2]), _push_text(explanation, value)) for k, value in enumerate(values)),
        (levels[-1], explanation.words(explanation.prediction)),
    ]
    for line, (level, text) in enumerate(labels):
        label = ax.annotate(text, (level, line), (6, 0), textcoords="offset points", va="center")
        label.set(color=theme.text, fontsize=9, fontweight="bold" if line in (0, last) else "normal")
    end = "With the changes" if explanation.changes else "This row"
    ax.set_yticks(range(last + 1), ["Baseline", *(name for name, _ in steps), end])
    span = float(np.ptp(levels)) or max(abs(explanation.base), 1) / 10
    ax.set(xlim=(levels.min() - 0.04 * span, levels.max() + 0.2 * span), ylim=(last + 0.6, -0.6))
    ax.locator_params(axis="x", nbins=5)
    ax.grid(axis="x")
    subject = literal(explanation.subject)
    if _is_direct(explanation):
        ax.set_xlabel(f"{subject[:1].upper()}{subject[1:]}")
        as_percent(ax, across=explanation.is_probability, up=False)
    else:
        ax.set_xlabel(f"Push on {subject}, in {explanation.units}")


def _caption(explanation: Explanation) -> str:
    changes = ", ".join(f"{name} = {text or 'missing'}" for name, text in explanation.changes.items())
    supposed = f"Changed: {changes}. " if changes else ""
    return f"{supposed}Each bar is a column's SHAP value, in {explanation.units}."


def _table(explanation: Explanation) -> Table:
    header, *lines = explanation.table()
    return [header, ["baseline", "", explanation.base], *lines]


KINDS = (
    PlotKind(
        "waterfall",
        (Explanation,),
        _draw,
        Explanation.headline,
        _caption,
        lambda explanation: explanation.base is not None,
        _table,
    ),
)
