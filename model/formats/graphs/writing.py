"""One tree of a model as a graph that holds only numbers, text, lists and dictionaries."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec

from sapwood.model.compute.impurity import arrival_weights, contributions, decreases, impurities
from sapwood.model.formats.document.writing import header_of, multiway_fields
from sapwood.model.tree.conditions import Categories, Condition, Threshold
from sapwood.model.tree.edge_words import branch_labels
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import question
from sapwood.model.tree.tree import Node, Tree

if TYPE_CHECKING:
    from networkx import DiGraph


def plain_graph(ensemble: Ensemble, tree: Tree) -> "DiGraph":
    """A new graph, which shares nothing with the model. Its nodes are named by their ids."""
    graph = tree.graph
    graph.graph.clear()
    graph.graph.update(_graph_attributes(ensemble, tree))
    derived = {
        "impurity": impurities(tree, ensemble.criterion).tolist(),
        "decrease": decreases(tree, ensemble.criterion).tolist(),
        "arrival_weight": arrival_weights(tree).tolist(),
        "contribution": contributions(tree, ensemble.criterion).tolist(),
    }
    for position, node_id in enumerate(tree.id.tolist()):
        attributes = graph.nodes[node_id]
        node = attributes.pop("node")
        attributes.update(feature=None, **_stored_figures(node))
        for name, column in derived.items():
            attributes[name] = None if math.isnan(column[position]) else column[position]
        if not tree.shape.is_split[position]:
            continue
        asked = question(ensemble, tree, position)
        attributes.update(feature=ensemble.features[node.feature].name, question=asked.text())
        if condition := tree.condition(position):
            attributes.update(_condition_attributes(ensemble, condition))
        if tree.statistics.is_stated:
            attributes["decrease_is_stated"] = not math.isnan(node.decrease)
        labels = branch_labels(ensemble, tree, position, asked)
        for branch, edge in enumerate(graph[node_id].values()):
            edge.update(branch=branch, label=labels[branch])
    return graph


def _graph_attributes(ensemble: Ensemble, tree: Tree) -> dict[str, Any]:
    """Under "sapwood" goes all else that decides a prediction, as a document's header spells it."""
    # What comes back is one tree, perhaps changed: neither the library's model nor the table's counts.
    origin = ensemble.origin and replace(ensemble.origin, edited=True, best_trees=0)
    attachment = ensemble.attachment and replace(
        ensemble.attachment, training=None, heldout=None, recipe=None, others=()
    )
    header = msgspec.to_builtins(header_of(replace(ensemble, origin=origin, attachment=attachment, guide="")))
    return {
        "name": header.pop("title", ""),
        "criterion": header.pop("criterion"),
        "classes": list(header.pop("classes", ())),
        "sapwood": header | {"slot": tree.first_output},
    }


def _stored_figures(node: Node) -> dict[str, Any]:
    figures: dict[str, Any] = {"counts": list(node.counts) or None, "weight": node.weight}
    for name, value in (("rows", node.rows), ("gain", node.gain), ("cover", node.cover)):
        if not math.isnan(value):
            figures[name] = value
    if node.values is not None:
        figures["values"] = list(node.values)
    if node.mean:
        figures["mean"] = node.mean[0] if len(node.mean) == 1 else list(node.mean)
    if node.output:
        figures["output"] = list(node.output)
    return figures


def _condition_attributes(ensemble: Ensemble, condition: Condition) -> dict[str, Any]:
    if condition.branch_count > 2:
        return multiway_fields(ensemble, condition)
    attributes: dict[str, Any] = {"missing": "left" if condition.missing_branch == 0 else "right"}
    match condition:
        case Threshold(cuts=(cut,)):
            attributes["threshold"] = cut
        case Categories(groups=(codes,)):
            labels = ensemble.features[condition.feature].labels
            attributes["categories"] = list(codes) if labels is None else [labels[code] for code in codes]
    return attributes
