"""Slow work, off the interface thread. Workers never touch Qt: a timer collects their results.

A result waits while a dialog that opened after its job began is on screen, so what a dialog acts on cannot
change under it.
"""

import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from sapwood.gui.state.messages import Messages
from sapwood.gui.widgets.modality import dialogs_over
from sapwood.model.common.errors import Cancelled, SapwoodError
from sapwood.model.common.progress import Progress

Result = TypeVar("Result")
_USUAL_SWITCH = sys.getswitchinterval()
_QUICK_SWITCH = 0.0001
_FIRST_PAINT = 0.08  # seconds


@dataclass(eq=False)
class Job:
    label: str  # empty for work that the user need not see
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object] | None
    writes: bool  # a file or a page, which closing the window must not cut short
    dialogs: frozenset[object] | None  # those open when it began; None if its result waits for none
    progress: float = 0
    cancelled: bool = False
    result: Any = None
    error: Exception | None = None
    finished: threading.Event = field(default_factory=threading.Event)

    def report(self, progress: float) -> None:
        self.progress = progress
        if self.cancelled:
            raise Cancelled

    def run(self, not_before: float) -> None:
        time.sleep(max(0, not_before - time.monotonic()))
        try:
            self.result = self.work(self.report)
        except Exception as error:
            self.error = error
        finally:
            self.finished.set()


class Jobs(QObject):
    changed = Signal()

    def __init__(self, messages: Messages, parent: QObject) -> None:
        super().__init__(parent)
        self._messages = messages
        self._window = parent
        self._running: dict[str, Job] = {}
        self._waited_in_vain = False  # since the window last ran: a page's many waits would add up
        self._not_before = 0.0
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._collect)

    @property
    def idle(self) -> bool:
        """Whether nothing more will happen until the user acts."""
        return all(map(self._is_held, self._running.values()))

    @property
    def shown(self) -> Job | None:
        jobs = reversed(self._running.values())
        return next((job for job in jobs if job.label and not self._is_held(job)), None)

    def is_running(self, key: str) -> bool:
        return key in self._running

    def is_unseen(self, key: str) -> bool:
        """Whether it is running with nothing on screen to say so."""
        return key in self._running and not self._running[key].label

    def start(
        self,
        key: str,
        label: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object] = lambda _: None,
        failed: Callable[[Exception], object] | None = None,
        patience: float = 0,
        writes: bool = False,
        behind_dialogs: bool = False,
    ) -> None:
        """Run `work`, in place of any earlier job with this key, whose result is then dropped.

        `failed` is given the exception; without it, a refusal goes to the banner.
        Waiting `patience` seconds lets quick work finish before anything is painted without it.
        `behind_dialogs` is for a result that changes no document and opens or closes nothing.
        """
        self.cancel(key)
        dialogs = None if behind_dialogs else dialogs_over(self._window)
        job = self._running[key] = Job(label, work, done, failed, writes, dialogs)
        threading.Thread(target=job.run, args=(self._not_before,), name=f"sapwood {key}").start()
        self._timer.start()
        # Painting gives up the interpreter's lock many times, and would wait this long for it each time.
        sys.setswitchinterval(_QUICK_SWITCH)
        if patience and not self._waited_in_vain:
            if job.finished.wait(patience):
                self._deliver(key, job)
            else:
                self._waited_in_vain = True

    def give_way(self) -> None:
        """Hold new work back for a moment. A first paint that shares the interpreter takes thrice as long."""
        self._not_before = time.monotonic() + _FIRST_PAINT

    def cancel(self, key: str) -> None:
        if job := self._running.pop(key, None):
            job.cancelled = True

    def cancel_shown(self) -> None:
        """What the user's Cancel does. The job's owner hears of it as a failure."""
        for key, job in list(self._running.items()):
            if job is self.shown:
                self.cancel(key)
                if job.failed:
                    job.failed(Cancelled())
        self.changed.emit()

    def wind_up(self) -> bool:
        """Let files that are being written finish, and cancel the rest. False if one was not written."""
        writing = {key: job for key, job in self._running.items() if job.writes}
        for key in writing:
            self.finish(key)
        if any(job.error for job in writing.values()):
            return False
        for key in list(self._running):
            self.cancel(key)
        return True

    def finish(self, key: str) -> None:
        """Wait for a job that must not be lost, such as a save."""
        if job := self._running.get(key):
            job.finished.wait()
            self._deliver(key, job)

    def _is_held(self, job: Job) -> bool:
        if job.dialogs is None or not job.finished.is_set():
            return False
        return not dialogs_over(self._window) <= job.dialogs

    def _collect(self) -> None:
        self._waited_in_vain = False
        for key, job in list(self._running.items()):
            if job.finished.is_set() and self._running.get(key) is job and not self._is_held(job):
                self._deliver(key, job)
        if not self._running:
            self._timer.stop()
            sys.setswitchinterval(_USUAL_SWITCH)
        self.changed.emit()

    def _deliver(self, key: str, job: Job) -> None:
        del self._running[key]
        if job.error is None:
            job.done(job.result)
        elif isinstance(job.error, SapwoodError):
            (job.failed or self._messages.refuse)(job.error)
        else:
            if job.failed:
                job.failed(job.error)
            raise job.error
