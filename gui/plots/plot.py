"""A kind of matplotlib plot, and what all of them share. No Qt, and matplotlib only once one is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.analyses.analysis import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Shown = TypeVar("Shown", bound=Result)
Table = Sequence[Sequence[object]]


def _always(result: Result) -> bool:
    return True


def _own_table(result: Result) -> Table:
    return result.table()


@dataclass(frozen=True)
class PlotKind(Generic[Shown]):
    """`draw` fills the axes but for the title, and passes every text of the user's through `literal`."""

    name: str
    result_types: tuple[type[Shown], ...]
    draw: Callable[[Shown, "Axes", Theme], None]
    title: Callable[[Shown], str]
    caption: Callable[[Shown], str]
    applies: Callable[[Shown], bool] = _always
    table: Callable[[Shown], Table] = _own_table  # the numbers behind it


@dataclass(frozen=True)
class Plot:
    """One result in one kind of plot."""

    kind: PlotKind[Any]
    result: Result

    @property
    def title(self) -> str:
        return self.kind.title(self.result)

    @property
    def caption(self) -> str:
        return self.kind.caption(self.result)

    def draw(self, ax: "Axes", theme: Theme) -> None:
        self.kind.draw(self.result, ax, theme)

    def table(self) -> Table:
        return self.kind.table(self.result)


def literal(text: str, most: int = 60) -> str:
    """Text for matplotlib, which takes $…$ for a formula and leaves _names out of a legend."""
    text = "".join(letter for letter in " ".join(text.split()) if letter.isprintable())
    if len(text) > most:
        text = f"{text[: most - 1]}…"
    if text.startswith("_"):
        text = f"\u200b{text}"
    return text.replace("$", r"\$")


def as_percent(ax: "Axes", across: bool = True, up: bool = True) -> None:
    from matplotlib.ticker import PercentFormatter

    if across:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    if up:
        ax.yaxis.set_major_formatter(PercentFormatter(1))


def lines_that_fit(ax: "Axes", most: int, points: float = 13) -> int:
    """How many names the axes have room for, one above the other."""
    return max(1, min(most, int(ax.bbox.height / ax.figure.dpi * 72 / points)))


def name_lines(ax: "Axes", names: Sequence[str], among: int) -> None:
    """Names from the top down, with a word if they are only the first of more."""
    letters = max(8, min(34, int(ax.bbox.width / ax.figure.dpi * 5.5)))  # the rest is the plot's
    ax.set_yticks(range(len(names)), [literal(name, letters) for name in names])
    ax.set_ylim(max(1, len(names)) - 0.5, -0.5)
    if len(names) < among:
        ax.set_ylabel(f"The leading {len(names)} of {among:,}")
