"""The listed rows. Sorting is only asked for here, since a million rows sort on a worker."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, Signal

from sapwood.gui.widgets.drawing.text import BODY, width_of
from sapwood.gui.widgets.grid import Grid, GridColumn
from sapwood.model.analyses.predictions.outcomes import PROBABILITY
from sapwood.model.common.arrays import Ints
from sapwood.model.common.labels import class_title, label_of
from sapwood.model.common.numerals import brief, percent
from sapwood.model.tree.ensemble import Ensemble

if TYPE_CHECKING:
    from sapwood.model.analyses.listing import Listed, Listing

_WIDEST, _PADDING, _MEASURED = 190, 30, 8


def _title(listed: "Listed", ensemble: Ensemble) -> str:
    if listed.is_own:
        return listed.name
    if listed.name == PROBABILITY and ensemble.event_class is not None:
        return f"P({class_title(ensemble.classes[ensemble.event_class])})"
    if listed.name.startswith(f"{PROBABILITY}_"):
        return f"P({class_title(listed.name.removeprefix(f'{PROBABILITY}_'))})"
    return listed.name.removeprefix("sapwood_").replace("_", " ").capitalize()


def _wording(listing: "Listing", listed: "Listed", ensemble: Ensemble) -> Callable[[int], str]:
    values = listed.values
    if not isinstance(values, np.ndarray):
        return lambda row: values.cell_text(listing.rows.index[row])
    if listed.is_own or values.dtype.kind != "f":
        return lambda row: "" if values[row] != values[row] else label_of(values[row])
    is_share = listed.name.startswith(PROBABILITY) or (ensemble.classes and values is listing.errors)
    words = percent if is_share else brief
    return lambda row: words(float(values[row]))


class RowGrid(Grid):
    sorting_asked = Signal(int)

    def __init__(self) -> None:
        super().__init__("rows", "Rows with their predictions")
        self._listing: Listing | None = None
        self._shown: Ints = np.arange(0)
        self._columns: list[GridColumn] = []

    def sort_by(self, position: int) -> None:
        self.sorting_asked.emit(position)

    def show_rows(self, listing: "Listing", shown: Ints, ensemble: Ensemble) -> None:
        if listing is self._listing and shown is self._shown:
            return
        if listing is not self._listing:
            self._columns = [self._column(listing, listed, ensemble) for listed in listing.columns]
        self._listing = listing
        self._shown = shown
        self.mark(None)
        self.fill(self._columns, len(shown))
        self.scrollToTop()

    def show_nothing(self) -> None:
        self._listing = None
        self._shown = np.arange(0)
        self.fill([], 0)

    def show_order(self, order: tuple[int, bool] | None) -> None:
        self.horizontalHeader().setSortIndicatorShown(order is not None)
        if order:
            self.horizontalHeader().setSortIndicator(order[0], Qt.SortOrder(int(order[1])))

    def mark(self, row: int | None) -> None:
        """It scrolls down to a newly selected row, and never sideways."""
        across, is_new = self.horizontalScrollBar().value(), row != self.current
        super().mark(row)
        if row is not None and is_new:
            self.updateGeometries()
            self.scrollTo(self.model().index(row, 0), self.ScrollHint.PositionAtCenter)
        self.horizontalScrollBar().setValue(across)

    def _column(self, listing: "Listing", listed: "Listed", ensemble: Ensemble) -> GridColumn:
        title, text = _title(listed, ensemble), _wording(listing, listed, ensemble)
        samples = np.linspace(0, len(listing.rows) - 1, _MEASURED if len(listing.columns) < 100 else 1)
        widest = max(width_of(each[:40], BODY) for each in (title, *(text(int(row)) for row in samples)))
        values = listed.values
        is_number = values.dtype.kind in "if" if isinstance(values, np.ndarray) else values.kind == "number"
        width = min(_WIDEST, round(widest) + _PADDING)
        return GridColumn(title, lambda line: text(self._shown[line]), width, is_number)
