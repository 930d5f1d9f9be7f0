"""What the user has chosen for a document, apart from its trees and tables."""

from dataclasses import dataclass

from sapwood.model.tree.attachment import Branches


@dataclass(frozen=True)
class ChartSettings:
    """A choice that does not apply to the model or the method is kept, and has no effect."""

    method: str | None = None  # None is the model's own
    shows_raw: bool = False
    output: int | None = None
    merge_one_hot: bool | None = None  # None merges those that are known to come from one column
    metric: str | None = None
    by_group: bool = False
    all_rows: bool = False


@dataclass(frozen=True)
class GrowingLimits:
    levels: int = 3
    leaf_rows: int = 5
    branches: Branches = "two"


@dataclass(frozen=True)
class Settings:
    convention: str = "library"  # of MDI, wherever none is asked for
    chart: ChartSettings = ChartSettings()
    growing: GrowingLimits = GrowingLimits()
