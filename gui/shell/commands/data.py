"""Commands that bring tables in. What needs polars is imported on a worker, when a table first comes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from sapwood.gui.pages.rows.rows_window import RowsWindow
from sapwood.gui.pages.tree.leaves_window import LeavesWindow
from sapwood.gui.pages.tree.side_panel import SPLIT, Inspector
from sapwood.gui.panels.live_panel import Windows
from sapwood.gui.shell.banner import Banner
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.shell.commands.documents import Documents
from sapwood.gui.shell.tables.attach_dialog import AttachDialog
from sapwood.gui.shell.tables.table_form import TABLE_KINDS
from sapwood.gui.state.linking import attach_to, prepared
from sapwood.gui.state.messages import words_for
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.file_dialogs import ask_open_path, ask_save_path
from sapwood.model.common.files import write_file
from sapwood.model.common.progress import Progress, part
from sapwood.model.compute.prediction import why_not_route
from sapwood.model.model import Model
from sapwood.model.tables.dataset import Dataset, TableLost, attached_dataset, moved, with_source
from sapwood.model.tree.attachment import Reading, Source
from sapwood.model.tree.ensemble import Ensemble
from sapwood.resources import SAMPLES, SAMPLES_FOLDER

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table

_DIVIDED_ANEW = (
    "The changed table is divided anew, so rows that trained this model may now be held out. "
    "Grow it again before you trust the held-out score."
)


def _read(source: Path | str, sheet: str, progress: Progress) -> "Table":
    """From a file, or from pasted text."""
    from sapwood.model.tables.files import pasted_table, read_table

    return (
        pasted_table(source)
        if isinstance(source, str)
        else read_table(source, Reading(sheet=sheet), progress)
    )


class Data(QObject):
    def __init__(
        self,
        workspace: Workspace,
        window: QWidget,
        banner: Banner,
        documents: Documents,
        inspector: Inspector,
    ) -> None:
        super().__init__(window)
        self._document = workspace.document
        self._jobs = workspace.jobs
        self._view_options = workspace.view_options
        self._window = window
        self._banner = banner
        self._documents = documents
        self._inspector = inspector
        self._windows = Windows(workspace, window)
        self._described: Dataset | None = None
        documents.table_chosen.connect(self.preview)
        self._document.opened.connect(self.greet)
        self._document.changed.connect(self._describe)

    def entries(self) -> list[Entry]:

        def why_no_rows() -> str:
            return "" if self._document.dataset else "No table is attached."

        return [
            Command("table", "Grow from a table…", self._choose, ("Ctrl+T",)),
            Command(
                "paste_table",
                "Grow from pasted cells…",
                lambda: self.preview(QGuiApplication.clipboard().text()),
                ("Ctrl+Shift+V",),
            ),
            Command(
                "attach",
                "Attach a table to this model…",
                self._attach,
                ("Ctrl+Shift+T",),
                lambda: why_not_route(self._document.ensemble),
            ),
            None,
            Command(
                "rows",
                "Rows in this node",
                partial(self._windows.show, RowsWindow, "Rows in the node", 900, 460),
                ("R",),
                why_no_rows,
            ),
            Command(
                "leaves",
                "Leaves and their rules",
                partial(self._windows.show, LeavesWindow, "Leaves", 1060, 460),
                ("L",),
            ),
        ]

    def sample_entries(self) -> list[Entry]:
        return [
            Command(f"sample {name}", f"{title} (table)…", partial(self.preview, SAMPLES_FOLDER / name))
            for name, title in SAMPLES.items()
        ]

    def preview(self, source: Path | str, sheet: str = "", target: str = "") -> None:
        def read(progress: Progress) -> Any:
            from sapwood.gui.shell.tables.preview_dialog import summarise

            return summarise(_read(source, sheet, part(progress, 0, 0.6)), part(progress, 0.6, 1))

        def show(result: Any) -> None:
            from sapwood.gui.shell.tables.preview_dialog import PreviewDialog

            table, summaries = result
            PreviewDialog(
                self._view_options,
                self._jobs,
                self._window,
                table,
                summaries,
                target,
                self._start,
                partial(self.preview, source),
            ).open()

        self._jobs.start("table", "Reading the table", read, show)

    def attach_in_background(self, work: Callable[[Ensemble, Progress], tuple[Ensemble, Dataset]]) -> None:
        """For rows that come with the launch. They are no edit, so closing does not ask about them."""
        before = self._document.ensemble

        def match(progress: Progress) -> tuple[Ensemble, Dataset]:
            ensemble, dataset = work(before, progress)
            return ensemble, prepared(ensemble, dataset, progress)

        def done(result: tuple[Ensemble, Dataset]) -> None:
            if self._document.undo_stack.count():
                attach_to(self._document, *result)
            else:
                self._document.supply(result[0].attachment, result[1])
                self._document.amend(result[0])

        self._jobs.start("link", "Matching columns", match, done)

    def greet(self) -> None:
        """Show a new document's guide, and fetch the rows that it links to."""
        self._jobs.cancel("link")
        for topic in ("guide", "link"):
            self._banner.drop(topic)
        if self._document.ensemble.guide:
            self._banner.tell("guide", self._document.ensemble.guide)
        if self._document.ensemble.attachment and not self._document.dataset:
            self._fetch(self._document.ensemble)

    def _fetch(self, ensemble: Ensemble, table: "Table | None" = None, notes: tuple[str, ...] = ()) -> None:

        def read(progress: Progress) -> Dataset | TableLost:
            try:
                dataset = attached_dataset(ensemble, part(progress, 0, 0.8), table)
                return prepared(
                    ensemble, replace(dataset, notes=(*notes, *dataset.notes)), part(progress, 0.8, 1)
                )
            except TableLost as lost:
                return lost

        def done(result: Dataset | TableLost) -> None:
            if isinstance(result, TableLost):
                choices: dict[str, Callable[[], object]] = {
                    "Locate…" if result.source.path else "Paste again": partial(
                        self._locate, ensemble, result.source
                    ),
                    "Use a changed table…": partial(self._replace, ensemble, result.source),
                }
                self._banner.tell(
                    "link",
                    (
                        f"{result} The document's own numbers are all here, "
                        "but growing and scoring need the rows."
                    ),
                    choices,
                )
            elif ensemble.attachment is self._document.ensemble.attachment:
                self._document.supply(ensemble.attachment, result)
                self._document.amend(self._document.ensemble)
            else:
                attach_to(self._document, ensemble, result)

        self._jobs.start("link", "Reading the linked table", read, done)

    def _locate(self, ensemble: Ensemble, source: Source) -> None:
        if not source.path:
            self._take(ensemble, source, QGuiApplication.clipboard().text())
            return
        path = ask_open_path(self._window, "Locate the table", TABLE_KINDS)
        self._fetch(moved(ensemble, source, path) if path else ensemble)

    def _replace(self, ensemble: Ensemble, source: Source) -> None:
        path = ask_open_path(self._window, "Use a changed table", TABLE_KINDS)
        self._take(ensemble, source, path) if path else self._fetch(ensemble)

    def _take(self, ensemble: Ensemble, source: Source, new: Path | str) -> None:
        """The table takes over the old one's role, weight and held-out share."""
        attachment = ensemble.attachment
        assert attachment

        def done(table: "Table") -> None:
            is_divided_anew = (
                attachment.share and source == attachment.training and table.source.digest != source.digest
            )
            self._fetch(
                with_source(ensemble, source, table.source), table, (_DIVIDED_ANEW,) * bool(is_divided_anew)
            )

        def failed(error: Exception) -> None:
            self._banner.refuse(words_for(error))
            self._fetch(ensemble)

        self._jobs.start(
            "link", "Reading the table", partial(_read, new, attachment.reading.sheet), done, failed
        )

    def _describe(self) -> None:
        dataset = self._document.dataset
        if dataset is self._described:
            return
        self._described = dataset
        self._banner.drop("data")
        pasted = [table for table in dataset.tables.values() if table.pasted] if dataset else []
        notes = [
            *(dataset.notes if dataset else ()),
            *["Pasted rows are not kept in a document. Save them to use them again."] * bool(pasted),
        ]
        if notes:
            self._banner.tell(
                "data",
                " ".join(notes),
                {"Save table…": partial(self._save_pasted, pasted[0])} if pasted else None,
            )

    def _save_pasted(self, table: "Table") -> None:
        dataset = self._document.dataset
        if dataset and (path := ask_save_path(self._window, "Save the table", Path("table"), "tsv")):
            saved = moved(self._document.ensemble, table.source, path)
            self._jobs.start(
                f"write {path}",
                "Saving",
                lambda _: write_file(path, table.pasted),
                lambda _: attach_to(self._document, saved, dataset),
            )

    def _choose(self) -> None:
        if path := ask_open_path(self._window, "Open a table", TABLE_KINDS):
            self.preview(path)

    def _attach(self) -> None:
        if path := ask_open_path(self._window, "Attach a table", TABLE_KINDS):
            self._jobs.start(
                "table",
                "Reading the table",
                partial(_read, path, ""),
                lambda table: AttachDialog(self._document, self._jobs, self._window, table).open(),
            )

    def _start(self, model: Model, dataset: Dataset) -> bool:
        is_lone_leaf = model.ensemble.node_count == 1
        started = self._documents.replace_with(model, dataset, unsaved=not is_lone_leaf)
        if started and is_lone_leaf:
            self._inspector.setCurrentIndex(SPLIT)
        return started
