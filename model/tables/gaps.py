"""Which columns had missing values in training, going by the attached rows."""

from dataclasses import replace

import numpy as np

from sapwood.model.common.labels import MISSING, match_rows
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Lookup

_RECORD_IT = ("LightGBM", "CatBoost")  # their files say it of each plain number


def with_missing_noted(ensemble: Ensemble, training: Rows | None, heldout: Rows | None) -> Ensemble:
    """Held-out rows stand in for the training rows only where nothing else can tell."""
    library = ensemble.origin.library if ensemble.origin else ""
    was_trained_here = ensemble.attachment and ensemble.attachment.training
    rows = training if was_trained_here or training else heldout
    found = _columns_with_missing(rows) if rows else frozenset()
    if library in _RECORD_IT:  # but not of categories, or of what a pipeline filled in
        found &= {feature.input_name for feature in ensemble.features if feature.chain}
    if found <= ensemble.had_missing:
        return ensemble
    return replace(ensemble, had_missing=ensemble.had_missing | found)


def _columns_with_missing(rows: Rows) -> frozenset[str]:
    found: dict[str, bool] = {}
    for feature, encoded in zip(rows.inputs.features, rows.columns, strict=True):
        name = feature.input_name
        if name in found:
            continue
        if not feature.transforms:
            found[name] = bool(np.isnan(encoded).any())
            continue
        column = rows.inputs.column(name, rows.index)  # as it was before any step filled its gaps
        if isinstance(first := feature.transforms[0], Lookup) and first.labels:
            found[name] = bool((match_rows(*column.labels(), first.labels) == MISSING).any())
        elif not isinstance(first, Lookup):
            found[name] = bool(np.isnan(column.numbers()).any())
    return frozenset(name for name, has_missing in found.items() if has_missing)
