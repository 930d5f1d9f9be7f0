"""The rows that go with a model: which trained it, and which are held out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sapwood.model.common.arrays import Mask
from sapwood.model.common.errors import RowsNeeded, SapwoodError, quoted
from sapwood.model.common.notices import Caution, HeldOutWithheld, Notice, TrainingRowsLeftOut
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.tables.copies import copies_in
from sapwood.model.tables.division import followed, held_out, held_out_by_position, new_division
from sapwood.model.tables.gaps import with_missing_noted
from sapwood.model.tables.naming import with_hashes_named
from sapwood.model.tables.overlap import training_rows_among, without_training_rows
from sapwood.model.tables.rows import Rows, rows_from
from sapwood.model.tree.attachment import HELD_OUT, TRAINING, Attachment, Division, Reading, Source
from sapwood.model.tree.ensemble import Ensemble

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table


_MOST_EDITED = 0.05  # of the rows
_SOME_EDITED = Caution(
    "The changed table has lost some rows and gained others. If those are the same rows with edited cells, "
    "a few that trained the model may now be held out."
)
WITHHELD = HeldOutWithheld(
    "Sapwood cannot know which rows of the changed table trained this model, so it gives no held-out "
    "figures. Prune the tree to its root and grow it again, or fit the model again."
)


class TableLost(SapwoodError):
    """An attached table has moved or changed."""

    def __init__(self, message: str, source: Source) -> None:
        super().__init__(message)
        self.source = source


@dataclass(frozen=True, eq=False)
class NamedRows:
    rows: Rows
    scored: Rows | None  # none without a target; of a further table, only those that did not train the model
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    training: Rows | None
    heldout: Rows | None
    notes: tuple[str, ...] = ()
    cautions: tuple[Notice, ...] = ()  # what checking the rows against the model found
    withheld: Rows | None = None  # the held-out share, while the trees may have seen it
    others: Mapping[str, NamedRows] = field(default_factory=dict)
    lost: Mapping[str, Caution] = field(default_factory=dict)  # named tables that could not be read
    chosen: str = ""  # the name of the rows to use where none are given

    @property
    def named(self) -> dict[str, NamedRows]:
        """Every table by its name: "training", "held out", then the others as they were attached."""
        sides = {TRAINING: self.training, HELD_OUT: self.heldout}
        return {name: NamedRows(rows, rows) for name, rows in sides.items() if rows} | dict(self.others)

    @property
    def has_target(self) -> bool:
        """Whether any table can be scored."""
        return any(each.scored for each in self.named.values())

    @property
    def usual_name(self) -> str:
        """The rows to use where none are named: the held-out ones if there are any."""
        return self.chosen or (HELD_OUT if self.heldout else next(iter(self.named)))

    def name_or_usual(self, name: str) -> str:
        """For a choice that may have outlived its table."""
        return name if name in self.named else self.usual_name

    def rows_named(self, name: str) -> Rows:
        if name in self.lost:
            raise RowsNeeded(self.lost[name])
        if name not in self.named:
            raise SapwoodError(f"No rows are named “{name}”. The model has {quoted(list(self.named), 12)}.")
        return self.named[name].rows

    @property
    def any_rows(self) -> Rows:
        """The usual rows, which may have no target."""
        return self.rows_named(self.usual_name)

    @property
    def tables(self) -> dict[str, "Table"]:
        """By digest."""
        tables = (each.rows.inputs.table for each in reversed(self.named.values()))
        return {table.source.digest: table for table in tables if table and table.source.digest}


def make_dataset(
    ensemble: Ensemble, attachment: Attachment, tables: Mapping[str, "Table"], progress: Progress = silent
) -> Dataset:
    """Match tables, keyed by digest, to a model as the attachment describes."""
    return settled(replace(ensemble, attachment=attachment), tables, progress)[1]


def settled(
    ensemble: Ensemble, tables: Mapping[str, "Table"], progress: Progress = silent
) -> tuple[Ensemble, Dataset]:
    """The model's rows, and the model with the division of a new or changed table in its attachment."""
    attachment = ensemble.attachment
    assert attachment
    if len(attachment.sides) > len({source.digest or id(source) for source in attachment.sides}):
        raise SapwoodError("The held-out table is the training table. Give other rows, or hold out a share.")
    notes: list[str] = []

    def rows_of(source: Source | None) -> Rows | None:
        if source is None or source.digest not in tables:
            return None
        table = tables[source.digest].read_as(attachment.reading)
        rows = rows_from(ensemble, table, list(attachment.targets), attachment.weight or None)
        notes.extend(remarks_on(rows))
        if table.pasted and not source.kept:
            notes.append(Caution("The pasted rows are too many to keep in a document. Save them as a file."))
        return rows

    training, heldout = rows_of(attachment.training), rows_of(attachment.heldout)
    progress(0.3)
    share = None
    if training and attachment.share:
        divided, held = _divided(ensemble, training, notes)
        if divided is not attachment:
            ensemble = replace(ensemble, attachment=divided)
        share = training.take(np.flatnonzero(held)) if held.any() else None
        training = training.take(np.flatnonzero(~held))
    progress(0.5)
    assert ensemble.attachment
    withheld = None
    if training and heldout:
        source = attachment.heldout
        if source and source.path and not (source.cells or source.kept or attachment.changed):
            notes.extend(training_rows_among(heldout, training))
        else:
            heldout, left_out = without_training_rows(heldout, training, share)
            notes.extend(left_out)
    elif training and share and attachment.division is None:
        heldout = share
        notes.extend(training_rows_among(share, training))
    elif training and share:
        heldout = _without_late_copies(share, training, notes)
        if ensemble.attachment.withheld:
            withheld, heldout = heldout, None
            notes.insert(0, WITHHELD)
    if not (training or heldout or attachment.others):
        raise SapwoodError("The document's link names no table.")
    for rows in filter(None, (training, heldout)):
        rows.columns  # noqa: B018 - encode now, so that a bad cell is reported here and not mid-edit
        progress(0.8)
    ensemble = with_hashes_named(with_missing_noted(ensemble, training, heldout), training, heldout)
    return ensemble, Dataset(training, heldout, tuple(notes), withheld=withheld)


def _divided(ensemble: Ensemble, rows: Rows, notes: list[str]) -> tuple[Attachment, Mask]:
    """The attachment as it must be from now on, and which rows are held out."""
    attachment, classes = ensemble.attachment, len(ensemble.classes)
    assert attachment
    division = attachment.division
    if division is None:
        return attachment, held_out_by_position(rows, attachment.share, attachment.seed, classes > 0)
    if not division.cuts:
        division, held = new_division(rows, attachment.share, attachment.seed, classes)
        return replace(attachment, division=division), held
    if len(division.cuts) != (classes or len(division.edges) + 1):
        raise SapwoodError("The document's division needs one cut for each class, or range of the target.")
    if attachment.changed:
        division, edited = followed(rows, division, attachment.seed, classes > 0)
        withheld = attachment.withheld or (edited > _MOST_EDITED and ensemble.node_count > 1)
        attachment = replace(attachment, division=division, withheld=withheld)
        if edited and not withheld:
            notes.append(_SOME_EDITED)
    return attachment, held_out(rows, division, attachment.seed, classes > 0)


def _without_late_copies(share: Rows, training: Rows, notes: list[str]) -> Rows | None:
    """The division parts copies that came after it was settled, or that only an identifier shows."""
    is_copy = copies_in(share, training)
    if not is_copy.any():
        return share.as_screened()
    notes.append(TrainingRowsLeftOut.of(int(is_copy.sum()), len(share)))
    return None if is_copy.all() else share.take(np.flatnonzero(~is_copy)).as_screened()


def remarks_on(rows: Rows) -> tuple[str, ...]:
    table = rows.inputs.table
    notes = list(table.notes if table else ())
    if left_out := rows.inputs.count - len(rows):
        notes.append(f"Left out {counted(left_out, 'row')} with no target or no weight.")
    if rows.inputs.by_position:
        notes.append("The model has no column names, so the table's columns are matched in order.")
    return tuple(notes)


def linked_tables(
    attachment: Attachment | None, progress: Progress = silent, at_hand: Mapping[str, "Table"] | None = None
) -> dict[str, "Table"]:
    """By digest, the tables that a document holds or links to, if their cells are as they were."""
    if attachment is None:
        raise RowsNeeded("This needs rows. Give a table, with its target.")
    # Rows that came as arrays are gone for good, and must not keep the other table from being read.
    sources = [source for source in attachment.sides if source.digest] or attachment.sides
    known = at_hand or {}
    return {
        source.digest: known.get(source.digest) or read_linked(source, attachment.reading, progress)
        for source in sources
    }


def read_linked(source: Source, shared: Reading, progress: Progress) -> "Table":
    # These load polars, which is not needed until there is a table.
    from sapwood.model.tables.files import read_table
    from sapwood.model.tables.kept import cells_digest, kept_table

    reading = source.reading or shared
    path = Path(source.path)
    if source.kept:
        return kept_table(source, reading)
    if not source.path:
        raise TableLost(
            "The rows were pasted or came from a script, and are not kept. Give them again.", source
        )
    if not path.is_file():
        raise TableLost(f"The table {path.name} is no longer in {path.parent}.", source)
    table = read_table(path, reading, progress)
    if table.source.digest != source.digest and cells_digest(table) != source.cells:
        raise TableLost(f"The table {path.name} has changed since this document was saved.", source)
    return replace(table, source=source)


def attached_dataset(ensemble: Ensemble, progress: Progress = silent) -> Dataset:
    tables = linked_tables(ensemble.attachment, part(progress, 0, 0.6))
    return settled(ensemble, tables, part(progress, 0.6, 1))[1]


def released(ensemble: Ensemble, dataset: Dataset) -> tuple[Ensemble, Dataset]:
    """With the withheld rows held out again."""
    assert ensemble.attachment
    notes = tuple(note for note in dataset.notes if not isinstance(note, HeldOutWithheld))
    return (
        replace(ensemble, attachment=replace(ensemble.attachment, withheld=False)),
        replace(dataset, heldout=dataset.heldout or dataset.withheld, withheld=None, notes=notes),
    )


def moved(ensemble: Ensemble, source: Source, path: Path) -> Ensemble:
    return with_source(ensemble, source, replace(source, path=str(path.resolve())))


def with_source(ensemble: Ensemble, source: Source, there: Source) -> Ensemble:
    """The ensemble with another table in the role of one of its own."""
    assert ensemble.attachment
    attachment = ensemble.attachment.with_sources(
        lambda each: there if each.digest == source.digest else each
    )
    return replace(ensemble, attachment=attachment)


def with_table(ensemble: Ensemble, lost: Source, table: "Table") -> Ensemble:
    """The ensemble with a table in the role of one that has moved or changed. It is yet to be counted."""
    from sapwood.model.tables.kept import described

    source = described(table)
    ensemble = with_source(ensemble, lost, source)
    attachment = ensemble.attachment
    assert attachment
    is_same = source.digest == lost.digest or (lost.cells and lost.cells == source.cells)
    if is_same or attachment.training is not source:
        return ensemble
    if attachment.share and attachment.division is None:
        attachment = replace(attachment, division=Division(), withheld=ensemble.node_count > 1)
    return replace(ensemble, attachment=replace(attachment, changed=True))
