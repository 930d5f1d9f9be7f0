"""Small builders for the widgets that every panel uses. All of them show a user's text as plain text."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import BODY, tooltip, wrap
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.common.errors import SapwoodError

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None  # None is a spring
Margins = tuple[int, int, int, int]


def _fill(box: Box, parts: tuple[Part, ...], margins: Margins, spacing: int, stretch: int | None) -> Box:
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for position, part in enumerate(parts):
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(position == stretch))
        else:
            box.addWidget(part, int(position == stretch))
    return box


def row(
    *parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 6, stretch: int | None = None
) -> QHBoxLayout:
    """`stretch` is the position of the part that takes the spare room."""
    return _fill(QHBoxLayout(), parts, margins, spacing, stretch)


def column(
    *parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 6, stretch: int | None = None
) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, margins, spacing, stretch)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def focus_first(panel: QWidget) -> None:
    """Give the focus to the first thing in a panel that the keyboard can reach."""
    for widget in (panel.focusProxy() or panel, *panel.findChildren(QWidget)):
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isVisible() and widget.isEnabled():
            widget.setFocus()
            return


def restyle(widget: QWidget, role: str) -> None:
    """Give a widget one of the style sheet's roles."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def label(text: str = "", role: str = "", wraps: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wraps)
    if wraps:
        widget.setMinimumWidth(60)
    return widget


def say(widget: QLabel, text: str) -> None:
    """Show a label only while it has something to say."""
    widget.setText(text)
    widget.setVisible(bool(text))


class OneLine(QLabel):
    """A label that is cut to the room it gets, with the whole text as its tooltip."""

    def __init__(self, role: str = "muted") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text) if text else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


def menu_text(text: str) -> str:
    """Menus and buttons take & for a shortcut mark."""
    return " ".join(text.split()).replace("&", "&&")


def button(text: str, clicked: Callable[[], object] | None = None, name: str = "") -> QToolButton:
    widget = QToolButton()
    widget.setText(text)
    widget.setAccessibleName(name or text.rstrip("…"))
    widget.setToolTip(name)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if clicked:
        widget.clicked.connect(lambda: clicked())
    return widget


def push_button(text: str, clicked: Callable[[], object], primary: bool = False) -> QPushButton:
    widget = QPushButton(text)
    widget.setAccessibleName(text.rstrip("…"))
    widget.setProperty("role", "primary" if primary else "")
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: clicked())
    return widget


def allow(widget: QWidget, why_not: str, tip: str = "") -> None:
    """Enable a control, or disable it and say why."""
    widget.setEnabled(not why_not)
    widget.setToolTip(tooltip(why_not or tip) if why_not or tip else "")


def chooser(name: str, items: list[str] | None = None, least_letters: int = 8) -> QComboBox:
    widget = QComboBox()
    widget.setAccessibleName(name)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(least_letters)
    widget.addItems(items or [])
    return widget


def refill(widget: QComboBox, items: list[str], current: int) -> None:
    """Change the choices without announcing a choice."""
    widget.blockSignals(True)
    if items != [widget.itemText(position) for position in range(widget.count())]:
        widget.clear()
        widget.addItems(items)
    widget.setCurrentIndex(current)
    widget.blockSignals(False)


def spinner(name: str, low: int, high: int, value: int, suffix: str = "") -> QSpinBox:
    widget = QSpinBox()
    widget.setAccessibleName(name)
    widget.setRange(low, high)
    widget.setValue(value)
    widget.setSuffix(suffix)
    widget.setKeyboardTracking(False)
    return widget


class Segmented(QFrame):
    """A few choices side by side, of which one is on."""

    chosen = Signal(int)

    def __init__(self, *texts: str) -> None:
        super().__init__()
        self.setProperty("role", "segmented")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.buttons = [button(text) for text in texts]
        self._group = QButtonGroup(self)
        for position, each in enumerate(self.buttons):
            each.setCheckable(True)
            self._group.addButton(each, position)
        self.buttons[0].setChecked(True)
        self._group.idClicked.connect(self._bring_focus)
        self._group.idClicked.connect(self.chosen)
        self.setLayout(row(*self.buttons, margins=(2, 2, 2, 2), spacing=0))

    @property
    def current(self) -> int:
        return self._group.checkedId()

    def _bring_focus(self, position: int) -> None:
        """A ring left on another choice would make that look chosen."""
        if any(each.hasFocus() for each in self.buttons):
            self.buttons[position].setFocus()

    def show_choice(self, position: int | None) -> None:
        self._group.setExclusive(False)
        for own, each in enumerate(self.buttons):
            each.setChecked(own == position)
        self._group.setExclusive(True)


class Field(QLineEdit):
    """An entry that applies itself on Enter or on leaving, and keeps a refused text for correction."""

    judged = Signal(str)  # why the entry was refused, or ""

    def __init__(
        self, name: str, read: Callable[[], str], write: Callable[[str], object], role: str = ""
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMaxLength(2**24)
        self.setMinimumWidth(44)
        self.setProperty("role", role)
        self._read = read
        self._write = write
        self._role = role
        self.editingFinished.connect(self.commit)
        self.refresh()

    def refresh(self) -> None:
        text = self._read()
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)
        self.setModified(False)
        restyle(self, self._role)

    def commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        try:
            self._write(self.text())
        except SapwoodError as error:
            restyle(self, "invalid")
            self.judged.emit(str(error))
        else:
            restyle(self, self._role)
            self.judged.emit("")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            undoes = event.matches(QKeySequence.StandardKey.Undo) or event.matches(
                QKeySequence.StandardKey.Redo
            )
            if event.type() == QEvent.Type.ShortcutOverride and undoes and not self.isModified():
                return False  # nothing is being typed, so the key is the document's
            if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
                self.refresh()
                self.judged.emit("")
        return super().event(event)


def draw_notice(surface: Surface, widget: QWidget, text: str, theme: Theme) -> None:
    """What an empty panel says."""
    lines = wrap(text, BODY, min(460, max(60, widget.width() - 30)))
    for number, line in enumerate(lines):
        y = widget.height() / 2 + (number - (len(lines) - 1) / 2) * 19
        surface.text(widget.width() / 2, y, line, BODY, theme.muted, "middle")
