"""Attaching a table to the open model."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QWidget

from sapwood.gui.shell.tables.table_form import TableForm
from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.linking import attach_to, prepared
from sapwood.gui.widgets.controls import Segmented, column, label, menu_text
from sapwood.gui.widgets.drawing.text import BODY, elide
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress
from sapwood.model.tables.dataset import Dataset, attached
from sapwood.model.tables.inputs import match_names
from sapwood.model.tree.edits.names import name_classes
from sapwood.model.tree.ensemble import Ensemble

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table

_ROLES = (
    "Rows that the model never saw. They give the held-out score, permutation importance and the audit.",
    (
        "Rows to re-split trees with. "
        "A tree that you re-split then takes all its counts from these rows, in place of its own."
    ),
)


class AttachDialog(TableForm):
    def __init__(self, document: Document, jobs: Jobs, parent: QWidget, table: "Table") -> None:
        super().__init__(jobs, parent, table, f"Attach {table.name}", "Attach")
        self._document = document
        ensemble = self._document.ensemble
        inputs = set(match_names(ensemble.input_names, table.columns).values())
        spare = [name for name in table.columns if name not in inputs] or list(table.columns)
        known = (*(ensemble.attachment.targets if ensemble.attachment else ()), *[""] * ensemble.targets)
        self.role = Segmented("Held-out rows", "Training rows")
        self._meaning = label(_ROLES[0], "muted", wraps=True)
        self.role.chosen.connect(lambda role: self._meaning.setText(_ROLES[role]))
        self.targets = [
            self.target_chooser("Target" + f" {k + 1}" * (k > 0), spare, known[k])
            for k in range(ensemble.targets)
        ]
        self.form.addRow("Use as", self.role)
        self.form.addRow(self._meaning)
        for target in self.targets:
            self.form.addRow(target.accessibleName(), target)
        self.form.addRow("Weight", self.weight)
        self.add_reading_rows()
        self._codes = QCheckBox()
        self._labels = list[str]()
        self._codes.setAccessibleName("Name the classes")
        self.form.addRow(self._codes)
        self._codes.hide()
        self.targets[0].activated.connect(self._codes.hide)
        words = (
            f"{counted(len(table), 'row')}. {len(inputs):,} of the model's "
            f"{counted(len(ensemble.input_names), 'column')} found by name."
        )
        self.setLayout(
            column(
                label(words, wraps=True),
                self.form,
                self.problem,
                None,
                self.buttons,
                margins=(16, 14, 16, 14),
                spacing=10,
            )
        )
        self.resize(520, 300)

    def explain(self, problem: str) -> None:
        """Boosters are usually trained on labels that are numbered in sorted order."""
        from sapwood.model.training.starting import (
            categories_of,  # it loads polars, which the launch must not
        )

        super().explain(problem)
        if "give the classes their names" in problem:
            classes = self._document.ensemble.classes
            self._labels = sorted(categories_of(self.table.columns[self.targets[0].currentText()]))
            pairs = ", ".join(
                f"{code} is {elide(name, BODY, 130)}"
                for code, name in zip(classes[:4], self._labels, strict=False)
            )
            self._codes.setText(menu_text(f"Name them in sorted order: {pairs}{', …' * (len(classes) > 4)}"))
            self._codes.setVisible(len(self._labels) == len(classes))
        width = max(self.width(), self.minimumSizeHint().width())
        self.resize(width, self.heightForWidth(width))  # the message would squeeze the rows above it

    def submit(self) -> None:
        table = self.table.read_as(self.reading())
        before = self._document.ensemble
        known = self._document.dataset
        if names_classes := self._codes.isVisible() and self._codes.isChecked():
            before = name_classes(before, self._labels)
        choices = (
            tuple(target.currentText() for target in self.targets),
            self.weight_name,
            self.role.current == 1,
        )

        def work(progress: Progress) -> tuple[Ensemble, Dataset]:
            ensemble, dataset = attached(before, known, table, *choices, progress)
            return ensemble, prepared(ensemble, dataset, progress)

        def done(result: tuple[Ensemble, Dataset]) -> None:
            if names_classes:
                self._document.edit("Name classes", name_classes(self._document.ensemble, self._labels))
            attach_to(self._document, *result)
            self.accept()

        self.run("Matching columns", work, done)
