"""Judging a typed answer."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, NamedTuple

from sapwood.model.common.numerals import as_decimal, half_up
from sapwood.model.common.parsing import parse_number
from sapwood.model.compute.expressions import Number
from sapwood.model.teaching.practice.exercises import Blank

_ALL_DIGITS = 12
_SHARES = ("arrival", "share")


class Mark(NamedTuple):
    right: bool
    words: str
    value: float


def _changed(expression: Any, change: Callable[[float], float]) -> Any:
    """The same arithmetic on other numbers."""
    if isinstance(expression, Number):
        return Number(change(expression.value))
    if isinstance(expression, tuple):
        return tuple(_changed(each, change) for each in expression)
    assert is_dataclass(expression) and not isinstance(expression, type)
    return replace(
        expression, **{f.name: _changed(getattr(expression, f.name), change) for f in fields(expression)}
    )


def _targets(blank: Blank, earlier: Mapping[float, float]) -> list[float]:
    """The true result, and what it becomes when rounding is carried over from earlier steps."""

    def as_answered(value: float) -> float:
        return next((given for true, given in earlier.items() if math.isclose(true, value)), value)

    def rounded(places: int) -> Callable[[float], float]:
        return lambda value: float(half_up(as_decimal(value), places)) or value

    if blank.line.numbers is None:
        return [blank.line.result]
    carried = (_changed(blank.line.numbers, change) for change in (as_answered, *map(rounded, (2, 3, 4))))
    return [blank.line.result, *(float(each.written(_ALL_DIGITS).value) for each in carried)]


def mark(blank: Blank, text: str, earlier: Mapping[float, float]) -> Mark:
    """`earlier` maps the true results of finished steps to what the learner gave for them."""
    text = text.strip().replace(",", ".")
    value = parse_number(text)
    if blank.step.key in _SHARES and value > 1 and not re.search("[%/]", text):
        value = value / 100
        text = f"{text}%"
    digits = re.fullmatch(r"[-+−]?(\d*)\.?(\d*)\s*(%?)", text)
    places = len(digits[2]) + 2 * len(digits[3]) if digits else _ALL_DIGITS
    significant = len((digits[1] + digits[2]).lstrip("0")) if digits else _ALL_DIGITS
    is_precise = significant >= 3 or (significant == 2 and places >= 2)

    def near(target: float, units: float = 0.5) -> bool:
        return abs(value - target) <= units * 10.0**-places + 1e-9 * abs(target)

    def counts_as(target: float) -> bool:
        return near(target, 0.5 if is_precise else 0)

    if counts_as(blank.line.result):
        return Mark(True, "Right.", value)
    slip = next(
        (
            name
            for name, wrong in blank.slips.items()
            if counts_as(wrong) and not math.isclose(wrong, blank.line.result)
        ),
        "",
    )
    # A number that both a slip and coarse rounding would give is more likely the slip.
    if not slip and any(map(counts_as, _targets(blank, earlier))):
        return Mark(True, "Right, with your rounding carried over.", value)
    if not slip and value and near(blank.line.result, 1):
        return Mark(False, "Close. Give another digit, and round the last one half up.", value)
    return Mark(False, slip or "Not yet. Check the counts on the cards, or reveal the step.", value)
