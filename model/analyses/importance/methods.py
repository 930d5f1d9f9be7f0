"""The importance methods: their names, what they measure, and which models have them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import SapwoodError
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.compute.impurity import contributions
from sapwood.model.compute.prediction import why_not_route, why_not_score
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Method:
    key: str
    name: str
    measures: str
    why_not: Callable[[Ensemble], str]
    node_scores: Callable[[Ensemble, Tree], Floats] | None = None  # where the trees alone give them
    averaged: bool = False  # a mean over the feature's splits, not their sum
    averages_trees: bool = False
    total: float | None = None  # what all features' values are scaled to add up to
    signed: bool = False
    abbreviation: str = ""

    @property
    def needs_rows(self) -> bool:
        return self.node_scores is None

    @property
    def in_a_sentence(self) -> str:
        return self.abbreviation or self.name[0].lower() + self.name[1:]


def _contributions(ensemble: Ensemble, tree: Tree) -> Floats:
    return contributions(tree, ensemble.criterion)


def _gains(ensemble: Ensemble, tree: Tree) -> Floats:
    if tree.statistics.has_gains:
        return tree.gain
    gains: Floats = contributions(tree, ensemble.criterion) * tree.weight[0]
    return gains


def _covers(ensemble: Ensemble, tree: Tree) -> Floats:
    return np.nan_to_num(tree.cover)


def _ones(ensemble: Ensemble, tree: Tree) -> Floats:
    return np.ones(len(tree))


def _is_catboost(ensemble: Ensemble) -> bool:
    return ensemble.origin is not None and ensemble.origin.library == "CatBoost"


def _why_not_mdi(ensemble: Ensemble) -> str:
    if ensemble.statistics.has_gains:
        return "This booster stores no impurities, so it has no MDI."
    return ""


def _why_not_gain(ensemble: Ensemble) -> str:
    return "This model stores no gains." if _is_catboost(ensemble) or not ensemble.boosted else ""


def _why_not_cover(ensemble: Ensemble) -> str:
    return "This model stores no cover." if all(np.isnan(tree.cover[0]) for tree in ensemble.trees) else ""


def _why_not_values_change(ensemble: Ensemble) -> str:
    return "" if _is_catboost(ensemble) else "Prediction values change is CatBoost's own measure."


def _why_not_heldout_mdi(ensemble: Ensemble) -> str:
    if ensemble.target_steps:
        return "The trees were fitted to a transformed target, which the rows do not hold. Use permutation."
    if ensemble.boosted:
        return "Held-out MDI is defined for trees and forests. For a booster, use permutation."
    if ensemble.statistics.is_stated and not criterion_named(ensemble.criterion).is_deviance:
        return "Held-out MDI needs each node's own class counts or mean, and this model does not store them."
    return why_not_route(ensemble)


def _why_not_shap(ensemble: Ensemble) -> str:
    if ensemble.combine == "median":
        return "This model takes a median of its trees, which tree SHAP cannot split up. Use permutation."
    return why_not_route(ensemble)


MDI = Method(
    "mdi",
    "Mean decrease in impurity",
    "How much a feature's splits cleaned up the training samples.",
    _why_not_mdi,
    _contributions,
    averages_trees=True,
    abbreviation="MDI",
)
TOTAL_GAIN = Method(
    "total_gain",
    "Total gain",
    "How much a feature's splits lowered the training loss in all.",
    _why_not_gain,
    _gains,
)
GAIN = Method(
    "gain",
    "Gain",
    "How much one split on the feature lowered the training loss, on average.",
    _why_not_gain,
    _gains,
    averaged=True,
)
TOTAL_COVER = Method(
    "total_cover",
    "Total cover",
    "How much sample weight passed through a feature's splits in all.",
    _why_not_cover,
    _covers,
)
COVER = Method(
    "cover",
    "Cover",
    "How much sample weight one split on the feature saw, on average.",
    _why_not_cover,
    _covers,
    averaged=True,
)
FREQUENCY = Method(
    "frequency",
    "Frequency",
    "How many splits use the feature, however little they help.",
    lambda _: "",
    _ones,
)
PREDICTION_VALUES_CHANGE = Method(
    "prediction_values_change",
    "Prediction values change",
    "How far apart the outputs are on the two sides of a feature's splits.",
    _why_not_values_change,
    _gains,
    total=100,
)
HELDOUT_MDI = Method(
    "heldout_mdi",
    "Held-out MDI",
    "How much of that cleaning-up holds on rows that the trees never saw.",
    _why_not_heldout_mdi,
    averages_trees=True,
    signed=True,
)
PERMUTATION = Method(
    "permutation",
    "Permutation",
    "How much worse held-out predictions get when the column is shuffled.",
    why_not_score,
    signed=True,
)
SHAP = Method(
    "shap", "Mean |SHAP|", "How far the feature moves a row's prediction, on average.", _why_not_shap
)

METHODS = {
    method.key: method
    for method in (
        MDI,
        TOTAL_GAIN,
        GAIN,
        TOTAL_COVER,
        COVER,
        FREQUENCY,
        PREDICTION_VALUES_CHANGE,
        HELDOUT_MDI,
        PERMUTATION,
        SHAP,
    )
}


def method_named(key: str) -> Method:
    if key not in METHODS:
        raise SapwoodError(f"There is no method “{key}”. Use one of {', '.join(METHODS)}.")
    return METHODS[key]


def why_not_method(ensemble: Ensemble, key: str) -> str:
    return METHODS[key].why_not(ensemble)


def available_methods(ensemble: Ensemble) -> list[str]:
    return [key for key, method in METHODS.items() if not method.why_not(ensemble)]


def default_method(ensemble: Ensemble) -> str:
    """The one that the model's own library reports."""
    return next(
        each.key for each in (MDI, TOTAL_GAIN, PREDICTION_VALUES_CHANGE) if not each.why_not(ensemble)
    )
