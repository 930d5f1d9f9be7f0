"""The slider that moves samples between two sibling leaves while their parent stays fixed."""

from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from sapwood.gui.inspector.forms import Form
from sapwood.gui.state.document import Document
from sapwood.gui.state.selection import Selection
from sapwood.gui.widgets.controls import chooser, label, refill, row
from sapwood.model.tree.edits import figures
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import branch_labels

_MOST_STEPS = 1_000_000


def movable_pairs(ensemble: Ensemble, place: Place) -> list[tuple[int, int]]:
    """The ranks of neighbouring leaves among a split's children."""
    shape = ensemble.trees[place.tree].shape
    children = shape.children(place.node)
    leaves = [rank for rank, child in enumerate(children) if not shape.is_split[child]]
    return [
        (a, b)
        for a, b in pairwise(leaves)
        if not figures.why_not_move_samples(ensemble, place, (children[a], children[b]))
    ]


class SampleSlider(QWidget):
    def __init__(
        self, form: Form, document: Document, selection: Selection, pairs: list[tuple[int, int]]
    ) -> None:
        super().__init__()
        self._document = document
        self._selection = selection
        self._form = form
        classes = range(self._selection.tree.counts.shape[1] or 1)
        self._choices = [(pair, k) for pair in pairs for k in classes]
        self._has_several_pairs = len(pairs) > 1
        self._what = chooser("Samples to move", least_letters=25 if self._has_several_pairs else 9)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setObjectName("move_samples")
        self.slider.setAccessibleName("Move samples between the branches")
        self.slider.setToolTip(
            "Drag right to move samples to the second branch. This node's own counts stay fixed."
        )
        self.setLayout(row(label("Move", "muted"), self._what, self.slider, stretch=2))
        self._what.currentIndexChanged.connect(self.refresh)
        self.slider.valueChanged.connect(self._move)
        self.slider.sliderPressed.connect(self._document.begin_drag)
        self.slider.sliderReleased.connect(self._document.end_drag)
        self.refresh()

    def _current(self) -> tuple[Place, tuple[int, int], int]:
        (first, second), k = self._choices[max(0, self._what.currentIndex())]
        place = Place(self._selection.tree_index, self._selection.node or 0)
        children = self._selection.tree.shape.children(place.node)
        return place, (children[first], children[second]), k

    def refresh(self) -> None:
        place, pair, k = self._current()
        labels = branch_labels(self._document.ensemble, self._selection.tree, place.node)
        kinds = self._document.ensemble.classes if self._selection.tree.counts.shape[1] else ("samples",)
        words = [
            kinds[c] + (f": {labels[a]} ↔ {labels[b]}" if self._has_several_pairs else "")
            for (a, b), c in self._choices
        ]
        refill(self._what, words, max(0, self._what.currentIndex()))
        first, total = figures.movable(self._document.ensemble, place, pair, k)
        steps = int(total) if total.is_integer() and total <= _MOST_STEPS else 100
        self.slider.blockSignals(True)
        self.slider.setRange(0, steps)
        self.slider.setPageStep(max(1, steps // 10))
        self.slider.setValue(round(steps * (1 - first / total)) if total else 0)
        self.slider.blockSignals(False)

    def _move(self, step: int) -> None:
        ensemble = self._document.ensemble
        place, pair, k = self._current()
        total = figures.movable(ensemble, place, pair, k)[1]
        steps = self.slider.maximum()
        first_gets = min(total, total * (steps - step) / steps)
        self._form.attempt("Move samples", lambda: figures.move_samples(ensemble, place, pair, first_gets, k))
