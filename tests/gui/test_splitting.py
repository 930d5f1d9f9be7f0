import pandas as pd
from PySide6.QtGui import QGuiApplication

from helpers.growing import choose_feature, grow_from
from helpers.tables import tennis
from sapwood.gui.shell.tables.preview_dialog import PreviewDialog
from sapwood.resources import SAMPLES_FOLDER


def paste_tennis(app):
    QGuiApplication.clipboard().setText("\n".join(map(" ".join, tennis())))
    app.do("paste")
    preview = app.window.findChild(PreviewDialog)
    preview.criterion.buttons[1].click()
    preview.branches.buttons[1].click()
    app.click("Start")
    app.activate(app.window)


def cells(grid):
    table = grid.model()
    return [
        [table.index(r, c).data().replace("\xa0", " ") for c in range(table.columnCount())]
        for r in range(table.rowCount())
    ]


def test_the_pasted_tennis_table_grows_the_books_tree(app):
    paste_tennis(app)
    assert cells(app.widget("ranked_splits"))[0][:2] == ["Outlook\n4 (100%) · 5 (60%) · 5 (40%)", "0.2467"]
    assert cells(app.widget("ranked_splits"))[1][0] == "Humidity is High\n7 (42.9%) · 7 (85.7%)"
    app.click("Grow")
    assert len(app.selection.tree.shape.leaves) == 5


def test_categories_are_grouped_by_hand(app):
    paste_tennis(app)
    app.click("Split best")
    listed = app.widget("categories")
    assert cells(listed) == [
        ["Overcast", "4", "100%", "1"],
        ["Rain", "5", "60%", "2"],
        ["Sunny", "5", "40%", "3"],
    ]
    listed.selectRow(2)
    app.widget("Branch of the selected category").activated.emit(1)
    app.settle()
    assert app.selection.tree.rows.tolist() == [14, 4, 10]


def test_bands_are_typed_and_missing_values_get_a_branch(app):
    grow_from(app, SAMPLES_FOLDER / "customers.csv")
    devices = pd.read_csv(SAMPLES_FOLDER / "customers.csv").devices.iloc[app.document.training.index]
    choose_feature(app, "devices")
    app.type("Split at", "2; 1")
    app.click("Own branch")
    bands = [devices <= 1, devices == 2, devices > 2, devices.isna()]
    assert app.selection.tree.rows[1:].tolist() == [band.sum() for band in bands]


def test_the_ranking_and_split_best_keep_to_the_leaf_size(app):
    grow_from(app, SAMPLES_FOLDER / "customers.csv")
    app.widget("Least rows in a leaf").setValue(1400)
    app.settle()
    top = cells(app.widget("ranked_splits"))[0][0]
    app.click("Split best")
    sizes = app.selection.tree.rows[1:]
    assert sizes.min() >= 1400
    assert all(f"{size:,.0f} (" in top for size in sizes)
