"""The inspector's page for splitting the selected node on its training rows."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import pairwise

from PySide6.QtCore import QSignalBlocker

from sapwood.gui.pages.tree.outcomes import outcome_texts, outcome_title
from sapwood.gui.pages.tree.split_editor import SplitEditor
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.state.growth import Growth
from sapwood.gui.state.messages import words_for
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import (
    OneLine,
    Segmented,
    allow,
    column,
    holder,
    label,
    push_button,
    row,
    say,
    spinner,
)
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.common.numerals import amount, brief, counted
from sapwood.model.common.progress import Progress
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.model import Model
from sapwood.model.training.candidate import Candidate
from sapwood.model.training.ranking import NodeSplits
from sapwood.model.tree.attachment import Branches
from sapwood.model.tree.conditions import Condition, Threshold
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import prune, why_not_prune
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import question_of, subject_of
from sapwood.model.tree.settings import GrowingLimits

_MOST_BRANCHES_SHOWN = 4


def _described(ensemble: Ensemble, candidate: Candidate) -> str:
    """The split, and on a second line its branches."""
    outcomes = outcome_texts(ensemble, candidate.sides, _MOST_BRANCHES_SHOWN)
    parts = [
        f"{amount(rows)}\N{NO-BREAK SPACE}({each})"
        for rows, each in zip(candidate.sides.rows, outcomes, strict=False)
    ]
    if more := len(candidate.sides) - len(parts):
        parts.append(f"+{more:,}")
    condition = candidate.condition
    if isinstance(condition, Threshold) and condition.parts_missing:
        asked = f"{question_of(ensemble, replace(condition, missing_branch=1)).text()}, missing apart"
    elif condition.branch_count > 2:
        asked = subject_of(ensemble, condition.feature)
    else:
        asked = question_of(ensemble, condition).statement(0)
    return f"{asked}\n{' · '.join(parts)}"


def _chance_text(chance: float) -> str:
    return "<0.001" if chance < 0.001 else f"{chance:.3f}"


def _ranked(model: Model, place: Place, limits: GrowingLimits, progress: Progress) -> NodeSplits:
    import_module("scipy.special")  # for the list's chances, which would load it on the interface thread
    return model.splits_at(place, limits, progress)


class SplitPanel(LivePanel):
    def __init__(self, workspace: Workspace, growth: Growth) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._growth = growth
        self._splits = self.live("Ranking splits")
        self._chosen: tuple[object, int] | None = (
            None  # the node for which the user chose a feature, and that feature
        )
        self._split: Condition | None = None  # what the editor shows
        self._refused_in: object = None
        self._heading = OneLine("strong")
        self._problem = label("", "problem", wraps=True)
        self._problem.setObjectName("split_problem")
        self.ranking = Grid("ranked_splits", "Best split of each feature", wraps=True)
        self.ranking.setShowGrid(True)
        self.ranking.chosen.connect(self._choose)
        self.ranking.activated.connect(self._apply_chosen)
        self._use = push_button("Split on this", self._apply_chosen)
        self._best = push_button("Split best", self._split_best, primary=True)
        self._prune = push_button("Prune below", self._prune_below)
        self.editor = SplitEditor(
            workspace, growth, self.live("Reading the column", quiet=True), self._failed
        )
        self.editor.value.judged.connect(self._explain)
        self.branches = Segmented("Two branches", "Many")
        self.branches.setToolTip("Many gives each category a branch, and missing values theirs.")
        self.branches.chosen.connect(self._limit_growing)
        limits = self._view_options.settings.growing
        self.levels = spinner("Levels to grow", 1, 999, limits.levels)
        self.leaf = spinner("Least rows in a leaf", 1, 10**7, limits.leaf_rows)
        self.levels.valueChanged.connect(self._limit_growing)
        self.leaf.valueChanged.connect(self._limit_growing)
        self._document.opened.connect(self._show_limits)
        self._grow = push_button("Grow", lambda: growth.grow(self.levels.value(), self._failed))
        self._growing = holder(
            row(self._grow, self.levels, label("levels, leaves of at least", "muted"), self.leaf, None)
        )
        self.leaf.setFixedWidth(58)
        layout = column(
            row(self._heading, self.branches, stretch=0),
            self.ranking,
            row(self._best, self._use, None, self._prune),
            self.editor,
            self._problem,
            self._growing,
            margins=(14, 6, 12, 10),
            spacing=8,
            stretch=1,
        )
        layout.setStretchFactor(self.editor, 1)
        self.setLayout(layout)
        self._show_limits()

    def _limit_growing(self) -> None:
        branches: Branches = "many" if self.branches.current else "two"
        self._view_options.limit_growing(GrowingLimits(self.levels.value(), self.leaf.value(), branches))
        self.refresh()

    def _show_limits(self) -> None:
        limits = self._view_options.settings.growing
        with QSignalBlocker(self.levels), QSignalBlocker(self.leaf):
            self.levels.setValue(limits.levels)
            self.leaf.setValue(limits.leaf_rows)
        self.branches.show_choice(int(limits.branches == "many"))

    def _split_best(self) -> None:
        """At a split, growing would work on the leaves below it."""
        if self._selection.tree.condition(self._selection.node or 0) is None:
            self._growth.grow(1, failed=self._failed)
        elif (splits := self._splits.result) and splits.best:
            self._growth.split(splits.best.condition, self._failed)

    def _node_key(self) -> tuple[object, ...]:
        """What decides the rows at the node. Its own split does not, so a drag keeps the study."""
        tree = self._selection.tree
        path = tree.shape.path(self._selection.node or 0)
        turns = tuple(
            (tree.condition(above), tree.shape.children(above).index(below))
            for above, below in pairwise(path)
        )
        limits = self._growth.limits
        return (
            self._document.training,
            self._document.ensemble.criterion,
            turns,
            limits.leaf_rows,
            limits.branches,
        )

    def refresh(self) -> None:
        ensemble = self._document.ensemble
        tree = self._selection.tree
        place = self._selection.place
        splits: NodeSplits | None = None
        if self._document.revision != self._refused_in:
            say(self._problem, "")
        if place is None or self._growth.why_not():
            self._splits.drop()
            self._heading.setText("Select a node to see its possible splits.")
        else:
            rank = partial(_ranked, self._document.model, place, self._growth.limits)
            splits = self._splits.get(self._node_key(), rank)
            count = splits.orders.shape[1] if splits else 0
            own_count = tree.rows[place.node]
            own = f", where this tree counted {amount(own_count)}" if 0 < own_count != count else ""
            self._heading.setText(
                f"{counted(count, 'training row')} here{own}" if splits else self._splits.note
            )
        candidates = splits.candidates if splits else []
        self._list(candidates)
        self._split = self._current_split(candidates) if splits else None
        features = [each.condition.feature for each in candidates]
        self.ranking.mark(
            features.index(self._split.feature) if self._split and self._split.feature in features else None
        )
        least = counted(self._growth.limits.leaf_rows, "row")
        why_not = "" if candidates else f"No split of the rows here leaves {least} or more in each branch."
        allow(self._use, why_not)
        if splits and not splits.best:
            why_not = why_not or "No split lowers the impurity here."
        allow(self._best, why_not)
        allow(self._grow, "" if splits and place and tree.shape.is_split[place.node] else why_not)
        allow(
            self._prune,
            why_not_prune(ensemble, place) if place else "Select a node first.",
        )
        self.editor.show_split(splits, self._split)

    def _list(self, candidates: list[Candidate]) -> None:
        ensemble = self._document.ensemble
        criterion = criterion_named(ensemble.criterion)
        title = criterion.decrease_title if criterion.scores_by_decrease else criterion.title
        columns = [
            GridColumn(
                f"Best split of each feature\nrows in each branch ({outcome_title(ensemble)})",
                lambda k: _described(ensemble, candidates[k]),
            ),
            GridColumn(title.replace(" ", "\n"), lambda k: brief(candidates[k].score), 84, numeric=True),
            GridColumn("By\nchance", lambda k: _chance_text(candidates[k].chance), 58, numeric=True),
        ]
        self.ranking.fill(columns, len(candidates))

    def _current_split(self, candidates: list[Candidate]) -> Condition | None:
        own = self._selection.tree.condition(self._selection.node or 0)
        feature = (
            self._chosen[1]
            if self._chosen and self._chosen[0] == (self._node_key(), own and own.feature)
            else None
        )
        if own and feature in (None, own.feature):
            return own
        return next(
            (each.condition for each in candidates if feature in (None, each.condition.feature)), None
        )

    def _failed(self, error: Exception) -> None:
        self._explain(words_for(error))
        self.editor.show_split(self._splits.result, self._split)  # takes a refused choice back

    def _explain(self, problem: str) -> None:
        if problem:
            self._refused_in = self._document.revision
            self.editor.forget_drag()
            say(self._problem, problem)

    def _choose(self, rank: int) -> None:
        own = self._selection.tree.condition(self._selection.node or 0)
        if splits := self._splits.result:
            self._chosen = (
                (self._node_key(), own and own.feature),
                splits.candidates[rank].condition.feature,
            )
            self.refresh()

    def _apply_chosen(self) -> None:
        if self._splits.result and (rank := self.ranking.current) is not None:
            self._growth.split(self._splits.result.candidates[rank].condition, self._failed)

    def _prune_below(self) -> None:
        if place := self._selection.place:
            self._document.edit("Prune", prune(self._document.ensemble, place))
