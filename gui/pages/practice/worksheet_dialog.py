"""Choosing a worksheet's problems, then saving or printing it."""

import random
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from sapwood.gui.pages.practice.worksheet import Worksheet
from sapwood.gui.panels.export_dialog import save_bytes
from sapwood.gui.plots.pages import print_on
from sapwood.gui.state.exports import Exports
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.widgets.controls import Segmented, chooser, column, label, push_button, row, spinner
from sapwood.model.teaching.practice.problems import LEVELS, MOST_PROBLEMS


class WorksheetDialog(QDialog):
    def __init__(self, exports: Exports, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._exports = exports
        self.setWindowTitle("Worksheet")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.count = spinner("Problems", 1, MOST_PROBLEMS, 5)
        self.seed = spinner("Seed", 0, 2**31 - 1, random.randrange(1000))
        self.level = chooser(
            "Level", ["Each level in turn", *(f"{n}. {name}" for n, name in LEVELS.items())], 24
        )
        self.kind = Segmented("Problems only", "With solutions")
        form = QFormLayout()
        for text, widget in (
            ("Problems", self.count),
            ("Level", self.level),
            ("Seed", self.seed),
            ("Sheet", self.kind),
        ):
            form.addRow(text, widget)
        buttons = row(
            push_button("Print…", self._print),
            None,
            push_button("Close", self.reject),
            push_button("Save PDF…", self._save, True),
        )
        hint = label(
            "The same seed gives the same problems, so save once without solutions and once with.",
            "muted",
            wraps=True,
        )
        self.setLayout(column(form, hint, buttons, margins=(16, 14, 16, 14), spacing=10))

    def _sheet(self) -> Callable[[], Worksheet]:
        """To be called on a worker, with the choices as they are now."""
        return partial(
            Worksheet.generated,
            self.count.value(),
            self.seed.value(),
            self.level.currentIndex(),
            bool(self.kind.current),
        )

    def _save(self) -> None:
        stem = f"{'solutions' if self.kind.current else 'worksheet'}-{self.seed.value()}"
        sheet = self._sheet()
        save_bytes(self._exports, self, stem, "pdf", lambda progress: sheet().pdf(progress))

    def _print(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        printer = QPrinter()
        if QPrintDialog(printer, self).exec():
            sheet = self._sheet()
            self._jobs.start(
                "write to the printer",
                "Printing",
                lambda progress: print_on(printer, lambda pages: sheet().write(pages, progress)),
                writes=True,
            )
