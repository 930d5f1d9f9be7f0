"""The window for a lecture: full screen, with only the tree, the chart and the steps."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QWidget

from sapwood.gui.pages.tree.page import TreePage
from sapwood.gui.shell.commands.command import Command
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace


class Presentation:
    def __init__(
        self,
        workspace: Workspace,
        window: QMainWindow,
        page: TreePage,
        chrome: Callable[[], Sequence[QWidget]],
    ) -> None:
        self._workspace = workspace
        self._window = window
        self._page = page
        self._chrome = chrome
        self._state_before = Qt.WindowState.WindowNoState
        self._hidden: list[QWidget] = []
        self.is_on = False
        self._escape = QShortcut(QKeySequence("Esc"), window)
        self._escape.setEnabled(False)
        self._escape.activated.connect(self.leave)
        page.presentation_left.connect(self.leave)
        workspace.document.opened.connect(self.leave)

    def command(self) -> Command:
        return Command("present", "Present", self._toggle, ("F5",), self._why_not, lambda: self.is_on)

    def _why_not(self) -> str:
        return "Leave Practice to present." if self._workspace.view_options.conceal else ""

    def _toggle(self) -> None:
        if self.is_on:
            self.leave()
            return
        self._workspace.selection.show_page(Page.TREE)
        self._state_before = self._window.windowState()
        self._hidden = [part for part in self._chrome() if part.isVisible()]
        self._switch(True)
        self._window.showFullScreen()

    def leave(self) -> None:
        if self.is_on:
            self._switch(False)
            self._window.setWindowState(self._state_before)

    def _switch(self, on: bool) -> None:
        self.is_on = on
        self._escape.setEnabled(on)
        for part in self._hidden:
            part.setVisible(not on)
        self._page.present(on)
