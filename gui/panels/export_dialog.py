"""Exporting any picture: a preview, the format and size, then a file or the clipboard."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QImage, QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QLineEdit, QToolButton, QWidget

from sapwood.gui.state.exports import Exports
from sapwood.gui.widgets.controls import Segmented, allow, button, column, label, push_button, row, spinner
from sapwood.gui.widgets.drawing.output import default_png_width, largest_png_width, picture_bytes
from sapwood.gui.widgets.drawing.picture import Picture
from sapwood.gui.widgets.drawing.theme import DARK, LIGHT, Theme
from sapwood.gui.widgets.file_dialogs import ask_save_path
from sapwood.model.common.progress import Progress

MakePicture = Callable[[int], Picture | None]  # from the number of bars to show, for a chart that has bars
_FORMATS = ("png", "svg", "pdf", "csv", "txt", "tex")
_PREVIEW = (560, 300)
_LARGEST_PREVIEWED = 30_000  # pixels across; a larger picture would be a blur
_BARS = 25


def open_export(exports: Exports, parent: QWidget, make: MakePicture, has_bars: bool = False) -> None:
    if picture := make(_BARS):
        ExportDialog(exports, parent.window(), picture, make if has_bars else None).open()
    else:
        exports.say_there_is_nothing()


def export_buttons(
    exports: Exports, parent: QWidget, make: MakePicture, what: str, has_bars: bool = False
) -> list[QToolButton]:
    buttons = [
        button("Copy", lambda: exports.copy(make(_BARS)), f"Copy {what}"),
        button("Export…", lambda: open_export(exports, parent, make, has_bars), f"Export {what}"),
    ]
    for each in buttons:
        each.setProperty("role", "quiet")
    return buttons


def save_bytes(
    exports: Exports, parent: QWidget, stem: str, suffix: str, make: Callable[[Progress], bytes]
) -> bool:
    """Ask where, then make and write a file in the background."""
    path = ask_save_path(parent, "Export", Path(stem), suffix)
    if path:
        exports.write(path, make)
    return path is not None


def file_stem(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")[:60] or "untitled"


class ExportDialog(QDialog):
    def __init__(
        self, exports: Exports, parent: QWidget, picture: Picture, remake: MakePicture | None
    ) -> None:
        super().__init__(parent)
        self._exports = exports
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._original = picture
        self._picture = picture
        self._remake = remake
        self.format = Segmented("PNG", "SVG", "PDF", "CSV", "Text", "LaTeX")
        self.look = Segmented("Light", "Dark")
        self.pixels = spinner(
            "Width in pixels", 1, largest_png_width(picture), default_png_width(picture), " pixels"
        )
        self.bars = spinner("Most bars", 1, 2000, _BARS)
        self._preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._preview.setProperty("role", "preview")
        self._preview.setFixedSize(_PREVIEW[0] + 16, _PREVIEW[1] + 16)
        self._height = label("", "muted")
        self._typing = QTimer(self, singleShot=True, interval=120)  # a large tree is slow to preview
        self._typing.timeout.connect(self._refresh)
        self._own_words: dict[QLineEdit, str] = {}
        self.title = self._words_field("Title")
        self.caption = self._words_field("Caption")
        form = QFormLayout()
        form.addRow("Title", self.title)
        form.addRow("Caption", self.caption)
        form.addRow("Format", self.format)
        form.addRow("Width", row(self.pixels, self._height, None))
        form.addRow("Colours", self.look)
        if remake:
            form.addRow("Most bars", row(self.bars, None))
        self.save_button = push_button("Save…", self._save, primary=True)
        self.save_button.setDefault(True)
        buttons = row(
            push_button("Copy", self._copy), None, push_button("Cancel", self.reject), self.save_button
        )
        self.setLayout(column(self._preview, form, buttons, margins=(16, 16, 16, 14), spacing=10))
        for choice, content in zip(
            self.format.buttons[3:], (picture.table, picture.spell, picture.spell), strict=True
        ):
            choice.setVisible(content is not None)
        if largest_png_width(picture) < picture.width / 2:
            self.format.show_choice(1)
            allow(self.format.buttons[0], "The picture is too large to read as a PNG. Fold more branches.")
        self.pixels.valueChanged.connect(self._refresh_size)
        self.format.chosen.connect(self._refresh_size)
        self.finished.connect(self._stop)
        self.look.chosen.connect(self._refresh)
        self.bars.valueChanged.connect(self._change_bars)
        self._refresh()

    @property
    def _theme(self) -> Theme:
        return DARK if self.look.current else LIGHT

    def _words_field(self, name: str) -> QLineEdit:
        field = QLineEdit(placeholderText=f"No {name.lower()}")
        field.setAccessibleName(name)
        field.textEdited.connect(lambda text: self._reword(field, text))
        return field

    def _reword(self, field: QLineEdit, text: str) -> None:
        self._own_words[field] = text
        self._picture = self._worded()
        self._typing.start()

    def _worded(self) -> Picture:
        return self._original.worded(self._own_words.get(self.title), self._own_words.get(self.caption))

    def _change_bars(self) -> None:
        self._original = (self._remake and self._remake(self.bars.value())) or self._original
        self._refresh()

    def _refresh(self) -> None:
        picture = self._picture = self._worded()
        for field, words in ((self.title, picture.title), (self.caption, picture.caption)):
            if field not in self._own_words:
                field.setText(words)
                field.setCursorPosition(0)
        self.pixels.setMaximum(largest_png_width(picture))
        if max(picture.width, picture.height) > _LARGEST_PREVIEWED:
            self._exports.stop_preview()
            self._preview.setText("Too large to preview.")
        else:
            scale = (
                min(_PREVIEW[0] / picture.width, _PREVIEW[1] / picture.height, 1) * self.devicePixelRatioF()
            )
            self._exports.preview(picture, self._theme, max(1, round(picture.width * scale)), self._show)
        self._refresh_size()

    def _show(self, preview: QImage) -> None:
        pixmap = QPixmap.fromImage(preview)
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        self._preview.setPixmap(pixmap)

    def _stop(self) -> None:
        self._typing.stop()
        self._exports.stop_preview()

    def _refresh_size(self) -> None:
        is_png = self.format.current == 0
        allow(self.pixels, "" if is_png else "Only a PNG has a size in pixels.")
        height = round(self.pixels.value() * self._picture.height / self._picture.width)
        self._height.setText(f"× {height:,}" if is_png else "")

    def _copy(self) -> None:
        suffix = _FORMATS[self.format.current]
        if suffix in ("txt", "tex"):
            QGuiApplication.clipboard().setText(picture_bytes(self._picture, suffix).decode())
        else:
            self._exports.copy(self._picture, self._theme, self.pixels.value())
        self.accept()

    def _save(self) -> None:
        suffix = _FORMATS[self.format.current]
        picture = self._picture
        theme = self._theme
        width = self.pixels.value()
        if save_bytes(
            self._exports,
            self,
            file_stem(picture.title or self._original.title),
            suffix,
            lambda _: picture_bytes(picture, suffix, theme, width),
        ):
            self.accept()
