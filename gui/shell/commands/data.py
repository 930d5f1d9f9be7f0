"""Commands that bring tables in. What needs polars is imported on a worker, when a table first comes."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from sapwood.gui.pages.tree.side_panel import SPLIT, Inspector
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.shell.commands.documents import Documents
from sapwood.gui.shell.tables.attach_dialog import AttachDialog
from sapwood.gui.shell.tables.score_dialog import ScoreDialog, looked_at
from sapwood.gui.shell.tables.table_form import TABLE_KINDS, Loaded, load
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.file_dialogs import ask_open_path
from sapwood.model.common.errors import UnclearLayout
from sapwood.model.compute.prediction import why_not_route
from sapwood.model.model import Model
from sapwood.model.tree.attachment import Reading
from sapwood.resources import SAMPLES, SAMPLES_FOLDER


class Data(QObject):
    def __init__(
        self,
        workspace: Workspace,
        window: QWidget,
        documents: Documents,
        inspector: Inspector,
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._document = workspace.document
        self._selection = workspace.selection
        self._jobs = workspace.jobs
        self._view_options = workspace.view_options
        self._window = window
        self._documents = documents
        self._inspector = inspector
        documents.table_chosen.connect(self.preview)

    def entries(self) -> list[Entry]:

        def why_no_rows() -> str:
            return "" if self._document.dataset else "No table is attached."

        return [
            Command("table", "Grow from a table…", self._choose, ("Ctrl+T",)),
            Command(
                "attach",
                "Attach a table to this model…",
                self._attach,
                ("Ctrl+Shift+T",),
                lambda: why_not_route(self._document.ensemble),
            ),
            Command(
                "score_file",
                "Score a file…",
                self._score_file,
                why_not=lambda: self._document.model.why_not_predict(),
            ),
            None,
            Command(
                "rows",
                "Rows in this node",
                self._list_node,
                ("Ctrl+R",),
                why_no_rows,
                applies=lambda: not why_not_route(self._document.ensemble),
            ),
            Command(
                "explain",
                "Explain a row",
                partial(self._selection.show_page, Page.ROWS),
                ("Ctrl+I",),
                lambda: "Leave Practice to explain a row." if self._view_options.conceal else "",
                applies=lambda: not why_not_route(self._document.ensemble),
            ),
        ]

    def sample_entries(self) -> list[Entry]:
        return [
            Command(f"sample {name}", f"{title} (table)…", partial(self.preview, SAMPLES_FOLDER / name))
            for name, title in SAMPLES.items()
        ]

    def preview(self, source: Path | str, reading: Reading = Reading(), target: str = "") -> None:
        def show(loaded: Loaded | UnclearLayout) -> None:
            from sapwood.gui.shell.tables.preview_dialog import PreviewDialog

            PreviewDialog(
                self._view_options, self._jobs, self._window, source, reading, loaded, target, self._start
            ).open()

        self._jobs.start("table", "Reading the table", partial(load, source, reading), show)

    def _list_node(self) -> None:
        self._selection.narrow_rows(True)
        self._selection.show_page(Page.ROWS)

    def _choose(self) -> None:
        if path := ask_open_path(self._window, "Open a table", TABLE_KINDS):
            self.preview(path)

    def _attach(self) -> None:
        if path := ask_open_path(self._window, "Attach a table", TABLE_KINDS):
            self._jobs.start(
                "table",
                "Reading the table",
                partial(load, path, Reading()),
                lambda loaded: AttachDialog(self._document, self._jobs, self._window, path, loaded).open(),
            )

    def _score_file(self) -> None:
        if path := ask_open_path(self._window, "Score a file", TABLE_KINDS):
            self._jobs.start(
                "table",
                "Reading the table",
                partial(looked_at, path, self._document.model),
                lambda file: ScoreDialog(self._workspace, self._window, file).open(),
            )

    def _start(self, model: Model) -> bool:
        is_lone_leaf = model.ensemble.node_count == 1
        started = self._documents.replace_with(model, unsaved=not is_lone_leaf)
        if started and is_lone_leaf:
            self._inspector.setCurrentIndex(SPLIT)
        return started
