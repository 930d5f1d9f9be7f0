"""One pass over the user's rows, which adds the predictions to them."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from sapwood.model.analyses.drift import LabelTally, drift_notices
from sapwood.model.analyses.predictions.matching import for_part, matched, own_names
from sapwood.model.analyses.predictions.outcomes import leaf_columns, outcome_columns
from sapwood.model.analyses.predictions.reasons import Reasons
from sapwood.model.common.arrays import Array, Floats, Mask
from sapwood.model.common.errors import quoted
from sapwood.model.common.notices import Caution, Notice
from sapwood.model.common.numerals import counted
from sapwood.model.common.parallel import runs
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.compute.prediction import find_leaves, packed_trees
from sapwood.model.tables.columns import Column
from sapwood.model.tables.dataset import remarks_on
from sapwood.model.tables.inputs import CHUNK_CELLS, Inputs
from sapwood.model.tables.passing.sources import RowSource
from sapwood.model.tables.passing.writing import Sheet
from sapwood.model.tables.rows import unlabelled_rows
from sapwood.model.tables.table import Table
from sapwood.model.tree.ensemble import Ensemble

_ADDED = re.compile(r"(?i)\s*sapwood_(prediction|probability|leaf|reason)")
_EARLIER = re.compile(r"(?i)\s*(previous_)*sapwood_(prediction|probability|leaf|reason)")
_MOST_ROWS_AT_ONCE = 2**16


class ColumnsRenamed(Caution):
    """The table held predictions already, which are kept under other names."""


class RowsNotScored(Caution):
    """Some rows of a file are not data, and come back without a prediction."""


class Scoring:
    """Whatever the sample shows to be wrong is refused at once. `notes` is complete after the last part."""

    def __init__(self, ensemble: Ensemble, source: RowSource, reasons: int) -> None:
        self._source = source
        others = [title.strip() for title in source.titles if _EARLIER.match(title)]
        if ensemble.attachment:
            others += [*ensemble.attachment.targets, ensemble.attachment.weight]
        ensemble, self._inputs = matched(ensemble, source.sample, [name for name in others if name])
        self._ensemble = ensemble
        self._reasons = Reasons(ensemble, reasons, own_names(self._inputs)) if reasons else None
        self._tally = LabelTally(ensemble)
        self._unscored = 0
        for run in runs(self._inputs.count, self._inputs.chunk_rows):
            encoded = self._inputs.encode(run)
        self._no_rows = self._added(np.ascontiguousarray(encoded[:, :1]), silent).clear()
        sample = unlabelled_rows(self._inputs)
        self._first_notes = (
            *ensemble.notices,
            *remarks_on(sample),
            *drift_notices(ensemble, sample.take(source.typical)),
        )

    def sheet(self, progress: Progress) -> Sheet:
        titles = list(self._source.titles)
        if any(map(_ADDED.match, titles)):
            titles = [f"previous_{title.strip()}" if _EARLIER.match(title) else title for title in titles]
        return Sheet(self._source, [*titles, *self._no_rows.columns], self._parts(progress))

    @property
    def scored(self) -> int:
        return self._source.count - self._unscored

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [*self._first_notes, *self._tally.notices()]
        for column in self._inputs.columns.values():
            if isinstance(column, Column) and column.kind != "category" and column.assumed:
                notes.append(Notice(f"Column “{column.name}”: {column.assumed}.", [column.name]))
        if earlier := list(filter(_ADDED.match, self._source.titles)):
            words = f"The table had {quoted(earlier, 3)} already. Those columns now begin with “previous_”."
            notes.append(ColumnsRenamed(words, earlier))
        if self._unscored:
            rows = counted(self._unscored, "row")
            notes.append(
                RowsNotScored(f"No prediction for {rows}: empty, a repeated header, totals or notes.")
            )
        return tuple(notes)

    def _parts(self, progress: Progress) -> Iterator[pl.DataFrame]:
        figures = len(self._ensemble.features) * self._ensemble.outputs
        most = max(64, min(_MOST_ROWS_AT_ONCE, CHUNK_CELLS // max(1, figures)))
        done, count = 0, self._source.count
        for own, is_data, rows in self._source.parts():
            inputs = self._inputs
            if isinstance(rows, Table) and rows is not self._source.sample:
                inputs = for_part(inputs, rows)
            if rows is not None:
                self._tally.add(unlabelled_rows(inputs))
            self._unscored += int((~is_data).sum())
            first = 0
            for run in runs(len(own), most):
                stage = part(progress, (done + run.start) / count, (done + run.stop) / count)
                stage(0)
                yield own[run].hstack(self._added_to(inputs, first, is_data[run], stage))
                first += int(is_data[run].sum())
            done += len(own)

    def _added_to(self, inputs: Inputs, first: int, is_data: Mask, progress: Progress) -> pl.DataFrame:
        """For a run of rows, of which those that are data begin at `first` in the inputs."""
        if not is_data.any():
            return self._no_rows.clear(len(is_data))
        added = self._added(inputs.encode(slice(first, first + int(is_data.sum()))), progress)
        if is_data.all():
            return added
        places = pl.Series(np.cumsum(is_data) - 1).set(pl.Series(~is_data), None)
        return pl.DataFrame([cells.gather(places) for cells in added])

    def _added(self, encoded: Floats, progress: Progress) -> pl.DataFrame:
        ensemble = self._ensemble
        middle = 0.05 if self._reasons else 1
        raw = packed_trees(ensemble).predict(encoded, part(progress, 0, middle))
        columns = outcome_columns(ensemble, raw)
        if len(ensemble.trees) == 1:
            columns |= leaf_columns(ensemble.trees[0], find_leaves(ensemble.trees[0], encoded))
        if self._reasons:
            columns |= self._reasons.columns(encoded, raw, part(progress, middle, 1))
        return pl.DataFrame([_series(name, values) for name, values in columns.items()])


def _series(name: str, values: Array) -> pl.Series:
    if values.dtype == object:
        return pl.Series(name, values.tolist(), pl.String)
    return pl.Series(name, values, nan_to_null=True)
