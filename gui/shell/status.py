"""The status bar: what is open, passing remarks, and the progress of slow work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from sapwood.gui.panels.busy import Busy
from sapwood.gui.shell.score_label import ScoreLabel
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.controls import OneLine, holder, row
from sapwood.model.common.numerals import amount, counted
from sapwood.model.tree.edits.structure import why_not_stop_early
from sapwood.model.tree.wording import weight_name


class Status(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document = workspace.document
        self._selection = workspace.selection
        self._jobs = workspace.jobs
        self._messages = workspace.messages
        self.words = OneLine()
        self.addWidget(
            holder(row(self.words, ScoreLabel(self._document, self._jobs), margins=(12, 0, 8, 0), stretch=0)),
            1,
        )
        self.addPermanentWidget(Busy(self._jobs))
        self.setFixedHeight(28)
        self._remark = QTimer(self, singleShot=True, interval=5000)
        self._remark.timeout.connect(self._describe)
        workspace.on_change(self._describe)
        self._messages.said.connect(self._say)

    def _say(self, text: str) -> None:
        self.words.setText(text)
        self._remark.start()

    def _describe(self) -> None:
        ensemble = self._document.ensemble
        tree = self._selection.tree
        name = weight_name(ensemble, tree)
        origin = ensemble.origin
        weight = (
            counted(tree.weight[0], "sample") if name == "samples" else f"{name} {amount(tree.weight[0])}"
        )
        parts = [
            f"{origin.library} {origin.version} {origin.estimator}"
            if origin and origin.library != "Sapwood"
            else "",
            f"only the part “{origin.part}” of {origin.whole}" if origin and origin.part else "",
            counted(len(ensemble.trees), "tree"),
            counted(ensemble.node_count, "node"),
            "" if self._document.training else weight,
            counted(len(ensemble.classes), "class", "classes") if ensemble.classes else "",
        ]
        if origin and not why_not_stop_early(ensemble):
            parts.append(f"early stopping found the first {origin.best_trees:,} best (see Trees)")
        if training := self._document.training:
            parts.append(counted(len(training), "training row"))
        if heldout := self._document.heldout:
            parts.append(counted(len(heldout), "held-out row"))
        self.words.setText(" · ".join(filter(None, parts)))
