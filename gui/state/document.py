"""The open model, its file and its undo history."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from shiboken6 import isValid

from sapwood.gui.state.selection import Bookmark, Selection
from sapwood.gui.state.view_options import opening_settings
from sapwood.model.model import Model
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.inputs import adapted_like
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.settings import Settings

_NO_DRAG = -1  # Qt never merges commands with this id


@dataclass(frozen=True)
class Revision:
    """What undo brings back."""

    model: Model
    bookmark: Bookmark


@dataclass(frozen=True)
class Snapshot:
    """What a save writes. Settings are kept beside the model, so that a choice outdates no result."""

    model: Model
    settings: Settings

    @property
    def whole(self) -> Model:
        return replace(self.model, ensemble=replace(self.model.ensemble, settings=self.settings))


class _Edit(QUndoCommand):
    def __init__(
        self, text: str, before: Revision, after: Revision, restore: Callable[[Revision], None], drag: int
    ) -> None:
        super().__init__(text)
        self._before = before
        self._after = after
        self._restore = restore
        self._drag = drag

    def redo(self) -> None:
        self._restore(self._after)

    def undo(self) -> None:
        self._restore(self._before)

    def id(self) -> int:
        """Qt merges neighbouring commands of one id, which makes a whole drag one step."""
        return self._drag

    def mergeWith(self, other: QUndoCommand) -> bool:
        if isinstance(other, _Edit):
            self._after = other._after
        return True


class Document(QObject):
    """The selection has already followed a change by the time that it is announced."""

    opened = Signal()  # another document; `changed` follows
    changed = Signal()
    history_changed = Signal()  # an edit, an undo, a setting or a save
    drag_began = Signal()

    def __init__(self, model: Model, selection: Selection, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._selection = selection
        self._drags = 0
        self.undo_stack = QUndoStack(self)
        self.undo_stack.indexChanged.connect(self._tell_of_history)
        self.undo_stack.cleanChanged.connect(self._tell_of_history)
        self.open(model)

    @property
    def model(self) -> Model:
        return self._model

    @property
    def ensemble(self) -> Ensemble:
        return self._model.ensemble

    @property
    def dataset(self) -> Dataset | None:
        return self._model.dataset

    @property
    def training(self) -> Rows | None:
        return self.dataset.training if self.dataset else None

    @property
    def heldout(self) -> Rows | None:
        return self.dataset.heldout if self.dataset else None

    @property
    def path(self) -> Path | None:
        """Where Save writes. Undo leaves it alone."""
        return self._path

    @property
    def file_digest(self) -> str:
        """Of the file at `path`, as this window last read or wrote it."""
        return self._file_digest

    @property
    def is_clean(self) -> bool:
        return self.undo_stack.isClean() and self._settings == self._saved_settings

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self._model, self._settings)

    @property
    def revision(self) -> Revision:
        return Revision(self._model, self._selection.bookmark)

    @property
    def dragging(self) -> bool:
        return self._drag != _NO_DRAG

    def open(self, model: Model, unsaved: bool = False) -> None:
        self._model = model
        self._path = model.path
        self._file_digest = model.file_digest
        self._settings = self._saved_settings = opening_settings(model.ensemble)
        self._first_attachment = model.ensemble.attachment
        self._drag = _NO_DRAG
        self._before_preview: Model | None = None
        self._late_rows: Model | None = None  # with the rows that were read after it opened
        self._selection.start_over(model.ensemble)
        with QSignalBlocker(self.undo_stack):
            self.undo_stack.clear()
            if unsaved:
                self.undo_stack.resetClean()
        self.opened.emit()
        self.announce()

    def announce(self) -> None:
        """Have every panel show the document, as the panels of a new window must."""
        self.changed.emit()
        self.history_changed.emit()

    def edit(
        self, text: str, edited: Ensemble | Model, select: Place | None = None, bar: str | None = None
    ) -> None:
        """Make an edited model the current one, as one step that can be undone."""
        model = edited if isinstance(edited, Model) else self._model.with_ensemble(edited)
        if select is None:
            bookmark = replace(self._selection.bookmark, bar=bar or self._selection.bar)
        else:
            bookmark = Bookmark.at(model.ensemble, select)
        before = replace(self.revision, model=self._before_preview or self._model)
        self.undo_stack.push(_Edit(text, before, Revision(model, bookmark), self._restore, self._drag))

    def preview(self, ensemble: Ensemble) -> None:
        """Show an edit that is still being made. `edit` keeps it, and `end_preview` leaves no trace of it."""
        before = self._before_preview or self._model
        self._restore(replace(self.revision, model=before.with_ensemble(ensemble)), before)

    def end_preview(self) -> None:
        if self._before_preview:
            self._restore(replace(self.revision, model=self._before_preview))

    def take_settings(self, settings: Settings) -> None:
        if settings != self._settings:
            self._settings = settings
            self.history_changed.emit()

    def take_rows(self, source: Model, at_launch: bool = False) -> None:
        """Give the open model, as it is by now, the rows that `source` was given in the background.

        That is an edit, unless the document has those rows already, or was opened or launched with them.
        """
        self.end_preview()
        attachment = source.ensemble.attachment
        if attachment is self.ensemble.attachment or attachment is self._first_attachment:
            self._late_rows = source
            self._restore(self.revision)
            return
        origin = self.ensemble.origin or source.ensemble.origin
        ensemble = replace(self.ensemble, attachment=attachment, origin=origin)
        ensemble = adapted_like(ensemble, source.ensemble)
        assert source.dataset
        model = replace(self._model, ensemble=ensemble).with_dataset(source.dataset)
        if at_launch and not self.undo_stack.count():
            self._restore(replace(self.revision, model=model))
        else:
            self.edit("Attach table", model)

    def mark_saved(self, path: Path, saved: Snapshot, digest: str) -> None:
        """Saving takes time, in which the document may have been edited again."""
        self._path = path
        self._file_digest = digest
        self._saved_settings = saved.settings
        if saved.model.ensemble is self.ensemble:
            self.undo_stack.setClean()
        else:
            self.undo_stack.resetClean()
        self.history_changed.emit()

    def begin_drag(self) -> None:
        """The edits from here to `end_drag` are undone as one."""
        self._drags += 1
        self._drag = self._drags
        self.drag_began.emit()

    def end_drag(self) -> None:
        self._drag = _NO_DRAG
        self.changed.emit()

    def _restore(self, revision: Revision, before_preview: Model | None = None) -> None:
        self._before_preview = before_preview
        self._model = revision.model
        # Undo can reach back to before the rows had been read.
        late = self._late_rows
        is_its_own = late and late.ensemble.attachment is self.ensemble.attachment
        if late and is_its_own and late.dataset and late.dataset is not self.dataset:
            self._model = self._model.with_dataset(late.dataset)
        self._selection.restore(self.ensemble, revision.bookmark)
        self.changed.emit()

    def _tell_of_history(self) -> None:
        if isValid(self.undo_stack):  # a stack that is destroyed announces that it is empty
            self.history_changed.emit()
