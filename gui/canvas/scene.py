"""What each card and edge of a laid-out tree says."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sapwood.gui.canvas.layout import Layout
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.common.arrays import Floats, Ints, ratio
from sapwood.model.common.labels import class_title
from sapwood.model.common.numerals import amount, brief, counted, percent
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.compute.impurity import arrival_weights, impurities
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import branch_labels, question
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.wording import outputs_text, prediction_text, weight_name

_SCORE_WORDS = {"gain": "gain", "total_gain": "gain", "cover": "cover", "total_cover": "cover"}


class Phrase(NamedTuple):
    """Words for a card, and fewer for where there is less room."""

    full: str = ""
    short: str = ""


class Card(NamedTuple):
    subject: str
    condition: str  # kept whole when a long subject is cut
    impurity: str
    shares: list[float]  # empty where the node has no classes
    mean: str
    samples: Phrase
    counts: str
    arrival: str
    score: str
    share: Phrase
    hides: Phrase
    branches: tuple[str, ...]

    @property
    def title(self) -> str:
        return self.subject + self.condition


@dataclass(frozen=True, eq=False)
class Scene:
    attribution: Attribution
    tree_index: int
    layout: Layout
    conceal: bool = False  # practice hides the answers
    _cards: dict[int, Card] = field(default_factory=dict)

    @cached_property
    def ensemble(self) -> Ensemble:
        return self.attribution.ensemble

    @cached_property
    def tree(self) -> Tree:
        return self.ensemble.trees[self.tree_index]

    @cached_property
    def scores(self) -> Floats:
        return self.attribution.scores[self.tree_index]

    @cached_property
    def arrivals(self) -> Floats:
        return arrival_weights(self.tree)[self.layout.nodes]

    @cached_property
    def class_shares(self) -> Floats:
        """(nodes, classes), with no columns where shares would have to be invented."""
        tree = self.tree
        if tree.statistics.has_counts:
            return ratio(tree.counts, tree.weight[:, None])
        stores_shares = self.ensemble.classes and not self.ensemble.boosted and self.ensemble.targets == 1
        return tree.output if stores_shares else np.zeros((len(tree), 0))

    @cached_property
    def majority(self) -> Ints:
        """Each slot's largest class, or -1."""
        if not self.class_shares.shape[1]:
            return np.full(len(self.layout.nodes), -1)
        return np.asarray(self.class_shares.argmax(axis=1))[self.layout.nodes]

    @cached_property
    def sibling_ranks(self) -> Ints:
        ranks = np.zeros(len(self.layout.nodes), int)
        for nodes, starts, _ in self.layout.shape.generations:
            ranks[nodes] = np.arange(len(nodes)) - np.repeat(starts, np.diff(starts, append=len(nodes)))
        return ranks

    @cached_property
    def arrivals_before(self) -> Floats:
        """The arrival weight of each slot's elder siblings, which is where its edge starts."""
        shape = self.layout.shape
        ended = np.cumsum(np.where(shape.is_split, 0, self.arrivals))
        passed = np.append(0, ended[:-1])
        before: Floats = passed - passed[shape.parent]
        return before

    def memorises(self, slot: int) -> bool:
        """Whether the split did nothing for held-out rows."""
        return self.attribution.method == "heldout_mdi" and self.scores[self.layout.nodes[slot]] <= 0

    def card(self, slot: int) -> Card:
        if slot not in self._cards:
            self._cards[slot] = self._describe(slot)
        return self._cards[slot]

    @cached_property
    def _impurities(self) -> Floats:
        return impurities(self.tree, self.ensemble.criterion)

    @cached_property
    def _weight_name(self) -> str:
        return weight_name(self.ensemble, self.tree)

    def _describe(self, slot: int) -> Card:
        ensemble = self.ensemble
        tree = self.tree
        node = self.layout.nodes.item(slot)
        shares = self.class_shares[node].tolist()
        impurity = self._impurities.item(node)
        condition = score = mean = ""
        share = Phrase()
        branches: tuple[str, ...] = ()
        if self.layout.has_children[slot]:
            asked = question(ensemble, tree, node)
            subject = asked.subject
            condition = asked.after_subject()
            branches = branch_labels(ensemble, tree, node, asked)
            score, share = self._score(self.scores.item(node))
        else:
            subject = prediction_text(ensemble, tree, node)
            subject = class_title(subject) if shares else subject
        if self.conceal and tree.values[node]:
            subject = "Leaf"
        elif not shares and tree.weight[node] and tree.predictions.shape[1] and not self.conceal:
            kind = "mean" if tree.statistics.has_means else "output"
            mean = f"{kind} {outputs_text(ensemble, tree, node)}"
            if not branches:  # a leaf's title is its output already
                mean = f"standard deviation {brief(math.sqrt(impurity))}" if kind == "mean" else "leaf output"
        known = not math.isnan(impurity) and not (self.conceal and not tree.statistics.is_stated)
        return Card(
            subject,
            condition,
            f"{criterion_named(ensemble.criterion).title} {brief(impurity)}" if known else "",
            shares,
            mean,
            self._samples(node),
            self._counts(node),
            "" if self.conceal else percent(self.arrivals.item(slot)),
            score,
            share,
            self._hidden_below(node) if self.layout.folded[slot] else Phrase(),
            branches,
        )

    def _hidden_below(self, node: int) -> Phrase:
        branch = slice(node + 1, self.tree.shape.end[node])
        scores = self.scores[branch]
        count = f"+{len(scores):,}"
        if not self.tree.shape.is_split[branch].any():
            return Phrase(f"{count} leaves", f"{count} leaves")
        worth = self._score(float(scores.sum()))[1].short or brief(scores.sum())
        return Phrase(f"{count} nodes · {worth}", f"{count} · {worth}")

    def _score(self, score: float) -> tuple[str, Phrase]:
        """What a split adds, and its share if the method has shares."""
        if self.conceal:
            return "adds ?", Phrase("?", "?")
        method = METHODS[self.attribution.method]
        words = f"{_SCORE_WORDS.get(method.key, 'adds')} {brief(score)}"
        if method.signed:
            return words, Phrase()
        total = self.attribution.tree_totals.item(self.tree_index)
        share = percent(score / total if total else 0)
        whole = "total" if len(self.ensemble.trees) == 1 else "tree"
        return words, Phrase(f"{share} of {whole}", share)

    def _samples(self, node: int) -> Phrase:
        weight = self.tree.weight.item(node)
        rows = self.tree.rows.item(node)
        if self._weight_name == "samples":
            return Phrase(counted(weight, "sample"), counted(weight, "sample"))
        size = f"{self._weight_name} {amount(weight)}"
        return Phrase(size if math.isnan(rows) else f"{size} · {counted(rows, 'row')}", size)

    def _counts(self, node: int) -> str:
        if values := self.tree.values[node]:
            return ", ".join(map(amount, values)) if len(values) <= 6 else ""
        counts = self.tree.counts[node].tolist()
        return " | ".join(map(amount, counts)) if len(counts) <= 6 else ""
