"""The text box that stands over a part of a card while it is typed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from sapwood.gui.widgets.controls import Field

_LEAST_TEXT = 13  # pixels
_CARD_TEXT = 12
_WIDEST = 420
_Key = Qt.Key
_OWN_KEYS = (_Key.Key_Escape, _Key.Key_Up, _Key.Key_Down)


class EntryBox(Field):
    """It is a `Field`, so that commands and saving take its text first."""

    entered = Signal()
    escaped = Signal()
    tabbed = Signal(int)  # 1 or -1
    stepped = Signal(int)

    def __init__(self, apply: Callable[[], object], parent: QWidget) -> None:
        super().__init__("", lambda: "", lambda _: apply())
        self._apply = apply
        self.setParent(parent)
        self.setObjectName("entry")
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setMinimumSize(26, 20)
        self._text_size = 0
        self.hide()

    def commit(self) -> None:
        self._apply()

    def stand_over(self, part: QRect, zoom: float = 1) -> None:
        """It is no larger than its text needs, so that the figures beside it can still be read."""
        text_size = max(_LEAST_TEXT, round(_CARD_TEXT * zoom))
        if text_size != self._text_size:
            self._text_size = text_size
            self.setStyleSheet(f"QLineEdit {{ padding: 0; border-radius: 4px; font-size: {text_size}px; }}")
            self.ensurePolished()
        host = self.parentWidget()
        assert host
        needed = self.fontMetrics().horizontalAdvance(self.text()[:200]) + 14
        box = QRect(
            0, 0, min(_WIDEST, host.width(), max(self.minimumWidth(), part.width(), needed)), text_size + 8
        )
        box.moveCenter(part.center())
        box.moveLeft(max(0, min(box.left(), host.width() - box.width())))
        box.moveTop(max(0, min(box.top(), host.height() - box.height())))
        self.setGeometry(box)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return super().event(event)
        if event.type() == QEvent.Type.ShortcutOverride and event.key() in _OWN_KEYS:
            event.accept()  # a presentation has shortcuts on these
            return True
        if event.type() != QEvent.Type.KeyPress:
            return super().event(event)
        match event.key():
            case _Key.Key_Return | _Key.Key_Enter:
                self.entered.emit()
            case _Key.Key_Escape:
                self.escaped.emit()
            case _Key.Key_Tab | _Key.Key_Backtab:
                is_back = (
                    event.key() == _Key.Key_Backtab or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
                )
                self.tabbed.emit(-1 if is_back else 1)
            case _Key.Key_Up | _Key.Key_Down:
                self.stepped.emit(1 if event.key() == _Key.Key_Up else -1)
            case _:
                return super().event(event)
        return True
