"""Reading a flatbuffer's tables by slot number, with every offset and length checked."""

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from sapwood.model.common.arrays import Array
from sapwood.model.formats.containers.damage import require

_READINGS = 4  # of each byte; offsets that all point at one long list would otherwise multiply the work


class Buffer:
    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._allowance = _READINGS * len(data)

    def number(self, code: str, at: int) -> Any:
        """`code` is the letter that `struct` has for its type."""
        require(0 <= at <= len(self._data) - struct.calcsize(code), "an offset points outside the file")
        return struct.unpack_from("<" + code, self._data, at)[0]

    def sized(self, at: int, item_size: int = 1) -> memoryview:
        """The items that follow their 32-bit count."""
        size = self.number("I", at) * item_size
        require(at + 4 + size <= len(self._data), "a list runs past the end of the file")
        self._allowance -= size
        require(self._allowance >= 0, "its lists overlap")
        return self._data[at + 4 : at + 4 + size]

    def target(self, at: int) -> int:
        return at + int(self.number("I", at))

    def root(self) -> "FlatTable":
        return FlatTable(self, self.target(0))


class FlatTable:
    """A field that equals its default is left out of the file, and a list that is left out is empty."""

    def __init__(self, buffer: Buffer, at: int) -> None:
        self._buffer, self._at = buffer, at
        self._slots = at - buffer.number("i", at)
        self._slot_count = (buffer.number("H", self._slots) - 4) // 2

    def _place(self, slot: int) -> int:
        """0 if the field is left out."""
        offset = self._buffer.number("H", self._slots + 4 + 2 * slot) if slot < self._slot_count else 0
        return self._at + offset if offset else 0

    def integer(self, slot: int, default: int = 0, code: str = "i") -> int:
        return int(self._buffer.number(code, at)) if (at := self._place(slot)) else default

    def number(self, slot: int, default: float = 0.0, code: str = "f") -> float:
        return float(self._buffer.number(code, at) if (at := self._place(slot)) else default)

    def raw(self, slot: int, item_size: int = 1) -> memoryview:
        at = self._place(slot)
        return self._buffer.sized(self._buffer.target(at), item_size) if at else memoryview(b"")

    def array(self, slot: int, kind: DTypeLike) -> Array:
        return np.frombuffer(self.raw(slot, np.dtype(kind).itemsize), kind)

    def text(self, slot: int) -> str:
        return bytes(self.raw(slot)).decode(errors="replace")

    def table(self, slot: int) -> "FlatTable":
        require(at := self._place(slot), "a part of it is absent")
        return FlatTable(self._buffer, self._buffer.target(at))

    def tables(self, slot: int) -> list["FlatTable"]:
        count = len(self.raw(slot, 4)) // 4
        first = self._buffer.target(self._place(slot)) + 4 if count else 0
        return [FlatTable(self._buffer, self._buffer.target(first + 4 * each)) for each in range(count)]
