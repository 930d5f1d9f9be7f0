"""Trees packed for the kernels, and predictions from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.parallel import CORES, run_all, runs
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.crowns import Crowns, crowns_of, saves_time
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

NODE = np.dtype(
    [
        ("threshold", np.float64),
        ("feature", np.int32),
        ("player", np.int32),  # the feature that SHAP credits, which stands for all that are known together
        ("right", np.int32),  # the left child is the next node
        ("codes_start", np.int32),
        ("codes_stop", np.int32),
        ("missing_left", np.bool_),
    ],
    align=True,
)
_STEPS_A_BLOCK = 400_000  # rows times trees: a few hundredths of a second
_LANE_BYTES_A_BLOCK = 2**22
# With fewer rows, or rows times trees, finding the crowns and compiling their kernels would not be repaid.
_LEAST_SWEPT_ROWS, _LEAST_SWEPT_STEPS = 1000, 2_000_000


def why_not_route(ensemble: Ensemble) -> str:
    if not all(tree.has_conditions for tree in ensemble.trees):
        return "Some splits have only a label, so rows cannot be routed. Give each a threshold."
    return "" if ensemble.outputs else "The leaves hold only stated figures, so they predict nothing."


def why_not_predict(ensemble: Ensemble) -> str:
    if ensemble.origin and not ensemble.origin.start_is_known:
        return (
            f"Sapwood does not know where the objective “{ensemble.origin.objective}” starts from, "
            "so it cannot predict. The trees, gain and SHAP values are not affected."
        )
    return why_not_route(ensemble)


def why_not_score(ensemble: Ensemble) -> str:
    if ensemble.link != "unknown":
        return why_not_route(ensemble)
    objective = ensemble.origin.objective if ensemble.origin else ""
    return (
        f"Sapwood does not know how the output of the objective “{objective}” stands to the target, "
        "so it cannot score this model. The trees, gain and SHAP are not affected."
    )


def pack(trees: Sequence[Tree]) -> tuple[Array, Ints, Ints]:
    """The nodes of two-way trees, the category codes that they refer to, and where each tree starts."""
    roots = np.cumsum([0, *map(len, trees)])
    nodes = np.zeros(roots[-1], NODE)
    codes: list[int] = []
    for tree, root in zip(trees, roots.tolist(), strict=False):
        own = nodes[root : root + len(tree)]
        splits = tree.shape.splits
        own["threshold"] = tree.threshold
        own["feature"] = own["player"] = tree.feature
        own["missing_left"] = tree.missing_left
        own["right"][splits] = root + tree.shape.end[splits + 1]
        for node in splits[np.isnan(tree.threshold[splits])].tolist():
            own["codes_start"][node] = len(codes)
            codes += sorted(tree.categories[node])
            own["codes_stop"][node] = len(codes)
    return nodes, np.array(codes, np.int32), roots


def find_leaves(tree: Tree, columns: Floats) -> Ints:
    """The position of the leaf that each row reaches. `columns` is (features, rows)."""
    from sapwood.model.compute.kernels import routing

    chained, origin = tree.two_way
    nodes, codes, _ = pack([chained])
    leaves = np.zeros(columns.shape[1], np.int32)
    run_all(
        lambda run: routing.walk_down(nodes, codes, columns, run.start, leaves[run]),
        runs(len(leaves), 2**16),
    )
    return leaves if chained is tree else origin.astype(np.int32)[leaves]


@dataclass(frozen=True, eq=False)
class PackedTrees:
    trees: tuple[Tree, ...]  # in their two-way form, which the nodes follow
    nodes: Array
    codes: Ints
    roots: Ints  # with the end of the last tree
    first_outputs: Ints
    values: Floats  # each node's output, scaled so that trees add
    start: Floats
    takes_median: bool

    @cached_property
    def depths(self) -> Ints:
        return np.concatenate([tree.shape.depth for tree in self.trees]).astype(np.int32)

    @cached_property
    def crowns(self) -> Crowns:
        return crowns_of(self.trees, self.nodes, self.roots, self.values)

    def is_worth_sweeping(self, rows: int, variants: int = 1) -> bool:
        """For so many rows, each in so many variants."""
        is_large = rows >= _LEAST_SWEPT_ROWS and rows * variants * len(self.trees) >= _LEAST_SWEPT_STEPS
        return is_large and saves_time(self.crowns)

    def predict(self, columns: Floats, progress: Progress = silent) -> Floats:
        """(rows, outputs), before any link."""
        count = columns.shape[1]
        totals = np.empty((count, len(self.start)))
        outputs, size = self.walked, max(512, min(2**16, _STEPS_A_BLOCK // len(self.trees)))
        if self.takes_median:
            outputs = self._median
        elif self.is_worth_sweeping(count):
            by_memory, by_cores = _LANE_BYTES_A_BLOCK // len(self.crowns.lanes), -(-count // CORES)
            outputs, size = self.swept, max(512, min(4096, by_memory, by_cores))

        def block(run: slice) -> None:
            totals[run] = outputs(columns, run).T

        run_all(block, runs(count, size), progress)
        return totals

    def starts(self, rows: int) -> Floats:
        """(outputs, rows), for trees to add to."""
        return np.repeat(self.start[:, None], rows, axis=1)

    def walked(self, columns: Floats, run: slice) -> Floats:
        """(outputs, rows) for a run of the rows."""
        from sapwood.model.compute.kernels.routing import add_outputs

        totals = self.starts(run.stop - run.start)
        add_outputs(
            self.nodes, self.codes, self.roots, self.first_outputs, self.values, columns, run.start, totals
        )
        return totals

    def swept(self, columns: Floats, run: slice) -> Floats:
        """The same as `walked`, and sooner for many rows."""
        from sapwood.model.compute.kernels.sweeping import add_swept_outputs, lanes_of

        count = run.stop - run.start
        totals = self.starts(count)
        add_swept_outputs(
            self.nodes,
            self.codes,
            self.roots,
            self.crowns,
            self.first_outputs,
            self.values,
            columns,
            run.start,
            lanes_of(self.crowns, columns, run),
            np.empty(count, np.uint8),
            np.empty(count, np.int32),
            totals,
        )
        return totals

    def _median(self, columns: Floats, run: slice) -> Floats:
        columns = np.ascontiguousarray(columns[:, run])
        outputs = np.array([tree.predictions[find_leaves(tree, columns), 0] for tree in self.trees])
        order = np.argsort(outputs, axis=0)
        votes = np.cumsum(np.array([tree.vote for tree in self.trees])[order], axis=0)
        middle = np.take_along_axis(order, (votes >= votes[-1] / 2).argmax(axis=0)[None], axis=0)
        return np.take_along_axis(outputs, middle, axis=0)


_packed: WeakKeyDictionary[Ensemble, PackedTrees] = WeakKeyDictionary()


def packed_trees(ensemble: Ensemble) -> PackedTrees:
    if ensemble not in _packed:
        if reason := why_not_route(ensemble):
            raise SapwoodError(reason)
        trees = tuple(tree.two_way.tree for tree in ensemble.trees)
        values = np.concatenate([tree.predictions for tree in trees]) / (
            1 if ensemble.boosted else len(trees)
        )
        first_outputs = np.array([tree.first_output for tree in trees], np.int64)
        _packed[ensemble] = PackedTrees(
            trees, *pack(trees), first_outputs, values, ensemble.start, ensemble.combine == "median"
        )
    return _packed[ensemble]


def apply_link(ensemble: Ensemble, raw: Floats) -> Floats:
    """Raw outputs, in the last axis, as values in the target's units or as a probability for each class."""
    return ensemble.in_target_units(_linked(ensemble, raw))


def _linked(ensemble: Ensemble, raw: Floats) -> Floats:
    if ensemble.link == "unknown":
        raise SapwoodError(why_not_score(ensemble))
    if ensemble.link == "identity" and ensemble.slope == 1:
        return raw
    margin = raw * ensemble.slope
    with np.errstate(over="ignore"):
        match ensemble.link:
            case "softmax":
                margin = np.exp(margin - margin.max(axis=-1, keepdims=True))
                margin /= margin.sum(axis=-1, keepdims=True)
            case "logistic":
                margin = 1 / (1 + np.exp(-margin))
            case "exp":
                margin = np.exp(margin)
            case "square":
                margin = margin * np.abs(margin)
            case "softplus":
                margin = np.logaddexp(0, margin)
    is_binary = ensemble.classes and margin.shape[-1] == 1
    return np.concatenate([1 - margin, margin], axis=-1) if is_binary else margin
