"""What the user should know about a result.

A notice is its own sentence, so a script can print it. Front ends go by its type and its attributes.
"""

from collections.abc import Iterable
from typing import Self


class Notice(str):
    """Background, such as how a table was read. `columns` are those that it concerns."""

    columns: tuple[str, ...]

    def __new__(cls, text: str, columns: Iterable[str] = ()) -> Self:
        notice = super().__new__(cls, text)
        notice.columns = tuple(columns)
        return notice


class Caution(Notice):
    """A reason to doubt the result, which every front end shows even where it leaves background out."""


class PartOnly(Caution):
    """The model is one of several in a file or wrapper, whose own answers differ."""


class Sampled(Notice):
    """The result is from some of the rows only."""


class IdentifiersLeftOut(Notice):
    """Training passed over these columns, though the user did not ask for that."""


class EncodingAssumed(Caution):
    """A table's text is not Unicode, and its encoding was guessed."""


class TotalsGuessed(Notice):
    """Whether a table's last rows are totals was guessed."""


class TrainingRowsLeftOut(Caution):
    """`rows` of those that were given as held out had trained the model, and are not scored."""

    rows: int

    @classmethod
    def of(cls, rows: int, given: int) -> Self:
        notice = cls(f"Left out {rows:,} of the {given:,} held-out rows, which also trained the model.")
        notice.rows = rows
        return notice


class HeldOutWithheld(Caution):
    """The table has changed so that Sapwood cannot know which of its rows trained the model."""


class SapwoodWarning(UserWarning):
    """A notice about a result that has no `notes`, such as a frame of predictions.

    Attributes
    ----------
    notice : str
        The sentence. Its `columns` are those that it concerns.
    """

    def __init__(self, notice: str) -> None:
        super().__init__(notice)
        self.notice = notice


def cautions(notices: Iterable[str]) -> tuple[Caution, ...]:
    return tuple(notice for notice in notices if isinstance(notice, Caution))
