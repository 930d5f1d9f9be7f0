"""The queue of formulas that a widget is waiting for."""

import time

from PySide6.QtCore import QObject, QTimer, Signal

from sapwood.gui.inspector.formulas import Formula, keep_typeset, ready_formula, typesetter
from sapwood.gui.state.jobs import Jobs

_SLICE = 0.008  # seconds of typesetting at a stretch
_JOB = "typesetter"


class Typesetting(QObject):
    """Typesets between events, so that neither typing nor a drag waits for it."""

    caught_up = Signal()
    _is_loaded = False

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._wanted: dict[tuple[str, str], None] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._typeset_some)

    @property
    def settled(self) -> bool:
        return not self._wanted

    def formula(self, latex: str, colour: str) -> Formula | None:
        """One that is not ready joins the queue."""
        formula = ready_formula(latex, colour)
        if formula is None:
            self._wanted[latex, colour] = None
        return formula

    def forget(self) -> None:
        self._wanted.clear()

    def start(self, milliseconds: int = 0) -> None:
        if self._wanted:
            self._timer.start(milliseconds)

    def _loaded(self, _: object) -> None:
        Typesetting._is_loaded = True

    def _typeset_some(self) -> None:
        if not self._is_loaded:
            if not self._jobs.is_running(_JOB):
                self._jobs.start(_JOB, "", lambda _: typesetter(), self._loaded, behind_dialogs=True)
            self._timer.start(4)
            return
        deadline = time.perf_counter() + _SLICE
        while self._wanted and time.perf_counter() < deadline:
            first = next(iter(self._wanted))
            del self._wanted[first]
            keep_typeset(*first)
        if self._wanted:
            self._timer.start(0)
        else:
            self.caught_up.emit()
