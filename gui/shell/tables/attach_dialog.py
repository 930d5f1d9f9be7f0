"""Attaching a table to the open model."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from sapwood.gui.shell.tables.table_form import Loaded, TableForm, offer_targets
from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.widgets.controls import Segmented, chooser, column, label, menu_text, say
from sapwood.gui.widgets.drawing.text import BODY, elide
from sapwood.model.common.errors import TransformedRowsNeeded, UnclearLayout, UnknownClasses, quoted
from sapwood.model.common.progress import Progress
from sapwood.model.model import Model
from sapwood.model.tables.inputs import name_key
from sapwood.model.tables.labelling import categories_of
from sapwood.model.tables.named import free_name, has_own_target
from sapwood.model.tree.attachment import Reading

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table

_ROLES = (
    "Rows that the model never saw. They give the held-out score, permutation importance and the audit.",
    (
        "The rows that trained the model. Any of them among the held-out rows are left out. "
        "A tree that you re-split then takes all its counts from these rows, in place of its own."
    ),
    "Further rows, such as next month's. They are shown beside the others, and need no target.",
)
_TRAINING, _OTHER = 1, 2


class AttachDialog(TableForm):
    def __init__(
        self, document: Document, jobs: Jobs, parent: QWidget, path: Path, loaded: Loaded | UnclearLayout
    ) -> None:
        super().__init__(jobs, parent, path, Reading(), "Attach", "Attach", settings_across=2)
        self._document = document
        self._is_first_table = True
        self._matched = label("", wraps=True)
        self._matched.setObjectName("columns_found")
        self.role = Segmented("Held-out rows", "Training rows", "Other rows")
        self._meaning = label(_ROLES[0], "muted", wraps=True)
        self.role.chosen.connect(self._show_role)
        self.name = QLineEdit(maxLength=80)
        self.name.setAccessibleName("Name of the rows")
        self.no_target = QCheckBox("These rows have no target")
        self.no_target.setAccessibleName(self.no_target.text())
        self.no_target.toggled.connect(self._show_role)
        self.targets = [
            chooser(f"Target {k + 1}" if k else "Target", [], 14) for k in range(document.ensemble.targets)
        ]
        self.form.addRow("Use as", self.role)
        self.form.addRow(self._meaning)
        self.form.addRow("Name", self.name)
        self.form.addRow(self.no_target)
        for target in self.targets:
            self.form.addRow(target.accessibleName(), target)
        self.form.addRow("Weight", self.weight)
        self._codes = QCheckBox()
        self._labels: list[str] = []
        self._codes.setAccessibleName("Name the classes")
        self.form.addRow(self._codes)
        self._codes.hide()
        self.transformed = QCheckBox("These rows are transformed already")
        self.transformed.setAccessibleName(self.transformed.text())
        self.form.addRow(self.transformed)
        self.transformed.hide()
        self.targets[0].activated.connect(self._codes.hide)
        for target in self.targets:
            target.currentIndexChanged.connect(lambda: self.explain(None))
        self.settings.toggle.toggled.connect(self._fit_height)
        self.setLayout(
            column(
                self.heading,
                self._matched,
                self.form,
                self.settings,
                self.problem,
                None,
                self.buttons,
                margins=(16, 14, 16, 14),
                spacing=10,
            )
        )
        self.resize(640, 300)
        self.take(loaded)
        self._show_role()

    def show_table(self) -> None:
        if not self.loaded:
            say(self._matched, "")
            return
        ensemble = self._document.ensemble
        needed = list(dict.fromkeys(feature.input_name for feature in ensemble.features))
        present = {name_key(summary.name) for summary in self.summaries}
        absent = [name for name in needed if name_key(name) not in present]
        if not absent:
            words = "Every column that the model needs is here."
        elif len(absent) == len(needed) and ensemble.origin and ensemble.origin.unnamed:
            words = "The model has no column names, so the table's columns are matched in order."
        else:
            words = f"Absent from this table: {quoted(absent, 12)}. The model needs {len(needed):,} in all."
        say(self._matched, words)
        inputs = set(map(name_key, ensemble.input_names))
        spare = [summary for summary in self.summaries if name_key(summary.name) not in inputs]
        known = dict(enumerate(ensemble.attachment.targets if ensemble.attachment else ()))
        for position, target in enumerate(self.targets):
            offer_targets(target, spare or self.summaries, target.currentText() or known.get(position, ""))
        self.name.setPlaceholderText(free_name(ensemble, self.loaded.table))
        if self._is_first_table:
            self._is_first_table = False
            lacks_target = not has_own_target(ensemble, self.loaded.table) if known else not spare
            self.no_target.setChecked(lacks_target and len(absent) == 0)
            if self.no_target.isChecked() or self._document.heldout:
                self.role.show_choice(_OTHER)
                self.name.setFocus()
        self._show_role()

    @property
    def _has_target(self) -> bool:
        return not (self.role.current == _OTHER and self.no_target.isChecked())

    def _show_role(self) -> None:
        self._meaning.setText(_ROLES[self.role.current])
        for widget in (self.name, self.no_target):
            self.form.setRowVisible(widget, self.role.current == _OTHER)
        for box in (*self.targets, self.weight):
            self.form.setRowVisible(box, self._has_target)
        self.explain(None)

    def explain(self, error: Exception | None, place: str = "") -> None:
        super().explain(error, place)
        if isinstance(error, UnknownClasses):
            self._offer_class_names()
        if isinstance(error, TransformedRowsNeeded):
            self.transformed.show()
        if self._has_target and any(target.currentIndex() < 0 for target in self.targets):
            self.confirm.setEnabled(False)
        self._fit_height()

    def _fit_height(self) -> None:
        width = max(self.width(), self.minimumSizeHint().width())
        self.resize(width, self.heightForWidth(width))  # the message would squeeze the rows above it

    def _offer_class_names(self) -> None:
        """Boosters are usually trained on labels that are numbered in sorted order."""
        classes = self._document.ensemble.classes
        assert self.loaded
        self._labels = sorted(categories_of(self.loaded.table.columns[self.targets[0].currentText()]))
        pairs = [
            f"{code} is {elide(name, BODY, 130)}"
            for code, name in zip(classes[:4], self._labels, strict=False)
        ]
        if len(classes) > 4:
            pairs.append("…")
        self._codes.setText(menu_text(f"Name them in sorted order: {', '.join(pairs)}"))
        self._codes.setVisible(len(self._labels) == len(classes))

    def submit(self, table: "Table") -> None:
        names_classes = self._codes.isVisible() and self._codes.isChecked()
        model = self._document.model.with_classes(self._labels) if names_classes else self._document.model
        if self.transformed.isChecked():
            model = model.with_transformed_rows()
        targets = [target.currentText() for target in self.targets]
        y: object = targets[0] if len(targets) == 1 else targets
        weight = self.weight_name
        if not self._has_target:
            y = False
            weight = ""
        training = self.role.current == _TRAINING
        name = None
        if self.role.current == _OTHER:
            name = self.name.text().strip() or self.name.placeholderText()

        def work(progress: Progress) -> Model:
            attached = model.attach(table, y, weight=weight, training=training, name=name, progress=progress)
            return attached.prepared(progress)

        def done(attached: Model) -> None:
            if names_classes:
                self._document.edit("Name classes", self._document.model.with_classes(self._labels))
            self._document.take_rows(attached)
            self.accept()

        self.run("Matching columns", work, done)
