"""Drawing one card and the label above it. `x` and `y` are added to layout coordinates."""

from sapwood.gui.canvas.looks import PAD
from sapwood.gui.canvas.parts import LINE, Part
from sapwood.gui.canvas.scene import WIDEST_EDGE, Scene
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import Style, elide, width_of, wrap
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix

_LARGE, _LARGE_BOLD = Style(18), Style(19, True)
_DEEPEST_TINT = 0.3


def _frame(
    surface: Surface, scene: Scene, slot: int, x: float, y: float, theme: Theme, lit: bool, selected: bool
) -> None:
    box = scene.layout.box(slot)
    paper = theme.accent_soft if lit else theme.panel
    outline = mix(theme.line, theme.muted, 0.15)
    if not scene.layout.has_children[slot]:
        hues, strengths = scene.tints
        hue = class_colour(hues.item(slot))
        strength = round(strengths.item(slot) * _DEEPEST_TINT, 2)
        paper = mix(theme.panel, hue, strength)
        outline = mix(outline, hue, strength)
    if lit or selected:
        outline = theme.accent if selected else theme.bar
    surface.box(x + box.x, y + box.y, box.width, box.height, paper, 8, outline, 2 if selected or lit else 1)


def _shares(surface: Surface, x: float, y: float, room: float, shares: list[float], theme: Theme) -> None:
    if not any(shares):
        surface.box(x, y, room, 6, theme.line)
    for position, share in enumerate(shares):
        if share:
            width = share * room
            surface.box(x, y, width - 1 if 3 < width < room else width, 6, class_colour(position))
            x += width


def _score_colours(scene: Scene, slot: int, theme: Theme) -> tuple[str, str]:
    return (theme.warning, theme.warning_soft) if scene.memorises(slot) else (theme.accent, theme.accent_soft)


def _tag(surface: Surface, x: float, y: float, width: float, height: float, theme: Theme) -> None:
    """Outlined, so that the edge seems to pass under its label and not to break off."""
    surface.box(x, y, width, height, theme.panel, 5, mix(theme.line, theme.muted, 0.15), 1)


def _write(surface: Surface, part: Part, x: float, y: float, theme: Theme) -> None:
    box = part.box
    if part.backed:
        _tag(surface, x - 2, y, box.width + 4, box.height, theme)
    if part.align != "start":
        x += box.width if part.align == "end" else box.width / 2
    ink = mix(theme.muted, theme.text, 0.25) if part.quiet else theme.text
    for row, line in enumerate(part.text.split("\n")):
        surface.text(x, y + LINE * (row + 0.5), line, part.style, ink, part.align)


def draw_card(
    surface: Surface, scene: Scene, slot: int, x: float, y: float, theme: Theme, lit: bool, selected: bool
) -> None:
    _frame(surface, scene, slot, x, y, theme, lit, selected)
    for part in scene.parts(slot):
        box = part.box
        left = x + box.x
        top = y + box.y
        if part.kind == "bar":
            _shares(surface, left, top, box.width, scene.card(slot).shares, theme)
        elif part.kind == "score":
            ink, paper = _score_colours(scene, slot, theme)
            surface.box(left, top, box.width, box.height, paper, 5)
            surface.text(left + 4, top + box.height / 2, part.text, part.style, ink)
        elif part.kind == "fold":
            surface.box(left, top, box.width, box.height, theme.line, 9)
            _write(surface, part, left, top + 1.5, theme)
        elif part.text:
            _write(surface, part, left, top, theme)


def draw_small_card(
    surface: Surface, scene: Scene, slot: int, x: float, y: float, theme: Theme, lit: bool, selected: bool
) -> None:
    """Fewer words in larger letters, for a card seen from further away."""
    _frame(surface, scene, slot, x, y, theme, lit, selected)
    card = scene.card(slot)
    box = scene.layout.box(slot)
    middle = x + box.x + box.width / 2
    top = y + box.y
    room = box.width - 8
    title = (card.name or card.title).wordings[-1]
    if card.score:
        surface.text(middle, top + 17, elide(title, _LARGE_BOLD, room), _LARGE_BOLD, theme.text, "middle")
        if card.shares:
            _shares(surface, x + box.x + PAD, top + 33, box.width - 2 * PAD, card.shares, theme)
        words = elide(card.score.wordings[-1], _LARGE, room)
        surface.text(middle, top + 55, words, _LARGE, _score_colours(scene, slot, theme)[0], "middle")
    else:
        lines = wrap(title, _LARGE, room)
        if len(lines) < 2 or " " not in title:
            lines = (title, card.size.wordings[-1])
        for row, line in enumerate((lines[0], " ".join(lines[1:]))):
            level = top + box.height / 2 + 22 * row - 11
            surface.text(middle, level, elide(line, _LARGE, room), _LARGE, theme.text, "middle")
    if card.hides:
        words = elide(card.hides.wordings[-1], _LARGE, room)
        surface.text(middle, top + box.height + 12, words, _LARGE, theme.muted, "middle")
    if slot:
        words = elide(scene.label(slot), _LARGE, box.width)
        width = max(width_of(words, _LARGE) + 4, scene.arrivals.item(slot) * WIDEST_EDGE)
        _tag(surface, middle - width / 2, top - 24, width, 22, theme)
        surface.text(middle, top - 13, words, _LARGE, theme.text, "middle")
