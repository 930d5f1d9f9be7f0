"""Panels that work things out in the background for as long as they can be seen."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace


class LivePanel(QWidget):
    """`refresh` is called after each change while the panel is visible, and when it is shown."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self._jobs = workspace.jobs
        self._lives: list[Live[Any]] = []
        workspace.on_change_or_selection(self.follow)

    def live(self, label: str, quiet: bool = False) -> Live[Any]:
        self._lives.append(Live(self._document, self._jobs, label, self.follow, quiet))
        return self._lives[-1]

    def as_window(self, parent: QWidget, title: str, width: int, height: int) -> None:
        self.setParent(parent, Qt.WindowType.Dialog)
        self.setWindowTitle(title)
        self.setProperty("role", "window")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.resize(min(width, parent.width()), min(height, parent.height() - 40))

    def refresh(self) -> None:
        raise NotImplementedError

    def follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        for live in self._lives:
            live.pause()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.isWindow() and event.key() == Qt.Key.Key_Escape:
            self.close()
        else:
            super().keyPressEvent(event)


class Windows:
    """Side windows, each built when it is first asked for."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        self._workspace = workspace
        self._parent = parent
        self._built: dict[object, LivePanel] = {}

    def show(self, kind: Callable[[Workspace], LivePanel], title: str, width: int, height: int) -> None:
        if kind not in self._built:
            self._built[kind] = window = kind(self._workspace)
            window.as_window(self._parent, title, width, height)
            self._workspace.document.opened.connect(window.close)
        self._built[kind].show()
        self._built[kind].raise_()
        self._built[kind].activateWindow()
