"""The choice of light, dark or the system's colours, which is remembered."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from sapwood.gui.shell.commands.command import Command, Submenu
from sapwood.gui.widgets.drawing.theme import DARK, LIGHT, Theme
from sapwood.gui.widgets.settings import settings

_CHOICES = {"system": "As the system", "light": "Light", "dark": "Dark"}


class Appearance(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        stored = str(settings().value("appearance"))
        self._choice = stored if stored in _CHOICES else "system"
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.changed)

    @property
    def theme(self) -> Theme:
        if self._choice == "system":
            return DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
        return DARK if self._choice == "dark" else LIGHT

    def menu(self) -> Submenu:
        commands = [
            Command(f"theme_{key}", text, partial(self._choose, key), checked=partial(self._is_chosen, key))
            for key, text in _CHOICES.items()
        ]
        return Submenu("appearance", "Appearance", commands)

    def _is_chosen(self, choice: str) -> bool:
        return choice == self._choice

    def _choose(self, choice: str) -> None:
        self._choice = choice
        settings().setValue("appearance", choice)
        self.changed.emit()
