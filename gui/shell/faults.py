"""What the user sees of an error that nobody expected."""

import platform
import sys
import traceback
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from sapwood.gui.widgets.controls import column, label, push_button, row


class FaultDialog(QDialog):
    def __init__(self, parent: QWidget, error: BaseException) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        setting = f"Sapwood {version('sapwood')}, Python {platform.python_version()}, {sys.platform}"
        self.details = f"{setting}\n\n{''.join(traceback.format_exception(error))}"
        text = QPlainTextEdit(self.details, readOnly=True)
        text.setAccessibleName("Details")
        words = label(
            "Sapwood met an error that it did not expect. Your work is still open, and you can save it.",
            wraps=True,
        )
        copy = push_button("Copy details", lambda: QGuiApplication.clipboard().setText(self.details))
        self.setLayout(
            column(
                words,
                text,
                row(copy, None, push_button("Close", self.accept, True)),
                margins=(16, 14, 16, 14),
                stretch=1,
            )
        )
        self.resize(640, 380)


def show_fault(window: QWidget, error: BaseException) -> None:
    """One dialog at a time, because a fault in painting repeats with every frame."""
    traceback.print_exception(error)
    if not window.findChild(FaultDialog):
        FaultDialog(window, error).show()
