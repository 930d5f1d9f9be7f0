"""Work that could be lost to another program, to a job behind a dialog, or to a click."""

import os
import subprocess
import sys
import threading
import time

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox

import sapwood
from helpers.trees import CORPUS
from sapwood.gui.shell.commands import documents
from sapwood.gui.widgets.controls import Field
from sapwood.resources import SAMPLES_FOLDER, example_path

Answer = QMessageBox.StandardButton
THEIRS = example_path("one-split").read_bytes()


@pytest.fixture
def choose(qtbot):
    """Clicks a button of the next real message box."""
    wanted = []

    def click():
        if wanted and isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            text = wanted.pop(0)
            next(each for each in box.buttons() if text in each.text()).click()

    timer = QTimer(interval=5)
    timer.timeout.connect(click)
    timer.start()
    yield wanted.append
    timer.stop()
    assert not wanted


@pytest.fixture
def contested(start, tmp_path):
    path = tmp_path / "tree.sapwood"
    path.write_bytes(example_path("two-levels").read_bytes())
    app = start(path)
    app.do("entropy")
    path.write_bytes(THEIRS)
    return app, path


@pytest.fixture
def slow_open(app, monkeypatch):
    """Starts to open a file. Calling the result lets the reading end, and runs the window for a while."""
    gate = threading.Event()
    monkeypatch.setattr(documents, "load", lambda path, *_, **__: gate.wait(20) and sapwood.load(path))
    app.window.documents.open_path(example_path("one-split"))

    def finish():
        gate.set()
        app.settle()

    return finish


def test_a_changed_file_is_kept_on_cancel_and_replaced_on_overwrite(contested, choose):
    app, path = contested
    choose("Cancel")
    app.do("save")
    assert path.read_bytes() == THEIRS
    assert app.window.isWindowModified()
    choose("Overwrite")
    app.do("save")
    assert sapwood.load(path).ensemble.criterion == "entropy"
    app.do("gini")
    app.do("save")  # its own save is no conflict
    assert sapwood.load(path).ensemble.criterion == "gini"


def test_closing_over_a_changed_file_keeps_both_versions(contested, choose, tmp_path):
    app, path = contested
    app.answers["question"] += [Answer.Save, Answer.Save]
    choose("Cancel")
    assert not app.window.close()
    choose("another name")
    app.answers["path"].append(tmp_path / "mine")
    assert app.window.close()
    assert path.read_bytes() == THEIRS
    assert sapwood.load(tmp_path / "mine.sapwood").ensemble.criterion == "entropy"


def test_a_change_that_keeps_the_size_and_time_is_noticed_and_a_deletion_is_no_conflict(contested, choose):
    app, path = contested
    path.unlink()
    app.do("save")
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"F1", b"G1"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    choose("Cancel")
    app.do("save")
    assert "G1" in sapwood.load(path).feature_names


def test_a_file_that_loads_during_save_as_waits_and_keeps_its_own_path(app, slow_open, monkeypatch, tmp_path):
    def chooser(*_):
        slow_open()
        return str(tmp_path / "old.sapwood"), ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", chooser)
    app.do("save_as")
    assert sapwood.load(tmp_path / "old.sapwood").feature_names == ["F1", "F2"]
    assert (app.document.path, list(app.raw)) == (example_path("one-split").resolve(), ["X1"])


@pytest.mark.parametrize("dialog", ["export_chart", "worksheet"])
def test_a_file_that_loads_behind_a_dialog_waits_for_it(app, slow_open, dialog):
    app.action(dialog).trigger()
    slow_open()
    assert list(app.raw) == ["F1", "F2"]
    QApplication.activeModalWidget().reject()
    app.settle()
    assert list(app.raw) == ["X1"]


def test_a_held_out_file_chosen_during_training_is_the_one_used(app, monkeypatch, tmp_path):
    lines = (SAMPLES_FOLDER / "houses.csv").read_text("utf-8").splitlines()
    (tmp_path / "old.csv").write_text("\n".join(lines[:200]))
    (tmp_path / "new.csv").write_text("\n".join([lines[0], *lines[200:230]]))
    app.do("table", tmp_path / "old.csv")

    def chooser(*_):
        app.settle()
        return str(tmp_path / "new.csv"), ""

    monkeypatch.setattr(QFileDialog, "getOpenFileName", chooser)
    app.widget("Start").click()
    app.click("Use a file")
    assert app.document.dataset is None
    app.click("Start")
    assert (len(app.document.training), len(app.document.heldout)) == (199, 30)


def test_what_is_being_typed_counts_when_a_file_is_dropped(app):
    app.click_node(2)
    app.do("type")
    field = app.window.focusWidget()
    assert isinstance(field, Field)
    app.qtbot.keyClicks(field, "7")
    typed = field.text()
    app.answers["question"].append(Answer.Cancel)
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(example_path("one-split"))])
    buttons = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, *buttons))
    app.settle()
    assert app.selection.tree.counts[2, 0] == int(typed)


def test_closing_during_a_save_waits_for_it(app, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: time.sleep(0.2))
    app.do("entropy")
    app.answers["path"].append(tmp_path / "slow")
    app.action("save").trigger()
    assert app.window.close()
    assert sapwood.load(tmp_path / "slow.sapwood").ensemble.criterion == "entropy"


def test_the_window_stays_to_say_that_an_export_failed_while_it_closed(app, tmp_path):
    app.window.workspace.exports.write(tmp_path / "gone" / "a.svg", lambda _: time.sleep(0.2) or b"")
    assert not app.window.close()
    assert "Cannot write" in app.window.banner.refusal


def test_linked_rows_that_arrive_late_do_not_displace_a_newer_table(start):
    app = start("twin")
    linked = app.document.model
    app.document.take_rows(linked.attach(linked.dataset.heldout.inputs.table, training=True))
    newer = app.document.ensemble.attachment
    app.document.take_rows(linked)
    assert app.document.ensemble.attachment is newer
    app.do("undo")
    assert app.document.dataset is linked.dataset


def test_the_convention_and_the_chart_are_saved_and_outlast_practice(start, tmp_path):
    app = start(next((CORPUS / "sk_forest_bootstrap").glob("*.joblib")))
    library = app.shares
    app.choose_method("Textbook convention")
    assert app.window.isWindowModified()
    app.choose_method("Library convention")
    assert not app.window.isWindowModified()
    app.choose_method("Textbook convention")
    app.click("Raw")
    app.do("save", tmp_path / "forest")
    app.do("practise")
    app.do("practise")
    assert not app.window.isWindowModified()
    reopened = start(tmp_path / "forest.sapwood")
    assert reopened.shares == app.shares != library
    assert reopened.shares == sapwood.load(tmp_path / "forest.sapwood").importance().shares
    assert reopened.view_options.shows_raw
    assert not reopened.window.isWindowModified()


def test_recovery_brings_back_the_rows_the_method_and_the_growing_limits(start):
    app = start(sapwood.fit(SAMPLES_FOLDER / "houses.csv", "price", depth=2))
    app.window.inspector.setCurrentIndex(1)
    app.settle()
    app.widget("Levels to grow").setValue(6)
    app.choose_method("Permutation")
    app.window.recovery.keep()
    app.settle()
    draft = app.window.recovery.draft
    draft.with_stem("crashed").write_bytes(draft.read_bytes())
    other = start()
    other.window.recovery.offer()
    other.click("Recover")
    other.window.inspector.setCurrentIndex(1)
    other.settle()
    assert other.document.heldout.index.tolist() == app.document.heldout.index.tolist()
    assert (other.measures.method, other.widget("Levels to grow").value()) == ("permutation", 6)


def test_practice_keeps_answers_and_feedback_across_cards_back_and_next(app):
    app.do("practise")
    panel = app.widget("practice")
    app.keys("1/2", Qt.Key.Key_Tab, "0.9", Qt.Key.Key_Return)
    before = [(row.entry.text(), row.feedback.text(), row.done) for row in panel.rows]
    assert [(text, done) for text, _, done in before[:2]] == [("1/2", True), ("0.9", False)]
    app.click_node(1)
    assert panel.rows[0].entry.text() == ""
    app.keys("0.12")
    app.click("Back")
    assert [(row.entry.text(), row.feedback.text(), row.done) for row in panel.rows] == before
    assert panel.rows[1].feedback.isVisible()
    app.click("Next")
    assert panel.rows[0].entry.text() == "0.12"


def test_practice_keeps_the_answer_to_a_question(app):
    menu = app.window.findChild(QMenu, "course")
    menu.aboutToShow.emit()
    app.do("lesson 2a-one-split")
    answer = "No, never on the rows that the counts come from"
    for name in ("Next", answer, "Back", "Next"):
        app.click(name)
    assert app.widget(answer).isChecked()
    assert app.widget("practice").verdict.text().startswith("Right.")


def test_a_fault_while_the_window_first_shows_ends_in_a_traceback():
    code = (
        "import gc, sapwood\n"
        "from sapwood.gui.chart.panel import ChartPanel\n"
        "ChartPanel.resizeEvent = lambda *_: 1 / 0\n"
        "sapwood.show(sapwood.Model(sapwood.model.loading.opening_example().ensemble), block=False)\n"
        "gc.collect()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "ZeroDivisionError" in done.stderr
