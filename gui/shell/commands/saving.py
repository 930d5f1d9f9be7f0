"""Saving the document, though never unasked over what someone else has written."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from sapwood.gui.panels.export_dialog import file_stem
from sapwood.gui.shell.actions import commit_typing
from sapwood.gui.state.growth import GROWING_JOB
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.file_dialogs import ask_save_path
from sapwood.gui.widgets.modality import asking
from sapwood.model.common.files import FileChanged, digest_of, require_unchanged, write_file
from sapwood.model.common.progress import Progress

_JOB = "save"
_Answer = QMessageBox.StandardButton
_Role = QMessageBox.ButtonRole


class Saving:
    def __init__(self, workspace: Workspace, window: QWidget, remember: Callable[[Path], None]) -> None:
        self._document = workspace.document
        self._jobs = workspace.jobs
        self._messages = workspace.messages
        self._window = window
        self._remember = remember

    def may_discard(self) -> bool:
        """Ask about unsaved work, and save it if the user wants that."""
        self._catch_up()
        if self._document.is_clean:
            return True
        choices = _Answer.Save | _Answer.Discard | _Answer.Cancel
        with asking(self._window):
            answer = QMessageBox.question(
                self._window, "Unsaved work", "Save the changes to this document?", choices, _Answer.Save
            )
        if answer == _Answer.Save:
            self.save()
            self._catch_up()
        return answer == _Answer.Discard or self._document.is_clean

    def save(self, ask: bool = False) -> None:
        self._catch_up()
        own = self._document.path
        path = own
        if ask or path is None:
            path = ask_save_path(self._window, "Save", self._suggested_stem(), "sapwood")
        if path is not None:
            is_own = own is not None and path.resolve() == own.resolve()
            self._write(path, self._document.file_digest if is_own else None)

    def _catch_up(self) -> None:
        """What is being typed counts, and so does a save that is under way."""
        commit_typing(self._window)
        if self._jobs.is_unseen(GROWING_JOB):  # a typed threshold that is still being counted
            self._jobs.finish(GROWING_JOB)
        while self._jobs.is_running(_JOB):  # the answer to a conflict starts another
            self._jobs.finish(_JOB)

    def _write(self, path: Path, expected_digest: str | None) -> None:
        snapshot = self._document.snapshot

        def work(progress: Progress) -> str:
            data = snapshot.whole.document_for(path, progress)
            if expected_digest is not None:
                require_unchanged(path, expected_digest)
            write_file(path, data)
            return digest_of(data)

        def saved(digest: str) -> None:
            self._document.mark_saved(path, snapshot, digest)
            self._remember(path)
            self._messages.say(f"Saved {path.name}.")

        def failed(error: Exception) -> None:
            if isinstance(error, FileChanged):
                self._settle_conflict(error)
            else:
                self._messages.refuse(error)

        self._jobs.start(_JOB, "Saving", work, saved, failed, patience=0.03, writes=True)

    def _settle_conflict(self, conflict: FileChanged) -> None:
        box = QMessageBox(
            QMessageBox.Icon.Warning, "The file has changed", str(conflict), parent=self._window
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setInformativeText("If you overwrite it, those changes are lost.")
        elsewhere = box.addButton("Save under another name…", _Role.AcceptRole)
        overwrite = box.addButton("Overwrite", _Role.DestructiveRole)
        box.addButton(_Answer.Cancel)
        box.setDefaultButton(elsewhere)
        box.exec()
        chosen = box.clickedButton()
        box.deleteLater()
        if chosen is overwrite:
            self._write(conflict.path, None)
        elif chosen is elsewhere:
            self.save(ask=True)

    def _suggested_stem(self) -> Path:
        if path := self._document.path:
            return path.with_suffix("")
        ensemble = self._document.ensemble
        return Path(file_stem(ensemble.title if ensemble.typed else Path(ensemble.title).stem))
