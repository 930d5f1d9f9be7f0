import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.trees import chain, models
from sapwood.gui.canvas.layout import Folding, lay_out


@given(models, st.frozensets(st.integers(0, 20), max_size=3))
def test_cards_never_overlap_and_parents_sit_over_their_children(model, closed):
    layout = lay_out(model.ensemble.trees[0], Folding(closed=closed))
    for depth in np.unique(layout.shape.depth):
        x, half = layout.x[layout.shape.depth == depth], layout.widths[layout.shape.depth == depth] / 2
        assert ((x - half)[1:] > (x + half)[:-1]).all()
    for split in layout.shape.splits:
        children = layout.shape.children(split)
        assert layout.x[split] == pytest.approx((layout.x[children[0]] + layout.x[children[-1]]) / 2)


def test_folding_hides_exactly_what_is_below():
    layout = lay_out(chain(3000).ensemble.trees[0], Folding(depth=2))
    assert layout.nodes.tolist() == [0, 1, 2, 3, 4]
    assert layout.folded.tolist() == [False, False, False, False, True]
