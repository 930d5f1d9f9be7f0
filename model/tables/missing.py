"""Which texts mean that a cell is missing."""

import re

import polars as pl

from sapwood.model.common.labels import MISSING_WORDS, SPREADSHEET_ERRORS
from sapwood.model.tree.attachment import Reading

_DASHES = frozenset({"-", "–"})
_REGIONS = ["EU", "EMEA", "APAC", "APJ", "LATAM", "LAC", "MEA", "MENA", "ANZ", "ROW", "OCE", "SEA", "EUW"]
_PLACE_NAME = re.compile(r"(?i)region|countr|continent|market|territor|geo|zone|(\b|_)iso")


def missing_words(name: str, texts: pl.Series, reading: Reading) -> frozenset[str]:
    """In lower case, for a column with these distinct cells that are not plain numbers."""
    if reading.missing is not None:
        return frozenset({"", *(text.strip().lower() for text in reading.missing)})
    words = MISSING_WORDS
    if (texts == "+").any():
        words -= _DASHES
    if reading.edition == 1:
        return words
    if _na_is_a_place(name, texts):
        words -= {"na"}
    return words | SPREADSHEET_ERRORS


def is_among_codes(texts: pl.Series) -> bool:
    """Whether NA stands among other short codes in capitals, where it may well be one of them."""
    if not (texts == "NA").any():
        return False
    others = texts.filter(~texts.str.to_lowercase().is_in(list(MISSING_WORDS)))
    return len(others) > 0 and bool(others.str.contains("^[A-Z]{2,5}$").all())


def _na_is_a_place(name: str, texts: pl.Series) -> bool:
    """North America among regions, or Namibia among countries."""
    if not (texts == "NA").any():
        return False
    return bool(texts.is_in(_REGIONS).any() or (_PLACE_NAME.search(name) and is_among_codes(texts)))
