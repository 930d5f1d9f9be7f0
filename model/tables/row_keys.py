"""A number for each row's content, whatever the file format, the order of the columns or the spelling.

Saved documents find their held-out rows by these numbers, so they must never change. That is why no
library's own hash is used.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import name_key
from sapwood.model.tables.identifiers import looks_like_identifier
from sapwood.model.tables.inputs import find_column
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.features import Values, first_lookups

Keys = NDArray[np.uint64]

_GAPS = frozenset({"", "na", "n/a", "n.a.", "nan", "null", "none", "#n/a", "<na>", "?", "nat"})
_TRUTHS = {"true": "1", "false": "0"}
_MISSING = 0x7FF8000000000000
_EXACT_FROM = 2**24  # where float32 starts to skip whole numbers


def mixed(keys: Keys) -> Keys:
    """SplitMix64's output function: each bit of a key sways every bit of the result."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys ^= keys >> np.uint64(30)
    keys *= np.uint64(0xBF58476D1CE4E5B9)
    keys ^= keys >> np.uint64(27)
    keys *= np.uint64(0x94D049BB133111EB)
    keys ^= keys >> np.uint64(31)
    return keys


def text_key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little")


def _number_keys(numbers: Floats) -> Keys:
    """To float32's seven digits, because file formats keep different numbers of the later ones."""
    with np.errstate(over="ignore"):
        rounded = numbers.astype(np.float32).astype(np.float64) + 0.0  # adding zero turns -0 into 0
    large = np.flatnonzero(np.abs(rounded) >= _EXACT_FROM)
    rounded[large] = np.rint(numbers[large])
    keys = rounded.view(np.uint64)
    keys[np.isnan(rounded)] = _MISSING
    return keys


def _label_keys(values: Values, index: Ints) -> Keys:
    codes, labels = values.labels()
    numbers = np.full(len(labels) + 1, np.nan)
    words: dict[int, int] = {}
    for code, label in enumerate(labels):
        text = " ".join(label.casefold().split())
        if text in _GAPS:
            continue
        try:
            numbers[code] = float(_TRUTHS.get(text, text))
        except ValueError:
            words[code] = text_key(text)
    keys = _number_keys(numbers)
    keys[list(words)] = np.array(list(words.values()), np.uint64)
    return keys[codes[index]]


@dataclass(frozen=True, eq=False)
class Content:
    """Some columns of some rows, with the target. Columns go by `name_key`."""

    rows: Rows
    columns: Mapping[str, tuple[Values, bool]]  # each with whether it is read as labels

    def column(self, name: str) -> Keys:
        values, as_labels = self.columns[name]
        if not as_labels:
            try:
                return _number_keys(values.numbers()[self.rows.index])
            except SapwoodError:  # a column that the model does not read may hold anything
                pass
        return _label_keys(values, self.rows.index)

    @cached_property
    def input_keys(self) -> Keys:
        total = np.zeros(len(self.rows), np.uint64)
        for name in self.columns:
            total += mixed(self.column(name) ^ np.uint64(text_key(name)))
        return total

    @cached_property
    def target_keys(self) -> Keys:
        total = np.zeros(len(self.rows), np.uint64)
        for target in self.rows.target.T:
            total = mixed(total ^ _number_keys(target))
        return total

    @cached_property
    def keys(self) -> Keys:
        return mixed(self.input_keys ^ self.target_keys)


def content_of(rows: Rows, names: Iterable[str]) -> Content:
    """`names` are the model's inputs, or other columns of the rows' table."""
    inputs = rows.inputs
    labelled = first_lookups(inputs.features, inputs.columns)
    columns: dict[str, tuple[Values, bool]] = {}
    for name in names:
        if name in inputs.columns:
            columns[name_key(name)] = (inputs.columns[name], name in labelled)
        elif inputs.table:
            column = inputs.table.columns[find_column(inputs.table, name)]
            columns[name_key(name)] = (column, column.kind == "category")
    return Content(rows, columns)


def input_names(rows: Rows) -> list[str]:
    return list(dict.fromkeys(feature.input_name for feature in rows.inputs.features))


def describing_names(rows: Rows) -> list[str]:
    """The model's inputs but identifiers, which a copy may have been given anew."""
    names = input_names(rows)
    table = rows.inputs.table
    if table is None:
        return names
    own = {id(column): column for column in table.columns.values()}
    columns = {name: own.get(id(rows.inputs.columns[name])) for name in names}
    kept = [name for name, column in columns.items() if not (column and looks_like_identifier(column))]
    return kept or names


def other_names(rows: Rows) -> list[str]:
    """The columns of the rows' table that are not the model's inputs."""
    table = rows.inputs.table
    if table is None or rows.inputs.by_position or not any(table.names):
        return []
    taken = set(map(name_key, input_names(rows)))
    keys = list(map(name_key, table.names))
    return [
        name
        for name, key in zip(table.names, keys, strict=True)
        if key and key not in taken and keys.count(key) == 1
    ]


def occurrences(keys: Keys, ties: Floats) -> Ints:
    """How many equal keys come before each one, in the order of `ties` and then of position."""
    order = np.lexsort((ties, keys))
    ordered = keys[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    counts = np.empty(len(keys), np.intp)
    counts[order] = np.arange(len(keys)) - np.repeat(starts, np.diff(starts, append=len(keys)))
    return counts
