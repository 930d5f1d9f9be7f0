"""Where to cut between two values. A rule must hold as it is written, so a cut has no hidden digits."""

from collections.abc import Iterator

import numpy as np

from sapwood.model.common.arrays import Floats
from sapwood.model.tree.features import DAYS_A_MICROSECOND, Feature
from sapwood.model.tree.notation import LEAST_DIGITS, MOST_DIGITS

_MINUTE, _DAY = 60, 86_400  # seconds


def between(feature: Feature, below: Floats, above: Floats, is_whole: bool) -> Floats:
    """Near the middle of each pair, from `below` on and short of `above`."""
    middle = below / 2 + above / 2
    cuts = np.full(len(middle), np.nan)
    with np.errstate(all="ignore"):
        for each in (*_round_values(feature, middle, is_whole), middle):
            cuts = np.where(np.isnan(cuts) & (below <= each) & (each < above), each, cuts)
    return np.where(np.isnan(cuts), below, cuts)


def _round_values(feature: Feature, middle: Floats, is_whole: bool) -> Iterator[Floats]:
    """Those that read best come first."""
    if feature.transforms or feature.strict:
        return
    if feature.time:
        yield np.floor(middle / _MINUTE) * _MINUTE
        yield np.floor(middle)
    elif is_whole:
        yield np.floor(middle)
    elif feature.date:
        seconds = middle * _DAY
        # Among times, a bare date would seem to take in that whole day.
        day_end = np.rint(middle) * _DAY - 1
        for each in (day_end, np.floor(seconds / _MINUTE) * _MINUTE, np.floor(seconds), np.rint(seconds)):
            yield each * 1e6 * DAYS_A_MICROSECOND
    else:
        whole_digits = np.floor(np.log10(np.abs(middle))) + 1
        for digits in range(LEAST_DIGITS, MOST_DIGITS + 1):
            scale = 10 ** np.maximum(digits - whole_digits, 1)
            yield np.rint(middle * scale) / scale
