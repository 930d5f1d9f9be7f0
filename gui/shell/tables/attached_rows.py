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
from sapwood.gui.widgets.file_dialogs import ask_open_path, ask_save_path
from sapwood.model.common.files import write_file
from sapwood.model.common.notices import Caution
from sapwood.model.common.progress import Progress, part
from sapwood.model.model import Model
from sapwood.model.tables.dataset import Dataset, TableLost, moved, with_source
from sapwood.model.tree.attachment import Source

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table

_JOB = "attached rows"
_DIVIDED_ANEW = Caution(
    "The changed table is divided anew, so rows that trained this model may now be held out. "
    "Grow it again before you trust the held-out score."
)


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

        self._jobs.start(_JOB, "Reading the linked table", work, self._document.take_rows, failed)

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
        self._read(model)

    def _paste_again(self, model: Model, lost: Source) -> None:
        self._use_instead(model, lost, QGuiApplication.clipboard().text())

    def _choose_changed(self, model: Model, lost: Source) -> None:
        if path := ask_open_path(self._window, "Use a changed table", TABLE_KINDS):
            self._use_instead(model, lost, path)
        else:
            self._read(model)

    def _use_instead(self, model: Model, lost: Source, new: Path | str) -> None:
        """The table takes over the old one's role, weight and held-out share."""
        attachment = model.ensemble.attachment
        assert attachment

        def with_table(table: "Table", progress: Progress) -> Model:
            found = model.with_table_for(lost, table, progress)
            assert found.dataset
            if attachment.share and lost == attachment.training and table.source.digest != lost.digest:
                return replace(
                    found, dataset=replace(found.dataset, notes=(_DIVIDED_ANEW, *found.dataset.notes))
                )
            return found

        def done(table: "Table") -> None:
            # Should the other table be lost as well, this one need not be found twice.
            with_this = model.with_ensemble(with_source(model.ensemble, lost, table.source))
            self._read(with_this, partial(with_table, table))

        def failed(error: Exception) -> None:
            self._banner.refuse(words_for(error))
            self._read(model)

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
        notes = [*dataset.cautions, *dataset.notes]
        choices = {}
        if pasted := [table for table in dataset.tables.values() if table.pasted]:
            notes.append("Pasted rows are not kept in a document. Save them to use them again.")
            choices["Save table…"] = partial(self._save_pasted, pasted[0])
        if notes:
            self._banner.tell("data", " ".join(notes), choices)

    def _save_pasted(self, table: "Table") -> None:
        model = self._document.model
        if path := ask_save_path(self._window, "Save the table", Path("table"), "tsv"):
            saved = replace(model, ensemble=moved(model.ensemble, table.source, path))
            self._jobs.start(
                f"write {path}",
                "Saving",
                lambda _: write_file(path, table.pasted),
                lambda _: self._document.take_rows(saved),
                writes=True,
            )
