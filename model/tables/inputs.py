"""Matching the user's columns to a model's, and encoding rows for the kernels."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, Mask
from sapwood.model.common.errors import ColumnsAbsent, SapwoodError, TransformedRowsNeeded, quoted
from sapwood.model.common.labels import label_key, name_key
from sapwood.model.compute.deriving import Deriver
from sapwood.model.tables import categories, dummies
from sapwood.model.tables.containers import FromSparse, as_table
from sapwood.model.tables.precision import ColumnType, takes_reciprocal, with_precision
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature, Fill, FrameText, Lookup, Numbers, Values, first_lookups

if TYPE_CHECKING:
    from sapwood.model.tables.columns import Column
    from sapwood.model.tables.table import FrameColumn, Table

CHUNK_CELLS = 2**22  # rows times features that are encoded at a time


def match_names(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """The present name for each wanted one that has a match."""
    loose: dict[str, list[str]] = {}
    for name in present:
        loose.setdefault(name_key(name), []).append(name)
    found = {}
    for name in wanted:
        alike = loose.get(name_key(name), [])
        if len(alike) > 1 and name not in alike:
            raise SapwoodError(f"The columns {quoted(alike)} could each be “{name}”. Rename all but one.")
        if alike:
            found[name] = name if name in alike else alike[0]
    return found


def hint_at_separator(table: "Table") -> str:
    if len(table.columns) > 1 or not table.from_file:
        return ""
    return (
        " It was read as one column, since no separator gives its rows the same number of cells. Choose "
        "the separator; if that is a space, put cells with spaces in them between quotation marks."
    )


def find_column(table: "Table", name: str) -> str:
    if not (found := match_names([name], table.columns)):
        known = quoted(list(table.columns), 12)
        raise SapwoodError(f"{table.name} has no column “{name}”. It has {known}.{hint_at_separator(table)}")
    _refuse_repeats(table, found.values())
    return found[name]


def _refuse_repeats(table: "Table", names: Iterable[str]) -> None:
    counts = Counter(table.names)
    for name in names:
        if counts[name] > 1:
            raise SapwoodError(f"{table.name} has two columns named “{name}”. Rename one.")


@dataclass(frozen=True)
class _Chosen:
    column: Values
    rows: Ints | slice

    @property
    def distinct(self) -> int:
        return len(np.setdiff1d(self.labels()[0], [-1]))

    def numbers(self) -> Floats:
        return self.column.numbers()[self.rows].astype(float, copy=False)

    def labels(self) -> tuple[Ints, Sequence[str]]:
        codes, labels = self.column.labels()
        return codes[self.rows], labels


@dataclass(frozen=True, eq=False)
class Inputs:
    """The model's input columns, by the model's names, with every row of the source."""

    features: tuple[Feature, ...]  # with the steps that their library takes for rows of this kind
    columns: Mapping[str, Values]
    count: int
    table: "Table | None" = None
    by_position: bool = False
    frame_texts: Mapping[str, Mask | None] = field(default_factory=dict)  # each with where it holds None
    array: Array | None = None  # the source, if that is no table

    def column(self, name: str, rows: Ints | slice) -> Values:
        chosen = _Chosen(self.columns[name], rows)
        if name not in self.frame_texts:
            return chosen
        nones = self.frame_texts[name]
        return FrameText(chosen, None if nones is None else nones[rows])

    def encode(self, rows: Ints | slice) -> Floats:
        """(features, rows), as the trees see them."""
        count = len(range(self.count)[rows]) if isinstance(rows, slice) else len(rows)
        encoded = np.empty((len(self.features), count))
        for position, feature in enumerate(self.features):
            if feature.derived:
                continue
            encoded[position] = feature.encode(self.column(feature.input_name, rows))
            if feature.refuse_missing and np.isnan(encoded[position]).any():
                lines = self.table.lines if self.table else np.arange(self.count) + 1
                raise SapwoodError(
                    f"Column “{feature.input_name}” has no value in row "
                    f"{lines[rows][np.isnan(encoded[position])][0]:,}, "
                    "and this model has no rule for missing values. Fill in or remove such rows."
                )
        if self.deriver:
            self.deriver.fill(encoded)
        return encoded

    @cached_property
    def deriver(self) -> Deriver | None:
        return Deriver(self.features) if any(feature.derived for feature in self.features) else None

    @property
    def chunk_rows(self) -> int:
        return max(1024, CHUNK_CELLS // max(1, len(self.features)))


def match_inputs(ensemble: Ensemble, data: Any, others: Sequence[str] = ()) -> Inputs:
    """`others` are the table's target and weight columns, which are never inputs."""
    require_traced(ensemble)
    table = as_table(data, ensemble)
    if isinstance(table, np.ndarray):
        return _array_inputs(ensemble, table)
    chosen, by_position = _choose_columns(ensemble, table, others)
    columns, held = _columns_of(table, chosen)
    as_given = {} if table.from_file else held
    features = categories.for_table(ensemble, columns, as_given)
    numeric = {name: column for name, column in columns.items() if column.cells.dtype.is_numeric()}
    _refuse_codes_for_labels(features, numeric)
    texts = {}
    if _is_imported(ensemble):
        _refuse_unknown_types(ensemble, features, columns, held)
        texts = {name: each.nones for name, each in as_given.items() if columns[name].is_text}
    types = {name: ColumnType(np.dtype(float)) for name in columns}
    for name in {feature.input_name for feature in features if feature.is_curved}:
        if name in columns and _holds_booleans(columns[name]):  # whose logarithm numpy takes in float16
            types[name] = ColumnType(np.dtype(bool))
    for name in {feature.input_name for feature in features if takes_reciprocal(feature)}:
        if name in columns and _holds_integers(columns[name]):  # whose reciprocal numpy takes as 0
            types[name] = ColumnType(np.dtype(np.int64))
    types |= {name: ColumnType.of(each, table.from_file, columns[name]) for name, each in held.items()}
    return Inputs(with_precision(ensemble, features, types), columns, len(table), table, by_position, texts)


def _holds_booleans(column: "Column") -> bool:
    if not column.is_text or column.cells.has_nulls() or not len(column.cells):
        return False
    return column.cells.str.contains("(?i)^(true|false)$").all()


def _holds_integers(column: "Column") -> bool:
    """Whether pandas would read a file's column as integers."""
    if column.missing or not column.holds_whole_numbers:
        return False
    return not column.is_text or column.cells.str.contains(r"^\s*[-+]?\d+\s*$").all()


def require_traced(ensemble: Ensemble) -> None:
    origin = ensemble.origin
    if origin and origin.untraced and not origin.rows_transformed:
        raise TransformedRowsNeeded(
            f"{origin.untraced}, so it can take only rows that are transformed already, "
            "as they reach the trees."
        )


def reshaped(ensemble: Ensemble, table: "Table | Array", others: Sequence[str] = ()) -> Ensemble:
    """A model that was fitted on dummies takes them or their variables, whichever the rows hold."""
    if made := [name for name in dummies.dummy_names(ensemble) if name]:
        if isinstance(table, np.ndarray) or not any(table.names):
            width = table.shape[1] if isinstance(table, np.ndarray) else len(table.names)
            are_dummies = width == len(ensemble.features)
        else:
            are_dummies = bool(match_names(made, table.columns)) and bool(_absent(ensemble, table))
        if not are_dummies:
            return ensemble
        ensemble = dummies.on_dummies(ensemble)
    if isinstance(table, np.ndarray) or not dummies.may_have_dummies(ensemble):
        return ensemble
    if not (absent := _absent(ensemble, table)):
        return ensemble
    # The dummy of a blank level would pass for the variable itself.
    variables = {key for name in absent for key in dummies.prefix_keys(name)}
    blanks = [
        name for name in ensemble.input_names if name.endswith(("_", " ")) and name not in table.columns
    ]
    absent += [name for name in blanks if name_key(name) in variables]
    spare = match_names(filter(None, others), table.columns).values()
    columns = {name: column for name, column in table.columns.items() if name not in spare}
    return dummies.on_variables(ensemble, columns, set(absent))


def _absent(ensemble: Ensemble, table: "Table") -> list[str]:
    needed = list(dict.fromkeys(feature.input_name for feature in ensemble.features))
    found = match_names(needed, table.columns)
    return [name for name in needed if name not in found]


def may_adapt(ensemble: Ensemble) -> bool:
    """Whether a table could tell something of the features that the model does not record."""
    has_dummies = dummies.may_have_dummies(ensemble) or bool(dummies.dummy_names(ensemble))
    return has_dummies or _lacks_labels_or_names(ensemble)


def _lacks_labels_or_names(ensemble: Ensemble) -> bool:
    origin = ensemble.origin
    return origin is not None and (
        bool(origin.intake.label_lists) or (origin.rows_transformed and origin.unnamed)
    )


def adapted(ensemble: Ensemble, table: "Table | Array", others: Sequence[str] = ()) -> Ensemble:
    """With the table's variables or transformed columns, and with labels on the features that own them."""
    if not (ensemble.attachment and ensemble.attachment.sources):  # all its tables must be of one shape
        ensemble = reshaped(ensemble, table, others)
    if not _lacks_labels_or_names(ensemble) or isinstance(table, np.ndarray):
        return ensemble
    assert ensemble.origin
    require_traced(ensemble)
    chosen, by_position = _choose_columns(ensemble, table, list(match_names(others, table.columns).values()))
    features = list(ensemble.features)
    if lists := ensemble.origin.intake.label_lists:
        columns, held = _columns_of(table, chosen)
        owners = categories.label_owners(ensemble, columns, {} if table.from_file else held)
        features = categories.with_labels(features, dict(zip(owners, lists, strict=False)))
    is_named = by_position and not all(name.isdigit() for name in chosen.values())
    if is_named and ensemble.origin.rows_transformed and not ensemble.inputs:
        features = [_named_after(feature, chosen[feature.input_name]) for feature in features]
    return ensemble if tuple(features) == ensemble.features else replace(ensemble, features=tuple(features))


def _named_after(feature: Feature, column: str) -> Feature:
    return replace(feature, column=column) if feature.derived else replace(feature, name=column, column="")


def adapted_like(ensemble: Ensemble, other: Ensemble) -> Ensemble:
    """With what attaching rows to `other`, a copy of it, has settled."""
    if ensemble.origin and other.origin and other.origin.rows_transformed:
        ensemble = replace(ensemble, origin=replace(ensemble.origin, rows_transformed=True))
    if len(other.features) != len(ensemble.features):
        return ensemble
    if ensemble.origin and other.origin and other.input_names != ensemble.input_names:
        return replace(
            ensemble,
            features=other.features,
            inputs=other.inputs,
            origin=replace(ensemble.origin, intake=other.origin.intake, unnamed=other.origin.unnamed),
            groups=other.groups,
            had_missing=other.had_missing,
        )
    return replace(ensemble, features=other.features) if _lacks_labels_or_names(other) else ensemble


def _array_inputs(ensemble: Ensemble, array: Array) -> Inputs:
    _require_width(ensemble, array.shape[1])
    origin, features = ensemble.origin, categories.for_array(ensemble)
    if origin and isinstance(array, FromSparse) and ensemble.inputs:
        gaps = origin.gaps_are_missing and origin.intake.keeps_sparse
        features = tuple(feature.on_sparse_rows(gaps) for feature in features)
    source = array
    array = np.asarray(array)
    if origin and origin.rounds_integers and not ensemble.inputs and array.dtype.kind in "iu":
        array = array.astype(np.float32)
    columns = {name: Numbers(array[:, position]) for position, name in enumerate(ensemble.input_names)}
    _refuse_codes_for_labels(features, columns)
    types = dict.fromkeys(columns, ColumnType(array.dtype))
    return Inputs(with_precision(ensemble, features, types), columns, len(array), array=source)


def _columns_of(
    table: "Table", chosen: Mapping[str, str]
) -> tuple[dict[str, "Column"], dict[str, "FrameColumn"]]:
    """By the model's names. Only a frame or a Parquet file says how it held them."""
    held = dict(zip(table.columns, table.frame_columns, strict=False))
    return (
        {name: table.columns[own] for name, own in chosen.items()},
        {name: held[own] for name, own in chosen.items() if held},
    )


def _is_imported(ensemble: Ensemble) -> bool:
    """Whether another library read the training rows, by rules of its own."""
    if ensemble.origin is None or ensemble.origin.library == "Sapwood":
        return False
    if ensemble.attachment and ensemble.attachment.recipe:
        return False
    return not any(feature.any_case or feature.notation != "number" for feature in ensemble.features)


def _refuse_unknown_types(
    ensemble: Ensemble,
    features: Sequence[Feature],
    columns: Mapping[str, "Column"],
    held: Mapping[str, "FrameColumn"],
) -> None:
    assert ensemble.origin
    blocks = ensemble.origin.intake.blocks
    for feature in features:
        if feature.derived:
            continue
        column, how = columns[feature.input_name], held.get(feature.input_name)
        first = next(iter(feature.chain), None)
        if how and how.is_sparse and ensemble.inputs:
            raise SapwoodError(f"Column “{column.name}” is sparse. Give a dense frame or a sparse matrix.")
        if (isinstance(first, Lookup) or feature.hashing) and column.is_text:
            continue
        if column.kind in ("date", "time") or (how and how.dtype == "timedelta64"):
            raise SapwoodError(
                f"Column “{column.name}” holds dates or times, and the model does not record which numbers "
                "training made of them. Give those numbers."
            )
        keeps_none = isinstance(first, Fill) and first.block is not None and not blocks[first.block].to_float
        if keeps_none and how and how.nones is not None and how.nones.any():
            raise SapwoodError(
                f"Column “{column.name}” holds None, which the model's imputer does not take for missing. "
                "Replace it with NaN."
            )


def _require_width(ensemble: Ensemble, width: int) -> None:
    names = ensemble.input_names
    if width != len(names):
        raise SapwoodError(
            f"The model takes {len(names):,} columns ({quoted(names)}), and the rows have {width:,}."
        )


def _choose_columns(ensemble: Ensemble, table: "Table", others: Sequence[str]) -> tuple[dict[str, str], bool]:
    """The table's column for each of the model's, and whether named columns were matched in order."""
    names, origin = ensemble.input_names, ensemble.origin
    present = [name for name in table.columns if name not in others]
    needed = list(dict.fromkeys(feature.input_name for feature in ensemble.features))
    found = match_names(needed, present)
    if len(found) == len(needed):
        found = match_names(names, present)  # even a column that a step drops has a say in the precision
        _refuse_repeats(table, [found[name] for name in needed])
        return found, False
    if len(present) == len(names) + 1 and not others:  # one too many, which says what it is
        present = [name for name in present if name_key(name) != "target"]
    in_order = dict(zip(names, present, strict=False))
    # Names that were traced through an unknown step may be only partly those of the transformed table.
    agrees = not found or bool(origin and origin.rows_transformed and found.items() <= in_order.items())
    if not any(table.names) or (origin and origin.unnamed and agrees):
        _require_width(ensemble, len(present))
        return in_order, any(table.names)
    absent = [name for name in needed if name not in found]
    noun = "columns" if len(absent) > 1 else "column"
    hint = _hint_at_dummies(ensemble, absent, present) or hint_at_separator(table)
    raise ColumnsAbsent(f"{table.name} lacks the model's {noun} {quoted(absent, 12)}.{hint}")


def _hint_at_dummies(ensemble: Ensemble, absent: Sequence[str], present: Sequence[str]) -> str:
    if match_names(filter(None, dummies.dummy_names(ensemble)), present):
        return " It has their dummies. Give the columns themselves, as the attached table does."
    keys = {name_key(name): name for name in present}
    for name in absent if dummies.may_have_dummies(ensemble) else ():
        for key in sorted(dummies.prefix_keys(name) & keys.keys(), key=len, reverse=True):
            if ensemble.attachment and ensemble.attachment.sources:
                return f" If “{name}” is a dummy, give the dummies, as the attached table does."
            return f" If “{name}” is a dummy of “{keys[key]}”, first attach a table that has that level."
    return ""


def _refuse_codes_for_labels(features: Sequence[Feature], numeric: Mapping[str, Values]) -> None:
    """Codes in place of labels would all pass as unseen labels, and give wrong answers quietly."""
    for name, lookups in first_lookups(features, numeric).items():
        labels = [label for lookup in lookups for label in lookup.labels]
        has_numbers = any(re.fullmatch(r"[-+.\de]*\d", label_key(label)) for label in labels)
        if labels and not has_numbers and not np.isnan(numeric[name].numbers()).all():
            raise SapwoodError(
                f"Column “{name}” holds numbers, "
                f"where the model knows labels such as {quoted(labels, 3)}. Give the labels."
            )
