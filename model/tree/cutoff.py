"""A classifier's own rule for choosing between two classes."""

from dataclasses import dataclass

import numpy as np

from sapwood.model.common.arrays import Floats, Ints

_NOISE = 1e-13  # what the order of summing, or rounding against it, does to a share


def likeliest(shares: Floats) -> Ints:
    """Shares that tie differ in their last bits with the order of summing, which must not pick the class."""
    chosen: Ints = np.round(shares, 12).argmax(axis=-1)
    return chosen


@dataclass(frozen=True)
class Cutoff:
    positive: int  # the class that is chosen from this probability on
    probability: float

    def choose(self, shares: Floats, trees: int) -> Ints:
        """Shares often sit on the cut-off, so those that are plain fractions are first made exact."""
        share = shares[..., self.positive]
        reaches = share >= self.probability - _NOISE
        for exact in (np.round(share, 9), np.rint(share * trees) / trees):
            reaches = np.where(np.abs(share - exact) < _NOISE, exact >= self.probability, reaches)
        return np.where(reaches, self.positive, 1 - self.positive)
