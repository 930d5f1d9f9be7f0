"""The exceptions that Sapwood raises on purpose."""

from collections.abc import Sequence


class SapwoodError(Exception):
    """A refusal of the user's input. The message names the cause and the remedy."""


class NotAModel(SapwoodError):
    """The content is of no kind that holds trees."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that reports to it."""


def quoted(names: Sequence[str], most: int = 6) -> str:
    """List names for a message, cutting a long list short."""
    shown = ", ".join(f"“{name[:60]}”" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
