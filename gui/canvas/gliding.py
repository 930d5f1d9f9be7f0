"""Cards on their way from where they were on screen to where a change has put them."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEasingCurve, QVariantAnimation
from PySide6.QtWidgets import QWidget

from sapwood.gui.canvas.layout import Layout
from sapwood.gui.canvas.painting import Viewport
from sapwood.gui.canvas.scene import Scene
from sapwood.model.common.arrays import Floats

DURATION = 150  # milliseconds
_MOST_CARDS = 1000


class Glide(QVariantAnimation):
    """Only the drawing lags. Clicks and keys go by the new scene at once."""

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self.setDuration(DURATION)
        self.setStartValue(1.0)
        self.setEndValue(0.0)
        self.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.valueChanged.connect(lambda _: canvas.update())
        self._scene: Scene | None = None
        self._way: tuple[Floats, Floats] = (np.zeros(0), np.zeros(0))

    def begin(self, before: Scene, old_view: Viewport, after: Scene, view: Viewport) -> None:
        """A new card comes out of the nearest one above it that was there before."""
        old = self.layout(before)
        new = after.layout
        self.stop()
        if before.tree_index != after.tree_index or max(len(old.x), len(new.x)) > _MOST_CARDS:
            return
        was = {node_id: slot for slot, node_id in enumerate(before.tree.id[old.nodes].tolist())}
        sources: list[int] = []
        for node_id, parent in zip(after.tree.id[new.nodes].tolist(), new.shape.parent.tolist(), strict=True):
            sources.append(was.get(node_id, sources[parent] if sources else 0))
        across = (old.x[sources] * old_view.zoom + old_view.left - view.left) / view.zoom - new.x
        down = (old.y[sources] * old_view.zoom_y + old_view.top - view.top) / view.zoom_y - new.y
        if max(np.abs(across).max(), np.abs(down).max()) >= 0.5:
            self._scene = after
            self._way = (across, down)
            self.start()

    def layout(self, scene: Scene) -> Layout:
        """Where the scene's cards are to be drawn just now."""
        layout = scene.layout
        if self._scene is None or self.state() != QVariantAnimation.State.Running:
            return layout
        # Not by the scene itself: an edit that resizes the chart has the same cards laid out again.
        if scene.tree is not self._scene.tree or len(layout.x) != len(self._way[0]):
            return layout
        left = self.currentValue()
        return replace(layout, x=layout.x + self._way[0] * left, y=layout.y + self._way[1] * left)
