"""How far a split's gain could be chance, judged on the training rows alone.

A column with many categories has many ways to part rows, and one of them does well by luck. Pearson's
chi-square over all its categories allows for that, through its degrees of freedom.
"""

import math
from typing import NamedTuple

import numpy as np

from sapwood.model.common.arrays import ratio
from sapwood.model.training.tally import Tally

_SMALLEST_CHANCE = 1e-300
_LEAST_KEPT = 1e-6  # so that any gain still ranks above none


class Spread(NamedTuple):
    """Of all the rows at a node."""

    size: float  # Kish's effective number of rows, which is their number under equal weights
    variance: float  # of a numeric target


class ChiSquare(NamedTuple):
    value: float
    freedom: int

    @classmethod
    def of(cls, tally: Tally, spread: Spread) -> "ChiSquare":
        weight = tally.weight
        totals = tally.amounts.sum(axis=0)
        parts = int(np.count_nonzero(weight))
        gaps = tally.amounts - np.outer(weight / weight.sum(), totals)
        squares = ratio(gaps**2, weight[:, None]).sum(axis=0)
        if tally.centre is not None:
            return cls(spread.size * float(ratio(squares[0], spread.variance * weight.sum())), parts - 1)
        classes = int(np.count_nonzero(totals))
        return cls(spread.size * float(ratio(squares, totals).sum()), (parts - 1) * (classes - 1))

    @property
    def chance(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(self.freedom, self.value)) if self.freedom else 1.0

    def with_freedom(self, freedom: int) -> float:
        """The value that would be as unlikely with these degrees of freedom."""
        from scipy.special import chdtri

        if (chance := self.chance) > _SMALLEST_CHANCE:
            return float(chdtri(freedom, chance))
        # So far out, the tail's exponent is all that matters.
        return self.value - (self.freedom - freedom) * (1 + math.log(self.value / self.freedom))


def share_kept(sides: Tally, cells: Tally, spread: Spread) -> float:
    """The part of a split's gain that a column of two values would need, to be as significant."""
    column = ChiSquare.of(cells, spread)
    parts = int(np.count_nonzero(cells.weight))
    if parts <= 2 or not column.freedom:
        return 1.0
    plain = column.with_freedom(column.freedom // (parts - 1))
    return float(np.clip(ratio(plain, ChiSquare.of(sides, spread).value), _LEAST_KEPT, 1))


def chance_of_best_cut(found: ChiSquare, cuts: int, rows: float, least_rows: int) -> float:
    """For the best of many thresholds: Bonferroni's bound, or Miller and Siegmund's if that is lower."""
    looks = 1 + max(found.value, 4) * math.log(max(1, rows / least_rows - 1))
    return min(1.0, found.chance * max(1, min(cuts, looks)))
