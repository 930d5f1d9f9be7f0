"""The held-out score, always in view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.live import Live
from sapwood.gui.widgets.drawing.text import tooltip
from sapwood.model.analyses.scores import Headline, headline_name
from sapwood.model.common.numerals import counted
from sapwood.model.compute.prediction import why_not_score


class ScoreLabel(QLabel):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document = document
        self._jobs = jobs
        self.setObjectName("score")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", "good")
        self._score: Live[Headline] = Live(self._document, self._jobs, "Scoring", self._refresh, quiet=True)
        document.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        model = self._document.model
        has_target = model.dataset is not None and model.dataset.has_target
        self.setVisible(has_target)
        if not has_target:
            self._score.drop()
            return
        if reason := why_not_score(model.ensemble):
            self._score.drop()
            self.setText("No score for this objective")
            self.setToolTip(tooltip(reason))
            return
        score = self._score.get((model,), model.headline)
        if score is None:
            self.setText(f"{headline_name(model.ensemble)} …")
            self.setToolTip(tooltip(self._score.note))
        else:
            self.setText(score.text)
            self.setToolTip(f"On {counted(score.rows, 'row')}")
