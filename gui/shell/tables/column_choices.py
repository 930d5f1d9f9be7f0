"""Choosing the table's column for each of the model's that no name matches."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QFrame, QScrollArea, QWidget

from sapwood.gui.widgets.controls import chooser, label
from sapwood.gui.widgets.drawing.text import BODY, elide

_MOST_ROWS = 100
_MOST_HEIGHT = 170


class ColumnChoices(QScrollArea):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Columns to match")
        self.boxes: dict[str, QComboBox] = {}
        self._form = QFormLayout()
        self.hide()

    @property
    def chosen(self) -> dict[str, str]:
        return {name: box.currentText() for name, box in self.boxes.items() if box.currentIndex() > 0}

    def offer(self, wanted: Sequence[str], columns: Sequence[str]) -> None:
        """Choices that still apply are kept."""
        chosen = self.chosen
        rows = QWidget()
        self._form = QFormLayout(rows)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.boxes = {}
        for name in wanted[:_MOST_ROWS]:
            box = self.boxes[name] = chooser(f"Column for {name}", ["Choose a column", *columns], 14)
            if chosen.get(name) in columns:
                box.setCurrentIndex(columns.index(chosen[name]) + 1)
            box.currentIndexChanged.connect(lambda: self.changed.emit())
            self._form.addRow(label(elide(name, BODY, 220)), box)
        self.setWidget(rows)
        self.setVisible(bool(wanted and columns))

    def show_only(self, absent: Collection[str]) -> None:
        """A choice can settle other rows too."""
        for name, box in self.boxes.items():
            self._form.setRowVisible(box, name in absent or box.currentIndex() > 0)
        self.setFixedHeight(min(self._form.sizeHint().height(), _MOST_HEIGHT))
