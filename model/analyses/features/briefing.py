"""The page's findings for someone who may not see the rows: no category is named that few of them hold."""

from dataclasses import dataclass, replace

import numpy as np

from sapwood.model.analyses.drift import UnknownLabels
from sapwood.model.analyses.effects.comparison import Comparison
from sapwood.model.analyses.effects.dependence import Dependence
from sapwood.model.analyses.effects.effect import Effect
from sapwood.model.analyses.features.overview import Line, Overview
from sapwood.model.analyses.features.profile import common_labels, profile_of
from sapwood.model.analyses.features.shap_means import ShapMeans, shap_means
from sapwood.model.analyses.features.shift import Shift, may_name
from sapwood.model.analyses.features.splits import StrongSplit
from sapwood.model.common.errors import quoted
from sapwood.model.common.progress import Progress, part
from sapwood.model.tables.rows import Rows

LEAST_ROWS = 5
_MOST_CHAPTERS, _SPLITS = 10, 3


@dataclass(frozen=True)
class Chapter:
    line: Line
    splits: list[StrongSplit]
    partners: dict[str, float]
    shap: ShapMeans | None
    shift: Shift | None


@dataclass(frozen=True)
class Briefing:
    overview: Overview
    chapters: list[Chapter]  # on the leading columns
    comparison: Comparison | None
    notes: list[str]


def briefing_of(
    overview: Overview,
    comparison: Comparison | None,
    rows: Rows | None,
    training: Rows | None,
    progress: Progress,
) -> Briefing:
    notes = [*overview.notes, *(comparison.notes if comparison else ())]
    if rows and overview.dependence:
        overview = replace(overview, dependence=_without_rare(overview.dependence, rows))
    if rows and comparison:
        comparison = replace(
            comparison, dependences=tuple(_without_rare(d, rows) for d in comparison.dependences)
        )
    lines = [line for line in overview.lines[: overview.leading] if line.used][:_MOST_CHAPTERS]
    chapters = [
        _chapter(overview, line, rows, training, part(progress, k / len(lines), (k + 1) / len(lines)))
        for k, line in enumerate(lines)
    ]
    return Briefing(overview, chapters, comparison, list(dict.fromkeys(map(_without_labels, notes))))


def _chapter(
    overview: Overview, line: Line, rows: Rows | None, training: Rows | None, progress: Progress
) -> Chapter:
    named = common_labels(line.name, rows, LEAST_ROWS) if rows else frozenset()
    splits = [
        split for split in overview.shares.strongest_splits(line.name, _SPLITS) if may_name(split, named)
    ]
    if rows is None:
        return Chapter(line, splits, {}, None, None)
    output = line.effect.output if line.effect else None
    profile = profile_of(overview.shares, line.name, rows, training, progress, LEAST_ROWS, output)
    return Chapter(line, splits, profile.partners, shap_means(profile, LEAST_ROWS), profile.shift)


def _without_labels(note: str) -> str:
    if isinstance(note, UnknownLabels):
        return f"In {quoted(note.columns)}, some rows hold a label that the model does not list."
    return note


def _without_rare(dependence: Dependence, rows: Rows) -> Dependence:
    effects = {}
    for name, effect in dependence.effects.items():
        if not effect.is_categorical:
            effects[name] = effect
        elif name in rows.inputs.columns and (common := _common_part(effect, rows)):
            effects[name] = common
    return replace(dependence, effects=effects)


def _common_part(effect: Effect, rows: Rows) -> Effect | None:
    named = common_labels(effect.name, rows, LEAST_ROWS)
    kept = np.flatnonzero([label in named for label in effect.grid])
    dropped = len(effect.grid) - len(kept)
    if dropped and len(kept) < 2:
        return None
    return replace(
        effect,
        grid=effect.grid[kept],
        values=effect.values[kept],
        curves=effect.curves[:, kept],
        left_out=effect.left_out + dropped,
    )
