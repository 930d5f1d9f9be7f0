"""From the measures of a column to a verdict and the sentence that gives its evidence."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from sapwood.model.analyses.importance.groups import Groups, group_name
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.analyses.importance.permutation import Z_95
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.scores import Metric, mean_loss
from sapwood.model.common.numerals import percent, rough
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

Verdict = Literal["matters", "masked", "inflated", "no_evidence"]
VERDICTS: dict[Verdict, str] = {
    "matters": "Shuffling it clearly hurts predictions on held-out rows.",
    "masked": "It shows little on its own, but a group of related columns that holds it clearly matters.",
    "inflated": "It has a large share of training importance, and nothing on held-out rows.",
    "no_evidence": "These rows do not show that the model needs it.",
}
LEAST_ROWS, _LEAST_OUTSIDE_TOP_CLASS = 30, 5
_TELLING_RISE = 0.25  # of the loss, as the worth of all columns where none is clear
_MANY_VALUES = 50
_FAR_BELOW = 0.1
_FALSE_DISCOVERIES = 0.1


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


def _too_few(ensemble: Ensemble, rows: Rows) -> str:
    if len(rows) < LEAST_ROWS:
        return f"With {len(rows)} held-out rows there are too few to tell: it takes at least {LEAST_ROWS}."
    rare = len(rows) - np.bincount(rows.classes).max() if ensemble.classes else len(rows)
    if rare < _LEAST_OUTSIDE_TOP_CLASS:
        return f"Only {rare} of the held-out rows are outside the commonest class, which is too few to tell."
    return ""


def _discoveries(permutation: Importance) -> set[str]:
    """Benjamini and Hochberg's rule, which keeps chance findings to a share of all, however many columns."""
    assert permutation.high is not None
    errors = (permutation.high - permutation.values) / Z_95
    tested = np.flatnonzero((errors > 0) | (permutation.values > 0))
    chances = np.array(
        [NormalDist().cdf(-permutation.values[k] / errors[k]) if errors[k] else 0 for k in tested]
    )
    ranked = np.sort(chances)
    passing = ranked[ranked <= _FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1) / max(1, len(ranked))]
    return {permutation.names[k] for k in tested[chances <= passing.max(initial=0)]}


class Evidence:
    def __init__(
        self,
        ensemble: Ensemble,
        rows: Rows,
        training: Importance,
        permutation: Importance,
        grouped: Importance | None,
        groups: Groups,
        metric: Metric,
    ) -> None:
        assert permutation.low is not None and permutation.high is not None
        self._rows, self._permutation, self._low, self._high = (
            rows,
            permutation,
            permutation.low,
            permutation.high,
        )
        self._loss, self._groups = metric.name, groups
        self._training_name = METHODS[training.method].in_a_sentence
        # Outside a pipeline the measures name features, which the user may have renamed.
        self._bar = {f.input_name: f.input_name if ensemble.inputs else f.name for f in ensemble.features}
        self._shares = training.shares or {}
        self._large_share = max(0.01, min(0.05, 1 / max(1, len(permutation.names))))
        self._real_total = float(permutation.values.clip(0).sum())
        if not (self._low > 0).any():
            self._real_total = max(self._real_total, _TELLING_RISE * mean_loss(ensemble, rows, metric))
        self._strong_groups: dict[str, tuple[tuple[str, ...], float]] = {}
        if grouped is not None and grouped.low is not None:
            for members, value, low in zip(groups, grouped.values.tolist(), grouped.low, strict=True):
                self._strong_groups |= dict.fromkeys(members, (members, value)) if low > 0 else {}
        self._discoveries = _discoveries(permutation)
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
        if low > 0 and name in self._discoveries:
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
        if low > 0:
            return (
                "no_evidence",
                f"It has {held}. Its effect ({interval}) may be chance, among so many columns.",
            )
        if low == high == 0 and not share:
            return "no_evidence", "The model does not use it."
        if low == high == 0 and self._rows.inputs.column(name, self._rows.index).distinct < 2:
            return "no_evidence", f"It has {held}, but only one value in these rows, so they cannot test it."
        # An estimate near what the training share claims, with a wide interval, is no sign of inflation.
        claimed = share * self._real_total
        if share >= self._large_share and 0 < claimed <= high and value > claimed * _FAR_BELOW:
            return (
                "no_evidence",
                f"It has {held}, but there are too few rows to tell whether that is real ({interval}).",
            )
        if share >= self._large_share:
            worsen = "clearly worsen" if value > 0 else "worsen"
            related = [each for group in self._groups if name in group for each in group if each != name]
            values = f"{distinct:,} distinct values and " * (distinct >= _MANY_VALUES and not related)
            stand_in = f" Related columns may stand in for it: {group_name(related)}." if related else ""
            evidence = f"It has {values}{held}, but shuffling it does not {worsen} held-out {self._loss}."
            return "inflated", evidence + stand_in
        return (
            "no_evidence",
            f"It has {held}, and shuffling it does not clearly worsen held-out {self._loss}.",
        )
