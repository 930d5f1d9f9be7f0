"""Importance as bars, tree by tree, and before and after a refit."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sapwood.gui.plots.plot import PlotKind, Table, as_percent, lines_that_fit, literal, name_lines
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.refit import Refit
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.numerals import brief, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS, _MOST_LINES, _MOST_COLUMNS = 25, 20, 300
_LEAST_INCHES = 4  # of a heat map that has room for a key


def _draw_bars(result: Importance, ax: "Axes", theme: Theme) -> None:
    shown = result.ranking[: lines_that_fit(ax, _MOST_BARS)]
    values, lines = (result.values if result.signed else result.share_values)[shown], np.arange(len(shown))
    ax.barh(lines, values, 0.7, color=theme.bar)
    ends, title = values, result.label
    if not result.signed:
        as_percent(ax, up=False)
        title = f"{title}, as a share of the total"
    elif result.low is not None and result.high is not None:
        ax.hlines(lines, result.low[shown], result.high[shown], color=theme.text, linewidth=1)
        ends, title = np.fmax(values, result.high[shown]), f"{title}, with 95% intervals"
    for line, (value, end) in enumerate(zip(values.tolist(), ends.clip(0).tolist(), strict=True)):
        words = brief(value) if result.signed else percent(value)
        ax.annotate(
            words, (end, line), (4, 0), textcoords="offset points", va="center", color=theme.muted, fontsize=8
        )
    ax.axvline(0, color=theme.muted, linewidth=0.8)
    ax.margins(x=0.12)
    name_lines(ax, [result.titles[bar] for bar in shown], len(result.names))
    ax.set_xlabel(literal(title, 90))


@dataclass(frozen=True, eq=False)
class TreeShares:
    """The leading features' shares of each tree that counts, which for one class is only some."""

    attribution: Attribution

    @cached_property
    def bars(self) -> Ints:
        return self.attribution.importance.ranking[:_MOST_LINES]

    @cached_property
    def trees(self) -> Ints:
        return np.flatnonzero(self.attribution.included)

    @cached_property
    def shares(self) -> Floats:
        shares = [self.attribution.tree_shares(bar)[self.trees] for bar in self.bars]
        return np.array(shares).reshape(len(self.bars), len(self.trees))

    def table(self) -> Table:
        titles = [self.attribution.importance.titles[bar] for bar in self.bars]
        lines = zip((self.trees + 1).tolist(), *self.shares.tolist(), strict=True)
        return [["tree", *titles], *lines]


def _shares_of(result: Importance) -> TreeShares:
    assert result.attribution
    return TreeShares(result.attribution)


def _draw_trees(result: Importance, ax: "Axes", theme: Theme) -> None:
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    found = _shares_of(result)
    lines, count = min(len(found.bars), lines_that_fit(ax, _MOST_LINES)), len(found.trees)
    # With more trees than columns, a column is the mean of its neighbours.
    starts = np.unique(np.linspace(0, count, _MOST_COLUMNS, endpoint=False).astype(int))
    means = np.add.reduceat(found.shares[:lines], starts, axis=1) / np.diff(starts, append=count)
    mesh = ax.pcolormesh(
        np.append(starts, count) - 0.5,
        np.arange(lines + 1) - 0.5,
        means,
        cmap=LinearSegmentedColormap.from_list("sapwood", [theme.ground, theme.accent]),
        vmin=0,
        vmax=float(means.max(initial=0)) or 1,
        rasterized=True,
    )
    name_lines(ax, [result.titles[bar] for bar in found.bars[:lines]], len(result.names))
    ticks = [
        int(tick) - 1 for tick in MaxNLocator(5, integer=True).tick_values(1, count) if 1 <= tick <= count
    ]
    ax.set_xticks(ticks, [f"{found.trees[tick] + 1:,}" for tick in ticks])
    ax.set_xlabel("Tree")
    if ax.bbox.width / ax.figure.dpi < _LEAST_INCHES:
        return
    bar = ax.figure.colorbar(mesh, ax=ax, aspect=30, pad=0.02, format=PercentFormatter(1, 0))
    bar.set_label("Share of the tree")
    bar.outline.set_visible(False)


def _trees_title(result: Importance) -> str:
    return ": ".join(filter(None, (f"{result.label} by tree", _shares_of(result).attribution.ensemble.title)))


def _draw_refit(refit: Refit, ax: "Axes", theme: Theme) -> None:
    columns = refit.columns()
    before, after = np.asarray(columns["before"]), np.asarray(columns["after"])
    shown = np.argsort(-np.fmax(before, after), kind="stable")[: lines_that_fit(ax, _MOST_BARS, 18)]
    lines = np.arange(len(shown))
    ax.barh(lines - 0.2, before[shown], 0.4, color=theme.muted, label="With every column")
    ax.barh(lines + 0.2, np.nan_to_num(after[shown]), 0.4, color=theme.bar, label="Without those left out")
    names = [columns["feature"][bar] + (" (left out)" if np.isnan(after[bar]) else "") for bar in shown]
    name_lines(ax, names, len(before))
    as_percent(ax, up=False)
    ax.set_xlabel(literal(f"{refit.before.label}, as a share of the total", 90))
    ax.legend(frameon=False, loc="lower right")


BY_TREE: PlotKind[Importance] = PlotKind(
    "trees",
    (Importance,),
    _draw_trees,
    _trees_title,
    lambda _: (
        "Columns are trees, and rows the leading features. A stronger shade is more of the tree's total."
    ),
    lambda result: result.attribution is not None and bool(result.names),
    lambda result: _shares_of(result).table(),
)
_BARS: PlotKind[Importance] = PlotKind(
    "bars", (Importance,), _draw_bars, lambda _: "Feature importance", lambda result: " ".join(result.notes)
)


def _by_column(kind: PlotKind[Importance]) -> PlotKind[Importance]:
    def title(result: Importance) -> str:
        return kind.title(result) + ("" if result.by_column is result else " (one-hot columns merged)")

    return replace(
        kind,
        draw=lambda result, ax, theme: kind.draw(result.by_column, ax, theme),
        title=title,
        caption=lambda result: kind.caption(result.by_column),
        table=lambda result: kind.table(result.by_column),
    )


KINDS: tuple[PlotKind[Importance] | PlotKind[Refit], ...] = (
    _by_column(_BARS),
    replace(_BARS, name="features"),
    _by_column(BY_TREE),
    PlotKind(
        "shares", (Refit,), _draw_refit, lambda _: "Importance after a refit", lambda refit: refit.summary
    ),
)
