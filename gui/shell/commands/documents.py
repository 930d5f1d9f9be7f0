"""Opening and replacing documents without losing work."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.shell.commands.saving import Saving
from sapwood.gui.shell.part_chooser import PartChooser
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import menu_text
from sapwood.gui.widgets.file_dialogs import ask_open_path
from sapwood.gui.widgets.settings import remembered_list, settings
from sapwood.model.common.errors import NotAModel, PartNeeded
from sapwood.model.common.progress import Progress
from sapwood.model.compute.impurity import contributions
from sapwood.model.loading import load
from sapwood.model.model import Model
from sapwood.model.tree.edits.structure import new_document
from sapwood.model.tree.statistics import Statistics
from sapwood.resources import EXAMPLES, GUIDED_EXAMPLES, example_path

_KINDS = (
    "Documents, models and tables (*.sapwood *.joblib *.pkl *.pickle *.skops *.json *.ubj *.txt *.model "
    "*.cbm *.bin *.xgb *.lgb *.dill MLmodel *.gz *.sav *.csv *.tsv *.xlsx *.parquet)"
)
_MOST_RECENT = 10


def _with_contributions(model: Model) -> Model:
    """Trees remember them, so a forest's first chart does not hold up the window."""
    for tree in model.ensemble.trees:
        contributions(tree, model.ensemble.criterion)
    return model


class Documents(QObject):
    table_chosen = Signal(object)  # a file that turned out to hold no model

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._jobs = workspace.jobs
        self._window = window
        self._workspace = workspace
        self.saving = Saving(workspace, window, self.remember)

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
            Command("save", "Save", self.saving.save, ("Ctrl+S",)),
            Command("save_as", "Save as…", partial(self.saving.save, ask=True), ("Ctrl+Shift+S",)),
            Command(
                "keep_rows",
                "Keep the rows in the document",
                self._toggle_kept_rows,
                why_not=lambda: self._workspace.document.model.why_not_keep_rows(),
                checked=lambda: self._workspace.document.model.keeps_rows,
            ),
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

    def replace_with(self, model: Model, unsaved: bool = False) -> bool:
        if not self.saving.may_discard():
            return False
        self._jobs.cancel("open")
        self._workspace.open(model, unsaved)
        return True

    def open_path(
        self, path: Path, then: Callable[[], object] | None = None, part: str | None = None
    ) -> None:
        def opened(model: Model | PartNeeded | None) -> None:
            if model is None:
                self.table_chosen.emit(path)
            elif isinstance(model, PartNeeded):
                chooser = PartChooser(self._window, path.name, model)
                chooser.chosen.connect(partial(self.open_path, path, then))
                chooser.open()
            elif self.replace_with(model):
                self.remember(path)
                if then:
                    then()

        def read(progress: Progress) -> Model | PartNeeded | None:
            try:
                return _with_contributions(load(path, progress, part=part))
            except PartNeeded as error:
                return error
            except NotAModel:
                return None

        self._jobs.start("open", f"Opening {path.name}", read, opened, patience=0.03)

    def _toggle_kept_rows(self) -> None:
        model = self._workspace.document.model
        keep = not model.keeps_rows

        def done(changed: Model) -> None:
            current = self._workspace.document.model
            if current.ensemble.attachment is model.ensemble.attachment:
                ensemble = replace(current.ensemble, attachment=changed.ensemble.attachment)
                text = "Keep the rows" if keep else "Leave the rows out"
                self._workspace.document.edit(text, replace(current, ensemble=ensemble))

        self._jobs.start("keep rows", "Copying the rows", lambda _: model.keeping_rows(keep), done)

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
