"""What is typed on an edge. Each function takes the place of the node that the edge leads to."""

import math
import re

from sapwood.model.common.errors import SapwoodError
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.figures import set_threshold
from sapwood.model.tree.edits.names import rename_branch
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import parse_value, question, value_text

_TEST = re.compile(r"\s*(≤|≥|<|>)?(.*?)(?:,?\s*or missing)?\s*", re.DOTALL)


def split_above(ensemble: Ensemble, child: Place) -> Place:
    return Place(child.tree, int(ensemble.trees[child.tree].shape.parent[child.node]))


def _sign(ensemble: Ensemble, child: Place) -> str:
    parent = split_above(ensemble, child).node
    is_strict = ensemble.features[ensemble.trees[child.tree].feature[parent]].strict
    first, second = "<≥" if is_strict else "≤>"
    return first if child.node == parent + 1 else second


def _sign_and_value(text: str) -> tuple[str, str]:
    found = _TEST.fullmatch(text.replace("<=", "≤").replace(">=", "≥"))
    assert found
    return found[1] or "", found[2]


def threshold_text(ensemble: Ensemble, child: Place) -> str:
    """Such as "≤ 3", or "" where the split has no threshold."""
    asked = question(ensemble, ensemble.trees[child.tree], split_above(ensemble, child).node)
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


def label_or_threshold(ensemble: Ensemble, child: Place, text: str) -> Ensemble:
    """In a typed tree "≤ 3" gives the split a threshold, and words take its place as a label."""
    split = split_above(ensemble, child)
    children = ensemble.trees[child.tree].shape.children(split.node)
    has_threshold = bool(threshold_text(ensemble, child))
    sign, value = _sign_and_value(text)
    could_be_threshold = has_threshold or (len(children) == 2 and sign == _sign(ensemble, child))
    if could_be_threshold and re.match(r"\s*[-−+]?[\d.]", value):
        return set_threshold(ensemble, split, parse_threshold(ensemble, child, text))
    if has_threshold:
        ensemble = set_threshold(ensemble, split, math.nan)
        if not text.strip():
            return ensemble
    return rename_branch(ensemble, split, children.index(child.node), text)
