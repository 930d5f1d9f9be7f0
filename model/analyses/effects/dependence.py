"""Partial dependence: the mean prediction as one column takes each of its values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from sapwood.model.analyses.analysis import Analysis, Columns, Needs, Result, output_named
from sapwood.model.analyses.effects.curves import Curves
from sapwood.model.analyses.effects.effect import MISSING_POINT, Effect
from sapwood.model.analyses.effects.grids import Grid, features_by_column, grid_of
from sapwood.model.analyses.effects.naming import columns_named, one_of, predicted_names, subjects_of
from sapwood.model.analyses.predictions.outcomes import predicted
from sapwood.model.common import limits
from sapwood.model.common.arrays import Array, Floats
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.notices import Notice
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress, part, tracked
from sapwood.model.compute.prediction import packed_trees, why_not_predict, why_not_score
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

POINTS = 50
_SINGLE_ROWS = 40
_SINGLE_FIGURES = 2**21
_QUICK_ROWS = 2000
_QUICK_FIGURES = 15_000_000  # rows times points times outputs
_QUICK_STEPS = 40_000_000  # of rows down trees


@dataclass(frozen=True, eq=False, repr=False)
class Dependence(Result):
    """The mean prediction as each column takes each of its values, and all others stay as they are.

    Attributes
    ----------
    names : tuple of str
        The input columns.
    outputs : tuple of str
        The classes, or the targets.
    grid : dict of str to ndarray of shape (points,)
        Numbers in rising order, or the labels of categories. Dates are days since 1970.
    values : dict of str to ndarray of shape (points, outputs)
        Probabilities, or values in the target's units.
    curves : dict of str to ndarray of shape (rows, points, outputs)
        The same for up to 40 single rows, whose positions are `curve_rows`.
    sentences : dict of str to str
        Each column's direction in words.
    effects : dict of str to Effect
        All of these for one column, with its `shape` and the prediction where it is `missing`.
    """

    effects: Mapping[str, Effect]
    outputs: tuple[str, ...]
    rows: int
    curve_rows: Array = field(repr=False)
    notes: tuple[str, ...] = ()

    def headline(self) -> str:
        return f"Partial dependence of {counted(len(self.names), 'column')}, on {counted(self.rows, 'row')}"

    def shown_columns(self) -> Columns:
        return {
            "feature": [each.name for each in self.ranked],
            "effect": [each.sentence for each in self.ranked],
        }

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.effects)

    @cached_property
    def grid(self) -> dict[str, Array]:
        return {name: effect.grid for name, effect in self.effects.items()}

    @cached_property
    def values(self) -> dict[str, Floats]:
        return {name: effect.values for name, effect in self.effects.items()}

    @cached_property
    def curves(self) -> dict[str, Floats]:
        return {name: effect.curves for name, effect in self.effects.items()}

    @cached_property
    def sentences(self) -> dict[str, str]:
        return {name: effect.sentence for name, effect in self.effects.items()}

    @cached_property
    def ranked(self) -> list[Effect]:
        """The column that moves the prediction furthest first."""
        return sorted(self.effects.values(), key=lambda effect: -effect.size)

    def focused(self, column: str | None = None, output: int | str | None = None) -> "Dependence":
        """The result for one of its columns, or speaking of one class or target."""
        names = self.names if column is None else [one_of(column, self.names)]
        effects = {name: self.effects[name] for name in names}
        if output is not None:
            position = output_named(self.outputs, output)
            effects = {name: replace(effect, output=position) for name, effect in effects.items()}
        return replace(self, effects=effects)

    def columns(self) -> Columns:
        """One row for each point of each column. `number` is empty for categories and missing values."""
        names: list[str] = []
        labels: list[str] = []
        numbers, values = [], []
        for effect in self.effects.values():
            labels += effect.labels
            numbers.append(np.full(len(effect.grid), np.nan) if effect.is_categorical else effect.grid)
            values.append(effect.values)
            if effect.missing is not None:
                labels.append(MISSING_POINT)
                numbers.append(np.full(1, np.nan))
                values.append(effect.missing[None])
            names += [effect.name] * (len(labels) - len(names))
        is_probability = self.ranked[0].is_probability
        titles = [f"probability_{name}" if is_probability else name for name in self.outputs]
        columns: Columns = {"feature": names, "value": labels, "number": np.concatenate(numbers)}
        return columns | dict(zip(titles, np.concatenate(values).T, strict=True))

    def as_json(self) -> dict[str, Any]:
        features = [
            {
                "name": effect.name,
                "shape": effect.shape,
                "sentence": effect.sentence,
                "grid": effect.grid.tolist(),
                "labels": effect.labels,
                "values": effect.values.tolist(),
                "missing": None if effect.missing is None else effect.missing.tolist(),
            }
            for effect in self.ranked
        ]
        return {
            "features": features,
            "outputs": list(self.outputs),
            "rows": self.rows,
            "notes": list(self.notes),
        }


@dataclass(frozen=True)
class PartialDependence(Analysis[Dependence]):
    name = "Partial dependence"
    needs = Needs.ROWS
    features: Sequence[str] | None = None
    points: int = POINTS
    quick: bool = False
    targets: Sequence[str] = ()  # their names, for a model that does not know them

    @classmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        return why_not_predict(ensemble) or why_not_score(ensemble)

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Dependence:
        assert rows
        if not isinstance(self.points, Integral) or not 2 <= self.points <= limits.GRID_POINTS:
            raise SapwoodError(
                f"The number of points must be a whole number from 2 to {limits.GRID_POINTS:,}."
            )
        made = features_by_column(ensemble)
        names = columns_named(ensemble, self.features)
        grids = [
            grid_of(name, made[name], rows, self.points) for name in tracked(names, part(progress, 0, 0.1))
        ]
        curves = Curves(ensemble, grids)
        figures_a_row = curves.places * ensemble.outputs
        sample = rows.sample(quick_dependence_rows(ensemble, self.points)) if self.quick else rows
        means = curves.mean(sample, part(progress, 0.1, 0.95))
        singles = sample.sample(max(3, min(_SINGLE_ROWS, _SINGLE_FIGURES // figures_a_row)))
        each = curves.each(singles, part(progress, 0.95, 1))
        subjects = subjects_of(ensemble, self.targets)
        effects = _effects(ensemble, grids, curves.starts.tolist(), means, each, sample, subjects)
        notes = [
            Notice(f"“{grid.name}” has {grid.left_out:,} rarer categories that are not shown.", [grid.name])
            for grid in grids
            if grid.left_out
        ]
        positions = np.flatnonzero(np.isin(rows.index, singles.index))
        outputs = predicted_names(ensemble)
        return Dependence(
            effects, outputs, len(sample), positions, (*sample.notes_as_sample_of(rows), *notes)
        )


def quick_dependence_rows(ensemble: Ensemble, points: int) -> int:
    """The same whichever columns are asked for, so that a column has one curve everywhere."""
    packed, places = packed_trees(ensemble), max(1, len(ensemble.input_names) * points)
    depth = 1 + float(packed.depths.mean())
    walks = places if packed.takes_median or ensemble.has_derived else depth / 2
    by_steps = int(_QUICK_STEPS / (len(packed.trees) * depth * walks))
    return max(200, min(_QUICK_ROWS, by_steps, _QUICK_FIGURES // (places * ensemble.outputs)))


def _effects(
    ensemble: Ensemble,
    grids: Sequence[Grid],
    starts: Sequence[int],
    means: Floats,
    each: Floats,
    rows: Rows,
    subjects: Sequence[str],
) -> dict[str, Effect]:
    is_probability = len(ensemble.classes) == means.shape[1]
    if is_probability:  # a running sum can end a last bit outside
        np.clip(means, 0, 1, out=means)
        np.clip(each, 0, 1, out=each)
    spreads = predicted(ensemble, packed_trees(ensemble).predict(rows.sample(300).columns)).std(axis=0)
    effects = {}
    for grid, start in zip(grids, starts, strict=False):
        own = slice(start, start + len(grid.values))
        output = ensemble.event_class
        if output is None or not is_probability:
            output = int(np.ptp(means[own], axis=0).argmax()) if len(grid.values) else 0
        effects[grid.name] = Effect(
            name=grid.name,
            grid=grid.values,
            values=means[own],
            curves=each[:, own],
            missing=means[own.stop] if grid.has_missing else None,
            notation=grid.notation,
            output=output,
            subjects=subjects,
            is_probability=is_probability,
            spreads=spreads,
            left_out=grid.left_out,
        )
    return effects
