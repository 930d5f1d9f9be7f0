"""How the user has chosen to see the document. None of it is an edit."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from sapwood.gui.widgets.drawing.theme import Theme
from sapwood.model.analyses.importance.attribution import Options


@dataclass(frozen=True)
class Sampling:
    """The choices for methods that are measured on rows."""

    metric: str | None = None
    by_group: bool = False
    all_rows: bool = False


@dataclass(frozen=True)
class MeasureChoice:
    """What was asked for. `Measures` falls back on the model's own method while this does not apply."""

    method: str | None = None
    options: Options = Options()
    sampling: Sampling = Sampling()


class ViewOptions(QObject):
    changed = Signal()

    def __init__(self, theme: Theme, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._theme = theme
        self._shows_raw = False
        self.start_over()

    @property
    def theme(self) -> Theme:
        return self._theme

    @property
    def choice(self) -> MeasureChoice:
        return self._choice

    @property
    def sampling(self) -> Sampling:
        return self._choice.sampling

    @property
    def shows_raw(self) -> bool:
        """Raw values in place of shares."""
        return self._shows_raw

    @property
    def conceal(self) -> bool:
        """Practice hides the answers."""
        return self._conceal

    def start_over(self) -> None:
        """Forget what was chosen for one document. The next document's opening announces it."""
        self._choice = MeasureChoice()
        self._conceal = False

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.changed.emit()

    def measure_by(self, method: str | None, options: Options | None = None) -> None:
        """With no method, the model's own. With no options, those chosen before."""
        self._choice = replace(self._choice, method=method, options=options or self._choice.options)
        self.changed.emit()

    def set_sampling(self, sampling: Sampling) -> None:
        self._choice = replace(self._choice, sampling=sampling)
        self.changed.emit()

    def show_raw(self, raw: bool) -> None:
        self._shows_raw = raw
        self.changed.emit()

    def set_conceal(self, conceal: bool) -> None:
        self._conceal = conceal
        self.changed.emit()
