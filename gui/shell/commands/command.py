"""One thing that the user can ask for."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QMenu


def _always_applies() -> str:
    return ""


@dataclass(frozen=True)
class Command:
    name: str  # the action's object name
    text: str
    run: Callable[[], object]
    shortcuts: tuple[str, ...] = ()
    why_not: Callable[[], str] = _always_applies  # the reason that it does not apply now, or ""
    checked: Callable[[], bool] | None = None


Entry = Command | QMenu | None  # None is a separator
