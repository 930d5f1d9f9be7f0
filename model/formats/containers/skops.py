"""skops files: a zip of `schema.json` and `.npy` members."""

import io
import lzma
import struct
import tokenize
import zipfile
import zlib

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import NotAModel
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress
from sapwood.model.formats.containers.damage import parsing, require
from sapwood.model.formats.containers.fields import Fields, as_fields, as_sequence
from sapwood.model.formats.containers.json_text import parse_json
from sapwood.model.formats.containers.pickled_arrays import dimensions, object_array
from sapwood.model.formats.containers.records import Global, Record

_ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)
# The header of a .npy member is Python source, and claims any size.
_NPY_ERRORS = (SyntaxError, tokenize.TokenError, MemoryError, OverflowError, TypeError, ValueError)


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_skops(data: bytes, progress: Progress) -> object:
    with parsing("the zip archive", *_ZIP_ERRORS):
        archive = zipfile.ZipFile(io.BytesIO(data))
    with archive:
        if "schema.json" not in archive.namelist():
            raise NotAModel("This zip archive is not a skops file. Unpack it and open the model inside.")
        size = sum(member.file_size for member in archive.infolist())
        limits.require_within(size, limits.UNPACKED_BYTES, "bytes once unpacked")
        schema = _Schema(archive, progress)
        return schema.build(parse_json(schema.read("schema.json")), 0)


class _Schema:
    def __init__(self, archive: zipfile.ZipFile, progress: Progress) -> None:
        self._archive = archive
        self._progress = progress
        self._names = set(archive.namelist())
        self._members: dict[str, object] = {}

    def read(self, name: str) -> bytes:
        require(name in self._names, f"the archive lacks {label_of(name)}")
        with parsing(name, *_ZIP_ERRORS):
            return self._archive.read(name)

    def build(self, saved: object, depth: int) -> object:
        limits.require_within(depth, limits.NESTING, "levels of nesting")
        node = as_fields(saved, "an entry of the schema")
        kind = Global(label_of(node.text("__module__")), label_of(node.text("__class__")))
        loader, content = node.text("__loader__"), node.get("content")
        match loader, content:
            case "JsonNode", str(text):
                return parse_json(text)
            case "ListNode" | "SetNode", list(items):
                return [self.build(item, depth + 1) for item in items]
            case "TupleNode", list(items):
                return tuple(self.build(item, depth + 1) for item in items)
            case "DictNode", dict(members):
                return {key: self.build(value, depth + 1) for key, value in members.items()}
            case "DefaultDictNode", dict():
                return self.build(node.fields("content").value("main"), depth + 1)
            case "NdArrayNode", list():
                return self._objects(node, depth)
            case "NdArrayNode" | "BytesNode" | "BytearrayNode", None:
                return self._member(node.text("file"), is_array=loader == "NdArrayNode")
            case "ObjectNode" | "TreeNode", dict():
                return Record(kind, state=self.build(content, depth + 1))
            case "TypeNode" | "FunctionNode", _:
                return kind
        return Record(kind)

    def _objects(self, node: Fields, depth: int) -> object:
        shape = dimensions(self.build(node.value("shape"), depth + 1))
        items = [self.build(item, depth + 1) for item in node.sequence("content")]
        if len(shape) == 2:
            items = [item for row in items for item in as_sequence(row, "a row of an array")]
        return object_array(items, shape)

    def _member(self, name: str, is_array: bool) -> object:
        if name not in self._members:
            self._progress(len(self._members) / len(self._names))
            data = self.read(name)
            self._members[name] = _read_array(name, data) if is_array else data
        return self._members[name]


def _read_array(name: str, data: bytes) -> object:
    with parsing(name, *_NPY_ERRORS):
        array = np.lib.format.read_array(io.BytesIO(data))
    dimensions(array.shape)
    return array[()]
