"""Each leaf's rule in words."""

from collections.abc import Iterator

from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import Question, arrival, question
from sapwood.model.tree.tree import Tree


def turns(tree: Tree, leaf: int) -> Iterator[tuple[int, int]]:
    """Each split above a leaf with the child taken, from the root down."""
    path = [leaf]
    while path[-1]:
        path.append(int(tree.shape.parent[path[-1]]))
    return zip(path[:0:-1], path[-2::-1], strict=True)


def rule_text(ensemble: Ensemble, tree: Tree, leaf: int, with_gaps: frozenset[str] | None = None) -> str:
    """Only the tightest bound on each side is kept. `with_gaps` names the columns with missing values."""
    terms: dict[object, tuple[Question, bool, int]] = {}
    takes_missing: dict[str, bool] = {}
    for split, child in turns(tree, leaf):
        asked = question(ensemble, tree, split)
        holds = (child != split + 1) == asked.yes
        takes_missing[asked.subject] = (
            takes_missing.get(asked.subject, True) and asked.missing_passes == holds
        )
        key = (asked.subject, holds) if asked.test in ("≤", "<") else split
        if key not in terms or (asked.limit < terms[key][0].limit) == holds:
            terms[key] = (asked, holds, child)
    words = []
    for asked, holds, child in terms.values():
        gaps = (
            takes_missing[asked.subject]
            and (with_gaps is None or asked.subject in with_gaps)
            and asked.test != "missing"
        )
        text = (
            arrival(ensemble, tree, child) if asked.test == "label" else asked.text(holds, len(asked.labels))
        )
        words.append(f"({text} or missing)" if gaps and asked.test != "label" else text)
    return " and ".join(words) or "all rows"
