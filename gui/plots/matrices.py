"""The audit's pictures: how columns go together, and the measures side by side."""

from functools import partial

import numpy as np

from sapwood.gui.widgets.drawing.axis import TICKS, Axis
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import SMALL, SMALL_BOLD, elide, width_of
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix
from sapwood.model.analyses.audit.audit import Audit
from sapwood.model.analyses.audit.verdicts import Verdict
from sapwood.model.analyses.importance.groups import Associations, Groups
from sapwood.model.common.numerals import brief, percent

_MOST_COLUMNS, _MOST_FINDINGS, _ROW = 40, 30, 22


def verdict_colour(verdict: Verdict, theme: Theme) -> str:
    masked = mix(class_colour(0), theme.text, 0.25)
    return {
        "suspect": mix(class_colour(2), theme.text, 0.3),
        "untested": mix(class_colour(1), theme.text, 0.35),
        "matters": theme.accent,
        "masked": masked,
        "inflated": theme.warning,
        "no_evidence": theme.muted,
    }[verdict]


def groups_picture(related: Associations, groups: Groups) -> Picture:
    group_of = {name: number for number, members in enumerate(groups) for name in members}
    closeness = (related.strength - np.eye(len(related.names))).max(axis=1)
    order = related.order.tolist()
    first = {
        group_of[related.names[k]]: place
        for place, k in reversed(list(enumerate(order)))
        if related.names[k] in group_of
    }
    place_of = {k: first.get(group_of.get(related.names[k], -1), place) for place, k in enumerate(order)}
    leading = sorted(order, key=lambda k: (related.names[k] not in group_of, -closeness[k]))[:_MOST_COLUMNS]
    shown = sorted(leading, key=lambda k: (place_of[k], k))

    def draw(surface: Surface, width: float, height: float, theme: Theme) -> None:
        left = round(min(width * 0.4, max(width_of(related.names[k][:80], SMALL) for k in shown) * 1.1)) + 36
        cell = min(44, (width - left - 4) / len(shown), (height - 20) / len(shown))
        style = SMALL if cell >= 13 else SMALL._replace(size=max(6, int(cell)))
        for row, k in enumerate(shown):
            surface.text(
                left - 26,
                18 + (row + 0.5) * cell,
                elide(related.names[k], style, left - 28),
                style,
                theme.text,
                "end",
            )
            surface.text(left - 6, 18 + (row + 0.5) * cell, str(row + 1), style, theme.muted, "end")
            if cell >= 16 or row % 5 == 4:
                surface.text(left + (row + 0.5) * cell, 8, str(row + 1), TICKS, theme.muted, "middle")
            for place, strength in enumerate(related.strength[k, shown].tolist()):
                x, y = left + place * cell, 18 + row * cell
                surface.box(x, y, cell - 1, cell - 1, mix(theme.ground, theme.accent, round(strength, 1)))
                if cell >= 32 and place != row and strength >= 0.1:
                    surface.text(
                        x + cell / 2,
                        y + cell / 2,
                        f"{strength:.2f}",
                        TICKS,
                        theme.panel if strength > 0.6 else theme.text,
                        "middle",
                    )
        for number in range(len(groups)):
            if rows := [row for row, k in enumerate(shown) if group_of.get(related.names[k]) == number]:
                surface.box(
                    left + rows[0] * cell - 1,
                    17 + rows[0] * cell,
                    len(rows) * cell + 1,
                    len(rows) * cell + 1,
                    "",
                    2,
                    class_colour(1),
                    2.5,
                )

    def table() -> list[list[object]]:
        return [
            ["column", *related.names],
            *([name, *row] for name, row in zip(related.names, related.strength.tolist(), strict=True)),
        ]

    caption = (
        f"How closely each pair of columns goes together, from 0 to 1, on {related.rows:,} rows: "
        "Spearman's |ρ| for numbers, Cramér's V for categories, and η between the two. Outlines are groups."
    )
    if len(shown) < len(order):
        caption += f" The {len(shown)} most related of {len(order):,} columns are shown."
    return Picture("Related columns", caption, draw, 720, min(520, 44 * len(shown)) + 22, table)


def _draw_measures(audit: Audit, surface: Surface, width: float, height: float, theme: Theme) -> None:
    findings = audit.features[: max(1, min(_MOST_FINDINGS, int(height // _ROW) - 1))]
    panels = {
        "Training share": [(f.training_share, percent(f.training_share)) for f in findings],
        "Permutation": [(f.permutation, brief(f.permutation)) for f in findings],
        "Held-out MDI": [
            (f.heldout_mdi, brief(f.heldout_mdi)) for f in findings if f.heldout_mdi is not None
        ],
        "Mean |SHAP|": [(f.shap, brief(f.shap)) for f in findings if f.shap is not None],
    }
    panels = {title: values for title, values in panels.items() if values}
    left = round(min(width * 0.25, max(width_of(f.name[:80], SMALL) for f in findings) * 1.1)) + 12
    step = (width - left - 84) / len(panels)
    for row, finding in enumerate(findings, 1):
        surface.text(
            left - 10, (row + 0.5) * _ROW, elide(finding.name, SMALL, left - 11), SMALL, theme.text, "end"
        )
        surface.text(
            width - 80,
            (row + 0.5) * _ROW,
            finding.label,
            SMALL_BOLD,
            verdict_colour(finding.verdict, theme),
        )
    for place, (title, values) in enumerate(panels.items()):
        whiskers = [(f.low, f.high) for f in findings] if title == "Permutation" else []
        ends = [0, *(value for value, _ in values), *(end for pair in whiskers for end in pair)]
        axis = Axis(min(ends), max(ends), left + place * step, left + (place + 1) * step - 70)
        surface.text(axis.start, _ROW / 2, title, SMALL_BOLD, theme.text)
        surface.box(axis(0.0) - 0.5, _ROW, 1, len(findings) * _ROW, theme.line)
        for row, (value, words) in enumerate(values, 1):
            y = (row + 0.5) * _ROW
            low, high = sorted((axis(0.0), axis(value)))
            surface.box(
                low,
                y - 7,
                high - low,
                14,
                mix(verdict_colour(findings[row - 1].verdict, theme), theme.panel, 0.45),
            )
            if whiskers:
                high = max(high, axis(whiskers[row - 1][1]))
                surface.lines([(axis(whiskers[row - 1][0]), y, axis(whiskers[row - 1][1]), y)], theme.text)
            surface.text(high + 5, y, words, TICKS, theme.muted)


def measures_picture(audit: Audit) -> Picture:
    def table() -> list[list[object]]:
        rows = audit.as_json()["features"]
        return [list(rows[0]), *(list(row.values()) for row in rows)]

    shown = min(_MOST_FINDINGS, len(audit.features))
    caption = (
        f"Training share: {audit.measures[0].label}. {audit.measures[1].label}, with 95% intervals. "
        f"{audit.measures[1].notes[0]}"
    )
    if shown < len(audit.features):
        caption += f" The {shown} columns with the largest training share are shown."
    return Picture(
        "The measures side by side",
        caption,
        partial(_draw_measures, audit),
        880,
        (shown + 1) * _ROW + 2,
        table,
    )
