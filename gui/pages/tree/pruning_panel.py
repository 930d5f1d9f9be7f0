"""Cost-complexity pruning on a slider, over its training and held-out curves."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from sapwood.gui.panels.export_dialog import export_buttons
from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.panels.plot_view import PlotView
from sapwood.gui.plots.pruning_plots import pruning_curves
from sapwood.gui.state.live import Live
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import allow, button, column, label, row
from sapwood.gui.widgets.drawing.axis import (
    AXIS_HEIGHT,
    AXIS_TITLE_HEIGHT,
    TICKS,
    Axis,
    draw_axis_title,
    tick_text,
    whole_tick_text,
)
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.surface import Surface
from sapwood.gui.widgets.drawing.text import SMALL, width_of
from sapwood.gui.widgets.drawing.theme import LIGHT, Theme
from sapwood.model.analyses.pruning import PruningPath
from sapwood.model.common.numerals import brief, counted, figure
from sapwood.model.training.growing import why_not_grow
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

_MOST_POINTS = 400
_BEST = "Prune to the size that cross-validation on the training rows finds best"


def _draw(
    path: PruningPath,
    step: int,
    surface: Surface,
    width: float,
    height: float,
    theme: Theme,
) -> None:
    curves = [each for each in pruning_curves(path, theme) if np.isfinite(each[1]).all()]
    if not curves:  # rows of one class have no AUC
        return
    metric = path.measure
    scores = np.concatenate([curve for _, curve, _ in curves])
    pad = max(0.01, float(np.ptp(scores)) * 0.06)
    floor = height - AXIS_HEIGHT - AXIS_TITLE_HEIGHT
    across = Axis(1, float(path.leaves[-1]), 46, width - 12, whole_tick_text)
    up = Axis(float(scores.min()) - pad, float(scores.max()) + pad, floor, 16, tick_text)
    up.draw_upright(surface, across.start, across.stop, theme)
    across.label_across(surface, floor, theme, 50)
    draw_axis_title(surface, across, floor + AXIS_HEIGHT, "Leaves", theme)
    surface.text(0, 7, metric, SMALL, theme.text)
    surface.box(across(float(path.leaves[step])) - 0.5, 16, 1, floor - 16, theme.text)
    shown = np.unique(np.geomspace(1, len(path.leaves), _MOST_POINTS).round().astype(int) - 1)
    x = width_of(metric, SMALL) + 20
    for name, curve, colour in curves:
        points = np.column_stack([across(path.leaves[shown]), up(curve[shown])])
        surface.lines(np.hstack([points[:-1], points[1:]]).tolist(), colour, 2)
        surface.dots(across(path.leaves[[step]]), up(curve[[step]]), 3.5, colour)
        surface.box(x, 6, 12, 2, colour)
        surface.text(x + 16, 7, name, TICKS, colour)
        x += width_of(name, TICKS) + 30


def pruning_picture(ensemble: Ensemble, path: PruningPath, step: int) -> Picture:
    caption = f"The {path.measure} at each size. The upright line is the tree as it stands."
    return Picture(
        f"Cost-complexity pruning: {ensemble.title}",
        caption,
        partial(_draw, path, step),
        680,
        320,
        path.table,
    )


class PruningPanel(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._path: Live[PruningPath] = self.live("Finding the pruning path", quiet=True)
        self._validated: Live[PruningPath] = self.live("Cross-validating")
        self._whole: Tree | None = None  # the tree that the slider prunes
        self._steps: WeakKeyDictionary[Tree, int] = WeakKeyDictionary()  # the trees that it has made
        self.plot = PlotView(workspace.view_options, "pruning_curve", "Pruning curve")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Size of the pruned tree")
        self.slider.valueChanged.connect(self._prune_to)
        self.slider.sliderPressed.connect(self._document.begin_drag)
        self.slider.sliderReleased.connect(self._document.end_drag)
        self._best = button("Best", self._choose_best, _BEST)
        self._words = label("", "muted", wraps=True)
        self.plot.setMinimumHeight(260)
        self.plot.setMaximumHeight(320)
        self.setLayout(
            column(
                label("How large should the tree be?", "strong"),
                label("Drag to cut the weakest splits first. Undo brings them back.", "muted", wraps=True),
                self.plot,
                row(self.slider, self._best, stretch=0),
                self._words,
                row(
                    *export_buttons(workspace.exports, self, lambda _: self.plot.picture(), "the curve"), None
                ),
                None,
                margins=(16, 8, 16, 8),
                spacing=8,
            )
        )

    def applies(self) -> bool:
        return not why_not_grow(self._document.ensemble, self._document.training)

    def refresh(self) -> None:
        ensemble = self._document.ensemble
        training = self._document.training
        heldout = self._document.heldout
        if self._selection.tree is not self._whole and self._selection.tree not in self._steps:
            self._whole = self._selection.tree
            self._steps.clear()
        whole = self._whole
        path = None
        if training and whole and self.applies() and len(whole) > 1:
            index = self._selection.tree_index
            model = self._document.snapshot.whole  # with the limits of growing
            unpruned = model.with_ensemble(model.ensemble.with_tree(index, whole))
            inputs = (whole, ensemble.criterion, ensemble.event_class, training, heldout)
            path = self._path.get(inputs, lambda _: unpruned.pruning_path(index))
            validated = self._validated.get(
                inputs, lambda progress: unpruned.pruning_path(index, cross_validate=True, progress=progress)
            )
            path = path and (validated or path)
        else:
            self._validated.drop()
        self.slider.setEnabled(path is not None)
        is_validated = path is not None and path.best is not None
        allow(self._best, "" if is_validated else self._validated.note or "There is nothing to prune.", _BEST)
        if path is None:
            self.plot.show_picture(
                None,
                "Split the root, or grow below it, to see how the score changes with size."
                if len(self._selection.tree) == 1
                else self._path.note,
            )
            self._words.setText("")
            return
        step = min(self._steps.get(self._selection.tree, len(path.costs)), len(path.costs) - 1)
        self.slider.blockSignals(True)
        self.slider.setRange(0, len(path.costs) - 1)
        self.slider.setValue(step)
        self.slider.blockSignals(False)
        self.plot.show_picture(pruning_picture(ensemble, path, step))
        scores = ", ".join(f"{figure(curve[step])} {name}" for name, curve, _ in pruning_curves(path, LIGHT))
        size = f"{counted(path.leaves[step], 'leaf', 'leaves')} · α {brief(path.costs[step])}"
        if path.best is not None:
            size += f" · best with {counted(path.leaves[path.best], 'leaf', 'leaves')}"
        self._words.setText(f"{size}\n{path.measure} {scores}")

    def _prune_to(self, step: int) -> None:
        if (path := self._path.result) is not None:
            tree = path.at(step)
            self._steps[tree] = step
            self._document.edit(
                "Prune by cost", self._document.ensemble.with_tree(self._selection.tree_index, tree)
            )

    def _choose_best(self) -> None:
        if (path := self._validated.result) is not None and path.best is not None:
            self.slider.setValue(path.best)
