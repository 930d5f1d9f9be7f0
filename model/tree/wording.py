"""What a node predicts and holds, in words."""

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.labels import class_title
from sapwood.model.common.numerals import brief, percent
from sapwood.model.tree.curves import Named
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Curve
from sapwood.model.tree.tree import Tree


def predicts_classes(ensemble: Ensemble) -> bool:
    """Whether a single leaf names a class. A booster's leaves only add to a margin."""
    return bool(ensemble.classes) and not ensemble.boosted and ensemble.targets == 1


def node_outputs(ensemble: Ensemble, tree: Tree, nodes: int | Ints) -> Floats:
    """In the target's units, unless they only add to a margin."""
    outputs: Floats = tree.predictions[nodes]
    return outputs if ensemble.combine == "sum" else ensemble.in_target_units(outputs)


def target_units(ensemble: Ensemble) -> str:
    """What the trees were fitted to."""
    match ensemble.target_steps:
        case ():
            return "the target's units"
        case ((Curve(Named(name)),),):
            return f"units of {name}(target)"
    return "the transformed target's units"


def prediction_text(ensemble: Ensemble, tree: Tree, node: int) -> str:
    outputs: list[float] = tree.predictions[node].tolist()
    if not outputs:
        return "Leaf"
    if ensemble.typed and not tree.weight[node]:
        return "Empty leaf"
    if not predicts_classes(ensemble):
        return outputs_text(ensemble, tree, node)
    if ensemble.cutoff:
        return ensemble.classes[int(ensemble.chosen_classes(tree.predictions[node]))]
    leader = ensemble.classes[outputs.index(max(outputs))]
    return f"{leader} (tie)" if outputs.count(max(outputs)) > 1 else leader


def rate_words(ensemble: Ensemble, shares: list[float]) -> tuple[str, str]:
    """The rate of the event class, or of the leading one among many, and what it is the rate of."""
    position = ensemble.event_class
    if position is None:
        position = shares.index(max(shares))
    share = shares[position]
    rate = percent(share)
    return ">99.9%" if share < 1 and rate == "100%" else rate, event_title(ensemble, position)


def event_title(ensemble: Ensemble, position: int | None = None) -> str:
    """What a rate is the rate of: by default the event class, or "" where there is none."""
    if position is None:
        position = ensemble.event_class
    if position is None:
        return ""
    return class_titles(ensemble)[position]


def class_titles(ensemble: Ensemble) -> list[str]:
    """A yes-or-no target lends its name: "79% BAD" says more than "79% class 1"."""
    targets = ensemble.attachment.targets if ensemble.attachment else ()
    affirms = [name.lower() in ("1", "true") for name in ensemble.classes]
    denies = [name.lower() in ("0", "-1", "false") for name in ensemble.classes]
    if len(affirms) == 2 and len(targets) == 1 and any(affirms) and any(denies):
        title = class_title(targets[0])
        return [title if is_yes else f"not {title}" for is_yes in affirms]
    return [class_title(name) for name in ensemble.classes]


def outputs_text(ensemble: Ensemble, tree: Tree, node: int) -> str:
    sign = "+" if ensemble.combine == "sum" else ""
    values = node_outputs(ensemble, tree, node)[:8].tolist()
    return " | ".join((sign if value > 0 else "") + brief(value) for value in values)


def weight_name(ensemble: Ensemble, tree: Tree) -> str:
    """What a node's weight is called: "samples" only where it counts them."""
    if ensemble.origin and ensemble.origin.library == "XGBoost":
        return "cover"
    differs = tree.remember("weighted", lambda: bool((np.abs(tree.rows - tree.weight) > 1e-9).any()))
    return "weight" if differs else "samples"


def is_reweighted(ensemble: Ensemble, tree: Tree) -> bool:
    """Whether rates and means are not those of the plain rows. A forest's bootstrap only repeats rows."""
    if weight_name(ensemble, tree) != "weight":
        return False
    if len(ensemble.trees) == 1 or (ensemble.origin and ensemble.origin.class_weights):
        return True
    return tree.remember("fractional", lambda: bool((tree.weight != np.round(tree.weight)).any()))
