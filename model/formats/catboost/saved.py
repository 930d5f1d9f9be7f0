"""What CatBoost's binary format and its JSON both hold, in CatBoost's own numbering."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.formats.containers.fields import Fields
from sapwood.model.tree.derived import StatisticKind

TEXT_REFUSAL = (
    "This CatBoost model has text or embedding features, which Sapwood cannot work out. "
    "Turn them into numbers or categories and train again."
)
# In the order of their numbers in the binary format.
KINDS: dict[str, StatisticKind] = {
    "Borders": "above",
    "Buckets": "class",
    "BinarizedTargetMeanValue": "mean",
    "FloatTargetMeanValue": "mean",
    "Counter": "frequency",
    "FeatureFreq": "frequency",
}
CUTOFF = "binclass_probability_threshold"  # in the description, from `set_probability_threshold`
EMPTY_SLOT = -1  # a key of all ones


class NumberColumn(NamedTuple):
    place: int  # among all columns
    name: str
    borders: Floats
    had_missing: bool
    missing_right: bool


class LabelColumn(NamedTuple):
    place: int
    name: str


class Parts(NamedTuple):
    """A combination. Columns are numbered among those of their own kind."""

    labelled: tuple[int, ...]
    cuts: tuple[tuple[int, float], ...]
    matches: tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Counts:
    parts: Parts
    kind: StatisticKind
    keys: Ints
    counts: Floats  # (keys, figures)
    denominator: float


class SavedStatistic(NamedTuple):
    counts: Counts
    target_class: int
    prior: float
    prior_weight: float
    shift: float
    scale: float
    borders: Floats


class SymmetricTree(NamedTuple):
    splits: Ints  # split numbers, the root's last
    weights: Floats
    values: Floats  # outputs vary fastest


class NestedTree(NamedTuple):
    left: Ints  # -1 at a leaf; the right child is the node after the left one
    splits: Ints
    weights: Floats
    values: Floats  # (nodes, outputs)


@dataclass(frozen=True, eq=False)
class Saved:
    """A split number counts through the numbers' borders, the one-hot hashes and the statistics' borders."""

    numbers: list[NumberColumn]
    labelled: list[LabelColumn]
    one_hot: list[tuple[int, int]]  # a column of labels, and a hash
    statistics: list[SavedStatistic]
    trees: Iterator[SymmetricTree | NestedTree]
    scale: float
    biases: Floats
    info: Fields
    labels: tuple[str, ...] = ()  # of all columns together
