"""What the dialogs for a table share: how its cells are read, and running the slow part."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QWidget

from sapwood.gui.panels.busy import Busy
from sapwood.gui.shell.tables.reading_panel import ReadingPanel
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.messages import words_for
from sapwood.gui.widgets.controls import chooser, label, push_button, refill, row, say
from sapwood.model.common.errors import UnclearDateOrder, UnclearDecimalMark, UnclearLayout
from sapwood.model.common.notices import EncodingAssumed
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress, part
from sapwood.model.tables.inputs import match_names
from sapwood.model.tree.attachment import Kind, Reading

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table
    from sapwood.model.training.starting import ColumnSummary

TABLE_KINDS = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.xlsm *.ods *.parquet)"
_LIKELY_TARGETS = ("target", "label", "class", "y", "outcome", "survived", "species", "churn", "price")


def read_source(source: Path | str, reading: Reading, progress: Progress) -> "Table":
    """From a file, or from pasted text. For a worker, because it loads polars."""
    from sapwood.model.tables.files import pasted_table, read_table

    if isinstance(source, str):
        return pasted_table(source, reading)
    return read_table(source, reading, progress)


class Loaded(NamedTuple):
    table: "Table"
    summaries: "list[ColumnSummary]"


def load(source: Path | str, reading: Reading, progress: Progress) -> Loaded | UnclearLayout:
    """The table, or a reason for its absence that other settings could remove."""
    try:
        table = read_source(source, reading, part(progress, 0, 0.6))
    except UnclearLayout as error:
        return error
    return _summarised(table, part(progress, 0.6, 1))


def _summarised(table: "Table", progress: Progress) -> Loaded:
    from sapwood.model.training.starting import column_summaries

    return Loaded(table, column_summaries(table, progress))


def offer_targets(box: QComboBox, columns: "Sequence[ColumnSummary]", preferred: str = "") -> None:
    """A column that the user or the model has named, or the likeliest that is no identifier, or none."""
    names = [column.name for column in columns]
    usable = {column.name.lower(): place for place, column in enumerate(columns) if not column.identifies}
    likely = [usable[name] for name in _LIKELY_TARGETS if name in usable]
    if named := match_names([preferred] if preferred else [], names):
        current = names.index(named[preferred])
    else:
        current = likely[0] if likely else max(usable.values(), default=-1)
    box.setPlaceholderText("Choose a column")
    refill(box, names, current)


class TableForm(QDialog):
    """`loaded` is None while the settings give no table."""

    def __init__(
        self,
        jobs: Jobs,
        parent: QWidget,
        source: Path | str,
        reading: Reading,
        verb: str,
        action: str,
        settings_across: int,
    ) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._source = source
        self._is_submitted = False
        self.setWindowTitle(f"{verb} {source.name if isinstance(source, Path) else 'pasted cells'}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.loaded: Loaded | None = None
        self.kinds: dict[str, Kind] = {}
        self.heading = label("", wraps=True)
        self.heading.setObjectName("table_heading")
        self.form = QFormLayout()
        self.weight = chooser("Weight", [], 14)
        self.settings = ReadingPanel(reading, settings_across)
        self.settings.changed.connect(self.read_again)
        self.problem = label("", "problem", wraps=True)
        self.problem.setObjectName("table_problem")
        self.problem.hide()
        self.confirm = push_button(action, self._submit, primary=True)
        self.confirm.setDefault(True)
        cancel = push_button("Cancel", self.reject)
        self.buttons = row(self.settings.toggle, Busy(self._jobs), None, cancel, self.confirm)
        self.finished.connect(self._stop)

    def submit(self, table: "Table") -> None:
        raise NotImplementedError

    def show_table(self) -> None:
        """Bring the dialog's own controls up to date with `loaded`."""
        raise NotImplementedError

    @property
    def summaries(self) -> "list[ColumnSummary]":
        return self.loaded.summaries if self.loaded else []

    @property
    def weight_name(self) -> str:
        return self.weight.currentText() if self.weight.currentIndex() > 0 else ""

    def take(self, result: Loaded | UnclearLayout) -> None:
        if isinstance(result, UnclearLayout):
            self.loaded = None
            self.settings.show_found(None, result.sheets)
            self.heading.setText("The table could not be read with these settings.")
            self.show_table()
            self.explain(result)
            return
        self.loaded = result
        table = result.table
        weight = self.weight_name
        names = list(table.columns)
        refill(self.weight, ["None", *names], names.index(weight) + 1 if weight in names else 0)
        self.settings.show_found(table.found, table.sheets)
        if len(table.sheets) > 1 or any(isinstance(note, EncodingAssumed) for note in table.notes):
            self.settings.unfold()
        size = f"{counted(len(table), 'row')} and {counted(len(names), 'column')}."
        self.heading.setText(" ".join([size, *table.notes]))
        self.explain(None)
        self.show_table()

    def read_again(self) -> None:
        """The file itself is read only if its own settings have changed."""
        reading = self.settings.reading
        if self.loaded and reading.of_file() == self.loaded.table.reading.of_file():
            table = self.loaded.table.read_as(replace(reading, kinds=dict(self.kinds)))
            self.run("Reading", partial(_summarised, table), self.take)
            return
        self.loaded = None
        source = self._source
        kinds = dict(self.kinds)

        def work(progress: Progress) -> Loaded | UnclearLayout:
            result = load(source, replace(reading, kinds=kinds), progress)
            if isinstance(result, UnclearLayout):
                return result
            kept = {name: kind for name, kind in kinds.items() if name in result.table.columns}
            return result._replace(table=result.table.read_as(replace(reading, kinds=kept)))

        def done(result: Loaded | UnclearLayout) -> None:
            if isinstance(result, Loaded):
                self.kinds = dict(result.table.reading.kinds)
            self.take(result)

        self.run("Reading", work, done)

    def explain(self, error: Exception | None, place: str = "") -> None:
        """Show what is wrong, if anything, and the settings if they could mend it."""
        if error is None:
            say(self.problem, "")
        elif place:
            say(self.problem, f"{place}: {words_for(error)}")
        else:
            say(self.problem, words_for(error))
        self.confirm.setEnabled(self.loaded is not None)
        if isinstance(error, UnclearDecimalMark | UnclearDateOrder | UnclearLayout):
            self.settings.unfold()

    def run(self, what: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        def finished(result: Any) -> None:
            self.explain(None)
            done(result)

        self._is_submitted = False
        self.confirm.setEnabled(False)
        self._jobs.start("table form", what, work, finished, self.explain)

    def withdraw(self) -> None:
        """Stop what the form was submitted for, because a choice has changed since."""
        if self._is_submitted:
            self._jobs.cancel("table form")
            self.explain(None)

    def _submit(self) -> None:
        if self.loaded:
            self.submit(self.loaded.table)
            self._is_submitted = True

    def _stop(self) -> None:
        self.settings.blockSignals(True)  # a field reports its text as it loses the focus
        self._jobs.cancel("table form")
