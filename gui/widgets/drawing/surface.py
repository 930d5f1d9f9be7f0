"""The few shapes that all pictures are made of."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Literal, Protocol

from sapwood.gui.widgets.drawing.text import Style
from sapwood.model.common.arrays import Floats

Align = Literal["start", "middle", "end"]
Curve = tuple[float, float, float]  # x at the top, x at the bottom, and the y where it crosses over
BASELINE = 0.36  # of the font size, below the middle of a line


class Surface(Protocol):
    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str,
        radius: float = 0,
        outline: str = "",
        thickness: float = 1,
    ) -> None: ...

    def text(self, x: float, y: float, text: str, style: Style, colour: str, align: Align = "start") -> None:
        """`y` is the middle of the line."""

    def lines(self, ends: Sequence[Sequence[float]], colour: str, thickness: float = 1) -> None:
        """Separate straight lines, each x1, y1, x2, y2."""

    def ribbon(self, top: float, bottom: float, left: Curve, right: Curve, fill: str) -> None: ...

    def dots(self, x: Floats, y: Floats, radius: float, fill: str) -> None: ...

    def moved(self, x: float, y: float, scale: float = 1) -> AbstractContextManager[None]: ...
