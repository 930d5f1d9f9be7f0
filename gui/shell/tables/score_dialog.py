"""Scoring a file: its rows are written back with the model's predictions."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QWidget

from sapwood.gui.panels.busy import Busy
from sapwood.gui.shell.tables.reading_panel import ReadingPanel
from sapwood.gui.state.messages import words_for
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import chooser, column, label, push_button, row, say, spinner
from sapwood.gui.widgets.file_dialogs import ask_save_path
from sapwood.model.analyses.predictions.reasons import why_no_reasons
from sapwood.model.application.predicting import Written
from sapwood.model.common.errors import UnclearCells, UnclearLayout
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress
from sapwood.model.model import Model
from sapwood.model.tree.attachment import Reading

_JOB = "score a file"
_FORMATS = {"Excel workbook": "xlsx", "CSV": "csv", "Parquet": "parquet"}
_WIDTH = 540


class FileToScore(NamedTuple):
    path: Path
    reading: Reading
    sheets: tuple[str, ...]


def looked_at(path: Path, model: Model, progress: Progress) -> FileToScore:
    """For a worker, because it loads polars."""
    from sapwood.model.tables.files import reading_for, sheet_names

    return FileToScore(path, reading_for(path, model.ensemble.attachment), sheet_names(path))


class ScoreDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, file: FileToScore) -> None:
        super().__init__(parent)
        self._jobs = workspace.jobs
        self._messages = workspace.messages
        self._model = workspace.document.model
        self._path = file.path
        self.setWindowTitle(f"Score {file.path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        ensemble = self._model.ensemble
        heading = label(
            f"Every row of {file.path.name} goes to a new file as it is, with its prediction beside it.",
            wraps=True,
        )
        heading.setMinimumWidth(_WIDTH)
        self._format = chooser("Write as", list(_FORMATS), 14)
        self._reasons = spinner("Reasons for each row", 0, min(99, len(ensemble.input_names)), 0)
        self._reasons.setSpecialValueText("None")
        self._reasons.setToolTip("How many columns to name: those that push the row's prediction most")
        form = QFormLayout()
        for control in (self._format, self._reasons):
            form.addRow(control.accessibleName(), row(control, None))
        form.setRowVisible(1, not why_no_reasons(ensemble))
        self._settings = ReadingPanel(file.reading, 2)
        self._settings.show_found(None, file.sheets)
        self._problem = label("", "problem", wraps=True)
        self._problem.setObjectName("score_problem")
        self._outcome = label("", wraps=True)
        self._outcome.setObjectName("score_outcome")
        self._outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._score = push_button("Score and save…", self._start, primary=True)
        self._score.setDefault(True)
        buttons = row(self._settings.toggle, None, push_button("Close", self.reject), self._score)
        parts = (heading, form, self._settings, self._problem, self._outcome, Busy(self._jobs), buttons)
        layout = column(*parts, margins=(16, 14, 16, 14), spacing=10)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self._tell()
        self.finished.connect(lambda: self._jobs.cancel(_JOB))

    def _tell(self, problem: str = "", outcome: str = "") -> None:
        say(self._problem, problem)
        say(self._outcome, outcome)

    def _start(self) -> None:
        suffix = _FORMATS[self._format.currentText()]
        output = ask_save_path(self, "Write the scored rows", Path(f"{self._path.stem} scored"), suffix)
        if output is None:
            return
        model = self._model
        source = self._path
        reasons = self._reasons.value()
        reading = self._settings.reading

        def work(progress: Progress) -> Written:
            return model.write_predictions(
                source, output, reasons, reading=reading, warn=False, progress=progress
            )

        def done(written: Written) -> None:
            summary = f"Wrote predictions for {counted(written.rows, 'row')} to {output.name}."
            self._messages.say(summary)
            self._score.setEnabled(True)
            self._tell(outcome="\n\n".join([summary, *written.notes]))
            if not written.notes:
                self.accept()

        self._tell()
        self._score.setEnabled(False)
        self._jobs.start(_JOB, "Scoring", work, done, self._explain, writes=True)

    def _explain(self, error: Exception) -> None:
        self._score.setEnabled(True)
        self._tell(problem=words_for(error))
        if isinstance(error, UnclearCells | UnclearLayout):
            self._settings.unfold()
