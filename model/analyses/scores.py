"""How well a model predicts rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sapwood.model.analyses.calibration import line_calibration, probability_calibration, tail_damping
from sapwood.model.analyses.ranking import Ranking, mean_auc
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import counted, figure
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.prediction import apply_link, packed_trees
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.attachment import HELD_OUT, TRAINING
from sapwood.model.tree.cutoff import likeliest
from sapwood.model.tree.ensemble import Ensemble

# From predictions (rows, ..., outputs) and targets (rows, 1..., targets).
Loss = Callable[[Floats, Floats], Floats]
_LEAST_PROBABILITY = 1e-15
_LEAST_LEAF_SHARE = 1e-3  # what a share of 0 in a leaf is taken to mean
_CALIBRATION_ROWS = 20_000


def _of_true_class(shares: Floats, target: Floats) -> Floats:
    return np.take_along_axis(shares, target.astype(np.intp), axis=-1)


def _brier(shares: Floats, target: Floats) -> Floats:
    """Halved, so that with two classes it is the usual (p − y)²."""
    squares: Floats = np.einsum("...k,...k->...", shares, shares) / target.shape[-1]
    return np.asarray((squares - 2 * _of_true_class(shares, target).mean(axis=-1) + 1) / 2)


def _log_loss(shares: Floats, target: Floats) -> Floats:
    loss: Floats = -np.log(np.maximum(_of_true_class(shares, target), _LEAST_PROBABILITY)).mean(axis=-1)
    return loss


def _error(shares: Floats, target: Floats, choose: Callable[[Floats], Ints] = likeliest) -> Floats:
    return np.asarray(choose(shares) != target[..., 0], float)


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
    calibrates: bool = False

    def on(self, ensemble: Ensemble, rows: Rows) -> "Metric":
        """Ready to score these rows, to which a calibrated metric is first fitted."""
        if not self.calibrates or (self.classifies and ensemble.targets > 1):
            return self
        sample = rows.sample(min(_CALIBRATION_ROWS, 4 * rows.inputs.chunk_rows))
        predicted = apply_link(ensemble, packed_trees(ensemble).predict(sample.columns))
        if self.classifies:
            floor = _LEAST_PROBABILITY if ensemble.boosted else _LEAST_LEAF_SHARE
            calibrated = probability_calibration(predicted, sample.classes, sample.weight, floor)
            return replace(
                self, calibrates=False, loss=lambda shares, target: _brier(calibrated(shares), target)
            )
        damp_values, damp_target = tail_damping(predicted), tail_damping(sample.target)
        line = line_calibration(damp_values(predicted), damp_target(sample.target), sample.weight)
        return replace(
            self,
            calibrates=False,
            loss=lambda values, target: _squared(line(damp_values(values)), damp_target(target)),
        )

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
        Metric(
            "calibrated_brier",
            "calibrated Brier score",
            "rise in calibrated Brier score",
            True,
            _brier,
            calibrates=True,
        ),
        Metric(
            "calibrated_squared_error",
            "calibrated squared error",
            "rise in calibrated squared error",
            False,
            _squared,
            calibrates=True,
        ),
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
    if key == "accuracy":
        return replace(METRICS[key], loss=partial(_error, choose=ensemble.chosen_classes))
    return METRICS[key or keys[0]]


def calibrated_metric(ensemble: Ensemble) -> Metric:
    return next(METRICS[key] for key in metrics_for(ensemble) if METRICS[key].calibrates)


def mean_loss(ensemble: Ensemble, rows: Rows, metric: Metric, progress: Progress = silent) -> float:
    predicted = apply_link(ensemble, packed_trees(ensemble).predict(rows.columns, progress))
    return float(np.average(metric.loss(predicted, rows.target), weights=rows.weight)) * metric.scale(rows)


def predictions(ensemble: Ensemble, rows: Rows, progress: Progress = silent) -> Floats:
    """After the link. A forest's equal shares differ in their last bits, which must not rank them."""
    predicted = apply_link(ensemble, packed_trees(ensemble).predict(rows.columns, progress))
    is_averaged = ensemble.classes and not ensemble.boosted and len(ensemble.trees) > 1
    return np.round(predicted, 13) if is_averaged else predicted


def ranked_classes(ensemble: Ensemble) -> list[int]:
    """The event class, or each of many."""
    event = ensemble.event_class
    return list(range(len(ensemble.classes))) if event is None else [event]


def class_rankings(ensemble: Ensemble, shares: Floats, rows: Rows) -> dict[str, Ranking]:
    rankings = {}
    for position in ranked_classes(ensemble):
        events = rows.weight * (rows.classes == position)
        rankings[ensemble.classes[position]] = Ranking.of(shares[:, position], events, rows.weight - events)
    return rankings


def headline_name(ensemble: Ensemble) -> str:
    """Unlike accuracy, AUC sees whether a rare outcome is told from the rest."""
    if not ensemble.classes:
        return "R²"
    return "AUC" if ensemble.targets == 1 else "Brier score"


def score(ensemble: Ensemble, rows: Rows, progress: Progress = silent) -> float:
    """In the measure of `headline_name`."""
    if not ensemble.classes:
        return 1 - mean_loss(ensemble, rows, METRICS["r2"], progress)
    if ensemble.targets > 1:
        return mean_loss(ensemble, rows, METRICS["brier"], progress)
    return mean_auc(list(class_rankings(ensemble, predictions(ensemble, rows, progress), rows).values()))


def side_title(table: str) -> str:
    """A table's name, to stand before a measure."""
    return {HELD_OUT: "Held-out", TRAINING: "Training"}.get(table, f"“{table}”")


@dataclass(frozen=True)
class Headline:
    """The one score that stands for a model on some rows."""

    table: str
    measure: str
    value: float
    rows: int

    @property
    def text(self) -> str:
        return f"{side_title(self.table)} {self.measure} {figure(self.value)}"

    def __str__(self) -> str:
        return f"{self.text} ({counted(self.rows, 'row')})"


def headline(ensemble: Ensemble, rows: Rows, table: str, progress: Progress = silent) -> Headline:
    return Headline(table, headline_name(ensemble), score(ensemble, rows, progress), len(rows))
