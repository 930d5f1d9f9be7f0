"""Giving a model rows: for one question, or to keep."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from sapwood.model.common.arrays import Array
from sapwood.model.common.errors import SapwoodError, quoted, refuse_if
from sapwood.model.common.labels import name_key
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.prediction import why_not_route
from sapwood.model.tables.containers import as_table
from sapwood.model.tables.dataset import Dataset, make_dataset, remarks_on, with_source
from sapwood.model.tables.gaps import with_missing_noted
from sapwood.model.tables.inputs import adapted, match_inputs, reshaped
from sapwood.model.tables.naming import with_hashes_named
from sapwood.model.tables.overlap import without_training_rows
from sapwood.model.tables.rows import Rows, rows_from, target_names, unlabelled_rows
from sapwood.model.tree.attachment import Attachment, Source
from sapwood.model.tree.ensemble import Ensemble, Origin

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table

_UNSAVED = Source("", "")


def given_rows(ensemble: Ensemble, known: Dataset | None, X: object, y: object, weight: object) -> Dataset:
    """`X` as held-out rows, without any that are among the `known` training rows."""
    attachment, table = ensemble.attachment, as_table(X, ensemble)
    own = _as_split_table(attachment, table) if attachment else None
    if not attachment or not own:
        rows = rows_from(ensemble, table, y, weight)
        return replace(beside_training(rows, known, attachment), training=None)
    require_own_columns(attachment, y, weight)
    dataset = make_dataset(ensemble, replace(attachment, heldout=None), {own.source.digest: own})
    note = f"{own.name} trained this model, so only the rows held out of it are used."
    return replace(dataset, notes=(*dataset.notes, note))


def beside_training(rows: Rows, known: Dataset | None, attachment: Attachment | None) -> Dataset:
    """The rows as held-out ones, with the known training rows."""
    if not (known and known.training and attachment):
        return Dataset(None, rows, remarks_on(rows))
    trained = known.training
    if known.withheld:  # any row of the table may have trained the model
        trained = _joined(trained, known.withheld)
    rest = known.heldout if attachment.share and not attachment.heldout else None
    heldout, left_out = without_training_rows(rows, trained, rest)
    if attachment.withheld:  # and so may rows that are no longer in it
        heldout = replace(heldout, screened=False)
    return Dataset(known.training, heldout, (*remarks_on(rows), *left_out))


def _joined(first: Rows, second: Rows) -> Rows:
    """Two parts of one table."""
    return Rows(
        first.inputs,
        np.concatenate([first.index, second.index]),
        np.concatenate([first.target, second.target]),
        np.concatenate([first.weight, second.weight]),
    )


def adapted_to(
    ensemble: Ensemble, table: "Table | Array", y: object, weight: object, once: bool = False
) -> Ensemble:
    """With what the table tells of the features. `y` and `weight` may name columns, which are no inputs.

    Rows that are given `once` meet no attached table but the training one.
    """
    others = list(target_names(ensemble, table, y))
    if isinstance(weight, str):
        others.append(weight)
    elif ensemble.attachment:
        others.append(ensemble.attachment.weight)
    if once and not (ensemble.attachment and ensemble.attachment.training):
        ensemble = reshaped(ensemble, table, others)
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
    from sapwood.model.tables.kept import described  # it loads polars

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
    if is_own and (trains or attachment.share):
        assert attachment.training
        source = replace(described(table), kept=attachment.training.kept)
        attachment = replace(attachment, training=source)
    elif trains:
        attachment = replace(attachment, training=described(table), share=0, division=None, withheld=False)
    else:
        attachment = replace(attachment, heldout=described(table))
    with_table = _with_attachment(ensemble, attachment)
    dataset = make_dataset(with_table, attachment, tables, progress)
    return with_hashes_named(with_table, dataset.training, dataset.heldout), dataset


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
    old = ensemble.attachment
    if y is None and weight is None and old:
        weight = old.weight
    if targets and not isinstance(table, np.ndarray) and isinstance(weight, str | None):
        ensemble, dataset = attached(
            ensemble, known, table.identified(), targets, weight or "", trains, progress
        )
    else:
        ensemble = adapted_to(ensemble, table, y, weight)
        rows = rows_from(ensemble, table, y, weight)
        rows.columns  # noqa: B018 - encode now, so that the caller hears of a bad cell
        attachment = old or Attachment(targets)
        if trains:
            attachment = replace(attachment, training=_UNSAVED, share=0, division=None, withheld=False)
            dataset = Dataset(rows, None, remarks_on(rows))
        else:
            attachment = replace(attachment, heldout=_UNSAVED)
            dataset = Dataset(None, rows, remarks_on(rows))
        ensemble = _with_attachment(ensemble, attachment)
        ensemble = with_missing_noted(ensemble, dataset.training, dataset.heldout)
        ensemble = with_hashes_named(ensemble, rows)
    return ensemble, _with_other_side(dataset, known, old, trains)


def _with_other_side(
    dataset: Dataset, known: Dataset | None, old: Attachment | None, trains: bool
) -> Dataset:
    """Rows that came as values have no table to be matched again from, so they are taken as they were."""
    if dataset.heldout and not dataset.training:
        both = beside_training(dataset.heldout, known, old)
    elif (
        trains
        and dataset.training
        and not dataset.heldout
        and known
        and known.heldout
        and old
        and old.heldout
    ):
        both = beside_training(known.heldout, dataset, Attachment(()))
    else:
        return dataset
    return replace(both, notes=tuple(dict.fromkeys((*dataset.notes, *both.notes))))


def with_rows_kept(ensemble: Ensemble, dataset: Dataset | None, keep: bool) -> Ensemble:
    """With its tables' cells in its attachment, or without them."""
    from sapwood.model.tables.kept import kept_bytes

    assert ensemble.attachment
    if keep:
        refuse_if(why_not_keep_rows(ensemble, dataset))
    for source in ensemble.attachment.sources:
        kept = (source.kept or kept_bytes(dataset.tables[source.digest])) if keep and dataset else b""
        ensemble = with_source(ensemble, source, replace(source, kept=kept))
    return ensemble


def why_not_keep_rows(ensemble: Ensemble, dataset: Dataset | None) -> str:
    if not (dataset and ensemble.attachment):
        return "No table is attached."
    from sapwood.model.tables.kept import why_not_keep

    for source in ensemble.attachment.sources:
        if not source.digest or source.digest not in dataset.tables:
            return "Only a table can be kept. Attach one that has the target as a column."
        if reason := why_not_keep(dataset.tables[source.digest]):
            return reason
    return ""
