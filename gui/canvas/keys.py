"""The keyboard on the canvas: arrows walk the tree, and anything else starts typing."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from sapwood.gui.canvas.entries import Kind
from sapwood.gui.canvas.typist import Typist
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.selection import Selection

_Key = Qt.Key
_Modifier = Qt.KeyboardModifier
_STEPS = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)}
_PAN = 60


class Keys(QObject):
    def __init__(self, selection: Selection, canvas: Canvas, typist: Typist) -> None:
        super().__init__(canvas)
        self._selection = selection
        self._canvas = canvas
        self._typist = typist
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._press(event)

    def _press(self, event: QKeyEvent) -> bool:
        if self._typist.resume():
            return self._typist.box.event(event)
        key = event.key()
        node = self._selection.node
        step = next((step for own, step in _STEPS.items() if own == key), None)
        # Ctrl with Alt is how Windows reports AltGr, which types letters.
        held = event.modifiers() & (_Modifier.ControlModifier | _Modifier.AltModifier)
        if step and event.modifiers() & _Modifier.ShiftModifier:
            self._canvas.pan_by(-_PAN * step[0], -_PAN * step[1])
        elif key == _Key.Key_Home or (step and node is None):
            self._selection.select_node(0)
        elif step and node is not None:
            self._selection.select_node(self._neighbour(node, *step))
        elif key == _Key.Key_Escape:
            self._typist.cancel()
            self._selection.select_node(None)
        elif node is None or held == _Modifier.ControlModifier:
            return False
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self._typist.open_title()
        elif event.text().strip() and event.text().isprintable():
            self._start_typing(node, event.text())
        else:
            return False
        return True

    def _start_typing(self, node: int, letters: str) -> None:
        """A number goes to the first figure, or else a threshold. A word goes to the title."""
        entries = self._typist.entries(node)
        first_figure = next((entry.kind for entry in entries if entry.kind.is_figure), None)
        is_number = letters[0].isdigit() or letters[0] in "-−.{[("
        is_test = letters[0] in "<≤>≥"
        is_split = self._selection.tree.shape.is_split[node]
        if is_number and first_figure:
            self._typist.open(node, first_figure, 0, letters)
        elif is_number or is_test:
            child = node
            if is_split:
                child = self._selection.tree.shape.children(node)[-1 if letters[0] in ">≥" else 0]
            self._typist.open(child, Kind.BRANCH, 0, letters)
        else:
            self._typist.open(node, Kind.FEATURE if is_split else Kind.NAME, 0, letters)

    def _neighbour(self, node: int, across: int, down: int) -> int:
        shape = self._selection.tree.shape
        if down < 0:
            return max(0, int(shape.parent[node]))
        if down > 0:
            return node + 1 if shape.is_split[node] else node
        visible = self._canvas.scene.layout.nodes
        level = visible[shape.depth[visible] == shape.depth[node]]
        if not len(level):
            return node
        return int(level[np.clip(np.searchsorted(level, node) + across, 0, len(level) - 1)])
