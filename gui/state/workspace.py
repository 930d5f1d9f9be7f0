"""The state objects of one window, for the panels that need most of them or build other panels."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject

from sapwood.gui.state.document import Document
from sapwood.gui.state.exports import Exports
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.measures import Measures
from sapwood.gui.state.messages import Messages
from sapwood.gui.state.selection import Selection
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.model import Model


@dataclass(frozen=True)
class Workspace:
    """It holds no state of its own. Each part is up to date before any of them sends a signal."""

    document: Document
    selection: Selection
    view_options: ViewOptions
    measures: Measures
    jobs: Jobs
    messages: Messages
    exports: Exports

    @classmethod
    def of(cls, model: Model, theme: Theme, parent: QObject) -> "Workspace":
        messages = Messages(parent)
        jobs = Jobs(messages, parent)
        selection = Selection(model.ensemble, parent)
        document = Document(model, selection, parent)
        view_options = ViewOptions(theme, model.ensemble, parent)
        view_options.changed.connect(lambda: document.take_settings(view_options.settings))
        measures = Measures(document, view_options, jobs, parent)
        exports = Exports(document, jobs, messages)
        return cls(document, selection, view_options, measures, jobs, messages, exports)

    def open(self, model: Model, unsaved: bool = False) -> None:
        self.view_options.start_over(model.ensemble)
        self.document.open(model, unsaved)

    def on_change(self, slot: Callable[[], object]) -> None:
        """Call `slot` when the model, the open tree, or how they are measured and shown has changed."""
        self._follow_figures(slot)
        self.selection.tree_changed.connect(slot)

    def on_change_or_selection(self, slot: Callable[[], object]) -> None:
        """As `on_change`, and also when another node or bar is selected."""
        self._follow_figures(slot)
        self.selection.changed.connect(slot)

    def _follow_figures(self, slot: Callable[[], object]) -> None:
        self.document.changed.connect(slot)
        self.view_options.changed.connect(slot)
        self.measures.arrived.connect(slot)
