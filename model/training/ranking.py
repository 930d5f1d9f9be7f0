"""The best split of every feature at one node."""

from dataclasses import dataclass

from sapwood.model.common.arrays import Ints
from sapwood.model.common.progress import Progress
from sapwood.model.tables.rows import Rows
from sapwood.model.training.search import Candidate, Search
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble


@dataclass(frozen=True, eq=False)
class NodeSplits:
    search: Search
    orders: Ints  # (features, rows): the node's rows in order of each feature
    candidates: list[Candidate]  # best first


def splits_at(ensemble: Ensemble, place: Place, rows: Rows, progress: Progress) -> NodeSplits:
    search = Search(ensemble, rows, progress)
    orders = search.narrow(search.root, rows.at(ensemble.trees[place.tree], place.node))
    return NodeSplits(search, orders, search.candidates(orders, progress=progress))
