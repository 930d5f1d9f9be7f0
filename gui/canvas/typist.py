"""Typing on the canvas. The document shows each keystroke, and takes the whole field as one edit."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QRect, Signal
from PySide6.QtWidgets import QWidget

from sapwood.gui.canvas.branching import Branching
from sapwood.gui.canvas.entries import Entry, Kind, NodeEntries, class_entries
from sapwood.gui.canvas.entry_box import EntryBox
from sapwood.gui.canvas.geometry import card_rect, part_rect
from sapwood.gui.canvas.legend import Legend
from sapwood.gui.canvas.note import Note
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.messages import words_for
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import restyle
from sapwood.model.common.errors import SapwoodError
from sapwood.model.tree.edits import figures
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.filling import Filled
from sapwood.model.tree.ensemble import Ensemble

_JOB = "typing"
_PATIENCE = 0.03
_BELOW_HANDLES = 13


@dataclass
class _Typing:
    entry: Entry
    place: Place | None  # None for a class
    before: Ensemble
    shown: Ensemble
    outcome: Filled | Exception | None = None  # of the text as it stands


class Typist(QObject):
    opened_or_closed = Signal()

    def __init__(
        self, workspace: Workspace, canvas: Canvas, legend: Legend, branching: Branching, host: QWidget
    ) -> None:
        super().__init__(host)
        self._document = workspace.document
        self._selection = workspace.selection
        self._jobs = workspace.jobs
        self._messages = workspace.messages
        self._canvas = canvas
        self._legend = legend
        self._branching = branching
        self._host = host
        self._typing: _Typing | None = None
        self.note = Note(workspace.view_options, host)
        self.box = EntryBox(self.finish, host)
        self.box.textEdited.connect(self._try_text)
        self.box.entered.connect(self.finish)
        self.box.escaped.connect(self.cancel)
        self.box.tabbed.connect(self._move_on)
        self.box.stepped.connect(self._move_sample)
        canvas.view_changed.connect(self._stand)
        canvas.scene_changed.connect(self._stand)
        self._document.changed.connect(self._notice_other_edits)
        self._selection.changed.connect(self._notice_selection)
        workspace.view_options.changed.connect(self._notice_practice)
        branching.was_split.connect(self.open_title)
        branching.was_added.connect(self._open_branch)

    @property
    def is_open(self) -> bool:
        return self._typing is not None

    def entries(self, node: int) -> list[Entry]:
        if self._branching.why_not_edit():
            return []
        place = Place(self._selection.tree_index, node)
        return NodeEntries(self._document.model, place, self._branching.blanks, self._branching.limits).all()

    def open(self, node: int, kind: Kind, index: int = 0, first_letters: str = "") -> None:
        """Start typing in a node's field of that kind, if it has one."""
        self.leave()
        entry = next((each for each in self.entries(node) if (each.kind, each.index) == (kind, index)), None)
        if entry is None:
            return
        if self._selection.node != node:
            self._selection.select_node(node)
        self._canvas.make_legible(node)
        self._begin(entry, self._selection.place)
        if first_letters:
            self.box.insert(first_letters)

    def open_title(self) -> None:
        """The selected split's feature. On a leaf, its first figure, or else its name."""
        node = self._selection.node or 0
        entries = [entry for entry in self.entries(node) if entry.kind is not Kind.BRANCH]
        if entries:
            first = next((entry for entry in entries if entry.kind is not Kind.NAME), entries[0])
            self.open(node, first.kind)

    def open_class(self, position: int) -> None:
        self.leave()
        if not self._branching.why_not_edit():
            self._begin(class_entries(self._document.ensemble, self._branching.blanks)[position], None)

    def finish(self) -> bool:
        """Apply the text and return to the canvas. A refused text stays in its box, and gives False."""
        typing = self._typing
        if typing is None:
            return True
        self._jobs.finish(_JOB)
        outcome = typing.outcome
        if isinstance(outcome, Exception):
            self._withdraw(typing)
            restyle(self.box, "invalid")
            self._tell(words_for(outcome), is_problem=True)
            return False
        self._close()
        if outcome:
            self._branching.remember(outcome.ensemble, outcome.blanks)
        if outcome and outcome.ensemble is not typing.before:
            self._document.edit(f"Type {typing.entry.kind.name.lower()}", outcome.ensemble)
            if outcome.remark:
                self._messages.say(outcome.remark)
        else:
            self._document.end_preview()
        return True

    def resume(self) -> bool:
        """Return to a box that was left open on the selected node, if there is one."""
        if self._typing is None or self._typing.place != self._selection.place:
            return False
        self.box.setFocus()
        return True

    def leave(self) -> None:
        if not self.finish():
            self.cancel()

    def cancel(self) -> None:
        if self._typing:
            self._close()
            self._document.end_preview()

    def _open_branch(self) -> None:
        self.open(self._selection.node or 0, Kind.BRANCH)

    def _begin(self, entry: Entry, place: Place | None) -> None:
        self._typing = _Typing(entry, place, self._document.ensemble, self._document.ensemble)
        self.box.setAccessibleName(entry.caption)
        self.box.setText(entry.text)
        restyle(self.box, "")
        self._stand()
        self._tell(entry.caption)
        self.box.show()
        self.box.raise_()
        self.box.setFocus()
        self.box.selectAll()
        self.opened_or_closed.emit()

    def _close(self) -> None:
        self._typing = None
        self._jobs.cancel(_JOB)
        if self._host.window().focusWidget() is self.box:
            self._canvas.setFocus()
        self.box.hide()
        self.note.hide()
        self.opened_or_closed.emit()

    def _try_text(self, text: str) -> None:
        typing = self._typing
        if typing is None:
            return
        restyle(self.box, "")
        self._stand()
        entry = typing.entry
        # Typed again, a figure becomes given, and a feature goes back to its best threshold.
        counts_again = entry.kind.is_figure or (entry.kind is Kind.FEATURE and entry.is_slow)
        if text == entry.text and not counts_again:
            self._jobs.cancel(_JOB)
            typing.outcome = None
            self._withdraw(typing)
        elif entry.is_slow:
            self._jobs.start(_JOB, "", lambda _: entry.write(text), self._show, self._hold, _PATIENCE)
        else:
            try:
                self._show(entry.write(text))
            except SapwoodError as error:
                self._hold(error)

    def _show(self, filled: Filled) -> None:
        if typing := self._typing:
            typing.outcome = filled
            typing.shown = filled.ensemble
            self._document.preview(filled.ensemble)
            self._tell(filled.remark or typing.entry.caption)

    def _hold(self, error: Exception) -> None:
        """Half-typed text is often wrong, so the refusal waits until it is entered."""
        if typing := self._typing:
            typing.outcome = error
            self._tell(typing.entry.caption)

    def _withdraw(self, typing: _Typing) -> None:
        typing.shown = typing.before
        self._document.end_preview()

    def _move_on(self, step: int) -> None:
        typing = self._typing
        if typing is None or not self.finish():
            return
        if typing.place is None:
            self.open_class((typing.entry.index + step) % len(self._document.ensemble.classes))
            return
        node = typing.place.node
        fields = [(entry.kind, entry.index) for entry in self.entries(node)]
        own = (typing.entry.kind, typing.entry.index)
        position = (fields.index(own) if own in fields else len(fields) - 1) + step
        if 0 <= position < len(fields):
            self.open(node, *fields[position])
            return
        layout = self._canvas.scene.layout
        slot = layout.slot_of(node) + step
        if 0 <= slot < len(layout.nodes):
            node = layout.nodes.item(slot)
            entry = self.entries(node)[0 if step > 0 else -1]
            self.open(node, entry.kind, entry.index)

    def _move_sample(self, step: int) -> None:
        """Up takes a sample from the neighbouring leaf, and Down gives it one."""
        typing = self._typing
        if not typing or not typing.place or typing.entry.kind not in (Kind.COUNT, Kind.SAMPLES, Kind.VALUES):
            return
        if not self.finish():
            return
        ensemble = self._document.ensemble
        entry = typing.entry
        problem = ""
        try:
            holds = figures.movable(ensemble, typing.place, entry.index)[0]
            moved = figures.move_samples(ensemble, typing.place, holds + step, entry.index)
            self._document.edit("Move samples", moved)
        except SapwoodError as error:
            problem = str(error)
        self.open(typing.place.node, entry.kind, entry.index)
        if problem:
            self._tell(problem, is_problem=True)

    def _notice_other_edits(self) -> None:
        if self._typing and self._document.ensemble is not self._typing.shown:
            self._close()

    def _notice_selection(self) -> None:
        if self._typing and self._typing.place not in (None, self._selection.place) and not self.finish():
            self._stand()

    def _notice_practice(self) -> None:
        if self._branching.why_not_edit():
            self.cancel()

    def _node_on_show(self, typing: _Typing) -> int | None:
        scene = self._canvas.scene
        place = typing.place
        is_there = place and place.tree == scene.tree_index and place.node < len(scene.tree)
        return place.node if place and is_there else None

    def _in_host(self, widget: QWidget, rect: QRect) -> QRect:
        return QRect(self._host.mapFromGlobal(widget.mapToGlobal(rect.topLeft())), rect.size())

    def _stand(self) -> None:
        typing = self._typing
        if typing is None:
            return
        entry = typing.entry
        if typing.place is None:
            self.box.stand_over(self._in_host(self._legend, self._legend.rect_of(entry.index)))
        elif (node := self._node_on_show(typing)) is not None:
            part = part_rect(self._canvas, node, entry.kind, entry.index)
            self.box.stand_over(self._in_host(self._canvas, part.toRect()), self._canvas.view.zoom)
        self.note.stand_beside(self._beside(typing))

    def _beside(self, typing: _Typing) -> QRect:
        """The note keeps off the card, whose figures change as one types."""
        node = self._node_on_show(typing)
        if node is None:
            return self.box.geometry()
        card = card_rect(self._canvas, node).toRect().adjusted(0, 0, 0, _BELOW_HANDLES)
        return self.box.geometry().united(self._in_host(self._canvas, card))

    def _tell(self, text: str, is_problem: bool = False) -> None:
        if self._typing:
            self.note.tell(text, self._beside(self._typing), is_problem)
            self.box.setAccessibleDescription(text)
