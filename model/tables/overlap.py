"""Leaving the rows that trained a model out of the held-out ones."""

import numpy as np

from sapwood.model.common.arrays import Mask
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.notices import Caution, Notice, TrainingRowsLeftOut
from sapwood.model.common.numerals import counted
from sapwood.model.tables.copies import copies_in
from sapwood.model.tables.row_keys import content_of, input_names, occurrences
from sapwood.model.tables.rows import Rows

_LEAST_SAME_ROWS = 20  # fewer could hold the same rows equally often by chance


def _trained(rows: Rows, training: Rows, rest: Rows | None) -> Mask:
    """Rows that are alike by chance count only where the two tables hold each of them equally often."""
    trained = copies_in(rows, training)
    whole = [training] if rest is None or len(rows) == len(training) else [training, rest]
    if len(rows) != sum(map(len, whole)) or len(rows) < _LEAST_SAME_ROWS:
        return trained
    names = input_names(training)
    keys = content_of(rows, names).keys
    known = [np.sort(content_of(each, names).keys) for each in whole]
    if not np.array_equal(np.sort(keys), np.sort(np.concatenate(known))):
        return trained
    times = np.searchsorted(known[0], keys, "right") - np.searchsorted(known[0], keys)
    return trained | (occurrences(keys, rows.weight) < times)


def without_training_rows(
    rows: Rows, training: Rows, rest: Rows | None = None
) -> tuple[Rows, tuple[Notice, ...]]:
    """`rest` are the other rows of the training table, if it was divided."""
    trained = _trained(rows, training, rest)
    count = int(trained.sum())
    if count == len(rows):
        raise SapwoodError(
            "Every one of these rows trained the model. Give rows that were held out of training."
        )
    if not count:
        return rows.as_screened(), ()
    return rows.take(np.flatnonzero(~trained)).as_screened(), (TrainingRowsLeftOut.of(count, len(rows)),)


def training_rows_among(rows: Rows, training: Rows) -> tuple[Notice, ...]:
    """For a document of format 1, whose held-out rows must stay as they were."""
    count = int(copies_in(rows, training).sum())
    if not count:
        return ()
    words = (
        f"Training also had {counted(count, 'held-out row')}, which flatters every held-out figure. "
        "This document was saved that way. Fit the model again to keep the two apart."
    )
    return (Caution(words),)
