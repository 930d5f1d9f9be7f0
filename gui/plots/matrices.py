"""The audit's plots: the measures side by side, and how columns go together."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sapwood.gui.plots.plot import PlotKind, Table, literal
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix
from sapwood.model.analyses.audit.audit import Audit
from sapwood.model.analyses.audit.verdicts import Verdict
from sapwood.model.analyses.features.overview import Line, Overview
from sapwood.model.analyses.importance.groups import Associations
from sapwood.model.common.numerals import percent, rough

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LINES = 30
_MOST_COLUMNS, _MOST_NUMBERED = 40, 12
_BAR_ROOM = 0.58  # of a measure's panel; the rest is for its numbers


def verdict_colour(verdict: Verdict | None, theme: Theme) -> str:
    return {
        "suspect": mix(class_colour(2), theme.text, 0.3),
        "untested": mix(class_colour(1), theme.text, 0.35),
        "matters": theme.accent,
        "masked": mix(class_colour(0), theme.text, 0.25),
        "inflated": theme.warning,
        "no_evidence": theme.muted,
        None: theme.accent,
    }[verdict]


def bar_colour(verdict: Verdict | None, theme: Theme) -> str:
    return theme.bar if verdict in ("matters", None) else mix(theme.muted, theme.panel, 0.55)


class Measure(NamedTuple):
    """One measure of some lines, as the page and the plot both show it."""

    title: str
    values: Sequence[float]
    texts: Sequence[str]
    intervals: Sequence[tuple[float, float]] = ()

    @property
    def span(self) -> tuple[float, float]:
        """Its lowest end, and from there to the highest."""
        ends = [0, *self.values, *(end for pair in self.intervals for end in pair)]
        return min(ends), (max(ends) - min(ends)) or 1


def _aligned(values: Sequence[float]) -> list[str]:
    """With the decimals that give the largest three digits."""
    largest = max(map(abs, values))
    if not 1e-5 <= largest < 1e7:
        return list(map(rough, values))
    places = max(0, 2 - int(np.floor(np.log10(largest))))
    return [f"{round(value, places) + 0.0:,.{places}f}".replace("-", "−") for value in values]


def measures_of(lines: Sequence[Line]) -> list[Measure]:
    shares = [line.training_share for line in lines]
    measures = [Measure("Training share", shares, [percent(share, 0) for share in shares])]
    if findings := [line.finding for line in lines if line.finding]:
        values, intervals = (
            [each.permutation for each in findings],
            [(each.low, each.high) for each in findings],
        )
        measures.append(Measure("Permutation", values, _aligned(values), intervals))
    if values := [line.shap for line in lines if line.shap is not None]:
        measures.append(Measure("Mean |SHAP|", values, _aligned(values)))
    return measures


def _lines(result: Audit | Overview) -> Sequence[Line]:
    return result.lines if isinstance(result, Overview) else list(map(Line.of, result.features))


def _draw_measures(result: Audit | Overview, ax: "Axes", theme: Theme) -> None:
    lines = _lines(result)[:MOST_LINES]
    measures, places = measures_of(lines), np.arange(len(lines))
    if held := [each for line in lines if line.finding and (each := line.finding.heldout_mdi) is not None]:
        measures.append(Measure("Held-out MDI", held, _aligned(held)))
    colours = [bar_colour(line.verdict, theme) for line in lines]
    zeros = []
    for panel, measure in enumerate(measures):
        lowest, span = measure.span
        scale = _BAR_ROOM / span
        zeros.append(panel - lowest * scale)
        widths = np.multiply(measure.values, scale)
        ax.barh(places, widths, 0.62, zeros[-1], color=colours)
        ends = zeros[-1] + widths.clip(0)
        if measure.intervals:
            low, high = zeros[-1] + np.transpose(measure.intervals) * scale
            ax.hlines(places, low, high, color=theme.text, linewidth=0.9)
            ends = np.maximum(ends, high)
        for place, (end, text) in enumerate(zip(ends, measure.texts, strict=True)):
            ax.text(end + 0.03, place, text, va="center", size=8, color=theme.muted)
    for place, line in enumerate(lines):
        colour = verdict_colour(line.verdict, theme)
        ax.text(-0.72, place, line.label, va="center", size=9, weight="bold", color=colour)
    ax.set_xticks(zeros, [measure.title for measure in measures], ha="left")
    ax.tick_params(bottom=False, labelbottom=False, labeltop=True)
    for title in ax.get_xticklabels():
        title.set_horizontalalignment("left")
    ax.set_yticks(places, [literal(line.name, 30) for line in lines])
    ax.set(
        xlim=(-0.75 if any(line.label for line in lines) else 0, len(measures)), ylim=(len(lines) - 0.4, -0.6)
    )


def _measures_caption(result: Audit | Overview) -> str:
    audit = result.audit if isinstance(result, Overview) else result
    training = result.shares.importance if isinstance(result, Overview) else result.measures[0]
    caption = f"Training share: {training.label}."
    if audit:
        caption += f" {audit.measures[1].label}, with 95% intervals. {audit.measures[1].notes[0]}"
    if (count := len(_lines(result))) > MOST_LINES:
        caption += f" The first {MOST_LINES} of {count:,} columns are shown."
    return caption


def _most_related(related: Associations) -> tuple[list[int], dict[int, int]]:
    """The columns to show, with each group's side by side, and the group of each that has one."""
    numbers = {name: number for number, members in enumerate(related.groups) for name in members}
    group_of = {k: numbers[name] for k, name in enumerate(related.names) if name in numbers}
    closeness = [np.delete(row, k).max(initial=0) for k, row in enumerate(related.strength)]
    order = related.order.tolist()
    first = {group_of[k]: place for place, k in reversed(list(enumerate(order))) if k in group_of}
    place_of = {k: first.get(group_of.get(k, -1), place) for place, k in enumerate(order)}
    leading = sorted(order, key=lambda k: (k not in group_of, -closeness[k]))[:_MOST_COLUMNS]
    return sorted(leading, key=lambda k: (place_of[k], k)), group_of


def _draw_related(related: Associations, ax: "Axes", theme: Theme) -> None:
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.patches import Rectangle

    shown, group_of = _most_related(related)
    strength, edges = related.strength[np.ix_(shown, shown)], np.arange(len(shown) + 1) - 0.5
    shades = LinearSegmentedColormap.from_list("strength", [theme.ground, theme.accent])
    ax.pcolormesh(edges, edges, strength, cmap=shades, vmin=0, vmax=1, edgecolors=theme.panel, linewidth=0.5)
    for row, place in np.argwhere(strength >= 0.1).tolist() if len(shown) <= _MOST_NUMBERED else ():
        if row != place:
            ink = theme.panel if strength[row, place] > 0.6 else theme.text
            ax.text(place, row, f"{strength[row, place]:.2f}", ha="center", va="center", size=8, color=ink)
    for number in set(group_of.values()):
        if rows := [row for row, k in enumerate(shown) if group_of.get(k) == number]:
            corner = (rows[0] - 0.5, rows[0] - 0.5)
            ax.add_patch(
                Rectangle(corner, len(rows), len(rows), fill=False, ec=class_colour(1), lw=2, clip_on=False)
            )
    names = [f"{literal(related.names[k], 30)}  {row + 1}" for row, k in enumerate(shown)]
    ax.set_yticks(range(len(shown)), names)
    ax.set_xticks(range(len(shown)), [str(row + 1) for row in range(len(shown))])
    ax.invert_yaxis()


def _related_caption(related: Associations) -> str:
    caption = (
        f"How closely each pair of columns goes together, from 0 (faint) to 1, on {related.rows:,} rows: "
        "Spearman's |ρ| for numbers, Cramér's V for categories, and η between the two. Outlines are groups."
    )
    if len(related.names) > _MOST_COLUMNS:
        caption += f" The {_MOST_COLUMNS} most related of {len(related.names):,} columns are shown."
    return caption


def _related_table(related: Associations) -> Table:
    lines = zip(related.names, related.strength.tolist(), strict=True)
    return [["column", *related.names], *([name, *row] for name, row in lines)]


MEASURES: PlotKind[Any] = PlotKind(
    "measures", (Audit, Overview), _draw_measures, lambda _: "The measures side by side", _measures_caption
)
RELATED = PlotKind(
    "related",
    (Associations,),
    _draw_related,
    lambda _: "Related columns",
    _related_caption,
    table=_related_table,
)
KINDS: tuple[PlotKind[Any], ...] = (MEASURES, RELATED)
