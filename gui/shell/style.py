"""A theme as Qt's palette, style sheet and icons."""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer

from sapwood.gui.widgets.drawing.text import family
from sapwood.gui.widgets.drawing.theme import LIGHT, Theme, mix
from sapwood.resources import FOLDER

_Role = QPalette.ColorRole


def _faint(theme: Theme) -> str:
    return mix(theme.muted, theme.panel, 0.45)


def palette_of(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.panel), QColor(theme.panel))
    for colour, roles in (
        (theme.panel, (_Role.Base, _Role.ToolTipBase, _Role.HighlightedText)),
        (theme.ground, (_Role.AlternateBase,)),
        (theme.accent, (_Role.Highlight, _Role.Accent, _Role.Link)),
        (theme.muted, (_Role.PlaceholderText,)),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText):
        palette.setColor(role, QColor(theme.text))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_faint(theme)))
    return palette


def style_sheet(theme: Theme) -> str:
    extra = {"faint": _faint(theme), "hover": mix(theme.panel, theme.muted, 0.14), "family": family()}
    extra["edge"] = mix(theme.line, theme.muted, 0.22)
    template = Template((FOLDER / "window.qss").read_text("utf-8"))
    return template.substitute(asdict(theme), **extra, icons=(FOLDER / "icons").as_posix())


def icon(name: str, theme: Theme = LIGHT, size: int = 54) -> QIcon:
    source = (FOLDER / "icons" / f"{name}.svg").read_text("utf-8")
    result = QIcon()
    for mode, colour in ((QIcon.Mode.Normal, theme.text), (QIcon.Mode.Disabled, _faint(theme))):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            QSvgRenderer(QByteArray(source.replace("currentColor", colour).encode())).render(painter)
        result.addPixmap(pixmap, mode)
    return result
