"""Editing on the canvas itself."""

import random

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QMenu

import sapwood
from helpers.editing import LEFT, click_handle, double_click, handles, press, retype
from sapwood.gui.canvas.entries import Kind
from sapwood.gui.canvas.geometry import card_rect, on_screen
from sapwood.model.formats.document import document_bytes, parse_document
from sapwood.model.tree.edge_words import edge_labels

Key = Qt.Key
TAB, ENTER, ESCAPE = Key.Key_Tab, Key.Key_Return, Key.Key_Escape
TWO_LEVELS = [[8, 8], [7, 1], [4, 0], [3, 1], [1, 7]]
TABLE = "age\tsize\tbuys\n" + "".join(
    f"{age}\t{age % 3}\t{'yes' if age > 30 else 'no'}\n" for age in range(21, 41)
)


def counts(app):
    return app.selection.tree.counts.tolist()


def labels(app, node=0):
    return edge_labels(app.document.ensemble, app.selection.tree, node)


def note(app):
    return app.widget("editing_note").text


def test_two_levels_is_built_by_keyboard_parent_first(app):
    app.do("new")
    app.keys("8", TAB, "8")
    press(app, ENTER)
    app.keys("F1", ENTER, Key.Key_Down, "7, 1")
    press(app, ENTER)
    app.keys("F2", TAB, TAB, TAB, TAB, TAB, "4", TAB, "0", ENTER)
    assert counts(app) == TWO_LEVELS
    assert app.raw == {"F1": 9 / 32, "F2": 1 / 64}
    assert app.window.focusWidget() is app.window.canvas


def test_two_levels_is_built_by_mouse_from_its_leaves(app):
    app.do("new")
    click_handle(app, 0, "Split this leaf")
    click_handle(app, 1, "Split this leaf")
    for node in (2, 3, 4):
        for k in (0, 1):
            retype(app, node, Kind.COUNT, str(TWO_LEVELS[node][k]), k)
    assert counts(app) == TWO_LEVELS
    assert app.raw == {"F1": 9 / 32, "F2": 1 / 64}


def test_the_chart_follows_each_key_and_a_field_is_one_step(app):
    double_click(app, 4, Kind.COUNT, 0)
    app.keys("4")
    assert app.raw["F1"] == pytest.approx(176 / 361 - (8 * 14 / 64 + 11 * 56 / 121) / 19)
    app.keys("9", ENTER)
    assert (counts(app)[4], app.document.undo_stack.count()) == ([49, 7], 1)
    press(app, Key.Key_Z)
    assert counts(app) == TWO_LEVELS


def test_escape_restores_and_keeps_what_could_be_redone(app):
    retype(app, 0, Kind.FEATURE, "size")
    app.do("undo")
    app.keys("colour")
    assert set(app.raw) == {"colour", "F2"}
    app.keys(ESCAPE)
    assert set(app.raw) == {"F1", "F2"}
    assert app.document.is_clean
    app.do("redo")
    assert set(app.raw) == {"size", "F2"}


def test_a_refused_entry_is_explained_and_stays_for_correction(app):
    retype(app, 4, Kind.COUNT, "29, 49x")
    assert "not a number" in note(app)
    assert (app.widget("entry").text(), counts(app)) == ("29, 49x", TWO_LEVELS)
    app.keys(Key.Key_Backspace, ENTER)
    assert counts(app)[4] == [29, 49]


def test_counts_need_no_space_unless_they_look_like_thousands(app):
    retype(app, 4, Kind.COUNT, "6,6")
    assert counts(app)[4] == [6, 6]
    app.keys("400,400")
    assert "type 400, 400" in note(app)
    app.keys(Key.Key_Escape)


def test_the_first_counts_say_how_many_classes_there_are(app):
    app.do("new")
    app.keys("50, 50, 50", ENTER)
    assert counts(app) == [[50, 50, 50]]
    app.do("undo")
    assert counts(app) == [[0, 0]]


@pytest.mark.parametrize(
    ("question", "edges"),
    [
        ("F1 <= 2.45", ["≤ 2.45", "> 2.45"]),
        ("F1<4.5?", ["< 4.5", "≥ 4.5"]),
        ("F1 >= 80K", ["≥ 80K", "< 80K"]),
        ("F1 = Sunny", ["= Sunny", "≠ Sunny"]),
    ],
)
def test_a_question_typed_on_a_split_adds_to_the_bar_of_its_feature(app, question, edges):
    app.click_node(1)
    app.keys(question, ENTER)
    assert app.raw == pytest.approx({"F1": 9 / 32 + 1 / 64})
    assert [app.window.canvas.scene.label(slot) for slot in (2, 3)] == edges


def test_the_invitation_makes_way_for_the_note_of_a_field(app):
    app.do("new")
    invitation = app.widget("invitation")
    app.keys("6x", ENTER)
    assert not invitation.isVisible()
    app.keys(Key.Key_Escape)
    assert invitation.isVisible()


def test_tab_goes_on_to_the_next_card_and_shift_tab_back(app):
    double_click(app, 2, Kind.COUNT, 1)
    app.keys(TAB)
    assert (app.selection.node, app.widget("entry").text()) == (3, "no")
    press(app, TAB, Qt.KeyboardModifier.ShiftModifier)
    assert (app.selection.node, note(app)) == (2, "Count of class 1")


def test_lists_of_values_are_shared_out(app):
    app.do("new_regression")
    app.keys("{2, 8, 4, 6}")
    press(app, ENTER)
    app.keys(ENTER, Key.Key_Down, "{2, 8}", ENTER)
    assert app.selection.tree.values[2] == (4, 6)
    app.keys("2 4", ENTER)
    assert app.raw == {"F1": 4}


def test_a_stated_decrease_is_typed(start):
    app = start("arrival-weight")
    retype(app, 2, Kind.DECREASE, "1/2")
    assert app.raw["X2"] == pytest.approx(0.15)


def test_stated_figures_are_typed_from_an_empty_document(app):
    app.do("new_stated")
    app.keys("20", TAB, "0.48")
    press(app, ENTER)
    app.keys(ENTER, Key.Key_Down, "8", TAB, "0.375", ENTER, Key.Key_Right, ENTER, TAB, "0.25", ENTER)
    assert app.selection.tree.weight.tolist() == [20, 8, 12]
    assert app.raw["F1"] == pytest.approx(0.48 - 0.4 * 0.375 - 0.6 * 0.25)


def test_names_labels_and_thresholds_are_typed_where_they_stand(app):
    legend = app.window.canvas_panel.legend
    app.qtbot.mouseDClick(legend, LEFT, pos=legend.rect_of(0).center())
    app.keys("cat", TAB, "dog", ENTER)
    retype(app, 4, Kind.BRANCH, "large")
    retype(app, 4, Kind.NAME, "Dogs")
    retype(app, 2, Kind.BRANCH, "<= 3")
    assert app.document.ensemble.classes == ("cat", "dog")
    assert (labels(app), labels(app, 1)) == (("yes", "large"), ("≤ 3", "> 3"))
    assert app.selection.tree.name[4] == "Dogs"
    retype(app, 3, Kind.BRANCH, "250,000")
    assert app.selection.tree.threshold[1] == 250_000


def test_a_card_offers_what_applies_to_it(app):
    assert set(handles(app, 4)) == {"Split this leaf"}
    assert set(handles(app, 1)) == {"Add a branch", "Prune this split", "Fold this split"}
    click_handle(app, 1, "Add a branch")
    app.keys("maybe", ENTER)
    assert labels(app, 1) == ("branch 1", "branch 2", "maybe")
    click_handle(app, 1, "Prune this split")
    assert counts(app) == [[8, 8], [7, 1], [1, 7]]


def test_the_context_menu_holds_only_what_applies(app):
    QGuiApplication.clipboard().clear()
    app.click_node(4)
    app.window.canvas.customContextMenuRequested.emit(QPoint(9, 9))
    menu = app.window.findChild(QMenu, "context_menu")
    assert [action.objectName() for action in menu.actions()] == ["type", "split", "move_left", "copy"]
    menu.close()


def test_classes_are_added_and_removed(app):
    menu = app.window.canvas_panel.class_menu

    def choose(text):
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == text).trigger()

    choose("Add class")
    app.keys("bird", ENTER)
    choose("Remove “class 0”")
    assert (app.document.ensemble.classes, counts(app)[0]) == (("class 1", "bird"), [8, 0])


def test_samples_are_dragged_along_a_bar_and_an_edge(app):
    canvas = app.window.canvas
    bar = on_screen(canvas, next(part.box for part in canvas.scene.parts(2) if part.kind == "bar"))
    app.drag(canvas, *((bar.center() - QPointF(bar.width() * n / 7, 0)).toPoint() for n in (0, 1, 2)))
    assert (counts(app)[1:4], app.document.undo_stack.count()) == ([[7, 1], [2, 0], [5, 1]], 1)
    above, below = card_rect(canvas, 1), card_rect(canvas, 3)
    top, bottom = QPointF(above.center().x(), above.bottom()), QPointF(below.center().x(), below.top())
    app.drag(canvas, ((top + bottom) / 2).toPoint(), bottom.toPoint())
    assert counts(app)[1:4] == [[7, 1], [0, 0], [7, 1]]


def test_up_and_down_move_one_sample(app):
    double_click(app, 3, Kind.COUNT, 0)
    app.keys(Key.Key_Up, Key.Key_Up, Key.Key_Down, ENTER)
    assert counts(app)[1:4] == [[7, 1], [3, 0], [4, 1]]


def test_a_dragged_branch_takes_its_label_along(app):
    canvas = app.window.canvas
    app.drag(canvas, canvas.position_of(1).toPoint(), canvas.position_of(4).toPoint())
    assert (labels(app), counts(app)[1]) == (("no", "yes"), [1, 7])
    assert app.raw == {"F1": 9 / 32, "F2": 1 / 64}
    press(app, Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert (labels(app), counts(app)) == (("yes", "no"), TWO_LEVELS)


def test_the_zoom_stays_through_edits(app):
    zoom = app.window.canvas.view.zoom
    retype(app, 4, Kind.COUNT, "5")
    click_handle(app, 1, "Prune this split")
    assert app.window.canvas.view.zoom == zoom


def test_a_tree_with_rows_is_split_by_name_and_recounted(start, tmp_path):
    (tmp_path / "buyers.tsv").write_text(TABLE)
    app = start(sapwood.fit(tmp_path / "buyers.tsv", "buys", heldout=0, leaf_rows=1, keep=["age"]))
    app.keys("si", ENTER)
    assert app.document.ensemble.feature_names[app.selection.tree.feature[0]] == "size"
    app.keys("AGE", ENTER)
    assert counts(app) == [[10, 10], [10, 0], [0, 10]]
    retype(app, 1, Kind.NAME, "Young")
    app.keys(Key.Key_Up, "25", ENTER)
    assert app.selection.tree.name[1] == "Young"
    assert counts(app) == [[10, 10], [5, 0], [5, 10]]
    app.click_node(2)
    app.keys("age", ENTER)
    assert counts(app)[3:] == [[5, 0], [0, 10]]
    app.keys("height", ENTER)
    assert "No feature is named" in note(app)
    assert not app.action("move_left").isEnabled()


@pytest.mark.parametrize("focus", ["canvas", "Find a feature"])
def test_a_pasted_table_starts_a_tree_wherever_the_focus_is(app, focus):
    QGuiApplication.clipboard().setText(TABLE)
    app.widget(focus).setFocus()
    press(app, Key.Key_V)
    (dialog,) = [each for each in app.window.findChildren(QDialog) if each.isVisible()]
    assert "pasted cells" in dialog.windowTitle()
    dialog.reject()


@pytest.mark.parametrize("example", ["two-levels", "variance", "arrival-weight"])
def test_random_work_on_the_canvas_is_sound_and_all_undoes(start, example):
    app = start(example)
    canvas = app.window.canvas
    original = document_bytes(app.document.ensemble)
    chance = random.Random(example)
    texts = ["3", "0", "12", "-1", "2, 5", "{1, 3}", "<= 4", "x", "0.1", "1e99"]
    keys = [TAB, TAB, ENTER, ENTER, ESCAPE, Key.Key_Up, Key.Key_Down, Key.Key_Right, Key.Key_Delete]
    commands = ["split", "split", "add_branch", "remove_branch", "move_left", "undo", "redo", "fold", "copy"]

    def near_a_card():
        middle = canvas.position_of(chance.randrange(len(app.selection.tree))).toPoint()
        return middle + QPoint(chance.randint(-50, 50), chance.randint(-60, 30))

    moves = [
        lambda: app.keys(chance.choice(texts)),
        lambda: app.keys(chance.choice(texts), chance.choice(keys)),
        lambda: app.keys(chance.choice(keys)),
        lambda: app.action(chance.choice(commands)).trigger(),
        lambda: app.qtbot.mouseDClick(canvas, LEFT, pos=near_a_card()),
        lambda: app.drag(canvas, near_a_card(), near_a_card(), near_a_card()),
    ]
    for _ in range(120):
        chance.choice(moves)()
        assert canvas.scene.tree is app.selection.tree
    app.keys(ESCAPE)
    reopened = sapwood.Model(parse_document(document_bytes(app.document.ensemble)))
    assert reopened.importance().raw == pytest.approx(app.document.model.importance().raw, abs=1e-12)
    assert app.document.undo_stack.count() > 3
    app.document.undo_stack.setIndex(0)
    assert document_bytes(app.document.ensemble) == original
