"""A piece of working: titled steps, each with lines of formula, numbers and result."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from sapwood.model.common.numerals import as_decimal, half_up
from sapwood.model.compute.expressions import Expression, Number, Sum, Written

_LARGEST_DENOMINATOR = 2000


class Math(NamedTuple):
    """Notation in both spellings. It never holds a user's text."""

    text: str
    latex: str


@dataclass(frozen=True)
class Line:
    symbol: Math
    result: float
    formula: Math | None = None
    numbers: Expression | None = None
    rational: bool = False  # the counts are small, so an exact fraction is worth showing
    label: str = ""
    name: str = ""  # what it computes, where the step's title does not say
    impurity_of: int | None = None  # the node, if it computes an impurity

    @cached_property
    def substituted(self) -> list[Written]:
        """The terms, with as many digits as it takes for them to give the result that is shown."""
        if self.numbers is None:
            return []
        shown = Number(self.result).written().value
        places = max(0, -int(shown.as_tuple().exponent))
        whole = self.numbers if isinstance(self.numbers, Sum) else Sum((self.numbers,))
        for extra in range(18):
            value = whole.written(extra).value
            if half_up(value, max(places, 4 if shown == as_decimal(self.result) else 0)) == shown:
                return whole.terms(extra)
        return whole.terms(0)  # the result is within rounding error of a tie

    @property
    def fraction(self) -> Fraction | None:
        if not self.rational:
            return None
        fraction = Fraction(self.result).limit_denominator(_LARGEST_DENOMINATOR)
        is_exact = abs(fraction - Fraction(self.result)) <= 1e-14 * max(1, abs(self.result))
        return fraction if is_exact and fraction.denominator > 1 and abs(self.result) < 1e4 else None

    @cached_property
    def pieces(self) -> list[Math]:
        """The line from left to right, cut wherever it may wrap."""
        pieces = [self.symbol]
        if self.formula:
            pieces.append(Math(f"= {self.formula.text}", f"= {self.formula.latex}"))
        result = Number(self.result).written()
        terms = self.substituted
        if [term.text for term in terms] != [result.text]:
            signs = ["= ", *[""] * len(terms)]
            pieces += [Math(sign + t.text, sign + t.latex) for sign, t in zip(signs, terms, strict=False)]
        if (fraction := self.fraction) and pieces[-1].text != f"= {fraction}":
            latex = f"= \\frac{{{fraction.numerator}}}{{{fraction.denominator}}}"
            pieces.append(Math(f"= {fraction}".replace("-", "−"), latex))
        text, latex = ("=", "=") if result.value == as_decimal(self.result) else ("≈", "\\approx")
        return [*pieces, Math(f"{text} {result.text}", f"{latex} {result.latex}")]

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


@dataclass(frozen=True)
class Step:
    key: str
    title: str
    why: str
    lines: tuple[Line, ...] = ()
    remark: str = ""
    conclusion: bool = False
    neutral_title: str = ""  # for an exercise, where the title gives the answer away


@dataclass(frozen=True)
class Working:
    title: str
    subtitle: str
    steps: tuple[Step, ...]

    def step(self, key: str) -> Step:
        return next(step for step in self.steps if step.key == key)

    def as_text(self) -> str:
        rows = [self.title, self.subtitle]
        for number, step in enumerate(self.steps, 1):
            rows += ["", f"{number}. {step.title}" + (f" ({step.why})" if step.why else "")]
            rows += [f"   {line.label + ': ' if line.label else ''}{line.text}" for line in step.lines]
            if step.remark:
                rows.append(f"   {step.remark}")
        return "\n".join(rows) + "\n"

    def as_latex(self) -> str:
        rows = [f"\\paragraph{{{_escaped(self.title)}}} {_escaped(self.subtitle)}", "\\begin{enumerate}"]
        for step in self.steps:
            rows.append(f"\\item \\textbf{{{_escaped(step.title)}}} {_escaped(step.why)}")
            for line in step.lines:
                label = f"\\mbox{{{_escaped(line.label)}:}}\\quad " if line.label else ""
                rows.append(f"  \\[ {label}{' '.join(piece.latex for piece in line.pieces)} \\]")
            if step.remark:
                rows.append(f"  {_escaped(step.remark)}")
        return "\n".join([*rows, "\\end{enumerate}", ""])


_SPELLED = {
    "\\": "\\textbackslash{}",
    "^": "\\textasciicircum{}",
    "~": "\\textasciitilde{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "≤": "$\\leq$",
    "≥": "$\\geq$",
    "−": "$-$",
    "λ": "$\\lambda$",
    "ₜ": "$_t$",
}


def _escaped(text: str) -> str:
    return re.sub(r"[\\^~<>|≤≥−λₜ&%$#_{}]", lambda found: _SPELLED.get(found[0], "\\" + found[0]), text)
