"""What a split shares out among its branches: one class's count, the samples, or the target values."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from typing import Generic, TypeVar

from sapwood.model.common.numerals import amount
from sapwood.model.tree.edits.structure import values_below
from sapwood.model.tree.statistics import Figures, moments_of
from sapwood.model.tree.tree import Node, Tree

Amount = TypeVar("Amount")
Values = tuple[float, ...]


class Quantity(ABC, Generic[Amount]):
    nothing: Amount

    @abstractmethod
    def at(self, tree: Tree, node: int) -> Amount: ...

    @abstractmethod
    def figures(self, leaf: Node, value: Amount) -> Figures:
        """The fields that change when the leaf holds this much."""

    @abstractmethod
    def plus(self, first: Amount, second: Amount) -> Amount: ...

    @abstractmethod
    def without(self, whole: Amount, part: Amount) -> Amount:
        """As much of the whole as the part does not take."""

    @abstractmethod
    def words(self, value: Amount) -> str: ...


class _Number(Quantity[float]):
    nothing = 0.0

    def plus(self, first: float, second: float) -> float:
        return float(Decimal(repr(first)) + Decimal(repr(second)))  # so that 0.3 less 0.1 is 0.2

    def without(self, whole: float, part: float) -> float:
        return 0.0 if math.isclose(whole, part, rel_tol=1e-14) else max(0.0, self.plus(whole, -part))

    def words(self, value: float) -> str:
        return amount(value)


@dataclass(frozen=True)
class Count(_Number):
    class_index: int

    def at(self, tree: Tree, node: int) -> float:
        return float(tree.counts[node, self.class_index])

    def figures(self, leaf: Node, value: float) -> Figures:
        counts = list(leaf.counts)
        counts[self.class_index] = value
        return {"counts": tuple(counts)}


@dataclass(frozen=True)
class Samples(_Number):
    def at(self, tree: Tree, node: int) -> float:
        return float(tree.weight[node])

    def figures(self, leaf: Node, value: float) -> Figures:
        return {"weight": value, "values": None}


@dataclass(frozen=True)
class TargetValues(Quantity[Values]):
    nothing = ()

    def at(self, tree: Tree, node: int) -> Values:
        return values_below(tree, node) or ()

    def figures(self, leaf: Node, value: Values) -> Figures:
        return moments_of(value)

    def plus(self, first: Values, second: Values) -> Values:
        return first + second

    def without(self, whole: Values, part: Values) -> Values:
        return tuple(sorted((Counter(whole) - Counter(part)).elements()))

    def words(self, value: Values) -> str:
        shown = ", ".join(map(amount, value[:8]))
        return f"{{{shown}, …}}" if len(value) > 8 else f"{{{shown}}}"
