"""Numbers as people type them, which includes every way in which `numerals` shows them."""

import re
from decimal import Decimal

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError

_POWERS = {"": 0, "%": -2, "k": 3, "K": 3, "M": 6, "B": 9, "T": 12}
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"
_SPACED = r"[1-9]\d{0,2}(?:[\s']\d{3})+(?:[.,]\d+)?"
_PLAIN = r"(?:\d+(?:\.\d*|,\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?"
_NUMBER = re.compile(rf"([-+]?)\s*(?:({_GROUPED})|({_SPACED}|{_PLAIN}))\s*([%kKMBT]?)")


def _one_number(text: str) -> float | None:
    found = _NUMBER.fullmatch(text.strip().replace("−", "-"))
    if not found:
        return None
    sign, grouped, ungrouped, suffix = found.groups()
    digits = grouped.replace(",", "") if grouped else re.sub(r"[\s']", "", ungrouped).replace(",", ".")
    return float(Decimal(sign + digits).scaleb(_POWERS[suffix]))


def parse_number(text: str) -> float:
    """Read 0.25, 0,25, 1/4, 25%, 250,000 or 1.2M. A comma before three digits groups thousands."""
    above, slash, below = text.partition("/")
    numerator = _one_number(above)
    denominator = _one_number(below) if slash else 1.0
    if numerator is None or not denominator:
        raise SapwoodError(f"“{text.strip()}” is not a number. Type one such as 4, 0.25 or 1/4.")
    value = numerator / denominator
    if not abs(value) <= limits.MAGNITUDE:
        raise SapwoodError(f"“{text.strip()}” is too large. Numbers go up to {limits.MAGNITUDE:g}.")
    return value


def _words_of_list(text: str) -> list[str]:
    if re.search(r"[\s;|]", text):
        return [word for word in re.split(r",?[\s;|]+", text) if word]
    digits = text.lstrip("-−+")
    if re.fullmatch(_GROUPED, digits):
        if ",0" in digits:  # nobody lists 000
            return [text]
        together = text.replace(",", "")
    elif re.fullmatch(r"\d+,\d+", digits):
        together = text.replace(",", ".")
    else:
        return [word for word in text.split(",") if word]
    apart = text.replace(",", ", ")
    raise SapwoodError(f"“{text}” could be one value or several. Type “{together}” or “{apart}”.")


def parse_numbers(text: str) -> tuple[float, ...]:
    """Read a list such as {1, 3, 5}. Beside spaces or semicolons, a comma between digits is in a number."""
    text = re.sub(r"\s*/\s*", "/", text.strip().strip("[](){}").strip(" ,;"))
    return tuple(map(parse_number, _words_of_list(text)))


def parse_counts(text: str) -> tuple[float, ...]:
    """One count, or a count for each class. Counts are seldom decimals, so `29,49` is two of them."""
    if signed := re.fullmatch(r"(\d+)\+[,\s]*(\d+)[-−–]", text.strip(" [](){}")):  # the books' [9+, 5−]
        return tuple(map(parse_number, signed.groups()))
    if re.fullmatch(_GROUPED, text.strip()):
        return (parse_number(text),)
    if re.fullmatch(r"\d+,\d+", bare := text.strip(" [](){}")):
        return tuple(map(parse_number, bare.split(",")))
    return parse_numbers(text)
