"""The canvas widget: the open tree, and the view of it. `Pointer` and `Keys` take its input."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from sapwood.gui.canvas.gliding import Glide
from sapwood.gui.canvas.layout import FOLD_TAB, MARGIN, UNLIMITED, Folding, legible_depth
from sapwood.gui.canvas.looks import sizes_for
from sapwood.gui.canvas.painting import (
    FULL_CARDS,
    LARGEST_FIT,
    SMALL_CARDS,
    Marks,
    Viewport,
    draw_tree,
    fitted,
)
from sapwood.gui.canvas.scene import Scene
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.drawing.qt_surface import QtSurface
from sapwood.gui.widgets.drawing.text import tooltip

_MOST_ZOOM = 3.0
_LARGEST_WIDE_FIT = 2.0
_WIDTH_AT_FULL_SIZE = 780


class Canvas(QWidget):
    view_changed = Signal()
    scene_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._measures = workspace.measures
        self.setObjectName("canvas")
        self.setAccessibleName("Tree")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(280, 160)
        self.view = Viewport(self.width(), self.height())
        self._foldings: dict[int, Folding] = {}
        self.largest_fit = LARGEST_FIT
        self._follows_tree = True  # keep all of it in view, until the user moves the view
        self._is_held = False
        self.scene = self._new_scene()
        self.marks = Marks()
        self.glide = Glide(self)
        self._document.opened.connect(self._start_over)
        workspace.on_change_or_selection(self._show_selection)
        self._selection.route_changed.connect(self._show_route)

    @property
    def folding(self) -> Folding:
        tree = self._selection.tree
        sizes = sizes_for(self._document.ensemble, tree)
        depth = legible_depth(tree.shape, sizes, self.width(), self.height())
        chosen = self._foldings.get(self._selection.tree_index, Folding(depth))
        return replace(chosen, depth=depth) if depth == UNLIMITED else chosen  # a pruned tree may now fit

    def set_folding(self, folding: Folding) -> None:
        self._foldings[self._selection.tree_index] = folding
        self._rebuild()

    def toggle_fold(self, node: int) -> None:
        node_id = int(self._selection.tree.id[node])
        folding = self.folding
        is_folded = self.scene.layout.folded[self.scene.layout.slot_of(node)]
        self.set_folding(folding.opening(node_id) if is_folded else folding.closing(node_id))

    def fold_all(self, folded: bool) -> None:
        self._foldings.pop(self._selection.tree_index, None)
        self.set_folding(self.folding if folded else Folding())
        self.fit()

    @property
    def _fit_limit(self) -> float:
        """A wide canvas enlarges a small tree further."""
        return max(self.largest_fit, min(_LARGEST_WIDE_FIT, self.width() / _WIDTH_AT_FULL_SIZE))

    def fit(self) -> None:
        self._set_view(
            fitted(self.scene.layout, self.width(), self.height(), MARGIN, self._fit_limit),
            follows_tree=True,
        )

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        """Zoom so that what is under the anchor stays there."""
        view = self.view
        anchor = QPointF(self.rect().center()) if anchor is None else anchor
        least = min(SMALL_CARDS, fitted(self.scene.layout, self.width(), self.height(), MARGIN).zoom / 2)
        new = replace(view, zoom=min(_MOST_ZOOM, max(least, view.zoom * factor)))
        left = anchor.x() - (anchor.x() - view.left) * new.zoom / view.zoom
        self._set_view(
            replace(new, left=left, top=anchor.y() - (anchor.y() - view.top) * new.zoom_y / view.zoom_y)
        )

    def pan_by(self, across: float, down: float) -> None:
        self._set_view(replace(self.view, left=self.view.left + across, top=self.view.top + down))

    def centre_on(self, x: float, y: float) -> None:
        view = self.view
        self._set_view(
            replace(view, left=view.width / 2 - x * view.zoom, top=view.height / 2 - y * view.zoom_y)
        )

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """The view does not go to the selection, which would pull a card from under the pointer."""
        self._is_held = True
        try:
            yield
        finally:
            self._is_held = False

    def make_legible(self, node: int) -> None:
        """Come near enough to type on a card."""
        if self.view.zoom < FULL_CARDS:
            self.zoom_by(1 / self.view.zoom, self.position_of(node))
        if not self.rect().contains(self.position_of(node).toPoint()):
            self.bring_into_view(node)

    def position_of(self, node: int) -> QPointF:
        """Where the middle of a node's card is in the widget."""
        layout = self.scene.layout
        view = self.view
        slot = layout.slot_of(node)
        y = layout.y[slot] * view.zoom_y + layout.heights[slot] * view.zoom / 2
        return QPointF(layout.x[slot] * view.zoom + view.left, y + view.top)

    def slot_at(self, point: QPointF) -> int | None:
        layout = self.scene.layout
        view = self.view
        across = np.abs(layout.x * view.zoom + view.left - point.x())
        down = point.y() - layout.y * view.zoom_y - view.top
        reach = (layout.heights + FOLD_TAB * layout.folded) * view.zoom
        hits = np.flatnonzero(
            (across <= np.maximum(4, layout.widths / 2 * view.zoom)) & (down >= -3) & (down <= reach + 3)
        )
        return int(hits[across[hits].argmin()]) if len(hits) else None

    def _new_scene(self) -> Scene:
        return Scene.of(
            self._measures.attribution,
            self._selection.tree_index,
            self.folding,
            self._view_options.holds_back,
            self._view_options.solved,
        )

    def _lay_out(self) -> None:
        self.scene = self._new_scene()
        self.scene_changed.emit()

    def _set_view(self, view: Viewport, follows_tree: bool = False) -> None:
        self.view = view
        self._follows_tree = follows_tree
        self.update()
        self.view_changed.emit()

    def _start_over(self) -> None:
        self._foldings.clear()
        self.glide.stop()
        self._lay_out()
        self.fit()

    def _rebuild(self) -> None:
        """Lay the tree out again, keeping the selected card where it was on screen."""
        before = self.scene
        old_view = self.view
        node = self._selection.node or 0
        old_node = (
            before.tree.find(int(self._selection.tree.id[node]))
            if before.tree_index == self._selection.tree_index
            else None
        )
        if (
            old_node is not None
            and self._selection.tree.shape.is_split[node]
            and not before.tree.shape.is_split[old_node]
        ):
            self._foldings[self._selection.tree_index] = self.folding.opening(
                int(self._selection.tree.id[node])
            )
        anchor = None if old_node is None else self.position_of(old_node)
        self._lay_out()
        self._mark()
        whole = fitted(self.scene.layout, self.width(), self.height(), MARGIN, self._fit_limit)
        has_shrunk = len(self._selection.tree) < len(before.tree)
        is_lost = self._selection.node is None or self.view.zoom < min(whole.zoom, FULL_CARDS)
        if anchor is None or (has_shrunk and is_lost):
            self.fit()
            if self._selection.node and whole.zoom < SMALL_CARDS:
                self.bring_into_view(self._selection.node)
        elif self._follows_tree and whole.zoom >= min(0.4, self.view.zoom):
            # The zoom stays, unless the tree has outgrown it.
            kept = fitted(self.scene.layout, self.width(), self.height(), MARGIN, self.view.zoom)
            self._set_view(kept, follows_tree=True)
        else:
            self.view = replace(self.view, least_zoom_y=whole.least_zoom_y)
            shift = anchor - self.position_of(node)
            self.pan_by(shift.x(), shift.y())
        self.glide.begin(before, old_view, self.scene, self.view)

    def _mark(self) -> None:
        layout = self.scene.layout
        node = self._selection.node
        bar = self._selection.bar
        route = self._selection.route
        lit = None
        if bar is not None:
            lit = np.append(self._measures.features_of_bar(bar), False)[
                self._selection.tree.feature[layout.nodes]
            ]
        on_route = None if route is None else np.isin(layout.nodes, route)
        self.marks = Marks(None if node is None else layout.slot_of(node), lit, on_route)
        self.setAccessibleDescription(
            "" if node is None else ", ".join(self.scene.words(layout.slot_of(node)))
        )

    def _show_selection(self) -> None:
        self._reveal(self._selection.node)

    def _show_route(self) -> None:
        self._reveal(self._selection.route[-1] if self._selection.route else None)

    def _is_stale(self) -> bool:
        return (
            self.scene.attribution is not self._measures.attribution
            or self.scene.tree_index != self._selection.tree_index
            or self.scene.conceal != self._view_options.holds_back
            or self.scene.texts.solved != self._view_options.solved
        )

    def _reveal(self, node: int | None) -> None:
        if self._is_stale():
            self._rebuild()
        layout = self.scene.layout
        if node is not None and layout.nodes[layout.slot_of(node)] != node:
            self.set_folding(
                self.folding.opening(
                    *self._selection.tree.id[self._selection.tree.shape.path(node)[:-1]].tolist()
                )
            )
        self._mark()
        self.update()
        if (
            node is not None
            and not self._is_held
            and not self.rect().adjusted(40, 20, -40, -20).contains(self.position_of(node).toPoint())
        ):
            self.bring_into_view(node)

    def bring_into_view(self, node: int) -> None:
        layout = self.scene.layout
        self.view = replace(self.view, zoom=self.view.zoom if self.view.zoom >= SMALL_CARDS else FULL_CARDS)
        self.centre_on(
            layout.x[layout.slot_of(node)], layout.y[layout.slot_of(node)] + layout.sizes.split_height / 2
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            surface = QtSurface(painter)
            theme = self._view_options.theme
            surface.box(0, 0, self.width(), self.height(), theme.ground)
            draw_tree(surface, self.scene, self.view, theme, self.marks, self.glide.layout(self.scene))

    def resizeEvent(self, event: QResizeEvent) -> None:
        shift = (self.width() - self.view.width) / 2
        self.view = replace(self.view, width=self.width(), height=self.height(), left=self.view.left + shift)
        if self._follows_tree and self._selection.tree_index not in self._foldings:
            self._lay_out()
            self._mark()
        if self._follows_tree:
            self.fit()
        self.view_changed.emit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            slot = self.slot_at(QPointF(event.pos()))
            QToolTip.showText(
                event.globalPos(), "" if slot is None else tooltip(*self.scene.words(slot)), self
            )
            return True
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        is_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.pixelDelta().isNull()
        if is_touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan_by(event.pixelDelta().x(), event.pixelDelta().y())
        else:
            self.zoom_by(1.0018 ** event.angleDelta().y(), event.position())
