"""What a model trained in Sapwood would be without some of its columns."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.importance.attribution import attribute
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.scores import headline_name, score
from sapwood.model.common.errors import SapwoodError, quoted, refuse_if
from sapwood.model.common.numerals import figure
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.rows import Rows
from sapwood.model.training.fitting import train
from sapwood.model.training.growing import recounted
from sapwood.model.tree.attachment import Recipe
from sapwood.model.tree.edits.structure import new_document
from sapwood.model.tree.ensemble import Ensemble, Origin
from sapwood.model.tree.statistics import Statistics


@dataclass(frozen=True, eq=False)
class Refit(Result):
    """A model that was trained twice, with some columns and without.

    Attributes
    ----------
    before, after : Importance
    scores : pair of float
        On the held-out rows, with the columns and without.
    summary : str
    """

    ensemble: Ensemble
    dataset: Dataset
    before: Importance
    after: Importance
    scores: tuple[float, float]  # held out, with the columns and without
    summary: str
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.before.names

    def headline(self) -> str:
        return self.summary

    def columns(self) -> Columns:
        """Each feature's share of the importance. Those that were left out have none after."""
        names = [self.names[bar] for bar in self.before.ranking]
        after = dict(zip(self.after.names, self.after.share_values.tolist(), strict=True))
        return {
            "feature": names,
            "before": self.before.share_values[self.before.ranking],
            "after": np.array([after.get(name, np.nan) for name in names]),
        }


def why_not_refit(ensemble: Ensemble, dataset: Dataset | None) -> str:
    if not ensemble.attachment or not ensemble.attachment.recipe:
        return "Only a model that was trained in Sapwood can be refitted."
    return (
        ""
        if dataset and dataset.training and dataset.heldout
        else "Refitting needs training and held-out rows."
    )


def refit_without(
    ensemble: Ensemble, dataset: Dataset, names: Collection[str], progress: Progress = silent
) -> Refit:
    """Train twice alike, with the columns and without, so that hand edits do not blur the comparison."""
    refuse_if(why_not_refit(ensemble, dataset))
    assert ensemble.attachment and ensemble.attachment.recipe
    if unknown := set(names) - set(ensemble.input_names):
        raise SapwoodError(f"The model has no column {quoted(sorted(unknown))}.")
    if set(names) >= set(ensemble.input_names):
        raise SapwoodError("At least one column must stay.")
    recipe = ensemble.attachment.recipe
    if recipe.kind == "tree":
        tree = ensemble.trees[0]
        recipe = Recipe(
            depth=int(tree.shape.depth.max()),
            leaf_rows=int(np.fmax(1, tree.rows.min())) * (len(tree) > 1),
            branches=recipe.branches if tree.shape.is_binary else "many",
        )
    (whole, _, first), (without, rows, second) = (
        _trained(ensemble, dataset, recipe, dropped, part(progress, start, start + 0.5))
        for dropped, start in (((), 0), (names, 0.5))
    )
    before, after = (attribute(each, default_method(each)).importance for each in (whole, without))
    summary = (
        f"Held-out {headline_name(whole)} is {figure(first)} with "
        f"{quoted(list(names))} and {figure(second)} without. "
        "Both models are trained afresh, without any edits by hand."
    )
    return Refit(without, rows, before, after, (first, second), summary, tuple(dataset.notes))


def _trained(
    ensemble: Ensemble, dataset: Dataset, recipe: Recipe, dropped: Collection[str], progress: Progress
) -> tuple[Ensemble, Dataset, float]:
    assert dataset.training and dataset.heldout and ensemble.attachment
    features = tuple(feature for feature in ensemble.features if feature.input_name not in dropped)
    training, heldout = (
        Rows(replace(rows.inputs, features=features), rows.index, rows.target, rows.weight, rows.screened)
        for rows in (dataset.training, dataset.heldout)
    )
    blank = new_document(Statistics.of_rows(ensemble.classes))
    criterion = (
        ensemble.criterion if recipe.kind == "tree" or ensemble.criterion == "entropy" else blank.criterion
    )
    origin = Origin("Sapwood", "tree", class_labels=ensemble.origin.class_labels if ensemble.origin else ())
    start = replace(
        blank,
        features=features,
        classes=ensemble.classes,
        criterion=criterion,
        title=ensemble.title,
        origin=origin,
        attachment=ensemble.attachment,
    )
    trained = train(recounted(start, 0, training), training, recipe, ensemble.attachment.seed, progress)
    return trained, Dataset(training, heldout, dataset.notes), score(trained, heldout)
