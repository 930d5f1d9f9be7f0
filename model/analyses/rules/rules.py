"""The leaves of one tree, each with its rule and its figures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.rules.sql import rules_sql
from sapwood.model.analyses.rules.words import rule_text
from sapwood.model.common.arrays import Floats
from sapwood.model.common.numerals import amount, figure, percent
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.wording import prediction_text, predicts_classes, weight_name


class LeafFigure(NamedTuple):
    """One figure for each leaf. NaN stands where a leaf has none."""

    name: str
    title: str
    values: Floats
    words: Callable[[float], str]


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Result):
    """A rule for each leaf. Leaves are numbered from 1, left to right."""

    ensemble: Ensemble
    tree: Tree
    figures: tuple[LeafFigure, ...]  # the training weight first
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.tree.shape.leaves)

    def rule(self, leaf: int) -> str:
        """Of the leaf at this position, counting from 0."""
        return rule_text(self.ensemble, self.tree, int(self.tree.shape.leaves[leaf]))

    def prediction(self, leaf: int) -> str:
        return prediction_text(self.ensemble, self.tree, int(self.tree.shape.leaves[leaf]))

    def text(self, progress: Progress = silent) -> str:
        """A line for each leaf."""
        size = self.figures[0]
        return "".join(
            f"Leaf {leaf + 1}: if {self.rule(leaf)} then {self.prediction(leaf)} "
            f"({size.name}: {size.words(size.values[leaf])})\n"
            for leaf in tracked(range(len(self)), progress)
        )

    def sql(self, progress: Progress = silent) -> str:
        """A query that adds each row's leaf and prediction to a table named `data`."""
        return rules_sql(self.ensemble, self.tree, progress)

    def columns(self) -> Columns:
        columns: Columns = {
            "leaf": np.arange(1, len(self) + 1),
            "rule": list(map(self.rule, range(len(self)))),
        }
        predicted = self.tree.predictions[self.tree.shape.leaves]
        if predicts_classes(self.ensemble):
            columns["prediction"] = [self.ensemble.classes[k] for k in predicted.argmax(axis=1)]
        elif predicted.shape[1] == 1:
            columns["prediction"] = predicted[:, 0]
        else:
            columns |= {f"prediction_{number}": values for number, values in enumerate(predicted.T, 1)}
        return columns | {each.name: each.values for each in self.figures}


def rules_of(ensemble: Ensemble, tree: Tree, dataset: Dataset | None) -> Rules:
    leaves, size = tree.shape.leaves, weight_name(ensemble, tree)
    figures = [LeafFigure(size, size.capitalize(), tree.weight[leaves], amount)]
    if predicts_classes(ensemble):
        figures.append(LeafFigure("right", "Right", tree.predictions[leaves].max(axis=1), percent))
    if dataset and dataset.heldout and ensemble.targets == 1 and not ensemble.boosted:
        figures += _held_out_figures(ensemble, tree, dataset.heldout)
    return Rules(ensemble, tree, tuple(figures))


def _held_out_figures(ensemble: Ensemble, tree: Tree, rows: Rows) -> list[LeafFigure]:
    leaves, seen = tree.shape.leaves, rows.counted(ensemble, tree)
    reached = np.where(seen.weight[leaves] > 0, 1, np.nan)
    count = LeafFigure("heldout_rows", "Held-out rows", seen.rows[leaves], amount)
    if ensemble.classes:
        right = seen.predictions[leaves, tree.predictions[leaves].argmax(axis=1)]
        return [count, LeafFigure("heldout_right", "Held-out right", reached * right, percent)]
    return [count, LeafFigure("heldout_mean", "Held-out mean", reached * seen.mean[leaves, 0], figure)]
