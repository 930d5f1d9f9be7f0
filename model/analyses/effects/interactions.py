"""Exact SHAP interactions between input columns. The arithmetic is in `kernels.pairs`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from sapwood.model.analyses.analysis import Analysis, Columns, Needs, Result, output_named
from sapwood.model.analyses.effects.grids import features_by_column
from sapwood.model.analyses.effects.naming import columns_named, one_of
from sapwood.model.analyses.effects.sharing import Sharing
from sapwood.model.analyses.importance.players import player_notes, player_of_feature
from sapwood.model.analyses.importance.shap import ShapValues, explainer_of, quick_shap_rows, shap_units
from sapwood.model.common import limits
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import counted
from sapwood.model.common.parallel import CORES, in_parallel, runs
from sapwood.model.common.progress import Progress, part
from sapwood.model.compute.prediction import packed_trees
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

_BLOCK_ROWS = 128
_BOOKED_FIGURES = 2**23  # that all cores together hold at a time
_NODE_ROWS_A_BLOCK = 20_000_000
_NOISE = 1e-12  # of the largest SHAP value
Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False, repr=False)
class Partners(Result):
    """How strongly pairs of columns act together: their mean |SHAP interaction| over rows and outputs.

    Attributes
    ----------
    names : tuple of str
        The input columns.
    first, second, strength : ndarray of shape (pairs,)
        Positions among `names`, and the mean. The strongest pair comes first, and pairs that never
        act together are left out.
    """

    names: tuple[str, ...]
    first: Ints
    second: Ints
    strength: Floats
    units: str
    rows: int
    notes: tuple[str, ...] = ()

    def headline(self) -> str:
        return f"Mean |SHAP interaction| on {counted(self.rows, 'row')}, in {self.units}"

    def focused(self, column: str | None = None, output: int | str | None = None) -> "Partners":
        """The pairs with one column."""
        if output is not None:
            raise SapwoodError("These are means over all outputs. For one of them, ask for interactions.")
        if column is None:
            return self
        position = self.names.index(one_of(column, self.names))
        own = (self.first == position) | (self.second == position)
        others = self.first[own] + self.second[own] - position
        return replace(self, first=np.full(len(others), position), second=others, strength=self.strength[own])

    def of(self, name: str) -> dict[str, float]:
        """The columns that act together with this one, strongest first."""
        own = self.focused(name)
        return dict(zip([self.names[other] for other in own.second], own.strength.tolist(), strict=True))

    def columns(self) -> Columns:
        names = np.array(self.names, object)
        return {
            "feature": names[self.first].tolist(),
            "other": names[self.second].tolist(),
            "strength": self.strength,
        }

    def as_json(self) -> dict[str, Any]:
        header, *lines = self.table()
        pairs = [dict(zip(header, line, strict=True)) for line in lines]
        return {"pairs": pairs, "units": self.units, "rows": self.rows, "notes": list(self.notes)}


@dataclass(frozen=True, eq=False, repr=False)
class Interactions(Result):
    """Each SHAP value, divided into the column's own part and the parts that it shares with each other.

    Attributes
    ----------
    values : ndarray of shape (rows, names, names, outputs)
        A pair's interaction is halved between its two places. Summing over either middle axis gives
        the SHAP values, and `base` plus the sum over both is the raw prediction.
    base : ndarray of shape (outputs,)
    names : tuple of str
        The input columns. The features that a pipeline makes of one column are summed.
    outputs : tuple of str
    partners : Partners
        The mean size of each pair, which is also what `to_frame` gives.
    """

    values: Floats
    base: Floats
    names: tuple[str, ...]
    outputs: tuple[str, ...]
    units: str
    rows: Rows = field(repr=False)
    notes: tuple[str, ...] = ()

    def headline(self) -> str:
        return (
            f"SHAP interactions of {counted(len(self.names), 'column')}, on {counted(len(self.rows), 'row')}"
        )

    def focused(self, column: str | None = None, output: int | str | None = None) -> Partners:
        """The pairs with one column, or for one class or target."""
        if output is None:
            return self.partners.focused(column)
        position = output_named(self.outputs, output)
        return replace(self, values=self.values[..., position : position + 1]).partners.focused(column)

    @cached_property
    def partners(self) -> Partners:
        means = np.array([np.abs(self.values[:, each]).mean(axis=(0, 2)) for each in range(len(self.names))])
        first, second = np.triu_indices(len(self.names), 1)
        order = _strongest(means[first, second], float(means.max()))
        strength = means[first, second][order]
        return Partners(
            self.names, first[order], second[order], strength, self.units, len(self.rows), self.notes
        )

    def columns(self) -> Columns:
        return self.partners.columns()


def _strongest(strength: Floats, scale: float) -> Ints:
    real = np.flatnonzero(strength > _NOISE * scale)
    return real[np.argsort(-strength[real], kind="stable")]


class _PairBook:
    """A slot for each pair of columns that can interact, or for each pair with the `focus`."""

    first: Ints
    second: Ints

    def __init__(self, ensemble: Ensemble, focus: str | None = None) -> None:
        self._ensemble, self._explainer = ensemble, explainer_of(ensemble)
        self.names = tuple(features_by_column(ensemble))
        positions = {name: position for position, name in enumerate(self.names)}
        self.column_of = np.array([positions[feature.input_name] for feature in ensemble.column_features])
        wanted = None if focus is None else positions[focus]
        self._sharing = None
        if ensemble.has_derived:
            self._assign_slots(player_of_feature(ensemble), None)
            self._sharing = Sharing(ensemble, self.first, self.second, wanted)
            self.first, self.second = self._sharing.first, self._sharing.second
        else:
            self._assign_slots(self.column_of, wanted)

    def _assign_slots(self, column_of: Ints, focus: int | None) -> None:
        from sapwood.model.compute.kernels.pairs import mark_pairs

        packed = packed_trees(self._ensemble)
        is_split = packed.nodes["feature"] >= 0
        split_columns = np.where(is_split, column_of[np.maximum(0, packed.nodes["feature"])], -1)
        # The kernel numbers only the columns that are split on, which keeps the table of slots small.
        used = np.flatnonzero(np.bincount(split_columns[is_split]))
        if focus is not None:
            used = np.union1d(used, [focus])
        self._used_of = np.searchsorted(used, column_of)
        if focus is None:
            limits.require_within(len(used), limits.PAIRED_COLUMNS, "columns to pair all with each other")
            self._focus, self._trees = -1, np.ones(len(packed.trees), bool)
            self._slots = np.zeros((len(used), len(used)), np.int32)
            mark_pairs(packed.nodes, packed.depths, self._used_of, self._slots)
            first, second = np.nonzero(self._slots)
            self._slots[:] = -1
            self._slots[first, second] = self._slots[second, first] = np.arange(len(first))
        else:
            self._focus = int(np.searchsorted(used, focus))
            self._trees = np.logical_or.reduceat(split_columns == focus, packed.roots[:-1])
            second = np.delete(np.arange(len(used)), self._focus)
            first = np.full(len(second), self._focus)
            self._slots = np.full((1, len(used)), -1, np.int32)
            self._slots[0, second] = np.arange(len(second))
        self.first, self.second = used[first], used[second]
        self._slot_count = len(first)

    def in_blocks(
        self, rows: Rows, keep: Callable[[slice, Floats, Floats], Kept], progress: Progress
    ) -> Iterator[Kept]:
        """`keep` gets each block's SHAP values (outputs, features, rows) and pairs (outputs, slots, rows)."""
        ensemble = self._ensemble
        figures_a_row = (self._slot_count + len(ensemble.features)) * ensemble.outputs
        by_time = max(32, _NODE_ROWS_A_BLOCK // ensemble.node_count // 32 * 32)
        by_memory = _BOOKED_FIGURES // (CORES * figures_a_row)
        size = max(1, min(_BLOCK_ROWS, by_time, by_memory, max(32, -(-len(rows) // CORES))))
        for chunk in runs(len(rows), rows.inputs.chunk_rows // size * size):
            columns = rows.inputs.encode(rows.index[chunk])

            def work(run: slice, columns: Floats = columns, first: int = chunk.start) -> Kept:
                found = self._explainer.explain_pairs(
                    columns[:, run], self._trees, self._used_of, self._slots, self._focus, self._slot_count
                )
                if self._sharing:
                    found = self._sharing.of(*found)
                return keep(slice(first + run.start, first + run.stop), *found)

            stage = part(progress, chunk.start / len(rows), chunk.stop / len(rows))
            yield from in_parallel(work, runs(columns.shape[1], size), stage)


def _quick_rows(ensemble: Ensemble) -> int:
    return max(64, min(1000, quick_shap_rows(ensemble) // 4))


@dataclass(frozen=True)
class ShapInteractions(Analysis[Interactions]):
    name = "SHAP interactions"
    needs = Needs.ROWS
    quick: bool = False

    @classmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        return ShapValues.why_not(ensemble)

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Interactions:
        assert rows
        width = len(features_by_column(ensemble))
        figures_a_row = width**2 * ensemble.outputs
        sample = rows
        if self.quick:
            sample = rows.sample(max(1, min(_quick_rows(ensemble), _BOOKED_FIGURES // figures_a_row)))
        if len(sample) * figures_a_row > limits.INTERACTION_FIGURES:
            raise SapwoodError(
                f"{len(sample):,} rows of {width:,} columns have {len(sample) * figures_a_row:,} "
                f"interactions, where Sapwood's limit is {limits.INTERACTION_FIGURES:,}. Give fewer rows, "
                "or ask for partners, which keeps only each pair's mean."
            )
        book = _PairBook(ensemble)
        values = np.empty((len(sample), width, width, ensemble.outputs))

        def keep(run: slice, shap: Floats, pairs: Floats) -> None:
            square = np.zeros((len(shap), width, width, shap.shape[2]))
            square[:, book.first, book.second] = square[:, book.second, book.first] = pairs
            own = -square.sum(axis=2)
            np.add.at(own.swapaxes(0, 1), book.column_of, shap.swapaxes(0, 1))
            square[:, np.arange(width), np.arange(width)] = own
            values[run] = square.transpose(3, 1, 2, 0)

        list(book.in_blocks(sample, keep, progress))
        base, outputs = explainer_of(ensemble).base.copy(), tuple(ensemble.output_names)
        notes = (*sample.notes_as_sample_of(rows), *player_notes(ensemble))
        return Interactions(values, base, book.names, outputs, shap_units(ensemble), sample, notes)


@dataclass(frozen=True)
class PairStrengths(Analysis[Partners]):
    name = "The search for columns that act together"
    needs = Needs.ROWS
    column: str | None = None
    quick: bool = False

    @classmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        return ShapValues.why_not(ensemble)

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Partners:
        assert rows
        sample = rows.sample(_quick_rows(ensemble)) if self.quick else rows
        book = _PairBook(ensemble, None if self.column is None else columns_named(ensemble, [self.column])[0])

        def keep(run: slice, shap: Floats, pairs: Floats) -> tuple[Floats, float]:
            return np.abs(pairs, out=pairs).sum(axis=(0, 2)), float(np.abs(shap).max())

        strength, scale = np.zeros(len(book.first)), 0.0
        for sums, largest in book.in_blocks(sample, keep, progress):
            strength += sums
            scale = max(scale, largest)
        strength /= len(sample) * ensemble.outputs
        order = _strongest(strength, max(scale, strength.max(initial=0)))
        pairs = (book.first[order], book.second[order], strength[order])
        notes = (*sample.notes_as_sample_of(rows), *player_notes(ensemble))
        return Partners(book.names, *pairs, shap_units(ensemble), len(sample), notes)
