"""SHAP values by the user's columns: the beeswarm, one column row by row, and their mean sizes."""

from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.gui.plots.cell_axes import cell_words, colour_by, place_across, shade_bar, shades_of
from sapwood.gui.plots.plot import PlotKind, Table, lines_that_fit, literal, name_lines
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.analyses.effects.cells import Cells, cells_of, strongest_partner
from sapwood.model.analyses.importance.shap import Shap, shap_units
from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.common.labels import class_title, short_names
from sapwood.model.common.notices import Sampled
from sapwood.model.common.numerals import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES, _MOST_DOTS, _BINS = 15, 2000, 150
_partners: WeakKeyDictionary[Shap, str | None] = WeakKeyDictionary()  # a resize draws again


def _drawn(shap: Shap) -> Ints:
    """Some rows, shuffled so that no colour is always on top."""
    return np.random.default_rng(0).permutation(len(shap.rows))[:_MOST_DOTS]


def _cells(shap: Shap, name: str) -> Cells:
    return cells_of(shap.ensemble, shap.rows.take(_drawn(shap)), name)


def _value_title(shap: Shap, measure: str = "SHAP value") -> str:
    subject = f" for {literal(shap.subject, 24)}" if shap.subject else ""
    return f"{measure}{subject}, in {shap_units(shap.ensemble)}"


def _swarm(x: Floats, span: float) -> Floats:
    """Offsets from −1 to 1 that stack the dots of each narrow band outwards from the middle."""
    bins = np.round(ratio(x, span) * _BINS).astype(int)
    order = np.argsort(bins, kind="stable")
    place = np.empty(len(x))
    place[order] = np.arange(len(x)) - np.searchsorted(bins[order], bins[order])
    offsets: Floats = np.ceil(place / 2) * np.where(place % 2, 1, -1) / max(5, np.ceil(place.max() / 2))
    return offsets


def _extremes(cells: Cells, values: Floats) -> tuple[float, float] | None:
    """The categories that push down and up the most on average, of those that are not rare."""
    known = ~np.isnan(cells.numbers)
    if cells.labels is None or not known.any():
        return None
    codes = cells.numbers[known].astype(int)
    counts = np.bincount(codes)
    common = np.flatnonzero(counts >= max(1, 0.02 * len(codes)))
    means = np.bincount(codes, values[known])[common] / counts[common]
    if not len(common) or means.min() == means.max():
        return None
    return float(common[means.argmin()]), float(common[means.argmax()])


def _draw_beeswarm(result: Shap, ax: "Axes", theme: Theme) -> None:
    from matplotlib.colors import to_rgba

    shap = result.by_column
    shown = shap.ranking[: lines_that_fit(ax, _MOST_LINES, 18)].tolist()
    values = shap.plotted[np.ix_(_drawn(shap), shown)]
    span, titles = float(np.ptp(values)) if shown else 0, short_names(shap.names)
    has_amounts = has_labels = False
    ax.axvline(0, color=theme.muted, linewidth=0.8)
    for line, (position, x) in enumerate(zip(shown, values.T, strict=True)):
        cells = _cells(shap, shap.names[position])
        colours = shades_of(cells, theme)
        has_amounts |= cells.labels is None
        if extremes := _extremes(cells, x):
            has_labels = True
            ends = zip(extremes, (x.min(), x.max()), (-1, 1), (theme.accent, "#d98200"), strict=True)
            for code, end, side, colour in ends:
                colours[cells.numbers == code] = to_rgba(colour)
                ax.annotate(
                    literal(cell_words(cells, code), 20),
                    (end, line),
                    (5 * side, 0),
                    textcoords="offset points",
                    ha="left" if side > 0 else "right",
                    va="center",
                    color=colour,
                    fontsize=8,
                )
        ax.scatter(x, line + 0.38 * _swarm(x, span), s=7, c=colours, linewidths=0, rasterized=True)
    ax.margins(x=0.24 if has_labels else 0.04)
    name_lines(ax, [titles[position] for position in shown], len(titles))
    ax.set_xlabel(_value_title(shap))
    if has_amounts:
        shade_bar(ax, "The column's value", ("low", "high"))


def _draw_bars(result: Shap, ax: "Axes", theme: Theme) -> None:
    shap = result.by_column
    shown, titles = shap.ranking[: lines_that_fit(ax, 25)], short_names(shap.names)
    ax.barh(range(len(shown)), shap.sizes[shown], 0.7, color=theme.bar)
    name_lines(ax, [titles[position] for position in shown], len(titles))
    ax.set_xlabel(_value_title(shap, "Mean |SHAP|"))
    ax.grid(True, axis="x", alpha=0.4)
    ax.set_axisbelow(True)


def _column(result: Shap) -> str:
    shap = result.by_column
    return shap.names[shap.ranking[0]] if shap.column is None else shap.column


def _draw_rows(result: Shap, ax: "Axes", theme: Theme) -> None:
    shap, name = result.by_column, _column(result)
    if result not in _partners:
        _partners[result] = shap.partner or strongest_partner(shap, name)
    partner = _partners[result]
    x = place_across(_cells(shap, name), ax, theme)
    y = shap.plotted[_drawn(shap), shap.names.index(name)]
    colours = theme.accent if partner is None else colour_by(_cells(shap, partner), ax, theme)
    ax.axhline(0, color=theme.muted, linewidth=0.8)
    ax.scatter(x, y, s=11, c=colours, linewidths=0, alpha=0.85, rasterized=True)
    ax.set_ylabel(_value_title(shap).replace(", in ", ",\nin "))
    ax.grid(True, axis="y", alpha=0.4)
    ax.set_axisbelow(True)


def _rows_table(result: Shap) -> Table:
    shap, name = result.by_column, _column(result)
    cells = cells_of(shap.ensemble, shap.rows, name)
    is_plain = cells.labels is None and cells.notation == "number"

    def cell(number: float) -> object:
        if np.isnan(number):
            return ""
        return number if is_plain else cell_words(cells, number)

    values = shap.plotted[:, shap.names.index(name)].tolist()
    title = f"shap for {shap.subject}" if shap.is_mirrored else "shap"
    return [[name, title], *zip(map(cell, cells.numbers.tolist()), values, strict=True)]


def _bars_table(shap: Shap) -> Table:
    columns = shap.shown_columns()
    return [list(columns), *zip(*columns.values(), strict=True)]


def _caption(words: str, shap: Shap, has_dots: bool = True) -> str:
    samples = [note for note in shap.notes if isinstance(note, Sampled)]
    rows = samples[0] if samples else f"On {counted(len(shap.rows), 'row')}."
    drawn = f" {_MOST_DOTS:,} of them are drawn." if has_dots and len(shap.rows) > _MOST_DOTS else ""
    if has_dots and shap.is_mirrored:
        words += f" The model's own values are for {class_title(shap.outputs[0])}, with the opposite sign."
    return f"{words} {rows}{drawn}"


KINDS: tuple[PlotKind[Shap], ...] = (
    PlotKind(
        "beeswarm",
        (Shap,),
        _draw_beeswarm,
        lambda _: "SHAP values",
        partial(
            _caption,
            "Each dot is a row. Of categories, the two that push furthest each way are named. "
            "Other categories and missing values are grey.",
        ),
        lambda shap: shap.column is None,
        lambda shap: shap.by_column.table(),
    ),
    PlotKind(
        "rows",
        (Shap,),
        _draw_rows,
        lambda shap: f"SHAP by row: {_column(shap)}",
        partial(
            _caption,
            "Each dot is a row: its value across, and what that adds to its prediction upwards. "
            "Any colour is the column that this one acts with most.",
        ),
        lambda shap: bool(shap.names),
        _rows_table,
    ),
    PlotKind(
        "bars",
        (Shap,),
        _draw_bars,
        lambda _: "Mean |SHAP|",
        partial(_caption, "How far each column moves a row's prediction on average.", has_dots=False),
        lambda shap: shap.column is None,
        _bars_table,
    ),
)
