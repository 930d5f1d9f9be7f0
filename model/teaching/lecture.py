"""Which answers a lecture has reached. It goes through the splits from the top, a step at a time."""

from collections.abc import Sequence

from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.teaching.practice.solved import Solved
from sapwood.model.teaching.working.steps import Step
from sapwood.model.tree.edits.core import Place

_MOST_SPLITS = 15  # nobody steps through more, so a larger model would never show its chart


def stated_by(node: int, steps: Sequence[Step]) -> Solved:
    """The figures on cards that these steps of a node's working give."""
    figures = {(node, step.key) for step in steps}
    for line in (line for step in steps for line in step.lines):
        if line.impurity_of is not None:
            figures |= {(line.impurity_of, "impurity"), (line.impurity_of, "prediction")}
    return Solved(frozenset((Place(0, each), figure) for each, figure in figures))


def reached(attribution: Attribution, split: int, steps: Sequence[Step]) -> Solved | None:
    """After these steps of this split, and all steps of those before it. None when nothing is held back."""
    trees = attribution.ensemble.trees
    shape = trees[0].shape
    if len(trees) > 1 or len(shape.splits) > _MOST_SPLITS or attribution.method != "mdi":
        return None
    is_concluded = any(step.conclusion for step in steps)
    done = shape.splits[shape.splits <= split if is_concluded else shape.splits < split].tolist()
    if len(done) == len(shape.splits):
        return None
    figures = {(node, "contribution") for node in done}
    for node in done:
        family = (node, *shape.children(node))
        figures |= {(each, figure) for each in family for figure in ("impurity", "prediction", "arrival")}
    bars = {
        node: attribution.names[attribution.bar_of_feature[trees[0].feature[node]]] for node in shape.splits
    }
    unfinished = {name for node, name in bars.items() if node not in done}
    return stated_by(split, steps) | Solved(
        frozenset((Place(0, int(node)), figure) for node, figure in figures),
        frozenset((name, "raw") for name in set(bars.values()) - unfinished),
    )
