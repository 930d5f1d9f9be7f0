"""One tree's leaves as segments, with each table's figures side by side."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.rules.words import rule_text
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.numerals import counted
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.wording import event_title

_EMPTY_SEGMENT = 0.5  # rows, since a share of 0 has no logarithm
_FALSE_ALARMS = 0.05


@dataclass(frozen=True, eq=False)
class SegmentFigures:
    """One table's figures for each leaf. Those that need a target are None without one."""

    rows: Ints
    share: Floats  # of the weight
    events: Floats | None = None  # weighted; None for numbers too
    rate: Floats | None = None  # of the event, or the mean of a number; NaN where no row arrives
    lift: Floats | None = None  # the rate over the whole table's


def stability_index(expected: SegmentFigures, found: SegmentFigures) -> float:
    """The population stability index, Σ (a − e) ln(a / e) over the shares."""
    is_used = (expected.rows > 0) | (found.rows > 0)
    e, a = (
        np.where(each.rows > 0, each.share, _EMPTY_SEGMENT / each.rows.sum())[is_used]
        for each in (expected, found)
    )
    return float(((a - e) * np.log(a / e)).sum())


def _stability_words(expected: SegmentFigures, found: SegmentFigures) -> str:
    """By the usual rule of thumb, which takes the noise of small tables for a shift."""
    from scipy.special import chdtri

    index = stability_index(expected, found)
    if index < 0.1:
        return "stable"
    # Two samples of one population give an index of χ² (1/n + 1/m).
    freedom = np.count_nonzero(expected.rows + found.rows) - 1
    if index < chdtri(freedom, _FALSE_ALARMS) * (1 / expected.rows.sum() + 1 / found.rows.sum()):
        return "within chance"
    return "some shift" if index < 0.25 else "large shift"


@dataclass(frozen=True, eq=False, repr=False)
class Segments(Result):
    """The leaves of a tree, numbered from 1, left to right.

    Attributes
    ----------
    tables : dict of str to SegmentFigures
        For each table, every leaf's `rows`, `share`, `events`, `rate` and `lift`.
    event_class : int or None
        The position of the class whose rate is given. None for numbers, whose `rate` is their mean.
    stability : dict of str to str
        What each `psi` means: stable, within chance, some shift or large shift.
    """

    ensemble: Ensemble
    tree: Tree
    tables: dict[str, SegmentFigures]
    event_class: int | None
    stability: dict[str, str]
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.tree.shape.leaves)

    @property
    def event(self) -> str:
        """What the rates are the rates of."""
        return event_title(self.ensemble, self.event_class)

    def name(self, leaf: int) -> str:
        """Of the leaf at this position, counting from 0."""
        return str(self.tree.name[self.tree.shape.leaves[leaf]])

    def rule(self, leaf: int) -> str:
        return rule_text(self.ensemble, self.tree, int(self.tree.shape.leaves[leaf]))

    @property
    def psi(self) -> dict[str, float]:
        """How far the shares of each later table have moved from those of the first."""
        first, *later = self.tables
        return {name: stability_index(self.tables[first], self.tables[name]) for name in later}

    @property
    def names(self) -> tuple[str, ...]:
        """Of the leaves."""
        return tuple(self.name(leaf) or f"Leaf {leaf + 1}" for leaf in range(len(self)))

    def headline(self) -> str:
        return f"{counted(len(self), 'leaf', 'leaves')}, in {', '.join(self.tables)}"

    def columns(self) -> Columns:
        leaves = range(len(self))
        columns: Columns = {
            "leaf": np.arange(1, len(self) + 1),
            "name": list(map(self.name, leaves)),
            "rule": list(map(self.rule, leaves)),
        }
        for name, each in self.tables.items():
            figures = {"rows": each.rows, "share": each.share, "events": each.events}
            figures |= {"rate" if self.event else "mean": each.rate, "lift": each.lift}
            prefix = f"{name} " if len(self.tables) > 1 else ""
            columns |= {prefix + key: values for key, values in figures.items() if values is not None}
        return columns


def why_no_segments(ensemble: Ensemble) -> str:
    if len(ensemble.trees) > 1 or ensemble.targets > 1:
        return "Segments are the leaves of a model that has one tree and one target."
    return ""


def segments_of(ensemble: Ensemble, tables: Mapping[str, Rows], event: int | None = None) -> Segments:
    """Of many classes, the rarest is the event unless one is given."""
    tree = ensemble.trees[0]
    if event is None:
        event = ensemble.event_class
    if event is None and ensemble.classes:
        event = int(tree.predictions[0].argmin())
    figures = {name: _figures(tree, rows, event) for name, rows in tables.items()}
    first, *later = figures
    stability = {name: _stability_words(figures[first], figures[name]) for name in later}
    return Segments(ensemble, tree, figures, event, stability)


def _figures(tree: Tree, rows: Rows, event: int | None) -> SegmentFigures:
    reached = rows.leaves(tree)

    def totals(weights: Floats | None) -> Floats:
        return np.asarray(np.bincount(reached, weights, len(tree))[tree.shape.leaves])

    count, weight = totals(None).astype(np.intp), totals(rows.weight)
    share = weight / weight.sum()
    if not rows.has_target:
        return SegmentFigures(count, share)
    sums = totals(rows.weight * (rows.target[:, 0] if event is None else rows.classes == event))
    rate = sums / np.where(weight > 0, weight, np.nan)
    overall = sums.sum() / weight.sum()
    lift = rate / (overall if overall > 0 else np.nan)
    return SegmentFigures(count, share, None if event is None else sums, rate, lift)
