"""The inspector's first page: the editor and the working of the selected node or feature."""

from collections.abc import Hashable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from sapwood.gui.inspector.feature_form import FeatureForm, TitleForm
from sapwood.gui.inspector.forms import Form
from sapwood.gui.inspector.node_form import NodeForm, form_key
from sapwood.gui.inspector.side_by_side import SideBySide
from sapwood.gui.inspector.working_view import WorkingView
from sapwood.gui.state.session import Session
from sapwood.gui.widgets.controls import button, column, holder, label, row, say
from sapwood.model.teaching.working.features import feature_working, measured_working
from sapwood.model.teaching.working.heldout import heldout_step
from sapwood.model.teaching.working.nodes import node_working
from sapwood.model.teaching.working.steps import Working

_NOTHING = Working(
    "Nothing selected",
    "Click a card to see its calculation, or a feature's name in the chart to see its sum.",
    (),
)


class Calculation(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("calculation")
        self.setAccessibleName("Calculation")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setMinimumWidth(320)
        self._session = session
        self.working = _NOTHING
        self.form: Form | None = None
        self._form_key: Hashable = None
        self._title, self._subtitle = label("", "title", wraps=True), label("", "muted", wraps=True)
        self._title.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.view = WorkingView(session)
        self._sides = SideBySide(session, self._follow)
        self._form_slot = column(margins=(0, 4, 0, 4))
        copiers = button("Copy as text", self.copy_text), button("Copy as LaTeX", self.copy_latex)
        for copier in copiers:
            copier.setProperty("role", "quiet")
        self._copiers = holder(row(*copiers, None, spacing=0))
        parts = (
            self._title,
            self._subtitle,
            self._form_slot,
            self._sides,
            self.view,
            self._copiers,
            None,
        )
        self.setWidget(holder(column(*parts, margins=(20, 14, 16, 8), spacing=4)))
        session.opened.connect(self._drop_form)
        session.selection_changed.connect(self._follow)

    def copy_text(self) -> None:
        self._refresh()
        QGuiApplication.clipboard().setText(self.working.as_text())
        self._session.said.emit("Copied the working as text.")

    def copy_latex(self) -> None:
        self._refresh()
        QGuiApplication.clipboard().setText(self.working.as_latex())
        self._session.said.emit("Copied the working as LaTeX.")

    def focus_first_field(self) -> None:
        if self.form and self.form.fields:
            field = min(
                (f for f in self.form.fields if f.isEnabled()), key=lambda f: f.property("role") == "name"
            )
            field.setFocus()
            field.selectAll()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _drop_form(self) -> None:
        if self.form:
            self.form.live = False
            self.form.hide()
            self.form.deleteLater()
        self.form, self._form_key = None, None

    def _follow(self) -> None:
        """Behind another page it waits, which spares each step of a threshold drag."""
        if self.isVisible() or not self.window().isVisible():
            self._refresh()

    def _refresh(self) -> None:
        session, attribution = self._session, self._session.attribution
        seen, scores = self._sides.refresh()
        kind: type[Form]
        key: Hashable
        if session.place is not None:
            kind, key, self.working = NodeForm, form_key(session), node_working(attribution, session.place)
            node, tree = session.place.node, session.tree
            if (
                attribution.method == "heldout_mdi"
                and seen
                and scores is not None
                and tree.shape.is_split[node]
                and session.ensemble.criterion != "poisson"
            ):
                step = heldout_step(tree, seen, node, float(scores[node]))
                self.working = replace(self.working, steps=(*self.working.steps, step))
        elif (measured := session.measured) and not measured.attribution and session.bar in measured.names:
            kind, key = FeatureForm, session.bar
            self.working = measured_working(measured, measured.names.index(session.bar))
        elif session.bar in attribution.names:
            kind, key = FeatureForm, session.bar
            self.working = feature_working(attribution, attribution.names.index(session.bar))
        else:
            kind, key, self.working = TitleForm, "", _NOTHING
        self._title.setText(self.working.title[:200])
        say(self._subtitle, self.working.subtitle)
        if self.form and (kind, key) == self._form_key:
            self.form.refresh()
        else:
            self._drop_form()
            self.form, self._form_key = kind(session), (kind, key)
            self._form_slot.addWidget(self.form)
            self.form.order_tabs()
            self.form.show()
        self.view.show_steps(self.working.steps)
        self._copiers.setVisible(bool(self.working.steps))
