"""The user's own values beside their SHAP values, and the column that accounts for their spread."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from sapwood.model.analyses.effects.grids import grid_of
from sapwood.model.analyses.effects.interactions import PairStrengths
from sapwood.model.analyses.importance.one_hot import one_hot_bars
from sapwood.model.analyses.importance.shap import Shap
from sapwood.model.common.arrays import Floats
from sapwood.model.common.progress import silent
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Notation

_PARTNER_ROWS, _PARTNER_FLAGS = 128, 6


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. NaN is a missing value."""

    name: str
    numbers: Floats  # amounts, or positions among the labels
    labels: tuple[str, ...] | None = None
    notation: Notation = "number"


def cells_of(ensemble: Ensemble, rows: Rows, name: str) -> Cells:
    """`name` is an input column, or what the one-hot columns that a model was given have in common."""
    names, bar_of_feature = one_hot_bars(ensemble)
    positions = np.flatnonzero(bar_of_feature[: len(ensemble.column_features)] == names.index(name)).tolist()
    inputs = list(dict.fromkeys(ensemble.features[position].input_name for position in positions))
    if len(inputs) > 1:
        flags = np.array([rows.inputs.column(each, rows.index).numbers() for each in inputs])
        is_set = flags > 0.5
        # No flag is set for a category that was dropped, and flags that merely share a prefix can all be.
        codes = np.where(is_set.sum(axis=0) == 1, is_set.argmax(axis=0), len(inputs) + is_set.any(axis=0))
        flagged = (*(each[len(name) + 1 :] for each in inputs), "(other)", "(several)")
        return Cells(name, np.where(np.isnan(flags).all(axis=0), np.nan, codes), flagged)
    column, grid = rows.inputs.column(inputs[0], rows.index), grid_of(inputs[0], positions, rows, len(rows))
    if grid.values.dtype != object:
        numbers = column.numbers()
        return Cells(name, np.where(np.isfinite(numbers), numbers, np.nan), None, grid.notation)
    codes, labels = column.labels()
    places = {label: place for place, label in enumerate(grid.values.tolist())}
    return Cells(
        name, np.array([*(places.get(each, np.nan) for each in labels), np.nan])[codes], tuple(places)
    )


def strongest_partner(shap: Shap, name: str) -> str | None:
    """The column with which this one has the largest SHAP interactions, on a sample of the rows."""
    ensemble, rows = shap.ensemble, shap.rows.sample(_PARTNER_ROWS)
    names, bar_of_feature = one_hot_bars(ensemble)
    owners = {
        each.input_name: names[bar] for each, bar in zip(ensemble.features, bar_of_feature, strict=True)
    }
    members = [each for each, owner in owners.items() if owner == name]
    if len(members) > _PARTNER_FLAGS:
        members.sort(key=lambda each: -np.nansum(rows.inputs.column(each, rows.index).numbers()))
    totals: dict[str, float] = defaultdict(float)
    for member in members[:_PARTNER_FLAGS]:
        for other, strength in PairStrengths(member).run(ensemble, rows, silent).of(member).items():
            totals[owners[other]] += strength
    totals.pop(name, None)
    return max(totals, key=totals.__getitem__, default=None)
