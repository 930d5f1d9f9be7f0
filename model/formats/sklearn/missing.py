"""What scikit-learn's trees show of missing values in training."""

import numpy as np

from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature, Lookup


def flags_missing(feature: Feature) -> bool:
    """Encoders and imputers make a column that marks missing values only if they met some."""
    first = feature.transforms[0] if feature.transforms else None
    return isinstance(first, Lookup) and first.missing == 1 and not any((*first.values, first.other))


def inputs_with_missing(ensemble: Ensemble) -> frozenset[str]:
    """Without missing values, the rule for them points to the larger child, or right on a tie."""
    positions: set[int] = set()
    is_random = bool(ensemble.origin and "Extra" in ensemble.origin.estimator)  # such trees draw the side
    for tree in ensemble.trees:
        splits = tree.shape.splits
        learned = np.isposinf(tree.threshold[splits])
        if tree.missing_left.any() and not is_random:  # older versions have no rule
            left_is_larger = 2 * tree.rows[splits + 1] > tree.rows[splits]
            learned |= (tree.missing_left[splits] != left_is_larger) & ~np.isnan(tree.threshold[splits])
        positions.update(tree.feature[splits[learned]].tolist())
    return frozenset(ensemble.features[position].input_name for position in positions)
