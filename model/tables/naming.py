"""Names for the labels that a model knows only by their hashes, from the attached rows."""

from dataclasses import replace

import numpy as np

from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature, FrameText

_FEW_LABELS = 255


def with_hashes_named(ensemble: Ensemble, *tables: Rows | None) -> Ensemble:
    """The same ensemble if they name nothing new."""
    features = ensemble.features
    for rows in filter(None, tables):
        features = tuple(_named(feature, rows) for feature in features)
    return ensemble if features == ensemble.features else replace(ensemble, features=features)


def _named(feature: Feature, rows: Rows) -> Feature:
    if not feature.hashing or feature.input_name not in rows.inputs.columns:
        return feature
    column = rows.inputs.column(feature.input_name, slice(0))
    labels, known = column.labels()[1], feature.hashing.known
    hashes, is_named = known.read(labels, isinstance(column, FrameText))
    if not known.complete and len(labels) <= _FEW_LABELS:  # training saw more than the trees ask about
        is_named = ~np.isnan(hashes)
    found = ((int(hashes[place]), labels[place]) for place in np.flatnonzero(is_named).tolist())
    return replace(feature, hashing=feature.hashing.with_names(found))
