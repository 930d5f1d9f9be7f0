"""From a file's bytes to UTF-8, a piece at a time, so that no step keeps other threads waiting."""

import codecs
from collections.abc import Iterator

import chardet

from sapwood.model.common.errors import WrongEncoding
from sapwood.model.common.files import FileBytes
from sapwood.model.common.parallel import runs
from sapwood.model.tree.attachment import ENCODINGS, Reading

PIECE_BYTES = 2**21
_SAMPLE_BYTES = 2**17
_WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# No detector tells the other Latin pages from the Western one. The Thai and Chinese pages claim Western
# words such as “größe” and “país”, and chardet has no way to prefer one candidate to another.
_DETECTED = (*_WESTERN, "utf-32", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949")


def encoding_of(data: bytes | FileBytes, name: str, reading: Reading) -> str:
    if reading.encoding:
        return reading.encoding
    # Plain ASCII says nothing of the encoding, and the first accent may come late.
    start = next((run.start for run in runs(len(data), _SAMPLE_BYTES) if not data[run].isascii()), 0)
    encoding = chardet.detect(
        data[start:] if reading.edition == 1 else data[start : start + 2 * _SAMPLE_BYTES],
        max_bytes=len(data) if reading.edition == 1 else _SAMPLE_BYTES * 3 // 2,
        include_encodings=_WESTERN if reading.edition == 1 else _DETECTED,
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    if encoding is None:
        raise WrongEncoding(
            f"{name} is not a table that Sapwood reads: it holds control codes. "
            "Save it as CSV, Excel or Parquet."
        )
    return encoding


def is_unicode(encoding: str) -> bool:
    return encoding.startswith(("ascii", "utf"))


def encoding_title(encoding: str) -> str:
    return ENCODINGS.get(encoding, encoding.upper())


def utf8_pieces(data: bytes | FileBytes, encoding: str, name: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    for run in runs(len(data), PIECE_BYTES):
        try:
            text = decoder.decode(data[run], final=run.stop == len(data))
            yield (text if run.start else text.removeprefix("\ufeff")).encode()
        except UnicodeError as error:
            before = runs(run.start + getattr(error, "start", 0), PIECE_BYTES)
            line = sum(data[piece].count(b"\n") for piece in before) + 1
            raise WrongEncoding(
                f"Line {line:,} of {name} is not {encoding_title(encoding)} text. Choose its encoding."
            ) from error
