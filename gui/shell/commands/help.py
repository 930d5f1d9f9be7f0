"""The Help menu."""

from importlib.metadata import version

from PySide6.QtWidgets import QMessageBox, QWidget

from sapwood.gui.shell.commands.command import Command, Entry

_KEYS = """<b>Tree</b><br>
Arrows move between nodes, Shift+arrows pan, Home goes to the root and Esc selects nothing.<br>
Drag the background to pan, and scroll to zoom. Ctrl+. folds.<br><br>
<b>Editing</b><br>
Double-click anything on a card, an edge or the legend, or select a card and type.<br>
Tab and Shift+Tab move through the fields, Enter returns to the tree and Esc restores.<br>
Ctrl+Enter splits, Ctrl+B adds a branch and Delete prunes.<br>
Drag along a leaf's edge or class bar, or press Up and Down in a count, to move samples.<br>
Drag a card, or press Alt+Left and Alt+Right, to reorder branches.<br><br>
<b>Chart</b><br>
Up and Down choose a feature. Left and Right step through its splits.<br><br>
<b>Anywhere</b><br>
Ctrl+V starts a tree from a copied table. F6 goes to the next panel, and Ctrl+1, 2 and 3 to a page.<br>
F5 presents: Space reveals the next step and Esc leaves. The menus show the other keys."""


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
