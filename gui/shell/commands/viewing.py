"""Commands that move around a document and export pictures of it."""

from dataclasses import replace
from functools import partial

from sapwood.gui.canvas.export import tree_picture
from sapwood.gui.canvas.panel import CanvasPanel
from sapwood.gui.chart.panel import ChartPanel
from sapwood.gui.inspector.working_picture import working_picture
from sapwood.gui.pages.tree.side_panel import Inspector
from sapwood.gui.panels.export_dialog import open_export
from sapwood.gui.shell.commands.command import Command, Entry
from sapwood.gui.shell.commands.editing import on_node
from sapwood.gui.shell.pages import Pages
from sapwood.gui.state.selection import Page, Selection
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import focus_first
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.model.tree.edits.structure import why_not_prune


def on_tree_page(selection: Selection, entries: list[Entry]) -> list[Entry]:
    """The entries, kept from acting on a tree that is out of sight. Undo, redo and paste work everywhere."""

    def why_not(command: Command) -> str:
        return command.why_not() if selection.page is Page.TREE else "Go to the Tree page first."

    return [
        replace(entry, why_not=partial(why_not, entry))
        if isinstance(entry, Command) and entry.name not in ("undo", "redo", "paste")
        else entry
        for entry in entries
    ]


class Viewing:
    def __init__(
        self,
        workspace: Workspace,
        canvas_panel: CanvasPanel,
        chart: ChartPanel,
        inspector: Inspector,
        pages: Pages,
    ) -> None:
        self._document = workspace.document
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._measures = workspace.measures
        self._exports = workspace.exports
        self._chart = chart
        self._pages = pages
        self._calculation = inspector.calculation
        self._canvas = canvas_panel.canvas
        self._finder = canvas_panel.finder
        self._panels = (self._canvas, inspector, chart.view)

    def export_entries(self) -> list[Entry]:
        chart = self._chart

        export = partial(open_export, self._exports, chart)
        return [
            Command("export_tree", "Export tree…", partial(export, self._tree_picture), ("Ctrl+Shift+E",)),
            Command(
                "export_chart",
                "Export chart…",
                lambda: export(self._chart_picture, self._pages.with_chart() is None),
                ("Ctrl+E",),
                self._why_no_chart,
            ),
            Command(
                "export_working",
                "Export working…",
                partial(export, self._working_picture),
                ("Ctrl+Shift+W",),
                self._why_no_working,
            ),
            None,
            Command("copy_tree", "Copy tree", lambda: self._exports.copy(self._tree_picture())),
            Command(
                "copy_chart",
                "Copy chart",
                lambda: self._exports.copy(self._chart_picture()),
                ("Ctrl+Shift+C",),
                self._why_no_chart,
            ),
        ]

    def _chart_picture(self, most_bars: int = 25) -> Picture | None:
        page = self._pages.with_chart()
        return page.chart_picture() if page else self._chart.picture(most_bars)

    def _why_no_chart(self) -> str:
        return "" if self._pages.with_chart() else self._chart.why_no_bars()

    def view_entries(self) -> list[Entry]:
        canvas = self._canvas

        def has_trees() -> bool:
            return len(self._document.ensemble.trees) > 1

        on_canvas: list[Entry] = [
            Command("zoom_in", "Zoom in", partial(canvas.zoom_by, 1.25), ("Ctrl++", "Ctrl+=")),
            Command("zoom_out", "Zoom out", partial(canvas.zoom_by, 0.8), ("Ctrl+-",)),
            Command("fit", "Fit", canvas.fit, ("Ctrl+0",)),
            None,
            Command(
                "fold",
                "Fold or unfold",
                lambda: canvas.toggle_fold(self._selection.node or 0),
                ("Ctrl+.",),
                on_node(self._document, self._selection, why_not_prune),
            ),
            Command("unfold_all", "Unfold all", partial(canvas.fold_all, False), ("Ctrl+Shift+U",)),
            Command("fold_all", "Fold to a readable depth", partial(canvas.fold_all, True), ("Ctrl+U",)),
            None,
            Command("find", "Find a feature", self._find, ("Ctrl+F",)),
            Command("next_tree", "Next tree", partial(self._turn, 1), ("Ctrl+PgDown",), applies=has_trees),
            Command(
                "previous_tree", "Previous tree", partial(self._turn, -1), ("Ctrl+PgUp",), applies=has_trees
            ),
            Command("next_panel", "Next panel", self._next_panel, ("F6",)),
        ]
        return [*on_tree_page(self._selection, on_canvas), self._chart.method_menu]

    def _tree_picture(self, _: int = 0) -> Picture:
        return tree_picture(
            self._measures.attribution,
            self._selection.tree_index,
            self._canvas.folding,
            self._view_options.conceal,
        )

    def _working_picture(self, _: int) -> Picture | None:
        working = self._calculation.current_working()
        return working_picture(working) if working.steps else None

    def _why_no_working(self) -> str:
        if self._view_options.conceal:
            return "Practice hides the working."
        is_selected = self._selection.node is not None or self._selection.bar
        return "" if is_selected else "Select a node or a feature first."

    def _find(self) -> None:
        self._finder.setFocus()
        self._finder.selectAll()

    def _turn(self, step: int) -> None:
        self._selection.select_node(
            0, (self._selection.tree_index + step) % len(self._document.ensemble.trees)
        )

    def _next_panel(self) -> None:
        focus = self._canvas.window().focusWidget()
        current = next((k for k, panel in enumerate(self._panels) if focus and panel.isAncestorOf(focus)), -1)
        focus_first(self._panels[(current + 1) % len(self._panels)])
