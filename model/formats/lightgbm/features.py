"""LightGBM's features, and which of them its lists of category labels belong to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sapwood.model.common.errors import SapwoodError
from sapwood.model.formats.containers.fields import as_integer, as_labels, as_sequence
from sapwood.model.formats.containers.json_text import parse_json
from sapwood.model.formats.lightgbm.trees import ZERO, SavedTree
from sapwood.model.tree.features import Feature, Swap

Labels = tuple[str, ...]


def read_features(
    names: Sequence[str], infos: Sequence[str], tail: str, trees: Sequence[SavedTree]
) -> tuple[list[Feature], str]:
    """The features, and why they take only codes, if they do."""
    zeros = _zeros_as_missing(trees)
    features = []
    for position, (name, info) in enumerate(zip(names, infos, strict=True)):
        transforms = (Swap(0.0, within=ZERO),) if position in zeros else ()
        features.append(Feature(name, transforms=transforms, coded=_is_categorical(info)))
    lists = _label_lists(tail)
    owners = _owners(lists, infos)
    if owners is None or not zeros.isdisjoint(owners):
        return features, "LightGBM's file does not say how its category labels map to columns"
    for position, labels in zip(owners, lists, strict=True):
        features[position] = replace(features[position], labels=labels, coded=False)
    return features, ""


def _label_lists(tail: str) -> list[Labels]:
    found = re.search(r"^pandas_categorical:(.*)$", tail, re.MULTILINE)
    stored = parse_json(found[1]) if found else None
    place = "“pandas_categorical”"
    return [as_labels(labels, place) for labels in as_sequence(stored or (), place)]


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


def _fits(labels: Labels, info: str) -> bool:
    if _is_categorical(info):
        return max(as_integer(code, "“feature_infos”") for code in info.split(":")) < len(labels)
    return info == f"[0:{len(labels) - 1}]" or (info == "none" and len(labels) < 2)


def _owners(lists: list[Labels], infos: Sequence[str]) -> list[int] | None:
    """The column of each list of labels, if only one assignment fits. The file gives just their order."""

    def earliest(wanted: Sequence[Labels], positions: Iterator[int]) -> list[int]:
        return [next((p for p in positions if _fits(labels, infos[p])), -1) for labels in wanted]

    declared = [position for position, info in enumerate(infos) if _is_categorical(info)]
    if len(declared) == len(lists) and earliest(lists, iter(declared)) == declared:
        return declared
    forward = earliest(lists, iter(range(len(infos))))
    backward = earliest(lists[::-1], reversed(range(len(infos))))[::-1]
    return forward if -1 not in forward and forward == backward else None
