"""The passage of the bars from where they were to where they belong."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractAnimation, QEasingCurve, QObject, QVariantAnimation

from sapwood.gui.plots.bar_layout import Pose

_MILLISECONDS = 150


class Glide:
    """Only the drawing lags. Clicks and keys go by the bars' final places."""

    def __init__(self, parent: QObject, redraw: Callable[[], object]) -> None:
        self._from: dict[str, Pose] = {}
        self.animation = QVariantAnimation(parent)
        self.animation.setStartValue(0.0)
        self.animation.setEndValue(1.0)
        self.animation.setDuration(_MILLISECONDS)
        self.animation.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.animation.valueChanged.connect(lambda _: redraw())

    @property
    def running(self) -> bool:
        return self.animation.state() != QAbstractAnimation.State.Stopped

    def start(self, poses: dict[str, Pose]) -> None:
        self.animation.stop()
        self._from = poses
        self.animation.start()

    def stop(self) -> None:
        self.animation.stop()

    def pose(self, name: str, goal: Pose) -> Pose:
        """Where a bar is just now. A new one grows in its place."""
        if not self.running:
            return goal
        start = self._from.get(name, Pose(goal.y, 0))
        share = float(self.animation.currentValue())
        return Pose(*(old + (new - old) * share for old, new in zip(start, goal, strict=True)))
