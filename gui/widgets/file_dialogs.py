"""Asking for a file, starting in the folder that was used last."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from sapwood.gui.widgets.modality import asking
from sapwood.gui.widgets.settings import settings


def _folder() -> Path:
    return Path(str(settings().value("folder", str(Path.cwd()))))


def _chosen(name: str) -> Path | None:
    if name:
        settings().setValue("folder", str(Path(name).parent))
    return Path(name) if name else None


def ask_open_path(parent: QWidget, title: str, kinds: str) -> Path | None:
    with asking(parent):
        name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), f"{kinds};;All files (*)")
    return _chosen(name)


def ask_save_path(parent: QWidget, title: str, suggested: Path, suffix: str) -> Path | None:
    """The path always ends in the suffix, so a save can never land on a file of another kind."""
    start = _folder() / f"{suggested}.{suffix}"
    with asking(parent):
        name, _ = QFileDialog.getSaveFileName(parent, title, str(start), f"{suffix.upper()} (*.{suffix})")
    path = _chosen(name)
    if path is None or path.suffix.lower() == f".{suffix}":
        return path
    path = path.with_name(f"{path.name}.{suffix}")
    question = f"That name exists already with .{suffix} at its end. Replace that file?"
    if path.exists() and QMessageBox.question(parent, title, question) != QMessageBox.StandardButton.Yes:
        return None
    return path
