"""The rows in the selected node."""

from sapwood.gui.panels.live_panel import LivePanel
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, chooser, column, refill, row
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.common.arrays import Ints
from sapwood.model.common.labels import label_of
from sapwood.model.common.numerals import counted
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.questions import arrival


class RowsWindow(LivePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._selection = workspace.selection
        self._members = self.live("Finding rows", quiet=True)
        self._words = OneLine("strong")
        self.side = chooser("Table", [], 14)
        self.side.activated.connect(lambda position: self._selection.select_table(self._names[position]))
        self._names: list[str] = []
        self._selection.table_changed.connect(self.follow)
        self.table = Grid("node_rows", "Rows in the node")
        self.setLayout(
            column(row(self._words, self.side, stretch=0), self.table, margins=(12, 10, 12, 12), stretch=1)
        )

    def refresh(self) -> None:
        tree = self._selection.tree
        node = self._selection.node or 0
        rows = None
        if dataset := self._document.dataset:
            name = dataset.name_or_usual(self._selection.table)
            self._names = list(dataset.named)
            refill(self.side, self._names, self._names.index(name))
            rows = dataset.rows_named(name)
        members = self._members.get((rows, tree, node), lambda _: rows.at(tree, node)) if rows else None
        if rows is None or members is None:
            self._words.setText(self._members.note if rows else "No table is attached.")
            self.table.fill([], 0)
            return
        where = f"reach {arrival(self._document.ensemble, tree, node)}" if node else "reach the root"
        self._words.setText(f"{counted(len(members), 'row')} {where}")
        self.table.fill(
            _columns(
                rows,
                rows.index[members],
                self._document.ensemble.attachment.targets if self._document.ensemble.attachment else (),
            ),
            len(members),
        )


def _columns(rows: Rows, index: Ints, targets: tuple[str, ...]) -> list[GridColumn]:
    table = rows.inputs.table

    def number(name: str) -> GridColumn:
        return GridColumn(name, lambda k: label_of(rows.inputs.columns[name].numbers()[index[k]]), 110, True)

    if table is None:
        return list(map(number, rows.inputs.columns))

    def shown(name: str) -> GridColumn:
        each = table.columns[name]
        return GridColumn(name, lambda k: each.cell_text(index[k]), 110)

    names = sorted(table.columns, key=lambda name: name not in targets)
    return [GridColumn("Row", lambda k: str(table.lines[index[k]]), 64), *map(shown, names)]
