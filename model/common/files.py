"""Reading and writing whole files, with the system's errors in plain words."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError


@contextmanager
def opened(path: Path) -> Iterator[BufferedReader]:
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise SapwoodError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


class FileBytes:
    """A file that is sliced like bytes, and never held in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with opened(path) as stream:
            self._size = stream.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, run: slice) -> bytes:
        start, stop, _ = run.indices(self._size)
        with opened(self._path) as stream:
            stream.seek(start)
            return stream.read(stop - start)


def read_file(path: Path) -> bytes:
    with opened(path) as stream:
        limits.require_within(path.stat().st_size, limits.FILE_BYTES, f"bytes in {path.name}")
        data = stream.read()
    if not data or data.isspace():
        raise SapwoodError(f"{path.name} is empty. Save it again from the program that made it.")
    return data


class FileChanged(SapwoodError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path.name} was changed by another window or program.")
        self.path = path


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def require_unchanged(path: Path, digest: str) -> None:
    """By content, since times and sizes can stay the same. A file that is gone has nothing to lose."""
    try:
        with path.open("rb") as stream:
            is_same = hashlib.file_digest(stream, "sha256").hexdigest() == digest
    except FileNotFoundError:
        return
    except OSError:
        is_same = False
    if not is_same:
        raise FileChanged(path)


def protect(output: Path, *inputs: Path | str | None) -> None:
    for path in filter(None, inputs):
        with suppress(OSError):  # one of the two does not exist
            if output.samefile(path):
                raise SapwoodError(
                    f"{output.name} is an input, which Sapwood never overwrites. Choose another name."
                )


def write_file(path: Path, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Replace the file in one step, so that a crash or a full disk leaves the old one intact."""
    target = path.resolve()
    draft = target.with_name(f".sapwood-{uuid.uuid4().hex}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "The file is read-only")
        with draft.open("xb") as stream:
            try:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                stream.close()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise SapwoodError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place."
        ) from error
