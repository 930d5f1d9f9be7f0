"""A column's values in a few named bands: its categories, or ranges of its numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sapwood.model.analyses.effects.effect import MISSING_POINT
from sapwood.model.analyses.effects.grids import features_by_column, grid_of
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.labels import MISSING, NEW, label_key, match_rows
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Notation
from sapwood.model.tree.notation import value_text

OTHER = "(other)"


@dataclass(frozen=True, eq=False)
class Bands:
    name: str
    named: tuple[str, ...]
    edges: Floats | None  # the upper ends of all ranges but the last; None for categories
    notation: Notation

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.named, OTHER, MISSING_POINT)

    def codes(self, rows: Rows) -> Ints:
        """Each row's place among `labels`."""
        column, count = rows.inputs.column(self.name, rows.index), len(self.named)
        if self.edges is None:
            found = match_rows(*column.labels(), self.named)
            return np.select([found == NEW, found == MISSING], [count, count + 1], found)
        numbers = column.numbers()
        return np.where(np.isnan(numbers), count + 1, np.searchsorted(self.edges, numbers))

    def counts(self, rows: Rows) -> Ints:
        return np.bincount(self.codes(rows), minlength=len(self.labels))


def bands_of(ensemble: Ensemble, name: str, tables: Sequence[Rows], most: int, least_rows: int = 1) -> Bands:
    """Ranges hold about as many of the first table's rows each. A named category has `least_rows` or more."""
    grids = [grid_of(name, features_by_column(ensemble)[name], rows, most) for rows in tables]
    notation = grids[0].notation
    if any(grid.values.dtype == object for grid in grids):
        labels = {
            label_key(label): label for grid in grids if grid.values.dtype == object for label in grid.values
        }
        bands = Bands(name, tuple(labels.values()), None, notation)
        counts = np.max([bands.counts(rows) for rows in tables], axis=0)
        common = tuple(
            label for label, count in zip(bands.named, counts, strict=False) if count >= least_rows
        )
        return Bands(name, common, None, notation)
    columns = [rows.inputs.column(name, rows.index).numbers() for rows in tables]
    numbers = np.concatenate(columns)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if len(distinct) <= most:
        return Bands(name, tuple(value_text(value, notation) for value in distinct), distinct[:-1], notation)
    first = columns[0][np.isfinite(columns[0])]
    cuts = np.quantile(first if len(first) else distinct, np.arange(1, most) / most, method="lower")
    edges = np.unique(cuts)
    ends = [value_text(edge, notation) for edge in edges]
    between = (f"> {low} and ≤ {high}" for low, high in pairwise(ends))
    return Bands(name, (f"≤ {ends[0]}", *between, f"> {ends[-1]}"), edges, notation)
