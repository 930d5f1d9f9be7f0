from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QGuiApplication, QImage

from helpers.trees import model_of, stump
from sapwood.gui.widgets.drawing.text import Style, width_of

LONG = [
    "a very long name of a measured quantity " * 4,
    "年齢と収入の比率" * 6,
    "متوسط الدخل السنوي",
    '<b>x</b> & "y"',
]


def many_features(names):
    nodes = []
    for k, name in enumerate(names):
        nodes += [
            {"id": 2 * k, "feature": name, "children": [2 * k + 1, 2 * k + 2]},
            {"id": 2 * k + 1, "counts": [k % 2, 1]},
        ]
    return model_of([*nodes, {"id": 2 * len(names), "counts": [9, 0]}])


def texts_inside(path):
    """The texts of an SVG, each checked to lie within the picture."""
    root, found = ElementTree.parse(path).getroot(), []

    def visit(element, left, top):
        if move := element.get("transform"):
            x, y = map(float, move.split("(")[1].split(")")[0].split())
            left, top = left + x, top + y
        if element.tag.endswith("text") and element.text:
            width = width_of(
                element.text, Style(int(element.get("font-size")), "font-weight" in element.attrib)
            )
            start = (
                left
                + float(element.get("x"))
                - width * {"start": 0, "middle": 0.5, "end": 1}[element.get("text-anchor")]
            )
            assert start >= 0 and start + width <= float(root.get("width")), element.text
            assert 0 < top + float(element.get("y")) < float(root.get("height")), element.text
            found.append(element.text)
        for child in element:
            visit(child, left, top)

    visit(root, 0, 0)
    return found


def test_long_and_foreign_names_are_exported_whole(start, tmp_path):
    app = start(many_features(LONG))
    exported = "".join(texts_inside(app.export(tmp_path / "chart.svg"))).replace(" ", "")
    assert all(name.replace(" ", "") in exported for name in LONG)
    assert texts_inside(app.export(tmp_path / "tree.svg", "export_tree")).count("yes") == len(LONG)


def test_two_thousand_features_scroll_and_the_export_counts_the_rest(start, tmp_path):
    app = start(many_features([f"f{k}" for k in range(2000)]))
    view = app.window.chart.view
    assert view.arrangement().row_height >= 20
    app.selection.select_bar(view.bars.importance.names[view.bars.importance.ranking[-1]])
    assert view.verticalScrollBar().value() == view.verticalScrollBar().maximum() > 0
    assert "1,975 more features" in " ".join(texts_inside(app.export(tmp_path / "chart.svg")))


def test_a_png_has_the_chosen_width(app, tmp_path):
    app.do("export_chart")
    app.widget("Width in pixels").setValue(777)
    assert QImage(str(app.save_export(tmp_path / "chart.png"))).width() == 777


def test_the_picture_goes_to_the_clipboard(app):
    QGuiApplication.clipboard().clear()
    app.do("copy_tree")
    assert QGuiApplication.clipboard().image().width() > 900


@pytest.mark.parametrize("what", ["export_chart", "export_tree"])
def test_a_pdf_holds_its_numbers_as_text(app, tmp_path, pdf_text, what):
    text = pdf_text(app.export(tmp_path / "out.pdf", what))
    assert "0.2813" in text
    assert "Mean decrease in impurity" in " ".join(text.split())


def test_a_name_does_not_become_a_spreadsheet_formula(start, tmp_path):
    app = start(stump([1, 0], [0, 1], feature="=1+1"))
    assert app.export(tmp_path / "chart.csv").read_text("utf-8-sig").splitlines()[1] == "'=1+1,0.5,1.0"
