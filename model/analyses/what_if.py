"""Cells that a person types in place of a row's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError, located, quoted
from sapwood.model.common.labels import MISSING_WORDS, NEW, label_of, match_labels
from sapwood.model.common.notices import Caution
from sapwood.model.tables.inputs import match_names
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Lookup, Notation, Values, first_lookups
from sapwood.model.tree.notation import parse_value, value_text
from sapwood.model.tree.questions import in_user_units


class UnknownLabel(Caution):
    """A row holds a label that the trees never saw."""


@dataclass(frozen=True)
class _Typed:
    name: str
    text: str
    notation: Notation
    distinct = 1

    def numbers(self) -> Floats:
        word = self.text.lower()
        if word in MISSING_WORDS:
            return np.array([np.nan])
        if word in ("true", "false"):
            return np.array([float(word == "true")])
        with located(self.name):
            return np.array([parse_value(self.text, self.notation)])

    def labels(self) -> tuple[Ints, Sequence[str]]:
        return np.array([0 if self.text else -1]), [self.text]


def typed_texts(ensemble: Ensemble, changes: Mapping[str, object]) -> dict[str, str]:
    """By the model's spelling of each column. None and NaN are missing."""
    found = match_names(map(str, changes), ensemble.input_names)
    if unknown := [str(name) for name in changes if str(name) not in found]:
        known = quoted(ensemble.input_names, 12)
        raise SapwoodError(f"The model has no column {quoted(unknown)}. It has {known}.")
    return {
        found[str(name)]: "" if cell is None or cell != cell else label_of(cell).strip()
        for name, cell in changes.items()
    }


def typed_cells(ensemble: Ensemble, texts: Mapping[str, str]) -> dict[str, Values]:
    notations = {feature.input_name: feature.notation for feature in ensemble.features}
    return {name: _Typed(name, text, notations.get(name, "number")) for name, text in texts.items()}


def asked_columns(ensemble: Ensemble) -> list[str]:
    """The columns that some split asks about. No other can change a prediction."""
    asked = {ensemble.features[position].input_name for position in ensemble.used_features}
    return [name for name in ensemble.input_names if name in asked]


def known_labels(ensemble: Ensemble) -> dict[str, list[str]]:
    """What can be chosen in each column of categories."""
    hashed = {
        each.input_name: list(each.hashing.names.values()) for each in ensemble.features if each.hashing
    }
    return hashed | {
        name: list(dict.fromkeys(label for lookup in lookups for label in lookup.labels))
        for name, lookups in first_lookups(ensemble.features, set(ensemble.input_names)).items()
    }


def on_unknown_labels(ensemble: Ensemble, texts: Mapping[str, str]) -> tuple[UnknownLabel, ...]:
    known = known_labels(ensemble)
    hashed = tuple(
        UnknownLabel(f"“{texts[name]}” is none of the labels that the trees know in {name}.", [name])
        for name, hashing in ((each.input_name, each.hashing) for each in ensemble.features)
        if hashing and hashing.known.complete and texts.get(name)
        if not hashing.known.read([texts[name]], exact=False)[1][0]
    )
    return hashed + tuple(
        UnknownLabel(
            f"“{texts[name]}” is none of the labels that the trees know in {name}: {quoted(known[name])}.",
            [name],
        )
        for name, lookups in first_lookups(ensemble.features, texts).items()
        if texts[name]
        and known[name]
        and match_labels([texts[name]], known[name], lookups[0].any_case)[0] == NEW
    )


def starting_texts(ensemble: Ensemble) -> dict[str, str]:
    """A row to start typing from: a known label, or a value that the trees ask about."""
    features = np.concatenate([tree.feature for tree in ensemble.trees[:20]])
    thresholds = np.concatenate([tree.threshold for tree in ensemble.trees[:20]])
    is_cut = np.isfinite(thresholds)
    first_cut = dict(zip(features[is_cut][::-1].tolist(), thresholds[is_cut][::-1].tolist(), strict=True))
    texts: dict[str, str] = {}
    for position, feature in enumerate(ensemble.column_features):
        labels = [label for step in feature.chain if isinstance(step, Lookup) for label in step.labels[:1]]
        if feature.hashing:
            labels = [next(iter(feature.hashing.names.values()), "")]
        number = in_user_units(feature, first_cut[position]) if position in first_cut else 0
        texts.setdefault(feature.input_name, labels[0] if labels else value_text(number, feature.notation))
    return texts
