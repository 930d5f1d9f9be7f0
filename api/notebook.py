"""A model as a notebook shows it. No Qt: an application started here could not open a window later."""

from sapwood.model.model import Model

_WIDTH, _HEIGHT = 1000, 800  # about the room in a notebook's cell


def tree_svg(model: Model) -> str:
    """The first tree, folded so that it can be read."""
    from sapwood.gui.canvas.export import tree_picture
    from sapwood.gui.canvas.layout import Folding, legible_depth
    from sapwood.gui.canvas.looks import sizes_for
    from sapwood.gui.widgets.drawing.svg import svg_text
    from sapwood.gui.widgets.drawing.text import passing_widths

    attribution, tree = model.importance().attribution, model.ensemble.trees[0]
    assert attribution
    with passing_widths():
        depth = legible_depth(tree.shape, sizes_for(model.ensemble, tree), _WIDTH, _HEIGHT)
        return svg_text(tree_picture(attribution, 0, Folding(depth)))
