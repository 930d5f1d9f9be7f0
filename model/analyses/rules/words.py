"""Each leaf's rule in words, with one term for each column."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import Question, arrival, question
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
        elif asked.test == "in":
            self._narrow_labels(asked, holds)
        elif holds:
            self.bounded = asked
            self.high = min(self.high, asked.limit)
            self.low = self.low if math.isnan(asked.above) else max(self.low, asked.above)
        else:
            self.bounded = asked
            self.low = max(self.low, asked.limit)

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
            found.append((replace(self.bounded, yes=0, limit=self.high, above=above), 0))
        elif self.bounded:
            found.append((replace(self.bounded, yes=0, limit=self.low, above=math.nan), 1))
        return found

    def words(self, is_alone: bool) -> str:
        has_no_label = self.among is not None and set(self.among) <= set(self.barred)
        if not self.takes_present or has_no_label or self.low >= self.high:
            return f"{self.subject} is {'missing' if self.takes_missing else 'no value'}"
        questions = self._questions()
        if not questions:
            return f"{self.subject} is {'anything' if self.takes_missing else 'present'}"
        text = " and ".join(
            replace(asked, says_missing=False).statement(branch, len(asked.labels) + len(asked.others))
            for asked, branch in questions
        )
        if not (self.takes_missing and self.says_missing):
            return text
        return f"{text}, or missing" if is_alone else f"({text}, or missing)"


class RuleWords:
    """Leaves share the splits above them, so each split is put into words once."""

    def __init__(self, ensemble: Ensemble, tree: Tree) -> None:
        self._ensemble = ensemble
        self._tree = tree
        self._question = cache(partial(question, ensemble, tree))

    def of(self, node: int) -> str:
        terms: dict[str | int, _Term | str] = {}
        for split, child in turns(self._tree, node):
            asked = self._question(split)
            if asked.test == "label":
                terms[split] = arrival(self._ensemble, self._tree, child)
                continue
            branch = self._tree.shape.children(split).index(child)
            if asked.parts:
                asked = asked.parts[branch]
                branch = 0
            term = terms.setdefault(asked.subject, _Term(asked.subject))
            assert isinstance(term, _Term)
            term.narrow(asked, branch == asked.yes)
        words = [term if isinstance(term, str) else term.words(len(terms) == 1) for term in terms.values()]
        return " and ".join(words) or "all rows"


def rule_text(ensemble: Ensemble, tree: Tree, node: int) -> str:
    return RuleWords(ensemble, tree).of(node)
