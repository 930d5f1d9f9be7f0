"""Flowing text and pictures down the pages of a PDF."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QLocale
from PySide6.QtGui import QPagedPaintDevice, QPageSize, QPainter

from sapwood.gui.widgets.drawing.output import DPI, pdf_pages
from sapwood.gui.widgets.drawing.picture import MARGIN, Picture
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, Style, wrap
from sapwood.gui.widgets.drawing.theme import LIGHT

if TYPE_CHECKING:
    from PySide6.QtPrintSupport import QPrinter

_EDGE = 56
_LEADING = 1.45


class Pages:
    def __init__(self, writer: QPagedPaintDevice, surface: QtSurface) -> None:
        self._writer = writer
        self._surface = surface
        size = writer.pageLayout().pageSize().sizePixels(DPI)
        self.width = size.width() - 2 * _EDGE
        self.height = size.height() - 2 * _EDGE
        self._y = 0.0
        self._number = 1
        self._number_page()

    def _number_page(self) -> None:
        self._surface.text(
            _EDGE + self.width, _EDGE * 1.45 + self.height, str(self._number), SMALL, LIGHT.muted, "end"
        )

    def new_page(self) -> None:
        if self._y:
            self._writer.newPage()
            self._y = 0
            self._number = self._number + 1
            self._number_page()

    def place(
        self,
        height: float,
        draw: Callable[[QtSurface], object],
        scale: float = 1,
        left: float = 0,
        keep: float = 0,
    ) -> None:
        """Draw something whole, on a new page unless it fits here with `keep` more to follow."""
        if self._y + height * scale + keep > self.height:
            self.new_page()
        with self._surface.moved(_EDGE + left, _EDGE + self._y, scale):
            draw(self._surface)
        self._y += height * scale

    @property
    def room(self) -> float:
        """The height that is left on this page."""
        return self.height - self._y

    def paragraph(
        self, text: str, style: Style = BODY, colour: str = LIGHT.text, before: float = 0, keep: float = 0
    ) -> None:
        self._y += before if self._y else 0
        pitch = style.size * _LEADING
        for line in wrap(text, style, self.width):
            self.place(
                pitch,
                partial(QtSurface.text, x=0, y=pitch / 2, text=line, style=style, colour=colour),
                keep=keep,
            )
        self._y += 6

    def columns(self, cells: Sequence[tuple[str, Style, str, float]]) -> None:
        """One ruled row. Each cell has its text, style, colour and share of the width."""
        wrapped = [wrap(text, style, self.width * share - 10) for text, style, _, share in cells]

        def draw(surface: QtSurface) -> None:
            surface.box(0, 0, self.width, 1, LIGHT.line)
            x = 0.0
            for lines, (_, style, colour, share) in zip(wrapped, cells, strict=True):
                for number, line in enumerate(lines):
                    surface.text(x, 14 + 18 * number, line, style, colour)
                x += self.width * share

        self.place(10 + 18 * max(map(len, wrapped)), draw)

    def picture(self, picture: Picture, largest: float = 1) -> None:
        scale = min(largest, self.width / picture.body_width, self.height / picture.height)
        self._y += 2
        self.place(picture.height, lambda surface: picture.draw(surface, LIGHT), scale, -MARGIN * scale)


def pdf_of(title: str, write: Callable[[Pages], None]) -> bytes:
    is_letter = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    buffer = QBuffer()
    page = QPageSize(QPageSize.PageSizeId.Letter if is_letter else QPageSize.PageSizeId.A4)
    with pdf_pages(buffer, page, title) as (writer, surface):
        write(Pages(writer, surface))
    return bytes(buffer.data().data())


def print_on(printer: "QPrinter", write: Callable[[Pages], None]) -> None:
    printer.setFullPage(True)
    with QPainter(printer) as painter:
        painter.scale(printer.resolution() / DPI, printer.resolution() / DPI)
        write(Pages(printer, QtSurface(painter)))
