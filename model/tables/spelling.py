"""Numbers and dates as people write them in tables."""

import re

import polars as pl

from sapwood.model.tree.features import DAYS_A_MICROSECOND

_CURRENCY = r"(\b[A-Z]{1,2})?\$|\p{Sc}|\b(USD|EUR|GBP|CHF|CAD|AUD|SEK|NOK|DKK|PLN|INR|JPY|zł|Kč|kr|Ft)\b"
_GRAMMAR = {
    ".": r"^[-+]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?$",
}
AMBIGUOUS = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"  # a decimal, or thousands where the comma is the decimal mark

_TIMES = ("", " %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p")
_CLEAR_DAYS = ("%Y %m %d", "%d %B %Y", "%B %d %Y", "%Y %B %d")
_DAY_FIRST, _MONTH_FIRST = "%d %m %Y", "%m %d %Y"
LOOKS_LIKE_DATE = (
    r"^(\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}|\d{1,2}\.?[- ][A-Za-z]{3,9}\.?[- ,]+\d{2,4}|"
    r"[A-Za-z]{3,9}\.? \d{1,2},? \d{4}|\d{4}[-/]\d{2}$|\d{2}[-/]\d{4}$|[A-Za-z]{3,9}[- ]\d{4}$|"
    r"[A-Za-z]{3}-\d{2}$|\d{2}[A-Za-z]{3}\d{4}$)"
)
SHORT_YEAR = r"^((?:\d{1,2}[-/., ]+\w+|[A-Za-z]+(?:[-/., ]+\d{1,2})?)[-/., ]+)(\d{2})( |$)"
FIRST_SHORT_YEAR = 1940
WITH_UNIT = r"^[<>≤≥~]? ?-?\d[\d.,]*( ?[\p{L}°/²³]{1,4}|(:\d\d){1,2})$"
SERIAL_OF_1970 = 25_569  # a spreadsheet counts days from the end of 1899
_MEASURE = r"^([-+−]?\d[\d.,]*) ?([\p{L}°][\p{L}°/²³]{0,4})$"
_CLOCK = r"(?i)^(?:1899-12-31 )?(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?$"
_CURRENCY_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "PLN": "zł"}


def plain_numbers(text: pl.Series) -> pl.Series:
    numbers = text.cast(pl.Float64, strict=False)
    return pl.select(pl.when(numbers.is_finite()).then(numbers)).to_series()


def numbers_in(text: pl.Series, decimal: str) -> pl.Series:
    """Allows grouped thousands, a currency, a percent sign and an accountant's minus. Null elsewhere."""
    bare = (
        text.str.replace_all(_CURRENCY, "")
        .str.replace_all("−", "-", literal=True)
        .str.replace_all(r"[\s'’](\d{3})\b", "$1")
        .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-$1$2")
        .str.replace(r"^([-+]?)\s+|\s*%?\s*$", "$1")
        .str.strip_chars_end("% \u00a0\u202f")
    )
    digits = bare.str.replace_all("." if decimal == "," else ",", "", literal=True).str.replace(
        ",", ".", literal=True
    )
    # An exponent in place of a division, so that 7.1% is the same double as 0.071.
    digits = pl.select(pl.when(text.str.ends_with("%")).then(digits + "e-2").otherwise(digits)).to_series()
    return pl.select(pl.when(bare.str.contains(_GRAMMAR[decimal])).then(plain_numbers(digits))).to_series()


def currencies_in(text: pl.Series) -> pl.Series:
    """Each cell's currency, by its sign where it has one. Null where none is named."""
    return text.str.extract(_CURRENCY, 0).replace(_CURRENCY_SIGNS)


def units_in(text: pl.Series) -> pl.Series:
    """The kg of 12 kg. Null for cells of another shape."""
    return text.str.extract(_MEASURE, 2)


def without_unit(text: pl.Series, unit: str) -> pl.Series:
    return text.str.strip_suffix(unit).str.strip_chars_end()


def seconds_in(text: pl.Series) -> pl.Series:
    """Seconds since midnight, for times such as 9:30, 21:30:15 and 9:30 PM. Null elsewhere."""
    hour, minute, second = (pl.col(group).cast(pl.Float64, strict=False) for group in "123")
    half = pl.col("4").str.to_lowercase()
    hour_of_day = (
        pl.when(half.is_null() & (hour < 24))
        .then(hour)
        .when(hour.is_between(1, 12))
        .then(hour % 12 + 12 * (half == "p").cast(pl.Float64))
    )
    parts = text.str.extract_groups(_CLOCK).struct.unnest()
    return parts.select(3600 * hour_of_day + 60 * minute + second.fill_null(0)).to_series()


def short_years_may_be_days(text: pl.Series) -> bool:
    """As in Jan-31 and Feb-01, or in 24-01-31, where the year comes first."""
    years = text.str.extract(SHORT_YEAR, 2).drop_nulls().cast(pl.Int32).to_numpy()
    return bool(len(years) and 1 <= years.min() < 10 and 28 <= years.max() <= 31)


def _with_century(text: pl.Series) -> pl.Series:
    is_late = text.str.extract(SHORT_YEAR, 2).cast(pl.Int32) >= FIRST_SHORT_YEAR % 100
    late, early = (text.str.replace(SHORT_YEAR, f"${{1}}{century}$2$3") for century in (19, 20))
    return pl.select(pl.when(is_late).then(late).otherwise(early)).to_series()


def days_in(text: pl.Series, day_first: bool) -> pl.Series:
    """Days since 1970, in UTC where a zone is given. Null for what is no date."""
    spaced = (
        _with_century(text)
        .str.replace(r"(?i)\bsept\b", "Sep")
        .str.replace(r"^(\d{4}[-/]\d{2})$", "$1-01")
        .str.replace(r"^(\d{2})[-/](\d{4})$", "$2-$1-01")
        .str.replace(r"^(\d{2})([A-Za-z]{3})(\d{4})$", "$1 $2 $3")
        .str.replace(r"^([A-Za-z]{3,9}[- ]\d{4})$", "1 $1")
        .str.replace(r"^(\w+)[-/., ]+(\w+)[-/., ]+(\d+)(T|,? +|$)", "$1 $2 $3 ")
        .str.replace(r" ?(Z|UTC)$", "+00:00")
        .str.strip_chars()
    )
    moments = pl.Series([None] * len(text), dtype=pl.Float64)
    for day in (*_CLEAR_DAYS, _DAY_FIRST if day_first else _MONTH_FIRST):
        # chrono reads "07" as a year of %Y, so the number of digits is checked first.
        shape = re.sub("%[dm]", r"\\d{1,2}", day).replace("%Y", r"\d{4}").replace("%B", "[A-Za-z]+")
        fitting = pl.select(pl.when(spaced.str.contains(f"^{shape}( |$)")).then(spaced)).to_series()
        for time in (*_TIMES, " %H:%M:%S%.f%#z", " %H:%M%#z"):
            if not (fitting.is_not_null() & moments.is_null()).any():
                break
            for pattern in {day + time, day.replace("%B", "%b") + time}:
                parsed = fitting.str.to_datetime(pattern, time_unit="us", strict=False)
                moments = moments.fill_null(parsed.dt.epoch("us") * DAYS_A_MICROSECOND)
    return moments
