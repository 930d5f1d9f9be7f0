"""Drawing a tree, for screen and file alike: only what is in view, in as much detail as can be seen."""

from dataclasses import dataclass

import numpy as np

from sapwood.gui.canvas.cards import draw_card, draw_small_card
from sapwood.gui.canvas.layout import CARD_WIDTH, FOLD_TAB, LEVEL, PITCH, SPLIT_HEIGHT, Layout
from sapwood.gui.canvas.scene import Scene
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import SMALL, Style, elide
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix
from sapwood.model.common.arrays import Ints, Mask

FULL_CARDS, SMALL_CARDS, BLOCKS = 0.68, 0.3, 0.05  # the least zoom for each level of detail
WIDEST_EDGE = 46
_THINNEST_EDGE = 1.5
_MOST_BANDS = 8
_FINEST_BRANCH = 4  # pixels; a narrower branch is drawn as one stroke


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


@dataclass(frozen=True)
class Marks:
    """Slots to draw attention to."""

    selected: int | None = None
    lit: Mask | None = None
    route: Mask | None = None  # the path of one row


def fitted(layout: Layout, width: float, height: float, margin: float, largest: float = 1) -> Viewport:
    across, down = max(1, width - 2 * margin) / layout.width, max(1, height - 2 * margin) / layout.height
    zoom = min(largest, across, down)
    least_zoom_y = min(down, SMALL_CARDS)
    top = (height - layout.height * max(zoom, least_zoom_y)) / 2
    return Viewport(
        width, height, zoom, (width - layout.width * zoom) / 2, min(top, 2.5 * margin), least_zoom_y
    )


def draw_tree(surface: Surface, scene: Scene, view: Viewport, theme: Theme, marks: Marks = Marks()) -> None:
    layout = scene.layout
    left, right = -view.left / view.zoom, (view.width - view.left) / view.zoom
    top, bottom = -view.top / view.zoom_y, (view.height - view.top) / view.zoom_y
    shown = (layout.edge_span[1] >= left) & (layout.edge_span[0] <= right) & (layout.y <= bottom + LEVEL)
    if view.zoom < BLOCKS:
        _draw_outline(surface, scene, view, theme, marks, shown)
        return
    slots = np.flatnonzero(shown & (layout.y >= top - SPLIT_HEIGHT - FOLD_TAB))
    cards = slots[(layout.x[slots] >= left - PITCH) & (layout.x[slots] <= right + PITCH)]
    if view.zoom < SMALL_CARDS:
        _draw_lines(surface, scene, view, theme, marks, slots[slots > 0], SPLIT_HEIGHT * view.zoom)
        _draw_blocks(surface, scene, view, theme, marks, cards)
        return
    for slot in slots[slots > 0].tolist():
        _draw_edge(surface, scene, view, theme, slot, faded=marks.route is not None and not marks.route[slot])
    # Cards are placed from the view's corner, as Qt loses precision millions of pixels out.
    with surface.moved(0, 0, view.zoom):
        draw = draw_card if view.zoom >= FULL_CARDS else draw_small_card
        for slot in cards.tolist():
            x, y = layout.x.item(slot) - left, layout.y.item(slot) - top
            if slot:
                _label_edge(surface, scene, theme, slot, x, y, view.zoom)
            lit = any(mask is not None and mask[slot] for mask in (marks.lit, marks.route))
            draw(surface, scene, slot, x - CARD_WIDTH / 2, y, theme, lit, slot == marks.selected)


def _draw_edge(surface: Surface, scene: Scene, view: Viewport, theme: Theme, slot: int, faded: bool) -> None:
    layout = scene.layout
    zoom = view.zoom
    parent = layout.shape.parent.item(slot)
    arrival = scene.arrivals.item(slot)
    scale = WIDEST_EDGE * zoom
    offset = scene.arrivals_before.item(slot) + (arrival - scene.arrivals.item(parent)) / 2
    start = layout.x.item(parent) * zoom + view.left + offset * scale
    end = layout.x.item(slot) * zoom + view.left
    bottom = layout.y.item(slot) * zoom + view.top
    top = bottom - (LEVEL - SPLIT_HEIGHT) * zoom
    width = max(_THINNEST_EDGE, arrival * scale)
    middle = (top + bottom) / 2 - 4 * zoom
    # Bending the two borders at different heights keeps a slanting ribbon as thick as an upright one.
    slant = max(-1.1, min(1.1, (end - start) / (bottom - top) / 1.5))
    shares = scene.class_shares[layout.nodes[slot]].tolist()
    bands = [(share, class_colour(position)) for position, share in enumerate(shares) if share]
    if width < 3 and bands:
        bands = [(1.0, max(bands)[1])]
    if not 0 < len(bands) <= _MOST_BANDS:
        bands = [(1.0, theme.muted)]
    near = -width / 2
    for share, colour in bands:
        far = near + share * width
        sides = [(start + side, end + side, middle - side * slant) for side in (near, far)]
        surface.ribbon(top, bottom, sides[0], sides[1], mix(colour, theme.ground, 0.88 if faded else 0.45))
        near = far


def _label_edge(
    surface: Surface, scene: Scene, theme: Theme, slot: int, x: float, y: float, zoom: float
) -> None:
    parent = scene.layout.shape.parent.item(slot)
    style = SMALL if zoom >= FULL_CARDS else Style(20)
    gap = scene.arrivals.item(slot) * WIDEST_EDGE / 2 + 8
    label = elide(scene.card(parent).branches[scene.sibling_ranks[slot]], style, round(PITCH / 2 - gap - 4))
    if scene.layout.x[slot] < scene.layout.x[parent]:
        surface.text(x - gap, y - style.size, label, style, theme.muted, "end")
    else:
        surface.text(x + gap, y - style.size, label, style, theme.muted)


def _draw_lines(
    surface: Surface, scene: Scene, view: Viewport, theme: Theme, marks: Marks, slots: Ints, drop: float
) -> None:
    layout = scene.layout
    y = layout.y[slots] * view.zoom_y + view.top
    x, parent_x = (values[slots] * view.zoom + view.left for values in (layout.x, layout.parent_x))
    ends = np.column_stack([parent_x, y - LEVEL * view.zoom_y + drop, x, y])
    thickness = np.ceil(scene.arrivals[slots] * min(8, view.height / 60)).clip(1)
    for each in np.unique(thickness):
        surface.lines(ends[thickness == each].tolist(), mix(theme.muted, theme.ground, 0.45), float(each))
    if marks.route is not None:
        surface.lines(ends[marks.route[slots]].tolist(), theme.accent, 2)


def _draw_blocks(
    surface: Surface, scene: Scene, view: Viewport, theme: Theme, marks: Marks, slots: Ints
) -> None:
    layout = scene.layout
    width = CARD_WIDTH * view.zoom
    xs, ys = layout.x[slots] * view.zoom + view.left - width / 2, layout.y[slots] * view.zoom_y + view.top
    heights = layout.heights[slots] * view.zoom
    for slot, x, y, height in zip(slots.tolist(), xs.tolist(), ys.tolist(), heights.tolist(), strict=True):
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
