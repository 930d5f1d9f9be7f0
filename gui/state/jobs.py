"""Slow work, off the interface thread. Workers never touch Qt: a timer collects their results."""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from sapwood.gui.state.messages import Messages
from sapwood.model.common.errors import Cancelled, SapwoodError
from sapwood.model.common.progress import Progress

Result = TypeVar("Result")
_USUAL_SWITCH = sys.getswitchinterval()
_QUICK_SWITCH = 0.0001


@dataclass(eq=False)
class Job:
    label: str  # empty for work that the user need not see
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object] | None
    writes: bool  # a file or a page, which closing the window must not cut short
    progress: float = 0
    cancelled: bool = False
    result: Any = None
    error: Exception | None = None
    finished: threading.Event = field(default_factory=threading.Event)

    def report(self, progress: float) -> None:
        self.progress = progress
        if self.cancelled:
            raise Cancelled

    def run(self) -> None:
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
        self._running: dict[str, Job] = {}
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._collect)

    @property
    def idle(self) -> bool:
        return not self._running

    @property
    def shown(self) -> Job | None:
        return next((job for job in reversed(self._running.values()) if job.label), None)

    def is_running(self, key: str) -> bool:
        return key in self._running

    def start(
        self,
        key: str,
        label: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object] = lambda _: None,
        failed: Callable[[Exception], object] | None = None,
        patience: float = 0,
        writes: bool = False,
    ) -> None:
        """Run `work`, in place of any earlier job with this key, whose result is then dropped.

        `failed` is given the exception; without it, a refusal goes to the banner.
        Waiting `patience` seconds lets quick work finish before anything is painted without it.
        """
        self.cancel(key)
        job = self._running[key] = Job(label, work, done, failed, writes)
        threading.Thread(target=job.run, name=f"sapwood {key}").start()
        self._timer.start()
        # Painting gives up the interpreter's lock many times, and would wait this long for it each time.
        sys.setswitchinterval(_QUICK_SWITCH)
        if patience and job.finished.wait(patience):
            self._deliver(key, job)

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

    def wind_up(self) -> None:
        """Let files that are being written finish, and cancel the rest."""
        for key, job in list(self._running.items()):
            if job.writes:
                self.finish(key)
            else:
                self.cancel(key)

    def finish(self, key: str) -> None:
        """Wait for a job that must not be lost, such as a save."""
        if job := self._running.get(key):
            job.finished.wait()
            self._deliver(key, job)

    def _collect(self) -> None:
        for key, job in list(self._running.items()):
            if job.finished.is_set() and self._running.get(key) is job:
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
