"""The measures side by side, and a verdict for each input column."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.groups import Associations, Groups, associations, group_name
from sapwood.model.analyses.audit.verdicts import Evidence, Finding
from sapwood.model.analyses.importance.attribution import Options, attribute
from sapwood.model.analyses.importance.heldout import heldout_mdi
from sapwood.model.analyses.importance.methods import default_method, why_not_method
from sapwood.model.analyses.importance.permutation import REPEATS, permutation_importance
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.importance.shap import shap_importance
from sapwood.model.analyses.scores import headline_metric, metric_named, score, score_text
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import rough
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

_SHAP_ROWS = 500


@dataclass(frozen=True, eq=False)
class Audit:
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
        return [
            f"Shuffling {grouped.names[k]} together "
            + (
                f"worsens the loss by {rough(grouped.values[k])}."
                if grouped.low[k] > 0
                else "has no clear effect."
            )
            for k in grouped.ranking
        ]

    def as_json(self) -> dict[str, Any]:
        facts = {"rows": self.rows, "seed": self.seed, "metric": self.metric, "notes": list(self.notes)}
        return {"features": list(map(asdict, self.features)), "groups": list(map(list, self.groups)), **facts}


def audit(
    ensemble: Ensemble,
    rows: Rows,
    seed: int = 0,
    metric: str | None = None,
    repeats: int = REPEATS,
    notes: tuple[str, ...] = (),
    progress: Progress = silent,
    surely_held_out: bool = False,
) -> Audit:
    permutation = permutation_importance(
        ensemble, rows, repeats, seed, metric, progress=part(progress, 0, 0.35)
    )
    suspicions = leakage.warnings(ensemble, rows)
    if suspicions and surely_held_out:
        suspicions = (leakage.SUSPECTED,)
    if leakage.TRAINING_ROWS in suspicions:
        raise SapwoodError(leakage.TRAINING_ROWS)
    related = associations(ensemble, rows, part(progress, 0.35, 0.45))
    groups = related.groups if ensemble.groups is None else ensemble.groups
    named = {group_name(members): members for members in groups}
    grouped = (
        permutation_importance(ensemble, rows, repeats, seed, metric, named, part(progress, 0.45, 0.6))
        if groups
        else None
    )

    by_input = Options(merge_one_hot=bool(ensemble.inputs))
    training = attribute(ensemble, default_method(ensemble), by_input).importance
    others: dict[str, Importance] = {}
    if not why_not_method(ensemble, "heldout_mdi"):
        others["heldout_mdi"] = heldout_mdi(ensemble, rows, by_input, part(progress, 0.6, 0.75)).importance
    if not why_not_method(ensemble, "shap"):
        sample = rows.sample(_SHAP_ROWS, seed)
        others["shap"] = shap_importance(
            ensemble, sample.inputs, sample.index, by_input, part(progress, 0.75, 1)
        )

    evidence = Evidence(
        ensemble, rows, training, permutation, grouped, groups, metric_named(ensemble, metric)
    )
    headline = score(ensemble, rows)
    findings = [evidence.finding(position, others) for position in range(len(permutation.names))]
    notes = (
        *suspicions,
        *notes,
        *filter(None, [evidence.too_few or _worse_than_guessing(ensemble, rows, headline)]),
    )
    notes += (leakage.UNCHECKED,) * (not leakage.can_check(ensemble))
    return Audit(
        ensemble.title,
        tuple(sorted(findings, key=lambda finding: -finding.training_share)),
        groups,
        (training, permutation, *others.values()),
        grouped,
        related,
        len(rows),
        seed,
        metric_named(ensemble, metric).key,
        f"{headline_metric(ensemble).name} {score_text(ensemble, headline)}",
        notes,
    )


def _worse_than_guessing(ensemble: Ensemble, rows: Rows, headline: float) -> str:
    if ensemble.classes and ensemble.targets == 1:
        guess, floor = "the commonest class", np.bincount(rows.classes, rows.weight).max() / rows.weight.sum()
    else:
        guess, floor = "their mean", 0
    return f"The model predicts these rows worse than always guessing {guess}." * bool(headline < floor)
