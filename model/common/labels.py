"""The labels of categories and classes, and which spellings mean the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Self

import numpy as np

from sapwood.model.common.arrays import Ints

MISSING, NEW = -1, -2
MISSING_WORDS = frozenset({"", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "?", "-", "–", "nat"})
SPREADSHEET_ERRORS = frozenset(
    {
        *("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"),
        *("#field!", "#blocked!", "#connect!", "#busy!", "#unknown!", "#getting_data", "#n/a n/a"),
        *("err:502", "err:503", "err:504", "err:522"),  # LibreOffice
        *("#nv", "#wert!", "#bezug!", "#zahl!"),  # German
        *("#valeur!", "#nom?", "#nombre!"),  # French
        *("#n/d", "#¡div/0!", "#¡valor!", "#¡ref!", "#¡num!", "#¿nombre?", "#valor!", "#valore!", "#rif!"),
        *("#n/b", "#deel/0!", "#waarde!", "#verw!"),  # Dutch
    }
)


class Labels(tuple[str, ...]):
    """A column's labels, with the words that mean "missing" there unless a model knows them as labels."""

    missing_words: frozenset[str]  # in lower case

    def __new__(cls, labels: Iterable[str], missing_words: frozenset[str] = MISSING_WORDS) -> Self:
        made = super().__new__(cls, labels)
        made.missing_words = missing_words
        return made


def label_of(value: object) -> str:
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(float(value)) < 1e16:
        return str(int(value))
    return str(value).encode(errors="replace").decode()  # half a surrogate pair could not be saved


def class_title(name: str) -> str:
    """A bare number would not be known for a class."""
    return f"class {name}" if name[:1].isdigit() else name


def short_names(names: Sequence[str]) -> tuple[str, ...]:
    """The names without a pipeline's prefixes, such as "num__". Twins keep theirs in brackets."""
    cuts = [name.partition("__") for name in names]
    parts = [(prefix, rest) if prefix and rest else ("", prefix + mark + rest) for prefix, mark, rest in cuts]
    if 2 * sum(bool(prefix) for prefix, _ in parts) <= len(parts):  # a pipeline marks all but the renamed
        return tuple(names)
    uses = Counter(rest for _, rest in parts)
    return tuple(f"{rest} ({prefix})" if prefix and uses[rest] > 1 else rest for prefix, rest in parts)


def name_key(name: str) -> str:
    """Forgives case, spaces, and the underscores that LightGBM puts in their place."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())


def label_key(label: str, any_case: bool = False) -> str:
    """What two spellings of one label share: 1 and 1.0, true and TRUE, with and without padding."""
    label = label.strip()
    try:
        number = float(label)
    except ValueError:
        text = " ".join(label.casefold().split()) if any_case else label
        return {"true": "1", "false": "0"}.get(label.lower(), text)
    return label_of(number) if abs(number) < 2**53 else label


@lru_cache(maxsize=4)
def _indexed(
    labels: tuple[str, ...], any_case: bool, missing_words: frozenset[str]
) -> tuple[dict[str, list[int]], Ints]:
    """Kept, because each of a variable's one-hot columns asks about the same labels."""
    places: dict[str, list[int]] = {}
    for place, label in enumerate(labels):
        places.setdefault(label_key(label, any_case), []).append(place)
    return places, np.array(
        [MISSING if label.strip().lower() in missing_words else NEW for label in labels], int
    )


def match_labels(labels: Sequence[str], known: Sequence[str], any_case: bool = False) -> Ints:
    """Where each label stands among the known ones, or `MISSING` or `NEW`. An exact spelling comes first."""
    missing_words = labels.missing_words if isinstance(labels, Labels) else MISSING_WORDS
    places, unmatched = _indexed(tuple(labels), any_case, missing_words)
    loose: dict[int, int] = {}
    exact: dict[int, int] = {}
    for position, label in enumerate(known):
        for place in places.get(_known_key(label, any_case), ()):
            if labels[place] == label:
                exact[place] = position
            else:
                loose[place] = position
    matches = loose | exact
    found = unmatched.copy()
    found[list(matches)] = list(matches.values())
    return found


def match_rows(codes: Ints, labels: Sequence[str], known: Sequence[str], any_case: bool = False) -> Ints:
    """`match_labels` for each row of a column, where a code of -1 is missing."""
    return np.append(match_labels(labels, known, any_case), MISSING)[codes]


_known_key = lru_cache(maxsize=2**16)(label_key)


def mistakable_labels(known: Collection[str]) -> list[str]:
    """Those that `match_labels` would take for another, or for missing, if they were not listed."""
    spellings = Counter(map(label_key, known))
    words = MISSING_WORDS | SPREADSHEET_ERRORS | {"none"}
    return [label for label in known if spellings[label_key(label)] > 1 or label.strip().lower() in words]
