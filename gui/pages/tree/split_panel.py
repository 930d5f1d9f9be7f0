"""The inspector's page for splitting the selected node on its training rows."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from sapwood.gui.pages.tree.histogram import Histogram, Profile
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.state.growth import Growth
from sapwood.gui.state.messages import words_for
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import (
    Field,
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
from sapwood.model.training.ranking import NodeSplits
from sapwood.model.training.search import Candidate
from sapwood.model.tree.conditions import Categories, Condition, Threshold
from sapwood.model.tree.edits.structure import prune, why_not_prune
from sapwood.model.tree.questions import in_tree_units, in_user_units, parse_value, question_of, value_text
from sapwood.model.tree.settings import GrowingLimits

_MOST_LISTED_CATEGORIES = 1000


class SplitPanel(LivePanel):
    def __init__(self, workspace: Workspace, growth: Growth) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._growth = growth
        self._splits = self.live("Ranking splits")
        self._profile = self.live("Reading the column", quiet=True)
        self._chosen: tuple[object, int] | None = (
            None  # the node for which the user chose a feature, and that feature
        )
        self._split: Condition | None = None  # what the editor shows
        self._wanted: float | None = (
            None  # where a drag has got to, while the last step is still being counted
        )
        self._listed: object = None
        self._refused_in: object = None
        self._heading = OneLine("strong")
        self._problem = label("", "problem", wraps=True)
        self._problem.setObjectName("split_problem")
        self.ranking = Grid("ranked_splits", "Best split of each feature")
        self.ranking.chosen.connect(self._choose)
        self.ranking.activated.connect(self._apply_chosen)
        self._use = push_button("Split on this", self._apply_chosen)
        self._best = push_button("Split best", self._split_best, primary=True)
        self._prune = push_button("Prune below", self._prune_below)
        self._editor = self._build_editor()
        limits = self._view_options.settings.growing
        self.levels = spinner("Levels to grow", 1, 999, limits.levels)
        self.leaf = spinner("Least rows in a leaf", 1, 10**7, limits.leaf_rows)
        self.levels.valueChanged.connect(self._limit_growing)
        self.leaf.valueChanged.connect(self._limit_growing)
        self._document.opened.connect(self._show_limits)
        grow = push_button("Grow", lambda: growth.grow(self.levels.value(), self.leaf.value(), self._failed))
        self._growing = holder(
            row(grow, self.levels, label("levels, leaves of at least", "muted"), self.leaf, None)
        )
        self.leaf.setFixedWidth(58)
        layout = column(
            self._heading,
            self.ranking,
            row(self._best, self._use, None, self._prune),
            self._editor,
            self._problem,
            self._growing,
            margins=(14, 6, 12, 10),
            spacing=8,
            stretch=1,
        )
        layout.setStretchFactor(self._editor, 1)
        self.setLayout(layout)

    def _build_editor(self) -> QWidget:
        self.histogram = Histogram(self._document, self._view_options)
        self.histogram.grabbed.connect(self._document.begin_drag)
        self.histogram.moved.connect(self._drag_to)
        self.histogram.released.connect(self._end_drag)
        self.categories = QListWidget()
        self.categories.setAccessibleName("Categories that go left")
        self.categories.itemChanged.connect(self._tick)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.histogram)
        self._pages.addWidget(self.categories)
        self._subject = OneLine("")
        self.value = Field("Split at", self._threshold_text, self._type_threshold)
        self.value.setFixedWidth(104)
        self.value.judged.connect(self._explain)
        self.missing = Segmented("Left", "Right")
        self.missing.chosen.connect(lambda side: self._change(missing_branch=side))
        return holder(
            column(
                row(self._subject, self.value, stretch=0),
                self._pages,
                row(label("Missing values go", "muted"), self.missing, None),
                stretch=1,
            )
        )

    def _limit_growing(self) -> None:
        self._view_options.limit_growing(GrowingLimits(self.levels.value(), self.leaf.value()))

    def _show_limits(self) -> None:
        limits = self._view_options.settings.growing
        with QSignalBlocker(self.levels), QSignalBlocker(self.leaf):
            self.levels.setValue(limits.levels)
            self.leaf.setValue(limits.leaf_rows)

    def _split_best(self) -> None:
        """At a split, growing would work on the leaves below it."""
        if self._selection.tree.condition(self._selection.node or 0) is None:
            self._growth.grow(1, failed=self._failed)
        elif splits := self._splits.result:
            self._growth.split(splits.candidates[0].condition, self._failed)

    def _node_key(self) -> tuple[object, ...]:
        """What decides the rows at the node. Its own split does not, so a drag keeps the study."""
        tree = self._selection.tree
        path = tree.shape.path(self._selection.node or 0)
        turns = tuple((tree.condition(above), below == above + 1) for above, below in pairwise(path))
        return self._document.training, self._document.ensemble.criterion, turns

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
            splits = self._splits.get(self._node_key(), partial(self._document.model.splits_at, place))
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
        why_not = "" if candidates else "No split parts the rows here."
        for control in (self._best, self._use, self._growing):
            allow(control, why_not)
        allow(
            self._prune,
            why_not_prune(ensemble, place) if place else "Select a node first.",
        )
        self._editor.setEnabled(self._split is not None)
        if splits and self._split:
            self._show_editor(splits, self._split)
        else:
            self._pages.setCurrentIndex(0)
            self._subject.setText("")
            self.histogram.show_profile(None, math.nan, "")
        self.value.refresh()
        if self._wanted is not None and not self._growth.busy:
            self._drag_to(self._wanted)

    def _list(self, candidates: list[Candidate]) -> None:
        ensemble = self._document.ensemble
        columns = [
            GridColumn(
                "Best split of each feature",
                lambda k: question_of(ensemble, candidates[k].condition).text(),
            ),
            GridColumn("Decrease", lambda k: brief(candidates[k].decrease), 84, numeric=True),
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

    def _show_editor(self, splits: NodeSplits, split: Condition) -> None:
        ensemble = self._document.ensemble
        is_numeric = isinstance(split, Threshold)
        name = ensemble.feature_titles[split.feature]
        self._pages.setCurrentIndex(0 if is_numeric else 1)
        self._subject.setText(f"Left: {name} ≤" if is_numeric else f"Left: the ticked values of {name}")
        self.value.setVisible(is_numeric)
        self.missing.show_choice(split.missing_branch)
        order = splits.orders[split.feature]
        if isinstance(split, Categories):
            self._list_categories(splits, split)
            return
        assert isinstance(split, Threshold)
        missing_left = split.missing_branch == 0
        profile = self._profile.get(
            (splits, split.feature, missing_left),
            lambda _: Profile.of(ensemble, splits.search, order, split.feature, missing_left),
        )
        self.histogram.show_profile(profile, split.cuts[0], self._profile.note)

    def _list_categories(self, splits: NodeSplits, split: Categories) -> None:
        self.categories.blockSignals(True)
        if self._listed != (splits, split.feature):
            self._listed = (splits, split.feature)
            values = splits.search.rows.columns[split.feature, splits.orders[split.feature]]
            counts = np.bincount(values[~np.isnan(values)].astype(int))
            labels = self._document.ensemble.features[split.feature].labels or ()
            self.categories.clear()
            for code in np.sort(
                np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_LISTED_CATEGORIES)]
            ).tolist():
                item = QListWidgetItem(f"{labels[code]}   ({counted(counts[code], 'row')})", self.categories)
                item.setData(Qt.ItemDataRole.UserRole, code)
        left = set(split.groups[0])
        for item in map(self.categories.item, range(self.categories.count())):
            item.setCheckState(
                Qt.CheckState.Checked
                if item.data(Qt.ItemDataRole.UserRole) in left
                else Qt.CheckState.Unchecked
            )
        self.categories.blockSignals(False)

    def _failed(self, error: Exception) -> None:
        self._explain(words_for(error))

    def _explain(self, problem: str) -> None:
        if problem:
            self._refused_in = self._document.revision
            self._wanted = None
            say(self._problem, problem)
            if isinstance(self._split, Categories):
                self.refresh()  # takes the refused tick back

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

    def _change(self, **changes: object) -> None:
        if self._split:
            self._growth.split(replace(self._split, **changes), self._failed)  # type: ignore[arg-type]

    def _tick(self, item: QListWidgetItem) -> None:
        if isinstance(self._split, Categories):
            left = set(self._split.groups[0]) ^ {item.data(Qt.ItemDataRole.UserRole)}
            self._change(groups=(tuple(sorted(left)),))

    def _threshold_text(self) -> str:
        if not isinstance(self._split, Threshold):
            return ""
        feature = self._document.ensemble.features[self._split.feature]
        return value_text(in_user_units(feature, self._split.cuts[0]), feature.notation)

    def _type_threshold(self, text: str) -> None:
        if self._split:
            feature = self._document.ensemble.features[self._split.feature]
            self._change(cuts=(in_tree_units(feature, parse_value(text, feature.notation)),))

    def _drag_to(self, threshold: float) -> None:
        """On a large table the pointer outruns the counting, and only its latest position is applied."""
        self._wanted = threshold if self._growth.busy else None
        if self._wanted is None:
            self._change(cuts=(threshold,))

    def _end_drag(self) -> None:
        while self._growth.busy:
            self._growth.finish()
        self._wanted = None
        self._document.end_drag()

    def _prune_below(self) -> None:
        if place := self._selection.place:
            self._document.edit("Prune", prune(self._document.ensemble, place))
