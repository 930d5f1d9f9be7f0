"""What must hold of any ensemble, whether it was typed, edited or read from a library's file."""

from collections import Counter

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError, located
from sapwood.model.tree.derived import Statistic
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Lookup
from sapwood.model.tree.tree import Tree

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
    _validate_blocks(ensemble)
    _validate_outcome(ensemble)
    _validate_derived(ensemble)
    for number, tree in enumerate(ensemble.trees, 1):
        with located(f"Tree {number}" if len(ensemble.trees) > 1 else ""):
            validate_tree(ensemble, tree)
    return ensemble


def _validate_outcome(ensemble: Ensemble) -> None:
    if ensemble.target_steps and (ensemble.classes or len(ensemble.target_steps) != ensemble.outputs):
        raise SapwoodError("A transformed target needs a model of numbers, and steps for each output.")
    if ensemble.cutoff and (len(ensemble.classes) != 2 or ensemble.targets != 1):
        raise SapwoodError("A cut-off needs a model with two classes.")


def _validate_blocks(ensemble: Ensemble) -> None:
    blocks = ensemble.origin.intake.blocks if ensemble.origin else ()
    for position, block in enumerate(blocks):
        has_columns = all(0 <= column < len(ensemble.inputs) for column in block.columns)
        if not has_columns or not all(0 <= earlier < position for earlier in block.blocks):
            raise SapwoodError("A block of the pipeline is made of columns that do not come before it.")
    for feature in ensemble.features:
        named = [step.block for step in feature.transforms if not isinstance(step, Lookup)]
        if not all(block is None or 0 <= block < len(blocks) for block in named):
            raise SapwoodError(f"A step of “{feature.name}” works on a block that the model does not have.")


def _validate_derived(ensemble: Ensemble) -> None:
    columns = ensemble.column_features
    hashed = {position for position, feature in enumerate(columns) if feature.hashing}
    figures = 0
    for feature in ensemble.features[len(columns) :]:
        if not (derived := feature.derived):
            raise SapwoodError(f"“{feature.name}” must come before the derived features.")
        labelled = set(derived.labelled)
        if isinstance(derived, Statistic):
            figures += derived.tally.counts.size
            limits.require_within(figures, limits.NODE_FIGURES, "figures")
            if fault := derived.fault():
                raise SapwoodError(f"The statistic “{feature.name}” {fault}.")
            labelled |= {match.feature for match in derived.tally.combination.matches}
        is_sound = labelled <= hashed and all(0 <= part < len(columns) for part in derived.parts)
        if not is_sound or feature.column != columns[derived.labelled[0]].input_name:
            raise SapwoodError(f"“{feature.name}” is derived from features that cannot give it.")


def validate_tree(ensemble: Ensemble, tree: Tree) -> None:
    is_leaf = ~tree.shape.is_split
    known = (tree.feature >= 0) & (tree.feature < len(ensemble.features))
    tree.require(is_leaf | known, "splits on a feature that the model does not have")
    tree.require(
        (tree.weight >= 0) & np.isfinite(tree.weight), "has a weight that is negative or not a number"
    )
    tree.require((tree.counts >= 0).all(axis=1), "has a negative count")
    tree.require(np.isfinite(tree.predictions).all(axis=1), "has an output that is not a finite number")
    tree.require(~(tree.rows < 0), "has a negative number of rows")
    for name, most in _LARGEST.items():
        too_large = (np.abs(getattr(tree, name)) > most).reshape(len(tree), -1).any(axis=1)
        tree.require(~too_large, f"has a figure beyond {most:.0e}, which is too large to compute with")
    width = tree.predictions.shape[1]
    if ensemble.base:
        fits = tree.first_output + width <= ensemble.outputs
    else:
        fits = tree.first_output == 0 and width == ensemble.outputs
    if not fits or tree.first_output < 0 or not 0 <= tree.vote <= limits.MAGNITUDE:
        raise SapwoodError("Its outputs do not match the model's.")
    tree.statistics.check(tree, ensemble)
