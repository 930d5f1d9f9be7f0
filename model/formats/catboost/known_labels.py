"""Which label hashes a model knows in each column. Its tables hold them only mixed into keys."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from sapwood.model.tree.derived import MULTIPLIER, Match, Tally, keys_of
from sapwood.model.tree.hashing import KnownHashes

_MOST_TRIALS = 2**22  # for one table; each has a chance of 1 in 2³² to pass by accident
_TRIALS_IN_ALL = 2**27


def known_hashes(
    columns: Iterable[int], tallies: Sequence[Tally], matches: Iterable[Match]
) -> dict[int, KnownHashes]:
    complete: dict[int, set[int]] = {}
    allowance = _TRIALS_IN_ALL
    for tally in sorted(tallies, key=lambda each: (len(each.combination.labelled), len(each.keys))):
        unknown = [column for column in tally.combination.labelled if column not in complete]
        if len(unknown) == 1:
            choices = _choices(tally, complete)
            trials = math.prod(map(len, choices))
            if trials == 1 or trials * len(tally.keys) <= min(_MOST_TRIALS, allowance):
                allowance -= trials * len(tally.keys)
                if found := _solved(tally, choices, unknown[0]):
                    complete[unknown[0]] = found
    tested: dict[int, set[int]] = {column: set() for column in columns}
    for match in (*matches, *(match for tally in tallies for match in tally.combination.matches)):
        tested[match.feature].add(match.code)
    counted = {column for tally in tallies for column in tally.combination.labelled}
    return {
        column: KnownHashes(
            frozenset(codes | complete.get(column, set())),
            complete=column in complete,
            partial=column in counted and column not in complete,
        )
        for column, codes in tested.items()
    }


def _choices(tally: Tally, complete: dict[int, set[int]]) -> list[set[int]]:
    """The values that each part can have, with 0 for the unknown one."""
    combination = tally.combination
    tests = len(combination.cuts) + len(combination.matches)
    return [*(complete.get(column, {0}) for column in combination.labelled), *[{0, 1}] * tests]


def _solved(tally: Tally, choices: Sequence[set[int]], column: int) -> set[int]:
    """A key is a sum of its parts times odd powers, so the right guess at the others leaves a 32-bit hash."""
    guesses = np.zeros(1, np.int64)
    for values in choices:
        own = keys_of([np.fromiter(values, np.int64)])
        guesses = (MULTIPLIER * guesses[:, None] + own).ravel()
    power = len(choices) + 1 - tally.combination.labelled.index(column)
    inverse = np.uint64(pow(MULTIPLIER, -power, 2**64)).astype(np.int64)
    hashes = (tally.keys[:, None] - guesses) * inverse
    return set(hashes[hashes == hashes.astype(np.int32)].tolist())
