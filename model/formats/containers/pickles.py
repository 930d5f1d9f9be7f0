"""Pickle and joblib files, read without running them: no global is imported and none is called."""

import bz2
import io
import lzma
import pickle
import traceback
import zlib
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress, silent
from sapwood.model.formats.containers.damage import damaged, parsing, require
from sapwood.model.formats.containers.fields import as_fields, as_kind, as_sequence
from sapwood.model.formats.containers.pickled_arrays import (
    array_from_buffer,
    array_from_state,
    build_array,
    build_dtype,
    build_scalar,
    byte_count,
)
from sapwood.model.formats.containers.records import Global, Record

_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[], Any]] = {
    (b"\x1f\x8b", b"x\x01", b"x^", b"x\x9c", b"x\xda"): lambda: zlib.decompressobj(zlib.MAX_WBITS | 32),
    (b"BZh",): bz2.BZ2Decompressor,
    (b"\xfd7zXZ", b"]\x00"): lambda: lzma.LZMADecompressor(memlimit=2**30),
}
_LZ4 = b'\x04"M\x18'
_OLD_JOBLIB = (
    "This file was written by a joblib older than 0.10. Load it there, and save it with pickle.dump."
)
_DILL = ("dill._dill", "dill.dill")
_CHUNK = 2**24
_KEPT_UNMEASURED = 2**28
_MOST_TUPLE_ITEMS = 10**7


def is_pickle(data: bytes) -> bool:
    starts = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
    is_old = data[:1] in b"c(]}" and b"\n_reconstructor\n" in data[:65536]  # protocols 0 and 1 have no mark
    return is_old or any(data.startswith(signatures) for signatures in (starts, *_DECOMPRESSORS))


def unpack(data: bytes, progress: Progress = silent) -> bytes:
    """The bytes inside joblib's compression, if there is any."""
    if data.startswith(_LZ4):
        raise SapwoodError("This joblib file is compressed with LZ4. Save it again with compress=3.")
    if data.startswith(b"ZF0x"):
        raise SapwoodError(_OLD_JOBLIB)
    make = next((make for starts, make in _DECOMPRESSORS.items() if data.startswith(starts)), None)
    if make is None:
        return data
    # Large content is first only measured, so that content past the limit never takes its memory.
    kept: list[bytes] = []
    size = 0
    for chunk in _chunks(make(), data, progress):
        size += len(chunk)
        limits.require_within(size, limits.UNPACKED_BYTES, "bytes once unpacked")
        if size <= _KEPT_UNMEASURED:
            kept.append(chunk)
        else:
            kept.clear()
    unpacked = io.BytesIO()
    unpacked.writelines(kept if size <= _KEPT_UNMEASURED else _chunks(make(), data, progress))
    return unpacked.getvalue()


def _chunks(decompressor: Any, data: bytes, progress: Progress) -> Iterator[bytes]:
    while not decompressor.eof:
        progress(0)
        with parsing("the compressed data", zlib.error, lzma.LZMAError, OSError):
            chunk = decompressor.decompress(data, _CHUNK)
        require(chunk or decompressor.eof, "the compressed data stops short")
        yield chunk
        data = getattr(decompressor, "unconsumed_tail", b"")


def read_pickle(data: bytes, progress: Progress = silent) -> Any:
    unpickler = _InertUnpickler(io.BytesIO(data), lambda position: progress(position / len(data)))
    try:
        return unpickler.load()
    except Exception as error:
        # The standard unpickler meets bad input with any kind of exception. One from our hooks is ours.
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        if frame.f_globals is not vars(pickle):
            raise
        problem = "it stops short" if isinstance(error, EOFError) else type(error).__name__
        raise damaged(
            f"the pickle cannot be read past byte {unpickler.stream.tell():,} ({problem})"
        ) from error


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
        self.stream = stream
        self.reached = reached
        self.depth = depth
        self.memo = _Memo()
        self.tuples: dict[int, tuple[Any, int, int]] = {}

    def find_class(self, module: str, name: str) -> Global:
        return Global(label_of(module), label_of(name))

    def get_extension(self, code: int) -> None:
        raise damaged("the pickle uses the extension registry")

    def _instantiate(self, kind: Any, arguments: Any) -> None:
        self.stack.append(_call(kind, tuple(as_sequence(arguments, "a call's arguments"))))

    def _pop(self) -> Any:
        require(self.stack, "the pickle takes more values than it gives")
        return self.stack.pop()

    def load_call(self) -> None:
        arguments = self._pop()
        self._instantiate(self._pop(), arguments)

    def load_call_with_keywords(self) -> None:
        self._pop()
        self.load_call()

    def load_bytearray(self) -> None:
        """The standard method allocates the length that the file claims before reading any of it."""
        length = int.from_bytes(self.read(8), "little")
        self.stack.append(self.read(min(length, limits.UNPACKED_BYTES)))

    def load_build(self) -> None:
        self.reached(self.stream.tell())
        state = self._pop()
        record = self._pop()
        if not isinstance(record, Record):
            raise damaged("the pickle sets the state of a plain value")
        built: Any
        if record.kind == Global("numpy", "dtype"):
            built = build_dtype(record, state)
        elif record.name == "_reconstruct" and record.kind.module.startswith("numpy"):
            built = array_from_state(state)
        elif record.name == "NumpyArrayWrapper":
            built = self._inline_array(state)
        else:
            record.state = state
            self.stack.append(record)
            return
        self.stack.append(built)
        for slot in self.memo.slots.pop(record, ()):
            self.memo[slot] = built

    def _inline_array(self, state: object) -> Any:
        wrapper = as_fields(state, "joblib's array")
        dtype = as_kind(wrapper.value("dtype"), np.dtype, "an array's type")
        if dtype.hasobject:
            return _InertUnpickler(self.stream, self.reached, self.depth + 1).load()
        if "numpy_array_alignment_bytes" in wrapper:
            padding = int.from_bytes(self.stream.read(1))
            self.stream.read(padding)
        shape = wrapper.value("shape")
        data = self.stream.read(min(byte_count(dtype, shape), limits.UNPACKED_BYTES))
        return build_array(data, dtype, shape, wrapper.text("order") == "F")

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
    first = arguments[0] if arguments else b""
    if kind.module.startswith("numpy") and kind.name == "scalar":
        return build_scalar(arguments)
    if kind.module.startswith("numpy") and kind.name == "_frombuffer":
        return array_from_buffer(arguments)
    if kind.module in _DILL and (helped := _from_dill(kind.name, arguments)) is not None:
        return helped
    if kind == Global("_codecs", "encode"):
        return _as_bytes(first)
    if kind.name in ("bytearray", "bytes") and kind.module in ("builtins", "__builtin__"):
        return _as_bytes(first)
    if kind.name == "_reconstructor" and isinstance(first, Global):
        return Record(first)  # how protocols 0 and 1 make an instance
    if "joblib" in kind.module and kind.name in ("NDArrayWrapper", "ZNDArrayWrapper"):
        raise SapwoodError(_OLD_JOBLIB)
    return Record(kind, arguments)


def _from_dill(helper: str, arguments: tuple[Any, ...]) -> object:
    """dill writes arrays and built-in types through helpers of its own."""
    if helper == "_load_type" and arguments:
        return Global("builtins", label_of(as_kind(arguments[0], str, "a type's name")))
    if helper == "_create_array" and len(arguments) > 2:
        maker, _, state, *_ = arguments
        if isinstance(maker, Global) and maker.name == "_reconstruct":  # a masked array has another
            return array_from_state(state)
    return None


def _as_bytes(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    text = as_kind(content, str, "the content of bytes")
    with parsing("the content of bytes", UnicodeEncodeError):
        return text.encode("latin1")
