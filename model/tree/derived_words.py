"""Derived features in words."""

from collections.abc import Sequence

import numpy as np

from sapwood.model.common.arrays import Floats
from sapwood.model.tree.derived import Cut, Derived, Match, Statistic, keys_of
from sapwood.model.tree.features import Feature

_MISSING_BORDER = 3e38  # beyond it, a border parts only missing values from the rest
_KINDS = {"above": "target rate", "class": "class rate", "mean": "target mean", "frequency": "frequency"}


def derived_words(derived: Derived, features: Sequence[Feature]) -> str:
    """Such as "city × (age > 40): target rate, prior 0.5"."""
    if isinstance(derived, Match):
        return _match_words(derived, features)
    tally, combination = derived.tally, derived.tally.combination
    parts = [features[position].name for position in combination.labelled]
    parts += [f"({_cut_words(cut, features)})" for cut in combination.cuts]
    parts += [f"({_match_words(match, features)})" for match in combination.matches]
    words = f"{' × '.join(parts)}: {_KINDS[tally.kind]}"
    if tally.kind == "class" or (tally.kind == "above" and tally.counts.shape[1] > 2):
        words += f" {'of' if tally.kind == 'class' else 'above'} level {derived.target_class}"
    if derived.prior_weight != 1:
        return f"{words}, prior {derived.prior:g}/{derived.prior_weight:g}"
    return f"{words}, prior {derived.prior:g}" if derived.prior else words


def _match_words(match: Match, features: Sequence[Feature]) -> str:
    column = features[match.feature]
    assert column.hashing
    return f"{column.name} is {column.hashing.name_of(match.code)}"


def _cut_words(cut: Cut, features: Sequence[Feature]) -> str:
    name = features[cut.feature].name
    if abs(cut.border) > _MISSING_BORDER:
        return f"{name} is {'missing' if cut.border > 0 else 'present'}"
    return f"{name} > {cut.border:.6g}".replace("> -", "> −")


def by_label(derived: Derived, features: Sequence[Feature]) -> tuple[tuple[str, ...], Floats] | None:
    """Labels with the value of each, and last that of any other. None where labels cannot tell it."""
    hashing = features[derived.labelled[0]].hashing
    assert hashing
    if not isinstance(derived, Statistic):
        return (hashing.name_of(derived.code),), np.array([1.0, 0.0])
    if len(derived.parts) > 1 or not hashing.names or not hashing.known.complete:
        return None
    hashes, names = hashing.listing
    return names, derived.rates[np.append(derived.tally.rows_of(keys_of([hashes])), -1)].astype(float)
