"""LightGBM's model text, from a file, a Booster or its scikit-learn wrapper."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sapwood.model.common.arrays import Array
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress, tracked
from sapwood.model.formats.assembly import binary_tree, collect, numbered, set_bits, with_mean_outputs
from sapwood.model.formats.containers.records import Record, texts, view
from sapwood.model.tree.ensemble import Ensemble, Link, Origin
from sapwood.model.tree.features import Feature, Swap
from sapwood.model.tree.tree import Statistics, Tree

_CALLS = {"total_gain": 'feature_importance("gain")', "frequency": 'feature_importance("split")'}
_ZERO = float(np.float32(1e-35))  # LightGBM reads anything this small as 0
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_NAN_IS_ZERO, _ZERO_IS_MISSING = 0, 1
_LINKS: dict[str, Link] = {
    **dict.fromkeys(("binary", "cross_entropy", "multiclassova"), "logistic"),
    **dict.fromkeys(("poisson", "gamma", "tweedie"), "exp"),
    "multiclass": "softmax",
    "cross_entropy_lambda": "softplus",
}

Fields = dict[str, str]


def is_lightgbm(text: str) -> bool:
    return re.match(r"\s*tree\s+version=v\d", text) is not None


def read_lightgbm_object(source: Record, progress: Progress) -> Ensemble:
    booster = source if source.name == "Booster" else view(source["_Booster"])
    text = booster.get("_handle", booster.get("handle"))
    if not isinstance(text, str):
        raise TypeError("the booster holds no model")
    ensemble = read_lightgbm(text, progress)
    assert ensemble.origin
    # LightGBM predicts and scores up to the best round unless it is told otherwise.
    rounds = int(booster.get("best_iteration", 0))
    trees = ensemble.trees[: rounds * ensemble.outputs] if rounds > 0 else ensemble.trees
    classes = texts(source.get("_classes", ()))
    classes = classes if len(classes) == len(ensemble.classes) else ensemble.classes
    origin = replace(ensemble.origin, estimator=source.name)
    return replace(ensemble, trees=trees, classes=classes, origin=origin)


def read_lightgbm(text: str, progress: Progress) -> Ensemble:
    body, ended, tail = text.replace("\r\n", "\n").partition("\nend of trees")
    if not ended:
        raise EOFError("the text stops before “end of trees”")
    head, *blocks = body.split("\nTree=")
    header, saved = _fields(head), [_fields(block) for block in blocks]
    if "tree_sizes" in header and len(header["tree_sizes"].split()) != len(saved):
        raise ValueError("some trees are missing")
    objective, *settings = header.get("objective", "custom").split()
    outputs = len(numbered("{}", int(header["num_tree_per_iteration"])))
    names = header["feature_names"].split(" ")
    features, coded_rows = _features(
        names, header["feature_infos"].split(" "), tail, _zeros_as_missing(saved)
    )

    def trees() -> Iterator[Tree]:
        for position, fields in enumerate(tracked(saved, progress)):
            yield _tree(fields, features, position % outputs)

    slope = next((float(word[8:]) for word in settings if word.startswith("sigmoid:")), 1.0)
    if "average_output" in head.split("\n"):
        slope *= outputs / len(saved)
    is_binary = objective in ("binary", "cross_entropy")
    unnamed = names == numbered("Column_{}", len(names))
    origin = Origin(
        "LightGBM", "Booster", calls=_CALLS, unnamed=unnamed or bool(coded_rows), rounds_integers=True
    )
    if coded_rows:
        origin = replace(origin, coded_rows=coded_rows, raw_inputs=tuple(names))
    return Ensemble(
        collect(trees()),
        tuple(features),
        "gain",
        tuple(numbered("{}", 2 if is_binary else outputs if outputs > 1 else 0)),
        combine="sum",
        base=(0.0,) * outputs,
        link="square" if "sqrt" in settings else _LINKS.get(objective, "identity"),
        slope=slope,
        origin=origin,
    )


def _fields(block: str) -> Fields:
    return {key: value for key, _, value in (line.partition("=") for line in block.split("\n"))}


def _column(fields: Fields, name: str, kind: type = float) -> Array:
    return np.array(fields.get(name, "").split(), kind)


def _zeros_as_missing(trees: Sequence[Fields]) -> set[int]:
    """The features in which zero counts as missing. It must do so in all their splits or in none."""
    with_rule: set[int] = set()
    without: set[int] = set()
    for fields in trees:
        feature, decision = _column(fields, "split_feature", int), _column(fields, "decision_type", int)
        numeric, is_missing = decision & _CATEGORICAL == 0, decision >> 2 == _ZERO_IS_MISSING
        with_rule.update(feature[numeric & is_missing].tolist())
        without.update(feature[numeric & ~is_missing].tolist())
    if with_rule & without:
        raise SapwoodError("Only some of this model's trees take zero as missing. Train it with one setting.")
    return with_rule


def _features(names: list[str], infos: list[str], tail: str, zeros: set[int]) -> tuple[list[Feature], str]:
    stored = re.search(r"^pandas_categorical:(.*)$", tail, re.MULTILINE)
    lists = [texts(labels) for labels in (stored and json.loads(stored[1])) or ()]
    owners = _owners(lists, infos)
    labels = dict(zip(owners or (), lists, strict=False))
    features = [
        Feature(
            name,
            transforms=(Swap(0.0, within=_ZERO),) if position in zeros and position not in labels else (),
            labels=labels.get(position),
            coded=position not in labels and _is_categorical(info),
        )
        for position, (name, info) in enumerate(zip(names, infos, strict=True))
    ]
    if owners is None or not zeros.isdisjoint(labels):
        plain = [
            replace(f, labels=None, transforms=(Swap(0.0, within=_ZERO),) * (p in zeros))
            for p, f in enumerate(features)
        ]
        return plain, "LightGBM's file does not say how its category labels map to columns"
    return features, ""


def _is_categorical(info: str) -> bool:
    return info != "none" and not info.startswith("[")


def _owners(lists: list[tuple[str, ...]], infos: list[str]) -> list[int] | None:
    """The column of each list of labels, if only one assignment fits. The file gives just their order."""
    declared = [position for position, info in enumerate(infos) if _is_categorical(info)]

    def fits(labels: tuple[str, ...], info: str) -> bool:
        if _is_categorical(info):
            return max(map(int, info.split(":"))) < len(labels)
        return info == f"[0:{len(labels) - 1}]" or (info == "none" and len(labels) < 2)

    def earliest(wanted: Sequence[tuple[str, ...]], positions: Iterator[int]) -> list[int]:
        return [next((p for p in positions if fits(labels, infos[p])), -1) for labels in wanted]

    if len(declared) == len(lists) and all(
        fits(each, infos[p]) for each, p in zip(lists, declared, strict=True)
    ):
        return declared
    forward = earliest(lists, iter(range(len(infos))))
    return (
        forward
        if -1 not in forward and forward == earliest(lists[::-1], reversed(range(len(infos))))[::-1]
        else None
    )


def _tree(fields: Fields, features: list[Feature], first_output: int) -> Tree:
    if fields.get("is_linear", "0") != "0":
        raise SapwoodError(
            "This model has linear leaves, which Sapwood cannot show. Train it without linear_tree."
        )
    output, threshold = _column(fields, "leaf_value"), _column(fields, "threshold")
    decision, feature = _column(fields, "decision_type", int), _column(fields, "split_feature", int)
    splits = len(output) - 1

    def children(name: str) -> Array:
        child = _column(fields, name, int)
        return np.append(np.where(child < 0, splits - child - 1, child), np.full(len(output), -1))

    def on_splits(values: Array) -> Array:
        return np.append(values, np.zeros(len(output), values.dtype))

    def on_all(name: str) -> Array:
        figures = np.append(_column(fields, f"internal_{name}"), _column(fields, f"leaf_{name}"))
        return figures if len(figures) or splits else np.zeros(1)

    is_categorical = decision & _CATEGORICAL > 0
    categories: list[tuple[int, ...] | None] = [None] * (splits + len(output))
    bounds, words = _column(fields, "cat_boundaries", int), _column(fields, "cat_threshold", np.uint32)
    for node in np.flatnonzero(is_categorical):
        labels, run = features[feature[node]].labels, int(threshold[node])
        codes = set_bits(words[bounds[run] : bounds[run + 1]])
        categories[node] = tuple(code for code in codes if labels is None or code < len(labels))
    missing_left = np.where(decision >> 2 == _NAN_IS_ZERO, threshold >= 0, decision & _DEFAULT_LEFT > 0)
    # Move a cut that falls among the values read as 0 to the edge of that band.
    edge = np.where(threshold < 0, np.nextafter(-_ZERO, -1), _ZERO)
    columns = {
        "feature": on_splits(feature),
        "threshold": on_splits(np.where(np.abs(threshold) <= _ZERO, edge, threshold)),
        "categories": categories,
        "missing_left": on_splits(missing_left & ~is_categorical),
        "weight": on_all("count"),
        "rows": on_all("count"),
        "cover": on_all("weight"),
        "gain": on_splits(_column(fields, "split_gain")),
        "output": np.append(np.zeros(splits), output),
    }
    return with_mean_outputs(
        binary_tree(Statistics.GAINS, children("left_child"), children("right_child"), columns, first_output)
    )
