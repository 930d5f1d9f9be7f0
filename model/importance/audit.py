"""The measures side by side, and a verdict for each input column."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from sapwood.model.data.rows import Rows
from sapwood.model.data.scores import headline_metric, metric_named, score, score_text
from sapwood.model.ensemble import Ensemble
from sapwood.model.errors import SapwoodError
from sapwood.model.importance import leakage
from sapwood.model.importance.attribution import Options, attribute
from sapwood.model.importance.groups import Associations, Groups, associations, group_name
from sapwood.model.importance.heldout import heldout_mdi
from sapwood.model.importance.methods import METHODS, default_method, why_not_method
from sapwood.model.importance.permutation import REPEATS, permutation_importance
from sapwood.model.importance.result import Importance
from sapwood.model.importance.shap import shap_importance
from sapwood.model.numerals import percent, rough
from sapwood.model.progress import Progress, part, silent

Verdict = Literal["matters", "masked", "inflated", "no_evidence"]
VERDICTS: dict[Verdict, str] = {
    "matters": "Shuffling it clearly hurts predictions on held-out rows.",
    "masked": "It shows little on its own, but a group of related columns that holds it clearly matters.",
    "inflated": "It has a large share of training importance, and nothing on held-out rows.",
    "no_evidence": "These rows do not show that the model needs it.",
}
LEAST_ROWS, _LEAST_OUTSIDE_TOP_CLASS = 30, 5
_SHAP_ROWS = 500
_MANY_VALUES = 50


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: Verdict
    reason: str
    training_share: float
    permutation: float
    low: float
    high: float
    heldout_mdi: float | None
    shap: float | None
    distinct_values: int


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
) -> Audit:
    permutation = permutation_importance(
        ensemble, rows, repeats, seed, metric, progress=part(progress, 0, 0.35)
    )
    if leakage.holds_training_rows(ensemble, rows):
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

    judge = _Judge(
        ensemble, rows, training, permutation, grouped, groups, metric_named(ensemble, metric).name
    )
    findings = [judge.finding(position, others) for position in range(len(permutation.names))]
    notes += (judge.too_few,) * bool(judge.too_few) + (leakage.UNCHECKED,) * (not leakage.can_check(ensemble))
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
        f"{headline_metric(ensemble).name} {score_text(ensemble, score(ensemble, rows))}",
        notes,
    )


def _too_few(ensemble: Ensemble, rows: Rows) -> str:
    if len(rows) < LEAST_ROWS:
        return f"With {len(rows)} held-out rows there are too few to tell: it takes at least {LEAST_ROWS}."
    rare = len(rows) - np.bincount(rows.classes).max() if ensemble.classes else len(rows)
    if rare < _LEAST_OUTSIDE_TOP_CLASS:
        return f"Only {rare} of the held-out rows are outside the commonest class, which is too few to tell."
    return ""


class _Judge:
    def __init__(
        self,
        ensemble: Ensemble,
        rows: Rows,
        training: Importance,
        permutation: Importance,
        grouped: Importance | None,
        groups: Groups,
        loss: str,
    ) -> None:
        assert permutation.low is not None and permutation.high is not None
        self._rows, self._permutation, self._low, self._high = (
            rows,
            permutation,
            permutation.low,
            permutation.high,
        )
        self._loss = loss
        self._training_name = "MDI" if training.method == "mdi" else METHODS[training.method].name.lower()
        # Outside a pipeline the measures name features, which the user may have renamed.
        self._bar = {f.input_name: f.input_name if ensemble.inputs else f.name for f in ensemble.features}
        self._shares = training.shares or {}
        self._large_share = max(0.01, min(0.05, 1 / max(1, len(permutation.names))))
        self._real_total = float(permutation.values.clip(0).sum()) * bool((self._low > 0).any())
        self._strong_groups: dict[str, tuple[tuple[str, ...], float]] = {}
        if grouped is not None and grouped.low is not None:
            for members, value, low in zip(groups, grouped.values.tolist(), grouped.low, strict=True):
                self._strong_groups |= dict.fromkeys(members, (members, value)) if low > 0 else {}
        self.too_few = _too_few(ensemble, rows)

    def finding(self, position: int, others: dict[str, Importance]) -> Finding:
        name = self._permutation.names[position]
        bar, distinct = self._bar.get(name, ""), self._distinct(name)
        share = self._shares.get(bar, 0.0)
        heldout, shap = (
            others[key].raw.get(bar, 0.0) if key in others else None for key in ("heldout_mdi", "shap")
        )
        value, low, high = (
            float(each[position]) for each in (self._permutation.values, self._low, self._high)
        )
        verdict, reason = self._verdict(name, share, value, low, high, distinct)
        return Finding(name, verdict, reason, share, value, low, high, heldout, shap, distinct)

    def _distinct(self, name: str) -> int:
        columns = self._rows.inputs.columns
        return columns[name].distinct if name in columns else 0

    def _verdict(
        self, name: str, share: float, value: float, low: float, high: float, distinct: int
    ) -> tuple[Verdict, str]:
        held = f"{percent(share)} of {self._training_name}"
        interval = f"95% interval {rough(low)} to {rough(high)}"
        if self.too_few:
            return "no_evidence", self.too_few
        if low > 0:
            return (
                "matters",
                f"Shuffling it worsens held-out {self._loss} by {rough(value)} ({interval}); it has {held}.",
            )
        if name in self._strong_groups:
            members, together = self._strong_groups[name]
            mates = group_name([member for member in members if member != name])
            return (
                "masked",
                (
                    f"Shuffling it alone changes little, but it goes with {mates}, "
                    f"and shuffling them together worsens held-out {self._loss} by {rough(together)}."
                ),
            )
        if low == high == 0 and not share:
            return "no_evidence", "The model does not use it."
        # An estimate near what the training share claims, with a wide interval, is no sign of inflation.
        claimed = share * self._real_total
        if share >= self._large_share and 0 < claimed <= min(high, 2 * value):
            return (
                "no_evidence",
                f"It has {held}, but there are too few rows to tell whether that is real ({interval}).",
            )
        if share >= self._large_share:
            values = f"{distinct:,} distinct values and " * (distinct >= _MANY_VALUES)
            return (
                "inflated",
                f"It has {values}{held}, but shuffling it does not worsen held-out {self._loss}.",
            )
        return (
            "no_evidence",
            f"It has {held}, and shuffling it does not clearly worsen held-out {self._loss}.",
        )
