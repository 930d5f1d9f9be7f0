"""The test for each branch of a split, in SQL that SQLite and DuckDB read alike."""

import datetime
import math
import re
import string
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import label_key
from sapwood.model.tree.conditions import Categories, Condition, Threshold
from sapwood.model.tree.features import (
    DAYS_A_MICROSECOND,
    Arithmetic,
    Curve,
    Feature,
    Lookup,
    Numbers,
    Swap,
    Transform,
)
from sapwood.model.tree.notation import EPOCH
from sapwood.model.tree.stretches import first_bins, joined, stretches

_LARGEST = float(np.finfo(float).max)  # SQL has no word for infinity
_MICROSECOND = datetime.timedelta(microseconds=1)
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_MOST_LETTERS_COMBINED = 4


def quoted_text(text: str, mark: str = "'") -> str:
    return mark + text.replace(mark, mark * 2) + mark


def number_text(value: float) -> str:
    """With an exponent, without which DuckDB reads a decimal and rounds it in its own way."""
    text = repr(min(max(value, -_LARGEST), _LARGEST))
    return text if "e" in text else f"{text}e0"


def _largest_left(feature: Feature, threshold: float) -> float:
    """The largest input that goes left, by bisection through the stored transform and rounding."""
    steps = [step for step in feature.transforms if not isinstance(step, Swap)]
    if not steps and not feature.float32:
        return threshold

    def value(rank: int) -> float:
        """Doubles in order of size, numbered through their bits."""
        return float(np.copysign(np.int64(abs(rank)).view(np.float64), rank))

    high = int(np.float64(_LARGEST).view(np.int64))
    low = -high
    while high - low > 1:
        middle = (low + high) // 2
        if feature.run(steps, Numbers(np.array([value(middle)])))[0] <= threshold:
            low = middle
        else:
            high = middle
    return value(low)


def _seconds(microseconds: int) -> float:
    return microseconds / 1e6


def _days(microseconds: int) -> float:
    return microseconds * DAYS_A_MICROSECOND


def _last_moment(
    limit: float, value_of: Callable[[int], float], first: datetime.datetime, last: datetime.datetime
) -> str:
    """The last microsecond within a limit. With all its digits, since moments are compared as text."""
    least, most = ((moment - EPOCH) // _MICROSECOND for moment in (first, last))
    count = math.floor(min(max(limit / value_of(1), least), most))
    while count < most and value_of(count + 1) <= limit:
        count += 1
    while count > least and value_of(count) > limit:
        count -= 1
    return (EPOCH + count * _MICROSECOND).isoformat(" ", "microseconds")


def _spellings(label: str) -> list[str]:
    """SQLite's LOWER knows only ASCII, so the cases of other letters are spelled out."""
    label = " ".join(label.split())
    found = [label, label.lower(), label.upper(), label.casefold(), label.title(), label.capitalize()]
    found += [label.swapcase(), label.title().swapcase()]
    letters = [[letter] if letter.isascii() else sorted({letter.lower(), letter.upper()}) for letter in label]
    if sum(len(each) > 1 for each in letters) <= _MOST_LETTERS_COMBINED:
        found += map("".join, product(*letters))
    key = label_key(label, any_case=True)
    same = (each for each in found if label_key(each, any_case=True) == key)
    return list(dict.fromkeys(each.translate(_ASCII_LOWER) for each in same))


def _is_number(label: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", label))


class BranchTests:
    """For the splits on one feature. A test is true for the rows of its branch, and else false or NULL."""

    def __init__(self, feature: Feature) -> None:
        self._feature = feature
        # SQLite takes an unknown name for a text, unless it names its table.
        self._name = "data." + quoted_text(feature.input_name, '"')
        self._number = f"CAST({self._name} AS DOUBLE PRECISION)"  # booleans too
        self._chain: list[Transform] = [
            replace(step, refuse_other=False, refuse_missing=False) if isinstance(step, Lookup) else step
            for step in feature.chain
        ]
        kinds = list(map(type, self._chain))
        self._before = kinds.index(Lookup) if Lookup in kinds else len(kinds)
        self._is_curved = Curve in kinds[: self._before]
        recoding: tuple[type, ...] = (Swap, Lookup)
        computing: tuple[type, ...] = (Arithmetic,)
        if self._is_curved:  # stretches follow every step but a marker, and past bins that too
            self._before = first_bins(self._chain)
            kinds = kinds[: self._before]
            recoding = (Swap,)
            computing = (Arithmetic, Curve)
        computed = next((place for place, kind in enumerate(kinds) if kind in computing), len(kinds))
        if any(kind in recoding for kind in kinds[computed:]):
            raise SapwoodError(f"“{feature.name}” is recoded after scaling, which SQL cannot repeat exactly.")
        self._lookup = next((step for step in self._chain if isinstance(step, Lookup)), None)

    def of(self, condition: Condition) -> list[str]:
        def branch_of(value: float) -> int:
            return int(condition.route(self._feature.run(self._chain, Numbers(np.array([value]))))[0])

        swaps = [step for step in self._chain[: self._before] if isinstance(step, Swap)]
        marks = [(self._marked(swap), branch_of(swap.value)) for swap in swaps]
        missing = branch_of(math.nan)
        tests = []
        for branch, present in enumerate(self._present(condition)):
            elsewhere = [f"NOT ({mark})" for mark, own in marks if own != branch]
            ways = [" AND ".join([present, *elsewhere])] if present else []
            ways += [mark for mark, own in marks if own == branch]
            if branch == missing:
                ways.append(f"{self._label} IS NULL" if self._is_loose else f"{self._name} IS NULL")
            tests.append(" OR ".join(ways) or "1 = 0")
        return tests

    def _marked(self, swap: Swap) -> str:
        if math.isfinite(swap.value):
            return f"ABS({self._number} - ({number_text(swap.value)})) <= {number_text(swap.within)}"
        return f"{self._number} {'>' if swap.value > 0 else '<'} {number_text(swap.value)}"

    def _present(self, condition: Condition) -> list[str]:
        """For each branch, the test for values that are not missing, or "" if it takes none."""
        if self._is_curved:
            return self._by_stretches(condition)
        if self._lookup:
            return self._by_labels(condition, self._lookup)
        if isinstance(condition, Categories):
            listed = [list(map(str, group)) for group in condition.groups]
            tests = [self._among(self._number, codes) for codes in listed]
            tests.append(self._not_among(self._number, [code for codes in listed for code in codes]))
        else:
            assert isinstance(condition, Threshold)
            tests = self._by_bands(condition.cuts)
        return tests + [""] * (condition.branch_count - len(tests))

    def _by_stretches(self, condition: Condition) -> list[str]:
        found = stretches(self._feature, self._chain, condition)
        found = joined([each._replace(has_value=True) for each in found])
        ends = [number_text(each.last) for each in found[:-1]]
        lower = ["", *(f"{self._number} > {end}" for end in ends)]
        upper = [*(f"{self._number} <= {end}" for end in ends), ""]
        bands: list[list[str]] = [[] for _ in range(condition.branch_count)]
        for each, *tests in zip(found, lower, upper, strict=True):
            bands[each.branch].append(" AND ".join(filter(None, tests)) or f"{self._name} IS NOT NULL")
        return [f"({' OR '.join(own)})" if len(own) > 1 else "".join(own) for own in bands]

    def _by_bands(self, cuts: Sequence[float]) -> list[str]:
        feature = self._feature
        limits = [_largest_left(feature, cut) for cut in cuts if cut < math.inf]
        if feature.time:
            subject = f"CAST({self._name} AS VARCHAR(40))"
            day_end = EPOCH + datetime.timedelta(days=1) - _MICROSECOND
            literals = [quoted_text(_last_moment(limit, _seconds, EPOCH, day_end)[11:]) for limit in limits]
        elif feature.date:
            subject = f"REPLACE(CAST({self._name} AS VARCHAR(40)), 'T', ' ')"
            span = (datetime.datetime.min, datetime.datetime.max)
            literals = [quoted_text(_last_moment(limit, _days, *span)) for limit in limits]
        else:
            subject = self._number
            literals = list(map(number_text, limits))
        lower = ["", *(f"{subject} > {literal}" for literal in literals)]
        upper = [*(f"{subject} <= {literal}" for literal in literals), ""]
        bands = [" AND ".join(filter(None, ends)) for ends in zip(lower, upper, strict=True)]
        return [band or f"{self._name} IS NOT NULL" for band in bands]

    @property
    def _is_loose(self) -> bool:
        """Whether labels match in any case and spacing, and blank text is missing."""
        return bool(self._lookup and self._lookup.any_case and self._lookup.labels)

    @property
    def _label(self) -> str:
        text = f"CAST({self._name} AS VARCHAR(4000))"
        if not self._is_loose:
            return text
        assert self._lookup
        if any(" " in label.strip() for label in self._lookup.labels):
            text = f"REPLACE(REPLACE({text}, '  ', ' '), '  ', ' ')"
        return f"NULLIF(LOWER(TRIM({text})), '')"

    def _literals(self, labels: Iterable[str]) -> list[str]:
        """Every text that a database may make of a value that matches one of the labels."""
        assert self._lookup
        own = set(self._lookup.labels)
        texts = []
        for label in labels:
            key = label_key(label)
            others = [key, f"{key}.0"] if re.fullmatch("-?[0-9]+", key) else []
            others += {"1": ["true", "True", "TRUE"], "0": ["false", "False", "FALSE"]}.get(key, [])
            if _is_number(key):
                others.append(key)
            for text in (label, *(other for other in others if other not in own)):
                texts += _spellings(text) if self._is_loose else [text]
        return [
            f"LOWER({quoted_text(text)})" if self._is_loose and text != text.lower() else quoted_text(text)
            for text in dict.fromkeys(texts)
        ]

    def _by_labels(self, condition: Condition, lookup: Lookup) -> list[str]:
        outcomes = Numbers(np.array([*lookup.values, lookup.other], float))
        *branches, unlisted = condition.route(self._feature.run(self._chain[self._before + 1 :], outcomes))
        groups: list[list[str]] = [[] for _ in range(condition.branch_count)]
        for label, branch in zip(lookup.labels, branches, strict=True):
            if branch != unlisted:
                groups[branch].append(label)
        tests = [self._among(self._label, self._literals(labels)) for labels in groups]
        tests[unlisted] = self._not_among(self._label, self._literals(each for own in groups for each in own))
        return tests

    @staticmethod
    def _among(subject: str, literals: Sequence[str]) -> str:
        return f"{subject} IN ({', '.join(literals)})" if literals else ""

    @staticmethod
    def _not_among(subject: str, literals: Sequence[str]) -> str:
        return f"{subject} NOT IN ({', '.join(literals)})" if literals else f"{subject} IS NOT NULL"
