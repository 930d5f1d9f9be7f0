"""Results that are worked out in the background and are never shown once they are stale."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.messages import words_for
from sapwood.model.common.errors import Cancelled
from sapwood.model.common.progress import Progress

Result = TypeVar("Result")
_PATIENCE = 0.012


class Live(Generic[Result]):
    """The result for the inputs last asked about. A late one is announced through `arrived`."""

    def __init__(
        self, document: Document, jobs: Jobs, label: str, arrived: Callable[[], object], quiet: bool = False
    ) -> None:
        self._document = document
        self._jobs = jobs
        self._label = label
        self._arrived = arrived
        self._quiet = quiet
        self._key = f"{label} {id(self)}"
        self._inputs: object = None
        self._asking = False
        self.result: Result | None = None
        self.error: Exception | None = None

    @property
    def note(self) -> str:
        """Why there is no result, for the user to read."""
        if self.error is not None:
            return words_for(self.error)
        return f"{self._label}…" if self._jobs.is_running(self._key) else ""

    @property
    def is_cancelled(self) -> bool:
        return isinstance(self.error, Cancelled)

    def get(self, inputs: tuple[Any, ...], work: Callable[[Progress], Result]) -> Result | None:
        if inputs != self._inputs:
            self.drop()
            self._inputs = inputs
            label = "" if self._quiet else self._label
            patience = 0 if self._document.dragging else _PATIENCE
            self._asking = True
            try:
                self._jobs.start(
                    self._key, label, work, self._done, self._failed, patience, behind_dialogs=True
                )
            finally:
                self._asking = False
        return self.result

    def drop(self) -> None:
        self._jobs.cancel(self._key)
        self._inputs = None
        self.result = None
        self.error = None

    def pause(self) -> None:
        """Stop unfinished work, and keep a finished result."""
        if self.result is None:
            self.drop()

    def _done(self, result: Result) -> None:
        self.result = result
        if not self._asking:
            self._arrived()

    def _failed(self, error: Exception) -> None:
        self.error = error
        if not self._asking:
            self._arrived()
