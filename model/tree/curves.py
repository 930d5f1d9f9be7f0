"""The functions of one number that pipelines apply, each computed as its library computes it.

They take an array of float32 or float64, and leave the rounding to numpy's rules, as the libraries do.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from sapwood.model.common.arrays import Array, Floats

_PAIRS = {
    **{"log": "exp", "log1p": "expm1", "log2": "exp2", "log10": "exp10", "sqrt": "square", "cbrt": "cube"},
    **{"arcsinh": "sinh", "arctanh": "tanh", "logit": "expit"},
    **{"negative": "negative", "reciprocal": "reciprocal"},
}
INVERSES = _PAIRS | {inverse: name for name, inverse in _PAIRS.items()}
NAMES = (*INVERSES, "absolute", "floor", "ceil", "rint")
IN_SCIPY = ("exp10", "logit", "expit")
_FOLDING = ("square", "absolute", "reciprocal")
_BREAKS = {
    **dict.fromkeys(("log", "log2", "log10", "sqrt", *_FOLDING), (0.0,)),
    **{"log1p": (-1.0,), "arctanh": (-1.0, 1.0), "logit": (0.0, 1.0)},
}
_TINY = np.spacing(1.0)
_NEAR_BOUND = 1e-7


class _Function:
    @property
    def breaks(self) -> tuple[float, ...]:
        """Between these it only rises, only falls, or has no value."""
        return ()

    @property
    def folds(self) -> bool:
        """Whether values on both sides of a threshold's band can go the same way."""
        return False

    def fault(self, values: Floats) -> str:
        """What among the values its library refuses, or ""."""
        return ""


def _call(name: str, values: Array) -> Array:
    if name == "cube":
        return values**3
    if name in IN_SCIPY:
        from scipy import special

        return np.asarray(getattr(special, name)(values))
    return np.asarray(getattr(np, name)(values))


@dataclass(frozen=True)
class Named(_Function):
    name: str  # one of NAMES

    @property
    def breaks(self) -> tuple[float, ...]:
        return _BREAKS.get(self.name, ())

    @property
    def folds(self) -> bool:
        return self.name in _FOLDING

    def of(self, values: Array) -> Array:
        return _call(self.name, values)

    def undo(self, values: Array) -> Array:
        return _call(INVERSES[self.name], values) if self.name in INVERSES else values


# scikit-learn wrote Yeo-Johnson with a power before it took SciPy's form, which rounds differently.
PowerMethod = Literal["box-cox", "yeo-johnson", "yeo-johnson-by-power"]


@dataclass(frozen=True)
class Power(_Function):
    method: PowerMethod
    exponent: float
    float32: bool = False  # the exponent is held so, having been fitted on such rows

    @property
    def breaks(self) -> tuple[float, ...]:
        return (0.0,) if self.method == "box-cox" else ()

    def fault(self, values: Floats) -> str:
        is_outside = self.method == "box-cox" and (values <= 0).any()
        return "a value of 0 or less, which has no Box-Cox transform" if is_outside else ""

    def of(self, values: Array) -> Array:
        exponent = np.float32(self.exponent) if self.float32 else np.float64(self.exponent)
        if self.method == "box-cox":
            from scipy.special import boxcox

            return np.asarray(boxcox(values, exponent))
        return np.where(values >= 0, self._half(values, exponent), -self._half(-values, 2 - exponent))

    def _half(self, sizes: Array, exponent: Any) -> Array:
        by_power = self.method == "yeo-johnson-by-power"
        if abs(exponent) < (_TINY if by_power else np.finfo(np.result_type(sizes, exponent)).eps):
            return np.asarray(np.log1p(sizes))
        grown = np.power(sizes + 1, exponent) - 1 if by_power else np.expm1(exponent * np.log1p(sizes))
        return np.asarray(grown / exponent)

    def undo(self, values: Array) -> Array:
        from scipy.special import inv_boxcox, inv_boxcox1p

        if self.method == "box-cox":
            return np.asarray(inv_boxcox(values, self.exponent))
        below = -inv_boxcox1p(-values, 2 - self.exponent)
        return np.asarray(np.where(values >= 0, inv_boxcox1p(values, self.exponent), below))


@dataclass(frozen=True)
class Quantiles(_Function):
    quantiles: tuple[float, ...]
    references: tuple[float, ...]  # the share of the training values up to each quantile
    normal: bool = False

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        return np.array(self.quantiles), np.array(self.references)

    def of(self, values: Array) -> Array:
        quantiles, references = self._arrays
        # From both ends, so that a value that many quantiles share gets the middle of their shares.
        from_above = np.interp(-values, -quantiles[::-1], -references[::-1])
        shares: Array = (0.5 * (np.interp(values, quantiles, references) - from_above)).astype(values.dtype)
        shares[np.isnan(values)] = np.nan
        self._pin_ends(shares, values, quantiles, (0, 1))
        if not self.normal:
            return shares
        from scipy.special import ndtri

        least = _NEAR_BOUND - _TINY
        return np.asarray(np.clip(ndtri(shares.astype(float)), ndtri(least), ndtri(1 - least)))

    def undo(self, values: Array) -> Array:
        from scipy.special import ndtr

        quantiles, references = self._arrays
        shares = ndtr(values) if self.normal else values
        result: Array = np.interp(shares, references, quantiles)
        self._pin_ends(result, shares, (0, 1), quantiles)
        return result

    def _pin_ends(self, result: Array, given: Array, ends: Any, results: Any) -> None:
        result[given + _NEAR_BOUND > ends[-1] if self.normal else given == ends[-1]] = results[-1]
        result[given - _NEAR_BOUND < ends[0] if self.normal else given == ends[0]] = results[0]


@dataclass(frozen=True)
class Bins(_Function):
    """The number of a value's bin, from 0. A value on an edge belongs to the bin above."""

    edges: tuple[float, ...]  # between the bins

    def fault(self, values: Floats) -> str:
        return "a missing value, which falls in no bin" if np.isnan(values).any() else ""

    def of(self, values: Array) -> Array:
        return np.where(np.isnan(values), np.nan, np.searchsorted(self.edges, values, side="right"))

    def undo(self, values: Array) -> Array:
        """A value for each bin: its middle, or for an outer bin as far out as its neighbour is wide."""
        edges = np.array(self.edges or (0.0,))
        widths = np.diff(edges) if len(edges) > 1 else np.ones(1)
        ends = np.concatenate([edges[:1] - widths[0], edges, edges[-1:] + widths[-1]])
        return np.asarray(np.interp(values + 0.5, np.arange(len(ends)), ends))


Function = Named | Power | Quantiles | Bins
