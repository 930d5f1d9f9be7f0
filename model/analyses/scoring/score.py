"""Every figure of how well a model predicts one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sapwood.model.analyses.analysis import Analysis, Columns, Needs, Result
from sapwood.model.analyses.ranking import Ranking, mean_auc
from sapwood.model.analyses.scores import METRICS, class_rankings, predictions
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.notices import Caution
from sapwood.model.common.numerals import brief, counted, figure, percent
from sapwood.model.common.progress import Progress, part
from sapwood.model.compute.prediction import why_not_predict, why_not_score
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.attachment import HELD_OUT
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.wording import class_titles

METRIC_TITLES = {
    "auc": "AUC",
    "ks": "KS",
    "accuracy": "Accuracy",
    "brier": "Brier score",
    "log_loss": "Log loss",
    "r2": "R²",
    "mae": "MAE",
    "rmse": "RMSE",
}
_SAMPLE = 3000  # rows that are kept for a plot of predicted against actual
_ONE_CLASS = Caution("These rows are all of one class, so they have no AUC or KS.")


def metric_text(key: str, value: float) -> str:
    if key == "accuracy":
        return percent(value)
    return brief(value) if key in ("mae", "rmse") and np.isfinite(value) else figure(value)


@dataclass(frozen=True, eq=False, repr=False)
class Score(Result):
    """How well a model predicts some rows.

    Attributes
    ----------
    name : str
        Of the rows.
    rows : int
    metrics : dict of str to float
        auc, ks, accuracy, brier and log_loss; or r2, mae and rmse. With many classes, auc is the mean
        over the classes of each against the rest, and there is no ks.
    rankings : dict of str to Ranking
        For the event class, or for each of many. `false_rate` and `true_rate` are the ROC curve, `depth`
        and `true_rate` the gains, and `calibration()` the calibration curve.
    actual, predicted : ndarray of shape (rows, targets)
        For numbers, of up to 3,000 of the rows.
    cutoff : float or None
        The model's own cut-off, if it has one, as a probability of the event class.
    """

    name: str
    title: str
    rows: int
    metrics: dict[str, float]
    classes: tuple[str, ...]
    event: int | None
    class_titles: list[str]
    rankings: dict[str, Ranking]
    leading: Floats  # the confusion matrix of the classes that the model gives
    actual: Floats
    predicted: Floats
    cutoff: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """Of the metrics."""
        return tuple(self.metrics)

    @property
    def event_title(self) -> str:
        return "" if self.event is None else self.class_titles[self.event]

    def headline(self) -> str:
        figures = (f"{METRIC_TITLES[key]} {metric_text(key, value)}" for key, value in self.metrics.items())
        return f"{', '.join(figures)}, on {counted(self.rows, 'row')}"

    def confusion(self, cutoff: float | None = None) -> Floats:
        """The confusion matrix, in weighted rows.

        Parameters
        ----------
        cutoff : float, optional
            With two classes, predict the event wherever its probability is above this.
            By default each row is given the class that `predict` gives it.

        Returns
        -------
        ndarray of shape (classes, classes)
            Actual by predicted, in the order of `classes`.
        """
        if not self.rankings:
            raise SapwoodError("Only a model that predicts one class for each row has a confusion matrix.")
        if cutoff is None:
            return self.leading
        if self.event is None or not 0 <= cutoff <= 1:
            raise SapwoodError("A cut-off is a probability from 0 to 1, for a model with two classes.")
        matrix = self.rankings[self.classes[self.event]].confusion(cutoff)
        return matrix if self.event else matrix[::-1, ::-1]

    def columns(self) -> Columns:
        return Scores((self,)).columns()

    def as_json(self, cutoff: float | None = None) -> dict[str, Any]:
        metrics = {key: value if np.isfinite(value) else None for key, value in self.metrics.items()}
        found = {"table": self.name, "rows": self.rows, "metrics": metrics, "notes": list(self.notes)}
        if self.rankings:
            found |= {"classes": list(self.classes), "confusion": self.confusion(cutoff).tolist()}
        if self.event is not None:
            found["event"] = self.classes[self.event]
        return found


@dataclass(frozen=True, eq=False)
class Scores(Result):
    """A `Score` for each table that has a target. `scores["held out"]` gives one."""

    tables: tuple[Score, ...]
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Score:
        return {each.name: each for each in self.tables}[name]

    @property
    def names(self) -> tuple[str, ...]:
        """Of the tables."""
        return tuple(each.name for each in self.tables)

    def headline(self) -> str:
        return ", ".join(f"{each.name} ({counted(each.rows, 'row')})" for each in self.tables)

    def columns(self) -> Columns:
        tables = self.tables
        columns: Columns = {"table": [each.name for each in tables], "rows": [each.rows for each in tables]}
        return columns | {key: np.array([each.metrics[key] for each in tables]) for key in tables[0].metrics}


@dataclass(frozen=True)
class Scoring(Analysis[Score]):
    name = "Scoring"
    needs = Needs.HELD_OUT_ROWS

    table: str = HELD_OUT

    @classmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        return why_not_score(ensemble) or why_not_predict(ensemble)

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Score:
        assert rows
        predicted = predictions(ensemble, rows, part(progress, 0, 0.7))
        rankings: dict[str, Ranking] = {}
        leading = np.empty((0, 0))
        shown = np.arange(0)
        cutoff = None
        if not ensemble.classes:
            metrics = _number_metrics(predicted, rows)
            shown = np.random.default_rng(0).choice(len(rows), min(len(rows), _SAMPLE), replace=False)
        elif ensemble.targets > 1:
            metrics = _losses(predicted, rows)
        else:
            rankings = class_rankings(ensemble, predicted, rows)
            size = len(ensemble.classes)
            chosen = ensemble.chosen_classes(predicted)
            cutoff = _own_cutoff(ensemble, predicted, chosen)
            cells = rows.classes * size + chosen
            leading = np.bincount(cells, rows.weight, size**2).astype(float).reshape(size, size)
            metrics = {"auc": mean_auc(list(rankings.values()))}
            if ensemble.event_class is not None:
                metrics["ks"] = rankings[ensemble.classes[ensemble.event_class]].ks
            metrics["accuracy"] = float(np.trace(leading) / leading.sum())
            metrics |= _losses(predicted, rows)
        return Score(
            name=self.table,
            title=ensemble.title,
            rows=len(rows),
            metrics=metrics,
            classes=ensemble.classes,
            event=ensemble.event_class,
            class_titles=class_titles(ensemble),
            rankings=rankings,
            leading=leading,
            cutoff=cutoff,
            actual=rows.target[shown],
            predicted=predicted[shown],
            notes=(_ONE_CLASS,) if np.isnan(metrics.get("auc", 0)) else (),
        )


def _own_cutoff(ensemble: Ensemble, shares: Floats, chosen: Ints) -> float | None:
    """Moved by a hair where rows sit on it, so that those above it are just those given the event class."""
    own, event = ensemble.cutoff, ensemble.event_class
    if own is None or event is None:
        return None
    cutoff = own.probability if own.positive == event else 1 - own.probability
    least = shares[chosen != event, event].max(initial=0)
    most = np.nextafter(shares[chosen == event, event].min(initial=np.inf), 0)
    return float(min(max(cutoff, least), most, 1))


def _losses(shares: Floats, rows: Rows) -> dict[str, float]:
    brier = np.average(METRICS["brier"].loss(shares, rows.target), weights=rows.weight)
    if rows.target.shape[1] == 1 and shares.shape[1] > 2:
        brier *= 2  # scikit-learn halves the sum of squares for two classes only
    given = np.take_along_axis(shares, rows.target.astype(np.intp), axis=1)
    log_loss = -np.log(np.maximum(given, np.finfo(float).eps)).mean(axis=1)  # where scikit-learn clips
    return {"brier": float(brier), "log_loss": float(np.average(log_loss, weights=rows.weight))}


def _number_metrics(predicted: Floats, rows: Rows) -> dict[str, float]:
    from sklearn import metrics

    if not np.isfinite(predicted).all():
        raise SapwoodError("The model predicts an infinite value for some of these rows.")
    scorers = {
        "r2": metrics.r2_score if len(rows) > 1 else lambda *_, **__: np.nan,
        "mae": metrics.mean_absolute_error,
        "rmse": metrics.root_mean_squared_error,
    }
    return {key: float(of(rows.target, predicted, sample_weight=rows.weight)) for key, of in scorers.items()}
