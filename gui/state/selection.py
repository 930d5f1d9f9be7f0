"""What the user is looking at. All pages and panels share one selection."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from PySide6.QtCore import QObject, Signal

from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree


class Page(Enum):
    TREE = auto()
    FEATURES = auto()
    ROWS = auto()
    SCORE = auto()


@dataclass(frozen=True)
class Bookmark:
    """A selection that survives edits, because it names its node by id and not by position."""

    tree_index: int = 0
    node_id: int | None = None
    bar: str | None = None

    @classmethod
    def at(cls, ensemble: Ensemble, place: Place) -> "Bookmark":
        return cls(place.tree, int(ensemble.trees[place.tree].id[place.node]))


class Selection(QObject):
    """Its signals tell of the user's choices. What an edit does to it is part of `Document.changed`."""

    changed = Signal()  # the node, the bar or the open tree
    tree_changed = Signal()
    route_changed = Signal()
    row_changed = Signal()
    table_changed = Signal()
    page_changed = Signal()

    def __init__(self, ensemble: Ensemble, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._ensemble = ensemble
        self._bookmark = Bookmark()
        self._node: int | None = None
        self._route: list[int] | None = None
        self._row = 0
        self._narrows_rows = False
        self._table = ""
        self._page = Page.TREE

    @property
    def bookmark(self) -> Bookmark:
        return self._bookmark

    @property
    def tree_index(self) -> int:
        return self._bookmark.tree_index

    @property
    def tree(self) -> Tree:
        return self._ensemble.trees[self.tree_index]

    @property
    def node(self) -> int | None:
        """The selected node's position in the open tree."""
        return self._node

    @property
    def place(self) -> Place | None:
        return None if self._node is None else Place(self.tree_index, self._node)

    @property
    def bar(self) -> str | None:
        return self._bookmark.bar

    @property
    def route(self) -> list[int] | None:
        """The path of one row through the open tree."""
        return self._route

    @property
    def row(self) -> int:
        """The selected row's position among the rows on show."""
        return self._row

    @property
    def narrows_rows(self) -> bool:
        """Whether only the rows in the selected node are listed."""
        return self._narrows_rows

    @property
    def table(self) -> str:
        """The name of the rows on show. `Dataset.name_or_usual` settles one that is empty or gone."""
        return self._table

    @property
    def page(self) -> Page:
        return self._page

    def select_node(self, node: int | None, tree_index: int | None = None, bar: str | None = None) -> None:
        if tree_index is None:
            tree_index = self.tree_index
        is_another_tree = tree_index != self.tree_index
        node_id = None if node is None else int(self._ensemble.trees[tree_index].id[node])
        self._bookmark = Bookmark(tree_index, node_id, bar)
        self._node = node
        if is_another_tree:
            self._route = None
            self.tree_changed.emit()
        self.changed.emit()

    def select_bar(self, name: str | None) -> None:
        self.select_node(None, bar=name)

    def select_row(self, row: int) -> None:
        if row != self._row:
            self._row = row
            self.row_changed.emit()

    def narrow_rows(self, narrows: bool) -> None:
        self._narrows_rows = narrows
        self.row_changed.emit()

    def select_table(self, name: str) -> None:
        if name != self._table:
            self._table = name
            self._row = 0
            self.table_changed.emit()

    def show_page(self, page: Page) -> None:
        if page is not self._page:
            self._page = page
            self.page_changed.emit()

    def light_route(self, route: list[int] | None) -> None:
        if route != self._route:
            self._route = route
            self.route_changed.emit()

    def start_over(self, ensemble: Ensemble) -> None:
        """For the document, which announces the change itself."""
        self._row = 0
        self._narrows_rows = False
        self._table = ""
        self._page = Page.TREE
        self.restore(ensemble, Bookmark.at(ensemble, Place(0, 0)))

    def restore(self, ensemble: Ensemble, bookmark: Bookmark) -> None:
        """For the document, which announces the change itself."""
        self._ensemble = ensemble
        self._bookmark = replace(bookmark, tree_index=min(bookmark.tree_index, len(ensemble.trees) - 1))
        self._node = None if bookmark.node_id is None else self.tree.find(bookmark.node_id)
        self._route = None
