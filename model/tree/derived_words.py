"""Derived features in words."""

from collections.abc import Sequence

import numpy as np

from sapwood.model.common.arrays import Floats
from sapwood.model.tree.derived import Cut, Derived, Match, Statistic, keys_of
from sapwood.model.tree.features import Feature

_MISSING_BORDER = 3e38  # beyond it, a border parts only missing values from the rest
_KINDS = {"above": "target rate", "class": "class rate", "mean": "target mean", "frequency": "frequency"}


def derived_name(derived: Derived, features: Sequence[Feature]) -> str:
    """Such as "city × (age > 40): joint target rate (prior 0.5)"."""
    if isinstance(derived, Match):
        return _match_words(derived, features)
    return f"{derived_subject(derived, features)}: {measure_words(derived)}"


def derived_subject(derived: Derived, features: Sequence[Feature]) -> str:
    """What it is made from: "city", or "city × (age > 40)"."""
    parts = [features[position].name for position in derived.labelled]
    if isinstance(derived, Statistic):
        parts += [f"({_cut_words(cut, features)})" for cut in derived.tally.combination.cuts]
        parts += [f"({_match_words(match, features)})" for match in derived.tally.combination.matches]
    return " × ".join(parts)


def measure_words(statistic: Statistic) -> str:
    kind, levels = statistic.tally.kind, statistic.tally.counts.shape[1]
    words = f"joint {_KINDS[kind]}" if len(statistic.parts) > 1 else _KINDS[kind]
    if kind == "class" or (kind == "above" and levels > 2):
        words += f" {'at' if kind == 'class' else 'above'} level {statistic.target_class + 1} of {levels}"
    if statistic.prior_weight != 1:
        return f"{words} (prior {statistic.prior:g}/{statistic.prior_weight:g})"
    return f"{words} (prior {statistic.prior:g})" if statistic.prior else words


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
