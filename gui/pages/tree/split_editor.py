"""Changing one split by hand: its thresholds, its groups of categories, and where missing values go."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from sapwood.gui.pages.tree.histogram import Histogram
from sapwood.gui.pages.tree.outcomes import outcome_texts, outcome_title
from sapwood.gui.state.growth import Growth
from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import (
    Field,
    OneLine,
    Segmented,
    chooser,
    column,
    holder,
    label,
    refill,
    row,
)
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.common.numerals import amount
from sapwood.model.training.grouping import regrouped
from sapwood.model.training.profile import CategoryProfile, category_profile, number_profile
from sapwood.model.training.ranking import NodeSplits
from sapwood.model.tree.conditions import Categories, Condition, Threshold
from sapwood.model.tree.notation import parse_value, value_text
from sapwood.model.tree.questions import in_tree_units, in_user_units

_LEFT, _RIGHT, _APART = range(3)


class SplitEditor(QWidget):
    def __init__(
        self, workspace: Workspace, growth: Growth, live: Live[Any], failed: Callable[[Exception], object]
    ) -> None:
        super().__init__()
        self._document = workspace.document
        self._growth = growth
        self._live = live
        self._failed = failed
        self._split: Condition | None = None
        self._listed: CategoryProfile | None = None
        self._wanted: float | None = None  # where a drag has got to, while its last step is being counted
        self.histogram = Histogram(self._document, workspace.view_options)
        self.histogram.grabbed.connect(self._document.begin_drag)
        self.histogram.moved.connect(self._drag_to)
        self.histogram.released.connect(self._end_drag)
        self.categories = Grid("categories", "Categories")
        self.categories.chosen.connect(self._offer_branches)
        self.categories.activated.connect(self._send_onward)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.histogram)
        self._pages.addWidget(self.categories)
        self._subject = OneLine("")
        self.value = Field("Split at", self._thresholds_text, self._type_thresholds)
        self.value.setFixedWidth(132)
        self.value.setToolTip("For bands, type several with semicolons between: 30; 45; 60")
        self.branch = chooser("Branch of the selected category", [], 11)
        self.branch.activated.connect(self._send)
        self.missing = Segmented("Left", "Right", "Own branch")
        self.missing.chosen.connect(self._place_missing)
        self._missing_row = holder(row(label("Missing values go", "muted"), self.missing, None))
        heading = row(self._subject, self.value, self.branch, stretch=0)
        self.setLayout(column(heading, self._pages, self._missing_row, stretch=1))

    def show_split(self, splits: NodeSplits | None, split: Condition | None) -> None:
        self._split = split
        self.setEnabled(split is not None)
        has_categories = isinstance(split, Categories)
        self._pages.setCurrentIndex(int(has_categories))
        self.value.setVisible(isinstance(split, Threshold))
        self.branch.setVisible(has_categories)
        if splits and isinstance(split, Categories):
            self._show_categories(splits, split)
        elif splits and isinstance(split, Threshold):
            self._show_numbers(splits, split)
        else:
            self._subject.setText("")
            self.histogram.show_nothing("")
        has_missing = bool(split and self._document.ensemble.had_missing)
        self._missing_row.setVisible(has_missing and not (has_categories and self._lists_missing))
        if split:
            sides = {0: _LEFT, split.branch_count - 1: _APART if split.parts_missing else _RIGHT}
            self.missing.show_choice(sides.get(split.missing_branch))
        self.value.refresh()
        if self._wanted is not None and not self._growth.busy:
            self._drag_to(self._wanted)

    def forget_drag(self) -> None:
        self._wanted = None

    @property
    def _lists_missing(self) -> bool:
        return bool(self._listed and np.isnan(self._listed.listed).any())

    def _show_numbers(self, splits: NodeSplits, split: Threshold) -> None:
        ensemble = self._document.ensemble
        self._subject.setText(f"Cut {ensemble.feature_titles[split.feature]} at")
        key = (splits, split.feature, split.missing_branch == 0, split.parts_missing)
        if profile := self._live.get(key, lambda _: number_profile(splits, split)):
            self.histogram.show_profile(profile, split)
        else:
            self.histogram.show_nothing(self._live.note)

    def _show_categories(self, splits: NodeSplits, split: Categories) -> None:
        ensemble = self._document.ensemble
        profile = self._live.get((splits, split.feature), lambda _: category_profile(splits, split.feature))
        self._listed = profile
        self._subject.setText("Send the selected one to")
        if profile is None:
            self.categories.fill([], 0)
            return
        labels = ensemble.features[split.feature].labels or ()
        names = ["(missing)" if math.isnan(code) else labels[int(code)] for code in profile.listed]
        outcomes = outcome_texts(ensemble, profile.tally)
        rates = profile.tally.outcomes[:, ensemble.event_class or 0]
        rows = profile.tally.rows
        branches = split.route(profile.listed)
        columns = [
            GridColumn(ensemble.feature_titles[split.feature], lambda k: names[k]),
            GridColumn("Rows", lambda k: amount(rows[k]), 64, numeric=True, keys=lambda: rows),
            GridColumn(outcome_title(ensemble), lambda k: outcomes[k], 100, numeric=True, keys=lambda: rates),
            GridColumn("Branch", lambda k: str(branches[k] + 1), 64, numeric=True, keys=lambda: branches),
        ]
        self.categories.fill(columns, len(names))
        if self.categories.current is None and names:
            self.categories.mark(0)
        self._offer_branches()

    def _selected_branch(self) -> int | None:
        if self._split is None or self._listed is None or (line := self.categories.current) is None:
            return None
        return int(self._split.route(self._listed.listed[[line]])[0])

    def _offer_branches(self) -> None:
        if self._split and (branch := self._selected_branch()) is not None:
            names = [f"Branch {number + 1}" for number in range(self._split.value_branches)]
            refill(self.branch, [*names, "Its own branch"], branch)

    def _send_onward(self) -> None:
        if self._split and (branch := self._selected_branch()) is not None:
            self._send((branch + 1) % self._split.value_branches)

    def _send(self, branch: int) -> None:
        split = self._split
        line = self.categories.current
        if not isinstance(split, Categories) or self._listed is None or line is None:
            return
        code = self._listed.listed[line]
        if branch == self._selected_branch():
            return
        if math.isnan(code):
            self._apply(replace(split, missing_branch=branch))
            return
        labels = len(self._document.ensemble.features[split.feature].labels or ())
        self._apply(regrouped(split, labels, self._listed.here, int(code), branch))

    def _apply(self, split: Condition) -> None:
        self._growth.split(split, self._failed)

    def _place_missing(self, side: int) -> None:
        if split := self._split:
            branches = {_LEFT: 0, _RIGHT: split.value_branches - 1, _APART: split.value_branches}
            self._apply(replace(split, missing_branch=branches[side]))

    def _thresholds_text(self) -> str:
        if not isinstance(self._split, Threshold):
            return ""
        feature = self._document.ensemble.features[self._split.feature]
        return "; ".join(
            value_text(in_user_units(feature, cut), feature.notation) for cut in self._split.cuts
        )

    def _type_thresholds(self, text: str) -> None:
        if isinstance(self._split, Threshold):
            feature = self._document.ensemble.features[self._split.feature]
            typed = [parse_value(each, feature.notation) for each in text.strip("; ").split(";")]
            self._apply(self._split.with_cuts(in_tree_units(feature, value) for value in typed))

    def _drag_to(self, threshold: float) -> None:
        """On a large table the pointer outruns the counting, and only its latest position is applied."""
        self._wanted = threshold if self._growth.busy else None
        if self._wanted is None and isinstance(self._split, Threshold):
            moved = self._split.with_cut(self.histogram.held, threshold)
            if not moved.fault():  # a cut stops short of its neighbours
                self._apply(moved)

    def _end_drag(self) -> None:
        while self._growth.busy:
            self._growth.finish()
        self._wanted = None
        self._document.end_drag()
