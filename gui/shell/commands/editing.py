"""Commands that change the document."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication

from sapwood.gui.inspector.calculation import Calculation
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.state.document import Document
from sapwood.gui.state.growth import Growth
from sapwood.gui.state.selection import Selection
from sapwood.gui.state.workspace import Workspace
from sapwood.model.common.errors import SapwoodError
from sapwood.model.compute.criteria import (
    can_name_criterion,
    criterion_named,
    name_criterion,
    set_criterion,
    why_not_criterion,
)
from sapwood.model.formats.document import document_bytes, parse_document
from sapwood.model.tree.edits import structure
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import CriterionName, Ensemble

CRITERIA: tuple[CriterionName, ...] = ("gini", "entropy", "variance")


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
    def __init__(self, workspace: Workspace, inspector: Calculation, growth: Growth) -> None:
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._jobs = workspace.jobs
        self._messages = workspace.messages
        self._inspector = inspector
        self._growth = growth
        QTimer.singleShot(100, self._jobs, self._prepare)

    def _prepare(self) -> None:
        """Loading networkx would delay the first window, or else stall the first edit."""
        self._jobs.start("graph library", "", lambda _: import_module("networkx"), behind_dialogs=True)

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
            Command(
                "split",
                "Split",
                self.split,
                ("S",),
                self._outside_practice(on_node(self._document, self._selection, self._why_not_split)),
            ),
            self._on_node("prune", "Prune", structure.prune, structure.why_not_prune, "Del", "Backspace"),
            Command(
                "prune_weakest",
                "Prune the weakest split",
                self._growth.prune_weakest,
                ("W",),
                self._outside_practice(self._growth.why_no_splits),
            ),
            self._on_node("add_branch", "Add branch", structure.add_branch, structure.why_not_add_branch),
            self._on_node(
                "remove_branch", "Remove branch", structure.remove_branch, structure.why_not_remove_branch
            ),
            Command("type", "Type in the inspector", self._inspector.focus_first_field, ("F2",)),
            None,
            Command("copy", "Copy branch", self._copy, ("Ctrl+C",), on_node(self._document, self._selection)),
            Command(
                "paste",
                "Paste branch",
                self._paste,
                ("Ctrl+V",),
                on_node(self._document, self._selection, structure.why_not_paste),
            ),
            Command(
                "copy_working", "Copy working as text", self._inspector.copy_text, (), self._why_no_working
            ),
            Command(
                "copy_latex", "Copy working as LaTeX", self._inspector.copy_latex, (), self._why_no_working
            ),
            None,
            Command(
                "add_tree",
                "Add tree",
                self._add_tree,
                (),
                lambda: structure.why_not_add_tree(self._document.ensemble),
            ),
            Command(
                "remove_tree",
                "Remove tree",
                self._remove_tree,
                (),
                lambda: structure.why_not_remove_tree(self._document.ensemble),
            ),
            Command(
                "stop_early",
                "Apply early stopping",
                self._stop_early,
                (),
                lambda: structure.why_not_stop_early(self._document.ensemble),
            ),
            None,
            *map(self._criterion_command, CRITERIA),
        ]

    def _outside_practice(self, why_not: Callable[[], str]) -> Callable[[], str]:
        return lambda: "Leave Practice to edit the tree." if self._view_options.conceal else why_not()

    def _on_node(
        self,
        name: str,
        text: str,
        edit: Callable[[Ensemble, Place], Ensemble],
        why_not: Callable[[Ensemble, Place], str],
        *shortcuts: str,
    ) -> Command:
        return Command(
            name,
            text,
            partial(self._apply, text, edit),
            shortcuts,
            self._outside_practice(on_node(self._document, self._selection, why_not)),
        )

    def _apply(self, text: str, edit: Callable[[Ensemble, Place], Ensemble]) -> None:
        if place := self._selection.place:
            self._document.edit(text, edit(self._document.ensemble, place))

    def _criterion_command(self, criterion: CriterionName) -> Command:

        def choose() -> None:
            if criterion != self._document.ensemble.criterion:
                switch = name_criterion if can_name_criterion(self._document.ensemble) else set_criterion
                self._document.edit("Switch criterion", switch(self._document.ensemble, criterion))

        def why_not() -> str:
            if self._view_options.conceal and criterion != self._document.ensemble.criterion:
                return "Leave Practice to switch the criterion."
            if can_name_criterion(self._document.ensemble):
                return ""
            return why_not_criterion(self._document.ensemble, criterion)

        return Command(
            criterion,
            criterion_named(criterion).title,
            choose,
            why_not=why_not,
            checked=lambda: self._document.ensemble.criterion == criterion,
        )

    def _why_not_split(self, ensemble: Ensemble, place: Place) -> str:
        reason = structure.why_not_split(ensemble, place)
        return self._growth.why_not() if reason == structure.FITTED else reason

    def split(self) -> None:
        if self._document.ensemble.typed:
            self._apply("Split", structure.split_leaf)
            self._inspector.focus_first_field()
        else:
            self._growth.grow(1)

    def _why_no_working(self) -> str:
        if self._view_options.conceal:
            return "Practice hides the working."
        return (
            ""
            if self._selection.node is not None or self._selection.bar
            else "Select a node or a feature first."
        )

    def _copy(self) -> None:
        if place := self._selection.place:
            branch = structure.copy_branch(self._document.ensemble, place)
            QGuiApplication.clipboard().setText(document_bytes(branch).decode())
            self._messages.say("Copied the branch. Select a node and paste to replace it.")

    def _paste(self) -> None:
        try:
            copied = parse_document(QGuiApplication.clipboard().text().encode())
        except SapwoodError as error:
            raise SapwoodError("The clipboard holds no branch. Select a node and copy it first.") from error
        self._apply("Paste branch", partial(structure.paste_branch, copied=copied))

    def _add_tree(self) -> None:
        ensemble = structure.add_tree(self._document.ensemble)
        self._document.edit("Add tree", ensemble, Place(len(ensemble.trees) - 1, 0))

    def _remove_tree(self) -> None:
        ensemble = structure.remove_tree(self._document.ensemble, self._selection.tree_index)
        self._document.edit("Remove tree", ensemble, Place(max(0, self._selection.tree_index - 1), 0))

    def _stop_early(self) -> None:
        self._document.edit("Apply early stopping", structure.stop_early(self._document.ensemble))
