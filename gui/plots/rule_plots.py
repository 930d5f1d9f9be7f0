"""A tree's largest leaves, each with its rule."""

from textwrap import wrap
from typing import TYPE_CHECKING

import numpy as np

from sapwood.gui.plots.plot import PlotKind, lines_that_fit, literal, name_lines
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.analyses.rules.rules import Rules

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LEAVES, _LETTERS = 12, 56


def _draw(rules: Rules, ax: "Axes", theme: Theme) -> None:
    size = rules.figures[0]
    shown = np.argsort(-size.values, kind="stable")[: lines_that_fit(ax, _MOST_LEAVES, 30)].tolist()
    bars = ax.barh(range(len(shown)), size.values[shown], 0.6, color=theme.bar)
    predictions = [literal(rules.prediction(leaf), 24) for leaf in shown]
    ax.bar_label(bars, predictions, padding=4, color=theme.muted, fontsize=8)
    name_lines(ax, [""] * len(shown), len(rules))
    words = [
        wrap(f"{leaf + 1}: {rules.name(leaf) or rules.rule(leaf)}", _LETTERS, max_lines=3, placeholder=" …")
        for leaf in shown
    ]
    ax.set_yticks(range(len(shown)), ["\n".join(map(literal, lines)) for lines in words], fontsize=8)
    ax.margins(x=0.2)
    ax.set_xlabel(size.title)


KINDS: tuple[PlotKind[Rules], ...] = (
    PlotKind(
        "leaves",
        (Rules,),
        _draw,
        lambda _: "The largest leaves",
        lambda _: "Each bar is a leaf, with its rule before it and its prediction after it.",
    ),
)
