"""CatBoost's JSON."""

from collections.abc import Iterator

import numpy as np

from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress, tracked
from sapwood.model.formats.catboost.saved import (
    EMPTY_SLOT,
    KINDS,
    TEXT_REFUSAL,
    Counts,
    LabelColumn,
    NestedTree,
    NumberColumn,
    Parts,
    Saved,
    SavedStatistic,
    SymmetricTree,
)
from sapwood.model.formats.containers.damage import parsing, require
from sapwood.model.formats.containers.fields import Fields, as_fields, as_floats, as_kind, as_label, as_number

_UNDERSTOOD = ("float_features", "categorical_features", "ctrs", "cat_features_hash")


def parse_exported(saved: Fields, progress: Progress) -> Saved:
    described, info = saved.fields("features_info"), saved.fields("model_info", {})
    for kind, listed in as_kind(described.state, dict, "“features_info”").items():
        if kind not in _UNDERSTOOD and isinstance(listed, list) and listed:
            raise SapwoodError(TEXT_REFUSAL)
    labelled = _entries(described, "categorical_features")
    statistics, counts = _entries(described, "ctrs"), {}
    if statistics:
        _refuse_shared_counts(info)
    for statistic in statistics:
        if (name := statistic.text("identifier")) not in counts:
            counts[name] = _counts(statistic, saved.fields("ctr_data").fields(name))
    scale, bias = saved.sequence("scale_and_bias", 2, default=(1, 0))
    return Saved(
        numbers=list(map(_number_column, _entries(described, "float_features"))),
        labelled=[LabelColumn(each.integer("flat_feature_index"), _name(each)) for each in labelled],
        one_hot=[
            (position, _hash(code))
            for position, each in enumerate(labelled)
            for code in each.sequence("values", default=())
        ],
        statistics=[_statistic(each, counts[each.text("identifier")]) for each in statistics],
        trees=_trees(saved, progress),
        scale=as_number(scale, "the scale"),
        biases=as_floats(bias if isinstance(bias, list) else [bias], "the bias"),
        info=info,
        labels=tuple(
            as_label(each.value("value", ""), "a label") for each in _entries(described, "cat_features_hash")
        ),
    )


def _entries(owner: Fields, name: str) -> list[Fields]:
    return [as_fields(entry, f"an entry of “{name}”") for entry in owner.sequence(name, default=())]


def _name(column: Fields) -> str:
    return as_label(column.text("feature_id", ""), "a name")


def _hash(value: object) -> int:
    code = as_kind(value, int, "a label's hash")
    require(-(2**31) <= code < 2**31, "a label's hash is out of range")
    return code


def _borders(owner: Fields) -> Floats:
    return owner.floats("borders", default=()).astype(np.float32).astype(float)


def _number_column(column: Fields) -> NumberColumn:
    return NumberColumn(
        place=column.integer("flat_feature_index"),
        name=_name(column),
        borders=_borders(column),
        had_missing=column.value("has_nans", False) is True,
        missing_right=column.text("nan_value_treatment", "") == "AsTrue",
    )


def _refuse_shared_counts(info: Fields) -> None:
    """The JSON keeps one table for a kind of statistic, however many ways the target was cut for it."""
    options = info.fields("params", {}).fields("cat_feature_params", {})
    by_column = options.fields("per_feature_ctrs", {})
    lists = [_entries(options, "simple_ctrs"), _entries(options, "combinations_ctrs")]
    lists += [_entries(by_column, name) for name in as_kind(by_column.state, dict, "“per_feature_ctrs”")]
    for listed in lists:
        cuttings: dict[str, object] = {}
        for each in listed:
            cutting = each.get("target_binarization")
            if cuttings.setdefault(each.text("ctr_type", ""), cutting) != cutting:
                raise SapwoodError(
                    "This CatBoost model cuts the target in several ways for one kind of statistic, and its "
                    'JSON keeps the counts of only one. Save the original with save_model("model.cbm").'
                )


def _parts(statistic: Fields) -> Parts:
    labelled, cuts, matches = [], [], []
    for part in _entries(statistic, "elements"):
        kind = part.text("combination_element")
        if kind == "cat_feature_value":
            labelled.append(part.integer("cat_feature_index"))
        elif kind == "float_feature":
            cuts.append((part.integer("float_feature_index"), float(np.float32(part.number("border")))))
        else:
            require(kind == "cat_feature_exact_value", "a combination has a part of an unknown kind")
            matches.append((part.integer("cat_feature_index"), _hash(part.value("value"))))
    return Parts(tuple(labelled), tuple(cuts), tuple(matches))


def _counts(statistic: Fields, table: Fields) -> Counts:
    require(statistic.text("ctr_type") in KINDS, "a statistic is of an unknown kind")
    stride, flat = table.integer("hash_stride"), list(table.sequence("hash_map"))
    require(flat and stride > 1 and len(flat) % stride == 0, "a table of counts is cut short")
    with parsing("a table's keys", ValueError, OverflowError):
        listed = [int(as_kind(key, str, "a table's key")) for key in flat[::stride]]
        keys = np.array(listed, np.uint64).view(np.int64)
    del flat[::stride]
    counts = as_floats(flat, "a table of counts").reshape(len(keys), -1)
    is_used = keys != EMPTY_SLOT
    kind, denominator = KINDS[statistic.text("ctr_type")], table.number("counter_denominator", 0)
    return Counts(_parts(statistic), kind, keys[is_used], counts[is_used], denominator)


def _statistic(statistic: Fields, counts: Counts) -> SavedStatistic:
    return SavedStatistic(
        counts=counts,
        target_class=statistic.integer("target_border_idx", 0),
        prior=statistic.number("prior_numerator"),
        prior_weight=statistic.number("prior_denomerator"),  # CatBoost's spelling
        shift=statistic.number("shift"),
        scale=statistic.number("scale"),
        borders=_borders(statistic),
    )


def _trees(saved: Fields, progress: Progress) -> Iterator[SymmetricTree | NestedTree]:
    listed = saved.first_of("oblivious_trees", "trees")
    for entry in tracked(saved.sequence(listed), progress):
        tree = as_fields(entry, "a tree")
        if listed == "trees":
            yield _nested(tree)
        else:
            splits = np.array([split.integer("split_index") for split in _entries(tree, "splits")], np.int64)
            yield SymmetricTree(splits, tree.floats("leaf_weights"), tree.floats("leaf_values"))


def _nested(root: Fields) -> NestedTree:
    nodes = [root]
    left, splits, weights = [], [], []
    leaf_values = {}
    for position, node in enumerate(nodes):  # grows as it is walked
        if "split" in node:
            left.append(len(nodes))
            splits.append(node.fields("split").integer("split_index"))
            weights.append(0.0)
            nodes += [node.fields("left"), node.fields("right")]
        else:
            left.append(-1)
            splits.append(-1)
            weights.append(node.number("weight", 0))
            leaf_values[position] = _leaf_values(node)
    widths = set(map(len, leaf_values.values()))
    require(len(widths) == 1 and 0 not in widths, "a tree's leaves differ in their number of values")
    values = np.zeros((len(nodes), widths.pop()))
    values[list(leaf_values)] = list(leaf_values.values())
    return NestedTree(np.array(left), np.array(splits), np.array(weights), values)


def _leaf_values(leaf: Fields) -> Floats:
    if isinstance(leaf.value("value"), list):
        return leaf.floats("value")
    return np.array([leaf.number("value")])
