"""The canvas with what surrounds it: breadcrumb, legend, find and zoom."""

import html

import numpy as np
from PySide6.QtCore import QPoint, QStringListModel, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCompleter, QFrame, QLabel, QLineEdit, QSizePolicy

from sapwood.gui.canvas.branching import Branching
from sapwood.gui.canvas.class_menu import ClassMenu
from sapwood.gui.canvas.invitation import Invitation
from sapwood.gui.canvas.keys import Keys
from sapwood.gui.canvas.legend import Legend
from sapwood.gui.canvas.overview import Overview
from sapwood.gui.canvas.pointer import Pointer
from sapwood.gui.canvas.typist import Typist
from sapwood.gui.canvas.view import Canvas
from sapwood.gui.state.document import Document
from sapwood.gui.state.selection import Selection
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import button, column, label, row
from sapwood.gui.widgets.drawing.text import BODY, elide, width_of
from sapwood.model.tree.edge_words import arrival


class Breadcrumb(QLabel):
    def __init__(self, document: Document, selection: Selection, view_options: ViewOptions) -> None:
        super().__init__()
        self._document = document
        self._selection = selection
        self._view_options = view_options
        self.setObjectName("breadcrumb")
        self.setAccessibleName("Path to the selected node")
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.linkActivated.connect(self._go)
        for changed in (document.changed, selection.changed, view_options.changed):
            changed.connect(self._refresh)

    def _go(self, node: str) -> None:
        self._selection.select_node(int(node))

    def _refresh(self) -> None:
        crumbs = []
        path = self._selection.tree.shape.path(self._selection.node or 0)
        root = "Root" if len(self._document.ensemble.trees) == 1 else f"Tree {self._selection.tree_index + 1}"
        room = self.width() - width_of(f"{root}  ›  …", BODY)
        for node in path[:0:-1]:
            words = elide(arrival(self._document.ensemble, self._selection.tree, node), BODY, 220)
            room -= width_of(f"  ›  {words}", BODY)
            crumbs.append((node, words if room > 0 else "…"))
            if room <= 0:
                break
        style = f"color:{self._view_options.theme.muted};text-decoration:none"
        links = (f'<a href="{n}" style="{style}">{html.escape(w)}</a>' for n, w in [(0, root), *crumbs[::-1]])
        self.setText("&nbsp; › &nbsp;".join(links))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()


class Finder(QLineEdit):
    """Each Enter goes to the next split on a matching feature, strongest first."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self._selection = workspace.selection
        self._measures = workspace.measures
        self._messages = workspace.messages
        self.setObjectName("find")
        self.setPlaceholderText("Find a feature")
        self.setAccessibleName("Find a feature")
        self.setFixedWidth(140)
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)
        self.textEdited.connect(self._light_up)
        self.returnPressed.connect(self._next)
        self._document.opened.connect(self.clear)

    def _match(self) -> int | None:
        wanted = self.text().strip().casefold()
        attribution = self._measures.attribution
        names = [name.casefold() for name in attribution.importance.titles]
        if wanted in names:
            return names.index(wanted)
        return next(
            (int(bar) for bar in attribution.importance.ranking if wanted and wanted in names[bar]), None
        )

    def _light_up(self) -> None:
        names = self._measures.attribution.names
        titles = list(self._measures.attribution.importance.titles)
        bar = self._match()
        if self._names.stringList() != titles:
            self._names.setStringList(titles)
        self._selection.select_bar(None if bar is None else names[bar])

    def _next(self) -> None:
        bar = self._match()
        splits = None if bar is None else self._measures.attribution.splits_of(bar)
        if bar is None or splits is None or not len(splits.node):
            self._messages.say(f"No split uses a feature named like “{self.text()}”.")
            return
        current = np.flatnonzero(
            (splits.tree == self._selection.tree_index) & (splits.node == self._selection.node)
        )
        turn = (int(current[0]) + 1) % len(splits.node) if len(current) else 0
        self._selection.select_node(
            int(splits.node[turn]), int(splits.tree[turn]), self._measures.attribution.names[bar]
        )
        self._messages.say(f"Split {turn + 1:,} of {len(splits.node):,}. Press Enter for the next.")


class CanvasPanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("role", "ground")
        self.canvas = canvas = Canvas(workspace)
        self.overview = Overview(canvas, workspace.view_options)
        self.finder = Finder(workspace)
        self.legend = Legend(canvas, workspace.view_options)
        self.branching = Branching(workspace, self)
        self.typist = Typist(workspace, canvas, self.legend, self.branching, self)
        self.class_menu = ClassMenu(workspace, self.typist, self)
        Invitation(workspace.view_options, canvas, self.typist)
        Keys(workspace.selection, canvas, self.typist)
        Pointer(workspace, canvas, self.branching, self.typist)
        self.legend.double_clicked.connect(self.typist.open_class)
        self.legend.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.legend.customContextMenuRequested.connect(self._show_class_menu)
        self._zoom = label("", "muted")
        controls = (
            button("−", lambda: canvas.zoom_by(0.8), "Zoom out"),
            self._zoom,
            button("+", lambda: canvas.zoom_by(1.25), "Zoom in"),
            button("Fit", canvas.fit, "Fit the tree to the view"),
        )
        header = row(
            Breadcrumb(workspace.document, workspace.selection, workspace.view_options),
            self.finder,
            margins=(20, 8, 12, 0),
            stretch=0,
            spacing=12,
        )
        footer = row(self.legend, *controls, margins=(20, 0, 8, 4), stretch=0, spacing=2)
        self.setLayout(column(header, canvas, footer, spacing=0, stretch=1))
        canvas.view_changed.connect(self._show_zoom)

    def _show_class_menu(self, point: QPoint) -> None:
        if self.class_menu.menuAction().isVisible():
            self.class_menu.popup(self.legend.mapToGlobal(point))

    def _show_zoom(self) -> None:
        zoom = self.canvas.view.zoom
        self._zoom.setText(f"{zoom:.0%}" if zoom >= 0.01 else "<1%")
