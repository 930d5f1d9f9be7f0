"""Growing and cutting the open tree by hand, and remembering which of its figures are still blank."""

from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from sapwood.gui.state.growth import Growth
from sapwood.gui.state.workspace import Workspace
from sapwood.model.tree.edits import structure
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.filling import Blanks
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.settings import GrowingLimits
from sapwood.model.tree.tree import Tree

IN_PRACTICE = "Leave Practice to edit the tree."


class Branching(QObject):
    was_split = Signal()  # the selected node awaits its feature
    was_added = Signal()  # the selected branch awaits its label

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._growth = Growth(workspace)
        # Undo brings back the very same tree, and with it the blanks that it had.
        self._blanks: WeakKeyDictionary[Tree, Blanks] = WeakKeyDictionary()
        self._latest: Tree | None = None  # its blanks are passed on by edits that know nothing of them
        self._tree_count = 0
        self._document.opened.connect(self._start_over)
        self._selection.tree_changed.connect(self._start_over)
        self._document.changed.connect(self._carry_over)

    @property
    def blanks(self) -> Blanks:
        self._carry_over()
        return self._blanks[self._selection.tree]

    def remember(self, ensemble: Ensemble, blanks: Blanks) -> None:
        self._blanks[ensemble.trees[self._selection.tree_index]] = blanks

    def _start_over(self) -> None:
        self._latest = None

    def _carry_over(self) -> None:
        tree = self._selection.tree
        if self._tree_count != len(self._document.ensemble.trees):
            self._start_over()
        if self._latest is None:
            self._blanks.setdefault(tree, Blanks.of_opened(tree))
        elif tree not in self._blanks:
            self._blanks[tree] = self._blanks[self._latest].after_edit(self._latest, tree)
        self._latest = tree
        self._tree_count = len(self._document.ensemble.trees)

    @property
    def limits(self) -> GrowingLimits:
        return self._growth.limits

    def why_not_edit(self) -> str:
        return IN_PRACTICE if self._view_options.conceal else ""

    def why_not_split(self, ensemble: Ensemble, place: Place) -> str:
        reason = structure.why_not_split(ensemble, place)
        return self._growth.why_not() if reason == structure.FITTED else reason

    def split(self, place: Place) -> None:
        if self._document.ensemble.typed:
            edited = structure.split_leaf(self._document.ensemble, place)
            self._branch_out("Split", edited, place, place.node)
            self.was_split.emit()
        else:
            self._growth.grow(1)

    def add_branch(self, place: Place) -> None:
        edited = structure.add_branch(self._document.ensemble, place)
        self._branch_out("Add branch", edited, place, edited.trees[place.tree].shape.children(place.node)[-1])
        self.was_added.emit()

    def prune(self, place: Place) -> None:
        self._document.edit("Prune", structure.prune(self._document.ensemble, place))

    def _branch_out(self, text: str, edited: Ensemble, place: Place, selected: int) -> None:
        after = edited.trees[place.tree]
        self.remember(edited, self.blanks.with_branches(self._selection.tree, after, place.node))
        self._document.edit(text, edited, Place(place.tree, selected))
