"""Writing files and copying pictures in the background."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage

from sapwood.gui.state.document import Document
from sapwood.gui.state.jobs import Jobs
from sapwood.gui.state.messages import Messages
from sapwood.gui.widgets.drawing.output import image_of
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.theme import LIGHT, Theme
from sapwood.model.common.files import write_file
from sapwood.model.common.progress import Progress

_PATIENCE = 0.05


class Exports:
    def __init__(self, document: Document, jobs: Jobs, messages: Messages) -> None:
        self._document = document
        self._jobs = jobs
        self._messages = messages

    def say_there_is_nothing(self) -> None:
        self._messages.say("There is nothing to export yet.")

    def copy(self, picture: Picture | None, theme: Theme = LIGHT, width: int | None = None) -> None:
        if picture is None:
            self.say_there_is_nothing()
            return

        def copied(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._messages.say("Copied the picture.")

        self._jobs.start(
            "copy", "Copying", lambda _: image_of(picture, theme, width), copied, patience=_PATIENCE
        )

    def preview(self, picture: Picture, theme: Theme, width: int, done: Callable[[QImage], object]) -> None:
        self._jobs.start(
            "preview",
            "",
            lambda _: image_of(picture, theme, width),
            done,
            patience=_PATIENCE,
            behind_dialogs=True,
        )

    def stop_preview(self) -> None:
        self._jobs.cancel("preview")

    def write(self, path: Path, make: Callable[[Progress], bytes]) -> None:
        model = self._document.model

        def work(progress: Progress) -> None:
            model.protect_inputs(path)
            write_file(path, make(progress))

        def written(_: None) -> None:
            self._messages.say(f"Exported {path.name}.")

        self._jobs.start(f"write {path}", "Exporting", work, written, patience=_PATIENCE, writes=True)
