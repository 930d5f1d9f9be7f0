"""The state objects on their own, with no panel to keep them up to date."""

import pytest
from PySide6.QtCore import QObject

import sapwood
from sapwood.gui.state.selection import Page
from sapwood.gui.state.workspace import Workspace
from sapwood.gui.widgets.drawing.theme import LIGHT
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import prune
from sapwood.resources import example_path


@pytest.fixture
def workspace():
    owner = QObject()
    yield Workspace.of(sapwood.load(example_path("two-levels")), LIGHT, owner)
    owner.deleteLater()


def prune_left_split(document):
    document.edit("Prune", prune(document.ensemble, Place(0, 1)))


def test_every_part_is_up_to_date_when_an_edit_is_announced(workspace):
    heard = []

    def listen():
        heard.append((workspace.selection.node, sum(workspace.measures.importance.raw.values())))

    workspace.selection.select_node(4)
    assert sum(workspace.measures.importance.raw.values()) == 0.28125 + 0.015625
    workspace.on_change_or_selection(listen)
    prune_left_split(workspace.document)
    workspace.document.undo_stack.undo()
    assert heard == [(2, 0.28125), (4, 0.28125 + 0.015625)]


def test_undo_brings_back_the_model_and_the_selection_but_not_the_path(workspace, tmp_path):
    document = workspace.document
    before = document.model
    workspace.selection.select_node(3)
    prune_left_split(document)
    assert workspace.selection.node is None
    document.mark_saved(tmp_path / "new.sapwood", document.snapshot, "")
    assert document.is_clean
    document.undo_stack.undo()
    assert (document.model, workspace.selection.node) == (before, 3)
    assert (document.path, document.is_clean) == (tmp_path / "new.sapwood", False)


def test_an_edit_made_while_saving_is_still_unsaved(workspace, tmp_path):
    being_saved = workspace.document.snapshot
    prune_left_split(workspace.document)
    workspace.document.mark_saved(tmp_path / "new.sapwood", being_saved, "")
    assert not workspace.document.is_clean


def test_a_method_that_does_not_apply_gives_way_to_the_models_own(workspace):
    workspace.view_options.measure_by("permutation")
    assert (workspace.measures.method, workspace.measures.importance.raw["F1"]) == ("mdi", 0.28125)


def test_another_document_starts_with_fresh_choices(workspace):
    workspace.selection.select_row(7)
    workspace.selection.show_page(Page.ROWS)
    workspace.view_options.set_conceal(True)
    workspace.open(workspace.document.model)
    assert (workspace.selection.row, workspace.selection.page) == (0, Page.TREE)
    assert not workspace.view_options.conceal


def test_rows_that_arrive_after_an_edit_stay_when_it_is_undone(workspace):
    workspace.open(sapwood.load(example_path("twin")))
    document = workspace.document
    with_rows = document.model.with_attached_rows()
    prune_left_split(document)
    pruned = document.ensemble
    document.take_rows(with_rows)
    assert (document.ensemble, document.dataset) == (pruned, with_rows.dataset)
    document.undo_stack.undo()
    assert (document.ensemble, document.dataset) == (with_rows.ensemble, with_rows.dataset)
    assert document.is_clean


def test_the_window_works_with_its_panels_connected_in_reverse(start, monkeypatch):
    waiting = []
    with monkeypatch.context() as patch:
        for name in ("on_change", "on_change_or_selection"):
            connect = getattr(Workspace, name)
            patch.setattr(Workspace, name, lambda *given, connect=connect: waiting.append((connect, given)))
        app = start()
    for connect, given in reversed(waiting):
        connect(*given)

    app.do("example twin")
    app.choose_method("Held-out MDI")
    app.click_node(1)
    app.do("prune")
    app.do("explain")
    app.click("Show the path on the tree")
    canvas = app.window.canvas
    assert canvas.scene.tree is app.selection.tree
    assert canvas.marks.route.sum() == len(app.selection.route)
    assert app.raw == app.document.model.importance("heldout_mdi").raw
    assert app.action("export_chart").isEnabled()
