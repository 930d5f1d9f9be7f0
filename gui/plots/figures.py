"""A plot as a whole figure in a theme's colours, for the window and for files. No Qt, and no pyplot."""

import io
import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from sapwood.gui.plots.plot import Plot, literal
from sapwood.gui.widgets.drawing.theme import Theme

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DPI = 96  # sizes here are in the window's pixels
_POINTS = 72 / _DPI
_MARGIN, _TITLE_LINE, _CAPTION_LINE, _GAP = 24, 24, 17, 10
_FAMILIES = (
    *("Inter", "DejaVu Sans", "Noto Sans CJK JP", "Noto Sans CJK SC", "Microsoft YaHei", "Yu Gothic"),
    *("Malgun Gothic", "Hiragino Sans", "Arial Unicode MS"),
)
_drawing = threading.Lock()  # matplotlib is not safe on two threads at once


@cache
def font_families() -> list[str]:
    from matplotlib.font_manager import fontManager

    return [family for family in _FAMILIES if family in fontManager.get_font_names()]


def _dress(ax: "Axes", theme: Theme) -> None:
    from matplotlib.text import Text

    ax.set_facecolor(theme.panel)
    for spine in ax.spines.values():
        spine.set_visible(False)
    ax.set_axisbelow(True)
    ax.tick_params(
        length=0, labelcolor=theme.muted, labelsize=12 * _POINTS, grid_color=theme.line, grid_alpha=1
    )
    legend = ax.get_legend()
    for text in (ax.xaxis.label, ax.yaxis.label, *(legend.get_texts() if legend else ())):
        text.set(color=theme.text, fontsize=12 * _POINTS)
    for offset in (ax.xaxis.get_offset_text(), ax.yaxis.get_offset_text()):
        offset.set_color(theme.muted)
    for each in ax.findobj(Text):
        each.set_fontfamily(font_families())


def figure_bytes(
    plot: Plot,
    theme: Theme,
    size: tuple[float, float],
    suffix: str,
    scale: float = 1,
    words: tuple[Sequence[str], Sequence[str]] | None = None,
) -> bytes:
    """PNG, SVG or PDF. With `words`, the lines of a title and of a caption, it has margins too."""
    with _drawing:
        from matplotlib.figure import Figure

        width, height = size
        figure = Figure((width / _DPI, height / _DPI), _DPI, facecolor=theme.panel)
        room = (0.0, 0.0, 1.0, 1.0)
        if words:
            title, caption = words
            top = _MARGIN + len(title) * _TITLE_LINE + (_GAP if title else 0)
            bottom = _MARGIN + len(caption) * _CAPTION_LINE + (_GAP if caption else 0)
            room = (_MARGIN / width, bottom / height, 1 - 2 * _MARGIN / width, 1 - (top + bottom) / height)
            lines = [
                (height - _MARGIN - (k + 0.5) * _TITLE_LINE, line, 17, theme.text)
                for k, line in enumerate(title)
            ]
            lines += [
                (bottom - _GAP - (k + 0.5) * _CAPTION_LINE, line, 12, theme.muted)
                for k, line in enumerate(caption)
            ]
            for y, line, pixels, colour in lines:
                text = figure.text(_MARGIN / width, y / height, literal(line, len(line)), va="center")
                text.set_fontweight("bold" if colour == theme.text else "normal")
                text.set(color=colour, fontsize=pixels * _POINTS, fontfamily=font_families())
        figure.set_layout_engine("constrained", rect=room)
        plot.draw(figure.add_subplot(), theme)
        for ax in figure.axes:
            _dress(ax, theme)
        written = io.BytesIO()
        figure.savefig(written, format=suffix, dpi=_DPI * scale, facecolor=theme.panel)
        return written.getvalue()
