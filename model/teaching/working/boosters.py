"""The working of a booster's node, from the figures that its file stores."""

import numpy as np

from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.common.arrays import ratio
from sapwood.model.common.numerals import percent
from sapwood.model.compute.expressions import Number, Product, Sum, over
from sapwood.model.teaching.working.steps import Line, Math, Step
from sapwood.model.tree.edge_words import edge_labels
from sapwood.model.tree.edits.core import Place

_GAIN = Math(
    "G_L²/(H_L+λ) + G_R²/(H_R+λ) − G²/(H+λ)",
    r"\frac{G_L^2}{H_L+\lambda} + \frac{G_R^2}{H_R+\lambda} - \frac{G^2}{H+\lambda}",
)
_CHANGE = Math("Σ w₁w₂/(w₁+w₂) (v₁ − v₂)²", r"\sum{\frac{w_1 w_2}{w_1+w_2}(v_1 - v_2)^2}")
_VALUE = Math("v", "v")


def booster_steps(attribution: Attribution, place: Place) -> tuple[Step, ...]:
    ensemble = attribution.ensemble
    tree = ensemble.trees[place.tree]
    node = place.node
    children = tree.shape.children(node)
    names = ensemble.output_names[tree.first_output :] if ensemble.outputs > 1 else [""]
    steps = []
    if np.isfinite(tree.cover[node]):
        numbers = None
        # Libraries round each node's cover on its own, so the children's may not add up.
        if children and np.isclose(tree.cover[children].sum(), tree.cover[node], rtol=1e-9):
            numbers = Sum(tuple(Number(tree.cover[child]) for child in children))
        line = Line(Math("H", "H"), float(tree.cover[node]), Math("Σ h", r"\sum{h}"), numbers)
        steps.append(Step("cover", "Cover", "the loss's curvature, summed over the rows here", (line,)))
    if not children:
        lines = tuple(
            Line(_VALUE, value, label=name)
            for value, name in zip(tree.output[node].tolist(), names, strict=False)
        )
        remark = (
            "The learning rate is included. The prediction is the start value plus one leaf of each tree."
        )
        return (*steps, Step("prediction", "Leaf weight", "what this leaf adds to the margin", lines, remark))

    if ensemble.origin and ensemble.origin.library == "CatBoost":
        line = Line(Math("change", r"\mathrm{change}"), float(tree.gain[node]), _CHANGE)
        steps.append(
            Step("gain", "Change in prediction", "over pairs of leaves that this split parts", (line,))
        )
    else:
        remark = "G sums the rows' gradients and λ is the penalty. The file stores the gain, not G."
        line = Line(Math("gain", r"\mathrm{gain}"), float(tree.gain[node]), _GAIN)
        steps.append(Step("gain", "Gain", "how much the split lowered the loss", (line,), remark))

    if tree.output.shape[1] == 1 and tree.weight[node]:
        values = tree.output[:, 0]
        labels = edge_labels(ensemble, tree, node)
        sides = [
            Line(_VALUE, float(values[c]), label=label) for c, label in zip(children, labels, strict=True)
        ]
        terms = tuple(Product(over(tree.weight[c], tree.weight[node]), Number(values[c])) for c in children)
        # A root's sides cancel, but for the rounding in the library's gradients.
        cancels = abs(values[node]) < 1e-6 * np.abs(values[children]).max()
        merged = Line(_VALUE, 0.0 if cancels else float(values[node]), None, Sum(terms), label="if pruned")
        steps.append(Step("output", "Leaf weights", "the mean output on each side", (*sides, merged)))

    method = METHODS[attribution.method]
    score = float(attribution.scores[place.tree][node])
    share = percent(float(ratio(score, attribution.tree_totals[place.tree])))
    title = f"Contribution to {ensemble.feature_titles[tree.feature[node]]}"
    line = Line(Math("score", r"\mathrm{score}"), score, label=method.name)
    parts = len(ensemble.parts_of(tree.feature[node]))
    remark = f"The {parts} parts of the combination share it equally." if parts > 1 else ""
    return (*steps, Step("contribution", title, f"{share} of this tree", (line,), remark, conclusion=True))
