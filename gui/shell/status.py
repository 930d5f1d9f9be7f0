"""The status bar: what is open, passing remarks, and the progress of slow work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from sapwood.gui.session import Session
from sapwood.gui.widgets import OneLine, button, holder, label, row
from sapwood.model.numerals import amount, counted
from sapwood.model.working.nodes import weight_name


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.words = OneLine()
        self._task = label("", "muted")
        self._progress = QProgressBar(textVisible=False, maximum=1000)
        self._progress.setFixedWidth(140)
        self._progress.setAccessibleName("Progress")
        self.cancel = button("Cancel", session.jobs.cancel_shown)
        self.cancel.setProperty("role", "quiet")
        self._busy = holder(row(self._task, self._progress, self.cancel))
        self._busy.hide()
        self.addWidget(holder(row(self.words, margins=(14, 0, 0, 0))), 1)
        self.addPermanentWidget(self._busy)
        self.setMinimumHeight(30)
        self._remark = QTimer(self, singleShot=True, interval=5000)
        self._remark.timeout.connect(self._describe)
        session.changed.connect(self._describe)
        session.said.connect(self._say)
        session.jobs.changed.connect(self._show_progress)

    def _say(self, text: str) -> None:
        self.words.setText(text)
        self._remark.start()

    def _describe(self) -> None:
        ensemble, tree = self._session.ensemble, self._session.tree
        name, origin = weight_name(ensemble, tree), ensemble.origin
        parts = [
            f"{origin.library} {origin.version} {origin.estimator}" if origin else "",
            counted(len(ensemble.trees), "tree"),
            counted(ensemble.node_count, "node"),
            counted(tree.weight[0], "sample") if name == "samples" else f"{name} {amount(tree.weight[0])}",
            counted(len(ensemble.classes), "class", "classes") if ensemble.classes else "",
        ]
        self.words.setText(" · ".join(filter(None, parts)))

    def _show_progress(self) -> None:
        job = self._session.jobs.shown
        self._busy.setVisible(job is not None)
        if job:
            self._task.setText(job.label[:60])
            self._progress.setValue(round(job.progress * 1000))
