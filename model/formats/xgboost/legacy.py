"""XGBoost's legacy binary, turned into the members that its JSON would have."""

import re
import struct
from typing import Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Array
from sapwood.model.common.progress import Progress
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import Fields

_MARK = b"binf"  # from 1.1
_WITH_SETTINGS = b"CONFIG-offset:"  # in the pickles of 1.0 to 1.2, before the binary's length
# Older files have no mark, so the objective and the booster after their parameters must do.
_UNMARKED = re.compile(rb".{136}.\0{7}[\w:]{1,60}.\0{7}(gbtree|dart|gblinear)", re.DOTALL)
_LEARNER = struct.Struct("<f7i104x")
_BOOSTER = struct.Struct("<2i152x")
_TREE = struct.Struct("<4xi12xi124x")
_LENGTH = struct.Struct("<Q")
_NODE = np.dtype([("parent", "<i4"), ("left", "<i4"), ("right", "<i4"), ("split", "<u4"), ("value", "<f4")])
_FIGURES = np.dtype([("gain", "<f4"), ("hessian", "<f4"), ("weight", "<f4"), ("children", "<i4")])


def is_legacy(data: bytes) -> bool:
    return data.startswith((_MARK, _WITH_SETTINGS)) or _UNMARKED.match(data) is not None


def parse_legacy(data: bytes, progress: Progress) -> Fields:
    stream = _Stream(data)
    if stream.skips(_WITH_SETTINGS):
        stream.unpack(_LENGTH)
    stream.skips(_MARK)
    score, features, classes, has_attributes, _, major, minor, targets = stream.unpack(_LEARNER)
    objective, kind = stream.text(), stream.text()
    require(kind in ("gbtree", "dart", "gblinear"), "its booster is of an unknown kind")
    booster: dict[str, object] = {"name": kind}
    attributes = {}
    if kind != "gblinear":
        booster["model"] = _model(stream, kind == "dart", progress)
        for _ in range(stream.length() if has_attributes else 0):
            name = stream.text()
            attributes[name] = stream.text()
    parameters = {
        "base_score": repr(score),
        "num_feature": features,
        "num_class": classes,
        "num_target": targets,
    }
    learner = {
        "learner_model_param": parameters,
        "objective": {"name": objective.removeprefix("gpu:")},
        "gradient_booster": booster,
        "attributes": attributes,
    }
    return Fields({"learner": learner, "version": [major, minor]}, "the file")


def _model(stream: "_Stream", is_dart: bool, progress: Progress) -> dict[str, object]:
    count, side_by_side = stream.unpack(_BOOSTER)
    require(count >= 0, "its number of trees is negative")
    trees = []
    nodes = 0
    for position in range(count):
        progress(position / count)
        size, width = stream.unpack(_TREE)
        require(size > 0 and width in (0, 1), "a tree's size is impossible")
        nodes += size
        limits.require_within(nodes, limits.NODES, "nodes")
        trees.append(_tree(stream.array(_NODE, size), stream.array(_FIGURES, size)))
    model = {
        "trees": trees,
        "tree_info": stream.array(np.dtype("<i4"), count),
        "gbtree_model_param": {"num_parallel_tree": side_by_side},
    }
    if is_dart and count:
        model["weight_drop"] = stream.array(np.dtype("<f4"), stream.length())
    return model


def _tree(nodes: Array, figures: Array) -> dict[str, object]:
    return {
        "tree_param": {},
        "left_children": nodes["left"],
        "right_children": nodes["right"],
        "split_indices": nodes["split"] & 0x7FFFFFFF,
        "default_left": nodes["split"] >> 31,
        "split_conditions": nodes["value"],
        "loss_changes": figures["gain"],
        "sum_hessian": figures["hessian"],
    }


class _Stream:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0

    def skips(self, mark: bytes) -> bool:
        found = self._data.startswith(mark, self._at)
        if found:
            self._advance(len(mark))
        return found

    def unpack(self, layout: struct.Struct) -> tuple[Any, ...]:
        return layout.unpack_from(self._data, self._advance(layout.size))

    def length(self) -> int:
        return int(self.unpack(_LENGTH)[0])

    def text(self) -> str:
        start = self._advance(self.length())
        return self._data[start : self._at].decode(errors="replace")

    def array(self, dtype: np.dtype[Any], count: int) -> Array:
        return np.frombuffer(self._data, dtype, count, self._advance(count * dtype.itemsize))

    def _advance(self, size: int) -> int:
        require(self._at + size <= len(self._data), "the data stops short")
        self._at += size
        return self._at - size
