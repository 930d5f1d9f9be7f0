"""What rows would be given at each point of each grid. The walk is in `kernels.dependence`."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from sapwood.model.analyses.effects.grids import Grid
from sapwood.model.analyses.predictions.outcomes import predicted
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.parallel import in_parallel, runs
from sapwood.model.common.progress import Progress, part
from sapwood.model.compute.deriving import Deriver
from sapwood.model.compute.prediction import packed_trees
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

_POINTS_A_WALK = 62  # bits of a signed mask, with one to spare for the last step down
_BLOCK_FIGURES = 50_000  # few enough to stay in the cache through the walk and the link
_STEPS_A_BLOCK = 40_000  # rows times trees


class Curves:
    """The grids lie end to end along one axis of places, each followed by a spare place."""

    def __init__(self, ensemble: Ensemble, grids: Sequence[Grid]) -> None:
        self._ensemble, self._grids, self._packed = ensemble, grids, packed_trees(ensemble)
        self.starts = np.cumsum([0, *(len(grid) + 1 for grid in grids)])
        self.places = int(self.starts[-1])
        self._walks = [self._walk(first) for first in range(0, max(1, *map(len, grids)), _POINTS_A_WALK)]
        self._deriver = Deriver(ensemble.features) if ensemble.has_derived else None
        self._is_afresh = self._packed.takes_median or ensemble.has_derived
        self._deepest = int(self._packed.depths.max())

    def _walk(self, first: int) -> tuple[Ints, Ints, Ints]:
        """What the kernel needs for each grid's points from `first` on."""
        from sapwood.model.compute.kernels.dependence import mark_points

        nodes, features = self._packed.nodes, len(self._ensemble.features)
        encoded, counts = np.zeros((features, _POINTS_A_WALK)), np.zeros(features, np.int64)
        starts, masks = np.full(features + 1, -1, np.int32), np.zeros(self.places, np.int64)
        for grid, start in zip(self._grids, self.starts.tolist(), strict=False):
            if (count := min(_POINTS_A_WALK, len(grid) - first)) > 0:
                encoded[grid.features, :count] = grid.encoded[:, first : first + count]
                counts[grid.features], starts[grid.features] = count, start + first
                masks[start + first] = (1 << count) - 1
        going_left = np.zeros(len(nodes), np.int64)
        mark_points(nodes, self._packed.codes, encoded, counts, going_left)
        return starts[np.maximum(nodes["feature"], -1)], going_left, masks

    @cached_property
    def _is_linear(self) -> bool:
        """Whether the mean of the predictions is the prediction of the mean raw output."""
        probe = np.tile([[-1.5], [0.25], [2.0]], self._ensemble.outputs)
        return not self._is_afresh and np.array_equal(predicted(self._ensemble, probe), probe)

    def each(self, rows: Rows, progress: Progress) -> Floats:
        """(rows, places, outputs), after the link."""
        return np.concatenate(self._in_blocks(rows, self._of_rows, self._block_rows(), progress))

    def mean(self, rows: Rows, progress: Progress) -> Floats:
        """(places, outputs). The link applies to each row before the mean is taken."""
        total, size = np.zeros(1), self._block_rows(self._is_linear)
        for run in runs(len(rows), 64 * size):
            stage = part(progress, run.start / len(rows), run.stop / len(rows))
            total = total + sum(self._in_blocks(rows.take(run), self._sum, size, stage))
        return total / len(rows)

    def _block_rows(self, shared: bool = False) -> int:
        figures_a_row = len(self._ensemble.features) if shared else self.places * self._ensemble.outputs
        if self._deriver:  # a row is there once for each point
            figures_a_row = max(
                figures_a_row, len(self._ensemble.features) * max(map(len, self._grids)) // 32
            )
        by_time = max(64, _STEPS_A_BLOCK // len(self._packed.trees))
        return max(1, min(by_time, _BLOCK_FIGURES // figures_a_row))

    def _in_blocks(
        self, rows: Rows, work: Callable[[Floats], Floats], size: int, progress: Progress
    ) -> list[Floats]:
        columns = rows.inputs.encode(rows.index)
        return list(in_parallel(lambda run: work(columns[:, run]), runs(len(rows), size), progress))

    def _sum(self, columns: Floats) -> Floats:
        if not self._is_linear:
            return np.asarray(self._of_rows(columns).sum(axis=0))
        return np.asarray(self._raw(columns, summed=True)[0])

    def _of_rows(self, columns: Floats) -> Floats:
        if self._is_afresh:
            return predicted(self._ensemble, self._predicted_afresh(columns))
        return predicted(self._ensemble, self._raw(columns, summed=False))

    def _raw(self, columns: Floats, summed: bool) -> Floats:
        from sapwood.model.compute.kernels.dependence import add_steps, run_up

        packed, rows = self._packed, np.ascontiguousarray(columns.T)
        trees = (packed.nodes, packed.codes, packed.roots, packed.first_outputs, packed.values)
        steps = np.zeros((1 if summed else len(rows), len(packed.start), self.places))
        for starts, going_left, masks in self._walks:
            raw = np.tile(packed.start, (len(rows), 1))
            add_steps(*trees, starts, going_left, masks, self._deepest, rows, raw, steps)
        run_up(steps, raw.sum(axis=0, keepdims=True) if summed else raw)
        return steps.transpose(0, 2, 1)

    def _predicted_afresh(self, columns: Floats) -> Floats:
        """A median is no sum of the trees' changes, and a combination changes with each of its columns."""
        count = columns.shape[1]
        raw = np.zeros((count, self.places, self._ensemble.outputs))
        for grid, start in zip(self._grids, self.starts.tolist(), strict=False):
            changed = np.repeat(columns, len(grid), axis=1)
            changed[grid.features] = np.tile(grid.encoded, count)
            if self._deriver:
                self._deriver.fill(changed, grid.features)
            raw[:, start : start + len(grid)] = self._packed.predict(changed).reshape(count, len(grid), -1)
        return raw
