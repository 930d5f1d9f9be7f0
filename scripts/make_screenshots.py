"""Take the manual's screenshots from the real window: uv run scripts/make_screenshots.py"""

import os
import tempfile
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QWidget
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import sapwood
from sapwood.gui.inspector.typesetting import Typesetting
from sapwood.gui.pages.practice.panel import PracticePanel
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


def churn_forest() -> sapwood.Model:
    """scikit-learn's default forest on the sample customers, with their number left among the columns."""
    X = pd.read_csv(SAMPLES_FOLDER / "customers.csv")
    y = X.pop("churn")
    encode = make_column_transformer(
        (OneHotEncoder(), ["contract", "complained", "region"]), remainder="passthrough"
    )
    fitted = make_pipeline(encode, RandomForestClassifier(random_state=0)).fit(X[:3000], y[:3000])
    return sapwood.load(fitted).attach(X[3000:].assign(churn=y), "churn")


def main() -> None:
    window = sapwood.show(example_path("two-levels"), block=False)
    window.resize(1366, 768)
    window.workspace.selection.select_node(1)
    save_screenshot(window, IMAGES / "window.png")

    course = window.findChild(QWidget, "course")
    course.aboutToShow.emit()
    course.actions()[1].trigger()
    for row, text in zip(widget(window, "practice").rows, ("0.48", "3/8", "1/2", "0.4375"), strict=False):
        row.entry.setText(text)
        row.entry.editingFinished.emit()
    while not window.findChild(PracticePanel).findChild(Typesetting).settled:
        settle(window)
    save_screenshot(window, IMAGES / "practice.png")

    window.documents.replace_with(sapwood.fit(SAMPLES_FOLDER / "wine.csv", "grower", "forest"))
    window.commands["page_tree"].trigger()
    window.inspector.setCurrentIndex(TREES)
    save_screenshot(window, IMAGES / "forest.png")

    window.documents.replace_with(churn_forest())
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
