"""How a document finds its rows again. It never holds the rows themselves."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Kind = Literal["number", "loose_number", "category", "date"]  # a loose number takes other text as missing
ModelKind = Literal["tree", "forest", "boosting"]


class _Saved(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Reading(_Saved, frozen=True):
    """The user's answers where a table is ambiguous."""

    decimal: Literal["", ".", ","] = ""
    day_first: bool | None = None
    sheet: str = ""
    kinds: dict[str, Kind] = {}


class Source(_Saved, frozen=True):
    path: str  # empty for pasted rows
    digest: str  # SHA-256 of the file


class Recipe(_Saved, frozen=True):
    """How Sapwood trains a model. Zero leaves a setting to the default for the kind."""

    kind: ModelKind = "tree"
    trees: Annotated[int, Meta(ge=0, le=100_000)] = 0
    depth: Annotated[int, Meta(ge=0, le=100_000)] = 0
    leaf_rows: Annotated[int, Meta(ge=0, le=2**31)] = 0


class DataLink(_Saved, frozen=True):
    targets: tuple[str, ...]
    training: Source | None = None
    heldout: Source | None = None
    share: Annotated[float, Meta(ge=0, lt=1)] = 0.0  # of the training table, kept out of training
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    weight: str = ""
    reading: Reading = Reading()
    recipe: Recipe | None = None  # set for a model that Sapwood trained
