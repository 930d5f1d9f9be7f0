"""Which answers have been found, and so may show on the cards and in the chart."""

from dataclasses import dataclass

from sapwood.model.tree.edits.core import Place


@dataclass(frozen=True)
class Solved:
    """Figures go by the key of their step, such as "impurity", "arrival", "contribution" or "raw"."""

    of_nodes: frozenset[tuple[Place, str]] = frozenset()
    of_features: frozenset[tuple[str, str]] = frozenset()

    def __or__(self, other: "Solved") -> "Solved":
        return Solved(self.of_nodes | other.of_nodes, self.of_features | other.of_features)


NOTHING_SOLVED = Solved()
