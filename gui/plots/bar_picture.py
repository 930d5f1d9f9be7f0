"""The importance chart as a picture."""

from sapwood.gui.plots.bar_layout import TEXT_LINE, BarLayout
from sapwood.gui.plots.bars import Bars
from sapwood.gui.widgets.drawing.axis import AXIS_HEIGHT, AXIS_TITLE_HEIGHT, draw_axis_title
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import BODY, width_of, wrap
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.common.numerals import counted, percent


def importance_picture(bars: Bars, subject: str, most_bars: int = 25, heading: str = "") -> Picture:
    importance = bars.importance
    order = bars.used[:most_bars]
    rest = bars.used[most_bars:]
    names = [importance.titles[bar] for bar in order]
    label_width = min(380, max((width_of(name, BODY) for name in names), default=0) / 0.9 + 2)
    lines = max((len(wrap(name, BODY, label_width * 0.9)) for name in names), default=1)
    row_height = max(44 if len(order) < 6 else 28, lines * TEXT_LINE + 8)

    def draw(surface: Surface, width: float, height: float, theme: Theme) -> None:
        bottom = height - AXIS_HEIGHT - AXIS_TITLE_HEIGHT
        layout = BarLayout(bars, order, width, bottom, row_height, label_width, wraps=True)
        layout.axis.draw_across(surface, 0, bottom, theme)
        layout.draw(surface, theme)
        draw_axis_title(surface, layout.axis, bottom + AXIS_HEIGHT, measure, theme)

    measure = "Share of the total importance" if bars.in_shares else importance.label
    caption = [f"{importance.label}."] if heading else []
    if bars.in_shares:
        caption.append("Raw values are in grey.")
    elif not importance.signed:
        caption.append("Shares of the total are in grey.")
    if bars.is_striped:
        caption.append("Each segment is one split; the smallest are drawn as one.")
    caption += [bars.whisker_note, *importance.notes]
    if len(rest):
        share = "" if importance.signed else f", with {percent(importance.share_values[rest].sum())} together"
        caption.append(f"Not shown: {counted(len(rest), 'more feature')}{share}.")
    if bars.unused_note:
        caption.append(f"{bars.unused_note}.")
    title = ": ".join(filter(None, (heading or importance.label, subject)))
    height = max(1, len(order)) * row_height + AXIS_HEIGHT + AXIS_TITLE_HEIGHT
    return Picture(title, " ".join(filter(None, caption)), draw, label_width + 640, height, importance.table)
