"""The best split of every feature at one node."""

from dataclasses import dataclass

from sapwood.model.common.arrays import Ints
from sapwood.model.common.progress import Progress
from sapwood.model.tables.rows import Rows
from sapwood.model.training.candidate import Candidate
from sapwood.model.training.growing import gain_to_exceed
from sapwood.model.training.search import Search
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.settings import GrowingLimits


@dataclass(frozen=True, eq=False)
class NodeSplits:
    search: Search
    limits: GrowingLimits
    orders: Ints  # (features, rows): the node's rows in order of each feature
    candidates: list[Candidate]  # best first
    best: Candidate | None  # what growing would choose here


def splits_at(
    ensemble: Ensemble, place: Place, rows: Rows, limits: GrowingLimits, progress: Progress
) -> NodeSplits:
    search = Search(ensemble, rows, progress, limits.branches)
    orders = search.narrow(search.root, rows.at(ensemble.trees[place.tree], place.node))
    candidates = search.candidates(orders, limits.leaf_rows, progress)
    gains = candidates and candidates[0].decrease > gain_to_exceed(ensemble, rows)
    return NodeSplits(search, limits, orders, candidates, candidates[0] if gains else None)
