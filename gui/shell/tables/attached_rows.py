"""Reading the tables that a document refers to, and asking for them when they have moved or changed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from sapwood.gui.shell.banner import Banner
from sapwood.gui.shell.tables.table_form import TABLE_KINDS, read_source
from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.messages import words_for
from sapwood.gui.widgets.file_dialogs import ask_open_path
from sapwood.model.common.progress import Progress, part
from sapwood.model.model import Model
from sapwood.model.tables.dataset import Dataset, TableLost, moved, with_table
from sapwood.model.tree.attachment import Source

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table

_JOB = "attached rows"


class AttachedRows(QObject):
    def __init__(self, document: Document, jobs: Jobs, window: QWidget, banner: Banner) -> None:
        super().__init__(window)
        self._document = document
        self._jobs = jobs
        self._window = window
        self._banner = banner
        self._described: Dataset | None = None
        document.opened.connect(self.fetch)
        document.changed.connect(self._describe)

    def fetch(self) -> None:
        """Get a newly opened model's rows ready."""
        self._jobs.cancel(_JOB)
        self._banner.drop("lost table")
        model = self._document.model
        if model.dataset:
            self._jobs.start(_JOB, "", model.prepared, self._take_cautions)
        elif model.ensemble.attachment:
            self._read(model)

    def attach_in_background(self, attach: Callable[[Model, Progress], Model]) -> None:
        """For rows that come with the launch. They are no edit, so closing does not ask about them."""
        model = self._document.model

        def work(progress: Progress) -> Model:
            return attach(model, progress).prepared(progress)

        self._jobs.start(_JOB, "Matching columns", work, partial(self._document.take_rows, at_launch=True))

    def _take_cautions(self, prepared: Model) -> None:
        dataset = self._document.dataset
        is_still_attached = prepared.ensemble.attachment is self._document.ensemble.attachment
        if (
            is_still_attached
            and dataset
            and prepared.dataset
            and prepared.dataset.cautions != dataset.cautions
        ):
            self._document.take_rows(prepared)

    def _read(self, model: Model, read: Callable[[Progress], Model] | None = None) -> None:
        def work(progress: Progress) -> Model:
            with_rows = (read or model.with_attached_rows)(part(progress, 0, 0.8))
            return with_rows.prepared(part(progress, 0.8, 1))

        def failed(error: Exception) -> None:
            if isinstance(error, TableLost):
                self._ask_for(model, error)
            else:
                self._banner.refuse(words_for(error))

        def done(found: Model) -> None:
            if not (model.ensemble.attachment and model.ensemble.attachment.changed):
                self._document.take_rows(found)
            elif self._document.ensemble is opened:
                self._document.edit("Use a changed table", found)
            else:  # it was edited meanwhile, and those edits must be counted too
                self._read(self._as_edited(model))

        opened = self._document.ensemble
        self._jobs.start(_JOB, "Reading the linked table", work, done, failed)

    def _as_edited(self, model: Model) -> Model:
        """The open document as it is by now, with the tables that `model` has been pointed to."""
        ensemble = replace(self._document.ensemble, attachment=model.ensemble.attachment)
        return replace(self._document.model, ensemble=ensemble, dataset=None)

    def _ask_for(self, model: Model, lost: TableLost) -> None:
        choices: dict[str, Callable[[], object]] = {}
        if lost.source.path:
            choices["Locate…"] = partial(self._locate, model, lost.source)
        else:
            choices["Paste again"] = partial(self._paste_again, model, lost.source)
        choices["Use a changed table…"] = partial(self._choose_changed, model, lost.source)
        words = f"{lost} The document's own numbers are all here, but growing and scoring need the rows."
        self._banner.tell("lost table", words, choices)

    def _locate(self, model: Model, lost: Source) -> None:
        if path := ask_open_path(self._window, "Locate the table", TABLE_KINDS):
            model = model.with_ensemble(moved(model.ensemble, lost, path))
        self._read(self._as_edited(model))

    def _paste_again(self, model: Model, lost: Source) -> None:
        self._use_instead(model, lost, QGuiApplication.clipboard().text())

    def _choose_changed(self, model: Model, lost: Source) -> None:
        if path := ask_open_path(self._window, "Use a changed table", TABLE_KINDS):
            self._use_instead(model, lost, path)
        else:
            self._read(self._as_edited(model))

    def _use_instead(self, model: Model, lost: Source, new: Path | str) -> None:
        """The table takes over the old one's role, weight and held-out share."""
        attachment = model.ensemble.attachment
        assert attachment

        def done(table: "Table") -> None:
            current = self._as_edited(model)
            # Should the other table be lost as well, this one need not be found twice.
            with_this = current.with_ensemble(with_table(current.ensemble, lost, table))
            self._read(with_this, partial(current.with_table_for, lost, table))

        def failed(error: Exception) -> None:
            self._banner.refuse(words_for(error))
            self._read(self._as_edited(model))

        read = partial(read_source, new, lost.reading or attachment.reading)
        self._jobs.start(_JOB, "Reading the table", read, done, failed)

    def _describe(self) -> None:
        dataset = self._document.dataset
        if dataset is self._described:
            return
        self._described = dataset
        self._banner.drop("data")
        if dataset is None:
            return
        if notes := [*dataset.cautions, *dataset.notes, *dataset.lost.values()]:
            self._banner.tell("data", " ".join(notes))
