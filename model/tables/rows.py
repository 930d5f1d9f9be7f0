"""Rows with their targets, ready to be scored."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.common.errors import RowsNeeded, SapwoodError, UnknownClasses, located, quoted
from sapwood.model.common.labels import MISSING, NEW, match_rows
from sapwood.model.common.notices import Sampled
from sapwood.model.compute.prediction import find_leaves
from sapwood.model.tables.containers import as_table
from sapwood.model.tables.inputs import Inputs, find_column, match_inputs
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Numbers, Values
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Rows:
    inputs: Inputs
    index: Ints  # into the source's rows
    target: Floats  # (rows, targets), or (rows, 0) if unknown; a class is its position among the classes
    weight: Floats
    screened: bool = False  # they were compared with the training rows, and hold none of them
    _leaves: WeakKeyDictionary[Tree, Ints] = field(default_factory=WeakKeyDictionary, init=False)

    def __len__(self) -> int:
        return len(self.index)

    @property
    def has_target(self) -> bool:
        return bool(self.target.shape[1])

    @cached_property
    def columns(self) -> Floats:
        """(features, rows), encoded."""
        return self.inputs.encode(self.index)

    @cached_property
    def classes(self) -> Ints:
        return self.target[:, 0].astype(np.intp)

    def take(self, chosen: Ints | slice) -> "Rows":
        return Rows(self.inputs, self.index[chosen], self.target[chosen], self.weight[chosen], self.screened)

    def as_screened(self) -> "Rows":
        return Rows(self.inputs, self.index, self.target, self.weight, screened=True)

    def sample(self, most: int, seed: int = 0) -> "Rows":
        if len(self) <= most:
            return self
        return self.take(np.sort(np.random.default_rng(seed).choice(len(self), most, replace=False)))

    def notes_as_sample_of(self, whole: "Rows") -> tuple[Sampled, ...]:
        if len(self) == len(whole):
            return ()
        return (Sampled(f"A sample of {len(self):,} of the {len(whole):,} rows."),)

    def leaves(self, tree: Tree) -> Ints:
        """Only the latest tree's are kept, because undo keeps every earlier tree alive."""
        leaves = self._leaves.get(tree)
        if leaves is None:
            leaves = find_leaves(tree, self.columns)
            self._leaves.clear()
            self._leaves[tree] = leaves
        return leaves

    def at(self, tree: Tree, node: int) -> Ints:
        """The positions of the rows that pass through a node."""
        leaves = self.leaves(tree)
        return np.flatnonzero((leaves >= node) & (leaves < tree.shape.end[node]))

    def class_weighted(self, ensemble: Ensemble) -> Floats:
        """The weights, times those that the model gave its classes."""
        by_class = ensemble.origin.class_weights if ensemble.origin and ensemble.targets == 1 else ()
        if by_class == "balanced":
            totals = np.bincount(self.classes, self.weight, len(ensemble.classes))
            return self.weight * ratio(totals.sum() / len(totals), totals)[self.classes]
        return (
            self.weight * np.array(by_class)[self.classes]
            if len(by_class) == len(ensemble.classes) > 0
            else self.weight
        )

    def counted(self, ensemble: Ensemble, tree: Tree, weight: Floats | None = None) -> Tree:
        """The tree's splits with these rows' counts or moments in place of its own figures."""
        leaves, size = self.leaves(tree), len(tree)
        weight = self.weight if weight is None else weight
        splits = ("id", "name", "feature", "threshold", "categories", "missing_left", "multiway", "branches")
        columns = {name: getattr(tree, name) for name in splits} | {
            "rows": np.bincount(leaves, minlength=size)
        }
        if classes := len(ensemble.classes):
            columns["counts"] = np.bincount(
                leaves * np.intp(classes) + self.classes, weight, size * classes
            ).reshape(size, classes)
        else:
            totals, anchor = np.bincount(leaves, weight, size), self.target[0]
            sums = np.column_stack(
                [np.bincount(leaves, weight * each, size) for each in (self.target - anchor).T]
            )
            means = anchor + ratio(sums, totals[:, None])
            squares = np.bincount(leaves, weight * ((self.target - means[leaves]) ** 2).mean(axis=1), size)
            columns |= {"weight": totals, "mean": means, "impurity": ratio(squares, totals)}
        statistics = Statistics.COUNTS if classes else Statistics.MOMENTS
        counted = Tree.of(statistics, tree.shape, columns, tree.first_output, tree.vote).totalled()
        self._leaves[counted] = leaves
        return counted


def class_codes(ensemble: Ensemble, column: Values, name: str, target: int = 0) -> Floats:
    """Each row's class, or NaN where it has none."""
    known = list((ensemble.origin and ensemble.origin.class_labels) or ensemble.classes)
    if ensemble.targets > 1:
        prefix = f"target {target + 1}: "
        known = [label.removeprefix(prefix) if label.startswith(prefix) else "\0" for label in known]
    codes, labels = column.labels()
    found = match_rows(codes, labels, known, any_case=True)
    if new := [labels[code] for code in np.unique(codes[found == NEW])]:
        known = [label for label in known if label != "\0"]
        raise UnknownClasses(
            f"{name} holds {quoted(new)}, but the model's classes are {quoted(known)}. "
            "Use those, or give the classes their names.",
            new,
        )
    return np.where(found == MISSING, np.nan, found)


def unlabelled_rows(inputs: Inputs) -> Rows:
    count = inputs.count
    return Rows(inputs, np.arange(count), np.empty((count, 0)), np.broadcast_to(1.0, count))


def labelled_rows(
    ensemble: Ensemble, inputs: Inputs, targets: dict[str, Values], weights: tuple[str, Values] | None = None
) -> Rows:
    """The rows that have a target and a weight above zero."""
    if len(targets) != ensemble.targets:
        raise SapwoodError(f"The model predicts {ensemble.targets} target(s), and {len(targets)} were given.")
    parts = [
        class_codes(ensemble, column, name, position) if ensemble.classes else _numbers(name, column)
        for position, (name, column) in enumerate(targets.items())
    ]
    if any(len(part) != inputs.count for part in parts):
        raise SapwoodError(f"There are {inputs.count:,} rows but {len(parts[0]):,} targets.")
    target = np.column_stack(parts)
    known, weight = ~np.isnan(target).any(axis=1), np.ones(inputs.count)
    if weights:
        weight = _numbers(*weights)
        if len(weight) != inputs.count:
            raise SapwoodError(f"There are {inputs.count:,} rows but {len(weight):,} weights.")
        for row in np.flatnonzero(known & ~(weight >= 0))[:1]:
            line = inputs.table.lines[row] if inputs.table else row + 1
            raise SapwoodError(
                f"{weights[0]} is missing or negative in row {line:,}. A weight must be 0 or more."
            )
    index = np.flatnonzero(known & (weight > 0))
    if not len(index):
        besides = " and a weight" if weights else ""
        raise SapwoodError(f"No row has a value in {', '.join(targets)}{besides}.")
    return Rows(inputs, index, target[index], weight[index])


def _numbers(name: str, column: Values) -> Floats:
    with located(name):
        numbers = column.numbers().astype(float)
    if (np.abs(numbers) > 1e100).any():
        raise SapwoodError(f"{name} holds a number that is infinite or beyond 1e100.")
    return numbers


def target_names(ensemble: Ensemble, table: Sized, y: Any) -> tuple[str, ...]:
    """The columns that `y` names, or none if it holds the values themselves."""
    if y is None:
        return ensemble.attachment.targets if ensemble.attachment else ()
    if isinstance(y, str):
        return (y,)
    is_names = (
        isinstance(y, list | tuple) and len(y) == ensemble.targets != len(table) and isinstance(y[0], str)
    )
    return tuple(y) if is_names else ()


def rows_from(ensemble: Ensemble, X: Any, y: Any, weight: Any = None) -> Rows:
    """`y` and `weight` are values, or names of columns of `X`. A model with a table knows its own."""
    table = as_table(X, ensemble)
    if (
        y is None
        and ensemble.attachment
        and ensemble.attachment.targets
        and not isinstance(table, np.ndarray)
    ):
        y, weight = list(ensemble.attachment.targets), weight or ensemble.attachment.weight or None
    if y is None:
        raise RowsNeeded("This needs each row's true target.")
    names = target_names(ensemble, table, y)
    used: list[str] = []

    def named(name: str) -> tuple[str, Values]:
        if isinstance(table, np.ndarray):
            raise SapwoodError(f"An array has no column “{name}”. Give the values themselves.")
        used.append(find_column(table, name))
        return f"Column “{used[-1]}”", table.columns[used[-1]]

    targets = dict(map(named, names)) if names else _given("y", y)
    weights = None
    if isinstance(weight, str):
        weights = named(weight)
    elif weight is not None:
        weights = _given("The weight", weight).popitem()
    return labelled_rows(ensemble, match_inputs(ensemble, table, used), targets, weights)


def _given(name: str, values: Any) -> dict[str, Values]:
    array = np.asarray(values)
    if array.ndim not in (1, 2):
        raise SapwoodError(f"{name} must have one value for each row.")
    table = as_table(array.reshape(len(array), -1))
    columns: Sequence[Values] = (
        [Numbers(c.astype(float)) for c in table.T]
        if isinstance(table, np.ndarray)
        else list(table.columns.values())
    )
    return {
        name if len(columns) == 1 else f"{name}[{position}]": column
        for position, column in enumerate(columns)
    }
