"""What an empty document says under its only card."""

from sapwood.gui.canvas.geometry import card_rect
from sapwood.gui.canvas.note import Note
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.view_options import ViewOptions

_CLEAR_OF_EDITING = 50  # room for the card's button and for the note of its text box


class Invitation(Note):
    def __init__(self, view_options: ViewOptions, canvas: Canvas) -> None:
        super().__init__(view_options, canvas)
        self.setObjectName("invitation")
        self._canvas = canvas
        canvas.view_changed.connect(self._follow)

    def _follow(self) -> None:
        tree = self._canvas.scene.tree
        if len(tree) > 1 or tree.weight[0] or not self._canvas.scene.ensemble.typed:
            self.hide()
            return
        first = "the number of samples"
        if tree.statistics.has_counts:
            first = "the counts, such as 12, 8"
        elif tree.statistics.has_means:
            first = "the values, such as {1, 3, 5}"
        below = card_rect(self._canvas, 0).toRect().adjusted(0, 0, 0, _CLEAR_OF_EDITING)
        self.tell(f"Type {first}, then press + to split. Or paste a table.", below)
