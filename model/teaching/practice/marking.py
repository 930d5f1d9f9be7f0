"""Judging a typed answer."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from itertools import islice, product
from typing import Any, NamedTuple

from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import as_decimal, half_up
from sapwood.model.compute.expressions import Number, is_short
from sapwood.model.teaching.practice.arithmetic import evaluate, is_number, tokens_of, value_of
from sapwood.model.teaching.practice.exercises import Blank

_ALL_DIGITS = 12
_MOST_READINGS = 64
_SHARES = ("arrival", "share")
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_UNAMBIGUOUSLY_GROUPED = re.compile(r",\d{3}[.,]\d")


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


def _parts(expression: Any) -> Iterator[float]:
    """The size of everything that is worked out along the way."""
    if isinstance(expression, tuple):
        for each in expression:
            yield from _parts(each)
    elif hasattr(expression, "written"):
        yield abs(float(expression.written(_ALL_DIGITS).value))
        for each in fields(expression):
            yield from _parts(getattr(expression, each.name))


class _Rounding(NamedTuple):
    """How finely a number was typed."""

    unit: float = 10.0**-_ALL_DIGITS
    is_precise: bool = True

    @classmethod
    def of(cls, number: str) -> "_Rounding":
        digits = re.fullmatch(r"[-+]?(\d*)[.,]?(\d*)(%?)", number)
        if not digits:
            return cls()
        places = len(digits[2]) + 2 * len(digits[3])
        significant = len((digits[1] + digits[2]).lstrip("0"))
        return cls(10.0**-places, significant >= 3 or (significant == 2 and places >= 2))

    def near(self, value: float, target: float, units: float) -> bool:
        return abs(value - target) <= units * self.unit + 1e-9 * abs(target)

    def gives(self, value: float, target: float) -> bool:
        return self.near(value, target, 0.5 if self.is_precise else 0)


def _unrounded(blank: Blank, text: str, earlier: Mapping[float, float]) -> list[float]:
    """What the arithmetic may come to once each rounded decimal is a figure that it was rounded from."""
    figures = sorted({*_parts(blank.line.numbers), *earlier})

    def origins(number: str) -> list[float]:
        value = value_of(number)
        rounding = _Rounding.of(number)
        return [figure for figure in figures if value % 1 and rounding.gives(value, figure)] or [value]

    numbers = sorted(set(filter(is_number, tokens_of(text))))
    values = []
    for choice in islice(product(*map(origins, numbers)), _MOST_READINGS):
        with suppress(SapwoodError):
            values.append(evaluate(text, dict(zip(numbers, choice, strict=True)).__getitem__))
    return values


def comes_to(text: str) -> str:
    """Such as "= 0.48" for arithmetic. Empty for a lone number, and for what cannot be read yet."""
    try:
        if _is_lone_number(text):
            return ""
        value = evaluate(_ungrouped(text) if _UNAMBIGUOUSLY_GROUPED.search(text) else text)
    except SapwoodError:
        return ""
    return f"{'=' if is_short(value) else '≈'} {Number(value).written().text}"


def _is_lone_number(text: str) -> bool:
    return is_number("".join(tokens_of(_ungrouped(text))).lstrip("+-"))


def _ungrouped(text: str) -> str:
    return _GROUPED.sub(lambda number: number[0].replace(",", ""), text)


def mark(blank: Blank, text: str, earlier: Mapping[float, float]) -> Mark:
    """`earlier` maps the true results of finished steps to what the learner gave for them."""
    if _GROUPED.search(text):  # 1,250 may hold a decimal comma or group thousands
        grouped = _mark(blank, _ungrouped(text), earlier)
        if grouped.right or _UNAMBIGUOUSLY_GROUPED.search(text):
            return grouped
    return _mark(blank, text, earlier)


def _mark(blank: Blank, text: str, earlier: Mapping[float, float]) -> Mark:
    value = evaluate(text)
    typed = "".join(tokens_of(text))
    is_lone = _is_lone_number(text)
    if blank.step.key in _SHARES and value > 1 and is_lone and "%" not in typed:
        value = value / 100
        typed = f"{typed}%"
    rounding = _Rounding.of(typed)
    meant = [] if is_lone else _unrounded(blank, text, earlier)
    result = blank.line.result

    def counts_as(target: float) -> bool:
        return any(rounding.gives(each, target) for each in (value, *meant))

    if rounding.gives(value, result):
        return Mark(True, "Right.", value)
    slips = (
        name for name, wrong in blank.slips.items() if counts_as(wrong) and not math.isclose(wrong, result)
    )
    # A number that both a slip and coarse rounding would give is more likely the slip.
    if slip := next(slips, ""):
        return Mark(False, slip, value)
    if any(map(counts_as, _targets(blank, earlier))):
        return Mark(True, "Right, with your rounding carried over.", value)
    if is_lone and value and rounding.near(value, result, 1):
        return Mark(False, "Close. Give another digit, and round the last one half up.", value)
    if not is_lone and math.isclose(value, result, rel_tol=0.005):
        return Mark(False, "Close. Keep more digits in the numbers that you work with.", value)
    return Mark(False, "Not yet. Check the counts on the cards, or reveal the step.", value)
