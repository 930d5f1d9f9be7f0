"""The Features page as a report for someone who was not there. It holds none of the user's rows."""

from collections.abc import Iterator
from dataclasses import replace

from sapwood.gui.plots.catalogue import plot_of
from sapwood.gui.plots.figure_picture import figure_picture
from sapwood.gui.plots.matrices import MOST_LINES, verdict_colour
from sapwood.gui.plots.report import Block, Entries, Figures, Heading, Report
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.theme import LIGHT
from sapwood.model.analyses.analysis import Result
from sapwood.model.analyses.audit.audit import Audit
from sapwood.model.analyses.audit.verdicts import VERDICTS
from sapwood.model.analyses.effects.comparison import ComparedColumn, Comparison
from sapwood.model.analyses.features.briefing import LEAST_ROWS, Briefing, Chapter
from sapwood.model.analyses.features.overview import Line, Overview
from sapwood.model.analyses.importance.groups import STRONG
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.analyses.scoring.score import METRIC_TITLES, metric_text
from sapwood.model.common.numerals import counted, percent, rough

_PARTNERS, _COMPARED_CURVES = 3, 5
_SMALL = 230  # pixels of height, so that a column's three plots share a page


def _picture(result: Result, kind: str, height: float = _SMALL) -> Picture:
    return replace(figure_picture(plot_of(result, kind)), body_height=height)


def standing(column: ComparedColumn, side: int) -> tuple[str, str]:
    """A column's rank and verdict in one of two models."""
    rank = column.ranks[side]
    return "–" if rank is None else f"{rank:,}", column.labels[side]


def _words_on(line: Line) -> str:
    direction = [line.effect.sentence] if line.effect and line.used else []
    return " ".join([*direction, line.finding.reason if line.finding else ""]).strip()


def _chapter(chapter: Chapter, overview: Overview) -> Iterator[Block]:
    line = chapter.line
    yield Heading(f"{line.name}: {line.label}" if line.label else line.name, keep=450 if line.effect else 60)
    if chapter.partners:
        partners = list(chapter.partners.items())[:_PARTNERS]
        yield f"Acts together with {', '.join(f'{name} ({rough(value)})' for name, value in partners)}."
    if chapter.splits:
        splits = (
            f"{each.words()} (tree {each.tree + 1:,}, adds {percent(each.share)})" for each in chapter.splits
        )
        yield f"Its strongest splits: {'; '.join(splits)}."
    if line.effect and overview.dependence:
        yield _picture(overview.dependence.focused(line.name), "effect").worded("", None)
    if chapter.shap:
        yield _picture(chapter.shap, "means").worded("", None)
    if chapter.shift and chapter.shift.labels:
        yield _picture(chapter.shift, "training").worded("", None)


def _comparison(comparison: Comparison) -> Iterator[Block]:
    titles, keys = comparison.titles, list(comparison.scores[0].metrics)
    yield Heading(f"{titles[0]} against {titles[1]}")
    yield f"{comparison.sentence} Both are scored on the same {counted(comparison.rows, 'row')}."
    scores = [
        [title, *(metric_text(key, score.metrics[key]) for key in keys)]
        for title, score in zip(titles, comparison.scores, strict=True)
    ]
    yield Figures(["Model", *(METRIC_TITLES[key] for key in keys)], scores)
    columns = comparison.features[:MOST_LINES]
    header = ["Feature", *(f"{word} in {title}" for title in titles for word in ("Rank", "Verdict"))]
    yield Figures(header, [[column.name, *standing(column, 0), *standing(column, 1)] for column in columns])
    yield _picture(comparison, "ranks", 400)
    for column in columns[:_COMPARED_CURVES]:
        if any(comparison.effects_of(column.name)):
            yield _picture(comparison.focused(column.name), "effect")
    yield _picture(comparison, "disagreements", 360)


def _related(audit: Audit) -> Iterator[Block]:
    if (count := len(audit.associations.names)) > 1:
        height = min(640, 60 + 24 * count)
        yield _picture(replace(audit.associations, groups=audit.groups), "related", height)
    yield from audit.group_sentences


def _method(overview: Overview) -> Iterator[Block]:
    audit = overview.audit
    yield Heading("Method")
    for each in audit.measures if audit else (overview.shares.importance, overview.shap):
        if each:
            yield f"{each.label}. {METHODS[each.method].measures} {' '.join(each.notes)}"
    if overview.dependence:
        yield (
            "An effect is the mean prediction when all rows are given one value in a column. "
            "Columns that act together are ranked by their mean |SHAP interaction|. "
            f"Categories that fewer than {LEAST_ROWS} rows hold are not named."
        )
    if audit:
        yield (
            "Intervals come from the rows' own differences in loss, "
            "so they allow for the size of the sample. Unless they were set by hand, "
            f"groups are columns with a mean association of at least {STRONG}. The seed is {audit.seed}."
        )
        for verdict, meaning in VERDICTS.items():
            yield f"{verdict.replace('_', ' ').capitalize()}: {meaning}"
    yield "All of this describes what the model uses. It does not show what causes the outcome."


def audit_report(briefing: Briefing) -> Report:
    overview, audit = briefing.overview, briefing.overview.audit
    score = f" Held-out {audit.score}, on {counted(audit.rows, 'row')}." if audit else ""
    blocks: list[Block] = [f"{overview.sentence}.{score}", *briefing.notes]
    blocks.append(_picture(overview, "measures", 30 + 22 * min(MOST_LINES, len(overview.lines))))
    if audit or overview.dependence:
        entries = [(e.name, e.label, verdict_colour(e.verdict, LIGHT), _words_on(e)) for e in overview.lines]
        blocks += [Heading("Verdicts and directions" if audit else "Directions"), Entries(entries)]
    for chapter in briefing.chapters:
        blocks += _chapter(chapter, overview)
    if audit:
        blocks += _related(audit)
    if briefing.comparison:
        blocks += _comparison(briefing.comparison)
    title = overview.shares.ensemble.title
    return Report(f"Feature audit: {title}" if title else "Feature audit", [*blocks, *_method(overview)])
