"""Which stretches of a column's values take which branch, when functions stand between it and the trees.

They are found by running the steps themselves, so they hold to the last bit, whichever way a function runs.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sapwood.model.common.arrays import Array, Floats
from sapwood.model.tree.conditions import Condition
from sapwood.model.tree.curves import Bins
from sapwood.model.tree.features import Curve, Feature, Lookup, Numbers, Swap, Transform

_LAST = int(np.finfo(float).max.view(np.int64))
_PROBES = 64


class Stretch(NamedTuple):
    """The values after the stretch before, up to and including `last`."""

    last: float
    branch: int
    has_value: bool  # false where a function has none, as for the logarithm of a negative number


def _values(ranks: Sequence[int]) -> Floats:
    """Doubles in order of size, numbered through their bits."""
    signed = np.array(ranks, np.int64)
    return np.asarray(np.copysign(np.abs(signed).view(float), signed))


def _changes(answer: Callable[[Floats], Array], low: int, high: int) -> list[int]:
    """The last rank before each change of an answer that never returns to what it was."""
    if low >= high:
        return []
    ranks = sorted({low + (high - low) * step // _PROBES for step in range(_PROBES + 1)})
    answers = answer(_values(ranks))
    found = []
    for place in np.flatnonzero(answers[1:] != answers[:-1]).tolist():
        before, after = ranks[place : place + 2]
        found += [before] if after == before + 1 else _changes(answer, before, after)
    return found


def _divided(ends: list[int], answer: Callable[[Floats], Array]) -> list[int]:
    found = [rank for before, last in pairwise(ends) for rank in _changes(answer, before + 1, last)]
    return sorted({*ends, *found})


def _through(steps: Sequence[Transform], values: Floats) -> Floats:
    return Feature("").run(steps, Numbers(values))


@lru_cache(maxsize=256)
def _steady_parts(steps: tuple[Transform, ...]) -> list[int]:
    """The ends of the parts in which the steps only rise, only fall, or give one value."""
    ends = [-_LAST - 1, _LAST]
    for position, step in enumerate(steps):
        if not isinstance(step, Curve):
            continue
        is_recoded = any(isinstance(later, Lookup | Swap) for later in steps[position:])
        is_binned = isinstance(step.function, Bins) and is_recoded
        points = np.array(step.function.breaks)

        def side(values: Floats, before: int = position, points: Floats = points) -> Array:
            reached = _through(steps[:before], values)[:, None]
            return np.asarray((reached >= points).sum(axis=1) + (reached > points).sum(axis=1))

        def bin_of(values: Floats, before: int = position) -> Array:
            return np.nan_to_num(_through(steps[: before + 1], values), nan=-1)

        ends = _divided(ends, bin_of if is_binned else side)
    return ends


def first_bins(steps: Sequence[Transform]) -> int:
    """The position of the step after which only the numbers of bins are left, or else the end."""
    is_bins = (isinstance(step, Curve) and isinstance(step.function, Bins) for step in steps)
    return next((place for place, found in enumerate(is_bins) if found), len(steps))


def stretches(feature: Feature, steps: Sequence[Transform], condition: Condition) -> list[Stretch]:
    """In rising order. `steps` are the feature's, without refusals. Markers before any bins are left out."""
    binned = first_bins(steps)
    steady = tuple(step for place, step in enumerate(steps) if not isinstance(step, Swap) or place > binned)

    def branch_of(values: Floats) -> Array:
        return condition.route(feature.run(steady, Numbers(values)))

    lasts = _values(_divided(_steady_parts(steady), branch_of)[1:])
    has_value = np.ones(len(lasts), bool)
    for position, step in enumerate(steady):
        if isinstance(step, Curve):
            has_value &= ~np.isnan(_through(steady[: position + 1], lasts))
    return joined(list(map(Stretch, lasts.tolist(), branch_of(lasts).tolist(), has_value.tolist())))


def joined(found: Sequence[Stretch]) -> list[Stretch]:
    """With neighbours that are alike made one."""
    return [each for each, after in pairwise(found) if each[1:] != after[1:]] + list(found[-1:])
