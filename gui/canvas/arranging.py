"""Where the words of a card, and of the edge above it, stand."""

from sapwood.gui.canvas.layout import Layout
from sapwood.gui.canvas.looks import PAD
from sapwood.gui.canvas.parts import LINE, Box, Kind, Part
from sapwood.gui.canvas.texts import Card, Text
from sapwood.gui.widgets.drawing.surface import Align
from sapwood.gui.widgets.drawing.text import SMALL, SMALL_BOLD, STRONG, Style, elide, width_of, wrap

_LEAF_PAD = 4
_BETWEEN = 8
_OR_MISSING = ", or missing"
LONGEST_LABEL_LINE = 260


def _fitted(text: Text, style: Style, room: float) -> tuple[str, float]:
    """The first wording that fits, and its width."""
    for words in text.wordings:
        if len(words) < 400 and words.isprintable() and (width := width_of(words, style)) <= room:
            return words, width
    words = elide(text.wordings[-1], style, round(room))
    return words, width_of(words, style)


def _part(text: Text, x: float, y: float, room: float, style: Style = SMALL, align: Align = "start") -> Part:
    """`y` is the middle of the line, and `x` its start, middle or end."""
    words, width = _fitted(text, style, room)
    if align != "start":
        x -= width if align == "end" else width / 2
    quiet = not style.bold and text.kind in ("samples", "impurity", "variance", "weight", "note")
    return Part(text.kind, Box(x, y - LINE / 2, width, LINE), words, style, align, 0, quiet)


def _counts(card: Card, x: float, y: float, room: float, centred: bool) -> list[Part]:
    """Each count with its class where they fit, and otherwise in the legend's order."""
    for wording, lead, space in ((0, "", 10), (1, "counts", 9), (1, "", 6)):
        texts = [lead, *(count.wordings[wording] for count in card.counts)]
        widths = [width_of(text, SMALL) for text in texts]
        total = sum(widths) + space * (len(texts) - (1 if lead else 2))
        if total > room:
            continue
        x += (room - total) / 2 if centred else 0
        parts = []
        for index, (text, width) in enumerate(zip(texts, widths, strict=True), -1):
            if text:
                box = Box(x, y - LINE / 2, width, LINE)
                parts.append(Part("note" if index < 0 else "count", box, text, index=index, quiet=index < 0))
                x += width + space
        return parts
    return [_part(card.size, x + room / 2, y, room, align="middle")] if centred else []


def split_parts(card: Card, box: Box) -> list[Part]:
    left = box.x + PAD
    right = box.x + box.width - PAD
    inner = right - left
    size = _part(card.size, right, box.y + 14, inner * 0.7, align="end")
    title_room = inner - size.box.width - _BETWEEN
    y = box.y + (40 if card.shares else 34)
    beside = size
    if card.counts or len(card.figures) > 1:
        beside = _part(card.figures[-1], right, y, inner * 0.55, align="end") if card.figures else size
    elif width_of(card.title.wordings[0], STRONG) > title_room:  # a long name takes the whole line
        size = beside = _part(card.size, right, y, inner / 2, align="end")
        title_room = inner
    parts = [_part(card.title, left, box.y + 14, title_room, STRONG), size]
    if beside is not size:
        parts.append(beside)
    if card.shares:
        parts.append(Part("bar", Box(left, box.y + 24, inner, 6)))
    room = inner - beside.box.width - _BETWEEN if beside.box.contains(beside.box.x, y) else inner
    if card.counts:
        parts += _counts(card, left, y, room, centred=False)
    elif card.figures:
        parts.append(_part(card.figures[0], left, y, room))
    y = box.y + box.height - 14
    right_edge = right
    if card.weight:
        parts.append(_part(card.weight, right, y, inner / 2, align="end"))
        right_edge -= parts[-1].box.width + 4
    if card.score:
        words, _ = _fitted(card.score, SMALL_BOLD, right_edge - left - (6 if card.weight else 0))
        pill = Box(left - 4, y - 9, right_edge - left + (4 if card.weight else 8), 18)
        parts.append(Part("score", pill, words, SMALL_BOLD))
    if card.hides:
        tab = _part(card.hides, box.x + box.width / 2, box.y + box.height + 12, inner, align="middle")
        parts.append(tab._replace(box=Box(tab.box.x - 8, tab.box.y - 1.5, tab.box.width + 16, LINE + 3)))
    return parts


def _at_widest(text: Text) -> str:
    """Rates are all measured alike, so that neighbouring leaves break their lines alike."""
    words = text.wordings[-1]
    return f"88.8% {words.partition(' ')[2]}" if text.kind == "rate" else words


def leaf_parts(card: Card, box: Box) -> list[Part]:
    middle = box.x + box.width / 2
    room = box.width - 2 * _LEAF_PAD
    lines = [*card.figures, card.weight] if card.counts else [card.size, *card.figures, card.weight]
    texts = [text for text in lines if text]
    heading = card.name or card.title
    style = SMALL if heading.kind == "output" else SMALL_BOLD
    if card.name:
        texts.insert(0, card.title)
    elif heading.kind != "name" and len(texts) < 2 and width_of(_at_widest(heading), style) > room:
        first, _, rest = heading.wordings[-1].partition(" ")  # on two lines, so that no digit is cut
        figure, word = (first, rest) if heading.kind == "rate" else (rest, first)
        heading = Text(heading.kind, (figure,))
        texts.insert(0, Text("note", (word,)))
    height = LINE * (1 + len(texts)) + (LINE + 8 if card.counts else 0)
    step = LINE + max(0, min(3, (box.height - height - 8) / max(1, len(texts))))
    y = box.y + (box.height - height - (step - LINE) * len(texts) + LINE) / 2
    parts = [_part(heading, middle, y, room, style, "middle")]
    if card.counts:
        parts.append(Part("bar", Box(box.x + PAD, y + 9, box.width - 2 * PAD, 6)))
        y += LINE + 8
        parts += _counts(card, box.x + _LEAF_PAD, y, room, True)
    for text in texts:
        y += step
        parts.append(_part(text, middle, y, room, align="middle"))
    if parts[0].kind != "name":  # where a name would be typed
        parts.append(Part("name", Box(box.x + _LEAF_PAD, box.y - 2, room, LINE), "", SMALL_BOLD, "middle"))
    return parts


def label_part(layout: Layout, slot: int, kind: Kind, words: str, rank: int, edge_width: float) -> Part:
    """Beside its edge, or else across it. It keeps within its own bounds, so no two can meet."""
    x = layout.x.item(slot)
    bottom = layout.y.item(slot) - 3
    clear = edge_width / 2 + 6
    words = " ".join(words.split())
    on_left = x < layout.parent_x.item(slot)
    beside = abs(layout.label_bounds[0 if on_left else 1].item(slot) - x) - clear - 2
    for lines in ((words,), tuple(words.replace(_OR_MISSING, ",\nor missing").split("\n", 1))):
        width = max(width_of(line, SMALL) for line in lines)
        if width <= beside:
            height = LINE * len(lines)
            box = Box(x - clear - width if on_left else x + clear, bottom - height, width, height)
            return Part(kind, box, "\n".join(lines), SMALL, "end" if on_left else "start", rank)
    room = layout.spans.item(slot)
    lines = label_lines(words, room)
    most = int((layout.sizes.gap - 12) // LINE)
    if len(lines) > most and words.endswith(_OR_MISSING):  # the last thing that may be cut
        lines = (elide(words.removesuffix(" or missing"), SMALL, room), "or missing")
    elif len(lines) > most:
        lines = (*lines[: most - 1], elide(" ".join(lines[most - 1 :]), SMALL, room))
    width = max(width_of(line, SMALL) for line in lines) + 4
    box = Box(x - width / 2, bottom - 2 - LINE * len(lines), width, LINE * len(lines))
    return Part(kind, box, "\n".join(lines), SMALL, "middle", rank, backed=True)


def label_lines(words: str, room: float) -> tuple[str, ...]:
    if width_of(words, SMALL) <= room:
        return (words,)
    if words.endswith(_OR_MISSING):
        return (*wrap(words.removesuffix(" or missing"), SMALL, room), "or missing")
    return wrap(words, SMALL, room)


def width_needed(card: Card, is_split: bool) -> float:
    """For a card whose title is whole."""
    if is_split:
        size = width_of(card.size.wordings[0], SMALL)
        return width_of(card.title.wordings[0], STRONG) + size + 2 * PAD + _BETWEEN + 1
    titles = (_at_widest(text) for text in (card.title, card.name) if text)
    return max(width_of(title, SMALL_BOLD) for title in titles) + 2 * _LEAF_PAD + 6
