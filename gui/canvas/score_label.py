"""The held-out score, always in view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.live import Live
from sapwood.model.analyses.scores import headline_metric, score, score_text
from sapwood.model.common.numerals import counted


class ScoreLabel(QLabel):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document = document
        self._jobs = jobs
        self.setObjectName("score")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", "good")
        self._score: Live[float] = Live(self._document, self._jobs, "Scoring", self._refresh, quiet=True)
        document.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        ensemble = self._document.ensemble
        dataset = self._document.dataset
        self.setVisible(dataset is not None)
        if dataset is None:
            self._score.drop()
            return
        rows = dataset.any_rows
        side = "Held-out" if dataset.heldout else "Training"
        value = self._score.get((ensemble, rows), lambda progress: score(ensemble, rows, progress))
        self.setText(
            f"{side} {headline_metric(ensemble).name} {'…' if value is None else score_text(ensemble, value)}"
        )
        self.setToolTip(f"On {counted(len(rows), side.lower() + ' row')}")
