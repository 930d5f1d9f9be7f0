"""Telling copies of a row from rows that are alike by chance. docs/methods.md has the reasoning."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, Mask, ratio
from sapwood.model.common.labels import name_key
from sapwood.model.tables.row_keys import (
    Content,
    Keys,
    content_of,
    describing_names,
    input_names,
    mixed,
    other_names,
)
from sapwood.model.tables.rows import Rows

_SAMPLE, _TELLING_SAMPLE = 2000, 100_000
_LEAST_BLOCK = 32  # patterns that a block of columns may always have
_NEGLIGIBLE = 1e-9  # expected equals of one row
_BAND_RATIO, _LAST_BAND = 4, 15
_CLEAR = ((0, 0.15), (8, 0.01), (_LAST_BAND, 0))  # from which band on, and what share of the rows
_EXCESS, _SIGMAS = 2, 4


class Repeats(NamedTuple):
    """For each row, whether it has an equal, and whether chance cannot explain that."""

    has_equal: Mask
    is_copy: Mask
    band: Ints  # the higher, the fewer equals chance would give the row

    @property
    def is_clear_copy(self) -> Mask:
        """Enough to overrule an identifier. Related columns alone put a few patterns in excess."""
        for least_band, least_share in _CLEAR:
            chosen = self.is_copy & (self.band >= least_band)
            if chosen.mean() >= least_share:
                break
        return chosen


def _equals(keys: Keys, among: Mask) -> Ints:
    """For each key, how many others among the chosen ones equal it."""
    distinct, codes = np.unique(keys, return_inverse=True)
    counts: Ints = np.bincount(codes[among], minlength=len(distinct))[codes] - among
    return counts


def _distinct(keys: Keys) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(keys))))


def _joined(parts: Sequence[Content], keys_of: Callable[[Content], Keys]) -> Keys:
    return np.concatenate([keys_of(each) for each in parts])


def _blocks(parts: Sequence[Content], most_patterns: int) -> Iterator[Keys]:
    """The columns, the most varied first, joined for as long as their patterns stay few.

    Joined columns are shuffled together, so that columns which repeat each other do not pass for copying.
    """
    samples = [Content(each.rows.sample(_SAMPLE), each.columns) for each in parts]
    variety = {
        name: _distinct(np.concatenate([each.column(name) for each in samples])) for name in parts[0].columns
    }
    block = _joined(parts, lambda each: each.target_keys)
    for name in sorted(variety, key=lambda name: (-variety[name], name)):
        column = np.concatenate([each.column(name) for each in parts])
        wider = mixed(block) ^ column
        if _distinct(wider) <= most_patterns:
            block = wider
        else:
            yield block
            block = column
    yield block


def _expected_equals(parts: Sequence[Content], among: Mask, equals: Ints, patterns: int) -> Floats:
    """How many equals each row would have among the chosen ones if the columns were shuffled."""
    everyone = np.ones(len(among), bool)
    expected = np.full(len(among), float(among.sum()))
    for block in _blocks(parts, max(_LEAST_BLOCK, patterns // 4)):
        expected *= _equals(block, everyone) / (len(among) - 1)
        if expected[equals > 0].max() < _NEGLIGIBLE:
            break
    return expected


def _repeats(parts: Sequence[Content]) -> Repeats:
    """Of the last part's rows: within it if it stands alone, and otherwise among the first part's."""
    keys = _joined(parts, lambda each: each.keys)
    judged = slice(len(keys) - len(parts[-1].rows), None)
    patterns = _distinct(keys)
    among = np.arange(len(keys)) < len(parts[0].rows)
    equals = _equals(keys, among) if patterns < len(keys) else np.zeros(len(keys), np.intp)
    has_equal = equals[judged] > 0
    if not has_equal.any():
        return Repeats(has_equal, has_equal, np.zeros(len(has_equal), np.intp))
    expected = _expected_equals(parts, among, equals, patterns)[judged]
    with np.errstate(divide="ignore"):
        band = np.clip(-np.log(expected) / np.log(_BAND_RATIO) + 1, 0, _LAST_BAND).astype(np.intp)

    # Rows that differ in the target alone show how often the inputs meet by chance, however they are related.
    near = _equals(_joined(parts, lambda each: each.input_keys), among) - equals
    same_target = _equals(_joined(parts, lambda each: each.target_keys), among) / among.sum()
    by_near = ratio(near * same_target, 1 - same_target)[judged]
    near_rate = ratio(np.bincount(band, np.minimum(by_near, 1)), np.bincount(band))

    chance = np.bincount(band, -np.expm1(-expected))
    chance = np.maximum(chance, near_rate * np.bincount(band))
    is_excess = np.bincount(band, has_equal) > _EXCESS * chance + _SIGMAS * np.sqrt(chance)
    return Repeats(has_equal, has_equal & is_excess[band], band)


def repeats_within(content: Content) -> Repeats:
    return _repeats([content])


def copies_in(rows: Rows, of: Rows) -> Mask:
    """Which rows are copies of rows of the other set."""
    names = describing_names(of)
    found = _repeats([content_of(of, names), content_of(rows, names)])
    if not found.has_equal.any():
        return found.is_copy
    present = set(map(name_key, input_names(rows) + other_names(rows)))
    more = [name for name in _telling_names(of, names) if name_key(name) in present]
    if not more:
        return found.is_copy
    is_copy = _repeats([content_of(of, names + more), content_of(rows, names + more)]).is_copy
    if not is_copy.any():
        return found.is_clear_copy
    # The rest are judged apart, since beside true copies even chance likenesses are in excess.
    rest = np.flatnonzero(~is_copy)
    if found.has_equal[rest].any():
        is_copy[rest] = _repeats([content_of(of, names), content_of(rows.take(rest), names)]).is_clear_copy
    return is_copy


def _telling_names(rows: Rows, names: list[str]) -> list[str]:
    """Further columns that tell equal rows apart, as an identifier does. They can settle what is open."""
    sample = rows.sample(_TELLING_SAMPLE)
    keys = content_of(sample, names).keys
    patterns = _distinct(keys)
    further = [name for name in input_names(rows) + other_names(rows) if name not in names]
    return [name for name in further if _distinct(keys ^ content_of(sample, [name]).input_keys) > patterns]


_known_times: WeakKeyDictionary[Rows, Ints] = WeakKeyDictionary()


def times_present(rows: Rows) -> Ints:
    """For each row, 1 plus the number of its copies."""
    if rows not in _known_times:
        names = describing_names(rows)
        times, is_open = _times(content_of(rows, names))
        if is_open and (more := _telling_names(rows, names)):
            times = np.maximum(times, _times(content_of(rows, names + more))[0])
        _known_times[rows] = times
    return _known_times[rows]


def _times(content: Content) -> tuple[Ints, bool]:
    """With whether any equal rows were left to chance."""
    found = repeats_within(content)
    times = np.ones(len(content.rows), np.intp)
    copies = content.keys[found.is_copy]
    times[found.is_copy] += _equals(copies, np.ones(len(copies), bool))
    return times, bool((found.has_equal != found.is_copy).any())
