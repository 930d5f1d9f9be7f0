"""The test that a split puts to a row, and the branch that each value takes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.limits import MAGNITUDE


@dataclass(frozen=True)
class Condition(ABC):
    """Values are as the trees see them, after the feature's transforms. Branches count from 0."""

    feature: int
    missing_branch: int = field(default=1, kw_only=True)  # one past the others gives them their own

    @property
    def branch_count(self) -> int:
        return max(self.value_branches, self.missing_branch + 1)

    @property
    def parts_missing(self) -> bool:
        """Whether missing values have a branch of their own."""
        return self.missing_branch == self.value_branches

    def route(self, values: Floats) -> Ints:
        """The branch that each value takes."""
        return np.where(np.isnan(values), self.missing_branch, self._route_present(values))

    def link(self, branch: int) -> "Condition":
        """The two-way test that parts one branch from those after it, once the earlier ones are gone."""
        missing_branch = 0 if branch == self.missing_branch else 1
        if branch == self.value_branches - 1:  # only missing values are left to part from
            return Threshold(self.feature, (math.inf,), missing_branch=missing_branch)
        return replace(self._only(branch), missing_branch=missing_branch)

    def node_fields(self) -> dict[str, Any]:
        """The condition as a `Node` stores it. `condition_from` is the way back."""
        blank = {"threshold": math.nan, "categories": None, "missing_left": False, "multiway": None}
        if self.branch_count > 2:
            return blank | {"feature": self.feature, "multiway": replace(self, feature=-1)}
        test = self.link(0)._test_fields()
        return blank | {"feature": self.feature, "missing_left": self.missing_branch == 0} | test

    def fault(self) -> str:
        """What makes it unusable, as words that follow "A split"."""
        if not 0 <= self.missing_branch <= self.value_branches or self.branch_count < 2:
            return "needs two or more branches, one of which takes missing values"
        return ""

    @abstractmethod
    def _only(self, branch: int) -> "Condition": ...

    @property
    @abstractmethod
    def value_branches(self) -> int:
        """How many branches take values that are present."""

    @abstractmethod
    def _route_present(self, values: Floats) -> Ints: ...

    @abstractmethod
    def _test_fields(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Threshold(Condition):
    """Bands of a number. A value takes the branch of the first cut that it does not exceed, or the last."""

    cuts: tuple[float, ...]  # ascending

    @property
    def value_branches(self) -> int:
        return len(self.cuts) + 1

    def _route_present(self, values: Floats) -> Ints:
        branches = np.zeros(len(values), np.intp)
        for cut in self.cuts:
            branches += values > cut
        return branches

    def with_cuts(self, cuts: Iterable[float]) -> "Threshold":
        """Missing values stay with the first band, with the last, or apart."""
        rising = tuple(sorted(set(cuts)))
        missing_branch = min(self.missing_branch, len(rising))
        if self.missing_branch >= len(self.cuts):
            missing_branch = len(rising) + self.parts_missing
        return replace(self, cuts=rising, missing_branch=missing_branch)

    def with_cut(self, position: int, cut: float) -> "Threshold":
        return replace(self, cuts=(*self.cuts[:position], cut, *self.cuts[position + 1 :]))

    def fault(self) -> str:
        if any(map(math.isnan, self.cuts)) or any(low >= high for low, high in pairwise(self.cuts)):
            return "needs thresholds that rise from each to the next"
        if self.branch_count > 2 and any(abs(cut) > MAGNITUDE for cut in self.cuts):
            return f"with many branches needs thresholds within {MAGNITUDE:.0e}"
        return super().fault()

    def _only(self, branch: int) -> Condition:
        return Threshold(self.feature, (self.cuts[branch],))

    def _test_fields(self) -> dict[str, Any]:
        return {"threshold": self.cuts[0]}


@dataclass(frozen=True)
class Categories(Condition):
    """A branch for each group of category codes, and a last one for all codes that are not listed."""

    groups: tuple[tuple[int, ...], ...]

    @property
    def value_branches(self) -> int:
        return len(self.groups) + 1

    def _route_present(self, values: Floats) -> Ints:
        branch_of = {code: branch for branch, group in enumerate(self.groups) for code in group}
        codes = np.array([*sorted(branch_of), math.inf])
        branches = np.array([*(branch_of[code] for code in sorted(branch_of)), len(self.groups)])
        whole = np.trunc(values)
        found = np.searchsorted(codes[:-1], whole)
        return np.where(codes[found] == whole, branches[found], len(self.groups))

    def fault(self) -> str:
        if sum(len(set(group)) for group in self.groups) > len(set().union(*self.groups)):
            return "cannot send a category down two branches"
        return super().fault()

    def _only(self, branch: int) -> Condition:
        return Categories(self.feature, (self.groups[branch],))

    def _test_fields(self) -> dict[str, Any]:
        return {"categories": self.groups[0]}


def condition_from(
    feature: int,
    threshold: float,
    categories: tuple[int, ...] | None,
    missing_left: bool,
    multiway: Condition | None,
) -> Condition | None:
    """None for a leaf, and for a typed split that only names its feature."""
    if multiway is not None:
        return replace(multiway, feature=feature)
    missing_branch = 0 if missing_left else 1
    if categories is not None:
        return Categories(feature, (categories,), missing_branch=missing_branch)
    if math.isnan(threshold):
        return None
    return Threshold(feature, (threshold,), missing_branch=missing_branch)
