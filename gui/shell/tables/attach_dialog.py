"""Attaching a table to the open model."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from sapwood.gui.shell.tables.column_choices import ColumnChoices
from sapwood.gui.shell.tables.table_form import Loaded, TableForm, offer_targets
from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.widgets.controls import Segmented, chooser, column, label, menu_text, say
from sapwood.gui.widgets.drawing.text import BODY, elide
from sapwood.model.common.errors import (
    SapwoodError,
    TransformedRowsNeeded,
    UnclearLayout,
    UnknownClasses,
    quoted,
)
from sapwood.model.common.labels import name_key
from sapwood.model.common.progress import Progress
from sapwood.model.model import Model
from sapwood.model.tables.dummies import dummy_names, prefix_for
from sapwood.model.tables.inputs import reshaped
from sapwood.model.tables.labelling import categories_of
from sapwood.model.tables.named import free_name, has_own_target
from sapwood.model.tree.attachment import Reading
from sapwood.model.tree.edits.columns import map_columns, why_not_map_columns
from sapwood.model.tree.ensemble import Ensemble

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table
    from sapwood.model.training.starting import ColumnSummary

_ROLES = (
    "Rows that the model never saw. They give the held-out score, permutation importance and the audit.",
    (
        "The rows that trained the model. Any of them among the held-out rows are left out. "
        "A tree that you re-split then takes all its counts from these rows, in place of its own."
    ),
    "Further rows, such as next month's. They are shown beside the others, and need no target.",
)
_TRAINING, _OTHER = 1, 2


def _needed(ensemble: Ensemble) -> list[str]:
    return list(dict.fromkeys(feature.input_name for feature in ensemble.features))


class AttachDialog(TableForm):
    def __init__(
        self, document: Document, jobs: Jobs, parent: QWidget, path: Path, loaded: Loaded | UnclearLayout
    ) -> None:
        super().__init__(jobs, parent, path, Reading(), "Attach", "Attach", settings_across=2)
        self._document = document
        self._is_first_table = True
        self._matched = label("", wraps=True)
        self._matched.setObjectName("columns_found")
        self.columns = ColumnChoices()
        self.columns.changed.connect(self._show_match)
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
                self.columns,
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
            self.columns.offer([], [])
            return
        ensemble = self._matching({})
        absent = (
            [] if why_not_map_columns(ensemble) or self._goes_in_order(ensemble) else self._absent(ensemble)
        )
        self.columns.offer(absent, [summary.name for summary in self._spare(ensemble)])
        self._show_match()

    @property
    def _mapping(self) -> dict[str, str]:
        """The variable that is chosen for one dummy serves all that share its prefix."""
        assert self.loaded
        columns = self.loaded.table.columns
        return {prefix_for(name, columns[own]) or name: own for name, own in self.columns.chosen.items()}

    def _matching(self, mapping: dict[str, str]) -> Ensemble:
        """The model as it would take this table. What stands in the way is said on attaching."""
        assert self.loaded
        ensemble = self._document.ensemble
        if not (ensemble.attachment and ensemble.attachment.sources):
            with suppress(SapwoodError):
                ensemble = map_columns(ensemble, mapping)
                ensemble = reshaped(ensemble, self.loaded.table)
        return ensemble

    def _absent(self, ensemble: Ensemble) -> list[str]:
        present = {name_key(summary.name) for summary in self.summaries}
        return [name for name in _needed(ensemble) if name_key(name) not in present]

    def _spare(self, ensemble: Ensemble) -> "list[ColumnSummary]":
        inputs = set(map(name_key, ensemble.input_names))
        return [summary for summary in self.summaries if name_key(summary.name) not in inputs]

    def _goes_in_order(self, ensemble: Ensemble) -> bool:
        return bool(ensemble.origin and ensemble.origin.unnamed) and self._absent(ensemble) == _needed(
            ensemble
        )

    def _show_match(self) -> None:
        assert self.loaded
        ensemble = self._matching(self._mapping)
        needed, absent = _needed(ensemble), self._absent(ensemble)
        self.columns.show_only(absent)
        if not absent:
            words = "Every column that the model needs is here."
            made = zip(ensemble.features, dummy_names(ensemble), strict=False)
            if variables := list(dict.fromkeys(feature.input_name for feature, dummy in made if dummy)):
                words += f" Its dummies are made from {quoted(variables, 12)}."
        elif self._goes_in_order(ensemble):
            words = "The model has no column names, so the table's columns are matched in order."
        else:
            words = f"Absent from this table: {quoted(absent, 12)}. The model needs {len(needed):,} in all."
        say(self._matched, words)
        spare = self._spare(ensemble)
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
        mapping = self._mapping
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
            mapped = model.with_columns(mapping) if mapping else model
            attached = mapped.attach(table, y, weight=weight, training=training, name=name, progress=progress)
            return attached.prepared(progress)

        def done(attached: Model) -> None:
            if names_classes:
                self._document.edit("Name classes", self._document.model.with_classes(self._labels))
            self._document.take_rows(attached)
            self.accept()

        self.run("Matching columns", work, done)
