"""Messages across the top of the window, which wait to be read without blocking anything."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from sapwood.gui.widgets.controls import button, column, label, push_button, row


class Banner(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._rows = column(spacing=1)
        self.setLayout(self._rows)
        self._shown: dict[str, tuple[QFrame, str]] = {}

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self._shown.values())

    @property
    def refusal(self) -> str:
        return self._shown["refusal"][1] if "refusal" in self._shown else ""

    def refuse(self, text: str) -> None:
        self.tell("refusal", text, role="refusal")

    def tell(
        self,
        topic: str,
        text: str,
        choices: Mapping[str, Callable[[], object]] | None = None,
        role: str = "notice",
    ) -> None:
        """Show a message in place of the last one on its topic."""
        self.drop(topic)
        words = label(text[:1500], wraps=True)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        buttons = [
            push_button(name, partial(self._choose, topic, run)) for name, run in (choices or {}).items()
        ]
        frame = QFrame()
        frame.setProperty("role", role)
        close = button("✕", partial(self.drop, topic), "Dismiss")
        frame.setLayout(row(words, *buttons, close, margins=(16, 5, 8, 5), stretch=0))
        self._rows.addWidget(frame)
        frame.show()
        self._shown[topic] = (frame, text)

    def drop(self, topic: str) -> None:
        if topic in self._shown:
            frame, _ = self._shown.pop(topic)
            frame.hide()
            frame.deleteLater()

    def _choose(self, topic: str, run: Callable[[], object]) -> None:
        self.drop(topic)
        run()
