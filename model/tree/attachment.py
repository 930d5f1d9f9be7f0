"""Which tables are attached to a model and how, so that a document finds its rows again."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from sapwood.model.common.errors import SapwoodError

Kind = Literal["number", "loose_number", "category", "date", "time"]
ModelKind = Literal["tree", "forest", "boosting"]
Branches = Literal["two", "many"]  # "many" gives each category a branch, and missing values theirs

TRAINING = "training"
HELD_OUT = "held out"

ENCODINGS = {  # those that are offered, by Python's names
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
}


@dataclass(frozen=True)
class Reading:
    """How to read a table. Whatever is left unset is guessed from the table.

    Parameters
    ----------
    decimal : {"", ".", ","}
        The decimal mark.
    day_first : bool, optional
        Whether 01/02/2024 is the first of February.
    sheet : str
        The sheet of a workbook. By default, the largest.
    kinds : dict of str to {"number", "loose_number", "category", "date", "time"}
        The types of columns. A loose number takes any text for a missing value.
    encoding : str
        Python's name for the encoding of a text file, such as "cp1250".
    separator : str
        The character between the cells of a text file.
    header : int, optional
        The row that names the columns, counted from 1. With 0 there is none, and they are
        named "column 1" and so on.
    missing : sequence of str, optional
        The texts that mean a missing value, in any case, in place of the usual ones. Empty cells always do.
    totals : bool, optional
        Whether the last rows are totals, to be left out.
    edition : {1, 2}
        Whose guesses to make. Documents saved by Sapwood 0.1 have 1, so that they find the same rows.

    Examples
    --------
    >>> import sapwood
    >>> sapwood.Reading(encoding="windows-1250", separator=";", missing=["n/a", "-999"]).encoding
    'cp1250'
    """

    decimal: Literal["", ".", ","] = ""
    day_first: bool | None = None
    sheet: str = ""
    kinds: dict[str, Kind] = field(default_factory=dict)
    encoding: str = ""
    separator: str = ""
    header: int | None = None
    missing: Sequence[str] | None = None
    totals: bool | None = None
    edition: Literal[1, 2] = 2

    def __post_init__(self) -> None:
        if self.decimal not in ("", ".", ","):
            raise SapwoodError(f"The decimal mark is “{self.decimal}”. It must be a point or a comma.")
        if unknown := [kind for kind in self.kinds.values() if kind not in get_args(Kind)]:
            raise SapwoodError(f"“{unknown[0]}” is no type of column. Use {', '.join(get_args(Kind))}.")
        if len(self.separator) > 1 or not self.separator.isascii() or self.separator in ('"', *"\r\n\0"):
            raise SapwoodError("The separator must be one plain character, such as a semicolon or a tab.")
        if self.header is not None and (type(self.header) is not int or self.header < 0):
            raise SapwoodError("The header is the number of a row, counted from 1, or 0 for none.")
        if self.encoding:
            object.__setattr__(self, "encoding", _codec_name(self.encoding))
        if self.missing is not None:
            texts = [self.missing] if isinstance(self.missing, str) else self.missing
            object.__setattr__(self, "missing", tuple(map(str, texts)))

    def of_file(self) -> "Reading":
        """The settings that belong to one file, without those that all of a model's tables share."""
        return replace(self, decimal="", day_first=None, kinds={})

    def with_shared(self, shared: "Reading") -> "Reading":
        """This file's settings, with those that all of a model's tables share."""
        return replace(self, decimal=shared.decimal, day_first=shared.day_first, kinds=shared.kinds)


def _codec_name(encoding: str) -> str:
    try:
        "a".encode(encoding)  # also refuses codecs that are not for text
    except (LookupError, ValueError) as error:
        raise SapwoodError(f"“{encoding}” is no encoding. Give one such as utf-8 or cp1250.") from error
    return codecs.lookup(encoding).name


@dataclass(frozen=True)
class Source:
    path: str  # empty for pasted rows
    digest: str  # SHA-256 of the file
    reading: Reading | None = field(default=None, compare=False)  # this file's own settings
    cells: str = field(default="", compare=False)  # SHA-256 of the cells; format 1 has none
    kept: bytes = field(default=b"", compare=False, repr=False)  # the cells, if the document holds them


@dataclass(frozen=True)
class NamedSource:
    """A further table, such as next month's."""

    name: str
    source: Source  # whose reading is whole, since the table may be written unlike the others
    targets: tuple[str, ...] = ()  # none for rows without a target
    weight: str = ""


@dataclass(frozen=True)
class Division:
    """What gives a row its side of a divided table. Without `cuts`, that is yet to be settled."""

    columns: tuple[str, ...] = ()  # whose cells, with the target, make a row's key
    together: bool = True  # whether equal rows are copies, and share a side
    exceptions: tuple[int, ...] = ()  # keys of which the opposite holds
    edges: tuple[float, ...] = ()  # between the ranges of a numeric target
    cuts: tuple[float, ...] = ()  # for each class or range: a row whose draw is below it is held out
    witnesses: tuple[int, ...] = ()  # the smallest keys, which show how far the table has changed


@dataclass(frozen=True)
class Recipe:
    """How Sapwood trains a model. Zero leaves a setting to the default for the kind."""

    kind: ModelKind = "tree"
    trees: int = 0
    depth: int = 0
    leaf_rows: int = 0
    branches: Branches = "two"


@dataclass(frozen=True)
class Attachment:
    targets: tuple[str, ...]
    training: Source | None = None
    heldout: Source | None = None
    share: float = 0.0  # of the training table, kept out of training
    seed: int = 0
    weight: str = ""
    reading: Reading = Reading()
    recipe: Recipe | None = None  # set for a model that Sapwood trained
    division: Division | None = None  # format 1 has none, and divides by position
    withheld: bool = False  # the trees may have seen the held-out share, so it is not scored
    changed: bool = False  # the training table was replaced, and has yet to be counted
    others: tuple[NamedSource, ...] = ()

    @property
    def sides(self) -> tuple[Source, ...]:
        """The training and held-out tables."""
        return tuple(source for source in (self.training, self.heldout) if source)

    @property
    def sources(self) -> tuple[Source, ...]:
        return (*self.sides, *(each.source for each in self.others))

    def with_sources(self, change: Callable[[Source], Source]) -> "Attachment":
        return replace(
            self,
            training=self.training and change(self.training),
            heldout=self.heldout and change(self.heldout),
            others=tuple(replace(each, source=change(each.source)) for each in self.others),
        )
