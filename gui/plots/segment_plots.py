"""The rates and the shares of a tree's segments, table beside table."""

from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from sapwood.gui.plots.plot import PlotKind, as_percent, literal
from sapwood.gui.plots.score_plots import table_colour
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.analyses.scoring.segments import Segments
from sapwood.model.common.arrays import Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SEGMENTS = 16


def _shown(segments: Segments) -> Ints:
    """The largest ones, the highest rate first."""
    first = next(iter(segments.tables.values()))
    largest = np.argsort(-first.share, kind="stable")[:_MOST_SEGMENTS]
    return largest if first.rate is None else largest[np.argsort(-first.rate[largest], kind="stable")]


def _rate_name(segments: Segments) -> str:
    return f"Rate of {segments.event}" if segments.event else "Mean"


def _draw(figure: Literal["rate", "share"], segments: Segments, ax: "Axes", theme: Theme) -> None:
    shown = _shown(segments)
    bars = {name: getattr(each, figure) for name, each in segments.tables.items()}
    bars = {name: values for name, values in bars.items() if values is not None}
    psi = segments.psi if figure == "share" else {}
    height = 0.8 / len(bars)
    for position, (name, values) in enumerate(bars.items()):
        places = np.arange(len(shown)) - 0.4 + (position + 0.5) * height
        label = literal(name, 28) + (f": PSI {psi[name]:.3f}" if name in psi else "")
        ax.barh(
            places, values[shown], height, color=table_colour(name, list(segments.tables), theme), label=label
        )
    names = [
        literal(f"{leaf + 1} {segments.name(leaf)}" if segments.name(leaf) else f"Leaf {leaf + 1}", 30)
        for leaf in shown
    ]
    ax.set_yticks(range(len(shown)), names)
    ax.set_ylim(len(shown) - 0.4, -0.6)
    ax.set_xlabel("Share of rows" if figure == "share" else literal(_rate_name(segments)))
    as_percent(ax, across=figure == "share" or bool(segments.event), up=False)
    ax.grid(True, axis="x", alpha=0.4)
    ax.legend(frameon=False, loc="best")


def _caption(words: str, segments: Segments) -> str:
    if len(segments) <= _MOST_SEGMENTS:
        return words
    return f"{words} These are the {_MOST_SEGMENTS} largest of {len(segments):,} segments."


KINDS: tuple[PlotKind[Segments], ...] = (
    PlotKind(
        "rates",
        (Segments,),
        partial(_draw, "rate"),
        lambda segments: f"{_rate_name(segments)} by segment",
        partial(_caption, "Each segment is a leaf of the tree."),
        lambda segments: any(each.rate is not None for each in segments.tables.values()),
    ),
    PlotKind(
        "shares",
        (Segments,),
        partial(_draw, "share"),
        lambda _: "Share of rows by segment",
        partial(
            _caption, "PSI tells how far the shares have moved from the first table's. Under 0.1 is stable."
        ),
    ),
)
