"""How well a model predicts rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import counted, figure, percent
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.prediction import apply_link, packed_trees
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

Loss = Callable[
    [Floats, Floats], Floats
]  # predictions (rows, ..., outputs) and targets (rows, 1..., targets)
_LEAST_PROBABILITY = 1e-15


def _of_true_class(shares: Floats, target: Floats) -> Floats:
    return np.take_along_axis(shares, target.astype(np.intp), axis=-1)


def _brier(shares: Floats, target: Floats) -> Floats:
    """Halved, so that with two classes it is the usual (p − y)²."""
    squares: Floats = np.einsum("...k,...k->...", shares, shares) / target.shape[-1]
    return np.asarray((squares - 2 * _of_true_class(shares, target).mean(axis=-1) + 1) / 2)


def _log_loss(shares: Floats, target: Floats) -> Floats:
    loss: Floats = -np.log(np.maximum(_of_true_class(shares, target), _LEAST_PROBABILITY)).mean(axis=-1)
    return loss


def _error(shares: Floats, target: Floats) -> Floats:
    # Shares that tie differ in their last bits with the order of summing, which must not pick the class.
    return np.asarray(np.round(shares, 12).argmax(axis=-1) != target[..., 0], float)


def _squared(values: Floats, target: Floats) -> Floats:
    return np.asarray(((values - target) ** 2).mean(axis=-1))


def _absolute(values: Floats, target: Floats) -> Floats:
    return np.asarray(np.abs(values - target).mean(axis=-1))


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    worsening: str  # what an importance is, in this metric
    classifies: bool
    loss: Loss

    def scale(self, rows: Rows) -> float:
        """What turns a mean loss into the metric's units."""
        if self.key != "r2":
            return 1.0
        variance = np.average(
            _squared(rows.target, np.average(rows.target, 0, rows.weight)), weights=rows.weight
        )
        return float(1 / variance) if variance else 0.0


METRICS = {
    metric.key: metric
    for metric in (
        Metric("brier", "Brier score", "rise in Brier score", True, _brier),
        Metric("log_loss", "log loss", "rise in log loss", True, _log_loss),
        Metric("accuracy", "accuracy", "drop in accuracy", True, _error),
        Metric("squared_error", "squared error", "rise in squared error", False, _squared),
        Metric("absolute_error", "absolute error", "rise in absolute error", False, _absolute),
        Metric("r2", "R²", "drop in R²", False, _squared),
    )
}


def metrics_for(ensemble: Ensemble) -> list[str]:
    """The default first: a smooth loss."""
    keys = [key for key, metric in METRICS.items() if metric.classifies == bool(ensemble.classes)]
    return [key for key in keys if key != "accuracy" or ensemble.targets == 1]


def metric_named(ensemble: Ensemble, key: str | None) -> Metric:
    keys = metrics_for(ensemble)
    if key and key not in keys:
        raise SapwoodError(f"The metric “{key}” does not fit this model. Use one of {', '.join(keys)}.")
    return METRICS[key or keys[0]]


def headline_metric(ensemble: Ensemble) -> Metric:
    return METRICS["r2" if not ensemble.classes else "accuracy" if ensemble.targets == 1 else "brier"]


def mean_loss(ensemble: Ensemble, rows: Rows, metric: Metric, progress: Progress = silent) -> float:
    predicted = apply_link(ensemble, packed_trees(ensemble).predict(rows.columns, progress))
    return float(np.average(metric.loss(predicted, rows.target), weights=rows.weight)) * metric.scale(rows)


def score(ensemble: Ensemble, rows: Rows, progress: Progress = silent) -> float:
    """In the headline metric."""
    metric = headline_metric(ensemble)
    loss = mean_loss(ensemble, rows, metric, progress)
    return loss if metric.key == "brier" else 1 - loss


def score_text(ensemble: Ensemble, value: float) -> str:
    return percent(value) if headline_metric(ensemble).key == "accuracy" else figure(value)


def scores_in_words(
    ensemble: Ensemble, training: Rows | None, heldout: Rows | None, progress: Progress = silent
) -> str:
    name = headline_metric(ensemble).name
    sides = {"Held-out": heldout, "Training": training}
    return " · ".join(
        f"{side} {name} {score_text(ensemble, score(ensemble, rows, progress))} ({counted(len(rows), 'row')})"
        for side, rows in sides.items()
        if rows
    )
