"""The pages of the window, and the switch between them."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from sapwood.gui.pages.page import HasChart, PageKind
from sapwood.gui.pages.tree.page import TreePage
from sapwood.gui.shell.commands.command import Command
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import focus_first
from sapwood.model.compute.prediction import why_not_route


class TreeKind(PageKind):
    page = Page.TREE
    title = "Tree"

    def applies(self) -> bool:
        return True

    def build(self) -> QWidget:
        return TreePage(self._workspace)


class FeaturesKind(PageKind):
    page = Page.FEATURES
    title = "Features"

    def build(self) -> QWidget:
        from sapwood.gui.pages.features.page import FeaturesPage

        return FeaturesPage(self._workspace)


class RowsKind(PageKind):
    page = Page.ROWS
    title = "Rows"

    def applies(self) -> bool:
        """A typed tree has it only for as long as it explains a row."""
        workspace = self._workspace
        is_open = workspace.selection.page is self.page
        return super().applies() or (is_open and not why_not_route(workspace.document.ensemble))

    def build(self) -> QWidget:
        from sapwood.gui.pages.rows.page import RowsPage

        return RowsPage(self._workspace)


class ScoreKind(PageKind):
    page = Page.SCORE
    title = "Score"

    def why_not(self) -> str:
        return "" if self._workspace.document.dataset else "No table is attached. Use Data › Attach a table."

    def build(self) -> QWidget:
        from sapwood.gui.pages.score.page import ScorePage

        return ScorePage(self._workspace)


PAGES: tuple[type[PageKind], ...] = (TreeKind, FeaturesKind, RowsKind, ScoreKind)


class Pages(QStackedWidget):
    """Shows the page that the selection names."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._selection = workspace.selection
        self._view_options = workspace.view_options
        self._jobs = workspace.jobs
        self._kinds = {kind.page: kind(workspace) for kind in PAGES}
        self._built: dict[Page, QWidget] = {}
        self._document = workspace.document
        self._is_untouched = True  # nothing has been chosen since the document opened
        self._document.opened.connect(partial(self._set_untouched, True))
        self._selection.changed.connect(partial(self._set_untouched, False))
        self._selection.page_changed.connect(partial(self._set_untouched, False))
        self._selection.page_changed.connect(self._follow)
        workspace.on_change(self._follow)

    def widget_of(self, page: Page) -> QWidget:
        if page not in self._built:
            self._built[page] = self._kinds[page].build()
            self.addWidget(self._built[page])
            if page is not Page.TREE:  # which is built before the window shows
                self._jobs.give_way()
        return self._built[page]

    def with_chart(self) -> HasChart | None:
        """The open page, if it has a chart of its own."""
        widget = self.currentWidget()
        return widget if isinstance(widget, HasChart) else None

    def commands(self) -> list[Command]:
        return [
            Command(
                f"page_{page.name.lower()}",
                kind.title,
                partial(self._selection.show_page, page),
                (f"Ctrl+{number}",),
                partial(self._why_not, page),
                checked=partial(self._is_open, page),
                applies=partial(self._is_offered, page),
            )
            for number, (page, kind) in enumerate(self._kinds.items(), 1)
        ]

    def _is_open(self, page: Page) -> bool:
        return self._selection.page is page

    def _is_offered(self, page: Page) -> bool:
        """One page alone is no choice."""
        offered = [kind.page for kind in self._kinds.values() if kind.applies()]
        return page in offered and len(offered) > 1

    def _why_not(self, page: Page) -> str:
        if page is not Page.TREE and self._view_options.conceal:
            return "Leave Practice to see this page."
        return self._kinds[page].why_not()

    def focus_page(self) -> None:
        """Before the window shows, too."""
        page = self.widget_of(self._selection.page)
        (page.canvas_panel.canvas if isinstance(page, TreePage) else page).setFocus()

    def _set_untouched(self, is_untouched: bool) -> None:
        self._is_untouched = is_untouched

    def _follow(self) -> None:
        if self._is_untouched and self._document.dataset and len(self._document.ensemble.trees) > 1:
            self._selection.show_page(Page.FEATURES)  # one tree of many says little
        page = self._selection.page
        if not self._kinds[page].applies() or self._why_not(page):
            self._selection.show_page(Page.TREE)
        elif (widget := self.widget_of(page)) is not self.currentWidget():
            self.setCurrentWidget(widget)
            focus_first(widget)
