"""One problem laid out to fill one page: its trees, then a box for each blank."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from string import ascii_lowercase
from typing import NamedTuple

from sapwood.gui.inspector.working_layout import Typeset
from sapwood.gui.pages.practice.math_line import MathLayout
from sapwood.gui.pages.practice.solution import tree_pictures
from sapwood.gui.plots.pages import Pages
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import BODY, SMALL, STRONG, Style, wrap
from sapwood.gui.widgets.drawing.theme import LIGHT, mix
from sapwood.model.analyses.importance.attribution import attribute
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.teaching.practice.exercises import Blank, Exercise, Task, blanks_of, heading_of
from sapwood.model.teaching.working.steps import Math

_GAP, _PAD, _CAPTION_LINE = 6, 7, 14
_CAPTION = Style(11)
_RULE = mix(LIGHT.line, LIGHT.muted, 0.35)


class _Block(NamedTuple):
    height: float
    draw: Callable[[QtSurface], None]


class _Arrangement(NamedTuple):
    columns: int
    tree_height: float
    box_height: float = 0  # at least
    scale: float = 1


# From the roomiest down. The first that fits is used.
_TO_WRITE_ON = (
    *(_Arrangement(1, 330, height) for height in (130, 100, 80)),
    *(_Arrangement(2, 300, height) for height in (130, 100, 80, 68)),
    *(_Arrangement(4, 300, height) for height in (100, 84, 76)),
    *(_Arrangement(4, 250, height) for height in (72, 64, 58)),
)
_TO_READ = (_Arrangement(1, 300), *(_Arrangement(2, 290, scale=size / 100) for size in range(100, 55, -4)))


def _words(text: str, style: Style, width: float, before: float = 0) -> _Block:
    lines = wrap(text, style, width)

    def draw(surface: QtSurface) -> None:
        for number, line in enumerate(lines):
            surface.text(0, before + 19 * number + 9, line, style, LIGHT.text)

    return _Block(before + 19 * len(lines) + 4, draw)


class ProblemPage:
    def __init__(self, exercise: Exercise, solved: bool, typeset: Typeset) -> None:
        attribution = attribute(exercise.ensemble, default_method(exercise.ensemble))
        self._exercise = exercise
        self._solved = solved
        self._typeset = typeset
        self._pictures = tree_pictures(exercise, attribution, conceal=not solved)
        self._blanks = [blanks_of(attribution, task) for task in exercise.tasks]

    def write(self, pages: Pages) -> None:
        for arrangement in _TO_READ if self._solved else _TO_WRITE_ON:
            blocks = list(self._blocks(pages.width / arrangement.scale, arrangement))
            height = sum(block.height for block in blocks)
            if height * arrangement.scale < pages.room:
                break
        scale = min(arrangement.scale, (pages.room - 1) / height)  # small paper gets it smaller still
        for block in blocks:
            pages.place(block.height, block.draw, scale)

    def _blocks(self, width: float, arrangement: _Arrangement) -> Iterator[_Block]:
        yield self._trees(width, arrangement.tree_height)
        for position, (task, blanks) in enumerate(zip(self._exercise.tasks, self._blanks, strict=True)):
            heading = task.question or heading_of(self._exercise.ensemble, task)
            yield _words(f"({ascii_lowercase[position]}) {heading}", STRONG, width, before=6)
            yield from self._options(task, width)
            for start in range(0, len(blanks), arrangement.columns):
                yield self._boxes(blanks[start : start + arrangement.columns], width, arrangement)

    def _trees(self, width: float, most_height: float) -> _Block:
        across = sum(picture.body_width + 20 for picture in self._pictures)
        tallest = max(picture.body_height for picture in self._pictures)
        scale = min(1, width / across, most_height / tallest)
        top = 20 if len(self._pictures) > 1 else 0

        def draw(surface: QtSurface) -> None:
            x = (width - across * scale) / 2
            for picture in self._pictures:
                surface.text(x, 9, picture.title, STRONG, LIGHT.text)
                with surface.moved(x, top, scale):
                    picture.draw_body(surface, picture.body_width, picture.body_height, LIGHT)
                x += (picture.body_width + 20) * scale

        return _Block(top + tallest * scale + 8, draw)

    def _options(self, task: Task, width: float) -> Iterator[_Block]:
        for position, option in enumerate(task.options):
            is_ticked = self._solved and position == task.answer
            words = _words(f"{option}. {task.why}" if is_ticked else option, BODY, width - 22)
            yield _Block(words.height, partial(_draw_option, words, is_ticked))

    def _boxes(self, blanks: Sequence[Blank], width: float, arrangement: _Arrangement) -> _Block:
        pitch = (width + _GAP) / arrangement.columns
        room = pitch - _GAP - 2 * _PAD
        titles = [wrap(blank.title, SMALL if room > 200 else _CAPTION, room) for blank in blanks]
        lines = [MathLayout(self._pieces(blank), room, LIGHT.text, self._typeset) for blank in blanks]
        tops = [4 + _CAPTION_LINE * len(title) for title in titles]
        height = max(
            arrangement.box_height, *(top + line.height + 2 for top, line in zip(tops, lines, strict=True))
        )

        def draw(surface: QtSurface) -> None:
            for position, (title, line, top) in enumerate(zip(titles, lines, tops, strict=True)):
                x = position * pitch
                surface.box(x, 0, pitch - _GAP, height, "", 5, _RULE, 0.7)
                for number, words in enumerate(title):
                    style = SMALL if room > 200 else _CAPTION
                    surface.text(x + _PAD, 11 + _CAPTION_LINE * number, words, style, LIGHT.muted)
                with surface.moved(x + _PAD, top):
                    line.draw(surface)

        return _Block(height + _GAP, draw)

    def _pieces(self, blank: Blank) -> Sequence[Math]:
        if self._solved or blank.is_given:
            return blank.line.pieces
        return [blank.asked[0], blank.asked[-1]]


def _draw_option(words: _Block, is_ticked: bool, surface: QtSurface) -> None:
    surface.box(1, 3, 12, 12, LIGHT.accent if is_ticked else "", 6, LIGHT.muted)
    with surface.moved(22, 0):
        words.draw(surface)
