"""For a selected feature: its name, and the way to its strongest splits."""

from PySide6.QtWidgets import QListWidget

from sapwood.gui.inspector.forms import Form
from sapwood.gui.state.document import Document
from sapwood.gui.state.measures import Measures
from sapwood.gui.state.selection import Selection
from sapwood.gui.widgets.controls import Field, label, row
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.common.numerals import brief
from sapwood.model.tree.edits import names
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.questions import question

_MOST_LISTED = 50


class FeatureForm(Form):
    def __init__(self, document: Document, selection: Selection, measures: Measures) -> None:
        super().__init__(document, selection)
        self._measures = measures
        if self._selection.bar in self._document.ensemble.feature_names:
            field = Field("Feature name", self._title, self._rename)
            field.judged.connect(self.explain)
            self.fields.append(field)
            self.body.addLayout(row(label("Name", "muted"), field, stretch=1))
        self._places: list[Place] = []
        self._heading = label("", "muted", wraps=True)
        self.splits = QListWidget()
        self.splits.setObjectName("strongest_splits")
        self.splits.setAccessibleName("Strongest splits")
        self.splits.itemClicked.connect(self._go)
        self.splits.itemActivated.connect(self._go)
        self.body.addWidget(self._heading)
        self.body.addWidget(self.splits)
        self.refresh()

    def _title(self) -> str:
        ensemble = self._document.ensemble
        titles = dict(zip(ensemble.feature_names, ensemble.feature_titles, strict=True))
        return titles.get(self._selection.bar or "", "")

    def _rename(self, text: str) -> None:
        if self._is_in_use:
            position = self._document.ensemble.feature_names.index(self._selection.bar or "")
            renamed = names.rename_feature(self._document.ensemble, position, text)
            self._document.edit("Rename feature", renamed, bar=renamed.features[position].name)

    def _go(self) -> None:
        place = self._places[self.splits.currentRow()]
        self._selection.select_node(place.node, place.tree, self._selection.bar)

    def refresh(self) -> None:
        super().refresh()
        attribution = self._measures.attribution
        ensemble = self._document.ensemble
        self._places = []
        self._heading.setText(
            f"Strongest splits by {METHODS[attribution.method].in_a_sentence}. Choose one to go there."
        )
        self.splits.clear()
        if self._selection.bar in attribution.names:
            splits = attribution.splits_of(attribution.names.index(self._selection.bar))
            for tree, node, value in zip(*(part[:_MOST_LISTED].tolist() for part in splits), strict=True):
                where = f"tree {tree + 1}, " if len(ensemble.trees) > 1 else ""
                asked = question(ensemble, ensemble.trees[tree], node).text()
                depth = ensemble.trees[tree].shape.depth[node]
                self.splits.addItem(f"{brief(value)}    {asked}    ({where}depth {depth})")
                self._places.append(Place(tree, node))
        self.splits.setFixedHeight(min(6, len(self._places)) * max(20, self.splits.sizeHintForRow(0)) + 18)
        for widget in (self._heading, self.splits):
            widget.setHidden(not self._places)


class TitleForm(Form):
    """Shown while nothing is selected."""

    def __init__(self, document: Document, selection: Selection) -> None:
        super().__init__(document, selection)
        title = self.field(
            "Title",
            "Set title",
            lambda: self._document.ensemble.title,
            lambda text: names.set_title(self._document.ensemble, text),
        )
        self.body.addLayout(row(label("Title", "muted"), title, stretch=1))
