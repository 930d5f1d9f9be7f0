"""The size of a tree's cards."""

import numpy as np

from sapwood.gui.canvas.layout import Sizes
from sapwood.gui.widgets.drawing.text import SMALL, STRONG, width_of
from sapwood.model.common.numerals import amount
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import subject_of
from sapwood.model.tree.tree import Tree

PAD = 9  # inside a split's card
WIDEST_SPLIT = 216
_TYPED = Sizes(split_width=WIDEST_SPLIT, leaf_height=76, named_leaf_height=76)
_TYPED_MEANS = Sizes(split_width=WIDEST_SPLIT, leaf_height=72, named_leaf_height=85)
_MOST_MEASURED = 63  # splits, from the top


def sizes_for(ensemble: Ensemble, tree: Tree) -> Sizes:
    """Typed cards hold the arithmetic. Others are as wide as the names at the top of the tree need."""
    if ensemble.typed:
        return _TYPED_MEANS if tree.statistics.has_means else _TYPED
    top = tree.remember(
        "top features", lambda: np.unique(tree.feature[tree.shape.is_split & (tree.shape.depth < 6)]).tolist()
    )
    names = [subject_of(ensemble, position) for position in top[:_MOST_MEASURED]]
    longest = max((width_of(name[:60], STRONG) for name in names), default=0)
    needed = longest + width_of(f"weight {amount(tree.weight.item(0))}", SMALL) + 2 * PAD + 8
    return Sizes(split_width=min(WIDEST_SPLIT, max(Sizes.split_width, round(needed))))
