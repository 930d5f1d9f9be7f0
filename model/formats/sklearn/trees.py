"""scikit-learn's `Tree`: the nodes of single trees, forests, bagging, AdaBoost and gradient boosting."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, ratio
from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.assembly import binary_tree, set_bits
from sapwood.model.formats.containers.records import Record, as_array, scalar, view
from sapwood.model.tree.ensemble import Criterion
from sapwood.model.tree.features import Feature
from sapwood.model.tree.tree import Statistics, Tree

TREES = {"DecisionTreeClassifier", "DecisionTreeRegressor", "ExtraTreeClassifier", "ExtraTreeRegressor"}

_CRITERIA: dict[str, Criterion] = {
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
    nodes: Array
    values: Floats  # (nodes, targets, classes)

    @classmethod
    def of(cls, source: Any) -> "FittedTree":
        estimator = view(source)
        if estimator.name not in TREES:
            raise SapwoodError(f"This ensemble is made of {estimator.name} models, which are not trees.")
        state = view(estimator["tree_"])
        return cls(estimator, as_array(state["nodes"]), as_array(state["values"]))

    @property
    def criterion(self) -> Criterion:
        name = self.estimator["criterion"]
        if not isinstance(name, str) or name not in _CRITERIA:
            raise SapwoodError("This tree was grown with a custom criterion, which Sapwood cannot name.")
        return _CRITERIA[name]

    @property
    def classifies(self) -> bool:
        return self.estimator.name.endswith("Classifier")

    @property
    def routes_missing(self) -> bool:
        return self.has("missing_go_to_left")

    def has(self, field: str) -> bool:
        return field in (self.nodes.dtype.names or ())

    @property
    def outputs(self) -> Floats:
        """Values, or class shares. Older versions store counts, and several targets are padded."""
        if not self.classifies:
            return self.values[:, :, 0]
        shares = ratio(self.values, self.values.sum(axis=2, keepdims=True))
        sizes = self.estimator["n_classes_"]
        sizes = [scalar(sizes)] if shares.shape[1] == 1 else list(map(scalar, sizes))
        return np.hstack([shares[:, target, :size] for target, size in enumerate(sizes)])

    def statistics(self, stated: bool = False) -> Statistics:
        """Counts or moments where the impurity follows from them, and otherwise the stored impurity."""
        if stated or "monotonic_cst" in self.estimator:
            return Statistics.STATED
        if self.classifies:
            return Statistics.COUNTS if self.values.shape[1] == 1 else Statistics.STATED
        return Statistics.MOMENTS if self.criterion == "variance" else Statistics.STATED

    def snapshot(
        self,
        features: list[Feature],
        statistics: Statistics,
        outputs: Floats,
        output: Floats | None = None,
        subset: Ints | None = None,
        first_output: int = 0,
        vote: float = 1,
    ) -> Tree:
        """`output` replaces the tree's `outputs` in predictions; `subset` maps its columns to the model's."""
        nodes = self.nodes
        weight = nodes["weighted_n_node_samples"]
        feature = nodes["feature"] if subset is None else subset[np.maximum(nodes["feature"], 0)]
        columns = {"feature": feature, "threshold": nodes["threshold"], "rows": nodes["n_node_samples"]}
        if self.routes_missing:
            columns["missing_left"] = nodes["missing_go_to_left"]
        if self.has("split_kind") and (nodes["split_kind"] > 0).any():
            columns["categories"] = self._categories(features, feature)
        if statistics is Statistics.COUNTS:
            counts = outputs * weight[:, None]
            # Shares times the weight miss whole counts by the last bit.
            columns["counts"] = np.where(
                np.abs(counts - counts.round()) <= 1e-12 * counts, counts.round(), counts
            )
        elif statistics is Statistics.MOMENTS:
            columns |= {"weight": weight, "mean": outputs, "impurity": np.maximum(nodes["impurity"], 0)}
        else:
            columns |= {"weight": weight, "impurity": nodes["impurity"], "output": outputs}
        if output is not None:
            columns["output"] = output
        return binary_tree(statistics, nodes["left_child"], nodes["right_child"], columns, first_output, vote)

    def _categories(self, features: list[Feature], feature: Ints) -> Any:
        nodes = self.nodes
        categories: list[tuple[int, ...] | None] = [None] * len(nodes)
        for node in np.flatnonzero((nodes["split_kind"] > 0) & (nodes["left_child"] >= 0)):
            labels = features[feature[node]].labels
            if labels is None:
                raise SapwoodError(
                    "Each tree of this ensemble codes categories in its own way, which Sapwood cannot "
                    "read. Encode them in a Pipeline before the ensemble."
                )
            words = nodes["left_cat_bitset"][node]
            hashed = nodes["split_kind"][node] == _HASHED_CATEGORIES
            codes = _hashed_left(words[0], len(labels)) if hashed else set_bits(words)
            categories[node] = tuple(code for code in codes if code < len(labels))
        return categories

    def disagrees_with(self, tree: Tree) -> bool:
        """Whether the stored variances, which the library's MDI uses, contradict the stored means."""
        if tree.statistics is not Statistics.MOMENTS:
            return False
        stored = tree.weight * self.nodes["impurity"][tree.id]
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
