"""What must hold of any ensemble, whether it was typed, edited or read from a library's file."""

from collections import Counter
from typing import Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Statistics, Tree

# Within these, products stay finite, and whatever opens can be saved and opened again.
_LARGEST = dict.fromkeys(("weight", "rows", "mean", "output", "cover", "decrease"), limits.MAGNITUDE)
_LARGEST |= dict.fromkeys(("impurity", "gain"), limits.MAGNITUDE**2)


def validate(ensemble: Ensemble) -> Ensemble:
    """Return the ensemble if it is sound. Compiled kernels index arrays on the strength of this."""
    if not ensemble.trees:
        raise SapwoodError("The model has no trees. Fit it before saving it.")
    limits.require_within(ensemble.node_count, limits.NODES, "nodes")
    for kind, names in (("features", ensemble.feature_names), ("classes", ensemble.classes)):
        for name, count in Counter(names).items():
            if count > 1:
                raise SapwoodError(f"Two {kind} are named “{name}”. Give each its own name.")
    if ensemble.inputs and not {feature.input_name for feature in ensemble.features} <= set(ensemble.inputs):
        raise SapwoodError("A feature is made from a column that is not among the model's inputs.")
    if not (np.abs([*ensemble.base, ensemble.slope]) <= limits.MAGNITUDE).all():
        raise SapwoodError("The model's start value is not a finite number.")
    for number, tree in enumerate(ensemble.trees, 1):
        try:
            validate_tree(ensemble, tree)
        except SapwoodError as error:
            raise SapwoodError(
                f"Tree {number}: {error}" if len(ensemble.trees) > 1 else str(error)
            ) from error
    return ensemble


def validate_tree(ensemble: Ensemble, tree: Tree) -> None:
    def require(holds: Any, problem: str) -> None:
        if not holds.all():
            raise SapwoodError(f"Node {tree.id[holds.argmin()]} {problem}.")

    is_leaf = ~tree.shape.is_split
    known = (tree.feature >= 0) & (tree.feature < len(ensemble.features))
    require(is_leaf | known, "splits on a feature that the model does not have")
    require((tree.weight >= 0) & np.isfinite(tree.weight), "has a weight that is negative or not a number")
    require((tree.counts >= 0).all(axis=1), "has a negative count")
    require(np.isfinite(tree.predictions).all(axis=1), "has an output that is not a finite number")
    require(~(tree.rows < 0), "has a negative number of rows")
    for name, most in _LARGEST.items():
        too_large = (np.abs(getattr(tree, name)) > most).reshape(len(tree), -1).any(axis=1)
        require(~too_large, f"has a figure beyond {most:.0e}, which is too large to compute with")
    width = tree.predictions.shape[1]
    fits = (
        tree.first_output + width <= ensemble.outputs
        if ensemble.base
        else (tree.first_output, width) == (0, ensemble.outputs)
    )
    if not fits or tree.first_output < 0 or not 0 <= tree.vote <= limits.MAGNITUDE:
        raise SapwoodError("Its outputs do not match the model's.")
    if tree.statistics is Statistics.COUNTS and tree.counts.shape[1] != len(ensemble.classes):
        raise SapwoodError("Its counts do not match the model's classes.")
    if tree.statistics is Statistics.GAINS:
        require(is_leaf | np.isfinite(tree.gain), "needs a “gain”")
        require(np.full(len(tree), width > 0), "needs an “output”")
    if tree.statistics is Statistics.MOMENTS:
        require(np.isfinite(tree.impurity), "has a variance that is not a finite number")
    if tree.statistics is not Statistics.STATED:
        return
    below = tree.shape.child_totals(tree.weight * tree.impurity)
    derived = np.isfinite(tree.impurity) & np.isfinite(below)
    stated = np.isfinite(tree.decrease)
    require(is_leaf | stated | derived, "needs a “decrease”, or an “impurity” on it and on each child")
    if ensemble.typed:
        require(~(tree.impurity < 0), "cannot have a negative impurity")
        if ensemble.criterion == "gini":
            require(
                ~(np.fmax(tree.impurity, tree.decrease) > 1),
                "cannot have a Gini figure above 1. For entropy, switch the criterion",
            )
        require(~(tree.decrease > tree.impurity), "cannot lose more impurity than it has")
        rises = below > tree.weight * tree.impurity * (1 + 1e-9)
        require(stated | ~rises, "cannot be purer than the weighted mean of its children")
