"""What the inspector's editors share: fields that apply edits, and a place to explain a refusal."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sapwood.gui.state.document import Document
from sapwood.gui.state.selection import Selection
from sapwood.gui.widgets.controls import Field, column, label, say
from sapwood.model.tree.ensemble import Ensemble


class Form(QWidget):
    """Built for one selection, and refreshed in place so that typing survives each edit."""

    def __init__(self, document: Document, selection: Selection) -> None:
        super().__init__()
        self._document = document
        self._selection = selection
        self.fields: list[Field] = []
        self.problem = label("", "problem", wraps=True)
        self.problem.setObjectName("problem")
        self.body = column()
        self.setLayout(column(self.body, self.problem))
        self.problem.hide()
        self._is_in_use = True

    def retire(self) -> None:
        """Losing the focus commits a field, which must not edit whatever is selected by now."""
        self._is_in_use = False
        self.hide()
        self.deleteLater()

    def field(
        self,
        name: str,
        undo_text: str,
        read: Callable[[], str],
        edited: Callable[[str], Ensemble],
    ) -> Field:
        def write(text: str) -> None:
            if self._is_in_use and text != read():
                self._document.edit(undo_text, edited(text))

        field = Field(name, read, write)
        field.judged.connect(self.explain)
        self.fields.append(field)
        return field

    def explain(self, problem: str) -> None:
        say(self.problem, problem)

    def refresh(self) -> None:
        self.explain("")
        for field in self.fields:
            if not field.isModified():
                field.refresh()
