"""The round buttons on a card: split a leaf, or add a branch to a split, fold it or prune it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from sapwood.gui.canvas.branching import Branching
from sapwood.gui.canvas.geometry import card_rect
from sapwood.gui.canvas.painting import SMALL_CARDS
from sapwood.gui.canvas.typist import Typist
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.model.common.errors import SapwoodError
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import why_not_add_branch

_SIZE = 22
Strokes = tuple[tuple[float, float, float, float], ...]
_PLUS: Strokes = ((6.5, 11, 15.5, 11), (11, 6.5, 11, 15.5))
_CROSS: Strokes = ((7.5, 7.5, 14.5, 14.5), (7.5, 14.5, 14.5, 7.5))
_CHEVRON: Strokes = ((7, 13, 11.3, 8.7), (10.7, 8.7, 15, 13))


class _Handle(QAbstractButton):
    def __init__(self, name: str, strokes: Strokes, view_options: ViewOptions, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._strokes = strokes
        self._view_options = view_options
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFixedSize(_SIZE, _SIZE)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._view_options.theme
        is_filled = self._strokes is _PLUS or self.underMouse()
        fill, ink = (theme.accent, theme.panel) if is_filled else (theme.panel, theme.accent)
        with QPainter(self) as painter:
            surface = QtSurface(painter)
            surface.box(1.5, 1.5, _SIZE - 3, _SIZE - 3, fill, (_SIZE - 3) / 2, theme.accent)
            surface.lines(self._strokes, ink, 1.8)


class Handles(QObject):
    """One set of buttons, which stands on whichever node it is given."""

    def __init__(self, workspace: Workspace, canvas: Canvas, branching: Branching, typist: Typist) -> None:
        super().__init__(canvas)
        self._workspace = workspace
        self._canvas = canvas
        self._branching = branching
        self._typist = typist
        self.node: int | None = None
        self._split = self._handle("Split this leaf", _PLUS, branching.split)
        self._add = self._handle("Add a branch", _PLUS, branching.add_branch)
        self._prune = self._handle("Prune this split", _CROSS, branching.prune)
        self._fold = self._handle("Fold this split", _CHEVRON, lambda place: canvas.toggle_fold(place.node))

    def _handle(self, name: str, strokes: Strokes, act: Callable[[Place], None]) -> _Handle:
        handle = _Handle(name, strokes, self._workspace.view_options, self._canvas)
        handle.clicked.connect(partial(self._run, act))
        return handle

    def _run(self, act: Callable[[Place], None], _checked: bool = False) -> None:
        selection = self._workspace.selection
        if self.node is None:
            return
        node_id = selection.tree.id.item(self.node)
        if not self._typist.finish() or (node := selection.tree.find(node_id)) is None:
            return
        self._canvas.setFocus()
        selection.select_node(node)
        try:
            act(Place(selection.tree_index, node))
        except SapwoodError as error:
            self._workspace.messages.refuse(error)

    def stand_on(self, node: int | None) -> None:
        self.node = node
        offered = self._offered(node) if node is not None else {}
        for handle in (self._split, self._add, self._prune, self._fold):
            if handle in offered:
                corner = (offered[handle] - QPointF(_SIZE, _SIZE) / 2).toPoint()
                if self._canvas.rect().contains(offered[handle].toPoint()):
                    corner.setX(max(0, min(corner.x(), self._canvas.width() - _SIZE)))
                    corner.setY(max(0, min(corner.y(), self._canvas.height() - _SIZE)))
                handle.move(corner)
            handle.setVisible(handle in offered)

    def _offered(self, node: int) -> dict[_Handle, QPointF]:
        """The buttons that apply, and the middle of each."""
        scene = self._canvas.scene
        slot = scene.layout.slot_of(node)
        is_on_show = scene.layout.nodes[slot] == node and self._canvas.view.zoom >= SMALL_CARDS
        if not is_on_show or self._branching.why_not_edit():
            return {}
        place = Place(scene.tree_index, node)
        card = card_rect(self._canvas, node)
        if not scene.tree.shape.is_split[node]:
            if self._branching.why_not_split(scene.ensemble, place):
                return {}
            return {self._split: QPointF(card.center().x(), card.bottom() + 5)}
        offered = {self._prune: card.topRight() + QPointF(1, -1)}
        if not scene.layout.folded[slot]:
            offered[self._fold] = card.bottomLeft() + QPointF(-1, 1)
        if not why_not_add_branch(scene.ensemble, place):
            offered[self._add] = card.bottomRight() + QPointF(1, 1)
        return offered
