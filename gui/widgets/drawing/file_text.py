"""Widths from a font's file, through matplotlib, for an SVG that is drawn without Qt."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font

    from sapwood.gui.widgets.drawing.text import Style


@cache
def family() -> str:
    from matplotlib.font_manager import fontManager

    return "Inter" if "Inter" in fontManager.get_font_names() else "DejaVu Sans"  # which matplotlib brings


@cache
def _font(bold: bool) -> "FT2Font":
    from matplotlib.font_manager import FontProperties, findfont
    from matplotlib.ft2font import FT2Font

    font = FT2Font(str(findfont(FontProperties(family=[family()], weight="bold" if bold else "normal"))))
    font.set_size(100, 72)
    return font


def _ems(letter: str, bold: bool) -> float:
    font = _font(bold)
    if not font.get_char_index(ord(letter)):  # the browser will find another font for it
        return 1.0 if unicodedata.east_asian_width(letter) in "WF" else 0.7
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100


def advance(text: str, style: "Style") -> float:
    return style.size * sum(_ems(letter, style.bold) for letter in text)
