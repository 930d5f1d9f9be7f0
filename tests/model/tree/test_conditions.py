import numpy as np
import pytest

from sapwood.model.tree.conditions import Categories, Threshold, condition_from

VALUES = np.array([0, 1, 2, 3, np.inf, np.nan])


@pytest.mark.parametrize(
    ("condition", "branches"),
    [
        (Threshold(0, (1.0,)), [0, 0, 1, 1, 1, 1]),
        (Threshold(0, (np.inf,)), [0, 0, 0, 0, 0, 1]),
        (Threshold(0, (0.5, 2.0), missing_branch=3), [0, 1, 1, 2, 2, 3]),
        (Categories(0, ((1, 3),), missing_branch=0), [1, 0, 1, 0, 1, 0]),
        (Categories(0, ((2,), (0, 3))), [1, 2, 0, 1, 2, 1]),
    ],
)
def test_a_condition_routes_values_to_branches(condition, branches):
    assert condition.route(VALUES).tolist() == branches
    assert condition.branch_count == max(branches) + 1
    assert condition_from(**condition.node_fields()) == condition
