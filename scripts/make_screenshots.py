"""Take the manual's screenshots from the real window: uv run scripts/make_screenshots.py"""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QWidget

import sapwood
from sapwood.gui.pages.practice.math_line import Typesetting
from sapwood.gui.pages.tree.side_panel import TREES
from sapwood.gui.shell.window import Window
from sapwood.resources import SAMPLES_FOLDER, example_path
from sapwood.viewer import save_screenshot, settle

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def widget(window: Window, name: str) -> QWidget:
    settle(window)
    return next(
        w
        for w in window.findChildren(QWidget)
        if name in (w.accessibleName(), w.objectName()) and w.isVisible()
    )


def shoot(part: QWidget, name: str) -> None:
    part.window().grab().save(str(IMAGES / f"{name}.png"))


def main() -> None:
    window = sapwood.show(example_path("two-levels"), block=False)
    window.workspace.selection.select_node(1)
    save_screenshot(window, IMAGES / "window.png")

    course = window.findChild(QWidget, "course")
    course.aboutToShow.emit()
    course.actions()[1].trigger()
    for row, text in zip(widget(window, "practice").rows, ("0.48", "3/8", "1/2", "0.4375"), strict=False):
        row.entry.setText(text)
        row.entry.editingFinished.emit()
    while not window.findChild(Typesetting).settled:
        settle(window)
    save_screenshot(window, IMAGES / "practice.png")

    window.documents.replace_with(sapwood.fit(SAMPLES_FOLDER / "wine.csv", "grower", "forest"))
    window.commands["page_tree"].trigger()
    window.inspector.setCurrentIndex(TREES)
    save_screenshot(window, IMAGES / "forest.png")

    window.commands["example identifier"].trigger()
    settle(window)
    window.commands["page_features"].trigger()
    save_screenshot(window, IMAGES / "audit.png")

    window.data.preview(SAMPLES_FOLDER / "houses.csv")
    shoot(widget(window, "Start"), "preview")
    widget(window, "Start").click()
    widget(window, "Grow").click()
    save_screenshot(window, IMAGES / "growing.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["SAPWOOD_HOME"]:
        main()
