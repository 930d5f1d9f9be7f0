"""Editing the selected node: its feature, its branches, and the figures in its leaves."""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QGridLayout, QMenu, QWidget

from sapwood.gui.inspector.forms import Form
from sapwood.gui.inspector.sample_slider import SampleSlider, movable_pairs
from sapwood.gui.state.document import Document
from sapwood.gui.state.selection import Selection
from sapwood.gui.widgets.controls import Field, button, label, menu_text, row
from sapwood.model.common.numerals import typed
from sapwood.model.common.parsing import parse_number, parse_numbers
from sapwood.model.tree.edits import figures, names, structure
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import branch_labels

_MOST_FITTED_CLASSES = 40


class Quantity(NamedTuple):
    """One column of the table. `read` and `write` take a node's position."""

    name: str
    read: Callable[[int], str]
    write: Callable[[Place, str], Ensemble]
    on_splits: bool = False
    on_leaves: bool = True


def form_key(ensemble: Ensemble, selection: Selection) -> Hashable:
    """What must be the same for a form to stay in use."""
    tree = selection.tree
    node = selection.node or 0
    members = [node, *tree.shape.children(node)]
    kinds = tuple((int(tree.id[m]), bool(tree.shape.is_split[m]), tree.values[m] is None) for m in members)
    return (
        selection.tree_index,
        kinds,
        len(ensemble.classes),
        ensemble.typed,
        figures.why_not_change_figures(ensemble),
    )


def _optional_number(text: str) -> float:
    return parse_number(text) if text.strip() else math.nan


def _short(value: float) -> str:
    if not math.isfinite(value):
        return ""
    return typed(value if value == int(value) else float(f"{value:.6g}"))


class NodeForm(Form):
    def __init__(self, document: Document, selection: Selection) -> None:
        super().__init__(document, selection)
        self._is_split = bool(self._selection.tree.shape.is_split[self._place.node])
        self._sample_slider: SampleSlider | None = None
        ensemble = self._document.ensemble
        if self._is_split and ensemble.typed:
            self._add_question()
        too_wide = not ensemble.typed and len(ensemble.classes) > _MOST_FITTED_CLASSES
        if not figures.why_not_change_figures(ensemble) and not too_wide:
            self._add_table()
            if pairs := movable_pairs(ensemble, self._place):
                self._sample_slider = SampleSlider(self, document, selection, pairs)
                self.body.addWidget(self._sample_slider)
        if ensemble.typed:
            self._add_buttons()

    @property
    def _place(self) -> Place:
        return Place(self._selection.tree_index, self._selection.node or 0)

    def _member(self, rank: int | None) -> int:
        """A child by its rank, or with None the node itself."""
        node = self._place.node
        return node if rank is None else self._selection.tree.shape.children(node)[rank]

    def refresh(self) -> None:
        super().refresh()
        if self._sample_slider:
            self._sample_slider.refresh()

    def _add_question(self) -> None:
        feature = self.field(
            "Feature",
            "Choose feature",
            lambda: self._document.ensemble.features[self._selection.tree.feature[self._place.node]].name,
            lambda text: names.choose_feature(self._document.ensemble, self._place, text),
        )
        completer = QCompleter(self._document.ensemble.feature_names, feature)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        feature.setCompleter(completer)
        parts: list[QWidget] = [label("Feature", "muted"), feature]
        if len(self._selection.tree.shape.children(self._place.node)) == 2:
            threshold = self.field(
                "Threshold",
                "Set threshold",
                lambda: typed(self._selection.tree.threshold[self._place.node]),
                lambda text: figures.set_threshold(
                    self._document.ensemble, self._place, _optional_number(text)
                ),
                "name",
            )
            threshold.setPlaceholderText("optional")
            threshold.setFixedWidth(76)
            parts += [label("≤", "muted"), threshold]
        self.body.addLayout(row(*parts, stretch=1))

    def _quantities(self, members: list[int]) -> list[Quantity]:
        statistics = self._document.ensemble.statistics

        def count(k: int) -> Quantity:
            return Quantity(
                self._document.ensemble.classes[k],
                lambda node: _short(self._selection.tree.counts[node, k]),
                lambda place, text: figures.set_count(
                    self._document.ensemble, place, k, parse_number(text.strip() or "0")
                ),
            )

        def stored(name: str, figure: figures.Figure, optional: bool = False) -> Quantity:
            parse = _optional_number if optional else parse_number
            return Quantity(
                name,
                lambda node: _short(getattr(self._selection.tree, figure)[node].item()),
                lambda place, text: figures.set_figure(self._document.ensemble, place, figure, parse(text)),
                optional,
            )

        if statistics.has_counts:
            return [count(k) for k in range(len(self._document.ensemble.classes))]
        if statistics.is_stated:
            stated = [stored("samples", "weight"), stored("impurity", "impurity", True)]
            return (
                [*stated, stored("decrease", "decrease", True)._replace(on_leaves=False)]
                if self._is_split
                else stated
            )
        if any(structure.values_below(self._selection.tree, node) is None for node in members):
            return [stored("samples", "weight"), stored("mean", "mean"), stored("variance", "impurity")]
        values = Quantity(
            "target values, such as 2, 4, 4.5",
            lambda node: ", ".join(map(typed, structure.values_below(self._selection.tree, node) or ())),
            lambda place, text: figures.set_values(self._document.ensemble, place, parse_numbers(text)),
        )
        return [values]

    def _add_table(self) -> None:
        ensemble = self._document.ensemble
        ranks: list[int | None] = list(range(len(self._selection.tree.shape.children(self._place.node))))
        if not ranks or ensemble.statistics.is_stated:
            ranks.insert(0, None)
        quantities = self._quantities([self._member(rank) for rank in ranks])
        grid = QGridLayout()
        grid.setSpacing(4)

        def put(widget: QWidget, line: int, place: int) -> None:
            """Many classes go down the side, where there is room for them."""
            grid.addWidget(widget, *((place, line) if len(quantities) > 4 else (line, place)))

        for place, quantity in enumerate(quantities, 1):
            put(
                self._class_field(place - 1)
                if ensemble.statistics.has_counts
                else label(quantity.name, "muted"),
                0,
                place,
            )
        for line, rank in enumerate(ranks, 1):
            header = label("this node", "muted") if rank is None else self._branch_field(rank)
            header.setMaximumWidth(110)
            put(header, line, 0)
            for place, quantity in enumerate(quantities, 1):
                if quantity.on_leaves or self._selection.tree.shape.is_split[self._member(rank)]:
                    put(self._cell(quantity, rank, header.text()), line, place)
        self.body.addLayout(grid)

    def _cell(self, quantity: Quantity, rank: int | None, header: str) -> Field:
        field = self.field(
            f"{header}: {quantity.name}",
            "Edit figures",
            lambda: quantity.read(self._member(rank)),
            lambda text: quantity.write(Place(self._selection.tree_index, self._member(rank)), text),
            "number",
        )
        if self._selection.tree.shape.is_split[self._member(rank)] and not quantity.on_splits:
            field.setEnabled(False)
            field.setToolTip("A split holds the sum of its leaves. Select it to change them.")
        return field

    def _class_field(self, position: int) -> Field:
        field = self.field(
            f"Name of class {position + 1}",
            "Rename class",
            lambda: self._document.ensemble.classes[position],
            lambda text: names.rename_class(self._document.ensemble, position, text),
            "name",
        )
        if len(self._document.ensemble.classes) <= 4:
            field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        field.setToolTip("Click to rename this class")
        return field

    def _branch_field(self, rank: int) -> Field:
        field = self.field(
            f"Label of branch {rank + 1}",
            "Rename branch",
            lambda: branch_labels(self._document.ensemble, self._selection.tree, self._place.node)[rank],
            lambda text: names.rename_branch(self._document.ensemble, self._place, rank, text),
            "name",
        )
        field.setToolTip("Click to rename this branch")
        return field

    def _add_buttons(self) -> None:
        parts = []
        if not structure.why_not_add_branch(self._document.ensemble, self._place):
            parts.append(
                button(
                    "Add branch",
                    lambda: self.attempt(
                        "Add branch", lambda: structure.add_branch(self._document.ensemble, self._place)
                    ),
                )
            )
        if not figures.why_not_change_classes(self._document.ensemble):
            parts.append(
                button(
                    "Add class",
                    lambda: self.attempt("Add class", lambda: figures.add_class(self._document.ensemble)),
                )
            )
        if len(self._document.ensemble.classes) > 2:
            remove = button("Remove class")
            remove.setPopupMode(remove.ToolButtonPopupMode.InstantPopup)
            remove.setMenu(QMenu(remove))
            remove.menu().aboutToShow.connect(partial(self._list_classes, remove.menu()))
            parts.append(remove)
        for part in parts:
            part.setProperty("role", "quiet")
        self.body.addLayout(row(*parts, None, spacing=0))

    def _list_classes(self, menu: QMenu) -> None:
        menu.clear()
        for position, name in enumerate(self._document.ensemble.classes):
            removed = partial(figures.remove_class, self._document.ensemble, position)
            menu.addAction(menu_text(name), partial(self.attempt, "Remove class", removed))
