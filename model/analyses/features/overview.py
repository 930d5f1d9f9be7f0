"""One line for each of the user's columns, from whichever measures there are so far."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.audit.audit import Audit
from sapwood.model.analyses.audit.verdicts import NOT_USED, Finding, Verdict
from sapwood.model.analyses.effects.dependence import Dependence
from sapwood.model.analyses.effects.effect import Effect
from sapwood.model.analyses.features.splits import TrainingShares
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.numerals import counted

_LEAST_LINES = 10
_SAID: dict[Verdict, tuple[str, str]] = {  # of one column and of several, in the order of the lines
    "suspect": ("is suspect", "are suspect"),
    "matters": ("matters", "matter"),
    "masked": ("is masked", "are masked"),
    "inflated": ("is inflated", "are inflated"),
    "untested": ("could not be tested", "could not be tested"),
}
_PLACES = {verdict: place for place, verdict in enumerate(_SAID)}


@dataclass(frozen=True)
class Line:
    """One input column. What its rows cannot give is None."""

    name: str
    training_share: float
    used: bool
    finding: Finding | None = None
    shap: float | None = None
    effect: Effect | None = None

    @classmethod
    def of(cls, finding: Finding) -> "Line":
        return cls(finding.name, finding.training_share, finding.used, finding, finding.shap)

    @property
    def verdict(self) -> Verdict | None:
        return self.finding.verdict if self.finding else None

    @property
    def label(self) -> str:
        if self.finding:
            return self.finding.label
        return "" if self.used else NOT_USED

    @property
    def place(self) -> int:
        """Of its verdict, the most pressing first."""
        return _PLACES.get(self.verdict or "no_evidence", len(_PLACES) + (not self.used))


@dataclass(frozen=True, eq=False, repr=False)
class Overview(Result):
    """What the Features page lists.

    Attributes
    ----------
    sentence : str
        The verdicts, counted.
    lines : tuple of Line
        One for each input column, with its `training_share`, `finding`, mean |`shap`| and `effect`.
    audit : Audit or None
        None without held-out rows that have a target.
    dependence : Dependence or None
        None without rows.
    """

    shares: TrainingShares
    dependence: Dependence | None = None
    audit: Audit | None = None
    shap: Importance | None = None  # where there is no audit, which has its own
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        found = [note for each in (self.audit, self.dependence) if each for note in each.notes]
        object.__setattr__(self, "notes", tuple(dict.fromkeys([*self.notes, *found])))

    def headline(self) -> str:
        return self.sentence

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(line.name for line in self.lines)

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        findings = {finding.name: finding for finding in self.audit.features} if self.audit else {}
        effects = self.dependence.effects if self.dependence else {}
        lines = []
        for name in self.shares.ensemble.input_names:
            finding = findings.get(name)
            shap = self.shares.value_in(self.shap, name) if self.shap else None
            share, used = self.shares.share(name), self.shares.is_used(name)
            lines.append(
                Line(name, share, used, finding, finding.shap if finding else shap, effects.get(name))
            )
        return tuple(sorted(lines, key=lambda line: (line.place, -line.training_share)))

    @cached_property
    def leading(self) -> int:
        """How many lines to show before the rest fold away."""
        used = sum(line.used for line in self.lines)
        with_evidence = sum(line.verdict in _SAID for line in self.lines) if self.audit else used
        leading = max(1, with_evidence, min(used, _LEAST_LINES))
        return (
            len(self.lines) if len(self.lines) - leading < 2 or len(self.lines) <= _LEAST_LINES else leading
        )

    @property
    def sentence(self) -> str:
        if self.audit is None:
            used = sum(line.used for line in self.lines)
            return f"The model uses {used:,} of its {counted(len(self.lines), 'feature')}"
        counts = Counter(line.verdict for line in self.lines)
        parts: list[str] = []
        for verdict, (one, several) in _SAID.items():
            if count := counts[verdict]:
                subject = f"{count:,}" if parts else counted(count, "feature")
                parts.append(f"{subject} {one if count == 1 else several}")
        if len(parts) < 3:
            return " and ".join(parts) or "These rows show no feature to matter"
        return f"{', '.join(parts[:-1])}, and {parts[-1]}"

    def columns(self) -> Columns:
        """One row for each column, as the page orders them."""
        lines = self.lines

        def found(name: str) -> list[Any]:
            return [getattr(line.finding, name, None) for line in lines]

        return {
            "feature": [line.name for line in lines],
            "verdict": found("verdict"),
            "training_share": [line.training_share for line in lines],
            **{name: found(name) for name in ("permutation", "low", "high")},
            "shap": [line.shap for line in lines],
            "direction": [line.effect.sentence if line.effect else None for line in lines],
            "reason": found("reason"),
        }
