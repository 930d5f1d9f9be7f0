"""What must survive: random edits, crashes, full disks, faults and hostile names."""

import contextlib
import errno
import os
import subprocess
import sys
import threading
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QTextDocument
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

import sapwood
from helpers.editing import set_count, set_values
from helpers.trees import chain, models, stump
from sapwood.gui.shell.faults import FaultDialog
from sapwood.gui.state.document import Document
from sapwood.gui.state.selection import Selection
from sapwood.model.compute.criteria import set_criterion
from sapwood.model.compute.impurity import contributions, impurities
from sapwood.model.formats.document import document_bytes, parse_document
from sapwood.model.tree.edits import figures, names, structure
from sapwood.model.tree.edits.core import Place
from sapwood.resources import example_path
from sapwood.viewer import wait_until_closed

EDITS = [
    lambda e, p, n: structure.split_leaf(e, p),
    lambda e, p, n: structure.prune(e, p),
    lambda e, p, n: structure.add_branch(e, p),
    lambda e, p, n: structure.remove_branch(e, p),
    lambda e, p, n: structure.add_tree(e),
    lambda e, p, n: structure.remove_tree(e, p.tree),
    lambda e, p, n: structure.paste_branch(e, p, structure.copy_branch(e, Place(0, n % len(e.trees[0])))),
    lambda e, p, n: set_count(e, p, 0, n - 3) if e.classes else set_values(e, p, [n, n / 3]),
    lambda e, p, n: figures.add_class(e),
    lambda e, p, n: set_criterion(e, ("gini", "entropy")[n % 2]),
    lambda e, p, n: names.choose_feature(e, p, "abz"[n % 3]) if e.trees[p.tree].shape.is_split[p.node] else e,
    lambda e, p, n: figures.move_samples(e, p, n),
    lambda e, p, n: structure.move_branch(e, p, n % 3),
]


class Editing(RuleBasedStateMachine):
    @initialize(model=models)
    def start(self, model):
        self.document = Document(model, Selection(model.ensemble))
        self.original = document_bytes(model.ensemble)

    @rule(edit=st.sampled_from(EDITS), where=st.integers(0, 999), number=st.integers(0, 12))
    def edit(self, edit, where, number):
        ensemble = self.document.ensemble
        tree = where % len(ensemble.trees)
        before = document_bytes(ensemble)
        with contextlib.suppress(sapwood.SapwoodError):
            self.document.edit("edit", edit(ensemble, Place(tree, where % len(ensemble.trees[tree])), number))
        assert document_bytes(ensemble) == before

    @rule(forward=st.booleans())
    def undo_or_redo(self, forward):
        self.document.undo_stack.redo() if forward else self.document.undo_stack.undo()

    @rule()
    def save_and_reopen(self):
        reopened = parse_document(document_bytes(self.document.ensemble))
        assert sapwood.Model(reopened).importance().raw == pytest.approx(
            self.document.model.importance().raw, abs=1e-12
        )
        self.document.edit("reopen", reopened)

    @invariant()
    def every_tree_adds_up(self):
        criterion = self.document.ensemble.criterion
        for tree in self.document.ensemble.trees:
            for split in tree.shape.splits:
                np.testing.assert_allclose(
                    tree.counts[split], tree.counts[tree.shape.children(split)].sum(axis=0)
                )
                assert tree.weight[split] == pytest.approx(tree.weight[tree.shape.children(split)].sum())
            weighted = impurities(tree, criterion) * tree.weight / (tree.weight[0] or 1)
            assert contributions(tree, criterion).sum() == pytest.approx(
                weighted[0] - weighted[tree.shape.leaves].sum(), abs=1e-9
            )

    def teardown(self):
        if hasattr(self, "document"):
            self.document.undo_stack.setIndex(0)
            assert document_bytes(self.document.ensemble) == self.original


def test_random_edits_keep_the_numbers_sound_and_all_undo(qapp):
    run_state_machine_as_test(Editing, settings=settings(max_examples=30, stateful_step_count=25))


def test_a_chain_three_thousand_deep_opens_draws_and_exports(start, tmp_path):
    chain(3000).save(tmp_path / "chain.sapwood")
    app = start(tmp_path / "chain.sapwood")
    app.do("unfold_all")
    app.selection.select_node(5998)
    app.window.grab()
    assert app.export(tmp_path / "tree.svg", "export_tree").read_text("utf-8").count("≤ ") == 3000
    assert app.export(tmp_path / "tree.pdf", "export_tree").read_bytes().startswith(b"%PDF")
    app.do("prune")
    assert len(app.selection.tree) == 5999


def child(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, timeout=120
    )


def test_work_is_recovered_after_the_process_is_killed(start):
    code = (
        "import os, sys, sapwood\n"
        "from PySide6.QtWidgets import QApplication\n"
        "window = sapwood.show(sys.argv[1], block=False)\n"
        "window.commands['entropy'].trigger()\n"
        "while not window.recovery.draft.exists(): QApplication.processEvents()\n"
        "os.kill(os.getpid(), 9)"
    )
    assert child(code, example_path("one-split")).returncode != 0
    app = start()
    app.window.recovery.offer()
    app.click("Recover")
    assert (list(app.raw), app.document.ensemble.criterion) == (["X1"], "entropy")
    assert app.window.isWindowModified()
    other = start()
    other.window.recovery.offer()
    assert not other.window.banner.text


def test_a_kill_during_a_save_leaves_the_old_file(tmp_path):
    (tmp_path / "a.sapwood").write_bytes(example_path("one-split").read_bytes())
    code = (
        "import os, sys, sapwood; os.fsync = lambda _: os.kill(os.getpid(), "
        "9); sapwood.load(sys.argv[1]).save(sys.argv[2])"
    )
    assert child(code, example_path("variance"), tmp_path / "a.sapwood").returncode != 0
    assert (tmp_path / "a.sapwood").read_bytes() == example_path("one-split").read_bytes()


@pytest.mark.parametrize("failure", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_leaves_the_old_file_and_the_work(app, tmp_path, monkeypatch, failure):
    def fail(_):
        raise OSError(failure, os.strerror(failure))

    (tmp_path / "work").mkdir()
    app.do("save", tmp_path / "work" / "a")
    app.do("prune")
    monkeypatch.setattr(os, "fsync", fail)
    app.do("save")
    assert os.strerror(failure) in app.window.banner.text
    assert app.window.isWindowModified()
    assert [sapwood.load(path).ensemble.node_count for path in (tmp_path / "work").iterdir()] == [5]


def test_closing_the_window_stops_long_work(app):
    stopped = threading.Event()

    def endless(progress):
        try:
            while True:
                progress(0.5)
                time.sleep(0.001)
        finally:
            stopped.set()

    app.jobs.start("endless", "Working", endless)
    assert app.window.close()
    assert stopped.wait(20)


def test_an_unexpected_error_is_shown_with_its_details_and_loses_no_work(app, monkeypatch):
    app.do("entropy")
    monkeypatch.setattr(structure, "add_tree", lambda _: 1 / 0)
    QTimer.singleShot(0, app.action("add_tree").trigger)
    QTimer.singleShot(20, app.window.closed.emit)
    wait_until_closed(app.window)
    assert app.window.findChild(FaultDialog).isVisible()
    app.click("Copy details")
    assert "ZeroDivisionError" in QGuiApplication.clipboard().text()
    assert app.document.ensemble.criterion == "entropy"


@pytest.mark.parametrize("name", ["=1+1", "<b>x</b>", "a_b^{", 'it\'s "q" & co'])
def test_names_stay_text(start, tmp_path, name):
    app = start(stump([4, 0], [1, 5], feature=name, classes=[name, "other"], title=name))
    app.qtbot.waitUntil(lambda: app.window.settled, timeout=20_000)
    app.click_node(1)
    breadcrumb, shown = app.widget("breadcrumb"), QTextDocument()
    shown.setHtml(breadcrumb.text())
    assert f"{name}: yes" in shown.toPlainText()
    assert all(
        label.textFormat() == Qt.TextFormat.PlainText
        for label in app.window.findChildren(QLabel)
        if name in label.text() and label is not breadcrumb
    )
    for what in ("export_chart", "export_tree"):
        assert name in [
            element.text for element in ElementTree.parse(app.export(tmp_path / "a.svg", what)).iter()
        ]


def test_every_control_has_an_accessible_name(app):
    app.do("example twin")
    for page in (1, 2, 0):
        app.window.inspector.setCurrentIndex(page)
        app.settle()
        controls = [
            w
            for w in app.window.findChildren(QWidget)
            if w.isVisible() and w.focusPolicy() & Qt.FocusPolicy.TabFocus and not w.focusProxy()
        ]
        assert [
            w
            for w in controls
            if not w.accessibleName() and not (isinstance(w, QAbstractButton) and w.text())
        ] == []
