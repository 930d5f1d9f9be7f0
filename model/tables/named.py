"""Further tables, attached by name beside the training and held-out rows, with a target or without."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sapwood.model.common.arrays import Array
from sapwood.model.common.errors import SapwoodError, located, refuse_if
from sapwood.model.common.notices import Caution
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.prediction import why_not_route
from sapwood.model.tables.attaching import adapted_to, beside_training
from sapwood.model.tables.dataset import Dataset, NamedRows, read_linked, remarks_on
from sapwood.model.tables.inputs import match_inputs, match_names
from sapwood.model.tables.naming import with_hashes_named
from sapwood.model.tables.rows import Rows, rows_from, target_names, unlabelled_rows
from sapwood.model.tree.attachment import HELD_OUT, TRAINING, Attachment, NamedSource, Source
from sapwood.model.tree.ensemble import Ensemble, Origin

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table


def has_own_target(ensemble: Ensemble, table: "Table | Array") -> bool:
    targets = ensemble.attachment.targets if ensemble.attachment else ()
    return bool(targets) and not isinstance(table, np.ndarray) and has_target_columns(table, targets)


def has_target_columns(table: "Table", targets: Sequence[str]) -> bool:
    """Whether the table has them, with something in each."""
    found = match_names(targets, table.columns)
    return len(found) == len(targets) and all(
        (table.columns[name].labels()[0] >= 0).any() for name in found.values()
    )


def free_name(ensemble: Ensemble, table: "Table | Array") -> str:
    """A name for a table that was given none. A file that is attached again keeps its name."""
    path = "" if isinstance(table, np.ndarray) else table.source.path
    others = ensemble.attachment.others if ensemble.attachment else ()
    taken = {TRAINING, HELD_OUT, *(each.name for each in others if not path or each.source.path != path)}
    stem = "new rows" if isinstance(table, np.ndarray) or not path else table.name.rpartition(".")[0]
    stem = stem or "new rows"
    names = [stem, *(f"{stem} {number}" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)


def with_named_rows(
    ensemble: Ensemble, known: Dataset | None, name: str, table: "Table | Array", y: object, weight: object
) -> tuple[Ensemble, Dataset]:
    """Attach a table, in place of any with this name. `y` is None for rows without a target."""
    refuse_if(why_not_route(ensemble))
    attachment = ensemble.attachment or Attachment(())
    is_unweighted = isinstance(weight, str) and not weight
    weight = None if is_unweighted else weight
    if y is None and weight is not None:
        raise SapwoodError("Rows without a target take no weight. Leave the weight out.")
    if not isinstance(table, np.ndarray):
        table = table.identified()
        has_own_weight = bool(match_names([attachment.weight], table.columns))
        if weight is None and y is not None and has_own_weight and not is_unweighted:
            weight = attachment.weight or None
    ensemble = adapted_to(ensemble, table, y, weight)
    targets = () if y is None else target_names(ensemble, table, y)
    link = NamedSource(name, Source("", ""))
    if not isinstance(table, np.ndarray) and (y is None or targets) and isinstance(weight, str | None):
        from sapwood.model.tables.kept import described  # it loads polars

        source = replace(described(table), reading=table.reading)
        link = NamedSource(name, source, targets, weight or "")
    rows = _rows_of(ensemble, table, y, weight)
    ensemble = with_hashes_named(ensemble, rows)
    links = {each.name: each for each in attachment.others} | {name: link}
    if not (attachment.targets or attachment.sides):
        attachment = replace(attachment, targets=targets)
    attachment = replace(attachment, others=tuple(links.values()))
    ensemble = replace(ensemble, attachment=attachment, origin=ensemble.origin or Origin("Sapwood", "tree"))
    dataset = known or Dataset(None, None)
    others = {**dataset.others, name: _screened(rows, dataset, attachment)}
    lost = {other: words for other, words in dataset.lost.items() if other != name}
    return ensemble, replace(dataset, others=others, lost=lost)


def _rows_of(ensemble: Ensemble, table: "Table | Array", y: object, weight: object) -> Rows:
    if y is None:
        spare = [*ensemble.attachment.targets, ensemble.attachment.weight] if ensemble.attachment else []
        present = {} if isinstance(table, np.ndarray) else match_names(filter(None, spare), table.columns)
        rows = unlabelled_rows(match_inputs(ensemble, table, list(present.values())))
    else:
        rows = rows_from(ensemble, table, y, weight)
    if not len(rows):
        raise SapwoodError("The table has no rows.")
    rows.columns  # noqa: B018 - encode now, so that the caller hears of a bad cell
    return rows


def _screened(rows: Rows, dataset: Dataset, attachment: Attachment) -> NamedRows:
    if not rows.has_target:
        return NamedRows(rows, None, remarks_on(rows))
    try:
        beside = beside_training(rows, dataset, attachment)
    except SapwoodError as error:  # every row trained the model
        return NamedRows(rows, None, (*remarks_on(rows), Caution(str(error))))
    return NamedRows(rows, beside.heldout, beside.notes)


def with_others_of(
    known: Dataset | None, old: Attachment | None, ensemble: Ensemble, dataset: Dataset
) -> tuple[Ensemble, Dataset]:
    """Carry the named tables over to new training or held-out rows."""
    if not (old and old.others and ensemble.attachment):
        return ensemble, dataset
    attachment = replace(ensemble.attachment, others=old.others)
    before = known.others if known else {}
    others = {name: _screened(each.rows, dataset, attachment) for name, each in before.items()}
    dataset = replace(dataset, others=others, lost=known.lost if known else {})
    return replace(ensemble, attachment=attachment), dataset


def with_others_read(
    ensemble: Ensemble, dataset: Dataset, progress: Progress = silent, at_hand: Mapping[str, "Table"] = {}
) -> Dataset:
    """With the named tables that its document refers to. One that is lost holds no other back."""
    attachment = ensemble.attachment
    assert attachment
    others: dict[str, NamedRows] = {}
    lost: dict[str, Caution] = {}
    for position, link in enumerate(attachment.others, 1):
        try:
            table = at_hand.get(link.source.digest) or read_linked(link.source, attachment.reading, silent)
            with located(link.name):
                rows = _rows_of(ensemble, table, list(link.targets) or None, link.weight or None)
            others[link.name] = _screened(rows, dataset, attachment)
        except SapwoodError as error:
            if len(lost) + 1 == len(attachment.sources):
                raise
            lost[link.name] = Caution(f"“{link.name}” is left out. {error}")
        progress(position / len(attachment.others))
    return replace(dataset, others=others, lost=lost)


def without_table(ensemble: Ensemble, known: Dataset | None, name: str) -> tuple[Ensemble, Dataset | None]:
    """The dataset is None where the rows that stay have to be read again, or none stay."""
    attachment = ensemble.attachment
    refuse_if(why_not_detach(attachment, name))
    assert attachment
    dataset = None
    if name in (TRAINING, HELD_OUT):
        attachment = (
            replace(attachment, training=None) if name == TRAINING else replace(attachment, heldout=None)
        )
        if known and not attachment.share:
            training, heldout = (None, known.heldout) if name == TRAINING else (known.training, None)
            dataset = Dataset(training, heldout, others=known.others, lost=known.lost)
    else:
        attachment = replace(attachment, others=tuple(e for e in attachment.others if e.name != name))
        if known:
            others = {other: each for other, each in known.others.items() if other != name}
            lost = {other: words for other, words in known.lost.items() if other != name}
            dataset = replace(known, others=others, lost=lost, chosen="")
    if not attachment.sources:
        return replace(ensemble, attachment=None), None
    return replace(ensemble, attachment=attachment), dataset if dataset and dataset.named else None


def why_not_detach(attachment: Attachment | None, name: str) -> str:
    if attachment is None:
        return "No table is attached."
    if name == TRAINING and attachment.training:
        return "The model was grown from these rows, so they stay." if attachment.recipe else ""
    if name == HELD_OUT and attachment.share and not attachment.heldout:
        return "These rows are a share of the training table, so they stay."
    if (name == HELD_OUT and attachment.heldout) or any(each.name == name for each in attachment.others):
        return ""
    return f"No table is attached under the name “{name}”."
