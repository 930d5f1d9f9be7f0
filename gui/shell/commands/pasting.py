"""The clipboard. A copied branch pastes as a branch, and a table starts a tree, wherever the focus is."""

import re
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from sapwood.gui.canvas.branching import IN_PRACTICE
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.formats.document import document_bytes, parse_document
from sapwood.model.tree.edits import structure


def holds_branch() -> bool:
    return bool(re.match(r'\s*\{\s*"', QGuiApplication.clipboard().text()))


def holds_table() -> bool:
    return "\n" in QGuiApplication.clipboard().text().strip().replace("\r", "\n") and not holds_branch()


def _holds_named_columns() -> bool:
    """A text box keeps a bare list of values for itself."""
    if not holds_table():
        return False
    header = QGuiApplication.clipboard().text().strip().splitlines()[0]
    return bool(re.search(r"[^\W\d]", header) and re.search(r"[\s,;|]", header))


class Pasting(QObject):
    def __init__(self, workspace: Workspace, window: QWidget, start_from: Callable[[str], None]) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._document = workspace.document
        self._selection = workspace.selection
        self._window = window
        self._start_from = start_from
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def _watch(self, _: QWidget | None, focus: QWidget | None) -> None:
        if isinstance(focus, QLineEdit) and focus.window() is self._window:
            focus.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A text box would claim the key, and take the table as one line."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            return event.matches(QKeySequence.StandardKey.Paste) and _holds_named_columns()
        return False

    def copy(self) -> None:
        if place := self._selection.place:
            branch = structure.copy_branch(self._document.ensemble, place)
            QGuiApplication.clipboard().setText(document_bytes(branch).decode())
            self._workspace.messages.say("Copied the branch. Select a node and paste to replace it.")

    def why_not_paste_branch(self) -> str:
        if not holds_branch():
            return (
                "The clipboard holds neither a table nor a branch. Copy cells with their header, or a node."
            )
        if self._workspace.view_options.conceal:
            return IN_PRACTICE
        if self._selection.place is None or self._selection.page is not Page.TREE:
            return "On the Tree page, select the node that the copied branch is to replace."
        return structure.why_not_paste(self._document.ensemble, self._selection.place)

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        if holds_table():
            self._start_from(text)
            return
        refuse_if(self.why_not_paste_branch())
        try:
            copied = parse_document(text.encode())
        except SapwoodError as error:
            raise SapwoodError("The clipboard holds no branch. Select a node and copy it first.") from error
        if place := self._selection.place:
            self._document.edit(
                "Paste branch", structure.paste_branch(self._document.ensemble, place, copied)
            )
