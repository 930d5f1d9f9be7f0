"""XGBoost's objectives: how each turns `base_score` into a margin, and a margin into the target."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sapwood.model.common.arrays import Floats
from sapwood.model.tree.ensemble import Link

_LEAST_EXPECTILE_GAP = 1e-6


def _unchanged(score: Floats) -> Floats:
    return score


def _log_odds(score: Floats) -> Floats:
    return np.log(score / (1 - score))


def _expectile_gaps(score: Floats) -> Floats:
    """Each output after the first is the distance from the one before, through the inverse of softplus."""
    gaps = np.maximum(np.diff(score) - _LEAST_EXPECTILE_GAP, _LEAST_EXPECTILE_GAP)
    return np.append(score[0], gaps + np.log(-np.expm1(-gaps)))


@dataclass(frozen=True)
class Objective:
    link: Link
    start: Callable[[Floats], Floats] = _unchanged
    start_is_known: bool = True


_OBJECTIVES = {
    **dict.fromkeys(("reg:squarederror", "reg:linear", "reg:squaredlogerror"), Objective("identity")),
    **dict.fromkeys(
        ("reg:pseudohubererror", "reg:absoluteerror", "reg:quantileerror"), Objective("identity")
    ),
    **dict.fromkeys(("binary:logistic", "reg:logistic"), Objective("logistic", _log_odds)),
    "binary:logitraw": Objective("logistic"),
    **dict.fromkeys(("multi:softmax", "multi:softprob"), Objective("softmax")),
    **dict.fromkeys(("count:poisson", "reg:gamma", "reg:tweedie"), Objective("exp", np.log)),
    # These give a score, which is neither the target nor its probability.
    **dict.fromkeys(("survival:cox", "survival:aft"), Objective("unknown", np.log)),
    **dict.fromkeys(("binary:hinge", "rank:pairwise", "rank:ndcg", "rank:map"), Objective("unknown")),
}


def objective_named(name: str, outputs: int, version: tuple[int, ...]) -> Objective:
    if version < (1,):  # `base_score` was saved as a margin
        return Objective(_OBJECTIVES.get(name, Objective("unknown")).link)
    if name == "binary:logitraw" and version < (1, 3):
        return _OBJECTIVES["binary:logistic"]
    if name == "reg:expectileerror":
        return Objective("identity") if outputs == 1 else Objective("unknown", _expectile_gaps)
    return _OBJECTIVES.get(name, Objective("unknown", np.zeros_like, start_is_known=False))
