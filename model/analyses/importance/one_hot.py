"""Which features are the one-hot columns of a single variable."""

import re
from collections import defaultdict

import numpy as np

from sapwood.model.common.arrays import Ints
from sapwood.model.tables.flag_splits import ever_overlap
from sapwood.model.tree.ensemble import Ensemble


def one_hot_groups(ensemble: Ensemble) -> dict[str, list[int]]:
    """A pipeline says so. Elsewhere they share a prefix, as in "plan_pro", are only ever cut at 0|1,
    and are never seen in one row.
    """
    groups: dict[str, list[int]] = defaultdict(list)
    if ensemble.inputs:
        for position, feature in enumerate(ensemble.column_features):
            groups[feature.input_name].append(position)
        return {name: members for name, members in groups.items() if len(members) > 1}
    features = np.concatenate([tree.feature for tree in ensemble.trees])
    thresholds = np.concatenate([tree.threshold for tree in ensemble.trees])
    # Where scikit-learn, LightGBM and XGBoost put the cut between 0 and 1.
    is_flag_cut = np.isclose(thresholds[:, None], [0.5, 0, 1], atol=1e-6, rtol=0).any(axis=1)
    used, not_flags = set(features.tolist()), set(features[~is_flag_cut].tolist())
    for position, feature in enumerate(ensemble.column_features):
        if not feature.hashing and (prefix := re.match(r"(.*[^_=])[_=]", feature.name)):
            groups[prefix[1]].append(position)
    return {
        name: members
        for name, members in groups.items()
        if len(members) > 1
        and not_flags.isdisjoint(members)
        and not used.isdisjoint(members)
        and name not in ensemble.feature_names
        and not ever_overlap(ensemble.trees, members)
    }


def first_parts(ensemble: Ensemble) -> Ints:
    """Each feature's own position, or that of the first column that it is derived from."""
    return np.array([ensemble.parts_of(position)[0] for position in range(len(ensemble.features))], int)


def one_hot_bars(ensemble: Ensemble) -> tuple[tuple[str, ...], Ints]:
    """The names of the bars once such columns are merged, and each feature's bar."""
    names = [feature.input_name if ensemble.inputs else feature.name for feature in ensemble.column_features]
    for name, members in one_hot_groups(ensemble).items():
        for member in members:
            names[member] = name
    bars = {name: position for position, name in enumerate(dict.fromkeys(names))}
    return tuple(bars), np.array([bars[name] for name in names], int)[first_parts(ensemble)]
