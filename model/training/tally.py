"""What the rows of each branch, or of each category, add up to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.compute.criteria import Criterion


@dataclass(frozen=True, eq=False)
class Tally:
    """A line for each part: the weight of each class, then the whole weight, then the number of rows.

    For a numeric target, one weighted sum of distances from `centre` stands in place of the classes.
    """

    lines: Floats
    centre: float | None = None

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def amounts(self) -> Floats:
        return self.lines[:, :-2]

    @property
    def weight(self) -> Floats:
        return self.lines[:, -2]

    @property
    def rows(self) -> Floats:
        return self.lines[:, -1]

    @property
    def outcomes(self) -> Floats:
        """(parts, outputs): the class shares, or the mean."""
        return ratio(self.amounts, self.weight[:, None]) + (self.centre or 0.0)

    def merged(self, branch_of: Ints | Sequence[int]) -> "Tally":
        lines = np.zeros((max(branch_of) + 1, self.lines.shape[1]))
        np.add.at(lines, np.asarray(branch_of), self.lines)
        return Tally(lines, self.centre)

    def decrease(self, criterion: Criterion) -> float:
        shares = self.weight / self.weight.sum()
        if self.centre is not None:
            means = ratio(self.amounts[:, 0], self.weight)
            return float(shares @ (means - shares @ means) ** 2)
        whole = criterion.of_counts(self.amounts.sum(axis=0, keepdims=True))[0]
        return max(0.0, float(whole - shares @ criterion.of_counts(self.amounts)))
