"""Importance as a sum over splits, kept split by split so that every bar can be traced."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sapwood.model.analyses.importance.methods import MDI, METHODS, why_not_method
from sapwood.model.analyses.importance.one_hot import first_parts, one_hot_bars
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.arrays import Floats, Ints, Mask, ratio
from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

CONVENTIONS = ("library", "textbook")


@dataclass(frozen=True)
class Options:
    convention: str = "library"
    output: int | None = None  # one class of a multiclass model, or all
    merge_one_hot: bool = False

    def check(self, ensemble: Ensemble) -> None:
        if self.convention not in CONVENTIONS:
            raise SapwoodError(f"There is no convention “{self.convention}”. Use library or textbook.")
        if self.output is not None and self.output not in range(ensemble.outputs):
            raise SapwoodError(f"The model's outputs are numbered 0 to {ensemble.outputs - 1}.")


class Splits(NamedTuple):
    """Splits from all trees, each with what it adds to its bar."""

    tree: Ints
    node: Ints
    value: Floats


def split_scores(ensemble: Ensemble, tree: Tree, method: str) -> Floats:
    """What each node counts for in its own tree. Leaves count for nothing."""

    def compute() -> Floats:
        node_scores = METHODS[method].node_scores
        assert node_scores
        scores = node_scores(ensemble, tree)
        if ensemble.origin and ensemble.origin.library == "LightGBM":
            scores = np.where(tree.gain > 0, scores, 0)  # it counts only splits that gained
        return np.where(tree.shape.is_split, scores, 0.0)

    return tree.remember(("scores", method, ensemble.criterion), compute)


def has_conventions(ensemble: Ensemble) -> bool:
    """Whether the library's MDI differs from the textbook's."""
    return bool(ensemble.origin and ensemble.origin.normalises_trees)


def has_class_trees(ensemble: Ensemble) -> bool:
    return any(tree.first_output for tree in ensemble.trees)


def attribute(ensemble: Ensemble, method: str, options: Options = Options()) -> "Attribution":
    refuse_if(why_not_method(ensemble, method))
    options.check(ensemble)
    if options.output is not None and not has_class_trees(ensemble):
        raise SapwoodError("Every tree of this model serves all classes, so its splits have no class.")
    scores = [split_scores(ensemble, tree, method) for tree in ensemble.trees]
    return Attribution(ensemble, method, options, scores, bars_of(ensemble, options))


def bars_of(ensemble: Ensemble, options: Options) -> tuple[tuple[str, ...], Ints]:
    """The names of the bars, and each feature's bar. For a combination that is the first of several."""
    if options.merge_one_hot:
        return one_hot_bars(ensemble)
    return tuple(feature.name for feature in ensemble.column_features), first_parts(ensemble)


@dataclass(frozen=True, eq=False)
class Attribution:
    """A split adds its score × its tree's factor ÷ its bar's divisor."""

    ensemble: Ensemble
    method: str
    options: Options
    scores: Sequence[Floats]
    bars: tuple[tuple[str, ...], Ints]
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.bars[0]

    @property
    def bar_of_feature(self) -> Ints:
        return self.bars[1]

    @cached_property
    def _splits(self) -> tuple[Splits, Ints]:
        """Every split with its unscaled score, and the bar that it belongs to."""
        trees = self.ensemble.trees
        nodes = [tree.shape.splits for tree in trees]
        owners = np.repeat(np.arange(len(trees)), [len(splits) for splits in nodes])
        scores = np.concatenate([scores[splits] for scores, splits in zip(self.scores, nodes, strict=True)])
        features = np.concatenate([tree.feature[splits] for tree, splits in zip(trees, nodes, strict=True)])
        keep = self.included[owners]
        splits = Splits(owners[keep], np.concatenate(nodes)[keep], scores[keep])
        if self.ensemble.has_derived:
            return self._shared_out(splits, features[keep])
        return splits, self.bar_of_feature[features[keep]]

    def bars_of_feature(self, feature: int) -> dict[int, float]:
        """Each bar's share in a split on the feature. The parts of a combination share equally."""
        parts = self.ensemble.parts_of(feature)
        counts = Counter(self.bar_of_feature.item(part) for part in parts)
        return {bar: count / len(parts) for bar, count in counts.items()}

    def features_of_bar(self, bar: int) -> Mask:
        if not self.ensemble.has_derived:
            return np.asarray(self.bar_of_feature == bar)
        return np.array([bar in shares for shares in self._shares], bool)

    @cached_property
    def _shares(self) -> list[dict[int, float]]:
        return list(map(self.bars_of_feature, range(len(self.ensemble.features))))

    def _shared_out(self, splits: Splits, features: Ints) -> tuple[Splits, Ints]:
        """With each split once for each of its bars."""
        sizes = np.array(list(map(len, self._shares)))
        bars = np.array([bar for own in self._shares for bar in own])
        shares = np.array([share for own in self._shares for share in own.values()])
        split = np.repeat(np.arange(len(features)), sizes[features])
        entry = np.arange(len(split)) + (np.cumsum(sizes)[features] - np.cumsum(sizes[features]))[split]
        return Splits(splits.tree[split], splits.node[split], splits.value[split] * shares[entry]), bars[
            entry
        ]

    @cached_property
    def included(self) -> Mask:
        return np.array([self.options.output in (None, tree.first_output) for tree in self.ensemble.trees])

    @cached_property
    def tree_totals(self) -> Floats:
        return np.array([scores.sum() for scores in self.scores])

    @property
    def _is_mdi(self) -> bool:
        return self.method == MDI.key

    @property
    def normalises_trees(self) -> bool:
        return self._is_mdi and self.options.convention == "library" and has_conventions(self.ensemble)

    @property
    def averages_trees(self) -> bool:
        return METHODS[self.method].averages_trees

    @cached_property
    def tree_weights(self) -> Floats:
        """Each tree's part in the mean over trees, or 1 for a method that sums."""
        if not self.averages_trees:
            return self.included.astype(float)
        votes = self.included.astype(float)
        if self.normalises_trees:
            votes *= [tree.vote * (len(tree) > 1) for tree in self.ensemble.trees]
        return ratio(votes, votes.sum())

    @cached_property
    def tree_factors(self) -> Floats:
        return ratio(self.tree_weights, self.tree_totals) if self.normalises_trees else self.tree_weights

    @cached_property
    def split_counts(self) -> Ints:
        return np.bincount(self._splits[1], minlength=len(self.names))

    @cached_property
    def _values(self) -> Floats:
        splits, bars = self._splits
        values: Floats = splits.value * self.tree_factors[splits.tree]
        if METHODS[self.method].averaged:
            return values / self.split_counts[bars]
        if total := METHODS[self.method].total:
            return ratio(total * values, values.sum())
        return values

    @cached_property
    def importance(self) -> Importance:
        values = np.bincount(self._splits[1], self._values, len(self.names)).astype(float)
        return Importance(
            self.method,
            self.names,
            values,
            self._label(),
            (*self.notes, *self._provenance(), *self.ensemble.notices),
            attribution=self,
        )

    @cached_property
    def by_column(self) -> "Attribution":
        """With one-hot columns merged."""
        bars = one_hot_bars(self.ensemble)
        if len(bars[0]) == len(self.names):
            return self
        return replace(self, options=replace(self.options, merge_one_hot=True), bars=bars)

    def splits_of(self, bar: int) -> Splits:
        """The bar's splits, strongest first."""
        splits, bars = self._splits
        chosen = np.flatnonzero(bars == bar)
        chosen = chosen[np.argsort(-self._values[chosen], kind="stable")]
        return Splits(splits.tree[chosen], splits.node[chosen], self._values[chosen])

    def by_tree(self, bar: int) -> Floats:
        """The bar's unscaled sum in each tree."""
        splits, bars = self._splits
        chosen = bars == bar
        return np.bincount(splits.tree[chosen], splits.value[chosen], len(self.scores)).astype(float)

    def tree_shares(self, bar: int) -> Floats:
        return ratio(self.by_tree(bar), self.tree_totals)

    def spread(self, bar: int) -> tuple[float, float] | None:
        """The 10th and 90th percentile of the bar's share within single trees."""
        counted = self.included & (self.tree_totals > 0)
        method = METHODS[self.method]
        if counted.sum() < 2 or method.signed or method.averaged:
            return None
        low, high = np.quantile(self.tree_shares(bar)[counted], [0.1, 0.9])
        return float(low), float(high)

    def _label(self) -> str:
        details = [criterion_named(self.ensemble.criterion).impurity_title] if self._is_mdi else []
        if self.options.output is not None:
            details.append(f"class {self.ensemble.output_names[self.options.output]}")
        return METHODS[self.method].name + (f" ({', '.join(details)})" if details else "")

    def _provenance(self) -> tuple[str, ...]:
        if METHODS[self.method].needs_rows:
            return ()
        origin, notes = self.ensemble.origin, []
        if self.normalises_trees:
            notes.append("Library convention: each tree is scaled to 1, then averaged.")
        elif self._is_mdi and len(self.scores) > 1:
            notes.append("Textbook convention: the trees' raw values are averaged.")
        if origin is None or origin.library == "Sapwood":
            return tuple(notes)
        as_library = self.normalises_trees or not self._is_mdi or not has_conventions(self.ensemble)
        whole = self.options.output is None and not self.options.merge_one_hot
        if origin.recounted_from:
            notes.append(f"Re-split trees take their counts from the rows of {origin.recounted_from}.")
        elif origin.edited:
            notes.append("Edited since it was fitted.")
        elif self.method in origin.calls and as_library and whole:
            notes.append(f"Same as {origin.library}'s {origin.calls[self.method]}.")
        return (*notes, *(origin.notes if self._is_mdi or self.ensemble.boosted else ()))
