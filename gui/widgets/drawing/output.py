"""A picture as the bytes of a PNG, SVG, PDF or CSV file."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter

from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.svg import svg_text
from sapwood.gui.widgets.drawing.theme import LIGHT, Theme
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.spreadsheet import csv_bytes

DPI = 96
MOST_PIXELS_A_SIDE = 32_000  # Qt's raster engine stops at 32,767
_MOST_PIXELS = 250_000_000
_MOST_PDF_POINTS = 14_400  # the largest page that PDF readers must open


def largest_png_width(picture: Picture) -> int:
    aspect = picture.width / picture.height
    return int(min(MOST_PIXELS_A_SIDE * min(1, aspect), math.sqrt(_MOST_PIXELS * aspect)))


def default_png_width(picture: Picture) -> int:
    return max(1, min(round(2 * picture.width), largest_png_width(picture)))


def image_of(picture: Picture, theme: Theme = LIGHT, width: int | None = None) -> QImage:
    if width is None and largest_png_width(picture) < picture.width / 2:
        raise SapwoodError("The picture is too large to read as a PNG. Export fewer levels, or as SVG.")
    width = default_png_width(picture) if width is None else width
    if not 0 < width <= largest_png_width(picture):
        raise SapwoodError(f"This picture can be 1 to {largest_png_width(picture):,} pixels wide.")
    scale = width / picture.width
    image = QImage(width, max(1, round(picture.height * scale)), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        picture.draw(QtSurface(painter), theme)
    image.setDotsPerMeterX(round(DPI * scale / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


@contextmanager
def pdf_pages(buffer: QBuffer, page: QPageSize, title: str) -> Iterator[tuple[QPdfWriter, QtSurface]]:
    """Draw into a PDF in screen pixels."""
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(DPI)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(title)
    writer.setCreator("Sapwood")
    with QPainter(writer) as painter:
        yield writer, QtSurface(painter)


def pdf_bytes(picture: Picture, theme: Theme = LIGHT) -> bytes:
    if picture.own_pdf:
        return picture.own_pdf(picture, theme)
    points = min(72 / DPI, _MOST_PDF_POINTS / max(picture.width, picture.height))
    size = QSizeF(math.ceil(picture.width * points), math.ceil(picture.height * points))
    buffer = QBuffer()
    page = QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    with pdf_pages(buffer, page, picture.title) as (_, surface), surface.moved(0, 0, points * DPI / 72):
        picture.draw(surface, theme)
    return bytes(buffer.data().data())


def picture_bytes(picture: Picture, suffix: str, theme: Theme = LIGHT, png_width: int | None = None) -> bytes:
    match suffix:
        case "png":
            return png_bytes(image_of(picture, theme, png_width))
        case "svg":
            return svg_text(picture, theme).encode()
        case "pdf":
            return pdf_bytes(picture, theme)
        case "csv" if picture.table:
            return csv_bytes(picture.table())
        case "txt" | "tex" if picture.spell:
            return picture.spell(picture, suffix == "tex").encode()
    raise SapwoodError(f"A picture cannot be written as “{suffix}”. End the name in .png, .svg or .pdf.")
