"""The Help menu."""

from importlib.metadata import version

from PySide6.QtWidgets import QMessageBox, QWidget

from sapwood.gui.shell.commands.command import Command, Entry

_KEYS = """<b>Tree</b><br>
Arrows move between nodes, Shift+arrows pan, Home goes to the root and Esc selects nothing.<br>
S splits, Delete prunes, F folds and F2 types in the inspector.<br>
Drag to pan, scroll to zoom, double-click to fold.<br><br>
<b>Chart</b><br>
Up and Down choose a feature. Left and Right step through its splits.<br><br>
<b>Anywhere</b><br>
F6 goes to the next panel. The menus show the other keys."""


def help_entries(window: QWidget) -> list[Entry]:
    def about() -> None:
        QMessageBox.about(
            window,
            "About Sapwood",
            f"Sapwood {version('sapwood')}\nAn explorer for decision trees and their feature importance.",
        )

    return [
        Command(
            "keys",
            "Keyboard and mouse",
            lambda: QMessageBox.about(window, "Keyboard and mouse", _KEYS),
            ("F1",),
        ),
        Command("about", "About Sapwood", about),
    ]
