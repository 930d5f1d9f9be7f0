"""The main window. It wires the parts together and does nothing else."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QAbstractAnimation, QByteArray, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QWidget

from sapwood.gui.inspector.working_view import WorkingView
from sapwood.gui.pages.tree.page import TreePage
from sapwood.gui.shell.actions import Actions
from sapwood.gui.shell.appearance import Appearance
from sapwood.gui.shell.banner import Banner
from sapwood.gui.shell.commands.command import Command, Entry, Submenu
from sapwood.gui.shell.commands.data import Data
from sapwood.gui.shell.commands.documents import Documents
from sapwood.gui.shell.commands.editing import CRITERIA, Editing
from sapwood.gui.shell.commands.help import help_entries
from sapwood.gui.shell.commands.pasting import Pasting
from sapwood.gui.shell.commands.practice import Practice
from sapwood.gui.shell.commands.rules import rule_entries
from sapwood.gui.shell.commands.viewing import Viewing, on_tree_page
from sapwood.gui.shell.pages import Pages
from sapwood.gui.shell.presentation import Presentation
from sapwood.gui.shell.recovery import Recovery
from sapwood.gui.shell.status import Status
from sapwood.gui.shell.style import icon, palette_of, style_sheet
from sapwood.gui.shell.tables.attached_rows import AttachedRows
from sapwood.gui.shell.toolbar import ActionSwitch, Toolbar
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import column, holder
from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.gui.widgets.settings import settings
from sapwood.model.model import Model

_SIZE, _FRAME = QSize(1440, 900), QSize(16, 48)


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._appearance = Appearance(self)
        theme = self._appearance.theme
        self.setStyleSheet(style_sheet(theme))
        self.workspace = workspace = Workspace.of(model, theme, self)
        self._document = workspace.document
        self._view_options = workspace.view_options
        self._jobs = workspace.jobs
        self.banner = Banner()
        self.status = Status(workspace)
        self.pages = Pages(workspace)
        tree_page = self.pages.widget_of(Page.TREE)
        assert isinstance(tree_page, TreePage)
        self.tree_page = tree_page
        self.canvas_panel = tree_page.canvas_panel
        self.canvas = self.canvas_panel.canvas
        self.inspector = tree_page.inspector
        self.chart = tree_page.chart
        self.documents = Documents(workspace, self)
        reopen = partial(self.documents.replace_with, unsaved=True)
        self.recovery = Recovery(workspace.document, workspace.jobs, self.banner, reopen)
        self.attached_rows = AttachedRows(workspace.document, workspace.jobs, self, self.banner)
        self.data = Data(workspace, self, self.documents, self.inspector)
        self.presentation = Presentation(workspace, self, tree_page, self._chrome)
        pasting = Pasting(workspace, self, self.data.preview)
        self._editing = Editing(workspace, self.canvas_panel, tree_page.growth, pasting)
        self.commands = Actions(workspace, self, self._menus())
        page_names = [command.name for command in self.pages.commands()]
        self.toolbar = Toolbar(self.commands, page_names, self.commands.submenus["export"])
        self.chart.add_control(ActionSwitch(self.commands, CRITERIA))
        self._arrange()
        self._connect()
        self._paint_with(theme)
        self._document.announce()
        self._show_guide()
        self.attached_rows.fetch()
        self.pages.focus_page()

    def _menus(self) -> dict[str, list[Entry]]:
        viewing = Viewing(self.workspace, self.canvas_panel, self.chart, self.inspector, self.pages)
        close = Command("quit", "Quit", self.close, ("Ctrl+Q",))
        return {
            "&File": [
                *self.documents.entries(),
                None,
                Submenu(
                    "export", "Export", [*viewing.export_entries(), None, *rule_entries(self.workspace, self)]
                ),
                None,
                close,
            ],
            "&Edit": on_tree_page(
                self.workspace.selection,
                self._editing.edit_entries(),
            ),
            "&View": [
                *self.pages.commands(),
                None,
                *viewing.view_entries(),
                None,
                self.presentation.command(),
                self._appearance.menu(),
            ],
            "&Data": self.data.entries(),
            "E&xamples": [*self.documents.example_entries(), None, *self.data.sample_entries()],
            "&Practice": Practice(self.workspace, self, self.documents, self.inspector).entries(),
            "&Help": help_entries(self),
        }

    def _chrome(self) -> list[QWidget]:
        return [self.menuBar(), self.toolbar, self.banner, self.status]

    def _arrange(self) -> None:
        # A hidden menu bar takes its shortcuts with it, and these are wanted in a presentation.
        self.addActions(
            [self.commands[name] for name in ("present", "zoom_in", "zoom_out", "fit", "undo", "redo")]
        )
        self.setCentralWidget(holder(column(self.toolbar, self.banner, self.pages, spacing=0, stretch=2)))
        self.setStatusBar(self.status)
        self.setWindowIcon(icon("sapwood", size=128))
        self.setAcceptDrops(True)
        has_screen = QGuiApplication.platformName() != "offscreen"
        self.resize(_SIZE.boundedTo(self.screen().availableSize() - _FRAME if has_screen else _SIZE))
        if isinstance(stored := settings().value("layout/window"), QByteArray):
            self.restoreGeometry(stored)

    def _connect(self) -> None:
        self.inspector.stop_early_asked.connect(self.commands["stop_early"].trigger)
        self.workspace.messages.command_asked.connect(self._run_command)
        self.workspace.messages.refused.connect(self.banner.refuse)
        self._document.changed.connect(self._show_title)
        self._document.history_changed.connect(self._show_title)
        self._document.history_changed.connect(self._forget_refusal)
        self._document.opened.connect(self._forget_refusal)
        self._document.opened.connect(self._show_guide)
        self._document.opened.connect(self.canvas.setFocus)
        self._appearance.changed.connect(self._follow_appearance)
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self._show_node_menu)

    def set_theme(self, theme: Theme) -> None:
        if theme != self._view_options.theme:
            self.setStyleSheet(style_sheet(theme))
            self._paint_with(theme)
            self._view_options.set_theme(theme)

    def _paint_with(self, theme: Theme) -> None:
        self.setPalette(palette_of(theme))
        self.toolbar.paint_icons(theme)

    @property
    def settled(self) -> bool:
        """Whether everything that was asked for is on screen."""
        if any(each.state() == each.State.Running for each in self.findChildren(QAbstractAnimation)):
            return False
        return self._jobs.idle and all(view.settled for view in self.findChildren(WorkingView))

    def _run_command(self, name: str) -> None:
        self.commands[name].trigger()

    def _follow_appearance(self) -> None:
        self.set_theme(self._appearance.theme)

    def _show_guide(self) -> None:
        self.banner.drop("guide")
        if guide := self._document.ensemble.guide:
            self.banner.tell("guide", guide)

    def _forget_refusal(self) -> None:
        self.banner.drop("refusal")

    def _show_node_menu(self, point: QPoint) -> None:
        if self.workspace.selection.node is None:
            menu = self.commands.context_menu("fit", *self._editing.context_names())
            menu.addMenu(self.canvas_panel.class_menu)
        else:
            menu = self.commands.context_menu(*self._editing.context_names())
        menu.popup(self.canvas.mapToGlobal(point))

    def _show_title(self) -> None:
        name = (
            self._document.path.name if self._document.path else self._document.ensemble.title or "Untitled"
        )
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Sapwood")
        self.setWindowModified(not self._document.is_clean)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.documents.open_path(
            next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.documents.saving.may_discard() or not self._jobs.wind_up():
            event.ignore()
            return
        self.recovery.close()
        self.presentation.leave()
        settings().setValue("layout/window", self.saveGeometry())
        self.tree_page.remember_layout()
        self.closed.emit()
