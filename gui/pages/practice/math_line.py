"""A line of typeset mathematics that wraps, on screen or on paper."""

from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sapwood.gui.inspector.formulas import Formula
from sapwood.gui.inspector.typesetting import Typesetting
from sapwood.gui.inspector.working_layout import Typeset
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import BODY, width_of
from sapwood.model.teaching.working.steps import Math

_ROW, _TALL_ROW, _HANGING = 24, 40, 16
_BASELINE = 4.5  # below the middle of a row


def _height_of(piece: Math, formula: Formula | None) -> float:
    """Of a row that has the piece's fraction bars at its middle."""
    usual = _TALL_ROW if "\\frac" in piece.latex else _ROW
    if formula is None:
        return usual
    return max(usual, -2 * (formula.box.top() + _BASELINE), 2 * (formula.box.bottom() + _BASELINE))


class MathLayout:
    def __init__(self, pieces: Sequence[Math], room: float, ink: str, typeset: Typeset) -> None:
        self._ink = ink
        formulas = [typeset(piece.latex, ink) for piece in pieces]
        pitch = max(map(_height_of, pieces, formulas))
        self._placed: list[tuple[float, float, float, str, Formula | None]] = []
        self.width = 0.0
        self.height: float = pitch
        x = 0.0
        for piece, formula in zip(pieces, formulas, strict=True):
            natural = formula.box.width() if formula else width_of(piece.text, BODY) + 4
            if x and x + natural > room:
                x = _HANGING
                self.height += pitch
            scale = min(1, max(0.2, (room - x) / max(1, natural)))
            self._placed.append((x, self.height - pitch / 2, scale, piece.text, formula))
            x += natural * scale
            self.width = max(self.width, x)

    def draw(self, surface: QtSurface) -> None:
        for x, middle, scale, text, formula in self._placed:
            if formula:
                formula.draw(surface.painter, x, middle + _BASELINE, scale)
            else:
                surface.text(x, middle, text, BODY, self._ink)


class MathLine(QWidget):
    def __init__(self, pieces: Sequence[Math], typesetting: Typesetting, view_options: ViewOptions) -> None:
        super().__init__()
        self._view_options = view_options
        self._typesetting = typesetting
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        typesetting.caught_up.connect(self._rearrange)
        self.show_pieces(pieces)

    def show_pieces(self, pieces: Sequence[Math]) -> None:
        self._pieces = pieces
        self.setAccessibleDescription(" ".join(piece.text for piece in pieces))
        self._rearrange()

    def _rearrange(self) -> None:
        self.updateGeometry()
        self.update()

    def _layout(self, room: float) -> MathLayout:
        ink = self._view_options.theme.text
        return MathLayout(self._pieces, room, ink, self._typesetting.formula)

    def sizeHint(self) -> QSize:
        layout = self._layout(10_000)
        return QSize(round(layout.width) + 2, round(layout.height))

    def minimumSizeHint(self) -> QSize:
        return QSize(30, _ROW)

    def heightForWidth(self, width: int) -> int:
        return round(self._layout(width).height)

    def paintEvent(self, event: QPaintEvent) -> None:
        layout = self._layout(self.width())
        self._typesetting.start()
        with QPainter(self) as painter:
            painter.translate(0, (self.height() - layout.height) / 2)
            layout.draw(QtSurface(painter))
