"""Matching the user's columns to a model's, and encoding rows for the kernels."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.labels import label_key
from sapwood.model.tree.attachment import Reading
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature, Numbers, Values, first_lookups

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table

CHUNK_CELLS = 2**22  # rows times features that are encoded at a time
_FIT_FLOAT32 = {"Float32", "Int8", "Int16", "UInt8", "UInt16", "Boolean"}


def name_key(name: str) -> str:
    """Forgives case, spaces, and the underscores that LightGBM puts in their place."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())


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


def find_column(table: "Table", name: str) -> str:
    if not (found := match_names([name], table.columns)):
        raise SapwoodError(f"{table.name} has no column “{name}”. It has {quoted(list(table.columns), 12)}.")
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

    features: tuple[Feature, ...]
    columns: Mapping[str, Values]
    count: int
    table: "Table | None" = None
    by_position: bool = False
    in_float32: bool = False  # the type that the columns to be scaled have in common

    def column(self, name: str, rows: Ints | slice) -> Values:
        return _Chosen(self.columns[name], rows)

    def encode(self, rows: Ints | slice) -> Floats:
        """(features, rows), as the trees see them."""
        count = len(range(self.count)[rows]) if isinstance(rows, slice) else len(rows)
        encoded = np.empty((len(self.features), count))
        for position, feature in enumerate(self.features):
            encoded[position] = feature.encode(self.column(feature.input_name, rows), self.in_float32)
            if feature.refuse_missing and np.isnan(encoded[position]).any():
                lines = self.table.lines if self.table else np.arange(self.count) + 1
                raise SapwoodError(
                    f"Column “{feature.input_name}” has no value in row "
                    f"{lines[rows][np.isnan(encoded[position])][0]:,}, "
                    "and this model has no rule for missing values. Fill in or remove such rows."
                )
        return encoded

    @property
    def chunk_rows(self) -> int:
        return max(1024, CHUNK_CELLS // max(1, len(self.features)))


def _dense(sparse: Any, ensemble: Ensemble | None) -> Array:
    array: Array = sparse.toarray()
    if ensemble and ensemble.origin and ensemble.origin.gaps_are_missing and not ensemble.inputs:
        stored, gaps = sparse.tocoo(), np.ones(array.shape, bool)
        gaps[stored.row, stored.col] = False
        return np.where(gaps, np.nan, array)
    return array


def as_table(data: Any, ensemble: Ensemble | None = None) -> "Table | Array":
    """A table for whatever has column names or text, and otherwise a plain array."""
    is_path = isinstance(data, str | os.PathLike)
    if not is_path and not _is_frame(data):
        data = _as_array(data, ensemble)
        if data.dtype.kind in "biuf":
            return cast(Array, data)
    # polars, which these load, is not needed for an array of numbers.
    from sapwood.model.tables.files import read_table
    from sapwood.model.tables.frames import table_of
    from sapwood.model.tables.table import Table

    if isinstance(data, Table):
        return data
    if is_path:
        reading = ensemble.attachment.reading if ensemble and ensemble.attachment else Reading()
        return read_table(Path(data).expanduser(), reading)
    return table_of(data)


def _is_frame(data: object) -> bool:
    return hasattr(type(data), "lazy") or hasattr(data, "columns")


def _as_array(data: Any, ensemble: Ensemble | None) -> Array:
    if hasattr(data, "tocoo"):
        data = _dense(data, ensemble)
    array = np.asarray(data) if isinstance(data, np.ndarray) else np.array(data, object)
    if array.ndim != 2 or not len(array):
        raise SapwoodError(f"X must have rows and columns, and its shape is {array.shape}.")
    if not isinstance(data, np.ndarray) and all(isinstance(cell, Real) for cell in array.flat):
        return np.array(data)
    return array


def match_inputs(ensemble: Ensemble, data: Any, others: Sequence[str] = ()) -> Inputs:
    """`others` are the table's target and weight columns, which are never inputs."""
    table, names = as_table(data, ensemble), ensemble.input_names
    columns: dict[str, Values]
    if isinstance(table, np.ndarray):
        _require_width(ensemble, table.shape[1])
        if table.dtype.kind in "iu" and ensemble.origin and ensemble.origin.rounds_integers:
            table = table.astype(np.float32)
        columns = {name: Numbers(table[:, position]) for position, name in enumerate(names)}
        _refuse_codes_for_labels(ensemble, columns)
        return Inputs(ensemble.features, columns, len(table), in_float32=table.dtype == np.float32)
    chosen, by_position = _choose_columns(
        ensemble, table, [name for name in table.columns if name not in others]
    )
    columns = {name: table.columns[own] for name, own in chosen.items()}
    for feature in ensemble.features:
        if feature.coded and (codes := table.columns[chosen[feature.input_name]].frame_codes) is not None:
            columns[feature.input_name] = Numbers(codes)  # as its library reads a data frame
    _refuse_codes_for_labels(
        ensemble, {n: columns[n] for n, own in chosen.items() if table.columns[own].cells.dtype.is_numeric()}
    )
    types = {str(table.columns[chosen[f.input_name]].cells.dtype) for f in ensemble.features if f.is_scaled}
    in_float32 = "Float32" in types and types <= _FIT_FLOAT32
    return Inputs(ensemble.features, columns, len(table), table, by_position, in_float32)


def _coded_advice(ensemble: Ensemble) -> str:
    reason = ensemble.origin.coded_rows if ensemble.origin else ""
    return (
        reason and f" {reason}, so give rows that are transformed already, as an array or under other names."
    )


def _require_width(ensemble: Ensemble, width: int) -> None:
    names = ensemble.input_names
    if width != len(names):
        raise SapwoodError(
            f"The model takes {len(names):,} columns ({quoted(names)}), "
            f"and the rows have {width:,}.{_coded_advice(ensemble)}"
        )


def _choose_columns(ensemble: Ensemble, table: "Table", present: list[str]) -> tuple[dict[str, str], bool]:
    names, origin = ensemble.input_names, ensemble.origin
    if (
        origin
        and origin.raw_inputs
        and len(match_names(origin.raw_inputs, present)) == len(origin.raw_inputs)
    ):
        raise SapwoodError(f"{table.name} has the model's original columns.{_coded_advice(ensemble)}")
    needed = list(dict.fromkeys(feature.input_name for feature in ensemble.features))
    found = match_names(needed, present)
    if len(found) == len(needed):
        _refuse_repeats(table, found.values())
        return found, False
    if not any(table.names) or (origin and origin.unnamed and not found):
        _require_width(ensemble, len(present))
        return dict(zip(names, present, strict=True)), any(table.names)
    absent = [name for name in needed if name not in found]
    raise SapwoodError(
        f"{table.name} lacks the model's column{'s' * (len(absent) > 1)} "
        f"{quoted(absent, 12)}.{_coded_advice(ensemble)}"
    )


def _refuse_codes_for_labels(ensemble: Ensemble, numeric: Mapping[str, Values]) -> None:
    """Codes in place of labels would all pass as unseen labels, and give wrong answers quietly."""
    for name, lookups in first_lookups(ensemble.features, numeric).items():
        labels = [label for lookup in lookups for label in lookup.labels]
        has_numbers = any(re.fullmatch(r"[-+.\de]*\d", label_key(label)) for label in labels)
        if labels and not has_numbers and not np.isnan(numeric[name].numbers()).all():
            raise SapwoodError(
                f"Column “{name}” holds numbers, "
                f"where the model knows labels such as {quoted(labels, 3)}. Give the labels."
            )
