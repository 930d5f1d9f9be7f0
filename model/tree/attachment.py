"""Which tables are attached to a model and how, so that a document finds its rows again."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["number", "loose_number", "category", "date"]  # a loose number takes other text as missing
ModelKind = Literal["tree", "forest", "boosting"]


@dataclass(frozen=True)
class Reading:
    """How to read a table where its cells leave that open.

    Parameters
    ----------
    decimal : {"", ".", ","}
        The decimal mark.
    day_first : bool, optional
        Whether 01/02/2024 is the first of February.
    sheet : str
        The sheet of a workbook. By default, the largest.
    kinds : dict of str to {"number", "loose_number", "category", "date"}
        The types of columns. A loose number takes any text for a missing value.
    """

    decimal: Literal["", ".", ","] = ""
    day_first: bool | None = None
    sheet: str = ""
    kinds: dict[str, Kind] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    path: str  # empty for pasted rows
    digest: str  # SHA-256 of the file


@dataclass(frozen=True)
class Recipe:
    """How Sapwood trains a model. Zero leaves a setting to the default for the kind."""

    kind: ModelKind = "tree"
    trees: int = 0
    depth: int = 0
    leaf_rows: int = 0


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
