"""For a selected feature: its name, and the way to its strongest splits."""

from PySide6.QtWidgets import QListWidget

from sapwood.gui.inspector.forms import Form
from sapwood.gui.state.session import Session
from sapwood.gui.widgets.controls import Field, label, row
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.common.numerals import brief
from sapwood.model.tree.edits import names
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.questions import question

_MOST_LISTED = 50


class FeatureForm(Form):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        if session.bar in session.ensemble.feature_names:
            field = Field("Feature name", lambda: session.bar or "", self._rename)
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

    def _rename(self, text: str) -> None:
        session = self.session
        if self.live:
            position = session.ensemble.feature_names.index(session.bar or "")
            renamed = names.rename_feature(session.ensemble, position, text)
            session.edit("Rename feature", renamed, bar=renamed.features[position].name)

    def _go(self) -> None:
        place = self._places[self.splits.currentRow()]
        self.session.select_node(place.node, place.tree, self.session.bar)

    def refresh(self) -> None:
        super().refresh()
        attribution, ensemble = self.session.attribution, self.session.ensemble
        self._places = []
        self._heading.setText(
            f"Strongest splits by {METHODS[attribution.method].in_a_sentence}. Choose one to go there."
        )
        self.splits.clear()
        if self.session.bar in attribution.names:
            splits = attribution.splits_of(attribution.names.index(self.session.bar))
            for tree, node, value in zip(*(part[:_MOST_LISTED].tolist() for part in splits), strict=True):
                where = f"tree {tree + 1}, " if len(ensemble.trees) > 1 else ""
                asked, depth = (
                    question(ensemble, ensemble.trees[tree], node).text(),
                    ensemble.trees[tree].shape.depth[node],
                )
                self.splits.addItem(f"{brief(value)}    {asked}    ({where}depth {depth})")
                self._places.append(Place(tree, node))
        self.splits.setFixedHeight(min(6, len(self._places)) * max(20, self.splits.sizeHintForRow(0)) + 18)
        for widget in (self._heading, self.splits):
            widget.setHidden(not self._places)


class TitleForm(Form):
    """Shown while nothing is selected."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        title = self.field(
            "Title",
            "Set title",
            lambda: session.ensemble.title,
            lambda text: names.set_title(session.ensemble, text),
        )
        self.body.addLayout(row(label("Title", "muted"), title, stretch=1))
