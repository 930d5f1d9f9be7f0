"""Exact SHAP values. The arithmetic is in `kernels.shapley`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.model.analyses.analysis import Analysis, Columns, Needs, Result, output_named
from sapwood.model.analyses.effects.naming import class_titles, predicted_names
from sapwood.model.analyses.importance.attribution import Options, bars_of
from sapwood.model.analyses.importance.methods import SHAP
from sapwood.model.analyses.importance.one_hot import one_hot_bars
from sapwood.model.analyses.importance.players import player_notes, player_of_feature, player_shares
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.arrays import Floats, Ints, Mask, aligned, ratio
from sapwood.model.common.errors import SapwoodError, quoted, refuse_if
from sapwood.model.common.labels import class_title
from sapwood.model.common.numerals import counted
from sapwood.model.common.parallel import CORES, in_parallel, runs
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.compute.prediction import packed_trees
from sapwood.model.tables.inputs import match_names
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.wording import target_units

if TYPE_CHECKING:
    from sapwood.model.compute.kernels.pairs import Pairs

_BLOCK_ROWS = 256
_STACK_FIGURES = 2**21  # levels times points times rows that a block may hold
_NODE_ROWS_A_TASK = 6_000_000
_CHUNK_FIGURES = 2**20


@dataclass(frozen=True, eq=False)
class Shap(Result):
    """For every row, `base` plus the sum of `values` over features is the raw prediction.

    Attributes
    ----------
    values : ndarray of shape (rows, features, outputs)
    base : ndarray of shape (outputs,)
    names, outputs : tuple of str
        Along the second and third axis.
    by_column : Shap
        The same by the user's own columns: the features that are made from one column are summed.
    """

    values: Floats
    base: Floats
    names: tuple[str, ...]
    outputs: tuple[str, ...]
    rows: Rows = field(repr=False)  # those explained
    ensemble: Ensemble = field(repr=False)
    notes: tuple[str, ...] = ()
    column: str | None = None  # the one that a plot is about
    chosen_output: int | None = None
    partner: str | None = None  # the column that colours that plot, where it is known already
    targets: tuple[str, ...] = ()  # the target columns, where they are not attached

    @cached_property
    def by_column(self) -> "Shap":
        names, bar_of_feature = one_hot_bars(self.ensemble)
        if names == self.names:
            return self
        return replace(self, values=merged(self.values, bar_of_feature, len(names)), names=names)

    @property
    def output(self) -> int:
        """The one that is plotted: unless another is chosen, the event class or the first."""
        if self.chosen_output is not None:
            return self.chosen_output
        return (self.ensemble.event_class or 0) if len(self._choices) > 1 else 0

    @property
    def _choices(self) -> tuple[str, ...]:
        """What can be plotted. A booster's one margin serves both of two classes."""
        return self.outputs if self.ensemble.link == "unknown" else predicted_names(self.ensemble)

    @property
    def is_mirrored(self) -> bool:
        """Whether the plotted class is the first, where the values are those of the second."""
        return len(self._choices) > len(self.outputs) and self.output == 0

    @cached_property
    def plotted(self) -> Floats:
        """(rows, names): how far each pushes towards `output`."""
        values = self.values[:, :, self.output if len(self.outputs) > 1 else 0]
        return -values if self.is_mirrored else values

    @cached_property
    def sizes(self) -> Floats:
        """Each name's mean absolute value for that output."""
        sizes: Floats = np.abs(self.plotted).mean(axis=0)
        return sizes

    @property
    def ranking(self) -> Ints:
        return np.argsort(-self.sizes, kind="stable")

    @property
    def subject(self) -> str:
        """The class or target that the plotted values push, or ""."""
        if self._choices == self.ensemble.classes:
            return class_titles(self.ensemble, self.targets)[self.output]
        has_several = self.ensemble.classes or len(self.outputs) > 1
        return class_title(self.outputs[self.output]) if has_several else ""

    def focused(self, column: str | None = None, output: int | str | None = None) -> "Shap":
        """By the user's columns, for a plot of one of them or of one output."""
        shap = self.by_column
        if column is not None:
            if not (found := match_names([column], shap.names)):
                raise SapwoodError(f"The trees get no column “{column}”. They get {quoted(shap.names, 12)}.")
            shap = replace(shap, column=found[column], partner=None)
        return shap if output is None else replace(shap, chosen_output=output_named(self._choices, output))

    def headline(self) -> str:
        sizes = f"{counted(len(self.names), 'feature')} on {counted(len(self.rows), 'row')}"
        return f"{sizes}, in {shap_units(self.ensemble)}"

    def shown_columns(self) -> Columns:
        shap = self.by_column
        values = shap.plotted[:, shap.ranking]
        subject = f" for {self.subject}" if self.subject else ""
        return {
            "column": [shap.names[each] for each in shap.ranking],
            f"mean |SHAP|{subject}": shap.sizes[shap.ranking],
            "lowest": values.min(axis=0),
            "highest": values.max(axis=0),
        }

    def columns(self) -> Columns:
        """One column for each feature, and with several outputs for each feature and output."""
        if len(self.outputs) == 1:
            return dict(zip(self.names, self.values[:, :, 0].T, strict=True))
        return {
            f"{name} ({output})": self.values[:, feature, position]
            for position, output in enumerate(self.outputs)
            for feature, name in enumerate(self.names)
        }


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

        refuse_if(SHAP.why_not(ensemble))
        self._packed = packed = packed_trees(ensemble)
        self._width = len(ensemble.column_features)
        self._nodes = packed.nodes
        self._sharing = None
        if ensemble.has_derived:
            self._sharing = player_shares(ensemble)
            self._nodes = packed.nodes.copy()
            self._nodes["player"] = player_of_feature(ensemble)[self._nodes["feature"]]
        self._deepest = int(packed.depths.max())
        self._shares = np.concatenate(list(map(_left_shares, packed.trees)))
        self._points = np.maximum(
            1,
            (most_features_on_a_path(self._nodes, packed.depths, packed.roots, len(ensemble.features)) + 1)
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
        """(rows, column features, outputs) for encoded rows."""
        packed, count, deepest = self._packed, columns.shape[1], self._deepest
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
            block, _, own = task
            rows = np.ascontiguousarray(columns[:, block])
            phi = aligned(rows.shape)
            self._add(own, rows, phi, None)
            return phi if self._sharing is None else np.asarray(self._sharing @ phi)

        values = np.zeros((count, self._width, len(self.base)))
        for (block, output, _), phi in zip(tasks, in_parallel(run, tasks, progress), strict=True):
            values[block, :, output] += phi.T
        if self._closed:
            values[:, :, -1] = -values[:, :, :-1].sum(axis=2)
        return values

    def explain_pairs(
        self, columns: Floats, trees: Mask, column_of: Ints, slots: Ints, focus: int, count: int
    ) -> tuple[Floats, Floats]:
        """For a block of rows and some trees: (outputs, features, rows) and (outputs, slots, rows)."""
        from sapwood.model.compute.kernels.pairs import GROUP, Pairs

        rows, points = np.ascontiguousarray(columns), -(-int(self._points.max()) // GROUP) * GROUP
        phi, booked = (
            aligned((len(self.base), *rows.shape)),
            aligned((len(self.base), count, rows.shape[1])),
        )
        room = aligned((points + 1, rows.shape[1])), np.zeros((self._deepest + 1, points))
        for output, own in self._outputs:
            pairs = Pairs(column_of, slots, focus, booked[output], *room)
            self._add(own._replace(trees=own.trees[trees[own.trees]]), rows, phi[output], pairs)
        for values in (phi, booked) if self._closed else ():
            np.negative(values[:-1].sum(axis=0, out=values[-1]), out=values[-1])
        return phi, booked

    def _add(self, own: _Output, rows: Floats, phi: Floats, pairs: "Pairs | None") -> None:
        from sapwood.model.compute.kernels.shapley import add_shap, new_path

        add_shap(
            self._nodes,
            self._packed.codes,
            self._shares,
            own.values,
            self._packed.roots[own.trees],
            self._points[own.trees],
            self._quadrature,
            new_path(self._deepest, self._quadrature.shape[2], *rows.shape),
            rows,
            phi,
            pairs,
        )

    def in_chunks(self, rows: Rows, progress: Progress) -> Iterator[tuple[slice, Floats]]:
        figures_a_row = max(1, len(rows.inputs.features) * len(self.base))
        for run in runs(len(rows), max(64, _CHUNK_FIGURES // figures_a_row)):
            columns = rows.inputs.encode(rows.index[run])
            yield run, self.explain(columns, part(progress, run.start / len(rows), run.stop / len(rows)))


def _left_shares(tree: Tree) -> Floats:
    """At each split, its left child's share. Children without any weight share evenly."""
    both = tree.shape.child_totals(tree.weight)
    return np.where(both > 0, ratio(np.roll(tree.weight, -1), both), 0.5)


_explainers: WeakKeyDictionary[Ensemble, Explainer] = WeakKeyDictionary()


def explainer_of(ensemble: Ensemble) -> Explainer:
    if ensemble not in _explainers:
        _explainers[ensemble] = Explainer(ensemble)
    return _explainers[ensemble]


def quick_shap_rows(ensemble: Ensemble) -> int:
    """How many rows can be explained without a noticeable wait."""
    work_a_row = ensemble.node_count * ensemble.trees[0].predictions.shape[1]
    return max(100, min(5000, 330_000_000 // work_a_row))


@dataclass(frozen=True)
class ShapValues(Analysis[Shap]):
    name = "SHAP"
    needs = Needs.ROWS
    quick: bool = False

    @classmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        return SHAP.why_not(ensemble)

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Shap:
        assert rows
        sample = rows.sample(quick_shap_rows(ensemble)) if self.quick else rows
        explainer = explainer_of(ensemble)
        values = np.empty((len(sample), len(ensemble.column_features), ensemble.outputs))
        for run, chunk in explainer.in_chunks(sample, progress):
            values[run] = chunk
        names = tuple(feature.name for feature in ensemble.column_features)
        outputs = tuple(ensemble.output_names)
        notes: tuple[str, ...] = (*sample.notes_as_sample_of(rows), *player_notes(ensemble))
        if ensemble.origin and not ensemble.origin.start_is_known:
            notes += ("The base leaves out the model's start value, which is unknown for its objective.",)
        return Shap(values, explainer.base.copy(), names, outputs, sample, ensemble, notes)


def merged(values: Floats, bar_of_feature: Ints, bars: int) -> Floats:
    """Sum the values of features that share a bar. Derived features, which come last, have none."""
    bar_of_feature = bar_of_feature[: values.shape[1]]
    if bars == values.shape[1] and (bar_of_feature == np.arange(bars)).all():
        return values
    summed = np.zeros((len(values), bars, values.shape[2]))
    for feature, bar in enumerate(bar_of_feature.tolist()):
        summed[:, bar] += values[:, feature]
    return summed


def shap_importance(ensemble: Ensemble, rows: Rows, options: Options, progress: Progress) -> Importance:
    """The mean absolute value, over rows and over outputs. Memory does not grow with the rows."""
    options.check(ensemble)
    names, bar_of_feature = bars_of(ensemble, options)
    columns, column_of_feature = one_hot_bars(ensemble)
    totals, column_totals = (np.zeros((len(each), ensemble.outputs)) for each in (names, columns))
    for _, chunk in explainer_of(ensemble).in_chunks(rows, progress):
        totals += np.abs(merged(chunk, bar_of_feature, len(names))).sum(axis=0)
        if len(columns) < len(names):
            column_totals += np.abs(merged(chunk, column_of_feature, len(columns))).sum(axis=0)
    if options.output is None:
        outputs, label = slice(None), SHAP.name
    else:
        outputs = slice(options.output, options.output + 1)
        label = f"{SHAP.name} (class {ensemble.output_names[options.output]})"
    note = f"On {counted(len(rows), 'row')}, in {shap_units(ensemble)}."
    values, by_column = (each[:, outputs].mean(axis=1) / len(rows) for each in (totals, column_totals))
    return Importance(
        SHAP.key,
        names,
        values,
        label,
        (note, *player_notes(ensemble)),
        merged=(columns, by_column) if len(columns) < len(names) else None,
    )


def shap_units(ensemble: Ensemble) -> str:
    if ensemble.link == "identity":
        return "class probability" if ensemble.classes else target_units(ensemble)
    if (ensemble.link, ensemble.slope) == ("exp", 1):
        return "log units"
    return "log-odds" if (ensemble.link, ensemble.slope) == ("logistic", 1) else "the model's margin"
