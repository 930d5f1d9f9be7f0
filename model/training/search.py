"""Finding the best splits for the rows at a node."""

import math
from bisect import bisect_right
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.common.parallel import run_all, runs
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.conditions import Categories, Condition, Threshold
from sapwood.model.tree.ensemble import Ensemble

_CELLS_A_TASK = 300_000


class Candidate(NamedTuple):
    condition: Condition
    decrease: float


_orders: WeakKeyDictionary[Rows, Ints] = WeakKeyDictionary()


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

    def __init__(self, ensemble: Ensemble, rows: Rows, progress: Progress = silent) -> None:
        from sapwood.model.compute.kernels import search

        self._kernels, self._features, self.rows = search, ensemble.features, rows
        self.root = sorted_orders(rows, progress)
        self._classes = len(ensemble.classes) or 1
        self._score = criterion_named(ensemble.criterion).search_score
        self._items = np.zeros(len(rows), search.ITEM)
        self.weight = self._items["amount"] = self._items["weight"] = rows.class_weighted(ensemble)
        self._items["rows"], self._regresses = 1, not ensemble.classes
        if ensemble.classes:
            self._items["class"] = rows.classes
        self._code_starts = np.cumsum([0, *(len(feature.labels or ()) for feature in ensemble.features)])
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
        self._centre(orders[0])
        best, chosen = np.zeros(len(orders), self._kernels.BEST), np.empty(self._code_starts[-1], np.int32)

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
            )

        run_all(search, self._tasks(orders), progress)
        # Rounding must not decide a tie, which goes to the earlier column.
        ranking = np.argsort(-np.round(ratio(best["gain"], best["gain"].clip(0).max()), 11), kind="stable")
        possible = ranking[best["gain"][ranking] >= 0][:most]
        return [self._candidate(f, best[f], chosen, orders[f]) for f in possible.tolist()]

    def gain_curve(self, order: Ints, feature: int, missing_left: bool) -> tuple[Floats, Floats]:
        """Every threshold that parts the node's values in its own way, and the decrease that it gives."""
        self._centre(order)
        values = np.empty(len(order))
        gains = np.empty(len(order))
        items = np.empty(len(order), self._kernels.ITEM)
        present = self._kernels.gather(self.rows.columns[feature], self._items, order, values, items)
        self._kernels.sweep(values, items, present, self._classes, self._score, 1, missing_left, gains)
        cuts = np.flatnonzero(gains[: max(0, present - 1)] >= 0)
        return self._thresholds(feature, values[cuts], values[cuts + 1]), gains[cuts]

    def _thresholds(self, feature: int, below: Floats, above: Floats) -> Floats:
        """Midway, but a whole day or minute where there is one, which reads better."""
        middle = below / 2 + above / 2
        if self._features[feature].date:
            middle = np.where(np.floor(middle) >= below, np.floor(middle), middle)
        if self._features[feature].time:
            minute, second = np.floor(middle / 60) * 60, np.floor(middle)
            middle = np.select([minute >= below, second >= below], [minute, second], middle)
        return np.where(middle < above, middle, below)

    def _tasks(self, orders: Ints) -> list[slice]:
        return runs(len(orders), max(1, _CELLS_A_TASK // max(1, orders.shape[1])))

    def _centre(self, members: Ints) -> None:
        """Distances from the node's own mean keep their digits under any offset."""
        if self._regresses and len(members):
            targets, weight = self.rows.target[members, 0], self.weight[members]
            targets = targets - targets[0]
            self._items["amount"][members] = weight * (targets - weight @ targets / weight.sum())

    def _candidate(self, feature: int, best: Any, chosen: Ints, order: Ints) -> Candidate:
        column, threshold = self.rows.columns[feature], float(best["threshold"])
        missing_left, has_missing = bool(best["missing_left"]), math.isnan(column[order[-1]])
        if not best["codes"]:
            below = bisect_right(order, False, key=lambda row: not column[row] <= threshold)
            pair = column[order[below - 1 : below + 1]]
            threshold = (
                math.inf if math.isnan(pair[1]) else float(self._thresholds(feature, pair[:1], pair[1:])[0])
            )
            # With no missing rows to learn from, later ones follow the majority.
            if not has_missing:
                missing_left = 2 * below > len(order)
            return Candidate(
                Threshold(feature, (threshold,), missing_branch=0 if missing_left else 1),
                float(best["gain"]),
            )
        values = column[order]
        codes = np.sort(chosen[self._code_starts[feature] :][: best["codes"]])
        others = np.setdiff1d(values[~np.isnan(values)], codes).astype(int)
        if len(others) and 2 * np.isin(values, codes).sum() > len(order):
            codes = others  # list the smaller side, so that the unlisted follow the majority
            missing_left = not missing_left
        return Candidate(
            Categories(
                feature, (tuple(codes.tolist()),), missing_branch=0 if missing_left and has_missing else 1
            ),
            float(best["gain"]),
        )
