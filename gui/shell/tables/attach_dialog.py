"""Attaching a table to the open model."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QWidget

from sapwood.gui.shell.tables.table_form import TableForm
from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.widgets.controls import Segmented, column, label, menu_text
from sapwood.gui.widgets.drawing.text import BODY, elide
from sapwood.model.common.errors import UnknownClasses
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import Progress
from sapwood.model.model import Model
from sapwood.model.tables.inputs import match_names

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
        known = dict(enumerate(ensemble.attachment.targets if ensemble.attachment else ()))
        self.role = Segmented("Held-out rows", "Training rows")
        self._meaning = label(_ROLES[0], "muted", wraps=True)
        self.role.chosen.connect(lambda role: self._meaning.setText(_ROLES[role]))
        self.targets = [
            self.target_chooser(f"Target {k + 1}" if k else "Target", spare, known.get(k, ""))
            for k in range(ensemble.targets)
        ]
        self.form.addRow("Use as", self.role)
        self.form.addRow(self._meaning)
        for target in self.targets:
            self.form.addRow(target.accessibleName(), target)
        self.form.addRow("Weight", self.weight)
        self.add_reading_rows()
        self._codes = QCheckBox()
        self._labels: list[str] = []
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

    def explain(self, error: Exception | None, place: str = "") -> None:
        super().explain(error, place)
        if isinstance(error, UnknownClasses):
            self._offer_class_names()
        width = max(self.width(), self.minimumSizeHint().width())
        self.resize(width, self.heightForWidth(width))  # the message would squeeze the rows above it

    def _offer_class_names(self) -> None:
        """Boosters are usually trained on labels that are numbered in sorted order."""
        # It loads polars, which the launch must not.
        from sapwood.model.training.starting import categories_of

        classes = self._document.ensemble.classes
        self._labels = sorted(categories_of(self.table.columns[self.targets[0].currentText()]))
        pairs = [
            f"{code} is {elide(name, BODY, 130)}"
            for code, name in zip(classes[:4], self._labels, strict=False)
        ]
        if len(classes) > 4:
            pairs.append("…")
        self._codes.setText(menu_text(f"Name them in sorted order: {', '.join(pairs)}"))
        self._codes.setVisible(len(self._labels) == len(classes))

    def submit(self) -> None:
        table = self.table.read_as(self.reading())
        names_classes = self._codes.isVisible() and self._codes.isChecked()
        model = self._document.model.with_classes(self._labels) if names_classes else self._document.model
        targets = [target.currentText() for target in self.targets]
        y = targets[0] if len(targets) == 1 else targets
        weight = self.weight_name
        training = self.role.current == 1

        def work(progress: Progress) -> Model:
            attached = model.attach(table, y, weight=weight, training=training, progress=progress)
            return attached.prepared(progress)

        def done(attached: Model) -> None:
            if names_classes:
                self._document.edit("Name classes", self._document.model.with_classes(self._labels))
            self._document.take_rows(attached)
            self.accept()

        self.run("Matching columns", work, done)
