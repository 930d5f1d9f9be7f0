import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QMenu, QScrollArea

from sapwood.cli import main


def course(app):
    menu = app.window.findChild(QMenu, "course")
    menu.aboutToShow.emit()
    return {action.objectName().removeprefix("lesson "): action for action in menu.actions()}


def test_a_lesson_is_completed_with_one_recognised_slip_and_remembered(start):
    app = start()
    course(app)["2a-one-split"].trigger()
    app.settle()
    panel = app.widget("practice")
    app.type("Gini impurity of this node: i(t)", "1-(0,6^2+0.4^2)")
    app.type(panel.rows[1].blank.prompt, "3/8")
    app.type(panel.rows[2].blank.prompt, "50%")
    app.type(panel.rows[3].blank.prompt, "0.4375")
    assert "without weights" in panel.rows[3].feedback.text()
    app.type(panel.rows[3].blank.prompt, "0.45")
    app.type(panel.rows[4].blank.prompt, "0.03")
    app.click("Reveal Arrival weight: w")
    app.type(panel.rows[6].blank.prompt, "0.03")
    app.click("Next")
    assert "✓" not in course(app)["2a-one-split"].text()
    app.click("No, never on the rows that the counts come from")
    assert "completes it" in panel.verdict.text()
    assert "✓" in course(start())["2a-one-split"].text()


def test_practice_hides_the_answers_follows_clicks_and_gives_them_back(app):
    app.do("practise")
    assert app.window.canvas.scene.words(0)[1:] == ["16 samples", "8 class 0, 8 class 1", "adds ?"]
    assert app.window.chart.view.bars is None
    assert not app.window.inspector.isTabVisible(0)
    app.click_node(1)
    assert app.widget("practice").rows[-1].blank.prompt.startswith("Contribution to F2")
    app.click("Leave practice")
    assert app.raw["F1"] == 9 / 32
    assert not app.window.inspector.tabBar().isVisible()


def test_a_live_data_lesson_switches_the_chart(app):
    course(app)["5a-identifier"].trigger()
    app.click("Next")
    app.click("Next")
    assert app.window.chart.view.bars.importance.method == "permutation"


def test_a_new_problem_opens_and_an_edit_ends_practice(app):
    app.do("problem 3")
    assert app.view_options.conceal and "level 3" in app.document.ensemble.title
    assert not app.action("prune").isEnabled()
    app.do("add_tree")
    assert not app.view_options.conceal


def test_the_open_trees_solution_and_a_worksheet_export(app, tmp_path, pdf_text):
    app.do("solution", tmp_path / "solution.pdf")
    assert all(
        words in pdf_text(tmp_path / "solution.pdf")
        for words in ("The split on “F2”", "Share of F1", "94.7%")
    )
    app.do("worksheet")
    app.answers["path"].append(tmp_path / "sheet.pdf")
    app.click("Save PDF")
    assert "5. Diagnose a ranking" in pdf_text(tmp_path / "sheet.pdf")


def test_a_worksheet_hides_what_its_solutions_show(tmp_path, pdf_text, qapp):
    for name, extra in (("blank", []), ("solved", ["--solutions"])):
        assert (
            main(["worksheet", "--count", "3", "--seed", "7", *extra, "-o", str(tmp_path / f"{name}.pdf")])
            == 0
        )
    blank, solved = (pdf_text(tmp_path / f"{name}.pdf") for name in ("blank", "solved"))
    assert "adds ?" in blank and "adds 0." not in blank and "weight 0." not in blank
    assert "adds 0." in solved and "weight 0." in solved


def test_a_worksheet_prints(app, tmp_path, monkeypatch, pdf_text):
    def to_file(dialog):
        dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
        return 1

    monkeypatch.setattr(QPrintDialog, "exec", to_file)
    app.do("worksheet")
    app.click("Print")
    assert re.findall(r"level (\d), seed \d+\)", pdf_text(tmp_path / "printed.pdf")) == list("12345")


def test_a_wrong_answer_keeps_the_focus_and_is_typed_over(app):
    app.do("practise")
    first = app.widget("practice").rows[0]
    app.keys("0.9", Qt.Key.Key_Tab, "1/2", Qt.Key.Key_Tab)
    assert (first.entry.text(), first.done) == ("1/2", True)


def test_the_whole_course_is_taken_from_the_first_screen_with_the_active_blank_in_view(app):
    app.window.resize(1366, 768)
    app.click("Learn")
    panel = app.widget("practice")
    viewport = panel.findChild(QScrollArea).viewport()
    for name in course(app):
        assert panel.exercise.lesson == name
        for task in panel.exercise.tasks:
            if task.question:
                app.click(task.options[task.answer])
            for row in (row for row in panel.rows if not row.done):
                assert app.window.focusWidget() is row.entry
                app.qtbot.waitUntil(
                    lambda entry=row.entry: viewport.rect().contains(
                        entry.mapTo(viewport, entry.rect().bottomLeft())
                    )
                )
                app.keys(f"{row.blank.line.result:.5f}", Qt.Key.Key_Return)
                assert row.done, row.feedback.text()
            assert panel.progress.done[panel.position] == 1
            app.keys(Qt.Key.Key_Return)
    assert all("✓" in action.text() for action in course(app).values())
    assert panel.exercise.level == 3


def test_arithmetic_shows_its_value_and_a_forgotten_one_minus_is_named(app):
    course(app)["2a-one-split"].trigger()
    app.settle()
    first = app.widget("practice").rows[0]
    app.keys("0.6^2+0.4^2")
    assert first.value.text() == "= 0.52"
    app.keys(Qt.Key.Key_Return)
    assert "1 −" in first.feedback.text() and not first.done
    app.keys("1-0.52", Qt.Key.Key_Return)
    assert first.given.text() == "You gave 1-0.52 = 0.48"


def test_an_answer_out_of_turn_does_not_show_the_steps_before_it(app):
    course(app)["2a-one-split"].trigger()
    app.settle()
    decrease = app.widget("practice").rows[4]
    app.type(decrease.blank.prompt, "0.03")
    assert decrease.line.accessibleDescription() == "Δi = i(t) − ī = 0.03"


def test_tab_leads_from_a_blank_to_its_reveal_button(app):
    app.do("practise")
    app.keys(Qt.Key.Key_Tab, Qt.Key.Key_Space)
    first, second = app.widget("practice").rows[:2]
    assert first.revealed and second.entry.hasFocus()


@pytest.mark.parametrize("extra", [[], ["--solutions"]])
def test_each_problem_has_one_page(tmp_path, pdf_text, qapp, extra):
    assert main(["worksheet", "--count", "5", "--seed", "3", *extra, "-o", str(tmp_path / "sheet.pdf")]) == 0
    pages = pdf_text(tmp_path / "sheet.pdf").split("\f")[:-1]
    assert [re.findall(r"\(level (\d)", page) for page in pages] == [[level] for level in "12345"]


def test_the_chart_holds_only_what_has_been_found(app):
    app.do("practise")
    panel = app.widget("practice")
    chart = app.widget("Importance found so far")
    assert not re.search(r"\d\.\d", chart.accessibleDescription())
    app.type(panel.rows[-1].blank.prompt, "9/32")
    assert [(bar.name, bar.length) for bar in chart.bars] == [("F1", 9 / 32), ("F2", 0)]
    assert chart.bars[0].result == "raw ? · share ?"
    app.click("Next")
    app.click("Next")
    app.type(panel.rows[0].blank.prompt, "9/32")
    app.type(panel.rows[2].blank.prompt, "18/19")
    assert [bar.result for bar in chart.bars] == ["raw 0.28125 · share 94.7%", "raw ? · share ?"]
    assert not any(app.action(name).isEnabled() for name in ("export_chart", "solution"))


def test_a_card_shows_only_what_has_been_found(app):
    def said(node):
        scene = app.window.canvas.scene
        return " ".join(scene.texts.details(node, scene.card(node)))

    app.do("practise")
    rows = app.widget("practice").rows
    app.type(rows[1].blank.prompt, "7/32")
    assert "Gini 0.2188" in said(1) and "Gini" not in said(0) and "adds ?" in said(0)
    app.type(rows[-1].blank.prompt, "9/32")
    assert "adds 0.2813" in said(0) and "%" not in said(0) and "adds ?" in said(1)
    app.click("Leave practice")
    app.do("practise")
    assert "Gini" not in said(1)
