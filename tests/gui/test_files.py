import shutil

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMenu, QMessageBox

import sapwood
from helpers.trees import CORPUS
from sapwood.resources import EXAMPLES, example_path

Answer = QMessageBox.StandardButton


def test_saving_takes_in_what_is_being_typed_and_lists_the_file(app, tmp_path):
    app.keys(Qt.Key.Key_Return, Qt.Key.Key_End, "x")
    app.do("save", tmp_path / "mine")
    assert sapwood.load(tmp_path / "mine.sapwood").importance().raw == {"F1x": 9 / 32, "F2": 1 / 64}
    assert not app.window.isWindowModified()
    app.do("new")
    recent = app.window.findChild(QMenu, "recent")
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    app.settle()
    assert "F1x" in app.raw


def test_closing_asks_about_unsaved_work(app, tmp_path):
    app.do("prune")
    app.answers["question"] += [Answer.Cancel, Answer.Save, Answer.Save]
    app.answers["path"] += [tmp_path / "no folder" / "a", tmp_path / "a"]
    assert not app.window.close()
    assert not app.window.close()
    assert "Cannot write" in app.window.banner.text
    assert app.window.close()
    assert sapwood.load(tmp_path / "a.sapwood").ensemble.node_count == 1


def test_a_damaged_file_is_explained_and_the_open_work_stays(app, tmp_path):
    (tmp_path / "bad.sapwood").write_text('{"sapwood": 1,\n"trees": [oops]}')
    app.do("open", tmp_path / "bad.sapwood")
    assert "Line 2" in app.window.banner.text
    assert app.raw["F1"] == 9 / 32


def test_a_dropped_file_opens(app):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(example_path("variance")))])
    rest = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QGuiApplication.sendEvent(app.window, QDragEnterEvent(QPointF(9, 200), *rest))
    QGuiApplication.sendEvent(app.window, QDropEvent(QPointF(9, 200), *rest))
    app.settle()
    assert app.raw == {"X": 4}


def test_an_imported_file_is_never_overwritten(app, tmp_path):
    original = shutil.copy(CORPUS / "sk_tree_gini" / "model.pkl", tmp_path / "model.sapwood")
    app.do("open", original)
    app.do("save", original)
    assert "never overwrites" in app.window.banner.text
    assert original.read_bytes() == (CORPUS / "sk_tree_gini" / "model.pkl").read_bytes()


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_opens_from_its_menu_and_is_typeset(app, name):
    app.do(f"example {name}")
    app.window.grab()
    app.qtbot.waitUntil(lambda: app.window.settled, timeout=20_000)
    assert app.document.path is None
    assert "Contribution to" in app.working


def test_the_width_of_the_side_panel_is_remembered(start):
    first = start()
    before = first.window.inspector.width()
    splitter = first.window.inspector.parent()
    splitter.moveSplitter(splitter.sizes()[0] - 100, 1)
    assert first.window.inspector.width() == before + 100
    size = first.window.size()
    first.window.close()
    second = start()
    second.window.resize(size)
    second.settle()
    assert second.window.inspector.width() == before + 100
