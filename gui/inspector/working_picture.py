"""A working as a picture, and as text or LaTeX."""

from dataclasses import replace
from functools import cache

from sapwood.gui.inspector.formulas import typeset
from sapwood.gui.inspector.working_layout import StepLayout, lay_out_steps
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.theme import LIGHT, Theme
from sapwood.model.teaching.working.steps import Working

_WIDTH = 640


def working_picture(working: Working) -> Picture:
    @cache
    def layouts(theme: Theme) -> list[StepLayout]:
        return lay_out_steps(working.steps, _WIDTH, theme, typeset)

    def draw(surface: Surface, width: float, height: float, theme: Theme) -> None:
        top = 0.0
        for layout in layouts(theme):
            with surface.moved(0, top):
                layout.draw(surface)
            top += layout.height

    def spell(picture: Picture, as_latex: bool) -> str:
        titled = replace(working, title=picture.title, subtitle=picture.caption)
        return titled.as_latex() if as_latex else titled.as_text().lstrip("\n")

    height = sum(layout.height for layout in layouts(LIGHT))
    return Picture(working.title, working.subtitle, draw, _WIDTH, height, spell=spell)
