"""CatBoost's binary format, which `.cbm` files and pickles hold."""

from collections.abc import Iterator

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.formats.catboost.flatbuffer import Buffer, FlatTable
from sapwood.model.formats.catboost.saved import (
    CUTOFF,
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
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import Fields
from sapwood.model.formats.containers.json_text import parse_json

MARK = b"CBM1"
_MOST_LEVELS = 24
_SLOT = np.dtype([("key", "<i8"), ("row", "<u4")])
_MEAN = np.dtype([("sum", "<f4"), ("count", "<i4")])
_Key = tuple[Parts, int, int]  # with the kind, and which cutting of the target


def parse_binary(data: bytes, progress: Progress) -> Saved:
    require(data.startswith(MARK), "it does not start as CatBoost's models do")
    file = Buffer(memoryview(data))
    core = file.sized(len(MARK))
    root = Buffer(core).root()
    require(root.text(0) == "FlabuffersModel_v1", "its version is unknown")  # CatBoost's spelling
    model = root.table(1)
    if any(model.raw(slot, 4) for slot in (12, 13, 18)):
        raise SapwoodError(TEXT_REFUSAL)
    statistics = model.tables(7)
    counts = dict(_all_counts(file, len(MARK) + 4 + len(core))) if statistics else {}
    biases = model.array(16, "<f8")
    texts = {pair.text(0): pair for pair in root.tables(2)}
    info: dict[str, object] = {
        name: parse_json(texts[name].text(1), silent) for name in ("params", "class_params") if name in texts
    }
    if CUTOFF in texts:
        info[CUTOFF] = texts[CUTOFF].text(1)
    numbers, labelled = model.tables(5), model.tables(4)
    in_order = [each.integer(1, -1) for each in numbers] == list(range(len(numbers)))
    in_order &= [each.integer(0, -1) for each in labelled] == list(range(len(labelled)))
    require(in_order, "its features are out of order")
    return Saved(
        numbers=list(map(_number_column, numbers)),
        labelled=[LabelColumn(each.integer(1, -1), each.text(2)) for each in labelled],
        one_hot=[
            (each.integer(0, -1), code) for each in model.tables(6) for code in each.array(1, "<i4").tolist()
        ],
        statistics=[_statistic(each, counts) for each in statistics],
        trees=_trees(model, progress),
        scale=model.number(14, 1, "d"),
        biases=biases if len(biases) else np.array([model.number(15, 0, "d")]),
        info=Fields(info, "the model's description"),
    )


def _number_column(column: FlatTable) -> NumberColumn:
    return NumberColumn(
        place=column.integer(2, -1),
        name=column.text(4),
        borders=column.array(3, "<f4").astype(float),
        had_missing=bool(column.integer(0, code="B")),
        missing_right=column.integer(5, code="B") == 2,
    )


def _key(key: FlatTable) -> _Key:
    combination = key.table(0)
    parts = Parts(
        tuple(combination.array(0, "<i4").tolist()),
        tuple(combination.array(1, "<i4,<f4").tolist()),
        tuple(combination.array(2, "<i4,<i4").tolist()),
    )
    return parts, key.integer(1, code="B"), key.integer(2)


def _statistic(statistic: FlatTable, counts: dict[_Key, Counts]) -> SavedStatistic:
    definition = statistic.table(0)
    key = _key(definition.table(0))
    require(key in counts, "a statistic has no counts")
    return SavedStatistic(
        counts=counts[key],
        target_class=definition.integer(1),
        prior=definition.number(2),
        prior_weight=definition.number(3, 1),
        shift=definition.number(4),
        scale=definition.number(5, 1),
        borders=statistic.array(1, "<f4").astype(float),
    )


def _all_counts(file: Buffer, at: int) -> Iterator[tuple[_Key, Counts]]:
    count = file.number("I", at)
    at += 4
    for _ in range(count):
        data = file.sized(at)
        at += 4 + len(data)
        table = Buffer(data).root()
        key = _key(table.table(0))
        yield key, _counts(table, key)


def _items(data: memoryview, kind: np.dtype[np.generic], width: int = 1) -> Array:
    require(width > 0 and len(data) % (kind.itemsize * width) == 0, "a table of counts is cut short")
    return np.frombuffer(data, kind).reshape(-1, width)


def _counts(table: FlatTable, key: _Key) -> Counts:
    parts, number, _ = key
    require(number < len(KINDS), "a statistic is of an unknown kind")
    kind = list(KINDS.values())[number]
    if kind == "mean":
        pairs = _items(table.raw(2), _MEAN)
        counts = np.hstack([pairs["sum"], pairs["count"]])
    else:
        counts = _items(table.raw(2), np.dtype("<i4"), 1 if kind == "frequency" else table.integer(4))
    slots = _items(table.raw(1), _SLOT)[:, 0]
    slots = slots[slots["key"] != EMPTY_SLOT]
    is_whole = 0 < len(slots) <= len(counts) and (slots["row"] < len(counts)).all()
    require(is_whole, "a table's keys do not match its counts")
    return Counts(parts, kind, slots["key"], counts[slots["row"]].astype(float), table.integer(3))


def _trees(model: FlatTable, progress: Progress) -> Iterator[SymmetricTree | NestedTree]:
    outputs = model.integer(0)
    splits, sizes, starts = (model.array(slot, "<i4").astype(np.int64) for slot in (1, 2, 3))
    values, weights = model.array(8, "<f8"), model.array(9, "<f8")
    steps, offsets = model.array(10, "<u2,<u2"), model.array(11, "<u4")
    require(outputs > 0 and len(values) == len(weights) * outputs, "its leaves' values and weights differ")
    are_runs = (sizes >= 0).all() and np.array_equal(starts, np.cumsum(sizes) - sizes)
    require(are_runs and sizes.sum() == len(splits), "its trees do not match its splits")
    require(not len(steps) or len(steps) == len(offsets) == len(splits), "its nodes do not match its splits")
    leaf = 0
    for start, size in tracked(list(zip(starts.tolist(), sizes.tolist(), strict=True)), progress):
        own = slice(start, start + size)
        if len(steps):
            yield _nested(
                splits[own], steps[own].tolist(), offsets[own], weights, values.reshape(-1, outputs)
            )
            continue
        require(size <= _MOST_LEVELS, "a tree is too deep")
        end = leaf + 2**size
        yield SymmetricTree(splits[own], weights[leaf:end], values[leaf * outputs : end * outputs])
        leaf = end


def _nested(
    splits: Ints, steps: list[tuple[int, int]], offsets: Ints, weights: Floats, values: Floats
) -> NestedTree:
    """A step of 0 leads to a leaf that is stored in the node itself."""
    require(steps, "a tree has no nodes")
    nodes = [(0, any(steps[0]))]  # each stored node, with whether it is taken as a split
    left = []
    for stored, is_split in nodes:  # grows as it is walked
        left.append(len(nodes) if is_split else -1)
        for step in steps[stored] if is_split else ():
            require(stored + step < len(steps) and len(nodes) <= 2 * len(steps), "a tree's steps go astray")
            nodes.append((stored + step, step > 0 and any(steps[stored + step])))
    limits.require_within(len(nodes) * values.shape[1], limits.NODE_FIGURES, "figures")
    places, is_leaf = np.array([stored for stored, _ in nodes]), np.array(left) < 0
    leaves = offsets[places[is_leaf]] // values.shape[1]
    require((leaves < len(weights)).all(), "a leaf has no value")
    own_weights, own_values = np.zeros(len(nodes)), np.zeros((len(nodes), values.shape[1]))
    own_weights[is_leaf], own_values[is_leaf] = weights[leaves], values[leaves]
    return NestedTree(np.array(left), splits[places], own_weights, own_values)
