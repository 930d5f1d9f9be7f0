"""Typeset mathematics, one term at a time so that terms are shared and long lines can wrap."""

import re
import threading
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QByteArray, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer

SIZE = 15
_MOST_KEPT = 3000
_THOUSANDS_MARK = re.compile(r"</mn><mrow><mo>&#x0002C;</mo></mrow><mn>")
_LONE_TOKEN = re.compile(r"<mrow>(<m[ni]>[^<]*</m[ni]>)</mrow>")
_OUTER_ROW = re.compile(r"^(<math [^>]*>)<mrow>(.*)</mrow>(</math>)$")


@dataclass(frozen=True)
class Formula:
    renderer: QSvgRenderer
    box: QRectF  # around the start of the baseline
    drawing: str  # as SVG

    def draw(self, painter: QPainter, x: float, baseline: float, scale: float = 1) -> None:
        box = self.box
        self.renderer.render(
            painter, QRectF(x, baseline + box.top() * scale, box.width() * scale, box.height() * scale)
        )


_typeset: dict[tuple[str, str], Formula] = {}
_one_at_a_time = threading.Lock()  # ziamath reads its font through one shared file position


def typesetter() -> Any:
    """Loading it and its font takes a quarter of a second, so the window does that on a worker."""
    import ziamath

    ziamath.config.svg2 = False  # Qt draws nothing for SVG 2's shared symbols
    ziamath.config.precision = 2
    return ziamath


def ready_formula(latex: str, colour: str) -> Formula | None:
    return _typeset.get((latex, colour))


def _shallow(mathml: str) -> str:
    """Without rows that group nothing. ziamath lays out every row twice, so each level doubles its time."""
    mathml = _THOUSANDS_MARK.sub(",", mathml)
    mathml = _LONE_TOKEN.sub(r"\1", mathml)
    return _OUTER_ROW.sub(r"\1\2\3", mathml)


def typeset(latex: str, colour: str) -> Formula:
    # An empty first operand gives a leading sign the spacing that it has within a line.
    source = f"\\mathrm{{}}{latex}" if latex[0] in "+-" else latex
    with _one_at_a_time:
        library = typesetter()
        mathml = _shallow(library.tex.tex2mml(source)).replace("<math ", f'<math mathcolor="{colour}" ', 1)
        drawing = library.Math(mathml, size=SIZE).svg()
    # In a PDF, Qt outlines shapes that have no stroke unless its width is 0 too.
    renderer = QSvgRenderer(QByteArray(drawing.replace("<svg ", '<svg stroke-width="0" ', 1).encode()))
    return Formula(renderer, renderer.viewBoxF(), drawing)


def keep_typeset(latex: str, colour: str) -> None:
    """For the interface thread only."""
    if (latex, colour) not in _typeset:
        if len(_typeset) >= _MOST_KEPT:
            del _typeset[next(iter(_typeset))]
        _typeset[latex, colour] = typeset(latex, colour)
