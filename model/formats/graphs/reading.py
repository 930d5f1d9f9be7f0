"""A user's graph becomes a document's records, so that both are checked by the same rules."""

import math
import sys
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import label_of
from sapwood.model.formats.document.reading import ensemble_from, in_words
from sapwood.model.formats.document.records import VERSION, Header, NodeRecord, TreeRecord
from sapwood.model.tree.edge_words import branch_labels
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.errors import NodeError
from sapwood.model.tree.graph import checked_root
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree, make_column

if TYPE_CHECKING:
    from networkx import DiGraph

Attributes = dict[str, Any]
_SPLIT = ("feature", "threshold", "categories", "cuts", "groups", "missing")
_KNOWN = (
    *_SPLIT,
    *("counts", "values", "mean", "weight", "rows"),
    *("impurity", "decrease", "decrease_is_stated", "gain", "cover", "output"),
)


def is_graph(source: object) -> bool:
    """Whoever holds a graph has imported networkx already."""
    graph_type = getattr(sys.modules.get("networkx"), "Graph", None)
    return graph_type is not None and isinstance(source, graph_type)


def read_graph(graph: "DiGraph") -> Ensemble:
    root = checked_root(graph)
    names = [root, *(name for name in graph if name != root)]
    ids = _ids(names)
    attributes = {name: _known_attributes(graph.nodes[name]) for name in names}
    header, slot = _header(graph.graph)
    if header.statistics:
        statistics = Statistics.named(header.statistics)
    else:
        statistics = _statistics_of([attributes[name] for name in names if not graph.out_degree(name)])
        header = msgspec.structs.replace(header, statistics=statistics.name)
    records = [_record(graph, name, attributes[name], ids, statistics) for name in names]
    try:
        ensemble = ensemble_from(header, [TreeRecord(records, slot)])
    except NodeError as error:
        name = next(name for name in names if ids[name] == error.node)
        raise NodeError(name, error.problem) from error
    tree = _without_default_labels(ensemble, ensemble.trees[0])
    if statistics.has_gains:
        tree = replace(tree, output=tree.leaf_means(tree.output))
    return replace(ensemble, trees=(tree,))


def _ids(names: list[Hashable]) -> dict[Hashable, int]:
    """Names that can serve as ids are kept, so that a node has the same number after a round trip."""
    kept: dict[Hashable, int] = {name: name for name in names if type(name) is int and 0 <= name < 2**52}
    if len(kept) == len(names):
        return kept
    return {name: position for position, name in enumerate(names)}


def _plain(value: Any) -> Any:
    """numpy's and pandas' numbers and arrays as Python's own."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [each.item() if isinstance(each, np.generic) else each for each in value]
    return value


def _known_attributes(attributes: Mapping[str, Any]) -> Attributes:
    """None and NaN stand for an attribute that the node does not have."""
    known = {}
    for name in _KNOWN:
        value = _plain(attributes.get(name))
        if value is not None and not (isinstance(value, float) and math.isnan(value)):
            known[name] = value
    return known


def _header(attributes: Mapping[str, Any]) -> tuple[Header, int]:
    """With the first of the model's outputs that the tree adds to."""
    try:
        fields = dict(msgspec.convert(attributes.get("sapwood", {"sapwood": VERSION}), dict[str, Any]))
        slot = msgspec.convert(fields.pop("slot", 0), int)
        fields["title"] = label_of(attributes.get("name") or "")
        fields["criterion"] = attributes.get("criterion") or ""
        classes = _plain(attributes.get("classes"))
        if classes is not None:
            fields["classes"] = list(map(label_of, classes)) if isinstance(classes, list) else classes
        return msgspec.convert(fields, Header), slot
    except msgspec.ValidationError as error:
        raise SapwoodError(f"The graph's own attributes are not valid: {in_words(error)}.") from error


def _statistics_of(leaves: list[Attributes]) -> Statistics:
    given = {name for leaf in leaves for name in leaf}
    if "counts" in given:
        return Statistics.COUNTS
    if "values" in given or "mean" in given:
        return Statistics.MOMENTS
    return Statistics.STATED if "weight" in given else Statistics.COUNTS


def _record(
    graph: "DiGraph", name: Hashable, given: Attributes, ids: dict[Hashable, int], statistics: Statistics
) -> NodeRecord:
    fields: Attributes = {"id": ids[name], "output": given.get("output")}
    if statistics.is_stated:
        fields["impurity"] = given.get("impurity")
    if statistics.has_gains:
        fields["cover"] = given.get("cover")
    if edges := _branches(graph, name):
        fields |= _split_fields(given, statistics)
        fields["children"] = [ids[child] for child, _ in edges]
        labels = [edge.get("label") for _, edge in edges]
        if any(label is not None for label in labels):
            fields["branches"] = [
                f"branch {number}" if label is None else label_of(label)
                for number, label in enumerate(labels, 1)
            ]
    else:
        fields |= _leaf_fields(name, given, statistics)
    try:
        return msgspec.convert(fields, NodeRecord)
    except msgspec.ValidationError as error:
        renamed = {"samples": "weight", "variance": "impurity"}
        raise NodeError(name, f"has a bad value: {in_words(error, renamed)}") from error


def _branches(graph: "DiGraph", name: Hashable) -> list[tuple[Hashable, Attributes]]:
    """Children and their edges. Copying a graph can reorder its edges, so "branch" numbers come first."""
    edges = [(child, edge) for _, child, edge in graph.out_edges(name, data=True)]
    numbered = [(child, edge) for child, edge in edges if edge.get("branch") is not None]
    numbers = [_plain(edge["branch"]) for _, edge in numbered]
    if not all(type(number) is int and number >= 0 for number in numbers) or len(set(numbers)) < len(numbers):
        raise NodeError(name, "needs a different whole number, 0 or more, as the “branch” of each edge")
    ordered = [(child, edge) for child, edge in edges if edge.get("branch") is None]
    for child, edge in sorted(numbered, key=lambda pair: pair[1]["branch"]):
        ordered.insert(min(edge["branch"], len(ordered)), (child, edge))
    return ordered


def _split_fields(given: Attributes, statistics: Statistics) -> Attributes:
    """Without the figures that follow from the leaves, which the user may have changed."""
    fields: Attributes = {name: given[name] for name in _SPLIT if name in given}
    if type(fields.get("feature")) is int:
        fields["feature"] = str(fields["feature"])
    if statistics.has_gains:
        fields["gain"] = given.get("gain")
    if statistics.is_stated and given.get("decrease_is_stated", True):
        fields["decrease"] = given.get("decrease")
    return fields


def _leaf_fields(name: Hashable, given: Attributes, statistics: Statistics) -> Attributes:
    if statistics.has_counts:
        counts = given.get("counts")
        # The number of distinct rows holds only while the counts are those that the rows gave.
        return {"counts": counts, "rows": given.get("rows") if _add_up(counts, given.get("weight")) else None}
    if statistics.has_means and "values" in given:
        return {"values": given["values"]}
    for needed in ("weight", "mean", "impurity") if statistics.has_means else ("weight",):
        if needed not in given:
            raise NodeError(name, f"is a leaf and needs “{needed}”")
    fields = {"samples": given["weight"], "rows": given.get("rows")}
    if statistics.has_means:
        fields |= {"mean": given["mean"], "variance": given["impurity"]}
    return fields


def _add_up(counts: Any, weight: Any) -> bool:
    try:
        return math.isclose(math.fsum(counts), weight)
    except (TypeError, ValueError, OverflowError):
        return False  # the record's own check names the bad value


def _without_default_labels(ensemble: Ensemble, tree: Tree) -> Tree:
    """Labels that Sapwood would give anyway stay free to follow later edits."""
    unlabelled = replace(tree, branches=make_column("branches", [None] * len(tree)))
    branches = tree.branches.copy()
    for split in tree.shape.splits.tolist():
        if branches[split] is not None and branches[split] == branch_labels(ensemble, unlabelled, split):
            branches[split] = None
    return replace(tree, branches=branches)
