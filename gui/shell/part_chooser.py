"""Asks which of a file's several models to open."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QVBoxLayout, QWidget

from sapwood.gui.widgets.controls import label
from sapwood.model.common.errors import PartNeeded


class PartChooser(QDialog):
    chosen = Signal(str)

    def __init__(self, parent: QWidget, file_name: str, need: PartNeeded) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Open a part of {file_name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._names = list(need.parts)
        self.parts = QListWidget()
        self.parts.setAccessibleName("Parts")
        self.parts.addItems([f"{name}  ·  {kind}" for name, kind in need.parts.items()])
        self.parts.setCurrentRow(0)
        self.parts.itemDoubleClicked.connect(self.accept)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        words = (
            f"{need.reason} Choose a part. Its predictions and figures are its own, not those of the whole."
        )
        for widget in (label(words, wraps=True), self.parts, buttons):
            layout.addWidget(widget)
        self.resize(440, 300)

    def accept(self) -> None:
        name = self._names[self.parts.currentRow()]
        super().accept()
        self.chosen.emit(name)
