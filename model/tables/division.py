"""Dividing a table into training and held-out rows, so that a row keeps its side when the table changes."""

from dataclasses import replace

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, Mask
from sapwood.model.tables.copies import repeats_within
from sapwood.model.tables.row_keys import Keys, content_of, describing_names, mixed, occurrences
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.attachment import Division

_RANGES = 10  # of a numeric target
_WITNESSES = 128
_LARGEST = 3e38  # that float32 holds
_HALF = np.uint64(32)


def _short(keys: Keys) -> Ints:
    return (keys >> _HALF).astype(np.int64)


def _witnesses(keys: Keys) -> tuple[int, ...]:
    return tuple(np.unique(_short(np.sort(keys)[: 64 * _WITNESSES]))[:_WITNESSES].tolist())


def _draws(rows: Rows, keys: Keys, division: Division, seed: int) -> Floats:
    """A number from 0 to 1 for each row. Copies share theirs, and other equal rows each have their own."""
    is_apart = np.isin(_short(keys), division.exceptions) == division.together
    count = np.zeros(len(keys), np.uint64)
    if is_apart.any():
        count[is_apart] = occurrences(keys[is_apart], rows.weight[is_apart])
    return (mixed(keys ^ mixed(count + (np.uint64(seed) << _HALF))) >> np.uint64(11)) / 2.0**53


def _rough_targets(rows: Rows) -> Floats:
    """To seven digits, as in the keys, so that a row stays in its range in any file format."""
    return rows.target[:, 0].clip(-_LARGEST, _LARGEST).astype(np.float32).astype(float)


def _strata(rows: Rows, division: Division, classifies: bool) -> Ints:
    if classifies:
        return rows.classes
    return np.searchsorted(division.edges, _rough_targets(rows))


def _cuts(draws: Floats, strata: Ints, count: int, share: float, classifies: bool) -> tuple[float, ...]:
    """Each as near to the share as it can be while it holds out that share of its rows."""
    sizes = np.bincount(strata, minlength=count)
    wanted = np.diff(np.floor(np.append(0, sizes.cumsum()) * share + 0.5)).astype(int)
    if classifies:
        wanted = np.minimum(wanted, np.maximum(sizes - 1, 0))  # every class must be seen in training
    elif (wanted == sizes).all():
        wanted[sizes.argmax()] -= 1
    by_stratum = np.split(draws[np.argsort(strata, kind="stable")], sizes.cumsum()[:-1])
    cuts = []
    for own, held in zip(by_stratum, wanted, strict=True):
        bounds = np.concatenate([[0], np.sort(own), [1]])
        cuts.append(float(min(max(share, np.nextafter(bounds[held], 1)), bounds[held + 1])))
    return tuple(cuts)


def new_division(rows: Rows, share: float, seed: int, classes: int) -> tuple[Division, Mask]:
    """One that holds out the share of each class, or of each range of a numeric target, and those rows."""
    names = tuple(describing_names(rows))
    content = content_of(rows, names)
    found = repeats_within(content)
    copies = np.unique(_short(content.keys[found.is_copy]))
    alike = np.unique(_short(content.keys[found.has_equal & ~found.is_copy]))
    together = len(alike) <= max(len(copies), _WITNESSES)
    exceptions = np.setdiff1d(alike, copies) if together else copies
    division = Division(names, together, tuple(exceptions.tolist()), witnesses=_witnesses(content.keys))
    if not classes:
        edges = np.quantile(_rough_targets(rows), np.arange(1, _RANGES) / _RANGES, method="lower")
        division = replace(division, edges=tuple(np.unique(edges).tolist()))
    draws = _draws(rows, content.keys, division, seed)
    strata = _strata(rows, division, classes > 0)
    cuts = _cuts(draws, strata, classes or len(division.edges) + 1, share, classes > 0)
    return replace(division, cuts=cuts), draws < np.array(cuts)[strata]


def held_out(rows: Rows, division: Division, seed: int, classifies: bool) -> Mask:
    draws = _draws(rows, content_of(rows, division.columns).keys, division, seed)
    held: Mask = draws < np.array(division.cuts)[_strata(rows, division, classifies)]
    return held


def followed(rows: Rows, division: Division, seed: int, classifies: bool) -> tuple[Division, float]:
    """The division for a changed table, and the share of its rows that may be old ones with edited cells.

    Cuts only ever fall, which can move a row into training and never out of it.
    """
    keys = content_of(rows, division.columns).keys
    draws = _draws(rows, keys, division, seed)
    strata = _strata(rows, division, classifies)
    cuts = np.array(division.cuts)
    highest = np.full(len(cuts), -1.0)
    np.maximum.at(highest, strata, draws)
    if classifies or (highest < cuts).all():
        cuts = np.where(highest >= 0, np.minimum(cuts, highest), cuts)

    # An edited row looks like one row gone and another new. The smallest keys are a fair sample of both.
    before = set(division.witnesses)
    short = _short(keys)
    now = set((short[short <= max(before)] if len(before) == _WITNESSES else short).tolist())
    edited = min(len(before - now), len(now - before)) / len(now) if now else 1.0
    return replace(division, cuts=tuple(cuts.tolist()), witnesses=_witnesses(keys)), edited


def held_out_by_position(rows: Rows, share: float, seed: int, classifies: bool) -> Mask:
    """The division of format 1, which holds only while the table stays exactly as it is."""
    generator = np.random.default_rng(seed)
    order = generator.permutation(len(rows))
    order = order[np.argsort(rows.target[order, 0], kind="stable")]
    if not classifies:  # shuffle within deciles, so that the extremes do not always fall on one side
        order = order[np.argsort(np.arange(len(rows)) * 10 // len(rows) + generator.random(len(rows)))]
    held = np.zeros(len(rows), bool)
    held[order] = np.diff(np.floor(np.arange(len(rows) + 1) * share + 0.5)) > 0
    if classifies:
        for lost in np.setdiff1d(rows.classes, rows.classes[~held]):
            held[np.argmax(rows.classes == lost)] = False  # every class must be seen in training
    return held if not held.all() else ~held
