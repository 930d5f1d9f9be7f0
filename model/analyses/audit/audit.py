"""The measures side by side, and a verdict for each input column."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from sapwood.model.analyses.analysis import Analysis, Columns, Needs, Result
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.evidence import Estimate, Evidence
from sapwood.model.analyses.audit.verdicts import ColumnVerdict, Finding
from sapwood.model.analyses.importance.attribution import Options, attribute
from sapwood.model.analyses.importance.groups import Associations, Groups, associations, group_name
from sapwood.model.analyses.importance.measures import HeldOutMdi, MeanShap, Permutation
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.analyses.importance.permutation import REPEATS
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.scores import calibrated_metric, headline_name, metric_named, score
from sapwood.model.common.errors import NotHeldOut
from sapwood.model.common.notices import Caution
from sapwood.model.common.numerals import counted, figure, rough
from sapwood.model.common.progress import Progress, part
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble


@dataclass(frozen=True, eq=False)
class Audit(Result):
    """A verdict for each input column.

    Attributes
    ----------
    features : tuple of Finding
        Each has a `name`, a `verdict`, the `reason` for it, and the measures behind it.
    groups : tuple of tuple of str
        Related columns, which were also shuffled together.
    notes : tuple of str
        What to know about the rows, and any reason to doubt the verdicts.
    """

    title: str
    features: tuple[Finding, ...]  # largest training share first
    groups: Groups
    measures: tuple[Importance, ...]  # training importance, permutation, then those that the model also has
    grouped: Importance | None
    associations: Associations
    rows: int
    seed: int
    metric: str
    score: str
    notes: tuple[str, ...]

    @property
    def group_sentences(self) -> list[str]:
        """The groups that matter most first."""
        grouped = self.grouped
        if grouped is None or grouped.low is None:
            return []
        sentences = []
        for group in grouped.ranking:
            effect = "has no clear effect"
            if grouped.low[group] > 0:
                effect = f"worsens the loss by {rough(grouped.values[group])}"
            sentences.append(f"Shuffling {grouped.names[group]} together {effect}.")
        return sentences

    @property
    def names(self) -> tuple[str, ...]:
        """The input columns."""
        return tuple(finding.name for finding in self.features)

    def headline(self) -> str:
        return f"{counted(len(self.features), 'column')} on {counted(self.rows, 'row')}, with {self.score}"

    def shown_columns(self) -> Columns:
        columns = self.columns()
        return {name: columns[name] for name in ("name", "verdict", "permutation", "low", "high", "reason")}

    def columns(self) -> Columns:
        return {
            each.name: [getattr(finding, each.name) for finding in self.features] for each in fields(Finding)
        }

    def as_json(self) -> dict[str, Any]:
        facts = {"rows": self.rows, "seed": self.seed, "metric": self.metric, "notes": list(self.notes)}
        return {"features": list(map(asdict, self.features)), "groups": list(map(list, self.groups)), **facts}


@dataclass(frozen=True)
class FeatureAudit(Analysis[Audit]):
    name = "The audit"
    needs = Needs.HELD_OUT_ROWS
    repeats: int = REPEATS
    seed: int = 0
    metric: str | None = None
    surely_held_out: bool = False

    @classmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        return Permutation.why_not(ensemble)

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Audit:
        assert rows
        judged_by = calibrated_metric(ensemble)
        metric = metric_named(ensemble, self.metric or judged_by.key)
        if not self.surely_held_out and (suspicions := leakage.warnings(ensemble, rows)):
            raise NotHeldOut(suspicions[0])
        shuffling = Permutation(self.repeats, self.seed, judged_by.key)
        permutation = shown = shuffling.run(ensemble, rows, part(progress, 0, 0.3))
        if metric is not judged_by:
            shown = replace(shuffling, metric=metric.key).run(ensemble, rows, part(progress, 0.3, 0.35))
        related = associations(ensemble, rows, part(progress, 0.35, 0.45))
        groups = related.groups if ensemble.groups is None else ensemble.groups
        grouped = None
        if groups:
            together = replace(shuffling, groups={group_name(members): members for members in groups})
            grouped = together.run(ensemble, rows, part(progress, 0.45, 0.6))

        by_input = bool(ensemble.inputs)
        training = attribute(ensemble, default_method(ensemble), Options(merge_one_hot=by_input))
        others = {
            measure.method.key: measure.run(ensemble, rows, stage)
            for measure, stage in (
                (HeldOutMdi(merge_one_hot=by_input), part(progress, 0.6, 0.75)),
                (MeanShap(merge_one_hot=by_input, quick=True), part(progress, 0.75, 1)),
            )
            if not measure.why_not(ensemble)
        }

        evidence = Evidence(rows, training, permutation, grouped, groups)
        findings = [_finding(evidence, shown, position, others) for position in range(len(shown.names))]
        headline = score(ensemble, rows)
        notes: list[str] = []
        if doubt := evidence.too_few or _worse_than_guessing(ensemble, rows, headline):
            notes.append(Caution(doubt))
        if not (rows.screened or leakage.can_check(ensemble)):
            notes.append(leakage.UNCHECKED)
        return Audit(
            title=ensemble.title,
            features=tuple(sorted(findings, key=lambda finding: -finding.training_share)),
            groups=groups,
            measures=(training.importance, shown, *others.values()),
            grouped=grouped,
            associations=related,
            rows=len(rows),
            seed=self.seed,
            metric=metric.key,
            score=f"{headline_name(ensemble)} {figure(headline)}",
            notes=tuple(notes),
        )


def _finding(evidence: Evidence, shown: Importance, position: int, others: dict[str, Importance]) -> Finding:
    name, estimate = shown.names[position], Estimate.of(shown, position)
    judged = ColumnVerdict(evidence, name)
    values = {method: evidence.value_in(measure, name) for method, measure in others.items()}
    return Finding(
        name=name,
        verdict=judged.verdict,
        reason=judged.reason,
        training_share=evidence.share(name),
        permutation=estimate.value,
        low=estimate.low,
        high=estimate.high,
        heldout_mdi=values.get(HeldOutMdi.method.key),
        shap=values.get(MeanShap.method.key),
        distinct_values=evidence.distinct(name),
        used=evidence.is_used(name),
        borderline=bool(judged.rivals),
    )


def _worse_than_guessing(ensemble: Ensemble, rows: Rows, headline: float) -> str:
    if ensemble.classes and ensemble.targets == 1:
        guess, floor = "the commonest class", 0.5  # its AUC
    else:
        guess, floor = "their mean", 0
    return f"The model predicts these rows worse than always guessing {guess}." if headline < floor else ""
