"""Who gets the credit for a derived feature in SHAP values, by CatBoost's rule.

All that is derived from the same columns of labels is one player, whatever cuts and tests it has besides.
A player's value is shared equally among those columns.
"""

from typing import Any

import numpy as np

from sapwood.model.common.arrays import Ints
from sapwood.model.common.notices import Notice
from sapwood.model.tree.ensemble import Ensemble


def player_of_feature(ensemble: Ensemble) -> Ints:
    """A player goes by the first of its features."""
    first: dict[tuple[int, ...], int] = {}
    players = []
    for position, feature in enumerate(ensemble.features):
        columns = tuple(sorted(feature.derived.labelled)) if feature.derived else (position,)
        players.append(first.setdefault(columns, position))
    return np.array(players, np.int32)


def player_notes(ensemble: Ensemble) -> tuple[Notice, ...]:
    if not any(len(each.derived.parts) > 1 for each in ensemble.features if each.derived):
        return ()
    words = (
        "As in CatBoost, a combination's effect is shared equally among its columns of labels, "
        "and the cuts and one-hot tests in it get none."
    )
    return (Notice(words),)


def player_shares(ensemble: Ensemble) -> Any:
    """A sparse matrix, (column features, features)."""
    from scipy.sparse import csr_array

    entries = []
    for position, feature in enumerate(ensemble.features):
        columns = feature.derived.labelled if feature.derived else (position,)
        entries += [(1 / len(columns), column, position) for column in columns]
    shares, *places = zip(*entries, strict=True)
    return csr_array((shares, tuple(places)), (len(ensemble.column_features), len(ensemble.features)))
