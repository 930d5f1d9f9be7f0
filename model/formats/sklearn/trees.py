"""scikit-learn's `Tree`: the nodes of single trees, forests, bagging, AdaBoost and gradient boosting."""

from dataclasses import dataclass

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.assembly import binary_tree, set_bits
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import Fields
from sapwood.model.formats.containers.records import Record, view
from sapwood.model.tree.ensemble import CriterionName
from sapwood.model.tree.features import Feature
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree

TREES = {"DecisionTreeClassifier", "DecisionTreeRegressor", "ExtraTreeClassifier", "ExtraTreeRegressor"}

_CRITERIA: dict[str, CriterionName] = {
    "gini": "gini",
    "entropy": "entropy",
    "log_loss": "entropy",
    "squared_error": "variance",
    "mse": "variance",
    "friedman_mse": "variance",
    "absolute_error": "absolute_error",
    "mae": "absolute_error",
    "poisson": "poisson",
}
_HASHED_CATEGORIES = 2


@dataclass(frozen=True)
class FittedTree:
    estimator: Record
    nodes: Fields
    values: Floats  # (nodes, targets, classes)

    @classmethod
    def of(cls, source: object) -> "FittedTree":
        estimator = view(source)
        if estimator.library != "sklearn" or estimator.name not in TREES:
            raise SapwoodError(f"This ensemble is made of {estimator.name} models, which are not trees.")
        state = estimator.record("tree_")
        values = state.array("values", 3, "f")
        require(
            values.size and len(values) == len(state.sequence("nodes")), "a tree's arrays differ in length"
        )
        return cls(estimator, state.columns("nodes"), values.astype(float, copy=False))

    @property
    def criterion(self) -> CriterionName:
        name = self.estimator.value("criterion")
        if not isinstance(name, str) or name not in _CRITERIA:
            raise SapwoodError("This tree was grown with a custom criterion, which Sapwood cannot name.")
        return _CRITERIA[name]

    @property
    def classifies(self) -> bool:
        return self.estimator.name.endswith("Classifier")

    @property
    def routes_missing(self) -> bool:
        return "missing_go_to_left" in self.nodes

    @property
    def outputs(self) -> Floats:
        """Values, or class shares. Older versions store counts, and several targets are padded."""
        if not self.classifies:
            return self.values[:, :, 0]
        shares = ratio(self.values, self.values.sum(axis=2, keepdims=True))
        _, targets, widest = shares.shape
        if targets == 1:
            return shares[:, 0]
        sizes = self.estimator.integers("n_classes_", targets, below=widest + 1)
        return np.hstack([shares[:, target, :size] for target, size in enumerate(sizes)])

    def statistics(self, stated: bool = False) -> Statistics:
        """Counts or moments where the impurity follows from them, and otherwise the stored impurity."""
        if stated or "monotonic_cst" in self.estimator:
            return Statistics.STATED
        if self.classifies:
            return Statistics.COUNTS if self.values.shape[1] == 1 else Statistics.STATED
        return Statistics.MOMENTS if self.criterion == "variance" else Statistics.STATED

    def build(
        self,
        features: list[Feature],
        statistics: Statistics,
        outputs: Floats,
        subset: Ints | None = None,
        first_output: int = 0,
        vote: float = 1,
    ) -> Tree:
        """`subset` maps the tree's columns to the model's."""
        nodes = self.nodes
        left, right = nodes.integers("left_child"), nodes.integers("right_child")
        weight, impurity = nodes.floats("weighted_n_node_samples"), nodes.floats("impurity")
        feature = nodes.integers("feature")
        if subset is not None:
            require(max(0, feature.max()) < len(subset), "a tree splits on a column that it was not given")
            feature = subset[np.maximum(feature, 0)]
        columns: dict[str, object] = {
            "feature": feature,
            "threshold": nodes.floats("threshold"),
            "rows": nodes.floats("n_node_samples"),
        }
        if self.routes_missing:
            columns["missing_left"] = nodes.integers("missing_go_to_left")
        if "split_kind" in nodes and nodes.integers("split_kind").any():
            columns["categories"] = self._categories(features, feature, left)
        if statistics.has_counts:
            counts = outputs * weight[:, None]
            # Shares times the weight miss whole counts by the last bit.
            columns["counts"] = np.where(
                np.abs(counts - counts.round()) <= 1e-12 * counts, counts.round(), counts
            )
        elif statistics.has_means:
            columns |= {"weight": weight, "mean": outputs, "impurity": np.maximum(impurity, 0)}
        else:
            columns |= {"weight": weight, "impurity": impurity, "output": outputs}
        return binary_tree(statistics, left, right, columns, first_output, vote)

    def _categories(self, features: list[Feature], feature: Ints, left: Ints) -> list[tuple[int, ...] | None]:
        kinds, bitsets = self.nodes.integers("split_kind"), self.nodes.array("left_cat_bitset", 2, "u")
        categories: list[tuple[int, ...] | None] = [None] * len(left)
        for node in np.flatnonzero((kinds > 0) & (left >= 0)):
            require(
                0 <= feature[node] < len(features), "a split is on a feature that the model does not have"
            )
            labels = features[feature[node]].labels
            if labels is None:
                raise SapwoodError(
                    "Each tree of this ensemble codes categories in its own way, which Sapwood cannot "
                    "read. Encode them in a Pipeline before the ensemble."
                )
            words = bitsets[node].astype(np.uint32)
            hashed = kinds[node] == _HASHED_CATEGORIES
            codes = _hashed_left(words[0], len(labels)) if hashed else set_bits(words)
            categories[node] = tuple(code for code in codes if code < len(labels))
        return categories

    def disagrees_with(self, tree: Tree) -> bool:
        """Whether the stored variances, which the library's MDI uses, contradict the stored means."""
        if not tree.statistics.has_means:
            return False
        stored = tree.weight * self.nodes.floats("impurity")[tree.id]
        drops = (stored - tree.shape.child_totals(stored))[tree.shape.splits]
        true = tree.spread_of_children()[tree.shape.splits]
        return bool(np.abs(drops - true).sum() > 1e-6 * true.sum())


def _hashed_left(seed: np.uint32, count: int) -> list[int]:
    """Extra trees toss a coin for each category, by hashing its code."""
    mixed = np.arange(count, dtype=np.uint32) ^ seed
    mixed = (mixed ^ (mixed >> 16)) * np.uint32(0x7FEB352D)
    mixed = (mixed ^ (mixed >> 15)) * np.uint32(0x846CA68B)
    left: list[int] = np.flatnonzero((mixed ^ (mixed >> 16)) & 1).tolist()
    return left
