"""What a node predicts and holds, in words."""

import numpy as np

from sapwood.model.common.numerals import figure
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree


def predicts_classes(ensemble: Ensemble) -> bool:
    """Whether a single leaf names a class. A booster's leaves only add to a margin."""
    return bool(ensemble.classes) and not ensemble.boosted and ensemble.targets == 1


def prediction_text(ensemble: Ensemble, tree: Tree, node: int) -> str:
    outputs: list[float] = tree.predictions[node].tolist()
    if not outputs:
        return "Leaf"
    if ensemble.typed and not tree.weight[node]:
        return "Empty leaf"
    if not predicts_classes(ensemble):
        return outputs_text(ensemble, tree, node)
    leader = ensemble.classes[outputs.index(max(outputs))]
    return f"{leader} (tie)" if outputs.count(max(outputs)) > 1 else leader


def outputs_text(ensemble: Ensemble, tree: Tree, node: int) -> str:
    sign = "+" if ensemble.combine == "sum" else ""
    values = tree.predictions[node, :8].tolist()
    return " | ".join((sign if value > 0 else "") + figure(value) for value in values)


def weight_name(ensemble: Ensemble, tree: Tree) -> str:
    """What a node's weight is called: "samples" only where it counts them."""
    if ensemble.origin and ensemble.origin.library == "XGBoost":
        return "cover"
    differs = tree.remember("weighted", lambda: bool((np.abs(tree.rows - tree.weight) > 1e-9).any()))
    return "weight" if differs else "samples"
