from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sapwood

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"customerID": [f"C-{k:03}" for k in range(120)], "age": rng.integers(1, 60, 120)})
    table["plan"] = rng.choice(["free", "pro"], 120)
    return table.assign(
        left=np.where(rng.random(120) < (table.plan == "free") * 0.5 + table.age / 200, "Yes", "No")
    )


@pytest.fixture(scope="module")
def fitted(customers):
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["plan"]), ("passthrough", ["age"])
    )
    tree = DecisionTreeClassifier(max_depth=3, random_state=0)
    return make_pipeline(steps, tree).fit(customers[["age", "plan"]], customers.left)


@pytest.fixture
def app(start, customers, fitted, tmp_path):
    customers.to_csv(tmp_path / "now.csv", index=False)
    later = customers.drop(columns="left").assign(customerID="N" + customers.customerID.str[1:])
    app = start(sapwood.load(fitted).attach(tmp_path / "now.csv", "left").attach(later, name="later"))
    app.do("page_rows")
    return app


def listed(app, title):
    cells = app.widget("rows").model()
    titles = [cells.headerData(k, Qt.Orientation.Horizontal) for k in range(cells.columnCount())]
    return [cells.index(line, titles.index(title)).data() for line in range(cells.rowCount())]


def explained(app):
    return app.widget("waterfall").plot.result


def open_value(app, name):
    values = app.widget("Values of the row")
    (item,) = values.findItems(name, Qt.MatchFlag.MatchExactly)
    app.qtbot.mouseClick(values.viewport(), LEFT, pos=values.visualItemRect(item).center())
    return values.indexWidget(values.model().index(item.row(), 1))


def type_value(app, name, text):
    entry = open_value(app, name)
    app.qtbot.keyClicks(entry, text)
    app.qtbot.keyClick(entry, Qt.Key.Key_Return)
    app.settle()
    app.settle()


def export(app, name, path):
    app.answers["path"].append(path)
    app.widget(name).menu().actions()[1].trigger()
    app.settle()
    return pd.read_csv(path)


def test_a_customer_is_found_explained_changed_and_put_back(app, customers, fitted):
    app.type("Find a row", "c-041")
    own = customers[41:42]
    assert listed(app, "Row") == ["43"]
    assert app.widget("row_title").text() == "C-041, row 43"
    assert explained(app).prediction == pytest.approx(fitted.predict_proba(own)[0, 1])
    app.type("Find a row", "")
    grid = app.widget("rows")
    assert grid.viewport().rect().contains(grid.visualRect(grid.selectionModel().selectedRows()[0]))
    route, other = app.selection.route, "pro" if own.plan.item() == "free" else "free"
    choices = open_value(app, "plan")
    assert isinstance(choices, QComboBox)
    app.qtbot.keyClick(choices, Qt.Key.Key_Down if other == "pro" else Qt.Key.Key_Up)
    type_value(app, "age", "59")
    assert explained(app).prediction == pytest.approx(
        fitted.predict_proba(own.assign(plan=other, age=59))[0, 1]
    )
    assert app.selection.route != route
    type_value(app, "age", "big")
    assert "“big” is not a number" in app.widget("waterfall").accessibleDescription()
    app.click("Put back the row's own values")
    assert (explained(app).changes, app.selection.route) == ({}, route)
    app.click("Show the path on the tree")
    assert app.window.canvas.marks.route.sum() == len(route)


def test_a_search_leads_to_the_table_that_has_the_row(app):
    app.type("Find a row", "N-007")
    assert app.widget("waterfall").plot is None
    app.click("Look in the other table")
    assert app.widget("row_title").text() == "N-007, row 8"
    assert not app.widget("Worst errors").isEnabled()


def test_rows_sort_by_value_and_narrow_to_errors_and_to_a_node(app, customers, fitted):
    header = app.widget("rows").horizontalHeader()
    app.widget("rows").sort_by(header.count() - 2)
    app.settle()
    assert listed(app, "age") == [str(age) for age in sorted(customers.age, reverse=True)]
    app.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(20, 8))
    app.settle()
    assert explained(app).row == 121
    app.click("Worst errors")
    sure = customers.assign(sure=fitted.predict_proba(customers).max(axis=1))
    wrong = sure[fitted.predict(customers) != customers.left].sort_values(
        "sure", ascending=False, kind="stable"
    )
    assert listed(app, "customerID") == list(wrong.customerID)
    app.click("Worst errors")
    app.selection.select_node(1)
    app.click("In the selected node")
    reached = fitted[-1].decision_path(fitted[0].transform(customers)).toarray()[:, 1] > 0
    assert listed(app, "customerID") == list(customers.customerID[reached])


@pytest.mark.parametrize(("table", "first"), [("held out", 2), ("later", 1)])
def test_listed_rows_and_reasons_leave_with_their_numbers(app, customers, fitted, tmp_path, table, first):
    app.selection.select_table(table)
    app.type("Find a row", "-10")
    rows = export(app, "Export the listed rows", tmp_path / "rows.csv")
    assert list(rows.sapwood_row) == list(range(100 + first, 110 + first))
    assert list(rows.sapwood_probability) == pytest.approx(fitted.predict_proba(customers)[100:110, 1])
    app.click("Copy the listed rows")
    assert QGuiApplication.clipboard().text().splitlines()[1].startswith(f"{100 + first}\t")
    reasons = export(app, "Export the top reasons", tmp_path / "reasons.csv")
    assert len(reasons) == 120
    assert set(reasons.sapwood_reason_1.dropna()) == {"plan", "age"}


def test_a_model_without_rows_explains_a_typed_row(start, fitted):
    app = start(fitted)
    app.do("explain")
    type_value(app, "age", "50")
    want = fitted.predict_proba(pd.DataFrame({"age": [50], "plan": ["free"]}))[0, 1]
    assert explained(app).prediction == pytest.approx(want)
    type_value(app, "plan", "gold")
    assert "“gold” is none of the labels" in app.widget("row_notes").text()


def test_an_arrays_worst_errors_are_the_tenth_furthest_off(start, tmp_path):
    X, y = np.arange(20.0).reshape(-1, 1), np.zeros(20)
    tree = DecisionTreeRegressor(max_depth=1).fit(X, (X[:, 0] > 9) * 10)
    y[[3, 15]] = 70, -90
    app = start(sapwood.load(tree).attach(X + 0.25, y))
    app.do("page_rows")
    app.click("Worst errors")
    assert [listed(app, title) for title in ("Row", "Actual", "Error")] == [
        ["16", "4"],
        ["−90", "70"],
        ["100", "70"],
    ]
    rows = export(app, "Export the listed rows", tmp_path / "rows.csv")
    assert rows[["sapwood_row", "sapwood_prediction"]].to_numpy().tolist() == [[16, 10], [4, 0]]


def test_a_typed_tree_has_the_page_only_while_it_explains_a_row(start):
    tree = sapwood.load(DecisionTreeClassifier().fit([[0], [1], [2], [3]], list("aaab")))
    app = start(sapwood.Model(replace(tree.ensemble, origin=None)))
    assert not app.action("page_rows").isVisible()
    app.do("explain")
    type_value(app, "x0", "3")
    assert (explained(app).baseline, explained(app).prediction) == (0.25, 1)
    app.click("Tree")
    assert not app.action("page_rows").isVisible()
