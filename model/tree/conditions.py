"""The test that a split puts to a row, and the branch that each value takes."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError


@dataclass(frozen=True)
class Condition(ABC):
    """Values are as the trees see them, after the feature's transforms. Branches count from 0."""

    feature: int
    missing_branch: int = field(default=1, kw_only=True)  # one past the others gives them their own

    @property
    def branch_count(self) -> int:
        return max(self._value_branches, self.missing_branch + 1)

    def route(self, values: Floats) -> Ints:
        """The branch that each value takes."""
        return np.where(np.isnan(values), self.missing_branch, self._route_present(values))

    def node_fields(self) -> dict[str, Any]:
        """The condition as a `Node` stores it. `condition_from` is the way back."""
        if self.branch_count != 2:
            raise SapwoodError("A split with a condition has exactly two branches.")
        return {"feature": self.feature, "missing_left": self.missing_branch == 0, **self._test_fields()}

    @property
    @abstractmethod
    def _value_branches(self) -> int: ...

    @abstractmethod
    def _route_present(self, values: Floats) -> Ints: ...

    @abstractmethod
    def _test_fields(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Threshold(Condition):
    """Bands of a number. A value takes the branch of the first cut that it does not exceed, or the last."""

    cuts: tuple[float, ...]  # ascending

    @property
    def _value_branches(self) -> int:
        return len(self.cuts) + 1

    def _route_present(self, values: Floats) -> Ints:
        branches = np.zeros(len(values), np.intp)
        for cut in self.cuts:
            branches += values > cut
        return branches

    def _test_fields(self) -> dict[str, Any]:
        return {"threshold": self.cuts[0], "categories": None}


@dataclass(frozen=True)
class Categories(Condition):
    """A branch for each group of category codes, and a last one for all codes that are not listed."""

    groups: tuple[tuple[int, ...], ...]

    @property
    def _value_branches(self) -> int:
        return len(self.groups) + 1

    def _route_present(self, values: Floats) -> Ints:
        codes = np.trunc(values)
        branches = np.full(len(values), len(self.groups))
        for branch, group in enumerate(self.groups):
            branches[np.isin(codes, group)] = branch
        return branches

    def _test_fields(self) -> dict[str, Any]:
        return {"threshold": math.nan, "categories": self.groups[0]}


def condition_from(
    feature: int, threshold: float, categories: tuple[int, ...] | None, missing_left: bool
) -> Condition | None:
    """None for a leaf, and for a typed split that only names its feature."""
    missing_branch = 0 if missing_left else 1
    if categories is not None:
        return Categories(feature, (categories,), missing_branch=missing_branch)
    if math.isnan(threshold):
        return None
    return Threshold(feature, (threshold,), missing_branch=missing_branch)
