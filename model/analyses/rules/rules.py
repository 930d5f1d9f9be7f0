"""The leaves of one tree, each with its rule and its figures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.predictions.outcomes import LEAF_NAME, leaf_columns
from sapwood.model.analyses.rules.sql import rules_sql
from sapwood.model.analyses.rules.words import RuleWords
from sapwood.model.common.arrays import Floats
from sapwood.model.common.numerals import amount, counted, figure, percent
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.wording import (
    is_reweighted,
    node_outputs,
    prediction_text,
    predicts_classes,
    rate_words,
    weight_name,
)


class LeafFigure(NamedTuple):
    """One figure for each leaf. NaN stands where a leaf has none."""

    name: str
    title: str
    values: Floats
    words: Callable[[float], str]


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Result):
    """A rule for each leaf. Leaves are numbered from 1, left to right.

    `text()` gives a line for each leaf, and `sql()` a query that scores a table named `data`.
    """

    ensemble: Ensemble
    tree: Tree
    figures: tuple[LeafFigure, ...]  # the training weight first
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.tree.shape.leaves)

    @cached_property
    def _words(self) -> RuleWords:
        return RuleWords(self.ensemble, self.tree)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_words"}

    def rule(self, leaf: int) -> str:
        """Of the leaf at this position, counting from 0."""
        return self._words.of(int(self.tree.shape.leaves[leaf]))

    def name(self, leaf: int) -> str:
        """What the user has called it, or ""."""
        return str(self.tree.name[self.tree.shape.leaves[leaf]])

    def prediction(self, leaf: int) -> str:
        return prediction_text(self.ensemble, self.tree, int(self.tree.shape.leaves[leaf]))

    def text(self, progress: Progress = silent) -> str:
        """A line for each leaf."""
        return "".join(map(self._line, tracked(range(len(self)), progress)))

    def _line(self, leaf: int) -> str:
        size = self.figures[0]
        facts = [f"{size.name}: {size.words(size.values[leaf])}"]
        if _has_event(self.ensemble) and size.values[leaf]:
            shares = self.tree.predictions[self.tree.shape.leaves[leaf]].tolist()
            facts.insert(0, " ".join(rate_words(self.ensemble, shares)))
        title = f"Leaf {leaf + 1}, {self.name(leaf)}" if self.name(leaf) else f"Leaf {leaf + 1}"
        return f"{title}: if {self.rule(leaf)} then {self.prediction(leaf)} ({', '.join(facts)})\n"

    def sql(self, progress: Progress = silent) -> str:
        """A query that adds the columns of `Model.predict`, for this one tree, to a table named `data`."""
        return rules_sql(self.ensemble, self.tree, progress)

    @property
    def names(self) -> tuple[str, ...]:
        """Of the leaves."""
        return tuple(self.name(leaf) or f"Leaf {leaf + 1}" for leaf in range(len(self)))

    def headline(self) -> str:
        return counted(len(self), "leaf", "leaves")

    def columns(self) -> Columns:
        columns: Columns = {
            "leaf": np.arange(1, len(self) + 1),
            "rule": list(map(self.rule, range(len(self)))),
        }
        predicted = node_outputs(self.ensemble, self.tree, self.tree.shape.leaves)
        if predicts_classes(self.ensemble):
            columns["prediction"] = [
                self.ensemble.classes[k] for k in self.ensemble.chosen_classes(predicted)
            ]
        elif predicted.shape[1] == 1:
            columns["prediction"] = predicted[:, 0]
        else:
            columns |= {f"prediction_{number}": values for number, values in enumerate(predicted.T, 1)}
        columns |= {each.name: each.values for each in self.figures}
        return columns | {"name": leaf_columns(self.tree, self.tree.shape.leaves)[LEAF_NAME].tolist()}


def _has_event(ensemble: Ensemble) -> bool:
    return predicts_classes(ensemble) and ensemble.event_class is not None


def rules_of(ensemble: Ensemble, tree: Tree, dataset: Dataset | None) -> Rules:
    leaves, size = tree.shape.leaves, weight_name(ensemble, tree)
    figures = [LeafFigure(size, size.capitalize(), tree.weight[leaves], amount)]
    if predicts_classes(ensemble):
        right = tree.predictions[leaves, ensemble.chosen_classes(tree.predictions[leaves])]
        figures.append(LeafFigure("right", "Right", right, percent))
    if _has_event(ensemble):
        rate = np.where(tree.weight[leaves] > 0, tree.predictions[leaves, ensemble.event_class], np.nan)
        title = "Weighted rate" if is_reweighted(ensemble, tree) else "Event rate"
        figures.append(LeafFigure("rate", title, rate, percent))
    if dataset and dataset.heldout and ensemble.targets == 1 and not ensemble.boosted:
        figures += _held_out_figures(ensemble, tree, dataset.heldout)
    return Rules(ensemble, tree, tuple(figures), ensemble.notices)


def _held_out_figures(ensemble: Ensemble, tree: Tree, rows: Rows) -> list[LeafFigure]:
    leaves, seen = tree.shape.leaves, rows.counted(ensemble, tree)
    reached = np.where(seen.weight[leaves] > 0, 1, np.nan)
    count = LeafFigure("heldout_rows", "Held-out rows", seen.rows[leaves], amount)
    if ensemble.classes:
        right = seen.predictions[leaves, ensemble.chosen_classes(tree.predictions[leaves])]
        figures = [count, LeafFigure("heldout_right", "Held-out right", reached * right, percent)]
        if _has_event(ensemble):
            rate = reached * seen.predictions[leaves, ensemble.event_class]
            figures.append(LeafFigure("heldout_rate", "Held-out rate", rate, percent))
        return figures
    return [count, LeafFigure("heldout_mean", "Held-out mean", reached * seen.mean[leaves, 0], figure)]
