"""Listing fewer or more of a feature's labels, while every row keeps its way through the trees.

A label that is not listed goes the way of missing values, so one that goes that way at every split
need not be listed.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sapwood.model.common.labels import label_key
from sapwood.model.tree.conditions import Categories
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature
from sapwood.model.tree.tree import Tree

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_FEW_LABELS = 4


def _with_labels(ensemble: Ensemble, features: Mapping[int, Feature]) -> Ensemble:
    """With these features in place of those at their positions, which differ in their labels."""
    codes = {
        position: {label: code for code, label in enumerate(feature.labels or ())}
        for position, feature in features.items()
    }

    def recoded(tree: Tree) -> Tree:
        nodes = np.flatnonzero(np.isin(tree.feature, list(features))).tolist()
        if not nodes:
            return tree
        categories = tree.categories.copy()
        multiway = tree.multiway.copy()
        for node in nodes:
            position = int(tree.feature[node])
            old, new = ensemble.features[position].labels or (), codes[position]
            if multiway[node] is not None:
                multiway[node] = _regrouped(multiway[node], old, new)
                continue
            left = {old[code] for code in categories[node]}
            if tree.missing_left[node]:
                left |= new.keys() - set(old)
            categories[node] = tuple(sorted(new[label] for label in left if label in new))
        return replace(tree, categories=categories, multiway=multiway)

    return replace(
        ensemble,
        trees=tuple(map(recoded, ensemble.trees)),
        features=tuple(features.get(position, each) for position, each in enumerate(ensemble.features)),
    )


def _regrouped(condition: Categories, old: Sequence[str], new: Mapping[str, int]) -> Categories:
    groups = [{old[code] for code in group} for group in condition.groups]
    if condition.missing_branch < len(groups):
        groups[condition.missing_branch] |= new.keys() - set(old)
    codes = (sorted(new[label] for label in group if label in new) for group in groups)
    return replace(condition, groups=tuple(map(tuple, codes)))


def _named_codes(condition: Categories, count: int) -> set[int]:
    """All that name a branch: every code, but for a last branch that many share with missing values."""
    listed = {code for group in condition.groups for code in group}
    is_rest = condition.missing_branch == len(condition.groups) and count - len(listed) > _FEW_LABELS
    return listed if is_rest else set(range(count))


def _needed_codes(ensemble: Ensemble) -> dict[int, set[int]]:
    """For each feature whose splits all ask for categories, those that part from missing values."""
    needed: dict[int, set[int]] = {
        position: set() for position, feature in enumerate(ensemble.features) if feature.labels
    }
    for tree in ensemble.trees if needed else ():
        for node in np.flatnonzero(np.isin(tree.feature, list(needed))).tolist():
            position, left = int(tree.feature[node]), tree.categories[node]
            if position in needed and isinstance(multiway := tree.multiway[node], Categories):
                needed[position] |= _named_codes(multiway, len(ensemble.features[position].labels or ()))
            elif left is None:
                needed.pop(position, None)
            elif position in needed and tree.missing_left[node]:
                needed[position] |= set(range(len(ensemble.features[position].labels or ()))) - set(left)
            elif position in needed:
                needed[position] |= set(left)
    return needed


def _labels_to_list(labels: Sequence[str], needed: set[int]) -> tuple[str, ...]:
    """Also those that would be taken for a needed one, and a word that shows numbers to be text."""
    keys = [label_key(label, any_case=True) for label in labels]
    wanted = {keys[code] for code in needed}
    if wanted and all(map(_NUMBER.fullmatch, wanted)):
        words = [key for key, label in zip(keys, labels, strict=True) if not _is_plain_number(label)]
        wanted.update(words[:1])
    return tuple(label for label, key in zip(labels, keys, strict=True) if key in wanted)


def _is_plain_number(label: str) -> bool:
    return bool(_NUMBER.fullmatch(label)) and label_key(label) == label


def with_needed_labels(ensemble: Ensemble) -> Ensemble:
    """Labels go only if the table gives them back, or if they could never be split on.

    An imported model's codes must stay as they are, because its library reads an array as codes.
    """
    is_own = bool(ensemble.attachment and ensemble.attachment.recipe)
    if not (is_own or (ensemble.boosted and not ensemble.typed)):
        return ensemble
    used = set(np.unique(np.concatenate([tree.feature for tree in ensemble.trees])).tolist())
    trimmed = {}
    for position, needed in _needed_codes(ensemble).items():
        feature = ensemble.features[position]
        if position in used and len(feature.labels or ()) == 2:
            continue  # the edges name both, and would otherwise say “not no”
        labels = _labels_to_list(feature.labels or (), needed)
        if labels != feature.labels and (is_own or position not in used):
            trimmed[position] = replace(feature, labels=labels, trimmed=True, refuse_unseen=False)
    return _with_labels(ensemble, trimmed) if trimmed else ensemble


def with_labels_of(ensemble: Ensemble, features: Sequence[Feature]) -> Ensemble:
    """With its trimmed features listing all that the same features in `features` do."""
    whole = {each.input_name: each for each in features if each.labels is not None and not each.trimmed}
    restored = {
        position: replace(feature, labels=whole[feature.input_name].labels, trimmed=False)
        for position, feature in enumerate(ensemble.features)
        if feature.trimmed and feature.input_name in whole
    }
    return _with_labels(ensemble, restored) if restored else ensemble
