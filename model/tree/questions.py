"""A split in words, in the user's own units."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sapwood.model.common.arrays import Floats
from sapwood.model.common.numerals import grouped
from sapwood.model.tree.conditions import Categories, Condition, Threshold
from sapwood.model.tree.derived import Statistic
from sapwood.model.tree.derived_words import by_label, measure_words
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import (
    Arithmetic,
    Curve,
    Feature,
    Lookup,
    Notation,
    Numbers,
    undone,
)
from sapwood.model.tree.notation import value_text
from sapwood.model.tree.stretches import Stretch, joined, stretches
from sapwood.model.tree.tree import Tree

_YEAR = re.compile("year|yr", re.IGNORECASE)  # 2,008 would not be read as one


@dataclass(frozen=True)
class Question:
    """A test on one input column. `yes` is the branch, 0 or 1, that rows take when it holds."""

    subject: str
    test: Literal["label", "≤", "<", "in", "missing", "many"]
    yes: int = 0
    limit: float = math.nan
    labels: tuple[str, ...] = ()
    missing_passes: bool = False
    notation: Notation = "number"
    others: tuple[str, ...] = ()  # the labels of the other branch, where all are known
    says_missing: bool = False  # training had missing values, so the words tell where they go
    above: float = math.nan  # the lower end of a band
    are_bands: bool = False  # the labels are bands of a number, which other splits may overlap
    above_test: Literal["", ">", "≥"] = ""  # at that end, where it does not go with `test`
    parts: tuple["Question", ...] = ()  # with many branches: for each, a question whose branch 0 it is
    measure: str = ""  # what of the subject is compared, if not its own value

    def answer(self, branch: int, most_labels: int = 4) -> str:
        """What holds for the rows of one branch, without the subject: "female", "> 3, or missing"."""
        if self.parts:
            return self.parts[branch].answer(0, most_labels)
        holds = branch == self.yes
        if self.test == "missing":
            return "missing" if holds else "present"
        takes_missing = self.says_missing and self.missing_passes == holds
        if self.test != "in":
            words = self.after_subject(holds).lstrip(": ")
        elif holds:
            words = _listed(self.labels, most_labels) or "no value"
        elif self.others and len(self.others) <= max(3, len(self.labels)):
            words = _listed(self.others, most_labels)
        elif len(self.labels) > 1:
            words = f"none of {_listed(self.labels, most_labels)}"
        else:
            words = f"not {self.labels[0]}" if self.labels else "any value"
        return f"{words}, or missing" if takes_missing else words

    def statement(self, branch: int, most_labels: int = 4) -> str:
        """The answer with its subject: "Sex is female", "Age > 3, or missing"."""
        if self.parts:
            return self.parts[branch].statement(0, most_labels)
        if self.measure:
            return f"{self.subject}: {self.answer(branch, most_labels)}"
        verb = "" if self.test in ("≤", "<") else "is "
        return f"{self.subject} {verb}{self.answer(branch, most_labels)}"

    def text(self, holds: bool = True, most_labels: int = 4) -> str:
        return self.subject + self.after_subject(holds, most_labels)

    def after_subject(self, holds: bool = True, most_labels: int = 4) -> str:
        """The rest of the text, which a card keeps whole when it must cut a long subject."""
        if self.test in ("label", "many"):
            return ""
        if self.test == "missing":
            return f" is {'missing' if holds else 'present'}"
        if self.test == "in" and not self.labels:  # a cut beyond all of a target encoder's values
            return f": {'no' if holds else 'any'} value"
        if self.test == "in":
            shown = ", ".join(self.labels[:most_labels])
            more = len(self.labels) - most_labels
            if len(self.labels) == 1:
                return f" {'is' if holds else 'is not'} {shown}"
            shown += f", +{more:,}" if more > 0 else ""
            return f" {'in' if holds else 'not in'} {{{shown}}}"
        sign = self.test if holds else {"≤": ">", "<": "≥"}[self.test]
        upper = f" {sign} {self._shown(self.limit)}"
        measure = f": {self.measure}" if self.measure else ""
        if math.isnan(self.above):
            return measure + upper
        if holds:
            return f"{measure} {self.lower_sign} {self._shown(self.above)} and{upper}"
        return f" {'≤' if self.lower_sign == '>' else '<'} {self._shown(self.above)} or{upper}"

    @property
    def lower_sign(self) -> Literal[">", "≥"]:
        return self.above_test or (">" if self.test == "≤" else "≥")

    def _shown(self, limit: float) -> str:
        text = value_text(limit, self.notation)
        is_amount = self.notation == "number" and not _YEAR.search(self.subject)
        return grouped(text) if is_amount else text


def _listed(labels: tuple[str, ...], most: int) -> str:
    shown = ", ".join(f"“{label}”" if "," in label or not label.strip() else label for label in labels[:most])
    return f"{shown}, +{len(labels) - most:,} more" if len(labels) > most else shown


def subject_of(ensemble: Ensemble, position: int) -> str:
    """What a split on this feature is about: in a pipeline, the user's own column."""
    feature = ensemble.features[position]
    return feature.input_name if ensemble.inputs else ensemble.feature_titles[position]


def question(ensemble: Ensemble, tree: Tree, node: int) -> Question:
    if condition := tree.condition(node):
        return question_of(ensemble, condition)
    return Question(subject_of(ensemble, tree.feature[node]), "label")


def question_of(ensemble: Ensemble, condition: Condition) -> Question:
    if condition.branch_count > 2:
        parts = tuple(_branch_question(ensemble, condition, each) for each in range(condition.branch_count))
        return Question(parts[0].subject, "many", parts=parts)
    asked = _question_of(ensemble, condition)
    if ensemble.features[condition.feature].input_name in ensemble.had_missing:
        return replace(asked, says_missing=True)
    return asked


def _branch_question(ensemble: Ensemble, condition: Condition, branch: int) -> Question:
    """What holds on one of many branches, as branch 0 of a question."""
    takes_missing = branch == condition.missing_branch
    if takes_missing and condition.parts_missing:
        return Question(subject_of(ensemble, condition.feature), "missing", missing_passes=True)
    if isinstance(condition, Categories):
        if branch < len(condition.groups):
            return question_of(ensemble, condition.link(branch))
        listed = tuple(code for group in condition.groups for code in group)
        rest = Categories(condition.feature, (listed,), missing_branch=int(takes_missing))
        return _other_way(question_of(ensemble, rest))
    assert isinstance(condition, Threshold)
    if branch == len(condition.cuts):
        last = Threshold(condition.feature, condition.cuts[-1:], missing_branch=int(takes_missing))
        return _other_way(question_of(ensemble, last))
    asked = question_of(ensemble, condition.link(branch))
    if branch == 0:
        return asked
    feature = ensemble.features[condition.feature]
    return replace(asked, above=in_user_units(feature, condition.cuts[branch - 1]))


def _other_way(asked: Question) -> Question:
    return replace(asked, yes=1 - asked.yes)


def _question_of(ensemble: Ensemble, condition: Condition) -> Question:
    feature = ensemble.features[condition.feature]
    subject = subject_of(ensemble, condition.feature)
    if feature.derived and (listed := by_label(feature.derived, ensemble.features)):
        return _label_question(subject, condition, *listed)
    if isinstance(feature.derived, Statistic) and isinstance(condition, Threshold):
        return Question(subject, "≤", 0, condition.cuts[0], measure=measure_words(feature.derived))
    chain = [
        replace(step, refuse_other=False, refuse_missing=False) if isinstance(step, Lookup) else step
        for step in feature.chain
    ]
    missing_left = condition.missing_branch == 0
    if chain:
        missing_left = bool(condition.route(feature.run(chain, Numbers(np.array([np.nan]))))[0] == 0)
    lookups = [(position, step) for position, step in enumerate(chain) if isinstance(step, Lookup)]
    if any(isinstance(step, Curve) for step in chain[: lookups[0][0] if lookups else None]):
        return _curved_question(subject, stretches(feature, chain, condition), missing_left)
    if lookups:
        position, lookup = lookups[0]
        outcomes = Numbers(np.array([*lookup.values, lookup.other], float))
        *left, others_left = (condition.route(feature.run(chain[position + 1 :], outcomes)) == 0).tolist()
        # Name the side that unlisted labels do not take, so the words hold for every row.
        named_left = not others_left
        labels = tuple(label for label, side in zip(lookup.labels, left, strict=True) if side == named_left)
        if not labels and missing_left == named_left:
            return Question(subject, "missing", int(others_left), missing_passes=True)
        named = set(labels)
        lists_all = lookup.complete and not feature.trimmed
        others = tuple(label for label in lookup.labels if label not in named) if lists_all else ()
        passes = missing_left == named_left
        return Question(subject, "in", int(others_left), math.nan, labels, passes, others=others)
    if isinstance(condition, Categories):
        (codes,) = condition.groups
        return Question(subject, "in", labels=tuple(map(str, codes)), missing_passes=missing_left)
    assert isinstance(condition, Threshold)
    (threshold,) = condition.cuts
    if threshold >= 1e300 and not missing_left:
        return Question(subject, "missing", yes=1, missing_passes=True)
    limit = in_user_units(feature, threshold)
    return Question(subject, "<" if feature.strict else "≤", 0, limit, (), missing_left, feature.notation)


def _curved_question(subject: str, found: list[Stretch], missing_left: bool) -> Question:
    """Values for which a function has no result go the way of missing ones, and are not spoken of."""
    first, *later = joined([each for each in found if each.has_value] or found)

    def asked(test: Literal["≤", "<", "in", "missing"], yes: int) -> Question:
        return Question(subject, test, yes, missing_passes=missing_left == (yes == 0))

    if not later:
        return asked("in" if missing_left == (first.branch == 0) else "missing", 1 - first.branch)
    lower_test, lower = _rounded_end(first.last)
    if len(later) == 1:
        return replace(asked(lower_test, first.branch), limit=lower)
    if len(later) == 2:
        test, upper = _rounded_end(later[0].last)
        band = replace(asked(test, later[0].branch), limit=upper, above=lower)
        return replace(band, above_test=">" if lower_test == "≤" else "≥")
    bands = []
    for before, own in zip((first, *later), later, strict=False):
        if own.branch != first.branch:
            test, value = _rounded_end(before.last)
            words = f"{'>' if test == '≤' else '≥'} {value_text(value)}"
            test, value = _rounded_end(own.last)
            bands.append(words if own is later[-1] else f"{words} and {test} {value_text(value)}")
    return replace(asked("in", 1 - first.branch), labels=tuple(bands), are_bands=True)


def _rounded_end(last: float) -> tuple[Literal["≤", "<"], float]:
    """The number that is shown for a stretch's end, with the sign that is true of that very number."""
    shown = float(value_text(last).replace("−", "-"))
    return "≤" if shown <= last else "<", shown


def _label_question(subject: str, condition: Condition, labels: tuple[str, ...], values: Floats) -> Question:
    """It names the side that unlisted labels, whose value comes last, do not take."""
    *sides, unlisted = condition.route(values).tolist()
    named = tuple(label for label, side in zip(labels, sides, strict=True) if side != unlisted)
    others = tuple(label for label, side in zip(labels, sides, strict=True) if side == unlisted)
    return Question(subject, "in", 1 - unlisted, labels=named, others=others)


def in_user_units(feature: Feature, threshold: float) -> float:
    if not feature.strict and not feature.transforms:
        return threshold
    with np.errstate(all="ignore"):
        if feature.strict:
            threshold = float(np.nextafter(np.float32(threshold), np.float32(np.inf)))
    return float(undone(feature.transforms, np.array([threshold]))[0])


def in_tree_units(feature: Feature, value: float) -> float:
    """A threshold that the user typed, as the trees compare it."""
    steps = [step for step in feature.transforms if isinstance(step, Arithmetic | Curve)]
    return float(feature.run(steps, Numbers(np.array([value])))[0])
