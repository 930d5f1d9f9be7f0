"""Numbers, dates and times of day as they are shown and typed."""

import datetime
import re

from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.parsing import parse_number
from sapwood.model.tree.features import (
    DAYS_A_MICROSECOND,
    Notation,
)

EPOCH = datetime.datetime(1970, 1, 1)
_DAY = 86_400  # seconds
LEAST_DIGITS, MOST_DIGITS = 6, 11  # that a number is shown with


def tick_words(value: float, notation: Notation) -> str:
    """A place on an axis of dates or times, to the day or the minute."""
    return value_text(60 * round(value / 60) if notation == "time" else round(value), notation)


def clock_text(seconds: float) -> str:
    """A time of day with its seconds, and their fraction if there is one."""
    return (EPOCH + datetime.timedelta(seconds=min(max(seconds, 0), _DAY - 1e-6))).time().isoformat()


def value_text(value: float, notation: Notation = "number") -> str:
    if notation == "time" and 0 <= value <= _DAY:
        if value == _DAY:
            return "24:00"
        text = clock_text(value)
        return text.rstrip("0") if "." in text else text.removesuffix(":00")
    if notation == "date" and -700_000 < value < 2_900_000:
        moment = EPOCH + datetime.timedelta(seconds=round(value * 86_400))
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    digits = max(LEAST_DIGITS, len(f"{abs(value):.0f}") + 1) if abs(value) < 1e15 else LEAST_DIGITS
    if float(f"{value:.{MOST_DIGITS}g}") == value:  # typed or chosen so, and rows may lie just on it
        digits = max(digits, MOST_DIGITS)
    return f"{0.0 if abs(value) < 1e-30 else value:.{digits}g}".replace("-", "−")


def _parse_time(text: str) -> float:
    typed = re.fullmatch(
        r"(?i)(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?", text.strip()
    )
    if typed:
        hour = int(typed[1])
        within_hour = 60 * int(typed[2]) + float(typed[3] or 0)
        if not typed[4] and hour < 24:
            return 3600 * hour + within_hour
        if typed[4] and 1 <= hour <= 12:
            return 3600 * (hour % 12 + (12 if typed[4].lower() == "p" else 0)) + within_hour
    raise SapwoodError(f"“{text.strip()}” is not a time of day. Type one such as 09:30.")


def parse_value(text: str, notation: Notation = "number") -> float:
    """A typed number, a date as days since 1970, or a time as seconds since midnight."""
    if notation == "time":
        return _parse_time(text)
    if notation == "number":
        return parse_number(text)
    try:
        since = datetime.datetime.fromisoformat(text.strip()) - EPOCH
        return since // datetime.timedelta(microseconds=1) * DAYS_A_MICROSECOND  # as a table's dates are
    except (ValueError, TypeError) as error:
        raise SapwoodError(f"“{text.strip()}” is not a date. Type one such as 2024-12-31.") from error
