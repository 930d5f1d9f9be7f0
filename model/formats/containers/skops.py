"""skops files: a zip of `schema.json` and `.npy` members."""

import io
import json
import zipfile
from typing import Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import NotAModel
from sapwood.model.common.progress import Progress
from sapwood.model.formats.containers.records import Global, Record


def read_skops(data: bytes, progress: Progress) -> Any:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "schema.json" not in archive.namelist():
            raise NotAModel("This zip archive is not a skops file. Unpack it and open the model inside.")
        size = sum(member.file_size for member in archive.infolist())
        limits.require_within(size, limits.UNPACKED_BYTES, "bytes once unpacked")
        return _Schema(archive, progress).build(json.loads(archive.read("schema.json")))


class _Schema:
    def __init__(self, archive: zipfile.ZipFile, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._members: dict[str, Any] = {}

    def build(self, node: dict[str, Any]) -> Any:
        kind, content = Global(str(node["__module__"]), str(node["__class__"])), node.get("content")
        match node["__loader__"], content:
            case "JsonNode", str():
                return json.loads(content)
            case "ListNode" | "SetNode", list():
                return [self.build(item) for item in content]
            case "TupleNode", list():
                return tuple(self.build(item) for item in content)
            case "DictNode", dict():
                return {key: self.build(value) for key, value in content.items()}
            case "DefaultDictNode", dict():
                return self.build(content["main"])
            case "NdArrayNode", list():
                shape, items = self.build(node["shape"]), [self.build(item) for item in content]
                items = [item for row in items for item in row] if len(shape) == 2 else items
                return np.fromiter(items, object, len(items)).reshape(shape)
            case "NdArrayNode" | "BytesNode" | "BytearrayNode", None:
                return self._member(node["file"], is_array=node["__loader__"] == "NdArrayNode")
            case "ObjectNode" | "TreeNode", dict():
                return Record(kind, state=self.build(content))
            case "TypeNode" | "FunctionNode", _:
                return kind
        return Record(kind)

    def _member(self, name: str, is_array: bool) -> Any:
        if name not in self._members:
            self._progress(len(self._members) / len(self._archive.filelist))
            data = self._archive.read(name)
            self._members[name] = np.lib.format.read_array(io.BytesIO(data))[()] if is_array else data
        return self._members[name]
