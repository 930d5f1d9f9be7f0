"""The inspector's first page: the working of the selected node or feature."""

from collections.abc import Hashable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from sapwood.gui.inspector.feature_form import FeatureForm, TitleForm
from sapwood.gui.inspector.forms import Form
from sapwood.gui.inspector.side_by_side import SideBySide
from sapwood.gui.inspector.working_view import WorkingView
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import button, column, holder, label, row, say
from sapwood.model.compute.criteria import criterion_named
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
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self._selection = workspace.selection
        self._measures = workspace.measures
        self._messages = workspace.messages
        self.setObjectName("calculation")
        self.setAccessibleName("Calculation")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setMinimumWidth(320)
        self.working = _NOTHING
        self.form: Form | None = None
        self._form_key: Hashable = None
        self._title = label("", "strong", wraps=True)
        self._subtitle = label("", "muted", wraps=True)
        self._title.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.view = WorkingView(workspace.document, workspace.view_options, workspace.jobs)
        self.result_view = WorkingView(workspace.document, workspace.view_options, workspace.jobs)
        self.result_view.setAccessibleName("Result")
        self._sides = SideBySide(
            workspace.document, workspace.selection, workspace.view_options, workspace.jobs, self._follow
        )
        self._form_slot = column(margins=(0, 4, 0, 4))
        copiers = button("Copy as text", self._copy_text), button("Copy as LaTeX", self._copy_latex)
        for copier in copiers:
            copier.setProperty("role", "quiet")
        self._copiers = holder(row(*copiers, None, spacing=0))
        parts = (
            self.result_view,
            self._title,
            self._subtitle,
            self._form_slot,
            self._sides,
            self.view,
            self._copiers,
            None,
        )
        self.setWidget(holder(column(*parts, margins=(16, 4, 14, 8), spacing=4)))
        self._document.opened.connect(self._drop_form)
        workspace.on_change_or_selection(self._follow)

    def current_working(self) -> Working:
        """Also while this page is out of sight."""
        self._refresh()
        return self.working

    def _copy_text(self) -> None:
        QGuiApplication.clipboard().setText(self.current_working().as_text())
        self._messages.say("Copied the working as text.")

    def _copy_latex(self) -> None:
        QGuiApplication.clipboard().setText(self.current_working().as_latex())
        self._messages.say("Copied the working as LaTeX.")

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _drop_form(self) -> None:
        if self.form:
            self.form.retire()
        self.form = None
        self._form_key = None

    def _new_form(self, kind: type[Form]) -> Form:
        if kind is FeatureForm:
            return FeatureForm(self._document, self._selection, self._measures)
        return kind(self._document, self._selection)

    def _follow(self) -> None:
        """Behind another page it waits, which spares each step of a threshold drag."""
        if self.isVisible() or not self.window().isVisible():
            self._refresh()

    def _refresh(self) -> None:
        attribution = self._measures.attribution
        seen, scores = self._sides.refresh()
        kind: type[Form] | None
        key: Hashable
        if self._selection.place is not None:
            kind = None
            key = None
            self.working = node_working(attribution, self._selection.place)
            node = self._selection.place.node
            tree = self._selection.tree
            if (
                attribution.method == "heldout_mdi"
                and seen
                and scores is not None
                and tree.shape.is_split[node]
                and not criterion_named(self._document.ensemble.criterion).is_deviance
            ):
                step = heldout_step(tree, seen, node, float(scores[node]))
                self.working = replace(self.working, steps=(*self.working.steps, step))
        elif (
            (measured := self._measures.measured)
            and not measured.attribution
            and self._selection.bar in measured.names
        ):
            kind = FeatureForm
            key = self._selection.bar
            self.working = measured_working(measured, measured.names.index(self._selection.bar))
        elif self._selection.bar in attribution.names:
            kind = FeatureForm
            key = self._selection.bar
            self.working = feature_working(attribution, attribution.names.index(self._selection.bar))
        else:
            kind = TitleForm
            key = ""
            self.working = _NOTHING
        self._title.setText(self.working.title[:200])
        say(self._subtitle, self.working.subtitle)
        if kind is None:
            self._drop_form()
        elif self.form and (kind, key) == self._form_key:
            self.form.refresh()
        else:
            self._drop_form()
            self.form = self._new_form(kind)
            self._form_key = (kind, key)
            self._form_slot.addWidget(self.form)
            self.form.show()
        self.result_view.show_steps([step for step in self.working.steps if step.conclusion])
        self.view.show_steps([step for step in self.working.steps if not step.conclusion])
        self._copiers.setVisible(bool(self.working.steps))
