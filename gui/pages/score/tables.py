"""The columns of the page's two tables: the scores, and the segments."""

from collections.abc import Callable
from functools import cache

import numpy as np

from sapwood.gui.widgets.drawing.text import BODY, width_of
from sapwood.gui.widgets.grid import GridColumn
from sapwood.model.analyses.scoring.score import METRIC_TITLES, Scores, metric_text
from sapwood.model.analyses.scoring.segments import SegmentFigures, Segments
from sapwood.model.common.arrays import Array
from sapwood.model.common.numerals import amount, brief, percent
from sapwood.model.tables.dataset import Dataset

NAME_COLUMN = 1
_WIDEST = 150


def _width(*texts: str) -> int:
    return min(_WIDEST, round(max(width_of(text, BODY) for text in texts)) + 20)


def _text_column(title: str, texts: list[str], numeric: bool = True) -> GridColumn:
    return GridColumn(title, texts.__getitem__, _width(title, *texts), numeric)


def score_columns(dataset: Dataset, scores: Scores | None, segments: Segments | None) -> list[GridColumn]:
    """A line for each table."""
    tables = dataset.named
    columns = [
        GridColumn("Table", list(tables).__getitem__),
        _text_column("Rows", [f"{len(each.scored or each.rows):,}" for each in tables.values()]),
    ]
    found = {each.name: each.metrics for each in scores.tables} if scores else {}
    for key in next(iter(found.values()), ()):
        texts = [metric_text(key, found[name][key]) if name in found else "–" for name in tables]
        columns.append(_text_column(METRIC_TITLES[key], texts))
    if segments and segments.psi:
        words = {name: f"{index:.3f} {segments.stability[name]}" for name, index in segments.psi.items()}
        columns.append(_text_column("PSI", [words.get(name, "–") for name in tables]))
    return columns


def _figures(title: str, values: Array, words: Callable[[float], str]) -> GridColumn:
    def text(leaf: int) -> str:
        return "–" if np.isnan(values[leaf]) else words(float(values[leaf]))

    width = _width(title, text(int(np.nan_to_num(values).argmax())), "00.0%") + 8
    return GridColumn(title, text, width, numeric=True, keys=lambda: np.nan_to_num(values, nan=-np.inf))


def _rate_column(figures: SegmentFigures, table: str = "") -> list[GridColumn]:
    if figures.rate is None:
        return []
    title, words = ("Mean", brief) if figures.events is None else ("Rate", percent)
    return [_figures(f"{title}, {table}" if table else title, figures.rate, words)]


def segment_columns(segments: Segments, table: str) -> list[GridColumn]:
    """Every figure of one table, and the share and the rate in each of the others."""
    own = segments.tables[table]
    columns = [
        GridColumn("Leaf", lambda leaf: str(leaf + 1), 48, keys=lambda: np.arange(len(segments))),
        GridColumn("Name", segments.name, 150),
        GridColumn("Rule", cache(segments.rule)),
        _figures("Rows", own.rows, amount),
        _figures("Share", own.share, percent),
    ]
    if own.events is not None:
        columns.append(_figures("Events", own.events, amount))
    columns += _rate_column(own)
    if own.lift is not None:
        columns.append(_figures("Lift", own.lift, "{:.2f}×".format))
    for name, each in segments.tables.items():
        if name != table:
            columns += [_figures(f"Share, {name}", each.share, percent), *_rate_column(each, name)]
    return columns
