"""Panels that work things out in the background for as long as they can be seen."""

from typing import Any

from PySide6.QtGui import QHideEvent, QShowEvent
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
