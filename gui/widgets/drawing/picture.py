"""A picture that can be exported, with the title and caption that let it stand alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import HEADING, SMALL, wrap
from sapwood.gui.widgets.drawing.theme import Theme

MARGIN = 24
_TITLE_LINE, _CAPTION_LINE, _GAP = 24, 17, 10

Draw = Callable[[Surface, float, float, Theme], None]


def _room(lines: Sequence[str], line_height: int) -> int:
    return len(lines) * line_height + _GAP if lines else 0


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    draw_body: Draw  # into a width and a height
    body_width: float
    body_height: float
    table: Callable[[], Sequence[Sequence[object]]] | None = None
    spell: "Callable[[Picture, bool], str] | None" = None  # as plain text, or with True as LaTeX
    own_pdf: "Callable[[Picture, Theme], bytes] | None" = None  # where a surface would get only pixels

    @cached_property
    def lines(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        # The slack keeps the lines inside the picture under a wider substitute font.
        width = self.body_width * 0.9
        title = wrap(self.title, HEADING, width) if self.title.strip() else ()
        return title, wrap(self.caption, SMALL, width) if self.caption.strip() else ()

    def worded(self, title: str | None, caption: str | None) -> "Picture":
        """With the user's own words. None keeps what there is, and "" removes it."""
        return replace(
            self,
            title=self.title if title is None else title,
            caption=self.caption if caption is None else caption,
        )

    @property
    def width(self) -> float:
        return self.body_width + 2 * MARGIN

    @property
    def height(self) -> float:
        title, caption = self.lines
        return self.body_height + 2 * MARGIN + _room(title, _TITLE_LINE) + _room(caption, _CAPTION_LINE)

    def draw(self, surface: Surface, theme: Theme) -> None:
        title, caption = self.lines
        surface.box(0, 0, self.width + 1, self.height + 1, theme.panel)
        top = MARGIN + _room(title, _TITLE_LINE)
        for row, line in enumerate(title):
            surface.text(MARGIN, MARGIN + (row + 0.5) * _TITLE_LINE, line, HEADING, theme.text)
        with surface.moved(MARGIN, top):
            self.draw_body(surface, self.body_width, self.body_height, theme)
        for row, line in enumerate(caption):
            y = top + self.body_height + _GAP + (row + 0.5) * _CAPTION_LINE
            surface.text(MARGIN, y, line, SMALL, theme.muted)
