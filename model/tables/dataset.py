"""The rows that go with a model: which trained it, and which are held out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from sapwood.model.common.arrays import Array, Mask
from sapwood.model.common.errors import RowsNeeded, SapwoodError, quoted, refuse_if
from sapwood.model.common.notices import Notice
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.compute.prediction import why_not_route
from sapwood.model.tables.containers import as_table
from sapwood.model.tables.inputs import adapted, match_inputs, name_key
from sapwood.model.tables.rows import Rows, rows_from, target_names, unlabelled_rows
from sapwood.model.tree.attachment import Attachment, Source
from sapwood.model.tree.ensemble import Ensemble, Origin

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table


class TableLost(SapwoodError):
    """An attached table has moved or changed."""

    def __init__(self, message: str, source: Source) -> None:
        super().__init__(message)
        self.source = source


@dataclass(frozen=True, eq=False)
class Dataset:
    training: Rows | None
    heldout: Rows | None
    notes: tuple[str, ...] = ()
    cautions: tuple[Notice, ...] = ()  # what checking the rows against the model found

    @property
    def any_rows(self) -> Rows:
        """Held-out rows if there are any."""
        rows = self.heldout or self.training
        assert rows
        return rows

    @property
    def tables(self) -> dict[str, "Table"]:
        """By digest."""
        tables = (rows.inputs.table for rows in (self.training, self.heldout) if rows)
        return {table.source.digest: table for table in tables if table}


def hold_out(rows: Rows, share: float, seed: int, classifies: bool) -> Mask:
    """A seeded choice that takes the same share of each class, or of each range of a numeric target."""
    generator = np.random.default_rng(seed)
    order = generator.permutation(len(rows))
    order = order[np.argsort(rows.target[order, 0], kind="stable")]
    if not classifies:  # shuffle within deciles, so that the extremes do not always fall on one side
        order = order[np.argsort(np.arange(len(rows)) * 10 // len(rows) + generator.random(len(rows)))]
    held = np.zeros(len(rows), bool)
    held[order] = np.diff(np.floor(np.arange(len(rows) + 1) * share + 0.5)) > 0
    if classifies:
        for lost in np.setdiff1d(rows.classes, rows.classes[~held]):
            held[np.argmax(rows.classes == lost)] = False  # every class must be seen in training
    return held if not held.all() else ~held


def make_dataset(
    ensemble: Ensemble, attachment: Attachment, tables: Mapping[str, "Table"], progress: Progress = silent
) -> Dataset:
    """Match tables, keyed by digest, to a model as the attachment describes."""
    notes: list[str] = []
    if attachment.training and attachment.heldout and attachment.training.digest == attachment.heldout.digest:
        raise SapwoodError("The held-out table is the training table. Give other rows, or hold out a share.")

    def rows_of(source: Source | None) -> Rows | None:
        if source is None:
            return None
        table = tables[source.digest].read_as(attachment.reading)
        rows = rows_from(ensemble, table, list(attachment.targets), attachment.weight or None)
        notes.extend(remarks_on(rows))
        return rows

    training, heldout = rows_of(attachment.training), rows_of(attachment.heldout)
    progress(0.3)
    if training and attachment.share:
        held = hold_out(training, attachment.share, attachment.seed, bool(ensemble.classes))
        heldout = heldout or (training.take(np.flatnonzero(held)) if held.any() else None)
        training = training.take(np.flatnonzero(~held))
    if not (training or heldout):
        raise SapwoodError("The document's link names no table.")
    for rows in filter(None, (training, heldout)):
        rows.columns  # noqa: B018 - encode now, so that a bad cell is reported here and not mid-edit
        progress(0.8)
    return Dataset(training, heldout, tuple(notes))


def attached_dataset(
    ensemble: Ensemble, progress: Progress = silent, at_hand: "Table | None" = None
) -> Dataset:
    """Read the tables that a document links to, if they are as they were."""
    from sapwood.model.tables.files import read_table

    attachment, tables = ensemble.attachment, {at_hand.source.digest: at_hand} if at_hand else {}
    if attachment is None:
        raise RowsNeeded("This needs rows. Give a table, with its target.")
    for source in filter(None, (attachment.training, attachment.heldout)):
        if source.digest in tables:
            continue
        path = Path(source.path)
        if not source.path:
            raise TableLost(
                "The rows were pasted or came from a script, and are not kept. Give them again.",
                source,
            )
        if not path.is_file():
            raise TableLost(f"The table {path.name} is no longer in {path.parent}.", source)
        reading = source.reading or attachment.reading
        tables[source.digest] = table = read_table(path, reading, part(progress, 0, 0.6))
        if table.source.digest != source.digest:
            raise TableLost(f"The table {path.name} has changed since this document was saved.", source)
    return make_dataset(ensemble, attachment, tables, part(progress, 0.6, 1))


def given_rows(ensemble: Ensemble, X: object, y: object, weight: object) -> Dataset:
    """`X` as held-out rows. The table that trained the model gives only the rows held out of it."""
    attachment, table = ensemble.attachment, as_table(X, ensemble)
    own = _as_split_table(attachment, table) if attachment else None
    if not attachment or not own:
        rows = rows_from(ensemble, table, y, weight)
        return Dataset(None, rows, remarks_on(rows))
    require_own_columns(attachment, y, weight)
    dataset = make_dataset(ensemble, replace(attachment, heldout=None), {own.source.digest: own})
    note = f"{own.name} trained this model, so only the rows held out of it are used."
    return replace(dataset, notes=(*dataset.notes, note))


def adapted_to(ensemble: Ensemble, table: "Table | Array", y: object, weight: object) -> Ensemble:
    """With what the table tells of the features. `y` and `weight` may name columns, which are no inputs."""
    others = list(target_names(ensemble, table, y))
    if isinstance(weight, str):
        others.append(weight)
    elif ensemble.attachment:
        others.append(ensemble.attachment.weight)
    return adapted(ensemble, table, others)


def rows_to_explain(ensemble: Ensemble, X: object, y: object) -> Dataset:
    """Every row of `X`. If `y` names columns, they are not taken for inputs."""
    names = [y] if isinstance(y, str) else y
    is_names = isinstance(names, list) and len(names) <= ensemble.targets
    rows = unlabelled_rows(match_inputs(ensemble, X, cast(list[str], names) if is_names else ()))
    return Dataset(None, rows, remarks_on(rows))


def require_own_columns(attachment: Attachment, y: object, weight: object) -> None:
    _require_columns(y, attachment.targets, "target")
    _require_columns(weight, (attachment.weight,) if attachment.weight else (), "weight")


def _as_split_table(attachment: Attachment, table: "Table | Array") -> "Table | None":
    """The table, if it is the one that was divided into training and held-out rows."""
    if not (attachment.training and attachment.share) or isinstance(table, np.ndarray):
        return None
    table = table if attachment.training.path else table.identified()
    return table if table.source.digest == attachment.training.digest else None


def _require_columns(given: object, own: tuple[str, ...], role: str) -> None:
    """A model's own rows keep the columns that they were linked with."""
    names = [given] if isinstance(given, str) else given
    if names is not None and not (
        isinstance(names, list | tuple)
        and [name_key(str(name)) for name in names] == list(map(name_key, own))
    ):
        known = f"the {role} {quoted(own)}" if own else f"no {role}"
        raise SapwoodError(f"This model's own table has {known}. Leave the {role} out, or give other rows.")


def remarks_on(rows: Rows) -> tuple[str, ...]:
    table = rows.inputs.table
    notes = list(table.notes if table else ())
    if left_out := rows.inputs.count - len(rows):
        notes.append(f"Left out {counted(left_out, 'row')} with no target or no weight.")
    if rows.inputs.by_position:
        notes.append("The model has no column names, so the table's columns are matched in order.")
    return tuple(notes)


def _with_attachment(ensemble: Ensemble, attachment: Attachment) -> Ensemble:
    """Rows are encoded for the features as they are, so a typed tree's features are fixed from here on."""
    refuse_if(why_not_route(ensemble))
    return replace(ensemble, attachment=attachment, origin=ensemble.origin or Origin("Sapwood", "tree"))


def attached(
    ensemble: Ensemble,
    known: Dataset | None,
    table: "Table",
    targets: tuple[str, ...],
    weight: str = "",
    trains: bool = False,
    progress: Progress = silent,
) -> tuple[Ensemble, Dataset]:
    """Attach one more table, keeping the other side's rows where they are at hand."""
    ensemble = adapted(ensemble, table, [*targets, weight])
    attachment = Attachment(targets, weight=weight, reading=table.reading)
    tables = {table.source.digest: table}
    if (old := ensemble.attachment) and list(map(name_key, old.targets)) == list(map(name_key, targets)):
        tables = {**(known.tables if known else {}), **tables}
        training, heldout = (
            source if source and source.digest in tables else None for source in (old.training, old.heldout)
        )
        reading = replace(old.reading, decimal=table.reading.decimal or old.reading.decimal)
        if table.reading.day_first is not None:
            reading = replace(reading, day_first=table.reading.day_first)
        attachment = replace(old, training=training, heldout=heldout, weight=weight, reading=reading)
    is_own = attachment.training is not None and attachment.training.digest == table.source.digest
    if trains or (is_own and attachment.share):
        attachment = replace(attachment, training=table.source, share=attachment.share if is_own else 0)
    else:
        attachment = replace(attachment, heldout=table.source)
    with_table = _with_attachment(ensemble, attachment)
    return with_table, make_dataset(with_table, attachment, tables, progress)


def with_rows(
    ensemble: Ensemble,
    known: Dataset | None,
    X: object,
    y: object,
    weight: object = None,
    trains: bool = False,
    progress: Progress = silent,
) -> tuple[Ensemble, Dataset]:
    """Attach rows in any form. Targets that are given as values last only while the model is open."""
    table = as_table(X, ensemble)
    targets = target_names(ensemble, table, y)
    if y is None and weight is None and ensemble.attachment:
        weight = ensemble.attachment.weight
    if targets and not isinstance(table, np.ndarray) and isinstance(weight, str | None):
        return attached(ensemble, known, table.identified(), targets, weight or "", trains, progress)
    ensemble = adapted_to(ensemble, table, y, weight)
    rows = rows_from(ensemble, table, y, weight)
    rows.columns  # noqa: B018 - encode now, so that the caller hears of a bad cell
    unsaved = Source("", "")
    if trains:
        attachment, dataset = Attachment(targets, training=unsaved), Dataset(rows, None, remarks_on(rows))
    else:
        attachment, dataset = Attachment(targets, heldout=unsaved), Dataset(None, rows, remarks_on(rows))
    return _with_attachment(ensemble, attachment), dataset


def moved(ensemble: Ensemble, source: Source, path: Path) -> Ensemble:
    return with_source(ensemble, source, replace(source, path=str(path.resolve())))


def with_source(ensemble: Ensemble, source: Source, there: Source) -> Ensemble:
    """The ensemble with another table in the role of one of its own."""
    assert ensemble.attachment
    attachment = ensemble.attachment
    training, heldout = (
        there if each and each.digest == source.digest else each
        for each in (attachment.training, attachment.heldout)
    )
    return replace(ensemble, attachment=replace(attachment, training=training, heldout=heldout))
