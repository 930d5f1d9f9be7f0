"""Qt's fonts, which need a running application."""

from functools import cache

from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF

from sapwood.gui.widgets.drawing.text import Style


@cache
def family() -> str:
    return "Inter" if QFontDatabase.hasFamily("Inter") else QFont().family()


@cache
def font(style: Style) -> QFont:
    chosen = QFont(family())
    chosen.setPixelSize(style.size)
    chosen.setWeight(QFont.Weight.DemiBold if style.bold else QFont.Weight.Normal)
    # Without hinting and kerning, a text's width is the sum of its letters' at every zoom.
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    chosen.setKerning(False)
    # Inter would turn "->" into an arrow, and use brackets that cannot be copied from a PDF.
    chosen.setFeature(QFont.Tag("calt"), 0)
    return chosen


@cache
def _metrics(style: Style) -> QFontMetricsF:
    return QFontMetricsF(font(style))


def advance(text: str, style: Style) -> float:
    return _metrics(style).horizontalAdvance(text)
