"""What a teacher would write above a task and beside each blank."""

from collections.abc import Sequence

from sapwood.model.common.numerals import amount, counted
from sapwood.model.compute.criteria import Gini, criterion_named
from sapwood.model.teaching.working.steps import Line, Step
from sapwood.model.tree.edge_words import arrival, edge_labels
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import values_below
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import question
from sapwood.model.tree.tree import Tree

_MOST_CLASSES_NAMED, _MOST_VALUES = 6, 30


def _listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def _edge(ensemble: Ensemble, tree: Tree, child: int) -> str:
    """The words on the edge that leads to a node."""
    parent = int(tree.shape.parent[child])
    return edge_labels(ensemble, tree, parent)[tree.shape.children(parent).index(child)]


def subject_node(step: Step, position: int) -> int | None:
    """The node whose impurity a line computes, or whose mean, which stands just before it."""
    return next((each.impurity_of for each in step.lines[position:] if each.impurity_of is not None), None)


def _group(ensemble: Ensemble, place: Place, node: int) -> str:
    tree = ensemble.trees[place.tree]
    if node != place.node:
        return f"the “{_edge(ensemble, tree, node)}” branch"
    return "this node" if tree.shape.is_split[node] else "this leaf"


def node_blank_title(ensemble: Ensemble, place: Place, step: Step, position: int) -> str:
    line = step.lines[position]
    node = subject_node(step, position)
    if node is not None:
        criterion = criterion_named(ensemble.criterion)
        measure = "Gini impurity" if isinstance(criterion, Gini) else criterion.impurity_title
        return f"{line.name or measure} of {_group(ensemble, place, node)}"
    if step.key == "prediction" and ensemble.statistics.has_counts and line.label:
        return f"Share of class “{line.label}”"
    if step.key == "ensemble":
        return "What it adds to the whole ensemble"
    title = line.name or step.neutral_title or step.title
    return f"{title} ({line.label})" if line.label else title


def feature_blank_title(ensemble: Ensemble, feature: str, step: Step, line: Line) -> str:
    if step.key == "total":
        return "Total raw importance of all features"
    if step.key != "raw":
        return step.title
    if line is step.lines[-1]:
        return f"Raw importance of {feature}"
    return f"Sum for {feature} over all {'trees' if len(ensemble.trees) > 1 else 'its splits'}"


def node_heading(ensemble: Ensemble, place: Place) -> str:
    """It names a leaf by its place, since its prediction may be asked for."""
    tree = ensemble.trees[place.tree]
    where = f" where {arrival(ensemble, tree, place.node)}" if place.node else " at the root"
    if place.node and question(ensemble, tree, int(tree.shape.parent[place.node])).test == "label":
        where = f" on the “{_edge(ensemble, tree, place.node)}” branch"
    if len(ensemble.trees) > 1:
        where += f", in tree {place.tree + 1}"
    if not tree.shape.is_split[place.node]:
        return f"The leaf{where}"
    return f"The split on “{ensemble.features[tree.feature[place.node]].name}”{where}"


def givens_of(ensemble: Ensemble, place: Place) -> str:
    """The figures that the task needs, which a crowded card may have no room for."""
    tree = ensemble.trees[place.tree]

    def holds(node: int) -> str:
        if tree.counts.shape[1]:
            counts = list(map(amount, tree.counts[node]))
            if node == place.node and len(counts) == len(ensemble.classes) <= _MOST_CLASSES_NAMED:
                counts = [f"{count} “{name}”" for count, name in zip(counts, ensemble.classes, strict=True)]
            return _listed(counts)
        values = values_below(tree, node) if tree.weight[node] <= _MOST_VALUES else None
        if not values:
            return counted(tree.weight[node], "sample")
        return f"the value{'s' if len(values) > 1 else ''} {_listed(list(map(amount, values)))}"

    sentences = [f"{_group(ensemble, place, place.node).capitalize()} holds {holds(place.node)}."]
    sentences += [
        f"The “{_edge(ensemble, tree, child)}” branch gets {holds(child)}."
        for child in tree.shape.children(place.node)
    ]
    return " ".join([*sentences, f"The whole tree has {counted(tree.weight[0], 'sample')}."])
