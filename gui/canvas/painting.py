"""Drawing a tree, for screen and file alike: only what is in view, in as much detail as can be seen."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sapwood.gui.canvas.cards import draw_card, draw_small_card
from sapwood.gui.canvas.layout import FOLD_TAB, Layout
from sapwood.gui.canvas.parts import Box
from sapwood.gui.canvas.scene import Scene, crossing
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix
from sapwood.model.common.arrays import Ints, Mask

FULL_CARDS, SMALL_CARDS, BLOCKS = 0.68, 0.4, 0.09  # the least zoom for each level of detail
_THINNEST_EDGE = 1.8
_PLAIN_EDGE = "#76819a"
_MOST_BANDS = 8
_FINEST_BRANCH = 4  # pixels; a narrower branch is drawn as one stroke
LARGEST_FIT = 1.25


@dataclass(frozen=True)
class Viewport:
    """Screen position = layout position × zoom + offset."""

    width: float
    height: float
    zoom: float = 1
    left: float = 0
    top: float = 0
    least_zoom_y: float = 0  # keeps the levels of a very wide tree apart

    @property
    def zoom_y(self) -> float:
        return max(self.zoom, self.least_zoom_y)

    def to_layout(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.left) / self.zoom, (y - self.top) / self.zoom_y

    def to_screen(self, box: Box) -> Box:
        zoom = self.zoom
        return Box(
            box.x * zoom + self.left, box.y * self.zoom_y + self.top, box.width * zoom, box.height * zoom
        )


@dataclass(frozen=True)
class Marks:
    """Slots to draw attention to."""

    selected: int | None = None
    lit: Mask | None = None
    route: Mask | None = None  # the path of one row


def fitted(
    layout: Layout, width: float, height: float, margin: float, largest: float = LARGEST_FIT
) -> Viewport:
    across, down = max(1, width - 2 * margin) / layout.width, max(1, height - 2 * margin) / layout.height
    zoom = min(largest, across, down)
    least_zoom_y = min(down, SMALL_CARDS)
    top = (height - layout.height * max(zoom, least_zoom_y)) / 2
    return Viewport(
        width, height, zoom, (width - layout.width * zoom) / 2, min(top, max(margin, 30)), least_zoom_y
    )


def draw_tree(
    surface: Surface,
    scene: Scene,
    view: Viewport,
    theme: Theme,
    marks: Marks = Marks(),
    gliding: Layout | None = None,
) -> None:
    """`gliding` is where the cards are while they move to their places."""
    layout = gliding or scene.layout
    sizes = layout.sizes
    left, top = view.to_layout(0, 0)
    right, bottom = view.to_layout(view.width, view.height)
    shown = (layout.edge_span[1] >= left) & (layout.edge_span[0] <= right) & (layout.y <= bottom + sizes.gap)
    if view.zoom < BLOCKS:
        _draw_outline(surface, scene, view, theme, marks, shown)
        return
    slots = np.flatnonzero(shown & (layout.y >= top - sizes.split_height - FOLD_TAB))
    reach = layout.spans[slots] / 2 + 4
    cards = slots[(layout.x[slots] + reach >= left) & (layout.x[slots] - reach <= right)]
    if view.zoom < SMALL_CARDS:
        _draw_lines(surface, scene, view, theme, marks, slots[slots > 0], sizes.split_height * view.zoom)
        _draw_blocks(surface, scene, view, theme, marks, cards)
        return
    for slot in slots[slots > 0].tolist():
        faded = marks.route is not None and not marks.route[slot]
        _draw_edge(surface, scene, layout, view, theme, slot, faded)
    across = layout.x[cards] - scene.layout.x[cards] - left
    down = layout.y[cards] - scene.layout.y[cards] - top
    # Cards are placed from the view's corner, as Qt loses precision millions of pixels out.
    with surface.moved(0, 0, view.zoom):
        draw = draw_card if view.zoom >= FULL_CARDS else draw_small_card
        for slot, x, y in zip(cards.tolist(), across.tolist(), down.tolist(), strict=True):
            lit = any(mask is not None and mask[slot] for mask in (marks.lit, marks.route))
            draw(surface, scene, slot, x, y, theme, lit, slot == marks.selected)


@lru_cache(maxsize=256)
def _edge_colour(colour: str, ground: str, faded: bool) -> str:
    """Lightened on any ground, since a hue that is mixed with a dark one turns to mud."""
    if faded:
        return mix(colour, ground, 0.82)
    return mix(colour, "#ffffff", 0.18 if ground < "#808080" else 0.38)


def _draw_edge(
    surface: Surface, scene: Scene, layout: Layout, view: Viewport, theme: Theme, slot: int, faded: bool
) -> None:
    edge = scene.edge(slot, layout)
    if edge.bottom <= edge.top:  # its card has not yet glided out from under the parent
        return
    zoom = view.zoom
    start = edge.start * zoom + view.left
    end = edge.end * zoom + view.left
    top = edge.top * zoom + view.top
    bottom = edge.bottom * zoom + view.top
    middle = crossing(edge) * zoom + view.top
    width = max(_THINNEST_EDGE, edge.width * zoom)
    # Bending the two borders at different heights keeps a slanting ribbon as thick as an upright one.
    slant = max(-1.1, min(1.1, (end - start) / (bottom - top) / 1.5))
    shares = scene.class_shares[layout.nodes[slot]].tolist()
    bands = [(share, class_colour(position)) for position, share in enumerate(shares) if share]
    if width < 3 and bands:
        bands = [(1.0, max(bands)[1])]
    if not 0 < len(bands) <= _MOST_BANDS:
        bands = [(1.0, _PLAIN_EDGE)]
    near = -width / 2
    for share, colour in bands:
        far = near + share * width
        sides = [(start + side, end + side, middle - side * slant) for side in (near, far)]
        surface.ribbon(top, bottom, sides[0], sides[1], _edge_colour(colour, theme.ground, faded))
        near = far


def _draw_lines(
    surface: Surface, scene: Scene, view: Viewport, theme: Theme, marks: Marks, slots: Ints, drop: float
) -> None:
    layout = scene.layout
    y = layout.y[slots] * view.zoom_y + view.top
    x, parent_x = (values[slots] * view.zoom + view.left for values in (layout.x, layout.parent_x))
    ends = np.column_stack([parent_x, y - layout.sizes.level * view.zoom_y + drop, x, y])
    thickness = np.ceil(scene.arrivals[slots] * min(8, view.height / 60)).clip(1)
    for each in np.unique(thickness):
        surface.lines(ends[thickness == each].tolist(), mix(theme.muted, theme.ground, 0.45), float(each))
    if marks.route is not None:
        surface.lines(ends[marks.route[slots]].tolist(), theme.accent, 2)


def _draw_blocks(
    surface: Surface, scene: Scene, view: Viewport, theme: Theme, marks: Marks, slots: Ints
) -> None:
    layout = scene.layout
    widths = layout.widths[slots] * view.zoom
    xs = layout.x[slots] * view.zoom + view.left - widths / 2
    ys = layout.y[slots] * view.zoom_y + view.top
    boxes = np.column_stack([xs, ys, widths, layout.heights[slots] * view.zoom]).tolist()
    for slot, (x, y, width, height) in zip(slots.tolist(), boxes, strict=True):
        majority = scene.majority.item(slot)
        colour = mix(class_colour(majority) if majority >= 0 else theme.muted, theme.ground, 0.35)
        surface.box(
            x, y, width, height, theme.accent if marks.lit is not None and marks.lit[slot] else colour
        )
        if slot == marks.selected:
            surface.box(x - 2, y - 2, width + 4, height + 4, "", 2, theme.accent, 2)


def _draw_outline(
    surface: Surface, scene: Scene, view: Viewport, theme: Theme, marks: Marks, shown: Mask
) -> None:
    layout = scene.layout
    finest = _FINEST_BRANCH / view.zoom
    slots = np.flatnonzero(shown & (layout.parent_width >= finest))
    _draw_lines(surface, scene, view, theme, marks, slots[slots > 0], 0)
    tips = slots[(layout.branch_width[slots] < finest) | ~layout.shape.is_split[slots]]
    x = np.floor(layout.x[tips] * view.zoom + view.left) + 0.5
    top = layout.y[tips] * view.zoom_y + view.top
    ends = np.column_stack([x, top, x, layout.branch_bottom[tips] * view.zoom_y + view.top + 3])
    for majority in np.unique(scene.majority[tips]).tolist():
        colour = class_colour(majority) if majority >= 0 else theme.muted
        surface.lines(ends[scene.majority[tips] == majority].tolist(), colour)
    lit = np.flatnonzero(shown & marks.lit) if marks.lit is not None else np.zeros(0, int)
    for chosen, radius in (
        (lit, 1.5),
        (np.array([marks.selected] if marks.selected is not None else [], int), 4),
    ):
        x, y = layout.x[chosen] * view.zoom + view.left, layout.y[chosen] * view.zoom_y + view.top
        _, apart = np.unique(np.round(x / 3) + 1e9 * np.round(y / 3), return_index=True)
        surface.dots(x[apart], y[apart], radius, theme.accent)
