"""Labels that a model knows only by their hashes, as CatBoost's does."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, Mask
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import MISSING_WORDS, Labels

_GAPS = ("nan", "", " ", "<NA>")  # what a missing cell becomes when its column is turned into text
_TRUTHS = {"true": ("1", "True", "true", "TRUE"), "false": ("0", "False", "false", "FALSE")}
_WHOLE = re.compile(r"([-+]?\d{1,30})(\.0*)?", re.ASCII)
_DECIMAL = re.compile(r"[-+]?\d{0,30}\.\d{1,30}", re.ASCII)


def hash_of(label: str) -> int:
    """The low 32 bits of CityHash64 1.0.2, signed."""
    from clickhouse_cityhash.cityhash import CityHash64

    low: int = CityHash64(label.encode(errors="replace")) & 0xFFFFFFFF
    return low - 2**32 if low >= 2**31 else low


def _spellings(label: str) -> Iterator[str]:
    """What training may have made of a cell, as it stands first."""
    yield label
    yield (text := label.strip())
    yield from (f" {text}", f"{text} ")  # pandas keeps the space beside a separator, and Sapwood does not
    yield from _TRUTHS.get(text.lower(), ())
    if whole := _WHOLE.fullmatch(text):
        yield str(int(whole[1]))
        yield f"{int(whole[1])}.0"
    elif _DECIMAL.fullmatch(text):
        yield str(float(text))


@dataclass(frozen=True, eq=False)
class KnownHashes:
    """Those of one column that make a difference to the model."""

    hashes: frozenset[int]
    complete: bool = False  # they are those of all the labels of training
    partial: bool = False  # others may make a difference too

    @cached_property
    def of_missing(self) -> float:
        return next((code for code in map(hash_of, _GAPS) if code in self.hashes), np.nan)

    def read(self, labels: Sequence[str], exact: bool) -> tuple[Floats, Mask]:
        """Each label's hash, or NaN if it stands for a missing value, and whether the model knows it."""
        words = labels.missing_words if isinstance(labels, Labels) else MISSING_WORDS
        return _read(self, tuple(labels), exact, words)


@lru_cache(maxsize=64)
def _read(
    known: KnownHashes, labels: tuple[str, ...], exact: bool, missing_words: frozenset[str]
) -> tuple[Floats, Mask]:
    """Kept, because every chunk of rows asks about the same labels."""
    hashes, is_known = np.empty(len(labels)), np.ones(len(labels), bool)
    for place, label in enumerate(labels):
        candidates = map(hash_of, [label] if exact else _spellings(label))
        found = next((code for code in candidates if code in known.hashes), None)
        word = label.strip().lower()
        if found is not None:
            hashes[place] = found
        elif not exact and word in missing_words and not np.isnan(known.of_missing):
            hashes[place] = known.of_missing
        else:
            # Where the model lists only some labels, "None" may well be one of the others.
            is_missing = not exact and word in missing_words and (known.complete or not word)
            hashes[place] = np.nan if is_missing else hash_of(label)
            is_known[place] = False
    return hashes, is_known


@dataclass(frozen=True)
class Hashing:
    """How a column of labels reaches the model, and which of its hashes have names."""

    known: KnownHashes
    labels: tuple[str, ...] = ()  # those that the model's file names
    found: tuple[tuple[int, str], ...] = ()  # in the attached tables; never saved

    def apply(self, codes: Ints, labels: Sequence[str], exact: bool) -> Floats:
        if not self.known.hashes and not self.known.partial:  # no split asks about the column
            return np.zeros(len(codes))
        hashes: Floats = np.append(self.known.read(labels, exact)[0], self.known.of_missing)[codes]
        if np.isnan(hashes).any():
            raise SapwoodError(
                "it has a missing value, which CatBoost refuses among categories. "
                "Fill in the label that stood for missing values in training."
            )
        return hashes

    @cached_property
    def names(self) -> dict[int, str]:
        """By hash, in the order of the labels."""
        named = {hash_of(label): label for label in self.labels} | dict(self.found)
        return dict(sorted(named.items(), key=lambda pair: _place(pair[1])))

    @cached_property
    def listing(self) -> tuple[Ints, tuple[str, ...]]:
        """Every known hash, with its name. Those that have none come last."""
        hashes = [*self.names, *sorted(self.known.hashes - self.names.keys())]
        return np.array(hashes, np.int64), tuple(map(self.name_of, hashes))

    def name_of(self, code: int) -> str:
        return self.names.get(code, f"label #{code & 0xFFFFFFFF:08x}")

    def with_names(self, found: Iterable[tuple[int, str]]) -> "Hashing":
        new = {code: label for code, label in found if code not in self.names}
        return replace(self, found=(*self.found, *new.items())) if new else self


def _place(label: str) -> tuple[float, str]:
    return (float(label) if _WHOLE.fullmatch(label) else np.inf, label.casefold())
