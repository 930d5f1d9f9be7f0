"""One column of a table, and what it holds: numbers, dates or categories."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import (
    StrayCells,
    UnclearCells,
    UnclearDateOrder,
    UnclearDecimalMark,
)
from sapwood.model.common.labels import MISSING_WORDS, label_of
from sapwood.model.tables import spelling
from sapwood.model.tree.attachment import Kind, Reading
from sapwood.model.tree.features import Numbers
from sapwood.model.tree.questions import value_text

_SAMPLE = 2000


class Parsed(NamedTuple):
    values: pl.Series  # null where a cell is missing or unreadable
    doubt: UnclearCells | None = None  # why they cannot be trusted without the user's word
    assumed: str = ""  # what was taken for granted, where the cells leave it open
    day_first: bool | None = None  # if the cells settle it


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pl.Series
    lines: Ints  # each row's number as a spreadsheet shows it
    reading: Reading
    table_decimal: Callable[[], str] = lambda: "."  # what the other columns suggest, or ""
    frame_codes: Floats | None = None  # of a data frame's categorical column
    either_mark: bool = False  # whether files like this one use both decimal marks

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == pl.String

    @cached_property
    def _plain(self) -> pl.Series:
        return spelling.plain_numbers(self.cells)

    @cached_property
    def missing_words(self) -> frozenset[str]:
        """A dash is a value where it stands against a plus."""
        return MISSING_WORDS - {"-", "–"} if self.is_text and (self.cells == "+").any() else MISSING_WORDS

    @cached_property
    def _text(self) -> pl.Series:
        """The cells, with null for every way of writing "missing"."""
        if not self.is_text:
            return self.cells.fill_nan(None) if self.cells.dtype.is_float() else self.cells
        odd = self.cells.filter(self._plain.is_null()).drop_nulls().unique()
        words = odd.filter(odd.str.strip_chars().str.to_lowercase().is_in(list(self.missing_words)))
        return self.cells.replace(words, None) if len(words) else self.cells

    @property
    def missing(self) -> int:
        return self._text.null_count()

    @cached_property
    def distinct(self) -> int:
        return self._text.drop_nulls().n_unique()

    @property
    def varies(self) -> bool:
        return self._sample.n_unique() > 1 or self.distinct > 1

    @cached_property
    def holds_whole_numbers(self) -> bool:
        if self.doubt("number"):
            return False
        numbers = self.numbers()
        return bool(((np.trunc(numbers) == numbers) | np.isnan(numbers)).all())

    @cached_property
    def _sample(self) -> pl.Series:
        present = self._text.drop_nulls()
        return present.gather_every(max(1, len(present) // _SAMPLE))

    @cached_property
    def own_decimal(self) -> str:
        """The decimal mark, if this column's cells settle it."""
        if not self.is_text:
            return ""
        if self._plain.null_count() == self.missing:
            pointed = self._sample.filter(self._sample.str.contains(".", literal=True))
            return "" if pointed.str.contains(spelling.AMBIGUOUS).all() else "."
        point, comma = (spelling.numbers_in(self._sample, mark).count() for mark in ".,")
        if max(point, comma) * 2 < len(self._sample):
            return ""
        return "." if point > comma else "," if comma > point else ""

    @cached_property
    def _numbers(self) -> Parsed:
        if not self.is_text:
            return Parsed(self._text.cast(pl.Float64))
        is_plain = self._plain.null_count() == self.missing
        decimal = self.own_decimal or self.reading.decimal or self.table_decimal()
        is_open = self.either_mark and not self.own_decimal and self._sample.str.contains(r"\.").any()
        if is_plain and decimal == "." and not is_open:
            return Parsed(self._plain)
        point, comma = (spelling.numbers_in(self._text, mark) for mark in ".,")
        if not decimal and point.count() != comma.count():
            decimal = "." if point.count() > comma.count() else ","
        differs = (point != comma).arg_true()
        values = comma if decimal == "," else point
        if not len(differs) or self.own_decimal or self.reading.decimal:
            return Parsed(values)
        row = differs[0]
        if decimal:
            reading = f"“{self.cell_text(row)}” is read as {label_of(values[row])}"
            return Parsed(values, assumed=f"{reading}, by the decimal mark of other columns")
        either = f"{label_of(point[row])} or {label_of(comma[row])}"
        problem = f"{self._cell(row)}, which could be {either}. Choose the decimal mark."
        return Parsed(point, UnclearDecimalMark(problem, self.name))

    @cached_property
    def _dates(self) -> Parsed:
        if self.cells.dtype.is_temporal():
            return Parsed(self.cells.cast(pl.Datetime("us")).dt.epoch("us") / spelling.MICROSECONDS_A_DAY)
        text = self._text.cast(pl.String)
        distinct = text.drop_nulls().unique(maintain_order=True)
        by_day, by_month = (spelling.days_in(distinct, day_first) for day_first in (True, False))
        day_first, settled = self.reading.day_first, None
        doubt: UnclearCells | None = None
        if by_day.count() != by_month.count():
            day_first = settled = by_day.count() > by_month.count()
        elif day_first is None and len(differs := (by_day != by_month).arg_true()):
            either = " or ".join(value_text(days[differs[0]], date=True) for days in (by_day, by_month))
            row = (text == distinct[differs[0]]).arg_true()[0]
            remedy = "Choose whether the day or the month comes first."
            doubt = UnclearDateOrder(f"{self._cell(row)}, which could be {either}. {remedy}", self.name)
        if spelling.short_years_may_be_days(distinct):
            row = text.str.contains(spelling.SHORT_YEAR).arg_true()[0]
            remedy = "Write the years with four digits."
            doubt = UnclearCells(
                f"{self._cell(row)}, which could end in a day or a year. {remedy}", self.name
            )
        days = by_month if day_first is False else by_day
        first, is_short = spelling.FIRST_SHORT_YEAR, distinct.str.contains(spelling.SHORT_YEAR).any()
        assumed = f"Years of two digits are read as {first} to {first + 99}" if is_short else ""
        values = text.replace_strict(distinct, days, default=None, return_dtype=pl.Float64)
        return Parsed(values, doubt, assumed, settled)

    @property
    def day_first(self) -> bool | None:
        return self._dates.day_first if self.kind == "date" else None

    @property
    def assumed(self) -> str:
        """How the cells were read, where another way was possible."""
        if self.kind == "date":
            return self._dates.assumed
        if not self.is_text:
            return ""
        if self.kind != "category":
            if not self._numbers.assumed and self._sample.str.contains(r"^0\d\d+$").any():
                return "Read as numbers, though leading zeros suggest codes"
            return self._numbers.assumed
        if self.name in self.reading.kinds or self.frame_codes is not None:
            return ""
        share = self._plain.count() / max(1, self._text.count())
        if share >= 0.1:
            return f"Read as categories, though {share:.0%} of its cells are numbers"
        measured = self._sample.filter(self._sample.str.contains(spelling.WITH_UNIT))
        if 2 * len(measured) > len(self._sample) and measured.n_unique() > 5:
            return f"Read as categories, since cells such as “{measured[0]}” are not plain numbers"
        return ""

    @cached_property
    def natural_kind(self) -> Kind:
        """A column of numbers with a few strays is still a number, so that the strays get reported."""
        if self.cells.dtype.is_temporal():
            return "date"
        if not self.is_text:
            return "category" if self.cells.dtype == pl.Boolean else "number"
        if self.frame_codes is not None:
            return "category"
        if self._plain.null_count() == self.missing:
            return "number"
        sample = self._sample
        if (
            sample.str.contains(spelling.LOOKS_LIKE_DATE).sum() * 2 > len(sample)
            and self._dates.values.count() * 2 > self._text.count()
        ):
            return "date"
        is_number = (
            spelling.numbers_in(sample, ".").is_not_null() | spelling.numbers_in(sample, ",").is_not_null()
        )
        share, strays = is_number.sum() / max(1, len(sample)), sample.filter(~is_number).n_unique()
        outnumbered = (strays <= 3 and share >= 0.5) or (
            strays <= 10 and sample.filter(is_number).n_unique() > 3 * strays
        )
        return "number" if share >= 0.9 or (share > 0 and outnumbered) else "category"

    @property
    def kind(self) -> Kind:
        return self.reading.kinds.get(self.name) or self.natural_kind

    def _cell(self, row: int) -> str:
        return f"row {self.lines[row]:,} holds “{self.cell_text(row)[:40]}”"

    def cell_text(self, row: int) -> str:
        cell = self.cells[int(row)]
        return "" if cell is None or cell != cell else label_of(cell).removesuffix(" 00:00:00")

    def doubt(self, kind: Kind) -> UnclearCells | None:
        """Why the column cannot be read as this kind. Each call gives a new error, which may be raised."""
        if kind == "category":
            return None
        parsed = self._dates if kind == "date" else self._numbers
        if parsed.doubt or kind == "loose_number" or parsed.values.null_count() == self.missing:
            return copy(parsed.doubt)
        strays = (parsed.values.is_null() & self._text.is_not_null()).arg_true()
        more = f", like {len(strays) - 1:,} more" if len(strays) > 1 else ""
        remedy = "Correct the cell, or change the column's type."
        return StrayCells(f"{self._cell(strays[0])}, which is not a {kind}{more}. {remedy}", self.name)

    @cached_property
    def _array(self) -> Floats:
        is_date = self.kind == "date" or self.cells.dtype.is_temporal()
        if (
            self.is_text
            and self.kind == "category"
            and self._sample.str.to_lowercase().is_in(["true", "false"]).all()
        ):
            flags = self._text.str.to_lowercase().replace_strict(
                {"true": 1.0, "false": 0.0}, default=None, return_dtype=pl.Float64
            )
            if flags.null_count() == self.missing:
                return flags.to_numpy()
        as_number: Kind = "loose_number" if self.kind == "loose_number" else "number"
        if doubt := self.doubt("date" if is_date else as_number):
            raise doubt
        return (self._dates if is_date else self._numbers).values.to_numpy()

    def numbers(self) -> Floats:
        return self._array

    @cached_property
    def _labels(self) -> tuple[Ints, Sequence[str]]:
        if self.cells.dtype.is_float():
            return Numbers(self.cells.to_numpy()).labels()
        text = self.cells.cast(pl.String)
        distinct = text.drop_nulls().unique().sort()
        codes = text.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(-1)
        return np.asarray(codes.to_numpy()), tuple(distinct)

    def labels(self) -> tuple[Ints, Sequence[str]]:
        return self._labels
