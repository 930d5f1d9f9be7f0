"""Renaming, adding and removing classes: a part of the Edit menu, and the legend's own menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from sapwood.gui.canvas.typist import Typist
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import menu_text
from sapwood.model.tree.edits import figures, names
from sapwood.model.tree.ensemble import Ensemble

_MOST_LISTED = 20


class ClassMenu(QMenu):
    def __init__(self, workspace: Workspace, typist: Typist, parent: QWidget) -> None:
        super().__init__("Classes", parent)
        self.setObjectName("classes")
        self._document = workspace.document
        self._view_options = workspace.view_options
        self._typist = typist
        self.aboutToShow.connect(self._fill)
        workspace.on_change(self._show_if_it_applies)

    def _show_if_it_applies(self) -> None:
        self.menuAction().setVisible(bool(self._document.ensemble.classes) and not self._view_options.conceal)

    def _fill(self) -> None:
        self.clear()
        ensemble = self._document.ensemble
        listed = [menu_text(name) for name in ensemble.classes[:_MOST_LISTED]]
        for position, name in enumerate(listed):
            self.addAction(f"Rename “{name}”", partial(self._typist.open_class, position))
        self.addSeparator()
        if ensemble.event_class is not None and not ensemble.typed:
            other = 1 - ensemble.event_class
            choose = partial(names.choose_event_class, position=other)
            self.addAction(f"Show the rate of “{listed[other]}”", partial(self._edit, "Choose class", choose))
        if figures.why_not_change_classes(ensemble):
            return
        self.addAction("Add class", self._add)
        if len(ensemble.classes) > 2:
            for position, name in enumerate(listed):
                remove = partial(figures.remove_class, class_index=position)
                self.addAction(f"Remove “{name}”", partial(self._edit, "Remove class", remove))

    def _edit(self, text: str, edit: Callable[[Ensemble], Ensemble]) -> None:
        self._typist.leave()
        self._document.edit(text, edit(self._document.ensemble))

    def _add(self) -> None:
        self._edit("Add class", figures.add_class)
        self._typist.open_class(len(self._document.ensemble.classes) - 1)
