"""The shapes as SVG.

Qt's own generator anchors all text at its left end, so labels drift wherever the font is substituted,
and it writes the whole painter state before every shape.
"""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import BASELINE, Align, Curve
from sapwood.gui.widgets.drawing.text import Style, family
from sapwood.gui.widgets.drawing.theme import LIGHT, Theme
from sapwood.model.common.arrays import Floats

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class SvgSurface:
    def __init__(self) -> None:
        self._parts: list[str] = []

    def document(self, width: float, height: float, title: str) -> str:
        body = "\n".join(self._parts)
        return _NOT_XML.sub(
            "\ufffd",
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
            f'viewBox="0 0 {width:.0f} {height:.0f}" role="img" '
            f'font-family="{html.escape(family())}, Helvetica, Arial, sans-serif">\n'
            f"<title>{html.escape(title)}</title>\n{body}\n</svg>\n",
        )

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str,
        radius: float = 0,
        outline: str = "",
        thickness: float = 1,
    ) -> None:
        corners = f' rx="{radius}"' if radius else ""
        stroke = f' stroke="{outline}" stroke-width="{thickness}"' if outline else ""
        self._parts.append(
            f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.2f}" height="{height:.2f}" '
            f'fill="{fill or "none"}"{corners}{stroke}/>'
        )

    def text(self, x: float, y: float, text: str, style: Style, colour: str, align: Align = "start") -> None:
        weight = ' font-weight="600"' if style.bold else ""
        self._parts.append(
            f'<text x="{x:.1f}" y="{y + style.size * BASELINE:.1f}" font-size="{style.size}"{weight} '
            f'fill="{colour}" text-anchor="{align}">{html.escape(text, quote=False)}</text>'
        )

    def lines(self, ends: Sequence[Sequence[float]], colour: str, thickness: float = 1) -> None:
        path = "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*line) for line in ends)
        self._parts.append(f'<path d="{path}" stroke="{colour}" stroke-width="{thickness}" fill="none"/>')

    def ribbon(self, top: float, bottom: float, left: Curve, right: Curve, fill: str) -> None:
        a, b, bend, c, d, other_bend, start, end = (f"{n:.1f}" for n in (*left, *right, top, bottom))
        self._parts.append(
            f'<path d="M{a} {start}C{a} {bend} {b} {bend} {b} {end}H{d}'
            f'C{d} {other_bend} {c} {other_bend} {c} {start}Z" fill="{fill}"/>'
        )

    def dots(self, x: Floats, y: Floats, radius: float, fill: str) -> None:
        path = "".join(f"M{a:.1f} {b:.1f}h.01" for a, b in zip(x.tolist(), y.tolist(), strict=True))
        self._parts.append(
            f'<path d="{path}" stroke="{fill}" stroke-width="{2 * radius}" stroke-linecap="round"/>'
        )

    def embed(self, drawing: str) -> None:
        """The shapes of another SVG document, in its own coordinates. Never for a user's text."""
        self._parts.append(drawing[drawing.index(">") + 1 : drawing.rindex("<")])

    @contextmanager
    def moved(self, x: float, y: float, scale: float = 1) -> Iterator[None]:
        self._parts.append(f'<g transform="translate({x:.1f} {y:.1f}) scale({scale:.6g})">')
        yield
        self._parts.append("</g>")


def svg_text(picture: Picture, theme: Theme = LIGHT) -> str:
    surface = SvgSurface()
    picture.draw(surface, theme)
    return surface.document(picture.width, picture.height, picture.title)
