"""From the evidence on a column to a verdict and the sentence that explains it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sapwood.model.analyses.audit.evidence import Evidence
from sapwood.model.analyses.importance.groups import group_name
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.analyses.scores import calibrated_metric
from sapwood.model.common.numerals import percent, rough

Verdict = Literal["suspect", "matters", "untested", "masked", "inflated", "no_evidence"]
VERDICTS: dict[Verdict, str] = {
    "suspect": "On its own it predicts the target almost perfectly. Is it known before the outcome?",
    "matters": "Shuffling it clearly hurts predictions on held-out rows.",
    "untested": "The model uses it, but these rows cannot test it.",
    "masked": "It shows little on its own, but a group of related columns that holds it clearly matters.",
    "inflated": "It has a large share of training importance, and nothing on held-out rows.",
    "no_evidence": "These rows do not show that the model needs it.",
}
NOT_USED = "not used"
_MANY_VALUES = 50
# Honest columns come closer to determining a number, or one of several classes, than one of two.
_PERFECT_FOR_TWO_CLASSES, _PERFECT_OTHERWISE = 0.9, 0.98
_OTHER_SEEDS = 3.5  # standard errors of the shuffles, by which two seeds seldom differ


@dataclass(frozen=True)
class Finding:
    """The audit of one input column.

    Attributes
    ----------
    verdict : {"suspect", "matters", "untested", "masked", "inflated", "no_evidence"}
    reason : str
        The evidence, in a sentence or two.
    permutation, low, high : float
        The permutation importance in the audit's metric, and its 95% interval.
    used : bool
        Whether any split uses the column.
    borderline : bool
        Whether another seed could give another verdict.
    """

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
    used: bool
    borderline: bool

    @property
    def label(self) -> str:
        """The verdict as it is shown. That a model passed a column over is no evidence against the column."""
        if self.verdict == "no_evidence" and not self.used:
            return NOT_USED
        words = self.verdict.replace("_", " ")
        return f"{words}?" if self.borderline else words


class ColumnVerdict:
    def __init__(self, evidence: Evidence, name: str) -> None:
        self._evidence, self._name = evidence, name
        self._estimate, self._group = evidence.estimates[name], evidence.groups.get(name)
        self._share = evidence.share(name)
        self.verdict = self._verdict(0)
        self.rivals = [
            other for other in map(self._verdict, (-_OTHER_SEEDS, _OTHER_SEEDS)) if other != self.verdict
        ]

    def _verdict(self, errors: float) -> Verdict:
        """With every permutation estimate moved by so many of its errors."""
        evidence, estimate = self._evidence, self._estimate.moved(errors)
        if evidence.too_few:
            return "no_evidence"
        if self._is_suspect:
            return "suspect"
        if estimate.low > 0 and estimate.chance <= evidence.chance_limits[self._name]:
            return "matters"
        if self._why_untested:
            return "untested"
        if self._group and self._group.together.moved(errors).low > 0:
            return "masked"
        falls_short = estimate.low <= 0 and self._has_large_share and estimate.high < self._claimed
        return "inflated" if falls_short and not self._goes_with_target else "no_evidence"

    @property
    def _has_large_share(self) -> bool:
        return self._share >= self._evidence.large_share

    @property
    def _claimed(self) -> float:
        return self._share * self._evidence.total_worth

    @cached_property
    def _explained_alone(self) -> float:
        return self._evidence.explained_alone(self._name)

    @property
    def _is_suspect(self) -> bool:
        has_two_classes = len(self._evidence.ensemble.classes) == 2
        return self._explained_alone >= (_PERFECT_FOR_TWO_CLASSES if has_two_classes else _PERFECT_OTHERWISE)

    @cached_property
    def _goes_with_target(self) -> bool:
        return self._evidence.goes_with_target(self._name)

    @cached_property
    def _why_untested(self) -> str:
        evidence, name = self._evidence, self._name
        if not evidence.is_used(name):
            return ""
        if evidence.has_one_value(name):
            return "it has only one value in these rows"
        if evidence.lies_on_one_side(name):
            return "these rows lie on one side of nearly all its splits"
        return (
            "these rows divide at its splits quite unlike the training rows"
            if name in evidence.misfits
            else ""
        )

    @property
    def reason(self) -> str:
        if not self.rivals:
            return self._evidence_in_words()
        rival = self.rivals[0].replace("_", " ")
        return f"{self._evidence_in_words()} This is borderline: another seed could give “{rival}”."

    def _evidence_in_words(self) -> str:
        evidence, estimate = self._evidence, self._estimate
        held = f"{percent(self._share)} of {METHODS[evidence.training.method].in_a_sentence}"
        interval = f"95% interval {rough(estimate.low)} to {rough(estimate.high)}"
        loss = f"held-out {calibrated_metric(evidence.ensemble).name}"
        used = evidence.is_used(self._name)
        mates = (
            group_name([each for each in self._group.members if each != self._name]) if self._group else ""
        )
        match self.verdict:
            case "suspect":
                explained = percent(min(1, self._explained_alone), 0)
                return (
                    f"On its own it accounts for {explained} of the differences in the target, "
                    f"and it has {held}. Check that it is known before the outcome."
                )
            case "matters":
                return (
                    f"Shuffling it worsens the {loss} by {rough(estimate.value)} ({interval}); it has {held}."
                )
            case "untested":
                return f"It has {held}, but {self._why_untested}, so they cannot test it."
            case "masked":
                assert self._group
                alone = "Shuffling it alone changes little" if used else "The model does not use it"
                together = rough(self._group.together.value)
                return (
                    f"{alone}, but it goes with {mates}, "
                    f"and shuffling them together worsens the {loss} by {together}."
                )
            case "inflated":
                distinct = evidence.distinct(self._name)
                values = (
                    f"{distinct:,} distinct values and " if distinct >= _MANY_VALUES and not mates else ""
                )
                stand_in = f" Related columns may stand in for it: {mates}." if mates else ""
                return (
                    f"It has {values}{held}, but shuffling it does not clearly worsen the {loss}.{stand_in}"
                )
        if not used:
            return "The model does not use it. That says nothing of whether it could predict the target."
        if evidence.too_few:
            return evidence.too_few
        if estimate.low > 0:
            return f"It has {held}. Its effect ({interval}) may be chance, among so many columns."
        if self._has_large_share and self._goes_with_target:
            return (
                f"It has {held} and goes with the target, "
                f"but these rows do not show that the model gains from it ({interval})."
            )
        if self._has_large_share:
            return f"It has {held}, but there are too few rows to tell whether that is real ({interval})."
        return f"It has {held}, and shuffling it does not clearly worsen the {loss}."
