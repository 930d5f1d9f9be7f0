"""Arithmetic that can be written as text or LaTeX, and evaluated from the digits that it shows."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, Protocol

from sapwood.model.common.numerals import as_decimal, grouped, half_up, places_for, plain

_EXACT_PLACES, _EXACT_DIGITS = 6, 9


class Written(NamedTuple):
    text: str
    latex: str
    value: Decimal


class Expression(Protocol):
    def written(self, extra: int) -> Written:
        """With `extra` more decimals than usual on every number that has to be rounded."""


def is_short(value: float) -> bool:
    """Whether the number ends soon enough to be shown in full."""
    number = as_decimal(value)
    if len(number.normalize().as_tuple().digits) > _EXACT_DIGITS:
        return False  # a large number ends early only because `as_decimal` cut it
    return number == half_up(number, max(_EXACT_PLACES, places_for(value))) and abs(value) < 1e9


@dataclass(frozen=True)
class Number:
    value: float

    def written(self, extra: int = 0) -> Written:
        if is_short(self.value):
            shown = as_decimal(self.value).normalize()
        else:
            digits = Decimal(repr(float(self.value))) if extra else as_decimal(self.value)
            shown = half_up(digits, places_for(self.value) + extra)
        text = grouped(plain(shown))
        return Written(text, text.replace("−", "-").replace(",", "{,}"), shown)


def _operand(expression: Expression, extra: int) -> Written:
    """In brackets where a sign or a sum would otherwise be misread."""
    part = expression.written(extra)
    return _bracketed(part) if isinstance(expression, Sum) or part.text.startswith("−") else part


def _bracketed(part: Written) -> Written:
    tall = "\\frac" in part.latex
    return Written(
        f"({part.text})", f"\\left({part.latex}\\right)" if tall else f"({part.latex})", part.value
    )


@dataclass(frozen=True)
class Ratio:
    above: Expression
    below: Expression

    def written(self, extra: int) -> Written:
        above = self.above.written(extra)
        below = self.below.written(extra)
        text = f"{_operand(self.above, extra).text}/{_operand(self.below, extra).text}"
        value = above.value / below.value if below.value else Decimal(0)
        return Written(text, f"\\frac{{{above.latex}}}{{{below.latex}}}", value)


def over(above: float, below: float) -> Ratio:
    return Ratio(Number(above), Number(below))


@dataclass(frozen=True)
class Square:
    base: Expression

    def written(self, extra: int) -> Written:
        base = _bracketed(self.base.written(extra))
        return Written(f"{base.text}²", f"{base.latex}^2", base.value**2)


@dataclass(frozen=True)
class Log2:
    argument: Expression

    def written(self, extra: int) -> Written:
        part = self.argument.written(extra)
        value = Decimal(math.log2(part.value)) if part.value > 0 else Decimal(0)
        return Written(f"log₂({part.text})", f"\\log_2 {part.latex}", value)


@dataclass(frozen=True)
class Product:
    first: Expression
    second: Expression

    def written(self, extra: int) -> Written:
        first = _operand(self.first, extra)
        second = _operand(self.second, extra)
        sign = "\\," if isinstance(self.second, Log2) else "\\times"
        latex = f"{first.latex} {sign} {second.latex}"
        return Written(f"{first.text} × {second.text}", latex, first.value * second.value)


@dataclass(frozen=True)
class Sum:
    added: tuple[Expression, ...] = ()
    subtracted: tuple[Expression, ...] = ()

    def terms(self, extra: int) -> list[Written]:
        """Each with its sign, so that a long sum can break between them."""
        terms: list[Written] = []
        for position, term in enumerate(self.added):
            part = _operand(term, extra) if position else term.written(extra)
            terms.append(Written(f"+ {part.text}", f"+ {part.latex}", part.value) if position else part)
        for term in self.subtracted:
            part = _operand(term, extra)
            terms.append(Written(f"− {part.text}", f"- {part.latex}", -part.value))
        return terms

    def written(self, extra: int) -> Written:
        terms = self.terms(extra)
        text = " ".join(term.text for term in terms)
        latex = " ".join(term.latex for term in terms)
        return Written(text, latex, sum((term.value for term in terms), Decimal(0)))
