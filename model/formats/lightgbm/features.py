"""LightGBM's features, and which of them its lists of category labels belong to."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_labels, as_number, as_sequence
from sapwood.model.formats.containers.json_text import parse_json
from sapwood.model.formats.lightgbm.trees import ZERO, SavedTree
from sapwood.model.tree.features import Feature, Swap
from sapwood.model.tree.intake import Intake, may_hold_codes, only_assignment

Labels = tuple[str, ...]


def read_features(
    names: Sequence[str], infos: Sequence[str], tail: str, trees: Sequence[SavedTree]
) -> tuple[list[Feature], Intake]:
    """Labels go to the columns that surely or by default own them. In doubt, the rows settle it later."""
    zeros = _zeros_as_missing(trees)
    features = []
    for position, (name, info) in enumerate(zip(names, infos, strict=True)):
        transforms = (Swap(0.0, within=ZERO),) if position in zeros else ()
        features.append(Feature(name, transforms=transforms, coded=_is_categorical(info)))
    lists = _label_lists(tail)
    if not lists:
        return features, Intake(own_codes=lists is None)
    limits.require_within(len(lists) * len(names), 100 * limits.FEATURES, "pairs of a category and a feature")
    ranges = tuple(map(_range, infos))
    fits = [[may_hold_codes(span, labels) for span in ranges] for labels in lists]
    sure = only_assignment(fits)
    owners = sure or _declared(features, fits)
    if not zeros.isdisjoint(owners):  # the labels must then be coded before the step for zeros
        sure, owners = None, []
    for position, labels in zip(owners, lists, strict=False):
        features[position] = replace(features[position], labels=labels, coded=False)
    if sure:
        return features, Intake(own_codes=False)
    return features, Intake(own_codes=False, label_lists=tuple(lists), ranges=ranges)


def _declared(features: list[Feature], fits: list[list[bool]]) -> list[int]:
    """Unless told otherwise, LightGBM treats just the frame's unordered categories as categorical."""
    declared = [position for position, feature in enumerate(features) if feature.coded]
    if len(declared) == len(fits) and all(row[p] for row, p in zip(fits, declared, strict=True)):
        return declared
    return []


def _label_lists(tail: str) -> list[Labels] | None:
    """None for a model that was not fitted on a data frame."""
    found = re.search(r"^pandas_categorical:(.*)$", tail, re.MULTILINE)
    stored = parse_json(found[1]) if found else None
    if stored is None:
        return None
    place = "“pandas_categorical”"
    return [as_labels(labels, place) for labels in as_sequence(stored, place)]


def _zeros_as_missing(trees: Sequence[SavedTree]) -> set[int]:
    """The features in which zero counts as missing. It must do so in all their splits or in none."""
    with_rule: set[int] = set()
    without: set[int] = set()
    for tree in trees:
        with_rule.update(tree.feature[~tree.is_categorical & tree.zero_is_missing].tolist())
        without.update(tree.feature[~tree.is_categorical & ~tree.zero_is_missing].tolist())
    if with_rule & without:
        raise SapwoodError("Only some of this model's trees take zero as missing. Train it with one setting.")
    return with_rule


def _is_categorical(info: str) -> bool:
    return info != "none" and not info.startswith("[")


def _range(info: str) -> tuple[float, float] | None:
    """From `[least:greatest]`, or from a list of codes, in which -1 stands for all the rare ones."""
    if info == "none":
        return None
    values = [as_number(word, "“feature_infos”") for word in info.strip("[]").split(":")]
    require(not any(map(math.isnan, values)), "a feature's range is not a number")
    least = 0.0 if _is_categorical(info) else min(values)
    return max(least, -limits.MAGNITUDE), min(max(*values, least), limits.MAGNITUDE)
