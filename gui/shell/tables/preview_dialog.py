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

from sapwood.gui.shell.tables.table_form import TABLE_KINDS, Loaded, TableForm, offer_targets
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
from sapwood.model.common.errors import UnclearLayout
from sapwood.model.common.progress import Progress, part
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.loading import default_share, fit
from sapwood.model.model import Model
from sapwood.model.tables.files import read_table
from sapwood.model.tables.table import Table
from sapwood.model.training.fitting import TREES
from sapwood.model.training.search import SMALL_TABLE
from sapwood.model.training.starting import ColumnSummary
from sapwood.model.tree.attachment import Kind, ModelKind, Reading
from sapwood.model.tree.ensemble import CriterionName

_KINDS: dict[Kind, str] = {
    "number": "Number",
    "category": "Category",
    "date": "Date",
    "time": "Time of day",
    "loose_number": "Number, text is missing",
}
_MODELS: tuple[ModelKind, ...] = ("tree", "forest", "boosting")
_CRITERIA: tuple[CriterionName, ...] = ("gini", "entropy", "gain_ratio", "error")
_NAME, _TYPE, _MISSING, _VALUES, _REMARK = range(5)
_KIND = Qt.ItemDataRole.UserRole  # under which a cell of the Type column keeps its kind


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
        source: Path | str,
        reading: Reading,
        loaded: Loaded | UnclearLayout,
        target: str,
        start: Callable[[Model], bool],
    ) -> None:
        super().__init__(jobs, parent, source, reading, "Grow from", "Start", settings_across=3)
        self._view_options = view_options
        self._start = start
        self._named_target = target
        self._heldout_path: Path | None = None
        self._ticks: dict[str, bool] = {}  # those that the user has changed
        self.target = chooser("Target", [], 14)
        self._task = label("", "muted")
        self.share = spinner("Held-out share", 0, 90, 0, "%")
        self._usual_share = 0
        self.seed = spinner("Seed", 0, 2**31 - 1, 0)
        self.seed.setFixedWidth(64)
        self._file = push_button("Use a file…", self._choose_heldout)
        self.kind = Segmented("One tree", "Random forest", "Boosting")
        self.criterion = Segmented(*(criterion_named(name).title for name in _CRITERIA))
        self.branches = Segmented("Two", "Many")
        self.branches.setToolTip("Many gives each category a branch, and missing values theirs.")
        self.trees = spinner("Trees", 1, 5000, TREES)
        self.levels = spinner("Most depth", 0, 999, 0)
        self.levels.setSpecialValueText("any")
        self.grid = self._build_grid()
        self.form.addRow("Predict", row(self.target, self._task, stretch=0))
        self.form.addRow("Weight", self.weight)
        self.form.addRow("Split by", self.criterion)
        self._right = QFormLayout()
        self._right.addRow("Hold out", row(self.share, self._file, label("seed", "muted"), self.seed, None))
        self._right.addRow("Model", self.kind)
        self._right.addRow("Branches", self.branches)
        self._size = row(self.trees, label("trees, of depth", "muted"), self.levels, None)
        self._right.addRow("Size", self._size)
        self.setLayout(
            column(
                self.heading,
                self.grid,
                row(column(self.form, None), column(self._right, None), spacing=28, stretch=0),
                self.settings,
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
        self.grid.itemChanged.connect(self._item_changed)
        self.take(loaded)

    def _build_grid(self) -> QTableWidget:
        grid = QTableWidget(0, 5)
        grid.setAccessibleName("Columns")
        grid.setHorizontalHeaderLabels(["Columns to use", "Type", "Missing", "First values", "Remark"])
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
        return grid

    def show_table(self) -> None:
        if self.loaded:
            preferred = self.target.currentText() or self._named_target
            if not preferred and len(self.loaded.table) <= SMALL_TABLE and not self.summaries[-1].identifies:
                preferred = self.summaries[-1].name
            offer_targets(self.target, self.summaries, preferred)
            usual = round(100 * default_share(len(self.loaded.table)))
            if self.share.value() == self._usual_share:
                self.share.setValue(usual)
            self._usual_share = usual
        self.grid.blockSignals(True)
        self.grid.setRowCount(len(self.summaries))
        for line, summary in enumerate(self.summaries):
            missing = f"{summary.missing:,}" if summary.missing else ""
            for position, text in enumerate((summary.name, "", missing, summary.first_values, "")):
                item = self.grid.item(line, position)
                if item is None:
                    item = QTableWidgetItem()
                    if position != _TYPE:
                        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                    self.grid.setItem(line, position, item)
                item.setText(text)
            is_used = self._ticks.get(summary.name, not summary.identifies)
            self.cell(line, _NAME).setCheckState(
                Qt.CheckState.Checked if is_used else Qt.CheckState.Unchecked
            )
        self.grid.blockSignals(False)
        self._refresh()

    def cell(self, line: int, position: int) -> QTableWidgetItem:
        item = self.grid.item(line, position)
        assert item
        return item

    def _left_out(self) -> list[str]:
        return [each.name for each in self.summaries if not self._ticks.get(each.name, not each.identifies)]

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

    @property
    def _takes_criterion(self) -> bool:
        line = self.target.currentIndex()
        has_classes = 0 <= line < len(self.summaries) and self.summaries[line].as_target == "category"
        return has_classes and self.kind.current == 0

    def _refresh(self) -> None:
        self.grid.blockSignals(True)
        for line, summary in enumerate(self.summaries):
            self._describe(line, summary)
        self.grid.blockSignals(False)
        self._right.setRowVisible(self._size, self.kind.current > 0)
        self._right.setRowVisible(self.branches, self.kind.current == 0)
        self.form.setRowVisible(self.criterion, self._takes_criterion)
        if not self.loaded or self.target.currentIndex() < 0:
            self._task.clear()
            self.confirm.setEnabled(False)
            return
        target = self.summaries[self.target.currentIndex()]
        self._task.setText("classes" if target.as_target == "category" else "a number")
        left_out = set(self._left_out())
        for summary in self.summaries:
            if summary.doubt and (self._role_of(summary.name) or summary.name not in left_out):
                self.explain(summary.doubt, f"Column “{summary.name}”")
                return
        self.explain(None)

    def _item_changed(self, item: QTableWidgetItem) -> None:
        name = self.cell(item.row(), _NAME).text()
        if item.column() == _TYPE:
            self.kinds[name] = item.data(_KIND)
            self.read_again()
        else:
            self._ticks[name] = item.checkState() == Qt.CheckState.Checked
            self._refresh()

    def _choose_heldout(self) -> None:
        before = self._heldout_path
        self._heldout_path = (
            None if self._heldout_path else ask_open_path(self, "Held-out table", TABLE_KINDS)
        )
        if self._heldout_path != before:
            self.withdraw()
        self._file.setText(
            f"✕ {menu_text(self._heldout_path.name[:24])}" if self._heldout_path else "Use a file…"
        )
        self.share.setHidden(self._heldout_path is not None)

    def submit(self, table: Table) -> None:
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
            criterion=_CRITERIA[self.criterion.current] if self._takes_criterion else None,
            branches="many" if is_one_tree and self.branches.current else "two",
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
