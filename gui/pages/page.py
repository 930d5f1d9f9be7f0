"""What the window needs to know of a page before it is built."""

from abc import ABC, abstractmethod
from typing import Protocol, runtime_checkable

from PySide6.QtWidgets import QWidget

from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.model.compute.prediction import why_not_route


@runtime_checkable
class HasChart(Protocol):
    """A page whose chart the Export menu offers in place of the importance bars."""

    def chart_picture(self) -> Picture | None: ...


class PageKind(ABC):
    page: Page
    title: str

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def applies(self) -> bool:
        """Whether this kind of document has the page at all. By default, one that rows can go through."""
        document = self._workspace.document
        if document.dataset is not None:
            return True
        return not document.ensemble.typed and not why_not_route(document.ensemble)

    def why_not(self) -> str:
        """The reason that it cannot be opened just now, or ""."""
        return ""

    @abstractmethod
    def build(self) -> QWidget:
        """Called on first use. Import the widget here, which keeps it out of the launch."""
