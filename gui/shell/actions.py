"""Menus, built from the commands and kept in step with the document."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from sapwood.gui.shell.commands.command import Command, Entry, Submenu
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import Field, menu_text
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.model.common.errors import SapwoodError


def commit_typing(window: QWidget) -> None:
    """Shortcuts and toolbar buttons leave the focus in a field, whose text must count first."""
    if isinstance(field := window.focusWidget(), Field):
        field.commit()


class Actions(QObject):
    refreshed = Signal()

    def __init__(
        self, workspace: Workspace, window: QMainWindow, menus: Mapping[str, Sequence[Entry]]
    ) -> None:
        super().__init__(window)
        self._document = workspace.document
        self._messages = workspace.messages
        self._window = window
        self._commands: dict[str, tuple[Command, QAction]] = {}
        self.submenus: dict[str, QMenu] = {}
        self._menus = [
            self._fill(window.menuBar().addMenu(title), entries) for title, entries in menus.items()
        ]
        workspace.selection.page_changed.connect(self.refresh)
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

    def _fill(self, menu: QMenu, entries: Sequence[Entry]) -> QMenu:
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(self.refresh)
        for entry in entries:
            if isinstance(entry, QMenu):
                menu.addMenu(entry)
            elif isinstance(entry, Submenu):
                self.submenus[entry.name] = self._fill(menu.addMenu(entry.text), entry.entries)
            elif entry is None:
                menu.addSeparator()
            else:
                menu.addAction(self._action(entry))
        return menu

    def context_menu(self, *names: str) -> QMenu:
        """Of these commands, those that apply just now. The menu lasts until it is closed."""
        menu = QMenu(self._window)
        menu.setObjectName("context_menu")
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self[name] for name in names if self[name].isEnabled()])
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
            action.setVisible(command.applies())
            action.setEnabled(not reason)
            action.setToolTip(tooltip(reason or command.text.rstrip("…") + (f" ({keys})" if keys else "")))
            if command.checked:
                action.setChecked(command.checked())
        for menu in self._menus:
            menu.menuAction().setVisible(not menu.isEmpty())
        self.refreshed.emit()
