"""Menus and toolbar, built from the commands and kept in step with the document."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.shell.commands.editing import CRITERIA
from sapwood.gui.shell.style import icon
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import Field, Segmented, allow, holder, label, menu_text, row
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.common.errors import SapwoodError

# Each group's actions, with their icons and short words.
_TOOLBAR = (
    {"open": ("open", "Open"), "save": ("save", "Save")},
    {"undo": ("undo", "Undo"), "redo": ("redo", "Redo")},
    {"split": ("split", "Split"), "prune": ("prune", "Prune")},
    {"table": ("table", "Table"), "audit": ("audit", "Audit"), "export_chart": ("export", "Export")},
)


def commit_typing(window: QWidget) -> None:
    """Shortcuts and toolbar buttons leave the focus in a field, whose text must count first."""
    if isinstance(field := window.focusWidget(), Field):
        field.commit()


class Actions(QObject):
    def __init__(
        self, workspace: Workspace, window: QMainWindow, menus: Mapping[str, Sequence[Entry]]
    ) -> None:
        super().__init__(window)
        self._document = workspace.document
        self._messages = workspace.messages
        self._window = window
        self._commands: dict[str, tuple[Command, QAction]] = {}
        for title, entries in menus.items():
            menu = window.menuBar().addMenu(title)
            menu.setToolTipsVisible(True)
            menu.aboutToShow.connect(self.refresh)
            for entry in entries:
                if isinstance(entry, QMenu):
                    menu.addMenu(entry)
                elif entry is None:
                    menu.addSeparator()
                else:
                    menu.addAction(self._action(entry))
        self._criteria = Segmented(*(self[name].text() for name in CRITERIA))
        self._criteria.chosen.connect(lambda position: self[CRITERIA[position]].trigger())
        window.addToolBar(self._toolbar())
        workspace.on_change_or_selection(self.refresh)
        self._document.history_changed.connect(self.refresh)

    def __getitem__(self, name: str) -> QAction:
        return self._commands[name][1]

    def _action(self, command: Command) -> QAction:
        action = QAction(menu_text(command.text), self._window)
        action.setObjectName(command.name)
        action.setShortcuts([QKeySequence(keys) for keys in command.shortcuts])
        action.setCheckable(command.checked is not None)
        action.triggered.connect(partial(self._run, command))
        self._commands[command.name] = (command, action)
        return action

    def _toolbar(self) -> QToolBar:
        toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18))
        toolbar.setObjectName("toolbar")
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toolbar.toggleViewAction().setVisible(False)
        for group in _TOOLBAR:
            if toolbar.actions():
                toolbar.addSeparator()
            for name, (_, words) in group.items():
                self[name].setIconText(words)
                self[name].setIconVisibleInMenu(False)
                toolbar.addAction(self[name])
        for tool in toolbar.findChildren(QToolButton):
            tool.setAccessibleName(tool.text() or "More")
        choice = holder(row(None, label("Impurity", "muted"), self._criteria, spacing=8))
        choice.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(choice)
        return toolbar

    def paint_icons(self, theme: Theme) -> None:
        for group in _TOOLBAR:
            for name, (picture, _) in group.items():
                self[name].setIcon(icon(picture, theme))

    def context_menu(self, *names: str) -> QMenu:
        menu = QMenu(self._window)
        menu.setToolTipsVisible(True)
        menu.addActions([self[name] for name in names])
        return menu

    def _run(self, command: Command, _checked: bool = False) -> None:
        commit_typing(self._window)
        try:
            if reason := command.why_not():
                raise SapwoodError(reason)
            command.run()
        except SapwoodError as error:
            self._messages.refuse(error)
        self.refresh()

    def refresh(self) -> None:
        for command, action in self._commands.values():
            reason = command.why_not()
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setEnabled(not reason)
            action.setToolTip(tooltip(reason or command.text.rstrip("…") + (f" ({keys})" if keys else "")))
            if command.checked:
                action.setChecked(command.checked())
        for name, button in zip(CRITERIA, self._criteria.buttons, strict=True):
            allow(button, self._commands[name][0].why_not())
        self._criteria.show_choice(
            next((k for k, name in enumerate(CRITERIA) if self[name].isChecked()), None)
        )
