"""Tests that are typed on an edge or a split. A `child` is the node that the edge leads to."""

import math
import re

from sapwood.model.common.errors import SapwoodError
from sapwood.model.tree.conditions import Threshold
from sapwood.model.tree.edits.core import Place, edit_node
from sapwood.model.tree.edits.figures import set_threshold
from sapwood.model.tree.edits.names import choose_feature, rename_branch
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.graph import update
from sapwood.model.tree.notation import parse_value, value_text
from sapwood.model.tree.questions import in_tree_units, question

_TEST = re.compile(r"\s*(≤|≥|<|>)?(.*?)(?:,?\s*or missing)?\s*", re.DOTALL)
_QUESTION = re.compile(r"([^≤≥<>=≠]+?)\s*([≤≥<>=≠])\s*([^≤≥<>=≠]+?)\??")
_STARTS_NUMBER = re.compile(r"\s*[-−+]?[\d.]")
_OPPOSITE = {"≤": ">", "<": "≥", "≥": "<", ">": "≤", "=": "≠", "≠": "="}


def split_above(ensemble: Ensemble, child: Place) -> Place:
    return Place(child.tree, int(ensemble.trees[child.tree].shape.parent[child.node]))


def _sign(ensemble: Ensemble, child: Place) -> str:
    parent = split_above(ensemble, child).node
    tree = ensemble.trees[child.tree]
    first, second = "<≥" if ensemble.features[tree.feature[parent]].strict else "≤>"
    condition = tree.condition(parent)
    cuts = len(condition.cuts) if isinstance(condition, Threshold) else 1
    return first if _branch(ensemble, child) < cuts else second


def _branch(ensemble: Ensemble, child: Place) -> int:
    return ensemble.trees[child.tree].shape.children(split_above(ensemble, child).node).index(child.node)


def _sign_and_value(text: str) -> tuple[str, str]:
    found = _TEST.fullmatch(text.replace("<=", "≤").replace(">=", "≥"))
    assert found
    return found[1] or "", found[2]


def threshold_text(ensemble: Ensemble, child: Place) -> str:
    """Such as "≤ 3", or "" where the split has no threshold."""
    asked = question(ensemble, ensemble.trees[child.tree], split_above(ensemble, child).node)
    if asked.parts:
        asked = asked.parts[_branch(ensemble, child)]
    if asked.test not in ("≤", "<"):
        return ""
    return f"{_sign(ensemble, child)} {value_text(asked.limit, asked.notation)}"


def parse_threshold(ensemble: Ensemble, child: Place, text: str) -> float:
    """Read "3" or "≤ 3", in the user's units."""
    sign, value = _sign_and_value(text)
    own = _sign(ensemble, child)
    if sign not in ("", own):
        raise SapwoodError(f"This branch takes the values {own} the threshold. Type the number alone.")
    feature = ensemble.trees[child.tree].feature[split_above(ensemble, child).node]
    return parse_value(value, ensemble.features[feature].notation)


def moved_cut(ensemble: Ensemble, child: Place, text: str) -> Threshold:
    """The condition above, with the typed threshold: a band's upper end, or the last band's lower one."""
    condition = ensemble.trees[child.tree].condition(split_above(ensemble, child).node)
    assert isinstance(condition, Threshold)
    cut = in_tree_units(ensemble.features[condition.feature], parse_threshold(ensemble, child, text))
    moved = condition.with_cut(min(_branch(ensemble, child), len(condition.cuts) - 1), cut)
    if fault := moved.fault():
        raise SapwoodError(f"A split {fault}.")
    return moved


def label_or_threshold(ensemble: Ensemble, child: Place, text: str) -> Ensemble:
    """In a typed tree "≤ 3" gives the split a threshold, and words take its place as a label."""
    split = split_above(ensemble, child)
    children = ensemble.trees[child.tree].shape.children(split.node)
    has_threshold = bool(threshold_text(ensemble, child))
    if has_threshold and len(children) > 2:
        fields = moved_cut(ensemble, child, text).node_fields()
        return edit_node(ensemble, split, lambda graph, node: update(graph, node, **fields))
    sign, value = _sign_and_value(text)
    could_be_threshold = has_threshold or (len(children) == 2 and sign == _sign(ensemble, child))
    if could_be_threshold and _STARTS_NUMBER.match(value):
        return set_threshold(ensemble, split, parse_threshold(ensemble, child, text))
    if has_threshold:
        ensemble = set_threshold(ensemble, split, math.nan)
        if not text.strip():
            return ensemble
    return rename_branch(ensemble, split, children.index(child.node), text)


def feature_or_question(ensemble: Ensemble, split: Place, text: str) -> Ensemble:
    """Books write "age ≤ 30" on a split. Only "age" is the feature, so that its splits add up to one bar."""
    spelled = text.replace("<=", "≤").replace(">=", "≥").replace("!=", "≠").replace("==", "=")
    found = _QUESTION.fullmatch(spelled.strip())
    children = ensemble.trees[split.tree].shape.children(split.node)
    if not found or len(children) != 2 or text.strip() in ensemble.feature_names:
        return choose_feature(ensemble, split, text)
    name, sign, value = found.groups()
    ensemble = choose_feature(ensemble, split, name)
    first = Place(split.tree, children[0])
    if sign == _sign(ensemble, first) and _STARTS_NUMBER.match(value):
        return set_threshold(ensemble, split, parse_threshold(ensemble, first, value))
    ensemble = set_threshold(ensemble, split, math.nan)
    for position, each in enumerate((sign, _OPPOSITE[sign])):
        ensemble = rename_branch(ensemble, split, position, f"{each} {value}")
    return ensemble
