"""From a document's node records to a tree, with errors that name the node."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NoReturn

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import amount
from sapwood.model.formats.document.records import NodeRecord, TreeRecord
from sapwood.model.tree.conditions import Categories, Condition, Threshold
from sapwood.model.tree.errors import NodeError
from sapwood.model.tree.features import Feature
from sapwood.model.tree.graph import new_graph, preorder
from sapwood.model.tree.shape import Shape, walk
from sapwood.model.tree.statistics import Statistics, moments_of
from sapwood.model.tree.tree import Tree, nodes_from

_MOST_TYPED_NODES = 5000  # a larger tree came from a program, and would open five times slower as a graph
_FOREIGN = {
    Statistics.COUNTS: ("values", "mean", "variance", "impurity", "decrease", "gain"),
    Statistics.MOMENTS: ("counts", "impurity", "decrease", "gain"),
    Statistics.STATED: ("counts", "values", "mean", "variance", "gain"),
    Statistics.GAINS: ("counts", "values", "mean", "variance", "impurity", "decrease"),
}


def _refuse(node: NodeRecord, problem: str) -> NoReturn:
    raise NodeError(node.id, problem)


def _refuse_any(nodes: Iterable[NodeRecord], problem: str) -> None:
    for node in nodes:
        _refuse(node, problem)


def _numbers(nodes: list[NodeRecord], name: str) -> Floats:
    return np.array(list(map(attrgetter(name), nodes)), float)


def _matrix(nodes: list[NodeRecord], rows: list[Any], name: str, width: int = 0) -> Floats:
    width = width or next((len(row) for row in rows if row is not None), 0)
    limits.require_within(len(rows) * width, limits.NODE_FIGURES, "figures")
    for node, row in zip(nodes, rows, strict=True):
        if row is not None and len(row) != width:
            _refuse(node, f"has {len(row)} numbers in “{name}”, where {width} are needed")
    blank = (np.nan,) * width
    return np.array([row or blank for row in rows], float).reshape(len(rows), width)


class TreeBuilder:
    """Builds a document's trees in turn, collecting the features that they name."""

    def __init__(
        self, features: list[Feature], classes: int, statistics: Statistics | None, as_graphs: bool
    ) -> None:
        self.features = features
        self.classes = classes
        self._statistics = statistics
        self._as_graphs = as_graphs
        self._positions = {feature.name: position for position, feature in enumerate(features)}

    def build(self, record: TreeRecord) -> Tree:
        _check_ids(record.nodes)
        self._statistics = self._statistics or _statistics_of(record.nodes)
        as_graph = self._as_graphs and len(record.nodes) <= _MOST_TYPED_NODES
        build = self._through_graph if as_graph else self._through_arrays
        nodes, tree = build(record, self._statistics)
        _compare(nodes, _numbers(nodes, "samples")[:, None], tree.weight[:, None], "samples")
        written = [position for position in tree.shape.splits.tolist() if nodes[position].counts]
        if written:
            splits = [nodes[position] for position in written]
            _compare(splits, _numbers(splits, "counts"), tree.counts[written], "counts")
        return tree

    def _through_graph(self, record: TreeRecord, statistics: Statistics) -> tuple[list[NodeRecord], Tree]:
        """The records in preorder, and their tree."""
        by_id = {node.id: node for node in record.nodes}
        graph = new_graph(statistics, record.slot, record.vote)
        graph.add_nodes_from(by_id)
        for node in record.nodes:
            for child in node.children:
                if graph.has_edge(node.id, child):
                    _refuse(by_id[child], f"is reached twice from node {node.id}")
                graph.add_edge(node.id, child)
        nodes = [by_id[node_id] for node_id in preorder(graph, record.nodes[0].id)]
        for each in nodes_from(self._columns(nodes, statistics)):
            graph.nodes[each.id]["node"] = each
        return nodes, Tree.from_graph(graph)

    def _through_arrays(self, record: TreeRecord, statistics: Statistics) -> tuple[list[NodeRecord], Tree]:
        nodes, shape = _in_preorder(record.nodes)
        columns = self._columns(nodes, statistics)
        return nodes, Tree.of(statistics, shape, columns, record.slot, record.vote).totalled()

    def _columns(self, nodes: list[NodeRecord], statistics: Statistics) -> dict[str, Any]:
        for name in _FOREIGN[statistics]:
            if any(value is not None for value in map(attrgetter(name), nodes)):
                _refuse_any(
                    (node for node in nodes if getattr(node, name) is not None),
                    f"has “{name}”, which cannot stand beside the document's other figures. "
                    "Give all leaves “counts”, or “values”, or state the figures throughout",
                )
        return self._splits(nodes) | self._figures(nodes, statistics)

    def _splits(self, nodes: list[NodeRecord]) -> dict[str, Any]:
        features = [self._feature_of(node) for node in nodes]
        return {
            "id": [node.id for node in nodes],
            "feature": features,
            "threshold": _numbers(nodes, "threshold"),
            "categories": [
                None if node.categories is None else _codes(node, node.categories, self.features[feature])
                for node, feature in zip(nodes, features, strict=True)
            ],
            "missing_left": [node.missing in ("left", 0) for node in nodes],
            "multiway": [
                _multiway(node, self.features[feature]) if _has_many(node) else None
                for node, feature in zip(nodes, features, strict=True)
            ],
            "branches": [node.branches for node in nodes],
        }

    def _feature_of(self, node: NodeRecord) -> int:
        count = len(node.children)
        name = (node.feature or "").strip()
        tests = (node.threshold, node.categories, node.cuts, node.groups)
        conditions = len(tests) - tests.count(None)
        if not count:
            if name or conditions or node.branches or node.decrease:
                _refuse(node, "describes a split but has no “children”")
            return -1
        if count == 1:
            _refuse(node, "has one child. A split needs two or more")
        if not name:
            _refuse(node, "has children but no “feature”")
        if node.branches is not None and len(node.branches) != count:
            _refuse(node, f"has {count} children but {len(node.branches)} “branches”")
        if isinstance(node.missing, int) and node.missing >= count:
            _refuse(node, f"has no child {node.missing} for “missing” values. Children count from 0")
        if _has_many(node):
            if conditions > 1 or count < 3:
                _refuse(node, "may have one condition, and with “cuts” or “groups” three or more children")
        elif conditions and (conditions > 1 or count > 2):
            _refuse(node, "may have one condition, a “threshold” or “categories”, and then two children")
        if node.feature in self._positions:
            return self._positions[node.feature]
        if name not in self._positions:
            self._positions[name] = len(self.features)
            self.features.append(Feature(name))
        return self._positions[name]

    def _figures(self, nodes: list[NodeRecord], statistics: Statistics) -> dict[str, Any]:
        leaves = [node for node in nodes if not node.children]
        columns: dict[str, Any] = {"rows": _numbers(nodes, "rows"), "name": [node.name for node in nodes]}
        if any(node.output for node in nodes):
            _refuse_any((node for node in nodes if not node.output), "needs an “output”, as others have one")
            columns["output"] = _matrix(nodes, [node.output for node in nodes], "output")
        if statistics.has_counts:
            _refuse_any((node for node in leaves if not node.counts), "is a leaf and needs “counts”")
            columns["counts"] = _matrix(nodes, [node.counts for node in nodes], "counts", self.classes)
            self.classes = columns["counts"].shape[1]
            return columns
        if statistics.has_means:
            return columns | _moments(nodes)
        _refuse_any(
            (node for node in leaves if node.samples is None),
            "is a leaf and needs “counts”, “values” or “samples”",
        )
        names = ("gain", "cover") if statistics.has_gains else ("impurity", "decrease")
        return (
            columns | {name: _numbers(nodes, name) for name in names} | {"weight": _numbers(nodes, "samples")}
        )


def _check_ids(nodes: list[NodeRecord]) -> None:
    if not nodes:
        raise SapwoodError("The tree has no nodes. The first one listed is the root.")
    ids = {node.id for node in nodes}
    if len(ids) < len(nodes):
        listings = Counter(node.id for node in nodes)
        _refuse_any((node for node in nodes if listings[node.id] > 1), "is listed twice")
    for node in nodes:
        for child in node.children:
            if child not in ids:
                _refuse(node, f"has the child {child}, but no node has that id")


def _in_preorder(nodes: list[NodeRecord]) -> tuple[list[NodeRecord], Shape]:
    positions = {node.id: position for position, node in enumerate(nodes)}
    children = [[positions[child] for child in node.children] if node.children else () for node in nodes]
    order, shape = walk(children, lambda position: nodes[position].id)
    if len(order) < len(nodes):
        stray = nodes[np.setdiff1d(np.arange(len(nodes)), order)[0]]
        _refuse(stray, f"cannot be reached from the root, node {nodes[0].id}. List the root first")
    return [nodes[position] for position in order.tolist()], shape


def _statistics_of(nodes: list[NodeRecord]) -> Statistics:
    for node in nodes:
        if node.counts is not None:
            return Statistics.COUNTS
        if node.values is not None or node.mean is not None:
            return Statistics.MOMENTS
        if node.gain is not None:
            return Statistics.GAINS
    return Statistics.STATED


def _has_many(node: NodeRecord) -> bool:
    return node.cuts is not None or node.groups is not None


def _multiway(node: NodeRecord, feature: Feature) -> Condition:
    count = len(node.children)
    missing = node.missing if isinstance(node.missing, int) else {"left": 0, "right": count - 1}[node.missing]
    condition: Condition
    if node.cuts is not None:
        condition = Threshold(-1, node.cuts, missing_branch=missing)
    else:
        codes = iter(_codes(node, chain.from_iterable(node.groups or ()), feature))
        groups = tuple(tuple(islice(codes, len(group))) for group in node.groups or ())
        condition = Categories(-1, groups, missing_branch=missing)
    if condition.branch_count != count or condition.fault():
        _refuse(node, condition.fault() or f"has {count} children for {condition.branch_count} branches")
    return condition


def _codes(node: NodeRecord, labels: Iterable[str | int], feature: Feature) -> tuple[int, ...]:
    known = {label: code for code, label in enumerate(feature.labels or ())}
    codes = []
    for label in labels:
        code = label if feature.labels is None else known.get(str(label))
        if not isinstance(code, int) or not 0 <= code < limits.CATEGORY_CODE:
            _refuse(node, f"has the category “{label}”, which is not among the “labels” of its feature")
        codes.append(code)
    return tuple(codes)


def _moments(nodes: list[NodeRecord]) -> dict[str, Any]:
    weight = _numbers(nodes, "samples")
    variance = _numbers(nodes, "variance")
    means = [(node.mean,) if isinstance(node.mean, float) else node.mean for node in nodes]
    for position, node in enumerate(nodes):
        summarised = node.mean is not None or node.variance is not None
        if node.children:
            if summarised or node.values is not None:
                _refuse(node, "is a split, so its values follow from its leaves. Remove them from it")
        elif node.values is not None and not summarised:
            leaf = moments_of(node.values)
            weight[position] = leaf["weight"]
            means[position] = leaf["mean"]
            variance[position] = leaf["impurity"]
        elif node.values is not None or node.samples is None or node.variance is None or not means[position]:
            _refuse(node, "is a leaf and needs either “values”, or “samples”, “mean” and “variance”")
        elif node.variance < 0:
            _refuse(node, "has a negative “variance”")
    values = [node.values for node in nodes]
    return {"weight": weight, "impurity": variance, "mean": _matrix(nodes, means, "mean"), "values": values}


def _compare(nodes: list[NodeRecord], written: Floats, totals: Floats, name: str) -> None:
    wrong = np.flatnonzero((np.abs(written - totals) > 1e-9 * totals).any(axis=1))
    for position in wrong:
        given, found = (" | ".join(map(amount, figures[position])) for figures in (written, totals))
        _refuse(nodes[position], f"has {given} in “{name}”, but what it holds adds up to {found}")
