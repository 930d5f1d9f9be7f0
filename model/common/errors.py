"""The exceptions that Sapwood raises on purpose.

A front end that can offer a remedy of its own tells the cases apart by type, never by the message.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager


class SapwoodError(Exception):
    """A refusal of the user's input. The message names the cause and the remedy."""


class NotAModel(SapwoodError):
    """The content is of no kind that holds trees."""


class DamagedFile(SapwoodError):
    """A saved model lacks something, or holds something that its library would not write."""

    def __init__(self, message: str, problem: str = "") -> None:
        super().__init__(message)
        self.problem = problem


class PartNeeded(SapwoodError):
    """A file or wrapper cannot be opened whole, and the user may choose one of its models.

    Attributes
    ----------
    parts : dict of str to str
        Each part's name, which `load` takes as `part`, and the class of its model.
    reason : str
        Why the whole does not open.
    """

    def __init__(self, message: str, parts: Mapping[str, str] | None = None, reason: str = "") -> None:
        super().__init__(message)
        self.parts = dict(parts or {})
        self.reason = reason


class RowsNeeded(SapwoodError):
    """The request needs rows, or their targets, and none were given."""


class TransformedRowsNeeded(SapwoodError):
    """Sapwood cannot repeat what happens to rows before the trees. The user may vouch that it is done."""


class ColumnsAbsent(SapwoodError):
    """A table lacks columns that the model needs. The user may say that they have other names."""


class UnclearCells(SapwoodError):
    """A column cannot be read until the user says how."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


class UnclearDecimalMark(UnclearCells):
    """Such as 1.234, where nothing shows whether the point groups thousands."""


class UnclearDateOrder(UnclearCells):
    """Such as 01/02/2024, where nothing shows whether the day comes first."""


class StrayCells(UnclearCells):
    """Some cells are not of the column's type."""


class MixedCurrencies(UnclearCells):
    """Amounts in one column are in more than one currency."""


class UnclearLayout(SapwoodError):
    """A file gives no table as it was read, and might under other settings. `sheets` are a workbook's."""

    def __init__(self, message: str, sheets: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.sheets = tuple(sheets)


class WrongEncoding(UnclearLayout):
    """The bytes are not text in the encoding that was assumed or chosen."""


class UnclearHeader(UnclearLayout):
    """No row names the columns and has rows below it."""


class BrokenRow(UnclearLayout):
    """A row does not divide into the header's cells."""


class UnknownClasses(SapwoodError):
    """The target holds labels that are not the model's classes."""

    def __init__(self, message: str, labels: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.labels = tuple(labels)


class NotHeldOut(SapwoodError):
    """The rows seem to have trained the model. The user may know better, and vouch for them."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that reports to it."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Begin any refusal from within with the place, if there is one, keeping its type and data."""
    try:
        yield
    except SapwoodError as error:
        if place:
            error.args = (f"{place}: {error}",)
        raise


def refuse_if(reason: str) -> None:
    if reason:
        raise SapwoodError(reason)


def quoted(names: Sequence[str], most: int = 6) -> str:
    """List names for a message, cutting a long list short."""
    shown = ", ".join(f"“{name[:60]}”" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
