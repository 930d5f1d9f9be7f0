"""numba's cache of compiled kernels, made safe to lose: any fault in it costs only a compilation."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching

_SEAL = b"sapwood sha256 "
_Files: Any = caching.IndexDataCacheFile
_Cache: Any = caching.FunctionCache


class _SealedFiles(_Files):  # type: ignore[misc]
    """Damaged machine code would crash the process, so it is checked. pickle stops before the seal."""

    def _dump(self, obj: object) -> bytes:
        data: bytes = super()._dump(obj)
        return data + _SEAL + hashlib.sha256(data).digest()

    def _load_data(self, name: str) -> object:
        data, seal, digest = Path(self._data_path(name)).read_bytes().rpartition(_SEAL)
        if seal and hashlib.sha256(data).digest() != digest:
            return None  # as if it were not there, so that it is written again
        return super()._load_data(name)


class KernelCache(_Cache):  # type: ignore[misc]
    def __init__(self, function: object) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _SealedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):  # a full or read-only disk, or a damaged index that cannot be replaced
            super().save_overload(signature, compiled)
