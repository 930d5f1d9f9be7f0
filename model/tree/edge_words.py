"""What the branches of a split say, given the splits above it."""

from dataclasses import replace

from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import Question, question
from sapwood.model.tree.tree import Tree


def branch_labels(
    ensemble: Ensemble, tree: Tree, node: int, asked: Question | None = None
) -> tuple[str, ...]:
    """The names that a split's branches have, or would be given. `edge_labels` is what people read."""
    labels: tuple[str, ...] | None = tree.branches[node]
    if labels is not None:
        return labels
    count = 2 if tree.shape.is_binary else len(tree.shape.children(node))
    asked = asked or question(ensemble, tree, node)
    if asked.parts:
        return tuple(map(asked.answer, range(count)))
    if count > 2:
        return tuple(f"branch {position + 1}" for position in range(count))
    return ("no", "yes") if asked.yes else ("yes", "no")


def question_here(ensemble: Ensemble, tree: Tree, node: int) -> Question:
    """Without the labels and the missing values that the splits above have sent elsewhere."""
    asked = question(ensemble, tree, node)
    says_missing = any(part.says_missing for part in asked.parts or (asked,))
    if says_missing and not _missing_arrive(ensemble, tree, node):
        parts = tuple(replace(part, says_missing=False) for part in asked.parts)
        asked = replace(asked, says_missing=False, parts=parts)
    if asked.are_bands or all(part.test != "in" for part in asked.parts or (asked,)):
        return asked
    column = ensemble.features[tree.feature[node]].input_name
    possible = {label for part in asked.parts or (asked,) for label in (*part.labels, *part.others)}
    while node:
        child = node
        node = tree.shape.parent.item(child)
        if ensemble.features[tree.feature[node]].input_name != column:
            continue
        above = question(ensemble, tree, node)
        branch = tree.shape.children(node).index(child)
        if above.parts:
            above = above.parts[branch]
            branch = 0
        if above.are_bands:
            continue
        if above.test == "in" and branch == above.yes:
            possible &= set(above.labels)
        elif above.test == "in":
            possible -= set(above.labels)
    return _among(asked, possible)


def _missing_arrive(ensemble: Ensemble, tree: Tree, node: int) -> bool:
    """Whether a row that lacks the node's feature can get past the splits above it."""
    feature = tree.feature[node]
    if ensemble.features[feature].transforms:  # they may fill it in
        return True
    while node:
        child = node
        node = tree.shape.parent.item(child)
        above = tree.condition(node) if tree.feature[node] == feature else None
        if above and above.missing_branch != tree.shape.children(node).index(child):
            return False
    return True


def _among(asked: Question, possible: set[str]) -> Question:
    labels = tuple(label for label in asked.labels if label in possible)
    others = tuple(label for label in asked.others if label in possible)
    parts = tuple(_among(part, possible) for part in asked.parts)
    return replace(asked, labels=labels or asked.labels, others=others, parts=parts)


def edge_labels(ensemble: Ensemble, tree: Tree, node: int, most_labels: int = 4) -> tuple[str, ...]:
    """What each branch of a split says: its condition, after the name that a person gave it."""
    asked = question_here(ensemble, tree, node)
    names = branch_labels(ensemble, tree, node, asked)
    if asked.test == "label":
        return names
    if tree.branches[node] is None:
        return tuple(asked.answer(branch, most_labels) for branch in range(len(names)))
    answers = (asked.answer(branch, most_labels) for branch in range(len(names)))
    return tuple(
        answer if name in ("yes", "no", answer) else f"{name} ({answer})"
        for name, answer in zip(names, answers, strict=True)
    )


def branch_label(ensemble: Ensemble, tree: Tree, child: int) -> str:
    parent = int(tree.shape.parent[child])
    return edge_labels(ensemble, tree, parent)[tree.shape.children(parent).index(child)]


def arrival(ensemble: Ensemble, tree: Tree, child: int, most_labels: int = 4) -> str:
    """How samples get from its parent to this node, such as "age > 41" or "outlook: sunny"."""
    parent = int(tree.shape.parent[child])
    asked = question_here(ensemble, tree, parent)
    if asked.test == "label":
        return f"{asked.subject}: {branch_label(ensemble, tree, child)}"
    return asked.statement(tree.shape.children(parent).index(child), most_labels)
