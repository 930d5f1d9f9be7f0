"""Comparing two models."""

from collections.abc import Sequence

import numpy as np

from sapwood.model.analyses.effects.comparison import (
    Comparison,
    FindSide,
    Options,
    Side,
    comparison_of,
    other_outputs,
)
from sapwood.model.analyses.effects.dependence import POINTS
from sapwood.model.common.errors import RowsNeeded, SapwoodError, located, refuse_if
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress, silent
from sapwood.model.loading import load
from sapwood.model.model import Model
from sapwood.model.tables.containers import FromSparse
from sapwood.model.tables.rows import target_names
from sapwood.model.tree.ensemble import Ensemble


def compare(
    model: object,
    other: object,
    X: object = None,
    y: object = None,
    *,
    weight: object = None,
    titles: Sequence[str] | None = None,
    points: int = POINTS,
    surely_held_out: bool = False,
    quick: bool = False,
    progress: Progress = silent,
) -> Comparison:
    """Two models side by side on the same rows: scores, ranks, verdicts, effects and disagreements.

    Parameters
    ----------
    model, other : Model, or whatever `load` takes
        They must predict the same target, and may take different columns.
    X, y, weight
        Rows with the columns of both, which trained neither. Any that are known to have trained one
        are left out for both. By default, the held-out rows of `model`.
    titles : pair of str, optional
        What to call the two. By default, their file names or their kinds.
    points : int
        The most points on an effect curve.
    surely_held_out : bool
        Vouch for new rows that look like the training rows, on which a model otherwise gets no verdicts.
    quick : bool
        Take the effect curves from a sample where all rows would take long, as the window does.
    progress : callable, optional
        Receives numbers from 0 to 1.

    Returns
    -------
    Comparison
    """
    models = [each if isinstance(each, Model) else load(each) for each in (model, other)]
    names = _titles(models, titles)
    for each, name in zip(models, names, strict=True):
        with located(name):
            refuse_if(FindSide.why_not(each.ensemble))
    other_outputs(models[0].ensemble, models[1].ensemble)
    with located(names[0]):
        first = models[0].run(FindSide(), X, y, weight)
    if X is None:
        X = _source_of(first, models[1].ensemble)
    if y is None:
        y, weight = _targets_of(first, weight)
    with located(names[1]):
        second = models[1].run(FindSide(), X, y, weight)
    targets = target_names(first.ensemble, range(first.rows.inputs.count), y)
    return comparison_of(first, second, Options(names, points, quick, surely_held_out, targets), progress)


def _source_of(side: Side, other: Ensemble) -> object:
    inputs = side.rows.inputs
    habits = {
        (bool(each.inputs), bool(each.origin and each.origin.gaps_are_missing))
        for each in (side.ensemble, other)
    }
    if isinstance(inputs.array, FromSparse) and len(habits) > 1:
        raise RowsNeeded("The two models read a sparse matrix differently. Give the matrix itself.")
    return inputs.array if inputs.table is None else inputs.table


def _targets_of(side: Side, weight: object) -> tuple[object, object]:
    """The `y` and `weight` under which another model finds the same rows."""
    ensemble, rows, attachment = side.ensemble, side.rows, side.ensemble.attachment
    assert attachment
    if attachment.targets and weight is not None:
        return list(attachment.targets), weight
    if attachment.targets and (attachment.weight or (rows.weight == 1).all()):
        return list(attachment.targets), attachment.weight or None
    # They were attached as values. Rows without a weight are left out, whatever their target.
    target, weights = np.tile(rows.target[0], (rows.inputs.count, 1)), np.zeros(rows.inputs.count)
    target[rows.index], weights[rows.index] = rows.target, rows.weight
    if not ensemble.classes:
        return target, weights
    labels = (ensemble.origin and ensemble.origin.class_labels) or ensemble.classes
    if ensemble.targets > 1:
        labels = tuple(label.partition(": ")[2] for label in labels)
    return np.array(labels, object)[target.astype(int)], weights


def _titles(models: Sequence[Model], given: Sequence[str] | None) -> tuple[str, str]:
    if given is not None:
        if isinstance(given, str) or len(given) != 2:
            raise SapwoodError("Give two titles, one for each model.")
        return str(given[0]), str(given[1])
    for first, second in zip(*map(_possible_titles, models), strict=True):
        if first != second:
            return first, second
    return "the first model", "the other model"


def _possible_titles(model: Model) -> tuple[str, str, str]:
    """From the shortest. Two versions of a model often have one file name, in two folders."""
    path = model.path or model.imported_from
    name = path.name if path else model.ensemble.title or "Model"
    in_folder = f"{path.absolute().parent.name}/{name}" if path else name
    return name, in_folder, f"{name} ({counted(len(model.ensemble.trees), 'tree')})"
