"""The progress of slow work, with a way to cancel it."""

from PySide6.QtWidgets import QProgressBar, QWidget

from sapwood.gui.state.jobs import Jobs
from sapwood.gui.widgets.controls import button, label, row


class Busy(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._task = label("", "muted")
        self._progress = QProgressBar(textVisible=False, maximum=1000)
        self._progress.setFixedWidth(140)
        self._progress.setAccessibleName("Progress")
        cancel = button("Cancel", jobs.cancel_shown, "Cancel the work in progress")
        cancel.setProperty("role", "quiet")
        self.setLayout(row(self._task, self._progress, cancel))
        self.hide()
        jobs.changed.connect(self._refresh)

    def _refresh(self) -> None:
        job = self._jobs.shown
        self.setVisible(job is not None)
        if job:
            self._task.setText(job.label[:60])
            self._progress.setValue(round(job.progress * 1000))
