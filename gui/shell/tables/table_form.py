"""What the dialogs for a table share: how its cells are read, and running the slow part."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QWidget

from sapwood.gui.panels.busy import Busy
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.messages import words_for
from sapwood.gui.widgets.controls import chooser, label, push_button, row, say
from sapwood.model.common.errors import UnclearDateOrder, UnclearDecimalMark
from sapwood.model.common.progress import Progress
from sapwood.model.tree.attachment import Reading

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table

TABLE_KINDS = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.xlsm *.ods *.parquet)"
_LIKELY_TARGETS = ("target", "label", "class", "y", "outcome", "survived", "species", "churn", "price")


def read_source(source: Path | str, sheet: str, progress: Progress) -> "Table":
    """From a file, or from pasted text. For a worker, because it loads polars."""
    from sapwood.model.tables.files import pasted_table, read_table

    if isinstance(source, str):
        return pasted_table(source)
    return read_table(source, Reading(sheet=sheet), progress)


class TableForm(QDialog):
    def __init__(self, jobs: Jobs, parent: QWidget, table: "Table", title: str, action: str) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table = table
        self.form = QFormLayout()
        self.weight = chooser("Weight", ["None", *table.columns], 14)
        self.decimal = chooser("Decimal mark", ["As the cells show", "Point: 1,234.5", "Comma: 1.234,5"], 14)
        self.dates = chooser("Order of dates", ["As the cells show", "Day first", "Month first"], 14)
        self.problem = label("", "problem", wraps=True)
        self.problem.setObjectName("table_problem")
        self.problem.hide()
        self.confirm = push_button(action, self.submit, primary=True)
        self.confirm.setDefault(True)
        self.buttons = row(Busy(self._jobs), None, push_button("Cancel", self.reject), self.confirm)
        self.finished.connect(self._stop)

    def submit(self) -> None:
        raise NotImplementedError

    def target_chooser(self, name: str, names: list[str], preferred: str = "") -> QComboBox:
        target = chooser(name, names, 14)
        lowered = [each.lower() for each in names]
        likely = (lowered.index(each) for each in (preferred.lower(), *_LIKELY_TARGETS) if each in lowered)
        target.setCurrentIndex(next(likely, len(names) - 1))
        return target

    def add_reading_rows(self) -> None:
        """They stay hidden until a cell is ambiguous."""
        for text, widget in (("Decimal mark", self.decimal), ("Dates", self.dates)):
            self.form.addRow(text, widget)
            self.form.setRowVisible(widget, False)

    @property
    def weight_name(self) -> str:
        return self.weight.currentText() if self.weight.currentIndex() else ""

    def reading(self, **changes: Any) -> Reading:
        answers: dict[str, Any] = {
            "decimal": ("", ".", ",")[self.decimal.currentIndex()],
            "day_first": (None, True, False)[self.dates.currentIndex()],
        }
        return replace(self.table.reading, **answers, **changes)

    def explain(self, error: Exception | None, place: str = "") -> None:
        """Show what is wrong, if anything, and the question that would settle it."""
        if error is None:
            say(self.problem, "")
        elif place:
            say(self.problem, f"{place}: {words_for(error)}")
        else:
            say(self.problem, words_for(error))
        self.confirm.setEnabled(True)
        if isinstance(error, UnclearDecimalMark):
            self.form.setRowVisible(self.decimal, True)
        if isinstance(error, UnclearDateOrder):
            self.form.setRowVisible(self.dates, True)

    def run(self, what: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        def finished(result: Any) -> None:
            self.explain(None)
            done(result)

        self.confirm.setEnabled(False)
        self._jobs.start("table form", what, work, finished, self.explain)

    def _stop(self) -> None:
        self._jobs.cancel("table form")
