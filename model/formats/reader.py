"""The shape of every library's reader, and the file that it is shown."""

import json
import re
from abc import ABC, abstractmethod
from functools import cached_property

from sapwood.model.common.progress import Progress, part
from sapwood.model.formats.containers.fields import Fields
from sapwood.model.formats.containers.json_text import parse_json
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.containers.ubjson import is_ubjson, parse_ubjson
from sapwood.model.tree.ensemble import Ensemble


class Content:
    """A file's bytes, decoded and parsed at most once however many readers look at them."""

    def __init__(self, data: bytes, progress: Progress) -> None:
        self.data = data
        self._progress = progress

    def starts_with(self, pattern: str) -> bool:
        start = self.data[:400].decode(json.detect_encoding(self.data), errors="replace")
        return re.match(pattern, start) is not None

    @cached_property
    def text(self) -> str:
        return self.data.decode(json.detect_encoding(self.data), errors="replace")

    @cached_property
    def members(self) -> Fields:
        """Those of the JSON or UBJSON object that the file holds. Any other file has none."""
        saved = None
        if is_ubjson(self.data):
            saved = parse_ubjson(self.data, part(self._progress, 0, 0.5))
        elif self.starts_with(r"\s*\{"):
            saved = parse_json(self.text, part(self._progress, 0, 0.5))
        return Fields(saved, "the file")


class Reader(ABC):
    """Reads one library's models without importing it. `recognise.READERS` lists them all.

    A reader also recognises its library's files that cannot be read, so as to refuse them with a remedy.
    """

    files: str  # the library and its kinds of file, for the message that lists what opens

    @abstractmethod
    def recognises_file(self, content: Content) -> bool:
        """Whether this is one of the library's own formats. Pickles and skops files arrive as objects."""

    @abstractmethod
    def read_file(self, content: Content, progress: Progress) -> Ensemble: ...

    @abstractmethod
    def recognises_object(self, record: Record) -> bool:
        """Whether this is one of the library's tree models. Wrappers are taken off before."""

    @abstractmethod
    def read_object(self, record: Record, progress: Progress) -> Ensemble: ...


def printout(what: str, remedy: str) -> str:
    """The refusal of a file that shows a model but does not hold it."""
    return f"This is {what}, a printout that leaves out part of the model. {remedy}"
