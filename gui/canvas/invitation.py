"""What an empty document says under its only card."""

from sapwood.gui.canvas.geometry import card_rect
from sapwood.gui.canvas.note import Note
from sapwood.gui.canvas.typist import Typist
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.view_options import ViewOptions

_CLEAR_OF_BUTTON = 13


class Invitation(Note):
    def __init__(self, view_options: ViewOptions, canvas: Canvas, typist: Typist) -> None:
        super().__init__(view_options, canvas)
        self.setObjectName("invitation")
        self._canvas = canvas
        self._typist = typist
        canvas.view_changed.connect(self._follow)
        typist.opened_or_closed.connect(self._follow)

    def _follow(self) -> None:
        tree = self._canvas.scene.tree
        if self._typist.is_open or len(tree) > 1 or tree.weight[0] or not self._canvas.scene.ensemble.typed:
            self.hide()
            return
        first = "the number of samples"
        if tree.statistics.has_counts:
            first = "the counts, such as 12, 8"
        elif tree.statistics.has_means:
            first = "the values, such as {1, 3, 5}"
        below = card_rect(self._canvas, 0).toRect().adjusted(0, 0, 0, _CLEAR_OF_BUTTON)
        self.tell(f"Type {first}, then press + to split. Or paste a table.", below)
