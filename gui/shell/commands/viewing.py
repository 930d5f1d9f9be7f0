"""Commands that move around a document and export pictures of it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from sapwood.gui.canvas.export import tree_picture
from sapwood.gui.canvas.panel import CanvasPanel
from sapwood.gui.chart.export_dialog import copy_picture, open_export
from sapwood.gui.chart.panel import ChartPanel
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.shell.commands.editing import on_node
from sapwood.gui.state.session import Session
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.model.tree.edits.structure import why_not_prune


class Viewing:
    def __init__(
        self, session: Session, canvas_panel: CanvasPanel, chart: ChartPanel, inspector: QWidget
    ) -> None:
        self._session, self._chart = session, chart
        self._canvas, self._finder = canvas_panel.canvas, canvas_panel.finder
        self._panels = (self._canvas, inspector, chart.view)

    def export_entries(self) -> list[Entry]:
        session, chart = self._session, self._chart

        def why_no_chart() -> str:
            return "" if chart.view.bars else chart.view.notice

        return [
            Command(
                "export_chart",
                "Export chart…",
                partial(open_export, session, chart, chart.picture, True),
                ("Ctrl+E",),
                why_no_chart,
            ),
            Command(
                "export_tree",
                "Export tree…",
                partial(open_export, session, chart, self._tree_picture),
                ("Ctrl+Shift+E",),
            ),
            Command(
                "copy_chart",
                "Copy chart",
                lambda: copy_picture(session, chart.picture()),
                ("Ctrl+Shift+C",),
                why_no_chart,
            ),
            Command("copy_tree", "Copy tree", lambda: copy_picture(session, self._tree_picture())),
        ]

    def view_entries(self) -> list[Entry]:
        session, canvas = self._session, self._canvas

        def why_one_tree() -> str:
            return "" if len(session.ensemble.trees) > 1 else "There is only one tree."

        return [
            Command("zoom_in", "Zoom in", partial(canvas.zoom_by, 1.25), ("Ctrl++", "Ctrl+=")),
            Command("zoom_out", "Zoom out", partial(canvas.zoom_by, 0.8), ("Ctrl+-",)),
            Command("fit", "Fit", canvas.fit, ("Ctrl+0",)),
            None,
            Command(
                "fold",
                "Fold or unfold",
                lambda: canvas.toggle_fold(session.node or 0),
                ("F",),
                on_node(session, why_not_prune),
            ),
            Command("unfold_all", "Unfold all", partial(canvas.fold_all, False), ("Ctrl+Shift+U",)),
            Command("fold_all", "Fold to a readable depth", partial(canvas.fold_all, True), ("Ctrl+U",)),
            None,
            Command("find", "Find a feature", self._find, ("Ctrl+F",)),
            Command("next_tree", "Next tree", partial(self._turn, 1), ("Ctrl+PgDown",), why_one_tree),
            Command("previous_tree", "Previous tree", partial(self._turn, -1), ("Ctrl+PgUp",), why_one_tree),
            Command("next_panel", "Next panel", self._next_panel, ("F6",)),
            self._chart.method_menu,
        ]

    def _tree_picture(self, _: int = 0) -> Picture:
        session = self._session
        return tree_picture(session.attribution, session.tree_index, self._canvas.folding, session.conceal)

    def _find(self) -> None:
        self._finder.setFocus()
        self._finder.selectAll()

    def _turn(self, step: int) -> None:
        self._session.select_node(0, (self._session.tree_index + step) % len(self._session.ensemble.trees))

    def _next_panel(self) -> None:
        focus = self._canvas.window().focusWidget()
        current = next((k for k, panel in enumerate(self._panels) if focus and panel.isAncestorOf(focus)), -1)
        panel = self._panels[(current + 1) % len(self._panels)]
        # A panel of pages hands the focus to its tab bar, which may be hidden.
        for widget in (panel.focusProxy() or panel, *panel.findChildren(QWidget)):
            takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            if takes_focus and widget.isVisible() and widget.isEnabled():
                widget.setFocus()
                return
