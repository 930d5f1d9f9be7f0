"""Two models side by side on the same rows."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sapwood.model.analyses.analysis import Analysis, Columns, Needs, Result, output_named
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.audit import Audit, FeatureAudit
from sapwood.model.analyses.audit.verdicts import Finding, Verdict
from sapwood.model.analyses.drift import ManyUnknownLabels
from sapwood.model.analyses.effects.dependence import Dependence, PartialDependence, quick_dependence_rows
from sapwood.model.analyses.effects.disagreements import Disagreements, disagreements_of
from sapwood.model.analyses.effects.effect import Effect
from sapwood.model.analyses.effects.naming import one_of
from sapwood.model.analyses.scoring.score import METRIC_TITLES, Score, Scoring, metric_text
from sapwood.model.common.arrays import Ints
from sapwood.model.common.errors import SapwoodError, UnknownClasses, quoted
from sapwood.model.common.labels import match_labels
from sapwood.model.common.notices import Caution, cautions
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress, part
from sapwood.model.tables.inputs import match_names
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble


@dataclass(frozen=True, eq=False)
class Side(Result):
    """One of the two models, with the rows that it may be scored on."""

    ensemble: Ensemble
    rows: Rows
    notes: tuple[str, ...] = ()

    def columns(self) -> Columns:
        return {"position": self.rows.index}


@dataclass(frozen=True)
class FindSide(Analysis[Side]):
    name = "A comparison"
    needs = Needs.HELD_OUT_ROWS

    @classmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        return Scoring.why_not(ensemble) or FeatureAudit.why_not(ensemble)

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Side:
        assert rows
        return Side(ensemble, rows)


@dataclass(frozen=True)
class ComparedColumn:
    """Each pair has the first model's and then the other's, or None where a model lacks the column."""

    name: str
    ranks: tuple[int | None, ...]  # by permutation importance, from 1
    verdicts: tuple[Verdict | None, ...]
    importances: tuple[float | None, ...]
    labels: tuple[str, ...]  # the verdicts as they are shown


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Two models on the same rows. Every pair has the first model's, and then the other's.

    Attributes
    ----------
    titles : pair of str
    scores : pair of Score
    features : tuple of ComparedColumn
        Each input column of either model, with its `ranks`, `verdicts` and permutation `importances`.
    dependences : pair of Dependence
        `effects_of(name)` gives one column's two curves.
    disagreements : Disagreements
        The 100 rows whose predictions are furthest apart.
    """

    titles: tuple[str, ...]
    rows: int
    scores: tuple[Score, ...]
    features: tuple[ComparedColumn, ...]
    dependences: tuple[Dependence, ...]
    disagreements: Disagreements
    notes: tuple[str, ...] = ()

    def headline(self) -> str:
        return f"Two models on {counted(self.rows, 'row')}. {self.sentence.removesuffix('.')}"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.features)

    @property
    def sentence(self) -> str:
        key = next(key for key in ("auc", "r2", "brier") if key in self.scores[0].metrics)
        first, second = (metric_text(key, score.metrics[key]) for score in self.scores)
        return f"{METRIC_TITLES[key]} is {first} for {self.titles[0]} and {second} for {self.titles[1]}."

    def effects_of(self, name: str) -> tuple[Effect | None, ...]:
        """A column's effect in each model, both speaking of the same class."""
        found = [each.effects.get(match_names([name], each.names).get(name, "")) for each in self.dependences]
        first, second = found
        if first and second:
            output = int(self.disagreements.other_outputs[first.output])
            return first, replace(second, output=output, subjects=[first.subject] * len(second.subjects))
        return first, second

    def focused(self, column: str | None = None, output: int | str | None = None) -> "Comparison":
        """The comparison of one of its columns, or with effects that speak of one class or target."""
        features = self.features
        if column is not None:
            features = (features[self.names.index(one_of(column, self.names))],)
        first, second = self.dependences
        if output is not None:
            position = output_named(first.outputs, output)
            first = first.focused(output=position)
            second = second.focused(output=int(self.disagreements.other_outputs[position]))
        return replace(self, features=features, dependences=(first, second))

    def columns(self) -> Columns:
        """One row for each column."""
        columns: Columns = {"feature": self.names}
        for title, pairs in (
            ("rank", [column.ranks for column in self.features]),
            ("verdict", [column.verdicts for column in self.features]),
            ("permutation", [column.importances for column in self.features]),
        ):
            columns |= {title: [pair[0] for pair in pairs], f"other_{title}": [pair[1] for pair in pairs]}
        return columns

    def as_json(self) -> dict[str, Any]:
        return {
            "titles": list(self.titles),
            "rows": self.rows,
            "scores": [score.as_json()["metrics"] for score in self.scores],
            "features": list(map(asdict, self.features)),
            "effects": [dependence.as_json() for dependence in self.dependences],
            "disagreements": self.disagreements.as_json(),
            "notes": list(self.notes),
        }


class Options(NamedTuple):
    titles: tuple[str, str]
    points: int
    quick: bool
    surely_held_out: bool
    targets: tuple[str, ...]


def other_outputs(first: Ensemble, second: Ensemble) -> Ints:
    """Where each of the first model's classes or targets stands among the second's."""
    if bool(first.classes) != bool(second.classes) or first.targets != second.targets:
        raise SapwoodError("Both models must predict the same thing: classes, or as many numbers.")
    if not first.classes:
        return np.arange(first.outputs)
    ours, theirs = ((each.origin and each.origin.class_labels) or each.classes for each in (first, second))
    places = match_labels(ours, theirs, any_case=True)
    if sorted(places.tolist()) != list(range(len(theirs))):
        raise UnknownClasses(
            f"One model's classes are {quoted(ours)} and the other's {quoted(theirs)}. "
            "If they mean the same, give the classes their names."
        )
    return places


def comparison_of(first: Side, second: Side, options: Options, progress: Progress) -> Comparison:
    """The rows of both sides must come from one table."""
    outputs, event = other_outputs(first.ensemble, second.ensemble), first.ensemble.event_class
    if event is not None and second.ensemble.event_class != outputs[event]:
        second = replace(second, ensemble=replace(second.ensemble, chosen_event=int(outputs[event])))
    shared, *places = np.intersect1d(first.rows.index, second.rows.index, return_indices=True)
    if not len(shared):
        raise SapwoodError("Every one of these rows trained one of the two models. Give fresh rows.")
    notes: list[str] = []
    if len(shared) < max(len(first.rows), len(second.rows)):
        notes.append(Caution(f"Only the {len(shared):,} rows that trained neither model are compared."))
    sides = [
        replace(side, rows=side.rows.take(own)) for side, own in zip((first, second), places, strict=True)
    ]
    most = (
        min(quick_dependence_rows(side.ensemble, options.points) for side in sides)
        if options.quick
        else len(shared)
    )
    notes += sides[0].rows.sample(most).notes_as_sample_of(sides[0].rows)

    scores, audits, trusted, dependences = [], [], [], []
    for position, (side, title) in enumerate(zip(sides, options.titles, strict=True)):
        ensemble, rows, stage = side.ensemble, side.rows, part(progress, position / 2, (position + 1) / 2)
        dependences.append(
            PartialDependence(points=options.points, targets=options.targets).run(
                ensemble, rows.sample(most), part(stage, 0, 0.2)
            )
        )
        scores.append(Scoring(title).run(ensemble, rows, part(stage, 0.2, 0.25)))
        audits.append(FeatureAudit(surely_held_out=True).run(ensemble, rows, part(stage, 0.25, 1)))
        trusted.append(options.surely_held_out or not leakage.warnings(ensemble, rows))
        doubts = dict.fromkeys(
            cautions((*ensemble.notices, *side.notes, *scores[-1].notes, *audits[-1].notes))
        )
        notes += [_of_model(title, doubt) for doubt in doubts]
        if not trusted[-1]:
            notes.append(Caution(f"{title} gets no verdicts, since these rows seem to have trained it."))
    apart = disagreements_of(
        [side.ensemble for side in sides],
        [side.rows for side in sides],
        outputs,
        options.titles,
        options.targets,
    )
    columns = _compared_columns(audits, trusted)
    return Comparison(
        options.titles, len(shared), tuple(scores), columns, tuple(dependences), apart, tuple(notes)
    )


def _of_model(title: str, doubt: Caution) -> Caution:
    """A report must still know the notices that quote the user's labels."""
    kind = ManyUnknownLabels if isinstance(doubt, ManyUnknownLabels) else Caution
    return kind(f"{title}: {doubt}", doubt.columns)


def _label(finding: Finding | None, is_trusted: bool) -> str:
    if finding is None:
        return "not taken"
    return finding.label if is_trusted else ""


def _compared_columns(audits: list[Audit], trusted: list[bool]) -> tuple[ComparedColumn, ...]:
    first, second = ({finding.name: finding for finding in audit.features} for audit in audits)
    same = {name: name for name in second if name in first}
    same |= match_names(
        [name for name in second if name not in same], [name for name in first if name not in same]
    )
    second = {same.get(name, name): finding for name, finding in second.items()}
    falling = [np.sort([-finding.permutation for finding in audit.features]) for audit in audits]
    columns = []
    for name in first | second:
        findings = (first.get(name), second.get(name))
        ranks = tuple(
            int(np.searchsorted(order, -finding.permutation)) + 1 if finding else None
            for finding, order in zip(findings, falling, strict=True)
        )
        verdicts = tuple(
            finding.verdict if finding and is_trusted else None
            for finding, is_trusted in zip(findings, trusted, strict=True)
        )
        importances = tuple(finding.permutation if finding else None for finding in findings)
        labels = tuple(map(_label, findings, trusted))
        columns.append(ComparedColumn(name, ranks, verdicts, importances, labels))
    return tuple(sorted(columns, key=lambda column: sorted(rank or np.inf for rank in column.ranks)))
