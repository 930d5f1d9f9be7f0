"""One thing that the user can ask for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QMenu


def _no_reason() -> str:
    return ""


def _always() -> bool:
    return True


@dataclass(frozen=True)
class Command:
    name: str  # the action's object name
    text: str
    run: Callable[[], object]
    shortcuts: tuple[str, ...] = ()
    why_not: Callable[[], str] = _no_reason  # the reason that it does not apply now, or ""
    checked: Callable[[], bool] | None = None
    applies: Callable[[], bool] = _always  # False hides it: it can never apply to this document


@dataclass(frozen=True)
class Submenu:
    name: str
    text: str
    entries: Sequence["Entry"]


Entry = Command | Submenu | QMenu | None  # None is a separator
