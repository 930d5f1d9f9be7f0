"""Results that are worked out in the background and are never shown once they are stale."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from sapwood.gui.state.jobs import CANCELLED
from sapwood.gui.state.session import Session
from sapwood.model.common.progress import Progress

Result = TypeVar("Result")
_PATIENCE = 0.012


class Live(Generic[Result]):
    """The result for the inputs last asked about. A late one is announced through `arrived`."""

    def __init__(
        self, session: Session, label: str, arrived: Callable[[], object], quiet: bool = False
    ) -> None:
        self._session, self._label, self._arrived = session, label, arrived
        self._key, self._quiet = f"{label} {id(self)}", quiet
        self._inputs: object = None
        self._asking = False
        self.result: Result | None = None
        self.note = ""  # why there is no result

    def get(self, inputs: tuple[Any, ...], work: Callable[[Progress], Result]) -> Result | None:
        if inputs != self._inputs:
            self._inputs, self.result, self.note, self._asking = inputs, None, f"{self._label}…", True
            patience = 0 if self._session.dragging else _PATIENCE
            self._session.jobs.start(
                self._key, "" if self._quiet else self._label, work, self._done, self._failed, patience
            )
            self._asking = False
        return self.result

    @property
    def is_cancelled(self) -> bool:
        return self.note == CANCELLED

    def drop(self) -> None:
        self._session.jobs.cancel(self._key)
        self._inputs, self.result, self.note = None, None, ""

    def pause(self) -> None:
        """Stop unfinished work, and keep a finished result."""
        if self.result is None:
            self.drop()

    def _done(self, result: Result) -> None:
        self.result, self.note = result, ""
        if not self._asking:
            self._arrived()

    def _failed(self, problem: str) -> None:
        self.note = problem
        if not self._asking:
            self._arrived()


class LivePanel(QWidget):
    """A panel that follows the session for as long as it can be seen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._lives: list[Live[Any]] = []
        session.selection_changed.connect(self.follow)

    def live(self, label: str, quiet: bool = False) -> Live[Any]:
        self._lives.append(Live(self.session, label, self.follow, quiet))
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

    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent
        self._built: dict[object, LivePanel] = {}

    def show(self, kind: Callable[[Session], LivePanel], title: str, width: int, height: int) -> None:
        if kind not in self._built:
            self._built[kind] = window = kind(self._session)
            window.as_window(self._parent, title, width, height)
            self._session.opened.connect(window.close)
        self._built[kind].show()
        self._built[kind].raise_()
        self._built[kind].activateWindow()
