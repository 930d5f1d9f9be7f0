"""Universal Binary JSON, as XGBoost writes it."""

import struct
from typing import Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.progress import Progress, silent
from sapwood.model.formats.containers.damage import damaged, parsing, require

_NUMBERS = {ord(marker): struct.Struct(f">{code}") for marker, code in zip("iUIlLdD", "bBhiqfd", strict=True)}
_CONSTANTS = {ord("Z"): None, ord("T"): True, ord("F"): False}


def is_ubjson(data: bytes) -> bool:
    return data[:1] == b"{" and data[1:2] in (b"L", b"l", b"I", b"U", b"i")


def parse_ubjson(data: bytes, progress: Progress = silent) -> Any:
    parser = _Parser(data, progress)
    return parser.value(parser.marker(), 0)


class _Parser:
    def __init__(self, data: bytes, progress: Progress) -> None:
        self._data = data
        self._progress = progress
        self._at = 0

    def marker(self) -> int:
        return self._data[self._skip(1)]

    def value(self, marker: int, depth: int) -> Any:
        if marker in _NUMBERS:
            return _NUMBERS[marker].unpack_from(self._data, self._skip(_NUMBERS[marker].size))[0]
        if marker in _CONSTANTS:
            return _CONSTANTS[marker]
        if marker == ord("S"):
            return self._text()
        limits.require_within(depth, limits.NESTING, "levels of nesting")
        if marker == ord("["):
            return self._array(depth + 1)
        if marker != ord("{"):
            raise damaged(f"byte {self._at} starts no value")
        self._progress(self._at / len(self._data))
        members = {}
        while not self._takes("}"):
            key = self._text()
            members[key] = self.value(self.marker(), depth + 1)
        return members

    def _array(self, depth: int) -> Any:
        if self._takes("$"):
            marker = self.marker()
            require(marker in _NUMBERS, "a typed array is not of numbers")
            number = _NUMBERS[marker]
            if not self._takes("#"):
                raise damaged("a typed array has no length")
            count = self._length()
            return np.frombuffer(self._data, number.format, count, self._skip(count * number.size))
        if self._takes("#"):
            return [self.value(self.marker(), depth) for _ in range(self._length())]
        items = []
        while not self._takes("]"):
            items.append(self.value(self.marker(), depth))
        return items

    def _takes(self, character: str) -> bool:
        found = self.marker() == ord(character)
        if not found:
            self._at -= 1
        return found

    def _skip(self, size: int) -> int:
        if self._at + size > len(self._data):
            raise damaged("the data stops short")
        self._at += size
        return self._at - size

    def _length(self) -> int:
        marker = self.marker()
        length = self.value(marker, 0) if marker in _NUMBERS else None
        if not isinstance(length, int) or length < 0:
            raise damaged(f"byte {self._at} holds no length")
        return length

    def _text(self) -> str:
        start = self._skip(self._length())
        with parsing("a text", UnicodeDecodeError):
            return self._data[start : self._at].decode()
