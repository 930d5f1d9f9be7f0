"""Laying out and drawing the steps of a working, for the inspector and for print."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate

from sapwood.gui.inspector.formulas import Formula
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.svg import SvgSurface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, SMALL_BOLD, STRONG, Style, width_of, wrap
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.teaching.working.steps import Line, Step

Typeset = Callable[[str, str], Formula | None]
_INDENT, _TEXT_LINE = 30.0, 17
_WIDEST_LABEL = 110


@dataclass
class StepLayout:
    """One step at one width. Terms not typeset yet stand as plain text."""

    step: Step
    number: int
    width: float
    theme: Theme
    typeset: Typeset
    height: float = 0
    _strokes: list[Callable[[Surface], None]] = field(default_factory=list)

    def __post_init__(self) -> None:
        step = self.step
        theme = self.theme
        self._left, self._right = (14.0, self.width - 14) if step.conclusion else (_INDENT, self.width)
        self.height = 16 if step.conclusion else 8
        self._heading(theme.accent if step.conclusion else theme.text)
        for line in step.lines:
            self._line(line)
        for words in wrap(step.remark, SMALL, self._right - self._left):
            self._words(self._left, words, SMALL, theme.muted)
            self.height += _TEXT_LINE
        self.height += 12 if step.conclusion else 6

    def draw(self, surface: Surface) -> None:
        theme = self.theme
        if self.step.conclusion:
            surface.box(0, 6, self.width, self.height - 10, theme.accent_soft, 10)
        else:
            surface.box(0, 0, self.width, 1, theme.line)
            surface.box(0, 7, 21, 21, theme.ground, 10.5)
            surface.text(10.5, 17.5, str(self.number), SMALL_BOLD, theme.muted, "middle")
        for stroke in self._strokes:
            stroke(surface)

    def _words(self, x: float, words: str, style: Style, colour: str, drop: float = 9) -> None:
        y = self.height + drop
        self._strokes.append(lambda surface: surface.text(x, y, words, style, colour))

    def _heading(self, colour: str) -> None:
        room = self._right - self._left
        x = self._left
        for row, words in enumerate(wrap(self.step.title, STRONG, room)):
            self.height += _TEXT_LINE if row else 0
            self._words(self._left, words, STRONG, colour)
            x = self._left + width_of(words, STRONG) + 10
        style, ink = (STRONG, colour) if self.step.conclusion else (SMALL, self.theme.muted)
        beside = x + width_of(self.step.why, style) <= self._right
        if beside and self.step.conclusion:
            x = self._right - width_of(self.step.why, style)
        for words in wrap(self.step.why, style, room):
            self.height += 0 if beside else _TEXT_LINE
            self._words(x if beside else self._left, words, style, ink)
        self.height += 21

    def _line(self, line: Line) -> None:
        ink = self.theme.text
        x = self._left
        label = line.label
        if width_of(label, SMALL) > _WIDEST_LABEL:  # a long condition stands whole, above its formula
            for words in wrap(label, SMALL, self._right - x):
                self._words(x, words, SMALL, self.theme.muted)
                self.height += _TEXT_LINE
            label = ""
        if label:
            x += max(26, width_of(label, SMALL)) + 8
        hanging = x + 16
        rows: list[list[tuple[float, float, str, Formula | None]]] = [[]]
        tall = [False]
        for piece in line.pieces:
            formula = self.typeset(piece.latex, ink)
            natural = formula.box.width() if formula else width_of(piece.text, BODY) + 4
            if rows[-1] and x + natural > self._right:
                rows = [*rows, []]
                tall = [*tall, False]
                x = hanging
            scale = min(1, max(0.2, (self._right - x) / max(1, natural)))
            rows[-1].append((x, scale, piece.text, formula))
            tall[-1] |= "\\frac" in piece.latex or "\\sum" in piece.latex
            x += natural * scale
        for row, is_tall in zip(rows, tall, strict=True):
            middle = 22 if is_tall else 11
            if label and row is rows[0]:
                self._words(self._left, label, SMALL, self.theme.muted, middle)
            for x, scale, text, formula in row:
                if formula:
                    self._strokes.append(
                        partial(_draw_formula, formula, x, self.height + middle + 4.5, scale)
                    )
                else:
                    self._words(x, text, BODY, ink, middle)
            self.height += 2 * middle


def _draw_formula(formula: Formula, x: float, baseline: float, scale: float, surface: Surface) -> None:
    if isinstance(surface, QtSurface):
        formula.draw(surface.painter, x, baseline, scale)
    elif isinstance(surface, SvgSurface):
        with surface.moved(x - formula.box.left() * scale, baseline, scale):
            surface.embed(formula.drawing)


def lay_out_steps(steps: Sequence[Step], width: float, theme: Theme, typeset: Typeset) -> list[StepLayout]:
    """Numbered in turn. A conclusion has no number."""
    numbers = accumulate(int(not step.conclusion) for step in steps)
    return [
        StepLayout(step, number, width, theme, typeset) for step, number in zip(steps, numbers, strict=True)
    ]
