"""A laid-out tree, with the parts of each card and the course of each edge."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sapwood.gui.canvas import arranging
from sapwood.gui.canvas.layout import FOLD_TAB, UNLIMITED, Folding, Layout, lay_out
from sapwood.gui.canvas.looks import sizes_for
from sapwood.gui.canvas.parts import LINE, Kind, Part
from sapwood.gui.canvas.texts import Card, Texts
from sapwood.gui.widgets.drawing.text import SMALL, width_of
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.teaching.practice.solved import NOTHING_SOLVED, Solved
from sapwood.model.tree.conditions import Threshold
from sapwood.model.tree.edge_words import arrival, edge_labels
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

WIDEST_EDGE = 26
_WIDEST_CARD = 900  # in an export


class Edge(NamedTuple):
    """It leaves the parent at (start, top) and reaches the child at (end, bottom)."""

    start: float
    top: float
    end: float
    bottom: float
    width: float


@dataclass(frozen=True, eq=False)
class Scene:
    texts: Texts
    layout: Layout
    most_labels: int = 4  # of categories, on an edge
    _cards: dict[int, Card] = field(default_factory=dict)
    _labels: dict[int, tuple[str, ...]] = field(default_factory=dict)
    _parts: dict[int, list[Part]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        attribution: Attribution,
        tree_index: int,
        folding: Folding,
        conceal: bool = False,
        solved: Solved = NOTHING_SOLVED,
    ) -> "Scene":
        """`conceal` hides the answers for practice, all but the `solved` ones."""
        texts = Texts(attribution, tree_index, conceal, solved)
        return cls(texts, lay_out(texts.tree, folding, sizes_for(texts.ensemble, texts.tree)))

    def in_full(self) -> "Scene":
        """With room for every name and condition, for an export."""
        whole = Scene(self.texts, self.layout, UNLIMITED)
        layout = self.layout
        splits = layout.has_children.tolist()
        needed = [arranging.width_needed(whole.card(slot), is_split) for slot, is_split in enumerate(splits)]
        widths = np.clip(needed, layout.widths, _WIDEST_CARD)
        labels = [" ".join(whole.label(slot).split()) for slot in range(len(splits))]
        lengths = np.array([width_of(label, SMALL) for label in labels])
        longest = np.maximum(arranging.LONGEST_LABEL_LINE, lengths / 6)
        spans = np.maximum(widths, np.minimum(lengths + 1, longest))
        wrapped = np.flatnonzero(lengths > spans).tolist()
        lines = max((len(arranging.label_lines(labels[s], spans.item(s))) for s in wrapped), default=1)
        gap = layout.sizes.gap + LINE * (lines - 1) + 8
        return Scene(self.texts, layout.widened(widths, spans, gap), UNLIMITED, whole._cards, whole._labels)

    @property
    def attribution(self) -> Attribution:
        return self.texts.attribution

    @property
    def tree_index(self) -> int:
        return self.texts.tree_index

    @property
    def conceal(self) -> bool:
        return self.texts.conceal

    @property
    def ensemble(self) -> Ensemble:
        return self.texts.ensemble

    @property
    def tree(self) -> Tree:
        return self.texts.tree

    @property
    def class_shares(self) -> Floats:
        return self.texts.class_shares

    @cached_property
    def arrivals(self) -> Floats:
        return self.texts.arrivals[self.layout.nodes]

    @cached_property
    def majority(self) -> Ints:
        """Each slot's largest class, or -1."""
        if not self.class_shares.shape[1]:
            return np.full(len(self.layout.nodes), -1)
        return np.asarray(self.class_shares.argmax(axis=1))[self.layout.nodes]

    @cached_property
    def tints(self) -> tuple[Ints, Floats]:
        """Each slot's hue, as a class, and its strength from 0 to 1: how far it is from the root."""
        nodes = self.layout.nodes
        event = self.ensemble.event_class
        if self.ensemble.typed or not self.tree.predictions.shape[1]:
            return np.zeros(len(nodes), int), np.zeros(len(nodes))
        if self.class_shares.shape[1] and event is None:
            return self.majority, self.class_shares[nodes, self.majority] ** 2
        if self.class_shares.shape[1] and event is not None:
            values = self.class_shares[:, event]
            middle = values[0]
            high = event
        else:
            values = self.tree.predictions[:, 0] * (-1 if self.ensemble.target_falls else 1)
            middle = 0 if self.ensemble.combine == "sum" else values[0]
            high = 1
        gaps = np.nan_to_num(values - middle)
        leaves = gaps[self.tree.shape.leaves]
        above = gaps[nodes] > 0
        strengths = ratio(gaps[nodes], np.where(above, leaves.max(), leaves.min()))
        return np.where(above, high, 1 - high), strengths.clip(0, 1)

    @cached_property
    def sibling_ranks(self) -> Ints:
        ranks = np.zeros(len(self.layout.nodes), int)
        for nodes, starts, _ in self.layout.shape.generations:
            ranks[nodes] = np.arange(len(nodes)) - np.repeat(starts, np.diff(starts, append=len(nodes)))
        return ranks

    @cached_property
    def _arrivals_before(self) -> Floats:
        """The arrival weight of each slot's elder siblings, which is where its edge starts."""
        shape = self.layout.shape
        ended = np.cumsum(np.where(shape.is_split, 0, self.arrivals))
        passed = np.append(0, ended[:-1])
        before: Floats = passed - passed[shape.parent]
        return before

    def memorises(self, slot: int) -> bool:
        return self.texts.memorises(self.layout.nodes.item(slot))

    def card(self, slot: int) -> Card:
        if slot not in self._cards:
            self._cards[slot] = self.texts.card(self.layout.nodes.item(slot), self.layout.folded.item(slot))
        return self._cards[slot]

    def label(self, slot: int) -> str:
        """What the edge above a card says."""
        if not slot:
            return ""
        parent = self.layout.nodes.item(self.layout.shape.parent.item(slot))
        if parent not in self._labels:
            self._labels[parent] = edge_labels(self.ensemble, self.tree, parent, self.most_labels)
        return self._labels[parent][self.sibling_ranks.item(slot)]

    def words(self, slot: int) -> list[str]:
        """The lines of a card's tooltip."""
        node = self.layout.nodes.item(slot)
        lines = self.texts.details(node, self.card(slot))
        return [*lines, f"where {arrival(self.ensemble, self.tree, node, 40)}"] if slot else lines

    def parts(self, slot: int) -> list[Part]:
        """Those of the card, and last the label of the edge above it."""
        if slot not in self._parts:
            layout = self.layout
            arrange = arranging.split_parts if layout.has_children[slot] else arranging.leaf_parts
            parts = arrange(self.card(slot), layout.box(slot))
            if slot:
                parent = layout.nodes.item(layout.shape.parent.item(slot))
                kind: Kind = "threshold" if isinstance(self.tree.condition(parent), Threshold) else "branch"
                rank = self.sibling_ranks.item(slot)
                width = self.arrivals.item(slot) * WIDEST_EDGE
                parts.append(arranging.label_part(layout, slot, kind, self.label(slot), rank, width))
            self._parts[slot] = parts
        return self._parts[slot]

    def part_at(self, x: float, y: float) -> tuple[int, Part] | None:
        layout = self.layout
        down = y - layout.y
        near = np.abs(layout.x - x) <= layout.spans / 2 + 4
        near &= (down >= -layout.sizes.gap) & (down <= layout.heights + FOLD_TAB)
        for slack in (0, 3):
            for slot in np.flatnonzero(near).tolist():
                for part in self.parts(slot):
                    if part.box.contains(x, y, slack) and (part.text or part.kind == "bar"):
                        return slot, part
        return None

    def edge(self, slot: int, layout: Layout | None = None) -> Edge:
        """The edge above a card, here or in a layout that is on its way here."""
        layout = layout or self.layout
        parent = layout.shape.parent.item(slot)
        share = self.arrivals.item(slot)
        offset = self._arrivals_before.item(slot) + (share - self.arrivals.item(parent)) / 2
        return Edge(
            layout.x.item(parent) + offset * WIDEST_EDGE,
            layout.y.item(parent) + layout.sizes.split_height,
            layout.x.item(slot),
            layout.y.item(slot),
            share * WIDEST_EDGE,
        )

    def edge_at(self, x: float, y: float, slack: float = 5) -> int | None:
        """The slot that the edge at this point leads to."""
        layout = self.layout
        near = (layout.edge_span[0] - WIDEST_EDGE <= x) & (x <= layout.edge_span[1] + WIDEST_EDGE)
        near &= (layout.y - layout.sizes.gap <= y) & (y <= layout.y) & (layout.y > 0)
        distances = {slot: _distance(self.edge(slot), x, y) for slot in np.flatnonzero(near).tolist()}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest is not None and distances[nearest] <= slack else None


def crossing(edge: Edge) -> float:
    """The height at which an edge runs across: early, to leave room for the labels."""
    return edge.top + (edge.bottom - edge.top) * 0.4


def _distance(edge: Edge, x: float, y: float) -> float:
    along = np.linspace(0, 1, 40 + int(min(2000, abs(edge.end - edge.start))))
    rest = 1 - along
    xs = edge.start + (edge.end - edge.start) * along**2 * (3 - 2 * along)
    ys = edge.top * rest**3 + 3 * along * rest * crossing(edge) + edge.bottom * along**3
    return float(np.hypot(xs - x, ys - y).min()) - edge.width / 2
