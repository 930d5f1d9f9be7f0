"""An importance for each feature, with what a reader needs to know about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.common.errors import quoted
from sapwood.model.common.labels import short_names
from sapwood.model.common.numerals import counted

if TYPE_CHECKING:
    from sapwood.model.analyses.importance.attribution import Attribution


@dataclass(frozen=True, eq=False)
class Importance(Result):
    """A value for each feature.

    Attributes
    ----------
    method : str
        Such as "mdi".
    names : tuple of str
        The features, input columns or groups, in the model's order.
    values : ndarray of shape (names,)
        Raw values. `raw` and `shares` give them by name.
    low, high : ndarray of shape (names,), or None
        The 95% interval of a permutation importance.
    notes : tuple of str
        How the values were measured, and any reason to doubt them.
    """

    method: str
    names: tuple[str, ...]
    values: Floats
    label: str  # the method in words, with its criterion or metric
    notes: tuple[str, ...] = ()
    low: Floats | None = None  # an interval, in the units of `values`
    high: Floats | None = None
    members: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)  # each group's columns
    attribution: "Attribution | None" = field(default=None, repr=False)  # for a sum over splits
    shuffle_error: Floats | None = field(default=None, repr=False)  # how far another seed would move a value
    merged: tuple[tuple[str, ...], Floats] | None = field(default=None, repr=False)  # by column, for SHAP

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

    @property
    def by_column(self) -> "Importance":
        """With one-hot columns merged. Permutation importance stays as it was measured."""
        if self.merged:
            return replace(self, names=self.merged[0], values=self.merged[1], merged=None)
        if self.attribution is None or self.attribution.by_column is self.attribution:
            return self
        return self.attribution.by_column.importance

    def headline(self) -> str:
        leaders = [self.titles[bar] for bar in self.ranking[:3] if self.values[bar] > 0]
        led = f", led by {quoted(leaders)}" if leaders else ""
        return f"{self.label} of {counted(len(self.names), 'feature')}{led}"

    def columns(self) -> Columns:
        """One row for each feature, largest first."""
        order = self.ranking
        columns: Columns = {"feature": [self.names[bar] for bar in order], self.method: self.values[order]}
        if not self.signed:
            columns["share"] = self.share_values[order]
        if self.low is not None and self.high is not None:
            columns |= {"low": self.low[order], "high": self.high[order]}
        return columns
