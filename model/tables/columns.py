"""One column of a table, and what it holds: numbers, dates, times or categories."""

import datetime
import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import (
    MixedCurrencies,
    StrayCells,
    UnclearCells,
    UnclearDateOrder,
    UnclearDecimalMark,
)
from sapwood.model.common.labels import Labels, label_of
from sapwood.model.tables import spelling
from sapwood.model.tables.missing import is_among_codes, missing_words
from sapwood.model.tree.attachment import Kind, Reading
from sapwood.model.tree.features import DAYS_A_MICROSECOND, Numbers
from sapwood.model.tree.notation import value_text

_SAMPLE = 2000
_DAY_OF_BARE_TIMES = datetime.date(1899, 12, 31)  # in a workbook
_DATE_NAME = re.compile(r"(?i)date|datum|fecha|(\b|_)(day|dob|dt)(\b|_)")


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
    from_file: bool = False

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == pl.String

    @cached_property
    def _plain(self) -> pl.Series:
        return spelling.plain_numbers(self.cells)

    @cached_property
    def _words(self) -> pl.Series:
        """The distinct cells that are not plain numbers."""
        if not self.is_text:
            return pl.Series(dtype=pl.String)
        return self.cells.filter(self._plain.is_null()).drop_nulls().unique()

    @cached_property
    def _usual_missing_words(self) -> frozenset[str]:
        return missing_words(self.name, self._words, self.reading)

    @property
    def _is_guessing(self) -> bool:
        return self.reading.missing is None and self.reading.edition > 1

    @cached_property
    def missing_words(self) -> frozenset[str]:
        """Among labels. A data frame marks its own missing cells, so there text is text."""
        if not self.from_file and self._is_guessing and self.natural_kind == "category":
            return frozenset({""})
        return self._usual_missing_words

    @cached_property
    def _text(self) -> pl.Series:
        """The cells, with null for every way of writing "missing"."""
        cells = self.cells.fill_nan(None) if self.cells.dtype.is_float() else self.cells
        words = pl.Series(list(self._usual_missing_words), dtype=pl.String)
        codes = spelling.plain_numbers(words).drop_nulls()  # such as -999
        if len(codes) and (self.is_text or cells.dtype.is_numeric()):
            is_code = spelling.plain_numbers(cells).is_in(codes.to_list()).fill_null(False)
            cells = cells.set(is_code, None)
        found = self._words.filter(self._words.str.strip_chars().str.to_lowercase().is_in(words.to_list()))
        return cells.replace(found, None) if len(found) else cells

    @cached_property
    def _plain_values(self) -> pl.Series:
        """`_plain`, without the numbers that the user has said mean "missing"."""
        return self._plain.set(self._text.is_null(), None) if self.reading.missing else self._plain

    @property
    def _is_plain(self) -> bool:
        return self._plain_values.null_count() == self.missing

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
    def _unit(self) -> str:
        """The kg of 12 kg, if most cells end in a unit and it is always the same."""
        if self.reading.edition == 1 or self._is_plain:
            return ""
        sample = self._sample
        if 2 * spelling.units_in(sample).count() <= len(sample) or spelling.currencies_in(sample).count():
            return ""
        units = spelling.units_in(self._words).drop_nulls().unique()
        is_number = self.reading.kinds.get(self.name) in ("number", "loose_number")
        return units[0] if len(units) == 1 and (is_number or sample.n_unique() > 5) else ""

    def _amounts(self, text: pl.Series, decimal: str) -> pl.Series:
        return spelling.numbers_in(spelling.without_unit(text, self._unit) if self._unit else text, decimal)

    @cached_property
    def own_decimal(self) -> str:
        """The decimal mark, if this column's cells settle it."""
        if not self.is_text:
            return ""
        if self._is_plain:
            pointed = self._sample.filter(self._sample.str.contains(".", literal=True))
            return "" if pointed.str.contains(spelling.AMBIGUOUS).all() else "."
        point, comma = (self._amounts(self._sample, mark).count() for mark in ".,")
        if max(point, comma) * 2 < len(self._sample) or point == comma:
            return ""
        return "." if point > comma else ","

    @cached_property
    def decimal(self) -> str:
        """The mark by which its numbers are read, or "" if nothing settles it."""
        if decimal := self.own_decimal or self.reading.decimal or self.table_decimal():
            return decimal
        point, comma = (self._amounts(self._text, mark).count() for mark in ".,")
        if point == comma:
            return ""
        return "." if point > comma else ","

    @cached_property
    def _numbers(self) -> Parsed:
        if not self.is_text:
            return Parsed(self._text.cast(pl.Float64))
        parsed = self._written_numbers()
        if parsed.doubt or self._is_plain or self.reading.edition == 1:
            return parsed
        currencies = spelling.currencies_in(self._text.set(parsed.values.is_null(), None))
        firsts = (currencies.is_first_distinct() & currencies.is_not_null()).arg_true()
        if len(firsts) < 2:
            return parsed
        problem = f"{self._cell(firsts[0])} and {self._cell(firsts[1])}, in another currency"
        if self.reading.kinds.get(self.name) == "loose_number":
            return parsed._replace(assumed=f"Amounts are taken as they stand, though {problem}")
        remedy = "Convert them to one, or change the column's type."
        return parsed._replace(doubt=MixedCurrencies(f"{problem}. {remedy}", self.name))

    def _written_numbers(self) -> Parsed:
        decimal = self.own_decimal or self.reading.decimal or self.table_decimal()
        is_open = self.either_mark and not self.own_decimal and self._sample.str.contains(r"\.").any()
        if self._is_plain and decimal == "." and not is_open:
            return Parsed(self._plain_values)
        point, comma = (self._amounts(self._text, mark) for mark in ".,")
        decimal = self.decimal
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
    def _times(self) -> Parsed:
        """Seconds since midnight."""
        if self.cells.dtype in (pl.Time, pl.Datetime):
            nanoseconds = self.cells.cast(pl.Time).cast(pl.Int64).to_numpy()
            # polars divides inexactly, and would put 18:00 after 18:00.
            return Parsed(pl.Series(nanoseconds / 1e9, nan_to_null=True))
        if self.cells.dtype.is_numeric():
            seconds = self._text.cast(pl.Float64)
            return Parsed(seconds.set(~seconds.is_between(0, 86_400, "left").fill_null(False), None))
        return Parsed(spelling.seconds_in(self._text.cast(pl.String)))

    @cached_property
    def _holds_serials(self) -> bool:
        """Whether the cells could be a spreadsheet's numbers for the days from 1927 to 2064."""
        if not (self._is_plain if self.is_text else self.cells.dtype.is_numeric()):
            return False
        numbers = self._text.cast(pl.Float64).drop_nulls()
        return len(numbers) > 0 and bool(numbers.is_between(10_000, 60_000).all())

    @cached_property
    def _dates(self) -> Parsed:
        """Days since 1970."""
        if self.cells.dtype == pl.Time:
            return Parsed(pl.repeat(None, len(self.cells), dtype=pl.Float64, eager=True))
        if self._holds_serials:
            days = self._text.cast(pl.Float64) - spelling.SERIAL_OF_1970
            return Parsed(days, assumed="The numbers are read as a spreadsheet's dates")
        if self.cells.dtype.is_temporal():
            return Parsed(self.cells.cast(pl.Datetime("us")).dt.epoch("us") * DAYS_A_MICROSECOND)
        text = self._text.cast(pl.String)
        distinct = text.drop_nulls().unique(maintain_order=True)
        by_day, by_month = (spelling.days_in(distinct, day_first) for day_first in (True, False))
        day_first = self.reading.day_first
        settled = None
        doubt: UnclearCells | None = None
        if by_day.count() != by_month.count():
            day_first = settled = by_day.count() > by_month.count()
        elif day_first is None and len(differs := (by_day != by_month).arg_true()):
            either = " or ".join(value_text(days[differs[0]], "date") for days in (by_day, by_month))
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
        first = spelling.FIRST_SHORT_YEAR
        is_short = distinct.str.contains(spelling.SHORT_YEAR).any()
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
        if self.kind == "number" and _DATE_NAME.search(self.name) and self._holds_serials:
            return "Read as numbers. If they are a spreadsheet's dates, set the type to date"
        if not self.is_text or self.kind == "time":
            return ""
        if self.kind != "category":
            if self._unit and not self._numbers.assumed:
                return f"Read as numbers of {self._unit}"
            return self._numbers.assumed
        if self.from_file and self._is_guessing and (self._words == "NA").any():
            if "na" not in self.missing_words:
                return "“NA” is read as a label, not as missing"
            if is_among_codes(self._words):
                return "“NA” is read as missing. If it is a label, set which texts mean missing"
        if self.name in self.reading.kinds or self.frame_codes is not None or self.holds_codes:
            return ""
        share = self._plain.count() / max(1, self._text.count())
        if share >= 0.1:
            return f"Read as categories, though {share:.0%} of its cells are numbers"
        measured = self._sample.filter(self._sample.str.contains(spelling.WITH_UNIT))
        if 2 * len(measured) > len(self._sample) and measured.n_unique() > 5:
            return f"Read as categories, since cells such as “{measured[0]}” are not plain numbers"
        return ""

    @cached_property
    def holds_codes(self) -> bool:
        """Digits with leading zeros, such as postcodes, whose order means nothing."""
        if not self.is_text or self.reading.edition == 1:
            return False
        digits = self._sample.filter(self._sample.str.contains(r"^\d{3,}$"))
        return 2 * len(digits) > len(self._sample) and bool(self._text.str.contains(r"^0\d\d+$").any())

    @cached_property
    def natural_kind(self) -> Kind:
        """A column of numbers with a few strays is still a number, so that the strays get reported."""
        if self.cells.dtype == pl.Time:
            return "time"
        if self.cells.dtype == pl.Datetime and self.reading.edition > 1 and self.cells.count():
            return "time" if (self.cells.dt.date() == _DAY_OF_BARE_TIMES).all() else "date"
        if self.cells.dtype.is_temporal():
            return "date"
        if not self.is_text:
            return "category" if self.cells.dtype == pl.Boolean else "number"
        if self.frame_codes is not None or self.holds_codes:
            return "category"
        if self._is_plain:
            return "number"
        sample = self._sample
        if self.reading.edition > 1 and spelling.seconds_in(sample).count() >= 0.9 * len(sample):
            return "time"
        if (
            sample.str.contains(spelling.LOOKS_LIKE_DATE).sum() * 2 > len(sample)
            and self._dates.values.count() * 2 > self._text.count()
        ):
            return "date"
        is_number = self._amounts(sample, ".").is_not_null() | self._amounts(sample, ",").is_not_null()
        share = is_number.sum() / max(1, len(sample))
        strays = sample.filter(~is_number).n_unique()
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
        if isinstance(cell, datetime.datetime) and self.kind == "time":
            cell = cell.time()
        return "" if cell is None or cell != cell else label_of(cell).removesuffix(" 00:00:00")

    def _parsed(self, kind: Kind) -> Parsed:
        if kind == "date":
            return self._dates
        return self._times if kind == "time" or self.cells.dtype == pl.Time else self._numbers

    def doubt(self, kind: Kind) -> UnclearCells | None:
        """Why the column cannot be read as this kind. Each call gives a new error, which may be raised."""
        if kind == "category":
            return None
        parsed = self._parsed(kind)
        if parsed.doubt or kind == "loose_number" or parsed.values.null_count() == self.missing:
            return copy(parsed.doubt)
        strays = (parsed.values.is_null() & self._text.is_not_null()).arg_true()
        more = f", like {len(strays) - 1:,} more" if len(strays) > 1 else ""
        remedy = "Correct the cell, or change the column's type."
        return StrayCells(f"{self._cell(strays[0])}, which is not a {kind}{more}. {remedy}", self.name)

    @cached_property
    def _array(self) -> Floats:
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
        kind: Kind = "number" if self.kind == "category" else self.kind
        if self.cells.dtype.is_temporal() and kind not in ("date", "time"):
            kind = self.natural_kind
        if doubt := self.doubt(kind):
            raise doubt
        return self._parsed(kind).values.to_numpy()

    def numbers(self) -> Floats:
        return self._array

    @cached_property
    def _labels(self) -> tuple[Ints, Sequence[str]]:
        cells = self.cells if self.reading.missing is None else self._text
        if cells.dtype.is_float():
            return Numbers(cells.to_numpy()).labels()
        text = cells.cast(pl.String)
        distinct = text.drop_nulls().unique().sort()
        codes = text.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(-1)
        words = self.missing_words
        if self.from_file and self._is_guessing:
            words |= {"none"}  # pandas reads it as missing, so a model that lacks the label learnt it so
        return np.asarray(codes.to_numpy()), Labels(distinct, words)

    def labels(self) -> tuple[Ints, Sequence[str]]:
        return self._labels
