"""The held-out score, always in view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from sapwood.gui.state.live import Live
from sapwood.gui.state.session import Session
from sapwood.model.analyses.scores import headline_metric, score, score_text
from sapwood.model.common.numerals import counted


class ScoreLabel(QLabel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("score")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", "good")
        self._session = session
        self._score: Live[float] = Live(session, "Scoring", self._refresh, quiet=True)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        ensemble, dataset = self._session.ensemble, self._session.dataset
        self.setVisible(dataset is not None)
        if dataset is None:
            self._score.drop()
            return
        rows, side = dataset.any_rows, "Held-out" if dataset.heldout else "Training"
        value = self._score.get((ensemble, rows), lambda progress: score(ensemble, rows, progress))
        self.setText(
            f"{side} {headline_metric(ensemble).name} {'…' if value is None else score_text(ensemble, value)}"
        )
        self.setToolTip(f"On {counted(len(rows), side.lower() + ' row')}")
