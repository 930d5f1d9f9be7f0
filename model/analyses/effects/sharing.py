"""From the interactions of players, some of which are combinations, to those of the user's columns."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from sapwood.model.analyses.importance.players import player_shares
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.tree.ensemble import Ensemble

_Entry = tuple[tuple[int, int], int, float]  # a pair of columns, a slot, and the pair's share of it


class Sharing:
    """As in CatBoost, a pair of players shares equally among the pairs of their columns."""

    def __init__(self, ensemble: Ensemble, first: Ints, second: Ints, focus: int | None) -> None:
        """`first` and `second` are the players of each slot. With a `focus`, only its pairs are kept."""
        from scipy.sparse import csr_array

        self._shares = player_shares(ensemble)
        owners = [
            feature.derived.labelled if feature.derived else (position,)
            for position, feature in enumerate(ensemble.features)
        ]
        entries = [
            entry
            for entry in _entries(owners, first.tolist(), second.tolist())
            if focus is None or focus in entry[0]
        ]
        pairs = {pair: place for place, pair in enumerate(sorted({pair for pair, _, _ in entries}))}
        self.first, self.second = np.array(list(pairs), int).reshape(-1, 2).T
        places = np.array([(pairs[pair], slot) for pair, slot, _ in entries], int).reshape(-1, 2)
        shape = (len(pairs), len(first))
        self._pairs = csr_array(([share for _, _, share in entries], tuple(places.T)), shape)

    def of(self, shap: Floats, pairs: Floats) -> tuple[Floats, Floats]:
        """(outputs, columns, rows) and (outputs, pairs of columns, rows), from the same by players."""
        return (
            np.array([self._shares @ each for each in shap]),
            np.array([self._pairs @ each for each in pairs]),
        )


def _entries(owners: Sequence[tuple[int, ...]], first: list[int], second: list[int]) -> Iterator[_Entry]:
    for slot, (one, other) in enumerate(zip(first, second, strict=True)):
        share = 1 / (len(owners[one]) * len(owners[other]))
        for a, b in product(owners[one], owners[other]):
            if a != b:
                yield (min(a, b), max(a, b)), slot, share
