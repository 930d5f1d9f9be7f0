"""Opening, saving and closing documents without losing work."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from sapwood.gui.panels.export_dialog import file_stem
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import menu_text
from sapwood.gui.widgets.file_dialogs import ask_open_path, ask_save_path
from sapwood.gui.widgets.settings import remembered_list, settings
from sapwood.model.common.errors import NotAModel
from sapwood.model.common.progress import Progress
from sapwood.model.loading import load
from sapwood.model.model import Model
from sapwood.model.tree.edits.structure import new_document
from sapwood.model.tree.statistics import Statistics
from sapwood.resources import EXAMPLES, GUIDED_EXAMPLES, example_path

_KINDS = (
    "Documents, models and tables (*.sapwood *.joblib *.pkl *.pickle *.skops *.json *.ubj *.txt *.model "
    "*.gz *.sav *.csv *.tsv *.xlsx *.parquet)"
)
_MOST_RECENT = 10
_Answer = QMessageBox.StandardButton


class Documents(QObject):
    table_chosen = Signal(object)  # a file that turned out to hold no model

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._document = workspace.document
        self._jobs = workspace.jobs
        self._messages = workspace.messages
        self._window = window
        self._workspace = workspace

    def entries(self) -> list[Entry]:
        recent = QMenu("Open recent", self._window)
        recent.setObjectName("recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        return [
            Command("new", "New classification tree", partial(self._new, Statistics.COUNTS), ("Ctrl+N",)),
            Command(
                "new_regression",
                "New regression tree",
                partial(self._new, Statistics.MOMENTS),
                ("Ctrl+Shift+N",),
            ),
            Command("new_stated", "New tree of stated figures", partial(self._new, Statistics.STATED)),
            None,
            Command("open", "Open…", self._choose, ("Ctrl+O",)),
            recent,
            Command("save", "Save", self.save, ("Ctrl+S",)),
            Command("save_as", "Save as…", partial(self.save, ask=True), ("Ctrl+Shift+S",)),
        ]

    def example_entries(self) -> list[Entry]:
        return [
            Command(
                f"example {name}",
                json.loads(example_path(name).read_bytes())["title"],
                partial(self._open_example, name),
            )
            for name in (*EXAMPLES, *GUIDED_EXAMPLES)
        ]

    def may_discard(self) -> bool:
        """Ask about unsaved work, and save it if the user wants that."""
        self._jobs.finish("save")
        if self._document.is_clean:
            return True
        choices = _Answer.Save | _Answer.Discard | _Answer.Cancel
        answer = QMessageBox.question(
            self._window, "Unsaved work", "Save the changes to this document?", choices, _Answer.Save
        )
        if answer == _Answer.Save:
            self.save()
            self._jobs.finish("save")
        return answer == _Answer.Discard or self._document.is_clean

    def replace_with(self, model: Model, unsaved: bool = False) -> bool:
        if not self.may_discard():
            return False
        self._jobs.cancel("open")
        self._workspace.open(model, unsaved)
        return True

    def open_path(self, path: Path, then: Callable[[], object] | None = None) -> None:
        def opened(model: Model | None) -> None:
            if model is None:
                self.table_chosen.emit(path)
            elif self.replace_with(model):
                self.remember(path)
                if then:
                    then()

        def read(progress: Progress) -> Model | None:
            try:
                return load(path, progress)
            except NotAModel:
                return None

        self._jobs.start("open", f"Opening {path.name}", read, opened, patience=0.03)

    def save(self, ask: bool = False) -> None:
        self._jobs.finish("save")
        path = self._document.path
        model = self._document.model
        if ask or path is None:
            path = ask_save_path(self._window, "Save", self._suggested_stem(), "sapwood")
        if path is None:
            return

        def saved(_: None) -> None:
            self._document.mark_saved(path, model)
            self.remember(path)
            self._messages.say(f"Saved {path.name}.")

        self._jobs.start("save", "Saving", partial(model.save, path), saved, patience=0.03)

    def _suggested_stem(self) -> Path:
        if path := self._document.path:
            return path.with_suffix("")
        ensemble = self._document.ensemble
        return Path(file_stem(ensemble.title if ensemble.typed else Path(ensemble.title).stem))

    def _new(self, statistics: Statistics) -> None:
        self.replace_with(Model(new_document(statistics)))

    def _choose(self) -> None:
        if path := ask_open_path(self._window, "Open", _KINDS):
            self.open_path(path)

    def _open_example(self, name: str) -> None:
        self.replace_with(Model(load(example_path(name)).ensemble))

    def remember(self, path: Path) -> None:
        recent = dict.fromkeys([str(path.resolve()), *remembered_list("recent")])
        settings().setValue("recent", list(recent)[:_MOST_RECENT])

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in remembered_list("recent"):
            menu.addAction(menu_text(name), partial(self.open_path, Path(name)))
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)
