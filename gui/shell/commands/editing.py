"""Commands that change the document."""

from collections.abc import Callable
from dataclasses import replace

from sapwood.gui.canvas.panel import CanvasPanel
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.shell.commands.pasting import Pasting, holds_table
from sapwood.gui.state.document import Document
from sapwood.gui.state.growth import Growth
from sapwood.gui.state.selection import Selection
from sapwood.gui.state.workspace import Workspace
from sapwood.model.compute.criteria import (
    can_name_criterion,
    criterion_named,
    name_criterion,
    set_criterion,
    why_not_criterion,
)
from sapwood.model.tree.edits import structure
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import CriterionName, Ensemble

CRITERIA: tuple[CriterionName, ...] = ("gini", "entropy", "gain_ratio", "error", "variance")


def on_node(
    document: Document, selection: Selection, why_not: Callable[[Ensemble, Place], str] | None = None
) -> Callable[[], str]:
    """The reason that a command for the selected node does not apply."""

    def reason() -> str:
        if selection.place is None:
            return "Select a node first."
        return why_not(document.ensemble, selection.place) if why_not else ""

    return reason


class Editing:
    def __init__(
        self,
        workspace: Workspace,
        canvas_panel: CanvasPanel,
        growth: Growth,
        pasting: Pasting,
    ) -> None:
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._branching = canvas_panel.branching
        self._typist = canvas_panel.typist
        self._class_menu = canvas_panel.class_menu
        self._pasting = pasting
        self._growth = growth

    def edit_entries(self) -> list[Entry]:
        stack = self._document.undo_stack
        return [
            Command(
                "undo", "Undo", stack.undo, ("Ctrl+Z",), lambda: "" if stack.canUndo() else "Nothing to undo."
            ),
            Command(
                "redo",
                "Redo",
                stack.redo,
                ("Ctrl+Shift+Z", "Ctrl+Y"),
                lambda: "" if stack.canRedo() else "Nothing to redo.",
            ),
            None,
            *self._node_commands(),
            Command(
                "prune_weakest",
                "Prune the weakest split",
                self._growth.prune_weakest,
                ("Ctrl+Shift+Backspace",),
                self._outside_practice(self._growth.why_no_splits),
            ),
            self._class_menu,
            None,
            Command(
                "copy",
                "Copy branch",
                self._pasting.copy,
                ("Ctrl+C",),
                on_node(self._document, self._selection),
            ),
            Command("paste", "Paste a table or branch", self._pasting.paste, ("Ctrl+V",)),
            None,
            Command(
                "add_tree",
                "Add tree",
                self._add_tree,
                (),
                lambda: structure.why_not_add_tree(self._document.ensemble),
                applies=self._is_typed,
            ),
            Command(
                "remove_tree",
                "Remove tree",
                self._remove_tree,
                (),
                lambda: structure.why_not_remove_tree(self._document.ensemble),
                applies=lambda: self._is_typed() or len(self._document.ensemble.trees) > 1,
            ),
            Command(
                "stop_early",
                "Apply early stopping",
                self._stop_early,
                (),
                lambda: structure.why_not_stop_early(self._document.ensemble),
                applies=lambda: not structure.why_not_stop_early(self._document.ensemble),
            ),
            None,
            *map(self._criterion_command, CRITERIA),
        ]

    def context_names(self) -> list[str]:
        """The commands for the context menu, which leaves out those that are disabled."""
        names = [command.name for command in self._node_commands()]
        can_paste = holds_table() or not self._pasting.why_not_paste_branch()
        return [*names, "fold", "rows", "copy", *(["paste"] if can_paste else [])]

    def _node_commands(self) -> list[Command]:
        branching = self._branching
        split = self._on_node(
            "split", "Split", branching.split, branching.why_not_split, "Ctrl+Return", "Ctrl+Enter"
        )
        by_hand = [
            self._on_node(
                "add_branch", "Add branch", branching.add_branch, structure.why_not_add_branch, "Ctrl+B"
            ),
            self._on_node(
                "remove_branch",
                "Remove branch",
                self._remove_branch,
                structure.why_not_remove_branch,
                "Shift+Del",
            ),
            self._move_command("move_left", "Move branch left", -1, "Alt+Left"),
            self._move_command("move_right", "Move branch right", 1, "Alt+Right"),
        ]
        return [
            self._on_node("type", "Type on the card", lambda _: self._typist.open_title(), None, "F2"),
            replace(split, applies=lambda: not self._document.ensemble.boosted),
            self._on_node("prune", "Prune", branching.prune, structure.why_not_prune, "Del", "Backspace"),
            *(replace(command, applies=self._is_typed) for command in by_hand),
        ]

    def _is_typed(self) -> bool:
        return self._document.ensemble.typed

    def _outside_practice(self, why_not: Callable[[], str]) -> Callable[[], str]:
        return lambda: self._branching.why_not_edit() or why_not()

    def _on_node(
        self,
        name: str,
        text: str,
        act: Callable[[Place], None],
        why_not: Callable[[Ensemble, Place], str] | None,
        *shortcuts: str,
    ) -> Command:
        def run() -> None:
            # A refused text must be put right or withdrawn first, or it would be lost.
            if self._typist.finish() and (place := self._selection.place):
                act(place)

        reason = self._outside_practice(on_node(self._document, self._selection, why_not))
        return Command(name, text, run, shortcuts, reason)

    def _remove_branch(self, place: Place) -> None:
        self._document.edit("Remove branch", structure.remove_branch(self._document.ensemble, place))

    def _move_command(self, name: str, text: str, step: int, keys: str) -> Command:
        def siblings(place: Place) -> list[int]:
            shape = self._selection.tree.shape
            return shape.children(int(shape.parent[place.node]))

        def move(place: Place) -> None:
            rank = siblings(place).index(place.node) + step
            self._document.edit("Move branch", structure.move_branch(self._document.ensemble, place, rank))

        def why_not(ensemble: Ensemble, place: Place) -> str:
            if reason := structure.why_not_move_branch(ensemble, place):
                return reason
            is_outermost = place.node == siblings(place)[0 if step < 0 else -1]
            return "No branch lies on that side." if is_outermost else ""

        return self._on_node(name, text, move, why_not, keys)

    def _criterion_command(self, criterion: CriterionName) -> Command:

        def choose() -> None:
            if criterion != self._document.ensemble.criterion:
                switch = name_criterion if can_name_criterion(self._document.ensemble) else set_criterion
                self._document.edit("Switch criterion", switch(self._document.ensemble, criterion))

        def why_not() -> str:
            if self._view_options.conceal and criterion != self._document.ensemble.criterion:
                return "Leave Practice to switch the criterion."
            return why_never()

        def why_never() -> str:
            if can_name_criterion(self._document.ensemble):
                return ""
            return why_not_criterion(self._document.ensemble, criterion)

        return Command(
            criterion,
            criterion_named(criterion).title,
            choose,
            why_not=why_not,
            checked=lambda: self._document.ensemble.criterion == criterion,
            applies=lambda: not why_never(),
        )

    def _add_tree(self) -> None:
        ensemble = structure.add_tree(self._document.ensemble)
        self._document.edit("Add tree", ensemble, Place(len(ensemble.trees) - 1, 0))

    def _remove_tree(self) -> None:
        ensemble = structure.remove_tree(self._document.ensemble, self._selection.tree_index)
        self._document.edit("Remove tree", ensemble, Place(max(0, self._selection.tree_index - 1), 0))

    def _stop_early(self) -> None:
        self._document.edit("Apply early stopping", structure.stop_early(self._document.ensemble))
