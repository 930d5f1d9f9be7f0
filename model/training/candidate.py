"""One feature's best split at a node, and how it is judged."""

from dataclasses import dataclass

from sapwood.model.training.chance import ChiSquare, Spread, chance_of_best_cut
from sapwood.model.training.tally import Tally
from sapwood.model.tree.conditions import Condition


@dataclass(frozen=True, eq=False)
class Candidate:
    condition: Condition
    decrease: float
    score: float  # what the criterion chooses by: the decrease, or the gain ratio
    merit: float  # the score, less what having many categories or branches lends it
    sides: Tally  # of its branches
    cells: Tally  # of the column's categories; for a number, the same as `sides`
    spread: Spread
    cuts: int  # how many thresholds were tried
    least_rows: int

    @property
    def chance(self) -> float:
        """How often a column like this one, but unrelated to the target, would do as well."""
        found = ChiSquare.of(self.cells, self.spread)
        return chance_of_best_cut(found, self.cuts, float(self.sides.rows.sum()), self.least_rows)
