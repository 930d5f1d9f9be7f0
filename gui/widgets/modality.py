"""Which dialogs are waiting for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

_questions: dict[object, QWidget] = {}  # with the widget that asks each


@contextmanager
def asking(parent: QWidget) -> Iterator[None]:
    """Around a dialog that the system may show in its own way, with no widget of ours to see."""
    question = object()
    _questions[question] = parent
    try:
        yield
    finally:
        del _questions[question]


def dialogs_over(window: QObject) -> frozenset[object]:
    """A token for each dialog that blocks this window."""
    owners = dict(_questions)
    if QApplication.activeModalWidget():
        widgets = QApplication.topLevelWidgets()
        owners |= {each: each for each in widgets if each.isModal() and each.isVisible()}
    return frozenset(token for token, owner in owners.items() if _is_within(owner, window))


def _is_within(widget: QWidget, window: QObject) -> bool:
    each: QWidget | None = widget
    while each is not None and each is not window:
        each = each.parentWidget()
    return each is window
