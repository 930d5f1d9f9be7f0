"""One tree of LightGBM's model text."""

from collections.abc import Sequence

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, Mask
from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.assembly import binary_tree, set_bits, with_mean_outputs
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_integer
from sapwood.model.formats.lightgbm.blocks import Block
from sapwood.model.tree.features import Feature
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree

ZERO = float(np.float32(1e-35))  # LightGBM reads anything this small as 0
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_NAN_IS_ZERO, _ZERO_IS_MISSING, _NAN_IS_MISSING = 0, 1, 2


class SavedTree:
    """Its splits come first, and then its leaves."""

    def __init__(self, block: Block, feature_count: int) -> None:
        if block.text("is_linear", "0") != "0":
            raise SapwoodError(
                "This model has linear leaves, which Sapwood cannot show. Train it without linear_tree."
            )
        self._block = block
        self._output = block.numbers("leaf_value")
        require(len(self._output), "a tree has no leaves")
        self._splits = len(self._output) - 1
        self._decision = block.whole_numbers("decision_type", self._splits)
        self.feature = block.whole_numbers("split_feature", self._splits, below=feature_count)
        self.is_categorical: Mask = self._decision & _CATEGORICAL > 0
        self.zero_is_missing: Mask = self._decision >> 2 == _ZERO_IS_MISSING
        self.had_missing: Mask = self._decision >> 2 == _NAN_IS_MISSING

    def build(self, features: Sequence[Feature], first_output: int) -> Tree:
        threshold = self._block.numbers("threshold", self._splits)
        nan_is_zero = self._decision >> 2 == _NAN_IS_ZERO
        missing_left = np.where(nan_is_zero, threshold >= 0, self._decision & _DEFAULT_LEFT > 0)
        # Move a cut that falls among the values read as 0 to the edge of that band.
        edge = np.where(threshold < 0, np.nextafter(-ZERO, -1), ZERO)
        counts = self._on_all("count")
        columns = {
            "feature": self._on_splits(self.feature),
            "threshold": self._on_splits(np.where(np.abs(threshold) <= ZERO, edge, threshold)),
            "categories": self._categories(features, threshold),
            "missing_left": self._on_splits(missing_left & ~self.is_categorical),
            "weight": counts,
            "rows": counts,
            "gain": self._on_splits(self._block.numbers("split_gain")),
            "output": np.append(np.zeros(self._splits), self._output),
        }
        if "leaf_weight" in self._block:  # from 2.3
            columns["cover"] = self._on_all("weight")
        left, right = self._children("left_child"), self._children("right_child")
        return with_mean_outputs(binary_tree(Statistics.GAINS, left, right, columns, first_output))

    def _children(self, name: str) -> Ints:
        child = self._block.whole_numbers(name, self._splits)
        return np.append(np.where(child < 0, self._splits - child - 1, child), np.full(len(self._output), -1))

    def _on_splits(self, values: Array) -> Array:
        return np.append(values, np.zeros(len(self._output), values.dtype))

    def _on_all(self, name: str) -> Floats:
        figures = np.append(self._block.numbers(f"internal_{name}"), self._block.numbers(f"leaf_{name}"))
        return figures if len(figures) or self._splits else np.zeros(1)

    def _categories(self, features: Sequence[Feature], threshold: Floats) -> list[tuple[int, ...] | None]:
        categories: list[tuple[int, ...] | None] = [None] * (self._splits + len(self._output))
        if not self.is_categorical.any():
            return categories
        words = self._block.whole_numbers("cat_threshold", below=2**32)
        bounds = self._block.whole_numbers("cat_boundaries", below=len(words) + 1)
        for node in np.flatnonzero(self.is_categorical):
            run = as_integer(threshold[node], "the number of a set of categories")
            require(0 <= run < len(bounds) - 1, "a split names a set of categories that does not exist")
            codes = set_bits(words[bounds[run] : bounds[run + 1]])
            labels = features[self.feature[node]].labels
            categories[node] = tuple(code for code in codes if labels is None or code < len(labels))
        return categories
