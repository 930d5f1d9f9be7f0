"""Arithmetic as a student types it. It is read symbol by symbol and never run as code."""

import math
import re
from collections.abc import Callable

from sapwood.model.common.errors import SapwoodError

MOST_LETTERS = 400
_DEEPEST = 30
NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,3})?%?"
_SPELLINGS = str.maketrans("−–×·⋅x÷[]{}₀₁₂", "--****/()()012", "_")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_TOKEN = re.compile(rf"log10|log2|{NUMBER}|[a-z]+|\S", re.ASCII)


def _log2(value: float) -> float:
    return math.log2(value) if value else -math.inf


# Entropy is in bits, so that is what a bare "log" means.
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "log2": _log2,
    "log": _log2,
    "ln": lambda value: _log2(value) * math.log(2),
    "log10": lambda value: _log2(value) * math.log10(2),
    "sqrt": math.sqrt,
    "√": math.sqrt,
}


def tokens_of(text: str) -> list[str]:
    """The numbers, signs and names, each in one spelling."""
    if len(text) > MOST_LETTERS:
        raise SapwoodError(f"An answer can have up to {MOST_LETTERS} characters.")
    text = " ".join(text.lower().split()).strip("=≈ ").replace("**", "^").replace(" %", "%")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: f"^({raised[0].translate(_RAISED)})", text)
    return _TOKEN.findall(text.translate(_SPELLINGS))


def is_number(token: str) -> bool:
    return bool(re.fullmatch(NUMBER, token, re.ASCII))


def value_of(number: str) -> float:
    value = float(number.rstrip("%").replace(",", "."))
    return value / 100 if number.endswith("%") else value


class _Reader:
    def __init__(self, tokens: list[str], read_number: Callable[[str], float]) -> None:
        self._tokens = tokens[::-1]
        self._read_number = read_number
        self._depth = 0

    @property
    def _next(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self, token: str) -> bool:
        if self._next != token:
            return False
        self._tokens.pop()
        return True

    def _unexpected(self) -> SapwoodError:
        if not self._next:
            return SapwoodError("The calculation stops short. A number or a closing bracket is missing.")
        return SapwoodError(
            f"“{self._next[:20]}” cannot stand there. Type a number, or arithmetic such as 1 − (3/4)²."
        )

    def whole(self) -> float:
        value = self._sum()
        if self._tokens:
            raise self._unexpected()
        return value

    def _sum(self) -> float:
        value = self._product()
        while self._next in ("+", "-"):
            value += self._product()  # which reads the sign
        return value

    def _product(self) -> float:
        value = self._signed()
        while True:
            if self._take("/"):
                value /= self._signed()
            elif self._take("*") or self._next == "(" or self._next in _FUNCTIONS:
                factor = self._signed()
                value = value * factor if value else 0.0  # 0 log 0 counts as 0
            else:
                return value

    def _signed(self) -> float:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise SapwoodError(f"Brackets, signs and powers can go {_DEEPEST} deep.")
        if self._take("-"):
            value = -self._signed()
        elif self._take("+"):
            value = self._signed()
        else:
            value = self._operand()
            if self._take("^"):
                value = math.pow(value, self._signed())
        self._depth -= 1
        return value

    def _operand(self) -> float:
        if self._next in _FUNCTIONS:
            return _FUNCTIONS[self._tokens.pop()](self._argument())
        if is_number(self._next):
            return self._read_number(self._tokens.pop())
        return self._bracketed()

    def _argument(self) -> float:
        if not is_number(self._next):
            return self._bracketed()
        value = self._read_number(self._tokens.pop())
        if self._next == "/":
            raise SapwoodError("Put brackets around what the function applies to, as in log2(9/14).")
        return value

    def _bracketed(self) -> float:
        if not self._take("("):
            raise self._unexpected()
        value = self._sum()
        if not self._take(")"):
            raise self._unexpected()
        return value


def evaluate(text: str, read_number: Callable[[str], float] = value_of) -> float:
    """What the text comes to. A comma is a decimal mark."""
    try:
        value = _Reader(tokens_of(text), read_number).whole()
    except ZeroDivisionError:
        raise SapwoodError("That divides by zero.") from None
    except OverflowError:
        raise SapwoodError("That is too large to work out.") from None
    except ValueError:
        raise SapwoodError("That has no value. Look for a root or logarithm of a negative number.") from None
    if not abs(value) < 1e100:
        raise SapwoodError("That is too large to work out, or takes the logarithm of 0.")
    return value + 0.0  # never −0
