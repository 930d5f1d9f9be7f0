"""The mouse on the canvas: clicks, double-clicks, drags and hovering."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from sapwood.gui.canvas.branching import Branching
from sapwood.gui.canvas.drags import BranchDrag, Drag, drag_from
from sapwood.gui.canvas.entries import Kind
from sapwood.gui.canvas.geometry import KIND_OF_PART, card_rect, edge_at, node_at, part_at
from sapwood.gui.canvas.handles import Handles
from sapwood.gui.canvas.note import Note
from sapwood.gui.canvas.typist import Typist
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.workspace import Workspace

_LEAST_DRAG = 5
_HOVER_REACH = 14  # around a card, so that the pointer gets to its buttons


class Pointer(QObject):
    def __init__(self, workspace: Workspace, canvas: Canvas, branching: Branching, typist: Typist) -> None:
        super().__init__(canvas)
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._canvas = canvas
        self._typist = typist
        self._note = Note(workspace.view_options, canvas)
        self._on_selected = Handles(workspace, canvas, branching, typist)
        self._on_hovered = Handles(workspace, canvas, branching, typist)
        self._press: QPointF | None = None
        self._drag: Drag | None = None
        self._pans = False  # the middle button pans from anywhere
        canvas.setMouseTracking(True)
        canvas.installEventFilter(self)
        canvas.view_changed.connect(self._show_handles)
        workspace.on_change_or_selection(self._show_handles)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent):
            if kind == QEvent.Type.MouseButtonPress:
                self._pressed(event)
            elif kind == QEvent.Type.MouseMove:
                self._moved(event.position())
            elif kind == QEvent.Type.MouseButtonRelease:
                self._released(event)
            elif event.button() == Qt.MouseButton.LeftButton:
                self._double_clicked(event.position())
            return True
        if kind == QEvent.Type.Leave:
            self._on_hovered.stand_on(None)
        elif self._drag and isinstance(event, QKeyEvent):
            event.accept()  # no shortcut edits the tree under a drag
            if kind == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
                self._let_go(is_kept=False)
            return True
        return False

    def _show_handles(self) -> None:
        self._on_hovered.stand_on(None)
        self._on_selected.stand_on(None if self._drag else self._selection.node)

    def _pressed(self, event: QMouseEvent) -> None:
        self._let_go(is_kept=False)
        if event.button() == Qt.MouseButton.RightButton:
            self._select(node_at(self._canvas, event.position()))
        else:
            self._press = event.position()
            self._pans = event.button() != Qt.MouseButton.LeftButton

    def _select(self, node: int | None) -> None:
        with self._canvas.held_still():
            self._selection.select_node(node)

    def _moved(self, point: QPointF) -> None:
        if self._press is None:
            self._hover(point)
            return
        if self._drag is None and (point - self._press).manhattanLength() > _LEAST_DRAG:
            self._start_drag(self._press)
        if self._drag:
            with self._canvas.held_still():
                self._drag.move(point)

    def _drag_from(self, point: QPointF) -> Drag:
        if self._view_options.conceal:
            return Drag(self._canvas, point)
        return drag_from(self._canvas, point, self._document, self._note)

    def _start_drag(self, start: QPointF) -> None:
        drag = Drag(self._canvas, start) if self._pans else self._drag_from(start)
        self._drag = drag
        if isinstance(drag, BranchDrag):
            self._select(node_at(self._canvas, start))
        self._show_handles()
        self._canvas.setCursor(drag.cursor)
        drag.begin()

    def _hover(self, point: QPointF) -> None:
        self._canvas.setCursor(self._drag_from(point).hover_cursor)
        slot = self._canvas.slot_at(point)
        node = None if slot is None else self._canvas.scene.layout.nodes.item(slot)
        last = self._on_hovered.node
        if node is None and last is not None:
            reach = _HOVER_REACH
            if card_rect(self._canvas, last).adjusted(-reach, -reach, reach, reach).contains(point):
                return
        self._on_hovered.stand_on(None if node == self._selection.node else node)

    def _released(self, event: QMouseEvent) -> None:
        is_click = self._press is not None and not self._drag and event.button() == Qt.MouseButton.LeftButton
        self._let_go(is_kept=True)
        if not is_click:
            return
        found = part_at(self._canvas, event.position())
        node = node_at(self._canvas, event.position())
        self._select(node)
        if node is not None and found and found[1].kind == "fold":
            self._canvas.toggle_fold(node)

    def _let_go(self, is_kept: bool) -> None:
        drag = self._drag
        self._press = None
        self._drag = None
        if drag:
            self._canvas.unsetCursor()
            with self._canvas.held_still():
                drag.end(is_kept)
            self._show_handles()

    def _double_clicked(self, point: QPointF) -> None:
        node = node_at(self._canvas, point)
        if node is None:
            if (child := edge_at(self._canvas, point)) is not None:
                self._typist.open(child, Kind.BRANCH)
            return
        entries = self._typist.entries(node)
        found = part_at(self._canvas, point)
        kind = KIND_OF_PART.get(found[1].kind) if found else None
        if found and kind and any(entry.kind is kind for entry in entries):
            self._typist.open(node, kind, found[1].index if kind is Kind.COUNT else 0)
        elif found and found[1].kind in ("bar", "samples") and entries and entries[-1].kind.is_figure:
            self._typist.open(node, next(entry.kind for entry in entries if entry.kind.is_figure))
        elif kind is not Kind.BRANCH:
            self._select(node)
            self._typist.open_title()
