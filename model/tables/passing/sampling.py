"""A bounded sample of a long table, from which its columns are read as they would be from all of it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np
import polars as pl

from sapwood.model.common.arrays import Ints, Mask
from sapwood.model.common.errors import UnclearDateOrder
from sapwood.model.tables import spelling
from sapwood.model.tables.columns import Column, Parsed
from sapwood.model.tables.layout import named_as_subtotals
from sapwood.model.tree.attachment import Kind

_RANDOM_ROWS, _RANDOM_CELLS = 10_000, 1_000_000
_ENDING_ROWS = 60  # where totals and notes stand
_MOST_OF_A_COLUMN = 500  # values, and ways of writing them


def _shapes(cells: pl.Series) -> pl.Series:
    """How cells are written. Leading zeros and numbers that can only be days tell how to read a column."""
    return (
        cells.str.replace_all(r"\b(1[3-9]|2[0-9]|3[01])([-/.])", "DD$2")
        .str.replace(r"^([-+]?)0", "${1}Z")
        .str.replace_many(list("012345678"), ["9"])
    )


@dataclass
class _Firsts:
    """Finds the rows that bring something new."""

    key: Callable[[pl.Series], pl.Series]
    most: float = _MOST_OF_A_COLUMN
    seen: set[object] = field(default_factory=set)

    def among(self, cells: pl.Series) -> list[int]:
        if len(self.seen) >= self.most:
            return []
        keys = self.key(cells)
        firsts = keys.arg_unique()
        found = []
        for row, key in zip(firsts, keys.gather(firsts), strict=True):
            if key not in self.seen and len(self.seen) < self.most:
                self.seen.add(key)
                found.append(row)
        return found


def _finders(cells: pl.Series) -> list[_Firsts]:
    if cells.dtype in (pl.Enum, pl.Categorical):  # a library may go by their codes
        return [_Firsts(pl.Series.clone, np.inf)]
    if cells.dtype == pl.String:
        return [_Firsts(pl.Series.clone), _Firsts(_shapes)]
    return [_Firsts(pl.Series.clone)] if cells.dtype.is_integer() else []


class Sampler:
    """Keeps random rows, the last rows, subtotals, and the first with each spelling in a watched column."""

    def __init__(self, watched: Collection[int]) -> None:
        self._watched = watched
        self._finders: dict[int, list[_Firsts]] = {}
        self._random = np.random.default_rng(0)
        self._lots = np.empty(0)
        self._is_first: Mask = np.empty(0, bool)
        self.cells = pl.DataFrame()
        self.lines: Ints = np.empty(0, int)
        self.is_random: Mask = np.empty(0, bool)

    def add(self, cells: pl.DataFrame, lines: Ints) -> None:
        is_first = np.zeros(len(cells), bool)
        for place in self._watched:
            column = cells.to_series(place)
            for finder in self._finders.setdefault(place, _finders(column)):
                is_first[finder.among(column)] = True
        # A subtotal is known by the row above it, which may end the part before.
        is_first[[0, -1]] = True
        for column in cells:
            subtotals = np.flatnonzero(named_as_subtotals(column))
            is_first[subtotals] = is_first[subtotals - 1] = True
        is_first = np.append(self._is_first, is_first)
        lots = np.append(self._lots, self._random.random(len(cells)))
        wanted = min(len(lots), _RANDOM_ROWS, max(2000, _RANDOM_CELLS // cells.width))
        is_random = lots <= np.partition(lots, wanted - 1)[wanted - 1]
        keep = is_random | is_first
        keep[-_ENDING_ROWS:] = True
        self.cells = _copied(pl.concat([self.cells, cells]).filter(keep))
        self.lines = np.append(self.lines, lines)[keep]
        self.is_random = is_random[keep]
        self._lots = lots[keep]
        self._is_first = is_first[keep]


def _copied(cells: pl.DataFrame) -> pl.DataFrame:
    """A selection of long texts would keep all the text that they were parsed from alive."""
    return cells.with_columns(pl.col(pl.String) + "").rechunk()


@dataclass(frozen=True, eq=False)
class PartColumn(Column):
    """Some rows of a column. They decide nothing, and are read as the sample of the whole was."""

    whole: Column = field(kw_only=True)

    @classmethod
    def of(cls, part: Column, whole: Column) -> "PartColumn":
        return cls(**{each.name: getattr(part, each.name) for each in fields(Column)}, whole=whole)

    @cached_property
    def _usual_missing_words(self) -> frozenset[str]:
        return self.whole._usual_missing_words

    @cached_property
    def _unit(self) -> str:
        return self.whole._unit

    @cached_property
    def own_decimal(self) -> str:
        return self.whole.decimal if self.is_text else ""

    @cached_property
    def _holds_serials(self) -> bool:
        return self.whole._holds_serials

    @cached_property
    def natural_kind(self) -> Kind:
        return self.whole.natural_kind

    @cached_property
    def _dates(self) -> Parsed:
        if not self.is_text or self._holds_serials:
            return super()._dates
        settled = self.whole._dates.day_first
        day_first = self.reading.day_first if settled is None else settled
        distinct = self._text.drop_nulls().unique()
        days = spelling.days_in(distinct, day_first is not False)
        if day_first is None and not days.equals(spelling.days_in(distinct, False)):
            return Parsed(days, self._unclear_order())
        return Parsed(self._text.replace_strict(distinct, days, default=None, return_dtype=pl.Float64))

    def _unclear_order(self) -> UnclearDateOrder:
        return UnclearDateOrder("its dates leave open whether the day or the month comes first.", self.name)
