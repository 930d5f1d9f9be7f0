"""The importance methods: their names, what they measure, and which models have them."""

from dataclasses import dataclass

import numpy as np

from sapwood.model.common.errors import SapwoodError
from sapwood.model.compute.prediction import why_not_route
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Statistics


@dataclass(frozen=True)
class Method:
    key: str
    name: str
    measures: str
    averaged: bool = False  # a mean over the feature's splits, not their sum
    needs_rows: bool = False
    signed: bool = False

    @property
    def in_a_sentence(self) -> str:
        return "MDI" if self.key == "mdi" else self.name[0].lower() + self.name[1:]


METHODS = {
    method.key: method
    for method in (
        Method(
            "mdi", "Mean decrease in impurity", "How much a feature's splits cleaned up the training samples."
        ),
        Method("total_gain", "Total gain", "How much a feature's splits lowered the training loss in all."),
        Method(
            "gain", "Gain", "How much one split on the feature lowered the training loss, on average.", True
        ),
        Method(
            "total_cover", "Total cover", "How much sample weight passed through a feature's splits in all."
        ),
        Method("cover", "Cover", "How much sample weight one split on the feature saw, on average.", True),
        Method("frequency", "Frequency", "How many splits use the feature, however little they help."),
        Method(
            "prediction_values_change",
            "Prediction values change",
            "How far apart the outputs are on the two sides of a feature's splits.",
        ),
        Method(
            "heldout_mdi",
            "Held-out MDI",
            "How much of that cleaning-up holds on rows that the trees never saw.",
            needs_rows=True,
            signed=True,
        ),
        Method(
            "permutation",
            "Permutation",
            "How much worse held-out predictions get when the column is shuffled.",
            needs_rows=True,
            signed=True,
        ),
        Method(
            "shap",
            "Mean |SHAP|",
            "How far the feature moves a row's prediction, on average.",
            needs_rows=True,
        ),
    )
}


def method_named(key: str) -> Method:
    if key not in METHODS:
        raise SapwoodError(f"There is no method “{key}”. Use one of {', '.join(METHODS)}.")
    return METHODS[key]


def why_not_method(ensemble: Ensemble, key: str) -> str:
    has_gains = ensemble.statistics is Statistics.GAINS
    is_catboost = ensemble.origin is not None and ensemble.origin.library == "CatBoost"
    if key == "mdi" and has_gains:
        return "This booster stores no impurities, so it has no MDI."
    if key == "prediction_values_change" and not is_catboost:
        return "Prediction values change is CatBoost's own measure."
    if key in ("gain", "total_gain") and (is_catboost or not ensemble.boosted):
        return "This model stores no gains."
    if key in ("cover", "total_cover") and all(np.isnan(tree.cover[0]) for tree in ensemble.trees):
        return "This model stores no cover."
    if not METHODS[key].needs_rows:
        return ""
    if key == "heldout_mdi" and ensemble.boosted:
        return "Held-out MDI is defined for trees and forests. For a booster, use permutation."
    if key == "heldout_mdi" and ensemble.statistics is Statistics.STATED and ensemble.criterion != "poisson":
        return "Held-out MDI needs each node's own class counts or mean, and this model does not store them."
    if key == "shap" and ensemble.combine == "median":
        return "This model takes a median of its trees, which tree SHAP cannot split up. Use permutation."
    return why_not_route(ensemble)


def available_methods(ensemble: Ensemble) -> list[str]:
    return [key for key in METHODS if not why_not_method(ensemble, key)]


def default_method(ensemble: Ensemble) -> str:
    keys = ("mdi", "total_gain", "prediction_values_change")
    return next(key for key in keys if not why_not_method(ensemble, key))
