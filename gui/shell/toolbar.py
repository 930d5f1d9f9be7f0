"""The toolbar: the everyday commands, the page switch and the Export menu."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout, QMenu, QToolButton

from sapwood.gui.shell.actions import Actions
from sapwood.gui.shell.style import icon
from sapwood.gui.widgets.controls import Segmented, button, holder, row
from sapwood.gui.widgets.drawing.theme import Theme

# Each command's name, which is its icon's too, and its short word.
_TOOLS = {"open": "Open", "save": "Save", "table": "Table", "undo": "Undo", "redo": "Redo", "learn": "Learn"}


class ActionSwitch(Segmented):
    """Checkable actions side by side. It is absent while they leave no choice."""

    def __init__(self, commands: Actions, names: Sequence[str]) -> None:
        self._choices: list[QAction] = [commands[name] for name in names]
        super().__init__(*(action.text() for action in self._choices))
        self.chosen.connect(self._choose)
        commands.refreshed.connect(self._follow)

    def _choose(self, position: int) -> None:
        self._choices[position].trigger()

    def _follow(self) -> None:
        for action, each in zip(self._choices, self.buttons, strict=True):
            each.setVisible(action.isVisible())
            each.setEnabled(action.isEnabled())
            each.setToolTip(action.toolTip())
        self.show_choice(next((k for k, action in enumerate(self._choices) if action.isChecked()), None))
        self.setVisible(sum(action.isVisible() for action in self._choices) > 1)


def _tool(name: str) -> QToolButton:
    tool = button(name)
    tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    tool.setIconSize(QSize(16, 16))
    return tool


class Toolbar(QFrame):
    def __init__(self, commands: Actions, pages: Sequence[str], export_menu: QMenu) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self._commands = commands
        tools = []
        for name, word in _TOOLS.items():
            commands[name].setIconText(word)
            commands[name].setIconVisibleInMenu(False)
            tools.append(_tool(word))
            tools[-1].setDefaultAction(commands[name])
        self.switch = ActionSwitch(commands, pages)
        self.switch.setObjectName("page_switch")
        self._export = _tool("Export")
        self._export.setText("Export ▾")
        self._export.setMenu(export_menu)
        self._export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        grid = QGridLayout(self)
        grid.setContentsMargins(6, 0, 8, 4)
        grid.addWidget(holder(row(*tools, None, spacing=2)), 0, 0)
        grid.addWidget(self.switch, 0, 1)
        grid.addWidget(holder(row(None, self._export)), 0, 2)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(2, 1)
        self.setFixedHeight(37)

    def paint_icons(self, theme: Theme) -> None:
        self._export.setIcon(icon("export", theme))
        for name in _TOOLS:
            self._commands[name].setIcon(icon(name, theme))
