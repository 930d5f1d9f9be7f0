"""What the cards of a tree say."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from sapwood.gui.canvas.parts import Kind
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.common.labels import class_title
from sapwood.model.common.numerals import amount, brief, counted, percent, typed
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.compute.impurity import arrival_weights, impurities
from sapwood.model.teaching.practice.solved import NOTHING_SOLVED, Solved
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.questions import subject_of
from sapwood.model.tree.wording import (
    class_titles,
    is_reweighted,
    outputs_text,
    prediction_text,
    rate_words,
    weight_name,
)

Answer = Literal["impurity", "arrival", "contribution", "prediction"]
_SCORE_WORDS = {"gain": "gain", "total_gain": "gain", "cover": "cover", "total_cover": "cover"}
_MOST_COUNTS = 8


class Text(NamedTuple):
    kind: Kind
    wordings: tuple[str, ...]  # the fullest first


def _text(kind: Kind, *wordings: str) -> Text:
    return Text(kind, wordings)


def _figure(kind: Kind, word: str, value: float, short_word: str = "") -> Text:
    number = brief(value)
    return Text(kind, (f"{word} {number}", f"{short_word or word} {number}"))


class Card(NamedTuple):
    title: Text
    size: Text
    shares: list[float]  # empty where the node has no classes
    name: Text | None = None
    counts: tuple[Text, ...] = ()
    figures: tuple[Text, ...] = ()
    weight: Text | None = None
    score: Text | None = None
    hides: Text | None = None


@dataclass(eq=False)
class Texts:
    attribution: Attribution
    tree_index: int
    conceal: bool
    solved: Solved = NOTHING_SOLVED

    def __post_init__(self) -> None:
        self.ensemble = self.attribution.ensemble
        self.tree = self.ensemble.trees[self.tree_index]
        self._whole = "total" if len(self.ensemble.trees) == 1 else "tree"
        self.scores = self.attribution.scores[self.tree_index]

    @cached_property
    def class_shares(self) -> Floats:
        """(nodes, classes), with no columns where shares would have to be invented."""
        tree = self.tree
        if tree.statistics.has_counts:
            return ratio(tree.counts, tree.weight[:, None])
        stores_shares = self.ensemble.classes and not self.ensemble.boosted and self.ensemble.targets == 1
        return tree.output if stores_shares else np.zeros((len(tree), 0))

    @cached_property
    def arrivals(self) -> Floats:
        return arrival_weights(self.tree)

    @cached_property
    def _impurities(self) -> Floats:
        return impurities(self.tree, self.ensemble.criterion)

    @cached_property
    def _weight_name(self) -> str:
        return weight_name(self.ensemble, self.tree)

    def hides(self, node: int, figure: Answer) -> bool:
        """Whether a figure is still for the student to work out."""
        return self.conceal and (Place(self.tree_index, node), figure) not in self.solved.of_nodes

    def memorises(self, node: int) -> bool:
        """Whether the split did nothing for held-out rows."""
        return self.attribution.method == "heldout_mdi" and self.scores.item(node) <= 0

    def card(self, node: int, folded: bool) -> Card:
        tree = self.tree
        shares = self.class_shares[node].tolist()
        is_split = tree.shape.is_split.item(node)
        is_typed = self.ensemble.typed
        name = None if is_split or not tree.name[node] else _text("name", tree.name[node])
        figures: tuple[Text, ...] = ()
        if is_split:
            title = _text("feature", subject_of(self.ensemble, tree.feature.item(node)))
        elif is_typed and not tree.statistics.has_means:
            title = name or _text("name", class_title(prediction_text(self.ensemble, tree, node)))
            name = None
        else:
            title = self._outcome(node, shares) or _text(
                "note", "Leaf" if tree.weight[node] else "Empty leaf"
            )
        if is_typed:
            figures = self._typed_figures(node, is_split)
        elif is_split and (outcome := self._outcome(node, shares)):
            figures = (outcome,)
        weight = None
        if is_typed and not self.hides(node, "arrival"):
            weight = _figure("weight", "weight", self.arrivals.item(node))
        return Card(
            title,
            self._size(node, is_split),
            shares,
            name,
            self._counts(node) if is_typed else (),
            figures,
            weight,
            self._score(node) if is_split else None,
            self._hidden_below(node) if folded else None,
        )

    def details(self, node: int, card: Card) -> list[str]:
        """All that a card says, in full, and what it leaves out."""
        texts = [card.name, card.title, card.size, *card.figures, card.weight, card.score, card.hides]
        if not self.ensemble.typed:
            texts[3:3] = [self._outcome(node, card.shares), self._impurity(node)]
        lines = [text.wordings[0] for text in texts if text]
        if self._weight_name == "weight":
            lines.insert(2, f"total weight {amount(self.tree.weight.item(node))}")
        if counts := self._counts(node):
            lines.insert(2, ", ".join(count.wordings[0] for count in counts))
        if card.score and not self.conceal and (share := self._share(self.scores.item(node))):
            lines.append(f"contribution {brief(self.scores.item(node))}, or {share} of {self._whole}")
        return list(dict.fromkeys(lines))

    def _outcome(self, node: int, shares: list[float]) -> Text | None:
        """The rate of a class, the mean, or a booster's output."""
        tree = self.tree
        if any(shares):
            return _text("rate", " ".join(rate_words(self.ensemble, shares)))
        if shares or not tree.predictions.shape[1] or (self.ensemble.typed and not tree.weight[node]):
            return None
        if self.hides(node, "prediction") and (tree.values[node] or tree.shape.is_split[node]):
            return None
        outputs = outputs_text(self.ensemble, tree, node)
        if self.ensemble.boosted or not tree.statistics.has_means:
            return _text("output", f"output {outputs}")
        return _text("mean", f"{'prediction' if self.ensemble.target_steps else 'mean'} {outputs}")

    def _impurity(self, node: int) -> Text | None:
        impurity = self._impurities.item(node)
        statistics = self.tree.statistics
        is_given = statistics.is_stated or (
            statistics.has_means and self.tree.values[node] is None and not self.tree.shape.is_split[node]
        )
        if math.isnan(impurity) or (self.hides(node, "impurity") and not is_given):
            return None
        if statistics.has_means:
            return _figure("variance", "variance", impurity, "var.")
        return _figure("impurity", criterion_named(self.ensemble.criterion).impurity_title, impurity)

    def _typed_figures(self, node: int, is_split: bool) -> tuple[Text, ...]:
        lead = None
        if is_split and self.tree.statistics.has_means:
            lead = self._outcome(node, [])
        elif is_split and not math.isnan(self.tree.decrease.item(node)):
            lead = _figure("decrease", "decrease", self.tree.decrease.item(node))
        return tuple(text for text in (lead, self._impurity(node)) if text)

    def _size(self, node: int, is_split: bool) -> Text:
        weight = self.tree.weight.item(node)
        if self.ensemble.typed:
            samples = counted(weight, "sample")
            if not is_split and (values := self.tree.values[node]):
                listed = ", ".join(typed(value).replace("-", "−") for value in values[:50])
                return _text("values", f"values {listed}", f"{{{listed}}}", counted(len(values), "value"))
            return _text("samples", samples)
        if self._weight_name == "samples":
            return _text("samples", counted(weight, "row"))
        rows = self.tree.rows.item(node)
        if self._weight_name == "weight" and not math.isnan(rows):
            if is_reweighted(self.ensemble, self.tree):
                return _text("samples", counted(rows, "weighted row"), counted(rows, "wtd. row"))
            return _text("samples", counted(rows, "row"))
        return _text("samples", f"{self._weight_name} {amount(weight)}")

    def _counts(self, node: int) -> tuple[Text, ...]:
        counts = self.tree.counts[node].tolist()
        if not 0 < len(counts) <= _MOST_COUNTS:
            return ()
        return tuple(
            _text("count", f"{amount(count)} {name}", amount(count))
            for count, name in zip(counts, class_titles(self.ensemble), strict=True)
        )

    def _share(self, score: float) -> str:
        """Empty for a method that has no shares."""
        if METHODS[self.attribution.method].signed:
            return ""
        total = self.attribution.tree_totals.item(self.tree_index)
        return percent(score / total if total else 0)

    def _score(self, node: int) -> Text:
        if self.hides(node, "contribution"):
            return _text("score", "adds ?")
        score = self.scores.item(node)
        word = _SCORE_WORDS.get(self.attribution.method, "adds")
        raw = f"{word} {brief(score)}"
        if self.memorises(node):
            return _text("score", f"{raw}, only memorises", "only memorises")
        share = self._share(score)
        if not share or self.conceal:
            return _text("score", raw)
        if self.ensemble.typed or word != "adds":
            return _text("score", raw)
        return _text("score", f"adds {share} of {self._whole}", f"adds {share}")

    def _hidden_below(self, node: int) -> Text:
        branch = slice(node + 1, self.tree.shape.end[node])
        scores = self.scores[branch]
        count = f"+{len(scores):,}"
        if not self.tree.shape.is_split[branch].any():
            return _text("fold", f"{count} leaves")
        if self.conceal:
            return _text("fold", f"{count} nodes")
        worth = self._share(float(scores.sum())) or brief(scores.sum())
        return _text("fold", f"{count} nodes add {worth}", f"{count} nodes")
