"""The open document, its undo history and the one selection that all panels share."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from shiboken6 import isValid

from sapwood.gui.state.jobs import Jobs
from sapwood.gui.widgets.drawing.theme import LIGHT, Theme
from sapwood.model.analyses.importance.attribution import Attribution, Options, attribute, has_class_trees
from sapwood.model.analyses.importance.methods import METHODS, default_method, why_not_method
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.arrays import Mask
from sapwood.model.model import Model
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.attachment import Attachment
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree


@dataclass(frozen=True)
class Sampling:
    """The choices for methods that are measured on rows."""

    metric: str | None = None
    by_group: bool = False
    all_rows: bool = False


@dataclass(frozen=True)
class State:
    """What undo brings back."""

    ensemble: Ensemble
    tree_index: int = 0
    node_id: int | None = None
    bar: str | None = None


class Edit(QUndoCommand):
    def __init__(self, session: "Session", text: str, after: State, gesture: int) -> None:
        super().__init__(text)
        self._restore, self._before, self._after, self._gesture = (
            session.restore,
            session.state,
            after,
            gesture,
        )

    def redo(self) -> None:
        self._restore(self._after)

    def undo(self) -> None:
        self._restore(self._before)

    def id(self) -> int:
        """Qt merges neighbouring commands of one id, which makes a whole drag one step."""
        return self._gesture

    def mergeWith(self, other: QUndoCommand) -> bool:
        if isinstance(other, Edit):
            self._after = other._after
        return True


class Session(QObject):
    opened = Signal()  # another document; `changed` follows
    changed = Signal()  # the trees, the open tree, or how they are measured; `selection_changed` follows
    selection_changed = Signal()
    history_changed = Signal()  # an edit, an undo or a save
    route_changed = Signal()
    said = Signal(str)  # a passing remark for the status bar

    def __init__(self, model: Model, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs, self.undo_stack = Jobs(self), QUndoStack(self)
        self.undo_stack.indexChanged.connect(self._tell_of_history)
        self.undo_stack.cleanChanged.connect(self._tell_of_history)
        self.theme: Theme = LIGHT
        self.shows_raw = False
        self._gestures = 0
        self.node: int | None = None  # the selected node's position in the open tree
        self._attribution: Attribution | None = None
        self.open(model)

    def open(self, model: Model, dataset: Dataset | None = None) -> None:
        self._datasets: list[tuple[Attachment | None, Dataset]] = (
            [(model.ensemble.attachment, dataset)] if dataset else []
        )
        self.sampling = Sampling()
        self.measured: Importance | None = None  # by a method that needs rows, for the trees as they are now
        self.measuring_note = ""
        self.path: Path | None = model.path
        self._imported_from = model.imported_from
        self.method, self.options = default_method(model.ensemble), Options()
        self.conceal = False
        self.ghost: Importance | None = None
        self.route: list[int] | None = None
        self._gesture = -1
        self._set(State(model.ensemble, 0, int(model.ensemble.trees[0].id[0])))
        self.undo_stack.clear()
        self.opened.emit()
        self.announce()

    @property
    def ensemble(self) -> Ensemble:
        return self.state.ensemble

    @property
    def model(self) -> Model:
        return Model(self.ensemble, self.path, self._imported_from)

    @property
    def tree_index(self) -> int:
        return self.state.tree_index

    @property
    def tree(self) -> Tree:
        return self.ensemble.trees[self.tree_index]

    @property
    def place(self) -> Place | None:
        return None if self.node is None else Place(self.tree_index, self.node)

    @property
    def bar(self) -> str | None:
        return self.state.bar

    @property
    def attribution(self) -> Attribution:
        """The split-by-split figures on the cards. Methods that have none leave the default in place."""
        if self.measured and self.measured.attribution:
            return self.measured.attribution
        if self._attribution is None:
            method = default_method(self.ensemble) if METHODS[self.method].needs_rows else self.method
            options = self.options if has_class_trees(self.ensemble) else replace(self.options, output=None)
            self._attribution = attribute(self.ensemble, method, options)
        return self._attribution

    @property
    def shows_one_output(self) -> bool:
        """Whether the method can be narrowed to one class."""
        if METHODS[self.method].needs_rows:
            return self.method == "shap" and self.ensemble.outputs > 1
        return has_class_trees(self.ensemble)

    @property
    def importance(self) -> Importance | None:
        """What the chart shows. None while it is being measured."""
        return self.measured if METHODS[self.method].needs_rows else self.attribution.importance

    @property
    def dataset(self) -> Dataset | None:
        """Found through the link, so that undo and redo bring the right rows with them."""
        return next(
            (dataset for attachment, dataset in self._datasets if attachment is self.ensemble.attachment),
            None,
        )

    @property
    def training(self) -> Rows | None:
        return self.dataset.training if self.dataset else None

    @property
    def heldout(self) -> Rows | None:
        return self.dataset.heldout if self.dataset else None

    def supply(self, attachment: Attachment | None, dataset: Dataset) -> None:
        self._datasets.insert(0, (attachment, dataset))

    def why_not_method(self, key: str) -> str:
        if (reason := why_not_method(self.ensemble, key)) or not METHODS[key].needs_rows:
            return reason
        if self.heldout or (key == "shap" and self.dataset):
            return ""
        return f"This needs {'rows' if key == 'shap' else 'held-out rows'}. Use Data › Attach a table."

    def features_of_bar(self, name: str) -> Mask:
        names = self.attribution.names
        if name in names:
            return np.asarray(self.attribution.bar_of_feature == names.index(name))
        members = self.measured.members.get(name, [name]) if self.measured else [name]
        return np.array([feature.input_name in members for feature in self.ensemble.features], bool)

    def edit(
        self, text: str, ensemble: Ensemble, select: Place | None = None, bar: str | None = None
    ) -> None:
        """Make an edited ensemble the current one, as one step that can be undone."""
        after = replace(self.state, ensemble=ensemble, bar=bar or self.bar)
        if select is not None:
            after = State(ensemble, select.tree, int(ensemble.trees[select.tree].id[select.node]))
        self.undo_stack.push(Edit(self, text, after, self._gesture))

    def light_route(self, route: list[int] | None) -> None:
        """Show the path of one row through the open tree."""
        if route != self.route:
            self.route = route
            self.route_changed.emit()

    @property
    def dragging(self) -> bool:
        return self._gesture >= 0

    def begin_drag(self) -> None:
        self._gestures += 1
        self._gesture, self.ghost = self._gestures, self.importance

    def end_drag(self) -> None:
        self._gesture, self.ghost = -1, None
        self.announce()

    def restore(self, state: State) -> None:
        self._set(state)
        self.announce()

    def announce(self) -> None:
        self.changed.emit()
        self.selection_changed.emit()

    def measure_by(self, method: str, options: Options) -> None:
        self.method, self.options = method, options
        self.restore(self.state)

    def select_node(self, node: int | None, tree_index: int | None = None, bar: str | None = None) -> None:
        tree_index = self.tree_index if tree_index is None else tree_index
        node_id = None if node is None else int(self.ensemble.trees[tree_index].id[node])
        switched = tree_index != self.tree_index
        self.state, self.node = State(self.ensemble, tree_index, node_id, bar), node
        if switched:
            self.route = None
            self.changed.emit()
        self.selection_changed.emit()

    def select_bar(self, name: str | None) -> None:
        self.select_node(None, bar=name)

    def _tell_of_history(self) -> None:
        if isValid(self.undo_stack):  # a stack that is destroyed announces that it is empty
            self.history_changed.emit()

    def _set(self, state: State) -> None:
        ensemble = state.ensemble
        tree_index = min(state.tree_index, len(ensemble.trees) - 1)
        self.state = replace(state, tree_index=tree_index)
        if self.why_not_method(self.method):
            self.method = default_method(ensemble)
        if not self.shows_one_output:
            self.options = replace(self.options, output=None)
        self.measured = None
        self.node = None if state.node_id is None else self.tree.find(state.node_id)
        self.route = self._attribution = None
