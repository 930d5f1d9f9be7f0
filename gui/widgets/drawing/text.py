"""Fonts, and fitting text into a width."""

import html
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import NamedTuple, Protocol


class Style(NamedTuple):
    size: int  # pixels, so that a picture has the same proportions on every device
    bold: bool = False


SMALL, BODY = Style(12), Style(13)
SMALL_BOLD, STRONG, HEADING = Style(12, True), Style(13, True), Style(17, True)


class _Fonts(Protocol):
    def family(self) -> str: ...

    def advance(self, text: str, style: Style) -> float: ...


def _qt_runs() -> bool:
    qt = sys.modules.get("PySide6.QtGui")
    return qt is not None and isinstance(qt.QGuiApplication.instance(), qt.QGuiApplication)


@cache
def _fonts() -> _Fonts:
    if _qt_runs():
        from sapwood.gui.widgets.drawing import qt_text

        return qt_text
    from sapwood.gui.widgets.drawing import file_text

    return file_text


@contextmanager
def passing_widths() -> Iterator[None]:
    """For drawing where Qt may not run. A window that opens later must measure its own fonts."""
    try:
        yield
    finally:
        if not _qt_runs():
            for remembered in (_fonts, _advances, width_of, elide, wrap):
                remembered.cache_clear()


def family() -> str:
    return _fonts().family()


class _Advances(dict[str, float]):
    def __init__(self, style: Style) -> None:
        self.style = style

    def __missing__(self, letter: str) -> float:
        self[letter] = _fonts().advance(letter, self.style)
        return self[letter]


_advances = cache(_Advances)
_SHAPED = re.compile("[\u0300-\u1fff\u2c00-\U0010ffff]")


@lru_cache(maxsize=8192)
def width_of(text: str, style: Style) -> float:
    if text.isascii() or not _SHAPED.search(text):
        return sum(map(_advances(style).__getitem__, text))
    return _fonts().advance(text, style)


def _fitting(text: str, style: Style, width: float) -> int:
    """How many leading letters fit."""
    lengths = range(1, min(len(text), int(width) + 1) + 1)
    return bisect_right(lengths, width, key=lambda length: width_of(text[:length], style))


@lru_cache(maxsize=8192)
def elide(text: str, style: Style, width: float) -> str:
    """Cut the middle, because long names often differ only at one end."""
    text = " ".join(text.split())
    if len(text) < 400 and width_of(text, style) <= width:
        return text
    room = width - width_of("…", style)
    head = text[: _fitting(text, style, room * 0.6)]
    tail = _fitting(text[::-1], style, room - width_of(head, style))
    return f"{head}…{text[len(text) - tail :]}"


@lru_cache(maxsize=2048)
def wrap(text: str, style: Style, width: float) -> tuple[str, ...]:
    lines = []
    rest = " ".join(text.split())
    while rest:
        cut = max(1, _fitting(rest, style, width))
        if cut < len(rest):
            cut = max(rest.rfind(" ", 0, cut + 1), rest.rfind("_", 0, cut)) + 1 or cut
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:].lstrip()
    return tuple(lines)


def tooltip(*lines: str) -> str:
    """Qt reads a tooltip as HTML, so a user's text must be escaped."""
    return "<qt>" + "<br>".join(html.escape(line) for line in lines if line) + "</qt>"
