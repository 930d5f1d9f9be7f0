"""A column of the user's values along an axis, or as colours."""

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from sapwood.gui.plots.plot import literal
from sapwood.gui.widgets.drawing.theme import Theme, class_colour
from sapwood.model.analyses.effects.cells import Cells
from sapwood.model.common.arrays import Array, Floats, ratio
from sapwood.model.common.numerals import brief
from sapwood.model.tree.notation import tick_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colorbar import Colorbar
    from matplotlib.colors import Colormap

_MOST_PLACES, _MOST_COLOURS, _FEW_NUMBERS = 12, 6, 3
_LOW, _HIGH = "#1f78d1", "#e8336d"  # purple midway, which stays apart from the grey of missing values


def _shades() -> "Colormap":
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list("sapwood", [_LOW, _HIGH])


def cell_words(cells: Cells, number: float) -> str:
    if cells.labels is not None:
        return cells.labels[int(number)]
    return brief(number) if cells.notation == "number" else tick_words(number, cells.notation)


def _distinct(cells: Cells) -> Floats:
    return np.unique(cells.numbers[~np.isnan(cells.numbers)])


def _is_discrete(cells: Cells) -> bool:
    return cells.labels is not None or len(_distinct(cells)) <= _FEW_NUMBERS


def _slots(cells: Cells, most: int) -> tuple[Array, list[str]]:
    """Each row's place among the commonest values, the rest and the missing ones, and those places' names."""
    known = ~np.isnan(cells.numbers)
    distinct, counts = np.unique(cells.numbers[known], return_counts=True)
    kept = distinct[
        np.sort(np.argsort(-counts, kind="stable")[: most if len(distinct) <= most else most - 1])
    ]
    names = [cell_words(cells, number) for number in kept.tolist()]
    slots = np.where(np.isin(cells.numbers, kept), np.searchsorted(kept, cells.numbers), len(kept))
    if len(kept) < len(distinct):
        names.append(f"{len(distinct) - len(kept):,} others")
    if not known.all():
        slots[~known] = len(names)
        names.append("missing")
    return slots, names


def _usual_range(cells: Cells) -> tuple[float, float]:
    """Without the outliers, which would leave all other rows in one colour."""
    known = cells.numbers[~np.isnan(cells.numbers)]
    if not len(known):
        return 0, 1
    low, high = np.quantile(known, [0.05, 0.95])
    return (low, high) if low < high else (known.min(), known.max())


def shades_of(cells: Cells, theme: Theme) -> Floats:
    """(rows, 4), from the low colour to the high one. Categories and missing values are grey."""
    from matplotlib.colors import to_rgba

    low, high = _usual_range(cells)
    colours: Floats = _shades()(ratio(np.nan_to_num(cells.numbers - low), high - low).clip(0, 1))
    colours[np.isnan(cells.numbers) | (cells.labels is not None)] = to_rgba(theme.muted)
    return colours


def shade_bar(ax: "Axes", title: str, ends: tuple[str, str]) -> "Colorbar":
    from matplotlib.cm import ScalarMappable

    bar = ax.figure.colorbar(ScalarMappable(cmap=_shades()), ax=ax, aspect=40, pad=0.02)
    bar.set_ticks([0, 1], labels=list(map(literal, ends)))
    bar.set_label(literal(title, 40), labelpad=-6)
    bar.outline.set_visible(False)
    return bar


def colour_by(cells: Cells, ax: "Axes", theme: Theme) -> Floats:
    """(rows, 4), with a key beside the axes."""
    from matplotlib.colors import to_rgba_array
    from matplotlib.lines import Line2D

    has_missing = bool(np.isnan(cells.numbers).any())
    if not _is_discrete(cells):
        ends = [cell_words(cells, end) for end in _usual_range(cells)]
        short = [cell_words(cells, float(f"{end:.4g}")) for end in _usual_range(cells)]
        low, high = short if cells.notation == "number" and short[0] != short[1] else ends
        shade_bar(ax, cells.name + (" (grey: missing)" if has_missing else ""), (f"≤ {low}", f"≥ {high}"))
        return shades_of(cells, theme)
    slots, names = _slots(cells, _MOST_COLOURS)
    colours = [class_colour(slot) for slot in range(len(names))]
    if has_missing:
        colours[-1] = theme.muted
    legend = ax.legend(
        [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours],
        [literal(name, 22) for name in names],
        title=literal(cells.name, 22),
        frameon=False,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        handletextpad=0.1,
        alignment="left",
    )
    legend.get_title().set_color(theme.text)
    return np.asarray(to_rgba_array(colours)[slots], float)


def place_across(cells: Cells, ax: "Axes", theme: Theme) -> Floats:
    """Each row's x, on an axis that this labels. Missing values stand apart on the right."""
    jitter = (np.arange(len(cells.numbers)) * 0.618 % 1) - 0.5
    ax.set_xlabel(literal(cells.name))
    if _is_discrete(cells):
        slots, names = _slots(cells, _MOST_PLACES)
        words = [literal(name, 26) for name in names]
        letters = max(1, int(ax.bbox.width / ax.figure.dpi * 9 / len(words)))  # that fit in one place
        if max(len(word) for each in words for word in ["", *each.split()]) > letters:
            ax.set_xticks(range(len(words)), words, rotation=30, ha="right", rotation_mode="anchor")
        else:
            ax.set_xticks(range(len(words)), [fill(each, letters) for each in words])
        ax.set_xlim(-0.6, len(words) - 0.4)
        return np.asarray(slots + 0.6 * jitter, float)
    low, high = _distinct(cells)[[0, -1]].tolist()
    ticks = [tick for tick in _ticks(cells, low, high) if low <= tick <= high] or [low, high]
    words = [cell_words(cells, tick) for tick in ticks]
    is_missing, apart = np.isnan(cells.numbers), high + 0.16 * (high - low)
    if is_missing.any():
        ax.axvline((high + apart) / 2, color=theme.muted, linewidth=0.8, linestyle=":")
        ticks.append(apart)
        words.append("missing")
    ax.set_xticks(ticks, words)
    return np.where(is_missing, apart + 0.08 * (high - low) * jitter, cells.numbers)


def _ticks(cells: Cells, low: float, high: float) -> list[float]:
    from matplotlib.dates import AutoDateLocator, num2date
    from matplotlib.ticker import MaxNLocator

    if cells.notation == "date" and high - low > 5:  # matplotlib too counts days from 1970
        days = AutoDateLocator(minticks=2, maxticks=6).tick_values(num2date(low), num2date(high))  # type: ignore[no-untyped-call]
        return [float(day) for day in days]
    unit = 3600 if cells.notation == "time" else 1
    is_whole = cells.notation != "number" or bool((_distinct(cells) % 1 == 0).all())
    locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=is_whole)
    return [float(tick) * unit for tick in locator.tick_values(low / unit, high / unit)]
