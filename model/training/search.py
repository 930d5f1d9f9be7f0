"""Finding the best splits for the rows at a node."""

import math
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.common.parallel import run_all, runs
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.tables.rows import Rows
from sapwood.model.training.candidate import Candidate
from sapwood.model.training.chance import Spread, share_kept
from sapwood.model.training.grouping import branch_for_each
from sapwood.model.training.tally import Tally
from sapwood.model.training.thresholds import between
from sapwood.model.tree.attachment import Branches
from sapwood.model.tree.conditions import Categories, Condition, Threshold
from sapwood.model.tree.ensemble import Ensemble

SMALL_TABLE = 50  # rows; up to here a table is taken for a textbook's, and treated as the books treat it
_CELLS_A_TASK = 300_000
_TIE = 1e-11  # as a share of the best; rounding must not decide a tie, which goes to the earlier column


class _Found(NamedTuple):
    """What the kernel found for one feature."""

    best: Any
    chosen: Ints  # the codes that go left
    codes: Ints  # of the categories at the node
    cells: Tally
    order: Ints


_orders: WeakKeyDictionary[Rows, Ints] = WeakKeyDictionary()
_whole: WeakKeyDictionary[Rows, dict[int, bool]] = WeakKeyDictionary()


def holds_whole_numbers(rows: Rows, feature: int) -> bool:
    known = _whole.setdefault(rows, {})
    if feature not in known:
        column = rows.columns[feature]
        known[feature] = not any((values > np.floor(values)).any() for values in (column[:100], column))
    return known[feature]


def sorted_orders(rows: Rows, progress: Progress = silent) -> Ints:
    """(features, rows): each feature's rows by value, the missing ones last. Built once for a table."""
    if rows not in _orders:
        columns = rows.columns
        orders = np.empty(columns.shape, np.int32)

        def sort(feature: int) -> None:
            # NaN would send numpy to its slow sort.
            missing = np.isnan(columns[feature])
            present = np.flatnonzero(~missing)
            orders[feature] = np.append(
                present[np.argsort(columns[feature, present])], np.flatnonzero(missing)
            )

        run_all(sort, range(len(columns)), progress)
        _orders[rows] = orders
    return _orders[rows]


class Search:
    """The training rows, prepared for one criterion. A node's rows are given as their sorted orders."""

    def __init__(
        self, ensemble: Ensemble, rows: Rows, progress: Progress = silent, branches: Branches = "two"
    ) -> None:
        from sapwood.model.compute.kernels import search

        self._kernels, self._features, self.rows = search, ensemble.features, rows
        self.root = sorted_orders(rows, progress)
        self._classes = len(ensemble.classes) or 1
        self.criterion = criterion_named(ensemble.criterion)
        self._score = self.criterion.search_score
        self._many = branches == "many"
        self._items = np.zeros(len(rows), search.ITEM)
        self.weight = self._items["amount"] = self._items["weight"] = rows.class_weighted(ensemble)
        self._items["rows"], self._regresses = 1, not ensemble.classes
        if ensemble.classes:
            self._items["class"] = rows.classes
        self._code_starts = np.cumsum([0, *(len(feature.labels or ()) for feature in ensemble.features)])
        self._labels = np.diff(self._code_starts)
        self._wanted = np.zeros(len(rows), bool)

    def narrow(self, orders: Ints, members: Ints) -> Ints:
        if len(members) == orders.shape[1]:
            return orders
        kept = np.empty((len(orders), len(members)), np.int32)
        self._wanted[members] = True
        run_all(
            lambda run: self._kernels.keep_rows(orders[run], self._wanted, kept[run]), self._tasks(orders)
        )
        self._wanted[members] = False
        return kept

    def candidates(
        self, orders: Ints, least_rows: int = 1, progress: Progress = silent, most: int | None = None
    ) -> list[Candidate]:
        """The best split of each feature that has one, best first."""
        if orders.shape[1] < 2:
            return []
        centre, spread = self._centre(orders[0])
        best, chosen = np.zeros(len(orders), self._kernels.BEST), np.empty(self._code_starts[-1], np.int32)
        starts = np.append(0, np.cumsum(np.clip(self._labels, 2, orders.shape[1]) + 1))
        lines, codes = np.empty((starts[-1], self._classes + 2)), np.empty(starts[-1], np.int32)

        def search(run: slice) -> None:
            self._kernels.best_splits(
                self.rows.columns,
                self._items,
                orders,
                run.start,
                self._classes,
                self._score,
                least_rows,
                self._code_starts,
                best[run],
                chosen,
                self._many,
                starts,
                lines,
                codes,
            )

        def candidate(feature: int) -> Candidate:
            own = best[feature]
            run = slice(starts[feature], starts[feature] + own["cells"] + 1)
            left = chosen[self._code_starts[feature] :][: own["codes"]]
            found = _Found(own, left, codes[run][:-1], Tally(lines[run], centre), orders[feature])
            return self._candidate(feature, found, spread, least_rows)

        run_all(search, self._tasks(orders), progress)
        # Judging takes time, so when only the best is wanted, it stops at those that cannot be.
        bounds = np.round(ratio(best["gain"], best["gain"].clip(0).max()), 11)
        is_unbounded = best["missing_apart"] | (self._many & (self._labels > 0))
        is_unbounded |= not self.criterion.scores_by_decrease
        bounds[is_unbounded] = np.inf
        judged: list[Candidate] = []
        top = -1.0
        for feature in np.argsort(-bounds, kind="stable").tolist():
            gain = best["gain"][feature]
            if gain >= 0 and (most != 1 or is_unbounded[feature] or gain > top * (1 + _TIE)):
                judged.append(candidate(feature))
                top = max(top, judged[-1].merit)
        judged.sort(key=lambda each: (-round(each.merit / (top or 1), 11), each.condition.feature))
        return judged[:most]

    def tally(self, members: Ints, part_of: Ints, parts: int) -> Tally:
        """Of these rows, each of which belongs to one of the parts."""
        weight = self.weight[members]
        totals = [np.bincount(part_of, weight, parts), np.bincount(part_of, minlength=parts)]
        if self._regresses:
            targets = self.rows.target[members, 0]
            centre = float(targets[0]) if len(members) else 0.0
            return Tally(
                np.column_stack([np.bincount(part_of, weight * (targets - centre), parts), *totals]), centre
            )
        cells = np.bincount(
            part_of * self._classes + self.rows.classes[members], weight, parts * self._classes
        )
        return Tally(np.column_stack([cells.reshape(parts, -1), *totals]))

    def gain_curve(self, order: Ints, split: Threshold, least_rows: int = 1) -> tuple[Floats, Floats]:
        """Every threshold that parts the node's values in its own way, and the decrease that it gives."""
        self._centre(order)
        values = np.empty(len(order))
        gains = np.empty(len(order))
        items = np.empty(len(order), self._kernels.ITEM)
        present = self._kernels.gather(self.rows.columns[split.feature], self._items, order, values, items)
        swept = items[:present] if split.parts_missing and present else items
        missing_left = split.missing_branch == 0
        self._kernels.sweep(
            values, swept, present, self._classes, self._score, least_rows, missing_left, gains
        )
        cuts = np.flatnonzero(gains[: max(0, present - 1)] >= 0)
        gains = gains[cuts]
        if len(swept) < len(items):
            apart = self.tally(order, np.isnan(values).astype(np.intp), 2)
            gains = gains * apart.weight[0] / apart.weight.sum() + apart.decrease(self.criterion)
        return self._thresholds(split.feature, values[cuts], values[cuts + 1]), gains

    def _thresholds(self, feature: int, below: Floats, above: Floats) -> Floats:
        return between(self._features[feature], below, above, holds_whole_numbers(self.rows, feature))

    def _tasks(self, orders: Ints) -> list[slice]:
        return runs(len(orders), max(1, _CELLS_A_TASK // max(1, orders.shape[1])))

    def _centre(self, members: Ints) -> tuple[float | None, Spread]:
        """Distances from the node's own mean keep their digits under any offset."""
        if not len(members):
            return None, Spread(0, 0)
        weight = self.weight[members]
        shares = weight / weight.sum()
        size = float(1 / (shares @ shares))
        if not self._regresses:
            return None, Spread(size, 0)
        targets = self.rows.target[members, 0]
        distances = targets - targets[0]
        mean = weight @ distances / weight.sum()
        distances -= mean
        self._items["amount"][members] = weight * distances
        return float(targets[0] + mean), Spread(size, float(shares @ distances**2))

    def _candidate(self, feature: int, found: _Found, spread: Spread, least_rows: int) -> Candidate:
        condition: Condition
        if labels := int(self._labels[feature]):
            each = (
                branch_for_each(feature, labels, found.codes, found.cells, least_rows) if self._many else None
            )
            condition = each or self._subset(feature, found)
            cells = found.cells
            sides = cells.merged(condition.route(np.append(found.codes, np.nan)))
        else:
            condition = self._cut(feature, found)
            cells = sides = found.cells.merged([0, 1, condition.missing_branch])
        decrease = sides.decrease(self.criterion) if self._many else float(found.best["gain"])
        score = merit = self.criterion.score(decrease, sides.weight)
        if len(cells) > 2 and len(self.rows) > SMALL_TABLE:
            merit *= share_kept(sides, cells, spread)
        cuts = int(found.best["cuts"])
        return Candidate(condition, decrease, score, merit, sides, cells, spread, cuts, least_rows)

    def _cut(self, feature: int, found: _Found) -> Threshold:
        below, above, missing = map(int, found.cells.rows)
        threshold = math.inf
        if above:
            pair = self.rows.columns[feature, found.order[below - 1 : below + 1]]
            threshold = float(self._thresholds(feature, pair[:1], pair[1:])[0])
        if found.best["missing_apart"]:
            return Threshold(feature, (threshold,), missing_branch=2)
        # With no missing rows to learn from, later ones follow the majority.
        missing_left = found.best["missing_left"] if missing else below > above
        return Threshold(feature, (threshold,), missing_branch=0 if missing_left else 1)

    def _subset(self, feature: int, found: _Found) -> Categories:
        rows = found.cells.rows
        is_left = np.isin(found.codes, found.chosen)
        missing_left = bool(found.best["missing_left"])
        if not is_left.all() and 2 * rows[:-1][is_left].sum() > rows.sum():
            is_left = ~is_left  # list the smaller side, so that the unlisted follow the majority
            missing_left = not missing_left
        codes = tuple(found.codes[is_left].tolist())
        return Categories(feature, (codes,), missing_branch=0 if missing_left and rows[-1] else 1)
