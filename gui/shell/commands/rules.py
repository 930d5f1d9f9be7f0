"""Commands that export the open tree's leaves with their rules."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from sapwood.gui.panels.export_dialog import save_bytes
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.state.workspace import Workspace
from sapwood.model.analyses.rules.rules import Rules
from sapwood.model.common.progress import Progress
from sapwood.model.common.spreadsheet import csv_bytes

_WRITERS: dict[str, tuple[str, Callable[[Rules, Progress], bytes]]] = {
    "txt": ("text", lambda rules, progress: rules.text(progress).encode()),
    "csv": ("CSV", lambda rules, progress: csv_bytes(rules.table())),
    "sql": ("SQL", lambda rules, progress: rules.sql(progress).encode()),
}


def rule_entries(workspace: Workspace, window: QWidget) -> list[Entry]:
    def export(suffix: str) -> None:
        model, tree = workspace.document.model, workspace.selection.tree_index
        _, write = _WRITERS[suffix]
        save_bytes(
            workspace.exports, window, "rules", suffix, lambda progress: write(model.rules(tree), progress)
        )

    return [
        Command(f"export_rules_{suffix}", f"Export rules as {title}…", partial(export, suffix))
        for suffix, (title, _) in _WRITERS.items()
    ]
