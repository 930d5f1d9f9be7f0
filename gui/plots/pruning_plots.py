"""A tree's score at each size."""

from typing import TYPE_CHECKING

from sapwood.gui.plots.plot import PlotKind
from sapwood.gui.widgets.drawing.theme import Theme, class_colour
from sapwood.model.analyses.pruning import PruningPath
from sapwood.model.common.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def pruning_curves(path: PruningPath, theme: Theme) -> list[tuple[str, Floats, str]]:
    """Each with its name and its colour."""
    curves = [
        ("training", path.training, theme.muted),
        ("cross-validated", path.validated, class_colour(1)),
        ("held out", path.heldout, theme.accent),
    ]
    return [(name, scores, colour) for name, scores, colour in curves if scores is not None]


def _draw(path: PruningPath, ax: "Axes", theme: Theme) -> None:
    for name, scores, colour in pruning_curves(path, theme):
        ax.plot(path.leaves, scores, color=colour, label=name)
    if path.best is not None:
        ax.axvline(path.leaves[path.best], color=theme.muted, linewidth=0.8, linestyle=":", label="best")
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="Leaves", ylabel=path.measure)
    ax.grid(True, alpha=0.4)
    ax.legend(frameon=False)


KINDS: tuple[PlotKind[PruningPath], ...] = (
    PlotKind(
        "pruning",
        (PruningPath,),
        _draw,
        lambda _: "Cost-complexity pruning",
        lambda path: f"The {path.measure} at each size.",
    ),
)
