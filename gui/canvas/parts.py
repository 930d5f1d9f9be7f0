"""The pieces of a card and of the label above it. The painter draws them, and editing finds them."""

from typing import Literal, NamedTuple

from sapwood.gui.widgets.drawing.surface import Align
from sapwood.gui.widgets.drawing.text import SMALL, Style

Kind = Literal[
    "feature",
    "name",
    "count",
    "values",
    "samples",
    "mean",
    "variance",
    "impurity",
    "decrease",
    "bar",
    "branch",
    "threshold",
    "weight",
    "score",
    "rate",
    "output",
    "fold",
    "note",
]
LINE = 15  # from one line of text to the next


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def contains(self, x: float, y: float, slack: float = 0) -> bool:
        return -slack <= x - self.x <= self.width + slack and -slack <= y - self.y <= self.height + slack


class Part(NamedTuple):
    kind: Kind
    box: Box  # in layout coordinates
    text: str = ""  # as drawn: it may be shortened, and an edge's label may have several lines
    style: Style = SMALL
    align: Align = "start"
    index: int = 0  # type: ignore[assignment]  # a count's class, or a label's rank among its siblings
    quiet: bool = False
    backed: bool = False  # a label that lies across its edge has paper behind it
