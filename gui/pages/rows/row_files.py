"""Taking listed rows out of the window: to the clipboard, or to a file with their predictions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import button
from sapwood.gui.widgets.file_dialogs import ask_save_path
from sapwood.model.application.predicting import Written
from sapwood.model.common.arrays import Ints
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress
from sapwood.model.common.spreadsheet import tabbed_text

if TYPE_CHECKING:
    from sapwood.model.analyses.listing import Listing

_FORMATS = {"Excel workbook…": "xlsx", "CSV…": "csv", "Parquet…": "parquet"}
_MOST_COPIED = 1_000_000  # cells


def format_button(text: str, name: str, write: Callable[[str], object]) -> QToolButton:
    widget = button(text, name=name)
    menu = QMenu(widget)
    for title, suffix in _FORMATS.items():
        menu.addAction(title, partial(write, suffix))
    widget.setMenu(menu)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


def copy_rows(workspace: Workspace, listing: "Listing", chosen: Ints) -> None:
    most = _MOST_COPIED // len(listing.columns)
    if len(chosen) > most:
        workspace.messages.say(f"The clipboard takes up to {most:,} of these rows. Use Export for more.")
        return

    def copied(text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        workspace.messages.say(f"Copied {counted(len(chosen), 'row')}.")

    workspace.jobs.start("copy", "Copying", lambda _: tabbed_text(listing.table(chosen)), copied)


def write_rows(
    workspace: Workspace, parent: QWidget, listing: "Listing", chosen: Ints, suffix: str, reasons: int = 0
) -> None:
    model = workspace.document.model
    path = ask_save_path(parent, "Export", Path("reasons" if reasons else "rows"), suffix)
    if path is None:
        return

    def work(progress: Progress) -> Written:
        return model.write_predictions(listing.source(chosen), path, reasons, warn=False, progress=progress)

    def done(written: Written) -> None:
        workspace.messages.say(f"Wrote {counted(written.rows, 'row')} to {path.name}.")

    workspace.jobs.start(f"write {path}", "Exporting", work, done, writes=True)
