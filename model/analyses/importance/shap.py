"""Exact SHAP values. The arithmetic is in `kernels.shapley`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.model.analyses.importance.attribution import Options, bars_of
from sapwood.model.analyses.importance.methods import why_not_method
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.common.errors import refuse_if
from sapwood.model.common.numerals import counted
from sapwood.model.common.parallel import CORES, in_parallel, runs
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.compute.prediction import packed_trees
from sapwood.model.tables.inputs import Inputs
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

_BLOCK_ROWS = 256
_STACK_FIGURES = 2**21  # levels times points times rows that a block may hold
_NODE_ROWS_A_TASK = 6_000_000
_CHUNK_FIGURES = 2**22


@dataclass(frozen=True, eq=False)
class Shap:
    """For every row, `base` plus the sum of `values` over features is the raw prediction."""

    values: Floats  # (rows, features, outputs)
    base: Floats  # (outputs,)


class _Output(NamedTuple):
    trees: Ints
    values: Floats


@cache
def _gauss_legendre(points: int) -> Floats:
    """Points and weights on [0, 1]."""
    nodes, weights = np.polynomial.legendre.leggauss(points)
    return np.array([(nodes + 1) / 2, weights / 2])


class Explainer:
    """What the kernel needs of a model, whatever the rows."""

    def __init__(self, ensemble: Ensemble) -> None:
        from sapwood.model.compute.kernels.shapley import expected_values, most_features_on_a_path

        refuse_if(why_not_method(ensemble, "shap"))
        self._packed = packed = packed_trees(ensemble)
        self._shares = np.concatenate(list(map(_left_shares, packed.trees)))
        self._points = np.maximum(
            1,
            (most_features_on_a_path(packed.nodes, packed.depths, packed.roots, len(ensemble.features)) + 1)
            // 2,
        )
        self._quadrature = np.zeros((self._points.max() + 1, 2, self._points.max()))
        for points in np.unique(self._points).tolist():
            self._quadrature[points, :, :points] = _gauss_legendre(points)
        self.base, width = packed.start.copy(), packed.values.shape[1]
        by_output = np.ascontiguousarray(packed.values.T)
        means = expected_values(packed.nodes, self._shares, packed.values)[packed.roots[:-1]]
        np.add.at(self.base, packed.first_outputs[:, None] + np.arange(width), means)
        # Class shares sum to a constant, so the last class's values follow from the others'.
        self._closed = width == len(self.base) > 1 and np.ptp(packed.values.sum(axis=1)) < 1e-14
        self._outputs = [
            (output, _Output(np.flatnonzero(packed.first_outputs == output - column), by_output[column]))
            for output in range(len(self.base) - self._closed)
            for column in range(width)
            if (packed.first_outputs == output - column).any()
        ]

    def explain(self, columns: Floats, progress: Progress = silent) -> Floats:
        """(rows, features, outputs) for encoded rows."""
        from sapwood.model.compute.kernels.shapley import add_shap

        packed, count, deepest = self._packed, columns.shape[1], int(self._packed.depths.max())
        blocks = runs(
            count, max(1, min(_BLOCK_ROWS, _STACK_FIGURES // ((deepest + 1) * int(self._points.max()))))
        )
        # Few rows are shared out by trees, so that every core has work and cancelling stays quick.
        work = len(packed.nodes) * max(16, blocks[0].stop)
        pieces = max(-(-work // _NODE_ROWS_A_TASK), CORES if work > 10**6 and len(blocks) < CORES else 1)
        tasks = [
            (block, output, _Output(trees, own.values))
            for block in blocks
            for output, own in self._outputs
            for trees in np.array_split(own.trees, min(pieces, len(own.trees)))
        ]

        def run(task: tuple[slice, int, _Output]) -> Floats:
            block, _, (trees, values) = task
            rows = np.ascontiguousarray(columns[:, block])
            phi = np.zeros(rows.shape)
            add_shap(
                packed.nodes,
                packed.codes,
                self._shares,
                values,
                packed.roots[trees],
                self._points[trees],
                self._quadrature,
                deepest,
                rows,
                phi,
            )
            return phi

        values = np.zeros((count, len(columns), len(self.base)))
        for (block, output, _), phi in zip(tasks, in_parallel(run, tasks, progress), strict=True):
            values[block, :, output] += phi.T
        if self._closed:
            values[:, :, -1] = -values[:, :, :-1].sum(axis=2)
        return values

    def in_chunks(
        self, inputs: Inputs, index: Ints | None, progress: Progress
    ) -> Iterator[tuple[slice, Floats]]:
        count = inputs.count if index is None else len(index)
        for run in runs(count, max(64, _CHUNK_FIGURES // max(1, len(inputs.features) * len(self.base)))):
            columns = inputs.encode(run if index is None else index[run])
            yield run, self.explain(columns, part(progress, run.start / count, run.stop / count))


def _left_shares(tree: Tree) -> Floats:
    """At each split, its left child's share. Children without any weight share evenly."""
    both = tree.shape.child_totals(tree.weight)
    return np.where(both > 0, ratio(np.roll(tree.weight, -1), both), 0.5)


_explainers: WeakKeyDictionary[Ensemble, Explainer] = WeakKeyDictionary()


def explainer_of(ensemble: Ensemble) -> Explainer:
    if ensemble not in _explainers:
        _explainers[ensemble] = Explainer(ensemble)
    return _explainers[ensemble]


def shap_values(
    ensemble: Ensemble, inputs: Inputs, index: Ints | None = None, progress: Progress = silent
) -> Shap:
    explainer = explainer_of(ensemble)
    values = np.empty(
        (inputs.count if index is None else len(index), len(ensemble.features), ensemble.outputs)
    )
    for run, chunk in explainer.in_chunks(inputs, index, progress):
        values[run] = chunk
    return Shap(values, explainer.base.copy())


def merged(values: Floats, bar_of_feature: Ints, bars: int) -> Floats:
    """Sum the values of features that share a bar."""
    if bars == values.shape[1] and (bar_of_feature == np.arange(bars)).all():
        return values
    summed = np.zeros((len(values), bars, values.shape[2]))
    for feature, bar in enumerate(bar_of_feature.tolist()):
        summed[:, bar] += values[:, feature]
    return summed


def shap_importance(
    ensemble: Ensemble,
    inputs: Inputs,
    index: Ints | None = None,
    options: Options = Options(),
    progress: Progress = silent,
) -> Importance:
    """The mean absolute value, over rows and over outputs. Memory does not grow with the rows."""
    names, bar_of_feature = bars_of(ensemble, options)
    totals, count = np.zeros((len(names), ensemble.outputs)), inputs.count if index is None else len(index)
    for _, chunk in explainer_of(ensemble).in_chunks(inputs, index, progress):
        totals += np.abs(merged(chunk, bar_of_feature, len(names))).sum(axis=0)
    values = (totals.mean(axis=1) if options.output is None else totals[:, options.output]) / count
    which = "" if options.output is None else f" (class {ensemble.output_names[options.output]})"
    return Importance(
        "shap",
        names,
        values,
        f"Mean |SHAP|{which}",
        (f"On {counted(count, 'row')}, in {shap_units(ensemble)}.",),
    )


def shap_units(ensemble: Ensemble) -> str:
    if ensemble.link == "identity":
        return "class probability" if ensemble.classes else "the target's units"
    return "log-odds" if (ensemble.link, ensemble.slope) == ("logistic", 1) else "the model's margin"
