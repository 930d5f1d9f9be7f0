"""What a tree's nodes know about the samples in them, and all that follows from it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from statistics import mean as mean_of
from statistics import pvariance
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.common.errors import SapwoodError

if TYPE_CHECKING:
    from sapwood.model.tree.ensemble import CriterionName, Ensemble
    from sapwood.model.tree.tree import Node, Tree

Figures = dict[str, Any]  # some fields of a `Node`


class Statistics:
    """One kind of node figures. There is one object of each kind, and this class holds them."""

    COUNTS: ClassVar["Statistics"]
    MOMENTS: ClassVar["Statistics"]
    STATED: ClassVar["Statistics"]
    GAINS: ClassVar["Statistics"]

    name: str
    description: str
    default_criterion: "CriterionName" = "gini"
    has_counts = False
    has_means = False
    has_gains = False
    is_stated = False

    @staticmethod
    def named(name: str) -> "Statistics":
        for kind in (Statistics.COUNTS, Statistics.MOMENTS, Statistics.STATED, Statistics.GAINS):
            if kind.name == name:
                return kind
        raise SapwoodError(f"There are no node statistics named “{name}”.")

    @staticmethod
    def of_rows(classes: Sequence[str]) -> "Statistics":
        """The kind that counting rows gives, for a model with these classes or none."""
        return Statistics.COUNTS if classes else Statistics.MOMENTS

    def __repr__(self) -> str:
        return f"Statistics.{self.name.upper()}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Statistics.named, (self.name,)  # a copy of a tree shares the one object

    def totalled(self, tree: "Tree") -> "Tree":
        """With the figures of every split recomputed from the leaves."""
        return replace(tree, weight=tree.shape.leaf_totals(tree.weight))

    def predictions(self, tree: "Tree") -> Floats:
        """(nodes, outputs), for a tree that stores no outputs."""
        return tree.output

    def decreases(self, tree: "Tree") -> Floats:
        """Each split's impurity decrease where the figures give it directly, and NaN elsewhere."""
        return tree.decrease

    def samples(self, tree: "Tree", class_index: int) -> Floats:
        """At each node, the samples that can be moved together."""
        return tree.weight

    def new_split(self) -> Figures:
        """What changes in a leaf's figures when it is split."""
        return {}

    def empty_leaf(self, classes: int, parent: "Node | None" = None) -> Figures:
        return {"weight": 0.0, "impurity": math.nan}

    def halves(self, leaf: "Node") -> tuple[Figures, Figures]:
        """Share a leaf's samples between two children, so that nothing above them changes."""
        first = _first_half(leaf.weight)
        return {"weight": first}, {"weight": leaf.weight - first}

    def check(self, tree: "Tree", ensemble: "Ensemble") -> None:
        """Refuse figures that this kind cannot have."""
        raise NotImplementedError


class _Counts(Statistics):
    name = "counts"
    description = "class counts"
    has_counts = True

    def totalled(self, tree: "Tree") -> "Tree":
        counts = tree.shape.leaf_totals(tree.counts)
        return replace(tree, counts=counts, weight=counts.sum(axis=1))

    def predictions(self, tree: "Tree") -> Floats:
        return _inherited(tree, ratio(tree.counts, tree.weight[:, None]))

    def samples(self, tree: "Tree", class_index: int) -> Floats:
        return tree.counts[:, class_index]

    def empty_leaf(self, classes: int, parent: "Node | None" = None) -> Figures:
        return {"counts": (0.0,) * classes}

    def halves(self, leaf: "Node") -> tuple[Figures, Figures]:
        first = tuple(_first_half(count) for count in leaf.counts)
        second = tuple(count - taken for count, taken in zip(leaf.counts, first, strict=True))
        return {"counts": first}, {"counts": second}

    def check(self, tree: "Tree", ensemble: "Ensemble") -> None:
        if tree.counts.shape[1] != len(ensemble.classes):
            raise SapwoodError("Its counts do not match the model's classes.")


class _Moments(Statistics):
    """Weight, mean and variance, or the target values that they come from."""

    name = "moments"
    description = "numeric targets"
    default_criterion = "variance"
    has_means = True

    def totalled(self, tree: "Tree") -> "Tree":
        tree = super().totalled(tree)
        tree = replace(tree, mean=tree.leaf_means(tree.mean))
        is_split = tree.shape.is_split
        within = np.where(is_split, 0, tree.weight * tree.impurity)
        pooled = ratio(tree.shape.branch_totals(within + tree.spread_of_children()), tree.weight)
        return replace(tree, impurity=np.where(is_split, pooled, tree.impurity))

    def predictions(self, tree: "Tree") -> Floats:
        return _inherited(tree, tree.mean.copy())

    def decreases(self, tree: "Tree") -> Floats:
        return ratio(tree.spread_of_children(), tree.weight)

    def new_split(self) -> Figures:
        return {"values": None}

    def empty_leaf(self, classes: int, parent: "Node | None" = None) -> Figures:
        return moments_of(())

    def halves(self, leaf: "Node") -> tuple[Figures, Figures]:
        if leaf.values is None:
            return super().halves(leaf)
        values = sorted(leaf.values)
        cut = math.ceil(len(values) / 2)
        return moments_of(values[:cut]), moments_of(values[cut:])

    def check(self, tree: "Tree", ensemble: "Ensemble") -> None:
        tree.require(np.isfinite(tree.impurity), "has a variance that is not a finite number")


class _Stated(Statistics):
    """An impurity or a decrease, taken as given."""

    name = "stated"
    description = "stated figures"
    is_stated = True

    def new_split(self) -> Figures:
        return {"decrease": 0.0}

    def empty_leaf(self, classes: int, parent: "Node | None" = None) -> Figures:
        if parent is not None and math.isnan(parent.decrease):
            return {"weight": 0.0, "impurity": 0.0}  # the parent's decrease needs every child's impurity
        return super().empty_leaf(classes)

    def check(self, tree: "Tree", ensemble: "Ensemble") -> None:
        below = tree.shape.child_totals(tree.weight * tree.impurity)
        derived = np.isfinite(tree.impurity) & np.isfinite(below)
        stated = np.isfinite(tree.decrease)
        tree.require(
            ~tree.shape.is_split | stated | derived,
            "needs a “decrease”, or an “impurity” on it and on each child",
        )
        if not ensemble.typed:
            return
        tree.require(~(tree.impurity < 0), "cannot have a negative impurity")
        if ensemble.criterion == "gini":
            tree.require(
                ~(np.fmax(tree.impurity, tree.decrease) > 1),
                "cannot have a Gini figure above 1. For entropy, switch the criterion",
            )
        tree.require(~(tree.decrease > tree.impurity), "cannot lose more impurity than it has")
        rises = below > tree.weight * tree.impurity * (1 + 1e-9)
        tree.require(stated | ~rises, "cannot be purer than the weighted mean of its children")


class _Gains(Statistics):
    """A booster's own figures."""

    name = "gains"
    description = "a booster's gains"
    default_criterion = "gain"
    has_gains = True

    def check(self, tree: "Tree", ensemble: "Ensemble") -> None:
        tree.require(~tree.shape.is_split | np.isfinite(tree.gain), "needs a “gain”")
        tree.require(np.full(len(tree), tree.output.shape[1] > 0), "needs an “output”")


Statistics.COUNTS = _Counts()
Statistics.MOMENTS = _Moments()
Statistics.STATED = _Stated()
Statistics.GAINS = _Gains()


def moments_of(values: Sequence[float]) -> Figures:
    """The fields of a leaf that holds these target values."""
    # In decimals, as they were typed, so that 0.1, 0.2 and −0.3 have a mean of exactly 0.
    exact = [Decimal(repr(float(value))) for value in values] or [Decimal(0)]
    return {
        "values": tuple(values),
        "weight": float(len(values)),
        "mean": (float(mean_of(exact)),),
        "impurity": float(pvariance(exact)),
    }


def _first_half(amount: float) -> float:
    """Whole samples stay whole."""
    return float(math.ceil(amount / 2)) if amount.is_integer() else amount / 2


def _inherited(tree: "Tree", values: Floats) -> Floats:
    """A node that no sample reached predicts what its parent does."""
    for node in np.flatnonzero(tree.weight[1:] == 0) + 1:
        values[node] = values[tree.shape.parent[node]]
    return values
