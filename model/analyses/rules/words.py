"""Each leaf's rule in words, with one term for each column."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from sapwood.model.tree.edge_words import arrival
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import Question, question
from sapwood.model.tree.tree import Tree


def turns(tree: Tree, leaf: int) -> Iterator[tuple[int, int]]:
    """Each split above a leaf with the child taken, from the root down."""
    path = [leaf]
    while path[-1]:
        path.append(int(tree.shape.parent[path[-1]]))
    return zip(path[:0:-1], path[-2::-1], strict=True)


@dataclass
class _Term:
    """What all the splits on a path leave of one column's values."""

    subject: str
    bounded: Question | None = None  # one of the splits that gave the bounds
    low: float = -math.inf
    high: float = math.inf
    takes_low: bool = False
    takes_high: bool = True
    others: tuple[tuple[Question, int], ...] = ()  # what leaves more than one band
    among: tuple[str, ...] | None = None
    barred: tuple[str, ...] = ()
    known: tuple[str, ...] = ()  # all the labels, where a split lists them
    takes_present: bool = True
    takes_missing: bool = True
    says_missing: bool = False

    def narrow(self, asked: Question, holds: bool) -> None:
        self.takes_missing &= asked.missing_passes == holds
        self.says_missing |= asked.says_missing
        if asked.test == "missing":
            self.takes_present &= not holds
        elif asked.are_bands or not (holds or math.isnan(asked.above)):
            self.others = (*self.others, (asked, asked.yes if holds else 1 - asked.yes))
        elif asked.test == "in":
            self._narrow_labels(asked, holds)
        elif holds:
            self.bounded = asked
            self.high, self.takes_high = min((self.high, self.takes_high), (asked.limit, asked.test == "≤"))
            if not math.isnan(asked.above):
                self._raise_low(asked.above, asked.lower_sign == "≥")
        else:
            self.bounded = asked
            self._raise_low(asked.limit, asked.test == "<")

    def _raise_low(self, low: float, takes_it: bool) -> None:
        if low > self.low or (low == self.low and not takes_it):
            self.low = low
            self.takes_low = takes_it

    def _close_gaps(self) -> None:
        """A band that is ruled out needs no words if it lies beyond an end, or can move that end."""
        gaps = [asked for asked, _ in self.others if not asked.are_bands]
        closed = []
        for gap in sorted(gaps, key=lambda asked: (asked.above, asked.lower_sign == ">")):
            if (gap.above, gap.lower_sign == ">") <= (self.low, not self.takes_low):
                self._raise_low(gap.limit, gap.test == "<")
                closed.append(gap)
        for gap in sorted(gaps, key=lambda asked: (asked.limit, asked.test == "≤"), reverse=True):
            if (gap.limit, gap.test == "≤") >= (self.high, self.takes_high):
                self.high, self.takes_high = min(
                    (self.high, self.takes_high), (gap.above, gap.lower_sign == ">")
                )
                closed.append(gap)
        self.others = tuple(each for each in self.others if each[0] not in closed)

    def _narrow_labels(self, asked: Question, holds: bool) -> None:
        if asked.others:
            self.known = (*asked.labels, *asked.others)
        if not holds:
            self.barred = tuple(dict.fromkeys((*self.barred, *asked.labels)))
            return
        allowed = set(asked.labels if self.among is None else self.among)
        self.among = tuple(label for label in asked.labels if label in allowed)

    def _questions(self) -> list[tuple[Question, int]]:
        """Each with the branch whose words are wanted. Only a pipeline can give one column both kinds."""
        found = []
        barred = set(self.barred)
        if self.among is not None:
            labels = tuple(label for label in self.among if label not in barred)
            found.append((Question(self.subject, "in", labels=labels), 0))
        elif barred:
            others = tuple(label for label in self.known if label not in barred)
            found.append((Question(self.subject, "in", labels=self.barred, others=others), 1))
        if self.bounded and self.high < math.inf:
            above = self.low if self.low > -math.inf else math.nan
            band = replace(self.bounded, yes=0, limit=self.high, above=above)
            band = replace(
                band, test="≤" if self.takes_high else "<", above_test="≥" if self.takes_low else ">"
            )
            found.append((band, 0))
        elif self.bounded:
            below = replace(self.bounded, yes=0, limit=self.low, above=math.nan)
            found.append((replace(below, test="<" if self.takes_low else "≤"), 1))
        return found

    def words(self, is_alone: bool) -> str:
        self._close_gaps()
        has_no_label = self.among is not None and set(self.among) <= set(self.barred)
        is_empty = self.low > self.high or (
            self.low == self.high and not (self.takes_low and self.takes_high)
        )
        if not self.takes_present or has_no_label or is_empty:
            return f"{self.subject} is {'missing' if self.takes_missing else 'no value'}"
        questions = self._questions()
        if not questions and not self.others:
            return f"{self.subject} is {'anything' if self.takes_missing else 'present'}"
        texts = [_in_full(*each) for each in questions]
        texts += dict.fromkeys(f"({_in_full(*each)})" for each in self.others)
        text = " and ".join(texts)
        if not (self.takes_missing and self.says_missing):
            return text
        return f"{text}, or missing" if is_alone else f"({text}, or missing)"


def _in_full(asked: Question, branch: int) -> str:
    return replace(asked, says_missing=False).statement(branch, len(asked.labels) + len(asked.others))


class RuleWords:
    """Leaves share the splits above them, so each split is put into words once."""

    def __init__(self, ensemble: Ensemble, tree: Tree) -> None:
        self._ensemble = ensemble
        self._tree = tree
        self._question = cache(partial(question, ensemble, tree))

    def of(self, node: int) -> str:
        terms: dict[tuple[str, str] | int, _Term | str] = {}
        for split, child in turns(self._tree, node):
            asked = self._question(split)
            if asked.test == "label":
                terms[split] = arrival(self._ensemble, self._tree, child)
                continue
            branch = self._tree.shape.children(split).index(child)
            if asked.parts:
                asked = asked.parts[branch]
                branch = 0
            term = terms.setdefault((asked.subject, asked.measure), _Term(asked.subject))
            assert isinstance(term, _Term)
            term.narrow(asked, branch == asked.yes)
        words = [term if isinstance(term, str) else term.words(len(terms) == 1) for term in terms.values()]
        return " and ".join(words) or "all rows"


def rule_text(ensemble: Ensemble, tree: Tree, node: int) -> str:
    return RuleWords(ensemble, tree).of(node)
