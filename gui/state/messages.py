"""What the window tells the user, wherever it comes from."""

from PySide6.QtCore import QObject, Signal

from sapwood.model.common.errors import Cancelled, SapwoodError


def words_for(error: Exception) -> str:
    if isinstance(error, Cancelled):
        return "Cancelled."
    if isinstance(error, SapwoodError):
        return str(error)
    return "Something went wrong."


class Messages(QObject):
    said = Signal(str)  # a passing remark, for the status bar
    refused = Signal(str)  # waits in the banner until it is read
    command_asked = Signal(str)  # by its name, for a page whose remedy is one of the window's commands

    def say(self, text: str) -> None:
        self.said.emit(text)

    def refuse(self, error: Exception) -> None:
        self.refused.emit(words_for(error))
