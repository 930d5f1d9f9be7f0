"""A copy of unsaved work, kept so that it survives a crash."""

import threading
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDateTime, QLockFile, QObject, QTimer

from sapwood.gui.shell.banner import Banner
from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.messages import words_for
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.folders import user_folder
from sapwood.model.common.progress import Progress
from sapwood.model.loading import load
from sapwood.model.model import Model

_DELAY = 800  # milliseconds from a change to its copy


def _lock_of(draft: Path) -> QLockFile:
    lock = QLockFile(str(draft.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only the death of its process frees it, never its age
    return lock


class Recovery(QObject):
    def __init__(
        self, document: Document, jobs: Jobs, banner: Banner, reopen: Callable[[Model], bool]
    ) -> None:
        super().__init__(document)
        self._document = document
        self._jobs = jobs
        self._banner = banner
        self._reopen = reopen
        self.draft = user_folder("state") / "recovery" / f"{uuid.uuid4().hex}.sapwood"
        self._lock = _lock_of(self.draft)
        self._writing = threading.Lock()
        self._claimed: list[QLockFile] = []
        self._timer = QTimer(self, singleShot=True, interval=_DELAY)
        self._timer.timeout.connect(self.keep)
        self._document.history_changed.connect(self._schedule)

    def _schedule(self) -> None:
        if self._document.is_clean:
            self.discard()
        elif not self._timer.isActive():
            self._timer.start()

    def keep(self, replaces: Path | None = None) -> None:
        """Write the copy. An older copy that it `replaces` goes only once this one is safe."""

        def written(_: None) -> None:
            if replaces:
                replaces.unlink(missing_ok=True)

        if self._jobs.is_running("recovery"):
            self._timer.start()
        elif not self._document.is_clean:
            write = partial(self._write, self._document.snapshot.whole)
            self._jobs.start("recovery", "", write, written, self._warn, behind_dialogs=True)

    def _write(self, model: Model, progress: Progress) -> None:
        with self._writing:
            try:
                self.draft.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            except OSError as error:
                raise SapwoodError(f"Cannot make {self.draft.parent}: {error.strerror}.") from error
            self._lock.tryLock(0)
            model.save(self.draft, progress)

    def _warn(self, error: Exception) -> None:
        self._banner.tell(
            "recovery",
            f"Your work is not protected against a crash, so save it soon. {words_for(error)}",
            role="refusal",
        )

    def discard(self) -> None:
        self._timer.stop()
        self._jobs.cancel("recovery")
        with self._writing:
            if self._lock.isLocked():
                self.draft.unlink(missing_ok=True)
                self._lock.unlock()

    def close(self) -> None:
        self.discard()
        for lock in self._claimed:
            lock.unlock()

    def offer(self) -> None:
        """Offer each copy that no running Sapwood owns."""
        for draft in sorted(self.draft.parent.glob("*.sapwood")):
            lock = _lock_of(draft)
            if draft != self.draft and lock.tryLock(0):
                self._claimed.append(lock)
                when = QDateTime.fromSecsSinceEpoch(int(draft.stat().st_mtime)).toString("d MMMM, hh:mm")
                choices = {
                    "Recover": partial(self._recover, draft),
                    "Discard": partial(draft.unlink, missing_ok=True),
                }
                self._banner.tell(draft.name, f"Sapwood stopped with unsaved work from {when}.", choices)

    def _recover(self, draft: Path) -> None:
        def loaded(model: Model) -> None:
            if self._reopen(Model(model.ensemble)):
                self.keep(replaces=draft)

        self._jobs.start("open", "Recovering", partial(load, draft), loaded)
