"""What a drag on the canvas does: it moves samples, a branch, or the view."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel

from sapwood.gui.canvas.geometry import card_rect, edge_at, on_screen, part_at
from sapwood.gui.canvas.note import Note
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.document import Document
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import amount
from sapwood.model.tree.edits import figures, structure
from sapwood.model.tree.edits.core import Place


class Drag:
    """This plain one pans."""

    hover_cursor = Qt.CursorShape.ArrowCursor
    cursor = Qt.CursorShape.ClosedHandCursor

    def __init__(self, canvas: Canvas, start: QPointF) -> None:
        self._canvas = canvas
        self._start = start

    def begin(self) -> None:
        """Called once the pointer has moved too far for a click."""

    def move(self, point: QPointF) -> None:
        step = point - self._start
        self._start = point
        self._canvas.pan_by(step.x(), step.y())

    def end(self, is_kept: bool) -> None:
        """Escape ends a drag without keeping it."""


class _EditingDrag(Drag):
    def __init__(self, canvas: Canvas, start: QPointF, document: Document, note: Note, place: Place) -> None:
        super().__init__(canvas, start)
        self._document = document
        self._note = note
        self._place = place
        self._before = document.ensemble
        self._tree = document.ensemble.trees[place.tree]


class SampleDrag(_EditingDrag):
    """Each pixel along `pull` brings the leaf so many samples from its neighbour."""

    hover_cursor = cursor = Qt.CursorShape.SizeVerCursor
    _class_index = 0
    _pull = QPointF()

    def along_bar(self, left: float, width: float) -> "SampleDrag":
        """The class under the pointer grows towards the middle of the bar."""
        counts = self._tree.counts[self._place.node]
        reached = (self._start.x() - left) / width * counts.sum()
        self._class_index = min(int(counts.cumsum().searchsorted(reached, "right")), len(counts) - 1)
        direction = -1 if self._class_index == len(counts) - 1 else 1
        self._pull = QPointF(direction * self._total() / width, 0)
        self.hover_cursor = self.cursor = Qt.CursorShape.SizeHorCursor
        return self

    def along_edge(self) -> "SampleDrag":
        """Towards the leaf, its largest class flows in."""
        parent = int(self._tree.shape.parent[self._place.node])
        if self._tree.statistics.has_counts:
            fuller = self._place.node if self._tree.weight[self._place.node] else parent
            self._class_index = int(self._tree.counts[fuller].argmax())
        above = card_rect(self._canvas, parent)
        below = card_rect(self._canvas, self._place.node)
        edge = QPointF(below.center().x() - above.center().x(), below.top() - above.bottom())
        self._pull = edge * (self._total() / max(1, QPointF.dotProduct(edge, edge)))
        return self

    def _total(self) -> float:
        return figures.movable(self._before, self._place, self._class_index)[1]

    def begin(self) -> None:
        self._shown = self._before
        self._holds = figures.movable(self._before, self._place, self._class_index)[0]
        self._gets = self._holds
        self._document.begin_drag()

    def move(self, point: QPointF) -> None:
        total = self._total()
        moved = QPointF.dotProduct(point - self._start, self._pull)
        moved = round(moved) if total.is_integer() and total > 1 else round(moved, 2)
        gets = max(0, min(total, self._holds + moved))
        words = f"{amount(gets)} of {amount(total)} here"
        if self._tree.statistics.has_counts:
            words = f"{self._before.classes[self._class_index]}: {words}"
        is_problem = False
        if gets != self._gets:
            try:
                self._shown = figures.move_samples(self._before, self._place, gets, self._class_index)
            except SapwoodError as error:
                words = str(error)
                is_problem = True
            else:
                self._gets = gets
                self._document.preview(self._shown)
        self._note.tell(words, card_rect(self._canvas, self._place.node).toRect(), is_problem)

    def end(self, is_kept: bool) -> None:
        self._note.hide()
        if is_kept and self._gets != self._holds and self._document.ensemble is self._shown:
            self._document.edit("Move samples", self._shown)
        self._document.end_preview()
        self._document.end_drag()


class BranchDrag(_EditingDrag):
    """A picture of the card follows the pointer, and the branch takes its new place on release."""

    hover_cursor = Qt.CursorShape.OpenHandCursor

    def begin(self) -> None:
        self._card = card_rect(self._canvas, self._place.node).toRect()
        self._siblings = self._tree.shape.children(int(self._tree.shape.parent[self._place.node]))
        self._rank = self._siblings.index(self._place.node)
        self._picture = QLabel(self._canvas)
        self._picture.setPixmap(self._canvas.grab(self._card))
        self._picture.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._picture.setGeometry(self._card)
        self._picture.show()

    def move(self, point: QPointF) -> None:
        self._picture.move(self._card.topLeft() + (point - self._start).toPoint())
        picture = self._picture.geometry()
        self._rank = 0
        for other in self._siblings:
            # A card gives way as soon as the picture covers its middle.
            leading = picture.right() if other > self._place.node else picture.left()
            if other != self._place.node and self._canvas.position_of(other).x() < leading:
                self._rank += 1
        self._note.tell(f"Branch {self._rank + 1} of {len(self._siblings)}", picture)

    def end(self, is_kept: bool) -> None:
        self._picture.hide()
        self._picture.deleteLater()
        self._note.hide()
        has_moved = self._rank != self._siblings.index(self._place.node)
        if is_kept and has_moved and self._document.ensemble is self._before:
            self._document.edit("Move branch", structure.move_branch(self._before, self._place, self._rank))


def drag_from(canvas: Canvas, point: QPointF, document: Document, note: Note) -> Drag:
    """The drag that would start at this point."""
    ensemble = document.ensemble
    scene = canvas.scene
    if scene.tree is not ensemble.trees[scene.tree_index]:
        return Drag(canvas, point)
    slot = canvas.slot_at(point)
    node = edge_at(canvas, point) if slot is None else scene.layout.nodes.item(slot)
    if node is None:
        return Drag(canvas, point)
    place = Place(scene.tree_index, node)
    if not figures.why_not_move_samples(ensemble, place):
        drag = SampleDrag(canvas, point, document, note, place)
        if slot is None:
            return drag.along_edge()
        found = part_at(canvas, point)
        if found and found[1].kind == "bar" and scene.tree.statistics.has_counts:
            bar = on_screen(canvas, found[1].box)
            return drag.along_bar(bar.left(), bar.width())
    if slot is not None and not structure.why_not_move_branch(ensemble, place):
        return BranchDrag(canvas, point, document, note, place)
    return Drag(canvas, point)
