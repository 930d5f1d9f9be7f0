"""From a table and the user's choices to features, classes, rows and a first leaf."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError, UnclearCells, located
from sapwood.model.common.notices import Notice
from sapwood.model.common.progress import Progress, part, silent, tracked
from sapwood.model.tables.columns import Column
from sapwood.model.tables.dataset import Dataset, settled
from sapwood.model.tables.identifiers import looks_like_identifier
from sapwood.model.tables.inputs import find_column, hint_at_separator, match_names
from sapwood.model.tables.kept import described
from sapwood.model.tables.labelling import categories_of
from sapwood.model.tables.table import Table
from sapwood.model.tree.attachment import Attachment, Division, Kind
from sapwood.model.tree.edits.structure import new_document
from sapwood.model.tree.ensemble import Ensemble, Origin
from sapwood.model.tree.features import Feature
from sapwood.model.tree.statistics import Statistics

_MOST_NUMBERED_CLASSES, _MANY_LABELS = 10, 100


def likely_identifiers(table: Table, decided: Collection[str]) -> list[str]:
    """Among the columns that the user has said nothing of. They would crowd out every real driver."""
    settled = set(match_names(decided, table.columns).values())
    undecided = [column for name, column in table.columns.items() if name not in settled]
    if len(table.columns) == 2 and all(column.kind == "number" for column in undecided):
        return []  # a table of only x = 1, 2, 3... and y is meant to be split on x
    return [column.name for column in undecided if looks_like_identifier(column)]


def remarks_on_columns(table: Table, names: Sequence[str]) -> list[Notice]:
    remarks = {name: remark_on(table.columns[name]) for name in names}
    return [Notice(f"“{name}”: {remark}.", [name]) for name, remark in remarks.items() if remark]


def remark_on(column: Column) -> str:
    """What the user should know before relying on the column."""
    if looks_like_identifier(column):
        return f"Likely an identifier: {column.distinct:,} distinct values. {column.assumed}".rstrip(". ")
    if not column.varies:
        return "Has one value only" if column.distinct else "Is empty"
    if column.holds_codes and column.name not in column.reading.kinds:
        return "Read as codes, since it has leading zeros"
    if not column.assumed and column.kind == "category" and column.distinct > _MANY_LABELS:
        return f"Has {column.distinct:,} labels, and a saved document lists those that splits need"
    return column.assumed


def target_kind(column: Column) -> Kind:
    """A few whole numbers are taken for classes, unless the user says otherwise."""
    if column.name in column.reading.kinds or column.kind != "number" or column.doubt("number"):
        return column.kind
    most = min(_MOST_NUMBERED_CLASSES, max(2, len(column.cells) // 3))
    return "category" if column.holds_whole_numbers and column.distinct <= most else "number"


class ColumnSummary(NamedTuple):
    """What to know of a column before training on it."""

    name: str
    kind: Kind
    as_target: Kind
    missing: int
    first_values: str
    doubt: UnclearCells | None
    remark: str
    identifies: bool


def column_summaries(table: Table, progress: Progress = silent) -> list[ColumnSummary]:
    return [
        ColumnSummary(
            name=column.name,
            kind=column.kind,
            as_target=target_kind(column),
            missing=column.missing,
            first_values=", ".join(filter(None, map(column.cell_text, range(min(6, len(table))))))[:200],
            doubt=column.doubt(column.kind),
            remark=remark_on(column),
            identifies=looks_like_identifier(column),
        )
        for column in tracked(list(table.columns.values()), progress)
    ]


def _feature(column: Column) -> Feature:
    if doubt := column.doubt(column.kind):
        with located(f"Column “{column.name}”"):
            raise doubt
    if column.kind == "category":
        return Feature(column.name, labels=categories_of(column), any_case=True)
    return Feature(column.name, date=column.kind == "date", time=column.kind == "time")


def start_tree(
    tables: Mapping[str, Table],
    attachment: Attachment,
    leave_out: Collection[str] = (),
    progress: Progress = silent,
) -> tuple[Ensemble, Dataset]:
    """One leaf that holds all the training rows."""
    assert attachment.training
    table = tables[attachment.training.digest]
    kinds = {find_column(table, name): kind for name, kind in attachment.reading.kinds.items()}
    table = table.read_as(replace(attachment.reading, kinds=kinds))
    target = table.columns[find_column(table, attachment.targets[0])]
    weight = attachment.weight and find_column(table, attachment.weight)
    if weight == target.name:
        raise SapwoodError("The weight cannot be the target. Choose another column.")
    others = {target.name, weight, *(find_column(table, name) for name in leave_out)}
    chosen: Sequence[Column] = [column for name, column in table.columns.items() if name not in others]
    if not chosen:
        raise SapwoodError(
            f"{table.name} has no column left to split on. Leave out fewer.{hint_at_separator(table)}"
        )
    features = tuple(map(_feature, tracked(chosen, part(progress, 0, 0.5))))
    if attachment.recipe and attachment.recipe.kind == "forest":  # scikit-learn rounds its rows so
        features = tuple(replace(feature, float32=True) for feature in features)
    classes = categories_of(target) if target_kind(target) == "category" else ()
    limits.require_within(len(classes), limits.CLASSES, f"classes in “{target.name}”")
    if not target.varies or len(classes) == 1:
        raise SapwoodError(
            f"The target “{target.name}” has fewer than two values, so there is nothing to predict."
        )
    # Fixing how dates were read lets a later, smaller table be read the same way.
    kinds |= {feature.name: "date" for feature in features if feature.date}
    kinds |= {feature.name: "time" for feature in features if feature.time}
    orders = {column.day_first for column in chosen} - {None}
    day_first = (
        orders.pop()
        if len(orders) == 1 and attachment.reading.day_first is None
        else attachment.reading.day_first
    )
    reading = replace(attachment.reading, kinds=kinds, day_first=day_first)
    attachment = replace(
        attachment,
        targets=(target.name,),
        training=described(table),
        heldout=described(tables[attachment.heldout.digest]) if attachment.heldout else None,
        weight=weight,
        reading=reading,
        division=Division() if attachment.share else None,
    )
    blank = new_document(Statistics.of_rows(classes))
    title = f"{target.name} in {table.name}" if table.source.path else target.name
    ensemble = replace(
        blank,
        features=features,
        classes=classes,
        title=title,
        origin=Origin("Sapwood", "tree"),
        attachment=attachment,
    )
    ensemble, dataset = settled(ensemble, {**tables, table.source.digest: table}, part(progress, 0.5, 1))
    assert dataset.training
    return replace(ensemble, trees=(dataset.training.counted(ensemble, blank.trees[0]),)), dataset
