"""A tree. It is built and edited as a graph, and kept as the immutable arrays that computation reads."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import repeat
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints, Mask, ratio
from sapwood.model.tree.conditions import Condition, condition_from
from sapwood.model.tree.errors import NodeError
from sapwood.model.tree.shape import Shape
from sapwood.model.tree.statistics import Statistics

if TYPE_CHECKING:
    from networkx import DiGraph

    from sapwood.model.tree.chains import TwoWay

Result = TypeVar("Result")
_LAST_BITS = 1e-15  # a relative difference this small is left over from rounding


@dataclass(frozen=True)
class Node:
    """One node of a tree. NaN and empty stand for "not known"."""

    id: int
    feature: int = -1
    threshold: float = math.nan  # values up to it go left
    categories: tuple[int, ...] | None = None  # the codes that go left
    missing_left: bool = False
    multiway: Condition | None = (
        None  # in place of those three, for more than two branches; without its feature
    )
    branches: tuple[str, ...] | None = None
    weight: float = 0.0  # N_t
    rows: float = math.nan  # distinct samples
    counts: tuple[float, ...] = ()
    values: tuple[float, ...] | None = None
    mean: tuple[float, ...] = ()
    impurity: float = math.nan  # the variance, beside a mean
    decrease: float = math.nan
    gain: float = math.nan
    cover: float = math.nan
    output: tuple[float, ...] = ()  # only where it does not follow from counts or mean
    name: str = ""  # shown while it is a leaf


COLUMNS: dict[str, Any] = {column.name: column.default for column in fields(Node)}
VECTORS = ("counts", "mean", "output")
NO_SPLIT = {
    name: COLUMNS[name]
    for name in (
        "feature",
        "threshold",
        "categories",
        "missing_left",
        "multiway",
        "branches",
        "decrease",
        "gain",
    )
}
_TYPES: dict[str, type] = dict.fromkeys(("categories", "multiway", "branches", "values", "name"), object)
_TYPES |= {"id": np.int64, "feature": np.int32, "missing_left": bool}


def make_column(name: str, values: Sequence[Any] | Array) -> Array:
    kind = _TYPES.get(name, float)
    if kind is object and not isinstance(values, np.ndarray):
        return np.fromiter(values, object, len(values))
    column: Array = np.asarray(values, kind)
    return column[:, None] if name in VECTORS and column.ndim == 1 else column


def nodes_from(columns: Mapping[str, Any]) -> list[Node]:
    """A record for each row of the columns given. Its other fields take their defaults."""
    fields_in_order: list[Iterable[Any]] = []
    for name, default in COLUMNS.items():
        if name not in columns:
            fields_in_order.append(repeat(default))
            continue
        values = make_column(name, columns[name]).tolist()
        fields_in_order.append(map(tuple, values) if name in VECTORS else values)
    return list(map(Node, *fields_in_order))


@dataclass(frozen=True, eq=False)
class Tree:
    """The columns of `Node`, in preorder. A node is addressed by position; its id survives edits."""

    statistics: Statistics
    shape: Shape
    id: Ints
    feature: Ints
    threshold: Floats
    categories: Array
    missing_left: Mask
    multiway: Array
    branches: Array
    weight: Floats
    rows: Floats
    counts: Floats
    values: Array
    mean: Floats
    impurity: Floats
    decrease: Floats
    gain: Floats
    cover: Floats
    output: Floats
    name: Array
    first_output: int = 0  # the first of the model's outputs that this tree adds to
    vote: float = 1.0  # its say in a weighted mean of importances or a weighted median
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        for column in self.columns().values():
            column.flags.writeable = False

    @classmethod
    def of(
        cls,
        statistics: Statistics,
        shape: Shape,
        given: Mapping[str, Any],
        first_output: int = 0,
        vote: float = 1.0,
    ) -> "Tree":
        """Build from the columns given; the others take their defaults and no memory."""
        columns: dict[str, Any] = {}
        for name, default in COLUMNS.items():
            if name in given:
                columns[name] = make_column(name, given[name])
            else:
                row = make_column(name, [default])
                columns[name] = np.broadcast_to(row, (len(shape), *row.shape[1:]))
        return cls(statistics, shape, **columns, first_output=first_output, vote=vote)

    @classmethod
    def of_leaf(cls, statistics: Statistics, leaf: Node) -> "Tree":
        columns = {name: [getattr(leaf, name)] for name in COLUMNS}
        return cls.of(statistics, Shape(np.array([0])), columns).totalled()

    @staticmethod
    def from_graph(graph: "DiGraph") -> "Tree":
        """Check that the graph is a tree, and total its splits."""
        from sapwood.model.tree.graph import tree_from

        return tree_from(graph)

    @property
    def graph(self) -> "DiGraph":
        """A new, complete graph of the ids: a `Node` on each under "node", and edges in branch order."""
        from sapwood.model.tree.graph import complete_graph

        return complete_graph(self)

    @property
    def two_way(self) -> "TwoWay":
        """The same routes with two branches at every split. It needs `has_conditions`."""
        from sapwood.model.tree.chains import two_way

        return two_way(self)

    def __len__(self) -> int:
        return len(self.shape)

    def columns(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in COLUMNS}

    def nodes(self, positions: Sequence[int] | None = None) -> list[Node]:
        """The records of these nodes, or of all."""
        wanted = slice(None) if positions is None else list(positions)
        return nodes_from({name: column[wanted] for name, column in self.columns().items()})

    def find(self, node_id: int) -> int | None:
        found = np.flatnonzero(self.id == node_id)
        return int(found[0]) if len(found) else None

    def branch(self, position: int) -> "Tree":
        run = slice(position, self.shape.end[position])
        columns: dict[str, Any] = {name: column[run] for name, column in self.columns().items()}
        return replace(self, shape=Shape(self.shape.depth[run] - self.shape.depth[position]), **columns)

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Keep a derived value for as long as this tree lives, so an edit recomputes one tree only."""
        if key not in self._memo:
            self._memo[key] = compute()
        result: Result = self._memo[key]
        return result

    @property
    def predictions(self) -> Floats:
        """(nodes, outputs): what each node gives as a leaf."""
        if self.output.shape[1]:
            return self.output
        return self.remember("predictions", lambda: self.statistics.predictions(self))

    def condition(self, position: int) -> Condition | None:
        """None for a leaf, and for a typed split that only names its feature."""
        return condition_from(
            self.feature.item(position),
            self.threshold.item(position),
            self.categories[position],
            self.missing_left.item(position),
            self.multiway[position],
        )

    def require(self, holds: Mask | np.bool_, problem: str) -> None:
        """Refuse the first node of which something does not hold."""
        if not holds.all():
            raise NodeError(self.id.item(holds.argmin()), problem)

    @property
    def has_conditions(self) -> bool:
        """Whether every split can route a row."""

        def check() -> bool:
            unset = self.shape.splits[np.isnan(self.threshold[self.shape.splits])]
            tests = zip(self.categories[unset], self.multiway[unset], strict=True)
            return all(codes is not None or multiway is not None for codes, multiway in tests)

        return self.remember("conditions", check)

    @property
    def has_names(self) -> bool:
        return self.remember("names", lambda: any(self.name.tolist()))

    def totalled(self) -> "Tree":
        """Recompute every split from its leaves, so that a tree cannot contradict itself."""
        rows = self.rows if np.isnan(self.rows).all() else self.shape.leaf_totals(self.rows)
        return self.statistics.totalled(replace(self, rows=rows))

    def leaf_means(self, values: Floats) -> Floats:
        """The leaves' values, with their weighted mean at each split."""
        means = values.copy()
        shares = ratio(self.weight, self.weight[self.shape.parent])[:, None]
        for nodes, starts, parents in self.shape.generations:
            # Averaging distances from the first child keeps the digits that a large offset would swallow.
            anchor = means[parents] = means[parents + 1]
            distances = means[nodes] - means[self.shape.parent[nodes]]
            mean = anchor + np.add.reduceat(distances * shares[nodes], starts)
            means[parents] = np.where(np.abs(mean) <= _LAST_BITS * np.abs(anchor), 0, mean)
        return means

    def spread_of_children(self) -> Floats:
        """Σ N_c (ȳ_c − ȳ_t)², which is N_t times the drop in variance, exact under any offset."""
        gaps = self.mean - self.mean[self.shape.parent]
        gaps[np.abs(gaps) <= _LAST_BITS * np.abs(self.mean)] = 0
        return self.shape.child_totals(self.weight * (gaps**2).mean(axis=1))
