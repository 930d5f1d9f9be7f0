import pandas as pd
import pytest

import sapwood
from sapwood.model.tree.conditions import Threshold
from sapwood.model.tree.edits.core import Place


@pytest.fixture
def by_hand():
    """The class is x > 3. The split by hand is on z, which says nothing of it."""
    rows = [(x, z, "high" if x > 3 else "low") for x in range(8) for z in (0, 1)] * 2
    model = sapwood.fit(pd.DataFrame(rows, columns=["x", "z", "y"]), "y", heldout=0, depth=1)
    return model.split(Place(0, 0), Threshold(model.feature_names.index("z"), (0.5,)))


def test_growing_at_a_split_keeps_it_and_grows_under_each_leaf(by_hand):
    before = by_hand.ensemble.trees[0]
    tree = by_hand.grow(Place(0, 0), 1).ensemble.trees[0]
    assert [by_hand.feature_names[each] for each in tree.feature[tree.shape.splits]] == ["z", "x", "x"]
    assert tree.id[[0, 1, 4]].tolist() == before.id.tolist()
    assert len(set(tree.id.tolist())) == 7
    assert tree.weight.tolist() == [32, 16, 8, 8, 16, 8, 8]


def test_growing_leaves_other_branches_alone_and_refuses_when_nothing_is_left(by_hand):
    half = by_hand.grow(Place(0, 1), 3)
    assert half.ensemble.trees[0].weight.tolist() == [32, 16, 8, 8, 16]
    whole = half.grow(Place(0, 0), 3)
    assert whole.ensemble.node_count == 7
    with pytest.raises(sapwood.SapwoodError, match="No split"):
        whole.grow(Place(0, 0), 3)
