"""A tree as a picture."""

from collections.abc import Sequence

from sapwood.gui.canvas.layout import Folding
from sapwood.gui.canvas.painting import Viewport, draw_tree
from sapwood.gui.canvas.scene import Scene
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import SMALL, elide, width_of
from sapwood.gui.widgets.drawing.theme import Theme, class_colour
from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.tree.wording import class_titles

LEGEND_LINE = 20


def legend_places(classes: Sequence[str], width: float) -> list[tuple[float, int, str]]:
    """The x, line and words of each class's entry."""
    places = []
    x = 0.0
    line = 0
    for name in classes:
        words = elide(name, SMALL, max(200, min(400, width / 2)))
        room = width_of(words, SMALL) * 1.05 + 30
        if x and x + room > width:
            x, line = 0.0, line + 1
        places.append((x, line, words))
        x += room
    return places


def draw_legend(surface: Surface, places: Sequence[tuple[float, int, str]], theme: Theme) -> None:
    for position, (x, line, words) in enumerate(places):
        surface.box(x, line * LEGEND_LINE + 5, 10, 10, class_colour(position), 3)
        surface.text(x + 15, line * LEGEND_LINE + 10, words, SMALL, theme.muted)


def tree_picture(
    attribution: Attribution, tree_index: int, folding: Folding, conceal: bool = False
) -> Picture:
    ensemble = attribution.ensemble
    scene = Scene.of(attribution, tree_index, folding, conceal).in_full()
    layout = scene.layout
    width = max(scene.layout.width + 4, 440)
    legend = legend_places(class_titles(ensemble) if scene.class_shares.shape[1] else (), width)
    top = (legend[-1][1] + 1) * LEGEND_LINE + 10 if legend else 2

    def draw(surface: Surface, width: float, height: float, theme: Theme) -> None:
        draw_legend(surface, legend, theme)
        draw_tree(surface, scene, Viewport(width, height, 1, (width - layout.width) / 2, top), theme)

    title = ensemble.title or "Decision tree"
    if len(ensemble.trees) > 1:
        title += f": tree {tree_index + 1} of {len(ensemble.trees)}"
    caption = f"Each split shows what it adds to its feature. Method: {attribution.importance.label}. "
    caption += "An edge is as wide as the share of samples that take it."
    return Picture(title, caption, draw, width, top + layout.height + 2)
