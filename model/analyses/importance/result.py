"""An importance for each feature, with what a reader needs to know about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.common.arrays import Floats, Ints, ratio

if TYPE_CHECKING:
    from sapwood.model.analyses.importance.attribution import Attribution


def short_names(names: Sequence[str]) -> tuple[str, ...]:
    """The names without a pipeline's prefixes, such as "num__", where that leaves them distinct."""
    short = tuple(name.partition("__")[2] for name in names)
    return short if all(short) and len(set(short)) == len(short) else tuple(names)


@dataclass(frozen=True, eq=False)
class Importance:
    method: str
    names: tuple[str, ...]
    values: Floats
    label: str  # the method in words, with its criterion or metric
    notes: tuple[str, ...] = ()
    low: Floats | None = None  # an interval, in the units of `values`
    high: Floats | None = None
    members: Mapping[str, Sequence[str]] = field(
        default_factory=dict, repr=False
    )  # the columns of each group
    attribution: "Attribution | None" = field(default=None, repr=False)  # for a sum over splits

    @cached_property
    def raw(self) -> dict[str, float]:
        return dict(zip(self.names, self.values.tolist(), strict=True))

    @property
    def shares(self) -> dict[str, float] | None:
        """They sum to 1, or are all zero. None for a method whose values can be negative."""
        return None if self.signed else dict(zip(self.names, self.share_values.tolist(), strict=True))

    @cached_property
    def titles(self) -> tuple[str, ...]:
        return short_names(self.names)

    @property
    def signed(self) -> bool:
        return METHODS[self.method].signed

    @property
    def total(self) -> float:
        return float(self.values.sum())

    @cached_property
    def share_values(self) -> Floats:
        return ratio(self.values, self.total)

    @cached_property
    def ranking(self) -> Ints:
        return np.argsort(-self.values, kind="stable")

    def table(self) -> list[Sequence[object]]:
        """A header, then one row for each feature, largest first."""
        columns: dict[str, Sequence[object]] = {"feature": self.names, self.method: self.values.tolist()}
        if not self.signed:
            columns["share"] = self.share_values.tolist()
        if self.low is not None and self.high is not None:
            columns |= {"low": self.low.tolist(), "high": self.high.tolist()}
        return [list(columns), *([column[bar] for column in columns.values()] for bar in self.ranking)]
