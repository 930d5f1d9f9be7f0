"""The settings for reading a table, folded away until they are wanted or needed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from sapwood.gui.widgets.controls import button, chooser, label, refill, spinner
from sapwood.model.tree.attachment import ENCODINGS, Reading

_AUTOMATIC = "Automatic"
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {  # for a field of Reading, its caption and its values
    "encoding": ("Encoding", {"": _AUTOMATIC, **ENCODINGS}),
    "separator": (
        "Separator",
        {"": _AUTOMATIC, ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"},
    ),
    "totals": ("Last rows", {None: _AUTOMATIC, True: "Totals", False: "Data"}),
    "decimal": ("Decimal mark", {"": _AUTOMATIC, ".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "day_first": ("Order of dates", {None: _AUTOMATIC, True: "Day first", False: "Month first"}),
}
_GUESSED_HEADER = -1


class ReadingPanel(QWidget):
    """`toggle`, which folds it, is for the dialog to place."""

    changed = Signal()

    def __init__(self, reading: Reading, across: int) -> None:
        super().__init__()
        self._reading = reading
        self._across = across
        self._words = {field: dict(words) for field, (_, words) in _CHOICES.items()}
        for field, words in self._words.items():  # the command line may have given another value
            words.setdefault(getattr(reading, field), str(getattr(reading, field)))
        self._choosers = {field: chooser(caption, [], 12) for field, (caption, _) in _CHOICES.items()}
        self._sheet = chooser("Sheet", [], 12)
        header = _GUESSED_HEADER if reading.header is None else reading.header
        self._header = spinner("Header row", _GUESSED_HEADER, 9999, header)
        self._header.setSpecialValueText(_AUTOMATIC)
        self._header.setKeyboardTracking(False)
        self._header.setToolTip("The row that names the columns, or 0 if there is none")
        self._missing = QLineEdit("" if reading.missing is None else ", ".join(reading.missing) or ",")
        self._missing.setAccessibleName("Missing")
        self._missing.setPlaceholderText("Automatic: NA, null, ?, …")
        self._missing.setToolTip(
            "Texts that mean a missing value, with commas between them. A lone comma means only empty cells."
        )
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(10)
        self._captions = {
            control: label(control.accessibleName())
            for control in (self._sheet, self._header, self._missing, *self._choosers.values())
        }
        self.toggle = button("Reading settings")
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self._fold)
        self._fold(False)
        self.show_found(None, ())
        for field, box in self._choosers.items():
            box.currentIndexChanged.connect(lambda index, field=field: self._choose(field, index))
        self._sheet.currentTextChanged.connect(lambda sheet: self._set(sheet=sheet))
        self._header.valueChanged.connect(self._choose_header)
        self._missing.editingFinished.connect(self._choose_missing)
        for typed in (self._header, self._missing):
            typed.installEventFilter(self)

    @property
    def reading(self) -> Reading:
        return self._reading

    def unfold(self) -> None:
        self.toggle.setChecked(True)

    def show_found(self, found: Reading | None, sheets: Sequence[str]) -> None:
        """Say what was guessed, and show the settings that such a file has. None if it could not be read."""
        is_text = bool(found.separator) if found else not sheets
        has_layout = found is None or found.header is not None
        for field, box in self._choosers.items():
            words = self._words[field]
            own = getattr(self._reading, field)
            texts = list(words.values())
            if found and own == next(iter(words)):
                texts[0] = _with_guess(words, getattr(found, field))
            refill(box, texts, list(words).index(own))
        guessed = f": {found.header}" if found and found.header and self._reading.header is None else ""
        self._header.setSpecialValueText(_AUTOMATIC + guessed)
        sheet = found.sheet if found else self._reading.sheet
        refill(self._sheet, list(sheets), sheets.index(sheet) if sheet in sheets else -1)
        applies: dict[QWidget, bool] = {
            self._sheet: len(sheets) > 1,
            self._choosers["encoding"]: is_text,
            self._choosers["separator"]: is_text,
            self._header: has_layout,
            self._choosers["totals"]: has_layout,
            self._missing: True,
            self._choosers["decimal"]: True,
            self._choosers["day_first"]: True,
        }
        self._arrange(applies)

    def _arrange(self, applies: Mapping[QWidget, bool]) -> None:
        previous: QWidget = self.toggle
        place = 0
        for control, is_shown in applies.items():
            line, pair = divmod(place, self._across)
            for offset, widget in enumerate((self._captions[control], control)):
                self._grid.removeWidget(widget)
                self._grid.addWidget(widget, line, 2 * pair + offset)
                widget.setVisible(is_shown)
            self._grid.setColumnStretch(2 * pair + 1, 1)
            if previous is not self.toggle:
                self.setTabOrder(previous, control)
            previous = control
            place += is_shown

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Enter settles a setting here, and must not also press the dialog's main button."""
        is_enter = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and event.type() == QEvent.Type.KeyPress:
            self._header.interpretText()
            self._choose_missing()
            return True
        return False

    def _fold(self, is_open: bool) -> None:
        self.toggle.setText(f"{'▾' if is_open else '▸'} Reading settings")
        if self.parent() or not is_open:
            self.setVisible(is_open)

    def _choose(self, field: str, index: int) -> None:
        self._set(**{field: list(self._words[field])[index]})

    def _choose_header(self, number: int) -> None:
        self._set(header=None if number == _GUESSED_HEADER else number)

    def _choose_missing(self) -> None:
        typed = self._missing.text().strip()
        texts = [text.strip() for text in typed.split(",") if text.strip()]
        self._set(missing=texts if typed else None)

    def _set(self, **changes: Any) -> None:
        reading = replace(self._reading, **changes)
        if reading != self._reading:
            self._reading = reading
            self.changed.emit()


def _with_guess(words: Mapping[Any, str], guess: object) -> str:
    if guess == next(iter(words)):
        return _AUTOMATIC
    if guess in ("ascii", "utf-8-sig"):
        guess = "utf-8"
    return f"{_AUTOMATIC}: {words.get(guess, guess)}"
