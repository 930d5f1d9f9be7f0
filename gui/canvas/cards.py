"""Drawing one card, from its top left corner."""

from sapwood.gui.canvas.layout import CARD_WIDTH, LEAF_HEIGHT, SPLIT_HEIGHT
from sapwood.gui.canvas.scene import Card, Phrase, Scene
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import SMALL, SMALL_BOLD, STRONG, Style, elide, width_of, wrap
from sapwood.gui.widgets.drawing.theme import Theme, class_colour

_MEMORISES = Phrase("only memorises", "memorises")
_PAD = 12
_INNER = CARD_WIDTH - 2 * _PAD
_LARGE, _LARGE_BOLD = Style(19), Style(20, True)


def _frame(surface: Surface, x: float, y: float, card: Card, theme: Theme, lit: bool, selected: bool) -> None:
    height = SPLIT_HEIGHT if card.branches else LEAF_HEIGHT
    outline = theme.bar if lit else theme.line
    if selected:
        outline = theme.accent
    surface.box(
        x,
        y,
        CARD_WIDTH,
        height,
        theme.accent_soft if lit else theme.panel,
        9,
        outline,
        2.5 if selected or lit else 1,
    )


def _shares(surface: Surface, x: float, y: float, shares: list[float], theme: Theme) -> None:
    if not any(shares):
        surface.box(x, y, _INNER, 8, theme.line)
    for position, share in enumerate(shares):
        if share:
            width = share * _INNER
            surface.box(x, y, width - 1 if 3 < width < _INNER else width, 8, class_colour(position))
            x += width


def _title(card: Card, style: Style, width: float) -> str:
    if len(card.subject) < 99 and width_of(card.title, style) <= width and card.subject.isprintable():
        return card.title
    room = round(width - width_of(card.condition, style))
    return elide(card.subject, style, room) + card.condition if room > 60 else elide(card.title, style, width)


def _pair(
    surface: Surface, x: float, y: float, left: str, right: str, style: Style, colours: tuple[str, str]
) -> None:
    """Two texts on one line. The right one gives way."""
    surface.text(x, y, left, style, colours[0])
    if right and width_of(left, style) + width_of(right, SMALL) + 8 <= _INNER:
        surface.text(x + _INNER, y, right, SMALL, colours[1], "end")


def _score_colours(scene: Scene, slot: int, theme: Theme) -> tuple[str, str]:
    return (theme.warning, theme.warning_soft) if scene.memorises(slot) else (theme.accent, theme.accent_soft)


def _fold_tab(surface: Surface, x: float, y: float, words: str, style: Style, theme: Theme) -> None:
    words = elide(words, style, CARD_WIDTH - 16)
    width = width_of(words, style) + 16
    middle = x + CARD_WIDTH / 2
    surface.box(middle - width / 2, y + SPLIT_HEIGHT + 3, width, style.size + 8, theme.line, 10)
    surface.text(middle, y + SPLIT_HEIGHT + 7 + style.size / 2, words, style, theme.text, "middle")


def draw_card(
    surface: Surface, scene: Scene, slot: int, x: float, y: float, theme: Theme, lit: bool, selected: bool
) -> None:
    card = scene.card(slot)
    inside = x + _PAD
    _frame(surface, x, y, card, theme, lit, selected)
    _pair(
        surface,
        inside,
        y + 19,
        _title(card, STRONG, _INNER),
        card.impurity,
        STRONG,
        (theme.text, theme.muted),
    )
    if card.shares:
        _shares(surface, inside, y + 35, card.shares, theme)
    elif card.mean:
        surface.text(inside, y + 39, elide(card.mean, SMALL, _INNER), SMALL, theme.text)
    samples = f"{card.samples.full} ({card.counts})"
    room = round(_INNER - width_of(card.arrival, SMALL) - 8)
    if not card.counts or width_of(samples, SMALL) > room:
        samples = elide(card.samples.full, SMALL, room)
    _pair(surface, inside, y + 59, samples, card.arrival, SMALL, (theme.muted, theme.muted))
    if card.branches:
        ink, paper = _score_colours(scene, slot, theme)
        surface.box(inside - 5, y + 73, _INNER + 10, 23, paper, 6)
        share = _MEMORISES if scene.memorises(slot) else card.share
        fits = width_of(card.score, SMALL_BOLD) + width_of(share.full, SMALL) + 8 <= _INNER
        _pair(
            surface, inside, y + 84.5, card.score, share.full if fits else share.short, SMALL_BOLD, (ink, ink)
        )
    if card.hides.full:
        _fold_tab(surface, x, y, card.hides.full, SMALL, theme)


def draw_small_card(
    surface: Surface, scene: Scene, slot: int, x: float, y: float, theme: Theme, lit: bool, selected: bool
) -> None:
    """Fewer words in larger letters, for a card seen from further away."""
    card = scene.card(slot)
    inside = x + _PAD
    _frame(surface, x, y, card, theme, lit, selected)
    lines = wrap(card.title, _LARGE_BOLD, _INNER) if card.branches else ()
    if len(lines) > 1:
        fits = width_of(card.subject, _LARGE_BOLD) <= _INNER
        whole = card.condition and (len(lines) > 2 or fits or " " not in card.subject)
        lines = (card.subject, card.condition) if whole else (lines[0], " ".join(lines[1:]))
    for row, line in enumerate(lines if len(lines) > 1 else (card.title,)):
        surface.text(
            inside,
            y + (18 + 22 * row if len(lines) > 1 else 22),
            elide(line, _LARGE_BOLD, _INNER),
            _LARGE_BOLD,
            theme.text,
        )
    if card.shares:
        _shares(surface, inside, y + (58 if card.branches else 38), card.shares, theme)
    elif card.branches and len(lines) < 2:
        surface.text(inside, y + 53, elide(card.mean, _LARGE, _INNER), _LARGE, theme.muted)
    if card.branches:
        words = f"adds {card.share.short}" if card.share.short else card.score
        surface.text(
            inside, y + 84, elide(words, _LARGE, _INNER), _LARGE, _score_colours(scene, slot, theme)[0]
        )
    else:
        surface.text(inside, y + 61, elide(card.samples.short, _LARGE, _INNER), _LARGE, theme.muted)
    if card.hides.full:
        _fold_tab(surface, x, y, card.hides.short, _LARGE, theme)
