"""The preview of a table, where the user says what to predict and from what."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QAbstractItemModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QHeaderView,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from sapwood.gui.shell.tables.table_form import TABLE_KINDS, TableForm
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.view_options import ViewOptions
from sapwood.gui.widgets.controls import (
    Segmented,
    chooser,
    column,
    label,
    menu_text,
    push_button,
    row,
    spinner,
)
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.gui.widgets.file_dialogs import ask_open_path
from sapwood.gui.widgets.grid import Index
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress, part
from sapwood.model.loading import HELD_OUT_SHARE, fit
from sapwood.model.model import Model
from sapwood.model.tables.files import read_table
from sapwood.model.tables.table import Table
from sapwood.model.training.fitting import TREES
from sapwood.model.training.starting import (
    ColumnSummary,
    column_summaries,
)
from sapwood.model.tree.attachment import Kind, ModelKind

_KINDS: dict[Kind, str] = {
    "number": "Number",
    "category": "Category",
    "date": "Date",
    "time": "Time of day",
    "loose_number": "Number, text is missing",
}
_MODELS: tuple[ModelKind, ...] = ("tree", "forest", "boosting")
_NAME, _TYPE, _MISSING, _VALUES, _REMARK = range(5)
_KIND = Qt.ItemDataRole.UserRole  # under which a cell of the Type column keeps its kind


def summarise(table: Table, progress: Progress) -> tuple[Table, list[ColumnSummary]]:
    return table, column_summaries(table, progress)


class _TypeChooser(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: object, index: Index) -> QWidget:
        editor = chooser("Type", list(_KINDS.values()))
        editor.setParent(parent)
        editor.activated.connect(lambda: self.commitData.emit(editor))
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(list(_KINDS).index(index.data(_KIND)))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox):
            model.setData(index, list(_KINDS)[editor.currentIndex()], _KIND)


class PreviewDialog(TableForm):
    def __init__(
        self,
        view_options: ViewOptions,
        jobs: Jobs,
        parent: QWidget,
        table: Table,
        summaries: list[ColumnSummary],
        target: str,
        start: Callable[[Model], bool],
        reread: Callable[[str], object],
    ) -> None:
        super().__init__(jobs, parent, table, f"Grow from {table.name}", "Start")
        self._view_options = view_options
        self._summaries = summaries
        self._start = start
        self._kinds: dict[str, Kind] = {}
        self._heldout_path: Path | None = None
        self.target = self.target_chooser("Target", list(table.columns), target)
        self._task = label("", "muted")
        self.share = spinner("Held-out share", 0, 90, round(100 * HELD_OUT_SHARE), "%")
        self.seed = spinner("Seed", 0, 2**31 - 1, 0)
        self.seed.setFixedWidth(64)
        self._file = push_button("Use a file…", self._choose_heldout)
        self.kind = Segmented("One tree", "Random forest", "Boosting")
        self.trees = spinner("Trees", 1, 5000, TREES)
        self.levels = spinner("Most depth", 0, 999, 0)
        self.levels.setSpecialValueText("any")
        self.grid = self._build_grid()
        self.form.addRow("Predict", row(self.target, self._task, stretch=0))
        self.form.addRow("Weight", self.weight)
        self.add_reading_rows()
        if len(table.sheets) > 1:
            sheet = chooser("Sheet", list(table.sheets))
            sheet.textActivated.connect(self.reject)
            sheet.textActivated.connect(reread)
            self.form.addRow("Sheet", sheet)
        self._right = QFormLayout()
        self._right.addRow("Hold out", row(self.share, self._file, label("seed", "muted"), self.seed, None))
        self._right.addRow("Model", self.kind)
        self._size = row(self.trees, label("trees, of depth", "muted"), self.levels, None)
        self._right.addRow("Size", self._size)
        heading = (
            f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}. "
            f"Untick a column to leave it out. {' '.join(table.notes)}"
        )
        self.setLayout(
            column(
                label(heading, wraps=True),
                self.grid,
                row(column(self.form, None), column(self._right, None), spacing=28, stretch=0),
                self.problem,
                self.buttons,
                margins=(16, 14, 16, 14),
                spacing=10,
                stretch=1,
            )
        )
        self.resize(min(1000, parent.width() - 40), min(640, parent.height() - 40))
        for changed in (self.target.currentIndexChanged, self.weight.currentIndexChanged, self.kind.chosen):
            changed.connect(self._refresh)
        for answer in (self.decimal, self.dates):
            answer.currentIndexChanged.connect(self._read_again)
        self._refresh()
        self.grid.itemChanged.connect(self._item_changed)

    def _build_grid(self) -> QTableWidget:
        grid = QTableWidget(len(self._summaries), 5)
        grid.setAccessibleName("Columns")
        grid.setHorizontalHeaderLabels(["Column", "Type", "Missing", "First values", "Remark"])
        grid.setShowGrid(False)
        grid.setWordWrap(False)
        grid.setTabKeyNavigation(False)
        grid.setEditTriggers(
            QTableWidget.EditTrigger.AllEditTriggers & ~QTableWidget.EditTrigger.CurrentChanged
        )
        grid.setItemDelegateForColumn(_TYPE, _TypeChooser(grid))
        grid.clicked.connect(lambda index: grid.edit(index) if index.column() == _TYPE else None)
        grid.verticalHeader().hide()
        grid.verticalHeader().setDefaultSectionSize(26)
        grid.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        grid.horizontalHeader().setSectionResizeMode(_REMARK, QHeaderView.ResizeMode.Stretch)
        for position, width in enumerate((190, 130, 70, 240)):
            grid.setColumnWidth(position, width)
        for line, (name, summary) in enumerate(zip(self.table.columns, self._summaries, strict=True)):
            missing = f"{summary.missing:,}" if summary.missing else ""
            for position, text in enumerate((name, "", missing, summary.first_values, "")):
                item = QTableWidgetItem(text)
                item.setFlags(
                    item.flags() if position == _TYPE else item.flags() & ~Qt.ItemFlag.ItemIsEditable
                )
                grid.setItem(line, position, item)
                if position == _NAME:
                    item.setCheckState(
                        Qt.CheckState.Unchecked if summary.identifies else Qt.CheckState.Checked
                    )
        return grid

    def cell(self, line: int, position: int) -> QTableWidgetItem:
        item = self.grid.item(line, position)
        assert item
        return item

    def _left_out(self) -> list[str]:
        return [
            name
            for line, name in enumerate(self.table.columns)
            if self.cell(line, _NAME).checkState() == Qt.CheckState.Unchecked
        ]

    def _role_of(self, name: str) -> str:
        if name == self.target.currentText():
            return "The target"
        return "The weight" if name == self.weight_name else ""

    def _describe(self, line: int, summary: ColumnSummary) -> None:
        theme = self._view_options.theme
        kind = summary.as_target if line == self.target.currentIndex() else summary.kind
        self.cell(line, _TYPE).setData(_KIND, kind)
        self.cell(line, _TYPE).setText(f"{_KINDS[kind]} ▾")
        if summary.doubt:
            doubt = str(summary.doubt)
            remark, colour = doubt[:1].upper() + doubt[1:], theme.warning
        elif role := self._role_of(summary.name):
            remark, colour = role, theme.accent
        else:
            remark, colour = summary.remark, theme.warning
        self.cell(line, _REMARK).setText(remark)
        self.cell(line, _REMARK).setToolTip(tooltip(remark) if remark else "")
        self.cell(line, _REMARK).setForeground(QColor(colour))

    def _refresh(self) -> None:
        self.grid.blockSignals(True)
        for line, summary in enumerate(self._summaries):
            self._describe(line, summary)
        self.grid.blockSignals(False)
        target = self._summaries[self.target.currentIndex()]
        self._task.setText("classes" if target.as_target == "category" else "a number")
        self._right.setRowVisible(self._size, self.kind.current > 0)
        left_out = set(self._left_out())
        for summary in self._summaries:
            if summary.doubt and (self._role_of(summary.name) or summary.name not in left_out):
                self.explain(summary.doubt, f"Column “{summary.name}”")
                return
        self.explain(None)

    def _item_changed(self, item: QTableWidgetItem) -> None:
        if item.column() == _TYPE:
            self._kinds[self._summaries[item.row()].name] = item.data(_KIND)
            self._read_again()
        else:
            self._refresh()

    def _read_again(self) -> None:
        def done(result: tuple[Table, list[ColumnSummary]]) -> None:
            self.table, self._summaries = result
            self._refresh()

        table = self.table.read_as(self.reading(kinds=dict(self._kinds)))
        self.run("Reading", lambda progress: summarise(table, progress), done)

    def _choose_heldout(self) -> None:
        self._heldout_path = (
            None if self._heldout_path else ask_open_path(self, "Held-out table", TABLE_KINDS)
        )
        self._file.setText(
            f"✕ {menu_text(self._heldout_path.name[:24])}" if self._heldout_path else "Use a file…"
        )
        self.share.setHidden(self._heldout_path is not None)

    def submit(self) -> None:
        table = self.table
        kind = _MODELS[self.kind.current]
        is_one_tree = kind == "tree"
        heldout_path = self._heldout_path
        share = self.share.value() / 100
        left_out = self._left_out()
        fit_as_chosen = partial(
            fit,
            table,
            self.target.currentText(),
            kind,
            seed=self.seed.value(),
            weight=self.weight_name,
            leave_out=left_out,
            keep=set(table.columns) - set(left_out),
            trees=0 if is_one_tree else self.trees.value(),
            depth=0 if is_one_tree else self.levels.value(),
            reading=table.reading,
            grown=not is_one_tree,
        )
        fitted_at = 0.3 if is_one_tree else 0.9

        def work(progress: Progress) -> Model:
            heldout = read_table(heldout_path, replace(table.reading, sheet="")) if heldout_path else share
            model = fit_as_chosen(heldout=heldout, progress=part(progress, 0, fitted_at))
            return model.prepared(part(progress, fitted_at, 1))

        def done(model: Model) -> None:
            if self._start(model):
                self.accept()

        self.run("Preparing" if is_one_tree else "Training", work, done)
