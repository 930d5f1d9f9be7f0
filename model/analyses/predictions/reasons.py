"""The columns that push each row's prediction most, by their SHAP values."""

from collections.abc import Mapping

import numpy as np

from sapwood.model.analyses.importance.one_hot import one_hot_bars
from sapwood.model.analyses.importance.shap import ShapValues, explainer_of, merged
from sapwood.model.analyses.predictions.outcomes import predicted
from sapwood.model.common.arrays import Array, Floats
from sapwood.model.common.progress import Progress
from sapwood.model.tree.ensemble import Ensemble

_NOISE = 1e-12  # of the largest push on a row


def why_no_reasons(ensemble: Ensemble) -> str:
    if ensemble.targets > 1 or (ensemble.outputs > 1 and not ensemble.classes):
        return "Reasons need a model with one target."
    return ShapValues.why_not(ensemble)


def towards(ensemble: Ensemble, margins: Floats, output: int) -> Floats:
    """Raw outputs, in the last axis, as the one figure that raises a class's probability or a prediction."""
    if ensemble.target_falls:
        return -margins[..., output]
    has_two_classes = ensemble.event_class is not None and ensemble.link != "unknown"
    if ensemble.outputs == 1:  # a booster's one margin is that of the second class
        return -margins[..., 0] if has_two_classes and output == 0 else margins[..., 0]
    if has_two_classes and ensemble.link == "softmax":  # only the gap between the margins counts
        return margins[..., output] - margins[..., 1 - output]
    return margins[..., output]


class Reasons:
    def __init__(self, ensemble: Ensemble, most: int, own_names: Mapping[str, str]) -> None:
        """`own_names` has the table's spelling of the model's columns."""
        self._ensemble = ensemble
        names, self._bar_of_feature = one_hot_bars(ensemble)
        self._names = np.array([own_names.get(name, name) for name in names], object)
        self._most = min(most, len(names))

    def columns(self, encoded: Floats, raw: Floats, progress: Progress) -> dict[str, Array]:
        """A row with fewer reasons than were asked for has gaps."""
        values = explainer_of(self._ensemble).explain(encoded, progress)
        pushes = self._pushes(merged(values, self._bar_of_feature, len(self._names)), raw)
        strength = pushes if self._ensemble.classes else np.abs(pushes)
        least = _NOISE * np.abs(pushes).max(axis=1)
        rows = np.arange(len(pushes))
        columns: dict[str, Array] = {}
        for number, bars in enumerate(np.argsort(-strength, axis=1, kind="stable").T[: self._most], 1):
            counts = strength[rows, bars] > least
            names = self._names[bars]
            names[~counts] = None
            columns[f"sapwood_reason_{number}"] = names
            columns[f"sapwood_reason_{number}_size"] = np.where(counts, pushes[rows, bars], np.nan)
        return columns

    def _pushes(self, values: Floats, raw: Floats) -> Floats:
        """(rows, columns): towards the event class, or the predicted one among many, or a higher number."""
        ensemble = self._ensemble
        event = ensemble.event_class
        if event is None and ensemble.outputs > 1:
            return values[np.arange(len(raw)), :, ensemble.chosen_classes(predicted(ensemble, raw))]
        return towards(ensemble, values, event or 0)
