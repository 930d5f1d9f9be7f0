"""Typing a parent first: a figure typed into one branch is made up for by those not yet typed."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, Generic, NamedTuple

from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.tree import graph as graphs
from sapwood.model.tree.edits.core import Place, edit_node
from sapwood.model.tree.edits.figures import why_not_change_figures
from sapwood.model.tree.edits.quantities import Amount, Quantity
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

if TYPE_CHECKING:
    from networkx import DiGraph

_MOST_TOLD = 3


@dataclass(frozen=True)
class Blanks:
    """Which figures of one tree nobody has given yet. Only those are ever filled in."""

    new_nodes: frozenset[int] = frozenset()  # by id
    typed: frozenset[tuple[int, object]] = frozenset()  # a node's id and a quantity

    @classmethod
    def of_opened(cls, tree: Tree) -> "Blanks":
        return cls() if tree.weight[0] else cls(frozenset(tree.id.tolist()))

    def has(self, node_id: int, quantity: object) -> bool:
        return node_id in self.new_nodes and (node_id, quantity) not in self.typed

    def after_edit(self, before: Tree, after: Tree) -> "Blanks":
        """After any other edit. Where in doubt a figure counts as given, which keeps it safe."""
        if not self.new_nodes or after.counts.shape[1] < before.counts.shape[1]:
            return Blanks.of_opened(after)
        kept = self.new_nodes.intersection(after.id.tolist())
        return Blanks(kept, frozenset(each for each in self.typed if each[0] in kept))

    def with_branches(self, before: Tree, after: Tree, node: int) -> "Blanks":
        """After a node was split or given another branch."""
        added = frozenset(after.id[after.shape.children(node)].tolist()) - frozenset(before.id.tolist())
        new_nodes = self.new_nodes | added
        if (
            before.weight[node]
            and not before.shape.is_split[node]
            and not self._has_given_above(before, node)
        ):
            new_nodes -= {before.id.item(node)}  # its figures came from leaves that were pruned
        return Blanks(new_nodes, frozenset(each for each in self.typed if each[0] not in added))

    def _has_given_above(self, tree: Tree, node: int) -> bool:
        above = set(tree.id[tree.shape.path(node)[:-1]].tolist())
        return bool(above - self.new_nodes) or any(node_id in above for node_id, _ in self.typed)


class Filled(NamedTuple):
    ensemble: Ensemble
    blanks: Blanks
    remark: str = ""  # says so when a given total had to change


class _Sharing(Generic[Amount]):
    """Works out the new figure of each leaf that must change."""

    def __init__(self, tree: Tree, quantity: Quantity[Amount], blanks: Blanks) -> None:
        self._tree = tree
        self._quantity = quantity
        self._blanks = blanks
        self.leaves: dict[int, Amount] = {}
        self.changed_totals: list[str] = []

    def give(self, node: int, value: Amount) -> None:
        quantity = self._quantity
        self._hand_down(node, value)
        topmost_given = next(filter(self._is_given, self._tree.shape.path(node)), node)
        while node:
            parent = int(self._tree.shape.parent[node])
            siblings = [child for child in self._tree.shape.children(parent) if child != node]
            total = self._held(parent)
            if parent < topmost_given:
                return
            if any(map(self._can_fill, siblings)):
                if quantity.without(quantity.plus(value, self._least(siblings)), total):
                    room = quantity.words(quantity.without(total, self._least(siblings)))
                    raise SapwoodError(
                        f"The split above has only {room} left for this branch. "
                        "Stay within that, or change the split's own figure first."
                    )
                self._share(siblings, quantity.without(total, value))
                return
            value = reduce(quantity.plus, map(self._held, siblings), value)
            if not quantity.without(value, total) and not quantity.without(total, value):
                return
            if self._is_given(parent):
                self.changed_totals.append(f"from {quantity.words(total)} to {quantity.words(value)}")
            node = parent

    def remark(self) -> str:
        if not self.changed_totals:
            return ""
        subject = "total above goes" if len(self.changed_totals) == 1 else "totals above go"
        more = ", and so on" if len(self.changed_totals) > _MOST_TOLD else ""
        return f"The {subject} {', '.join(self.changed_totals[:_MOST_TOLD])}{more}."

    def _held(self, node: int) -> Amount:
        return self._quantity.at(self._tree, node)

    def _is_blank(self, node: int) -> bool:
        return self._blanks.has(self._tree.id.item(node), self._quantity)

    def _is_given(self, node: int) -> bool:
        """A zero counts only if it was typed."""
        is_typed = (self._tree.id.item(node), self._quantity) in self._blanks.typed
        return is_typed or (not self._is_blank(node) and bool(self._held(node)))

    def _can_fill(self, node: int) -> bool:
        children = self._tree.shape.children(node)
        return self._is_blank(node) and (not children or any(map(self._can_fill, children)))

    def _least(self, nodes: list[int]) -> Amount:
        """What has been given in these branches, which they must keep."""
        parts = (
            self._least(self._tree.shape.children(node)) if self._can_fill(node) else self._held(node)
            for node in nodes
        )
        return reduce(self._quantity.plus, parts, self._quantity.nothing)

    def _hand_down(self, node: int, value: Amount) -> None:
        quantity = self._quantity
        children = self._tree.shape.children(node)
        if not children:
            self.leaves[node] = value
            return
        least = self._least(children)
        has_no_taker = quantity.without(value, least) and not any(map(self._can_fill, children))
        if has_no_taker or quantity.without(least, value):
            raise SapwoodError(
                f"The figures given below this split come to {quantity.words(least)}. Change one of those."
            )
        self._share(children, value)

    def _share(self, nodes: list[int], value: Amount) -> None:
        """Each blank branch keeps what it has as far as there is enough, and the last takes the rest."""
        quantity = self._quantity
        spare = quantity.without(value, self._least(nodes))
        takers = [node for node in nodes if self._can_fill(node)]
        for node in takers:
            least = self._least([node])
            wanted = quantity.without(self._held(node), least)
            rest = quantity.nothing if node == takers[-1] else quantity.without(spare, wanted)
            self._hand_down(node, quantity.plus(least, quantity.without(spare, rest)))
            spare = rest


def fill_in(
    ensemble: Ensemble, place: Place, quantity: Quantity[Amount], value: Amount, blanks: Blanks
) -> Filled:
    """Give a node a figure. Blank figures beside and below it follow, so that given totals hold."""
    refuse_if(why_not_change_figures(ensemble))
    if isinstance(value, float) and value < 0:
        raise SapwoodError("A count cannot be negative. Type 0 or more.")
    tree = ensemble.trees[place.tree]
    sharing = _Sharing(tree, quantity, blanks)
    sharing.give(place.node, value)
    blanks = replace(blanks, typed=blanks.typed | {(tree.id.item(place.node), quantity)})
    changed = {leaf: own for leaf, own in sharing.leaves.items() if own != quantity.at(tree, leaf)}
    if not changed:
        return Filled(ensemble, blanks)

    def change(graph: "DiGraph", _: int) -> None:
        for leaf, own in changed.items():
            record = graphs.node_at(graph, tree.id.item(leaf))
            graphs.update(graph, record.id, rows=math.nan, **quantity.figures(record, own))

    path = tree.shape.path(place.node)
    is_far = any(leaf and tree.shape.parent[leaf] not in path for leaf in changed)
    return Filled(edit_node(ensemble, place, change, unfolded=is_far), blanks, sharing.remark())
