"""Pickle and joblib files, read without running them: no global is imported and none is called."""

import bz2
import io
import lzma
import pickle
import struct
import zlib
from collections.abc import Callable
from typing import Any, ClassVar

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress, silent
from sapwood.model.formats.containers.pickled_arrays import build_array, build_dtype, byte_count
from sapwood.model.formats.containers.records import Global, Record

_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[], Any]] = {
    (b"\x1f\x8b", b"x\x01", b"x^", b"x\x9c", b"x\xda"): lambda: zlib.decompressobj(zlib.MAX_WBITS | 32),
    (b"BZh",): bz2.BZ2Decompressor,
    (b"\xfd7zXZ", b"]\x00"): lambda: lzma.LZMADecompressor(memlimit=2**30),
}
_CHUNK = 2**24
_MOST_TUPLE_ITEMS = 10**7


def is_pickle(data: bytes) -> bool:
    starts = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
    is_old = data[:1] in b"c(]}" and b"\n_reconstructor\n" in data[:65536]  # protocols 0 and 1 have no mark
    return is_old or any(data.startswith(signatures) for signatures in (starts, *_DECOMPRESSORS))


def unpack(data: bytes, progress: Progress = silent) -> bytes:
    """The bytes inside joblib's compression, if there is any."""
    decompressor = next((make() for starts, make in _DECOMPRESSORS.items() if data.startswith(starts)), None)
    if decompressor is None:
        return data
    unpacked = io.BytesIO()
    while not decompressor.eof:
        progress(0)
        if not unpacked.write(decompressor.decompress(data, _CHUNK)) and not decompressor.eof:
            raise EOFError("the compressed data stops short")
        limits.require_within(unpacked.tell(), limits.UNPACKED_BYTES, "bytes once unpacked")
        data = getattr(decompressor, "unconsumed_tail", b"")
    return unpacked.getvalue()


def read_pickle(data: bytes, progress: Progress = silent) -> Any:
    return _InertUnpickler(io.BytesIO(data), lambda position: progress(position / len(data))).load()


class _Memo(dict[int, Any]):
    """Remembers where each record is kept, so that the array it turns into can take its place."""

    def __init__(self) -> None:
        self.slots: dict[Record, list[int]] = {}

    def __setitem__(self, slot: int, value: Any) -> None:
        super().__setitem__(slot, value)
        if isinstance(value, Record):
            self.slots.setdefault(value, []).append(slot)


class _InertUnpickler(pickle._Unpickler):
    """The pure-Python unpickler, because joblib's inline arrays need a hook on BUILD."""

    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)
    stack: list[Any]
    read: Callable[[int], bytes]

    def __init__(self, stream: io.BytesIO, reached: Callable[[int], None], depth: int = 0) -> None:
        super().__init__(stream, encoding="latin1")
        limits.require_within(depth, 8, "pickles inside one another")
        self.stream, self.reached, self.depth = stream, reached, depth
        self.memo = _Memo()
        self.tuples: dict[int, tuple[Any, int, int]] = {}

    def find_class(self, module: str, name: str) -> Global:
        return Global(module, name)

    def get_extension(self, code: int) -> None:
        raise pickle.UnpicklingError("it uses the extension registry")

    def _instantiate(self, kind: Any, arguments: Any) -> None:
        self.stack.append(_call(kind, tuple(arguments)))

    def load_call(self) -> None:
        arguments = self.stack.pop()
        self._instantiate(self.stack.pop(), arguments)

    def load_call_with_keywords(self) -> None:
        self.stack.pop()
        self.load_call()

    def load_bytearray(self) -> None:
        """The standard method allocates the length that the file claims before reading any of it."""
        (length,) = struct.unpack("<Q", self.read(8))
        self.stack.append(self.read(min(length, limits.UNPACKED_BYTES)))

    def load_build(self) -> None:
        self.reached(self.stream.tell())
        state, record = self.stack.pop(), self.stack[-1]
        if not isinstance(record, Record):
            raise pickle.UnpicklingError("it sets the state of a plain value")
        built: Any
        if record.kind == Global("numpy", "dtype"):
            built = build_dtype(record, state)
        elif record.name == "_reconstruct" and record.kind.module.startswith("numpy"):
            shape, dtype, fortran, data = state[-4:]
            built = build_array(data, dtype, shape, bool(fortran))
        elif record.name == "NumpyArrayWrapper":
            built = self._inline_array(state)
        else:
            record.state = state
            return
        self.stack[-1] = built
        for slot in self.memo.slots.pop(record, ()):
            self.memo[slot] = built

    def _inline_array(self, wrapper: dict[str, Any]) -> Any:
        dtype, shape = wrapper["dtype"], wrapper["shape"]
        if dtype.hasobject:
            return _InertUnpickler(self.stream, self.reached, self.depth + 1).load()
        if wrapper.get("numpy_array_alignment_bytes") is not None:
            self.stream.read(self.stream.read(1)[0])
        return build_array(self.stream.read(byte_count(dtype, shape)), dtype, shape, wrapper["order"] == "F")

    def load_tuple_within_limits(self, load: Callable[[Any], None]) -> None:
        """Hashing a tuple recurses without a check, so a deep or self-doubling one would crash or hang."""
        load(self)
        made = self.stack[-1]
        inner = [self.tuples[id(item)] for item in made if id(item) in self.tuples]
        depth = 1 + max((entry[1] for entry in inner), default=0)
        size = len(made) + sum(entry[2] for entry in inner)
        limits.require_within(depth, limits.NESTING, "levels of nesting")
        limits.require_within(size, _MOST_TUPLE_ITEMS, "items in one tuple")
        self.tuples[id(made)] = (made, depth, size)

    dispatch[pickle.REDUCE[0]] = dispatch[pickle.NEWOBJ[0]] = load_call
    dispatch[pickle.NEWOBJ_EX[0]] = load_call_with_keywords
    dispatch[pickle.BYTEARRAY8[0]] = load_bytearray
    dispatch[pickle.BUILD[0]] = load_build
    for code in pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3:
        dispatch[code] = lambda self, load=dispatch[code]: self.load_tuple_within_limits(load)


def _call(kind: Any, arguments: tuple[Any, ...]) -> Any:
    """What stands for the result of a call: data for the few calls that only carry data, else a record."""
    if not isinstance(kind, Global):
        return Record(Global("", "result of a call"), arguments)
    if kind.module.startswith("numpy") and kind.name == "scalar":
        dtype, data = arguments
        return data if dtype.hasobject else build_array(data, dtype, (1,))[0] if dtype.itemsize else ""
    if kind.module.startswith("numpy") and kind.name == "_frombuffer":
        return _array_from_buffer(*arguments)
    if kind == Global("_codecs", "encode"):
        return str.encode(arguments[0], "latin1")
    if kind.name in ("bytearray", "bytes") and kind.module in ("builtins", "__builtin__"):
        content = arguments[0] if arguments else b""
        return content if isinstance(content, bytes) else str.encode(content, "latin1")
    if kind.name == "_reconstructor" and isinstance(arguments[0], Global):
        return Record(arguments[0])  # how protocols 0 and 1 make an instance
    if kind.module.startswith("joblib") and kind.name in ("NDArrayWrapper", "ZNDArrayWrapper"):
        raise SapwoodError(
            "This file was written by a joblib older than 0.10. Save it again with a newer one."
        )
    return Record(kind, arguments)


def _array_from_buffer(data: Any, dtype: Any, shape: Any, order: str, axes: Any = None) -> Any:
    array = build_array(data, dtype, shape, order == "F")
    return array if axes is None else array.transpose(axes)
