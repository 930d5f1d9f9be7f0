"""An attached table with its predictions, searched, filtered and sorted. It loads polars."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import polars as pl

from sapwood.model.analyses.predictions.outcomes import outcome_columns, predicted
from sapwood.model.common.arrays import Array, Floats, Ints, Mask
from sapwood.model.common.progress import Progress, part
from sapwood.model.compute.prediction import packed_trees, why_not_predict, why_not_score
from sapwood.model.tables.columns import Column
from sapwood.model.tables.finding import identifier_columns, row_numbers, rows_holding
from sapwood.model.tables.inputs import match_names
from sapwood.model.tables.passing.own_cells import numbered
from sapwood.model.tables.passing.sources import Part, RowSource
from sapwood.model.tables.rows import Rows
from sapwood.model.tables.table import Table
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

ROW, ACTUAL, ERROR = "sapwood_row", "sapwood_actual", "sapwood_error"
_WORST_SHARE = 0.1  # of the rows, where the target is a number


@dataclass(frozen=True, eq=False)
class Listed:
    """A column of the listing. `values` is a figure for each listed row, or a column of the whole table."""

    name: str
    values: Array | Column
    is_own: bool = False  # of the user's table


@dataclass(frozen=True)
class Wanted:
    search: str = ""
    node: tuple[Tree, int] | None = None
    worst: bool = False
    order: tuple[int, bool] | None = None  # a column, and whether its largest comes first


@dataclass(frozen=True, eq=False)
class Listing:
    """Positions here count among `rows`."""

    rows: Rows
    numbers: Ints
    columns: tuple[Listed, ...]
    errors: Floats | None  # how far off each row is
    is_worst: Mask | None  # given the wrong class, or in the tenth that is furthest off

    def arranged(self, wanted: Wanted) -> Ints:
        kept = np.arange(len(self.rows)) if wanted.node is None else self.rows.at(*wanted.node)
        if wanted.worst and self.errors is not None and self.is_worst is not None:
            kept = kept[self.is_worst[kept]]
            kept = kept[np.argsort(-self.errors[kept], kind="stable")]
        if wanted.search:
            ranks = match_ranks(self.rows, wanted.search)
            kept = kept[ranks[kept] > 0]
            kept = kept[np.argsort(-ranks[kept], kind="stable")]
        if wanted.order:
            position, descending = wanted.order
            keys = self._cells(self.columns[position], kept, as_read=True)
            frame = pl.DataFrame({"key": keys, "row": kept})
            kept = frame.sort("key", descending=descending, nulls_last=True, maintain_order=True)[
                "row"
            ].to_numpy()
        return kept

    def _cells(self, listed: Listed, chosen: Ints, as_read: bool = False) -> pl.Series:
        """`as_read` gives numbers and dates in place of their text, so that 9 sorts before 10."""
        values = listed.values
        if isinstance(values, Column):
            if not as_read or values.kind == "category" or values.doubt(values.kind):
                return values.cells.gather(self.rows.index[chosen])
            return pl.Series(values.numbers()[self.rows.index[chosen]], nan_to_null=True)
        if values.dtype == object:
            return pl.Series(values[chosen].tolist(), dtype=pl.String)
        return pl.Series(values[chosen], nan_to_null=True)

    def table(self, chosen: Ints) -> list[tuple[object, ...]]:
        """A header, then the rows."""
        cells = [self._cells(each, chosen).to_list() for each in self.columns]
        return [tuple(each.name for each in self.columns), *zip(*cells, strict=True)]

    def source(self, chosen: Ints) -> RowSource:
        """Some of the rows with their numbers, for `Model.predict`."""
        inputs, index = self.rows.inputs, self.rows.index[chosen]
        sample: Table | Array
        taken: Table | Array
        if inputs.table:
            taken = _taken(inputs.table, index)
            # A few rows of a file may not settle its decimal mark or the order in its dates.
            sample = inputs.table if inputs.table.from_file else taken
            titles, cells = list(inputs.table.names), list(taken.cells)
        else:
            sample = taken = np.column_stack([each.numbers()[index] for each in inputs.columns.values()])
            titles, cells = list(inputs.columns), [pl.Series(each, nan_to_null=True) for each in taken.T]
        own = numbered([pl.Series(self.numbers[chosen]), *cells])

        def parts() -> Iterator[Part]:
            yield Part(own, np.ones(len(own), bool), taken)

        typical = index if sample is not taken else np.arange(len(own))
        return RowSource([ROW, *titles], len(own), sample, typical, parts, range(1, own.width))


def _taken(table: Table, index: Ints) -> Table:
    held = [
        replace(
            each,
            codes=None if each.codes is None else each.codes[index],
            nones=None if each.nones is None else each.nones[index],
        )
        for each in table.frame_columns
    ]
    cells = tuple(each.gather(index) for each in table.cells)
    return replace(table, cells=cells, lines=table.lines[index], frame_columns=tuple(held))


def match_ranks(rows: Rows, search: str) -> Ints:
    """3 where the text is a row's identifier, 2 its number, 1 a part of its identifier, and otherwise 0."""
    inputs = rows.inputs
    ranks = rows_holding(inputs, search, whole=False).astype(int)
    digits = search.replace(",", "")  # as messages write it
    if digits.isdecimal() and len(digits) < 12:
        ranks[row_numbers(inputs) == int(digits)] = 2
    ranks[rows_holding(inputs, search, whole=True)] = 3
    return ranks[rows.index]


def listing_of(ensemble: Ensemble, rows: Rows, progress: Progress) -> Listing:
    """The row's number and identifier come first, then its target and predictions, then the rest."""
    inputs = rows.inputs
    numbers = row_numbers(inputs)[rows.index]
    added: dict[str, Array] = {}
    errors = is_worst = None
    if not (why_not_predict(ensemble) or why_not_score(ensemble)):
        raw = packed_trees(ensemble).predict(rows.columns, part(progress, 0, 0.8))
        added = outcome_columns(ensemble, raw)
        errors, is_worst = _errors(ensemble, rows, predicted(ensemble, raw))
    if errors is not None:
        added[ERROR] = errors
    own: dict[str, Array | Column]
    if inputs.table:
        own = dict(inputs.table.columns)
    else:
        own = {name: column.numbers()[rows.index] for name, column in inputs.columns.items()}
    targets = match_names(ensemble.attachment.targets if ensemble.attachment else (), own).values()
    if rows.has_target and not targets and ensemble.targets == 1:
        truth = np.array(ensemble.classes, object)[rows.classes] if ensemble.classes else rows.target[:, 0]
        added = {ACTUAL: truth} | added
    first = dict.fromkeys([*(column.name for column in identifier_columns(inputs)[:1]), *targets])
    columns = (
        Listed(ROW, numbers),
        *(Listed(name, own[name], True) for name in first),
        *(Listed(name, values) for name, values in added.items()),
        *(Listed(name, values, True) for name, values in own.items() if name not in first),
    )
    return Listing(rows, numbers, columns, errors, is_worst)


def _errors(ensemble: Ensemble, rows: Rows, values: Floats) -> tuple[Floats | None, Mask | None]:
    """For classes, the probability that went to the wrong ones."""
    if not rows.has_target or ensemble.targets > 1 or values.shape[1] != max(1, len(ensemble.classes)):
        return None, None
    if ensemble.classes:
        missed = 1 - values[np.arange(len(rows)), rows.classes]
        return missed, ensemble.chosen_classes(values) != rows.classes
    errors = np.abs(values[:, 0] - rows.target[:, 0])
    is_worst = np.zeros(len(rows), bool)
    is_worst[np.argsort(-errors, kind="stable")[: ceil(len(rows) * _WORST_SHARE)]] = True
    return errors, is_worst & (errors > 0)
