"""Results as matplotlib plots."""

from textwrap import wrap
from typing import TYPE_CHECKING

from sapwood.model.analyses.analysis import Result
from sapwood.model.common.errors import SapwoodError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIZE = (8, 5)  # inches, with room for names beside the axes


def plot(
    result: Result,
    kind: str | None = None,
    ax: "Axes | None" = None,
    *,
    column: str | None = None,
    output: int | str | None = None,
) -> "Axes":
    """Draw a result with matplotlib, in your own style. It needs no Qt and no display.

    Parameters
    ----------
    result
        What a method of `Model` returned, such as `model.score()`.
    kind : str, optional
        Which of the result's plots, such as "roc" or "lift". docs/api.md lists them.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new pyplot figure, which a notebook shows and a script can
        show with `matplotlib.pyplot.show()` or save with `ax.figure.savefig`.
    column : str, optional
        For SHAP values and effects, the input column to plot.
    output : int or str, optional
        For those, the class or target, by position or by name. By default the event class, or the first.

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    SapwoodError
        If the result has no such plot. The message lists those that it has.
    """
    from matplotlib.colors import to_rgba
    from matplotlib.text import Text

    from sapwood.gui.plots.catalogue import plot_of
    from sapwood.gui.plots.figures import font_families
    from sapwood.gui.plots.plot import literal
    from sapwood.gui.widgets.drawing.theme import DARK, LIGHT

    if not isinstance(result, Result):
        raise SapwoodError(
            f"There is no plot of this {type(result).__name__}. Give a result, such as model.importance()."
        )
    if column is not None or output is not None:
        result = result.focused(column, output)
    chosen = plot_of(result, kind)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=_SIZE, layout="constrained").add_subplot()
    *colour, opacity = to_rgba(ax.get_facecolor())
    is_dark = opacity > 0 and sum(colour) < 1.2
    chosen.draw(ax, DARK if is_dark else LIGHT)
    letters = max(20, int(ax.bbox.width / ax.figure.dpi * 9))
    ax.set_title("\n".join(literal(line, letters) for line in wrap(chosen.title, letters, max_lines=3)))
    for text in ax.findobj(Text):  # after the user's own font, for the letters that it lacks
        text.set_fontfamily([*text.get_fontfamily(), *font_families()])
    return ax
