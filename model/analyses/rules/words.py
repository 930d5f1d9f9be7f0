"""Each leaf's rule in words."""

from collections.abc import Iterator
from dataclasses import replace

from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import Question, arrival, question_here
from sapwood.model.tree.tree import Tree


def turns(tree: Tree, leaf: int) -> Iterator[tuple[int, int]]:
    """Each split above a leaf with the child taken, from the root down."""
    path = [leaf]
    while path[-1]:
        path.append(int(tree.shape.parent[path[-1]]))
    return zip(path[:0:-1], path[-2::-1], strict=True)


def rule_text(ensemble: Ensemble, tree: Tree, leaf: int) -> str:
    """Only the tightest bound on each side is kept."""
    terms: dict[object, tuple[Question, bool, int]] = {}
    takes_missing: dict[str, bool] = {}
    for split, child in turns(tree, leaf):
        asked = question_here(ensemble, tree, split)
        holds = (child != split + 1) == asked.yes
        takes_missing[asked.subject] = (
            takes_missing.get(asked.subject, True) and asked.missing_passes == holds
        )
        key = (asked.subject, holds) if asked.test in ("≤", "<") else split
        if key not in terms or (asked.limit < terms[key][0].limit) == holds:
            terms[key] = (asked, holds, child)
    words = []
    for asked, holds, child in terms.values():
        if asked.test == "label":
            words.append(arrival(ensemble, tree, child))
            continue
        gaps = asked.says_missing and takes_missing[asked.subject] and asked.test != "missing"
        branch = asked.yes if holds else 1 - asked.yes
        text = replace(asked, says_missing=gaps).statement(branch, len(asked.labels) + len(asked.others))
        words.append(f"({text})" if gaps and len(terms) > 1 else text)
    return " and ".join(words) or "all rows"
