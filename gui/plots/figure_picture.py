"""A matplotlib plot as a picture, so that it is exported, copied and put in reports like any other."""

from functools import lru_cache, partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from sapwood.gui.plots.figures import figure_bytes
from sapwood.gui.plots.plot import Plot
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.svg import SvgSurface
from sapwood.gui.widgets.drawing.theme import Theme

_WIDTH, _HEIGHT = 720, 400
_LEAST_SCALE = 2  # a preview, which is drawn again at each letter of its title, then shares one image


def figure_image(plot: Plot, theme: Theme, width: float, height: float, scale: float) -> QImage:
    image = QImage.fromData(figure_bytes(plot, theme, (width, height), "png", scale))
    image.setDevicePixelRatio(scale)
    return image


def figure_picture(plot: Plot) -> Picture:
    image_of = lru_cache(maxsize=2)(partial(figure_image, plot))

    def draw(surface: Surface, width: float, height: float, theme: Theme) -> None:
        if isinstance(surface, SvgSurface):
            svg = figure_bytes(plot, theme, (width, height), "svg").decode()
            shapes = svg[svg.index("</metadata>") + len("</metadata>") : svg.rindex("</svg>")]
            with surface.moved(0, 0, 96 / 72):  # matplotlib measures in points
                surface.embed(f'<svg><g xmlns:xlink="http://www.w3.org/1999/xlink">{shapes}</g></svg>')
            return
        assert isinstance(surface, QtSurface)
        image = image_of(theme, width, height, max(_LEAST_SCALE, surface.painter.transform().m11()))
        surface.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        surface.painter.drawImage(QRectF(0, 0, width, height), image)

    def pdf(picture: Picture, theme: Theme) -> bytes:
        return figure_bytes(plot, theme, (picture.width, picture.height), "pdf", words=picture.lines)

    return Picture(plot.title, plot.caption, draw, _WIDTH, _HEIGHT, plot.table, own_pdf=pdf)
