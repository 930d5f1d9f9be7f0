"""The working of a split's held-out score."""

from sapwood.model.analyses.importance.heldout import cross_impurities
from sapwood.model.compute.expressions import Number, Product, Sum, over
from sapwood.model.compute.impurity import arrival_weights
from sapwood.model.teaching.working.steps import Line, Math, Step
from sapwood.model.tree.tree import Tree

_CLASSES = Math("1 − Σ pₖ p'ₖ", r"1 - \sum{p_k\, p'_k}")
_VALUES = Math("½ [i(t) + mean (y' − ȳ)²]", r"\frac{1}{2}[i(t) + \mathrm{mean}(y' - \bar{y})^2]")


def heldout_step(tree: Tree, seen: Tree, node: int, score: float) -> Step:
    title = "On held-out rows"
    why = "a prime marks their figures"
    children = tree.shape.children(node)
    symbol = Math("score", r"\mathrm{score}")
    if not seen.weight[children].all():
        return Step(
            "heldout",
            title,
            "",
            (Line(symbol, score),),
            "One side gets no held-out row, so the split scores 0.",
        )
    crossed = cross_impurities(tree, seen)
    lines = []
    for each, name in zip((node, *children), "tLR", strict=True):
        pairs = [(a, b) for a, b in zip(tree.counts[each], seen.counts[each], strict=False) if a and b]
        products = tuple(Product(over(a, tree.weight[each]), over(b, seen.weight[each])) for a, b in pairs)
        formula = None
        if each == node:
            formula = _CLASSES if seen.statistics.has_counts else _VALUES
        numbers = Sum((Number(1),), products) if seen.counts.shape[1] else None
        lines.append(Line(Math(f"H({name})", f"H({name})"), float(crossed[each]), formula, numbers))
    sides = tuple(
        Product(over(tree.weight[child], tree.weight[node]), Number(crossed[child])) for child in children
    )
    numbers_of_score = Product(Number(arrival_weights(tree)[node]), Sum((Number(crossed[node]),), sides))
    remark = "At 0 or below, the split only memorised its training rows."
    return Step("heldout", title, why, (*lines, Line(symbol, score, None, numbers_of_score)), remark)
