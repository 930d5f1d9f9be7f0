import joblib
import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

import sapwood
from helpers.trees import CORPUS
from sapwood.gui.state.selection import Page
from sapwood.model.analyses.scoring.score import metric_text


def sales(seed, count=400):
    """Sales rise with size, and the more so on promotion. Twelve columns are noise."""
    generator = np.random.default_rng(seed)
    rows = pd.DataFrame(generator.normal(size=(count, 12)).round(2), columns=[f"noise{k}" for k in range(12)])
    rows["size"], rows["promoted"] = generator.integers(1, 10, count), generator.integers(0, 2, count)
    return rows, (rows["size"] * (1 + rows.promoted) + generator.normal(size=count)).to_numpy()


@pytest.fixture(scope="module")
def forest():
    return RandomForestRegressor(8, max_depth=6, random_state=0).fit(*sales(0))


@pytest.fixture
def shop(start, forest):
    return start(forest, *sales(1), page=None)


@pytest.fixture
def twin(app):
    app.do("example twin")
    app.do("page_features")
    return app


def cells(app, name, position=0):
    model = app.widget(name).model()
    return [model.index(line, position).data() for line in range(model.rowCount())]


def test_an_ensemble_with_rows_opens_on_what_matters_and_in_which_direction(shop, forest):
    assert shop.selection.page is Page.FEATURES
    assert shop.widget("features_headline").text().endswith("features matter")
    assert cells(shop, "features")[:2] == ["size", "promoted"]
    assert "rises as size grows" in shop.widget("direction").text()
    assert cells(shop, "Acts together with")[0].startswith("promoted")
    shown = shop.window.pages.currentWidget().listing.findings.overview
    assert shown.columns() == sapwood.load(forest).overview(*sales(1)).columns()


def test_the_keyboard_selects_a_column_and_follows_its_split_to_the_tree(shop):
    shop.keys(Qt.Key.Key_Down)
    assert shop.selection.bar == shop.widget("feature_name").text() == "promoted"
    shop.widget("Its strongest splits").setFocus()
    shop.keys(Qt.Key.Key_Return)
    assert shop.selection.page is Page.TREE
    assert shop.selection.tree.feature[shop.selection.node] == 13
    shop.click_bar("size")
    shop.do("page_features")
    assert shop.widget("feature_name").text() == "size"


def test_columns_without_evidence_fold_away_and_a_sorted_table_keeps_its_selection(shop):
    assert len(cells(shop, "features")) == 10
    shop.click("Show or hide the other features")
    assert len(cells(shop, "features")) == 14
    shop.widget("features").sort_by(0)
    shop.keys(Qt.Key.Key_Down)
    assert cells(shop, "features")[1] == shop.widget("feature_name").text() == "promoted"


def test_it_shows_what_it_can_without_rows_or_a_target(start, forest, tmp_path):
    app = start(forest, page=None)
    assert app.selection.page is Page.TREE
    app.do("page_features")
    assert cells(app, "features", 1)[0] == f"{forest.feature_importances_.max():.0%}"
    rows, y = sales(1)
    rows.assign(target=y).to_csv(tmp_path / "rows.csv", index=False)
    app.answers["path"].append(tmp_path / "rows.csv")
    app.click("Attach rows")
    app.click("Attach")
    assert cells(app, "features", 1)[0] == "matters"

    app.window.workspace.open(sapwood.load(forest).attach(rows, False))
    app.settle()
    assert "true target" in app.widget("features_ask").text()
    assert "rises as size grows" in app.widget("direction").text()


def test_a_second_model_is_compared_on_the_same_rows(shop, forest, tmp_path):
    other = GradientBoostingRegressor(n_estimators=5, max_depth=1).fit(*sales(0))
    joblib.dump(other, tmp_path / "stumps.joblib")
    shop.answers["path"].append(tmp_path / "stumps.joblib")
    shop.click("Compare with")
    X, y = sales(1)
    assert cells(shop, "compared_scores", 1) == [
        metric_text("r2", r2_score(y, m.predict(X))) for m in (forest, other)
    ]
    furthest = int(np.abs(forest.predict(X) - other.predict(X)).argmax())
    assert cells(shop, "disagreements")[0] == str(furthest + 1)
    shop.answers["path"].append(tmp_path / "both.html")
    shop.do("report_html")
    assert "against stumps.joblib" in (tmp_path / "both.html").read_text("utf-8")
    shop.widget("disagreements").setFocus()
    shop.widget("disagreements").selectRow(0)
    shop.keys(Qt.Key.Key_Return)
    assert (shop.selection.page, shop.selection.row) == (Page.ROWS, furthest)


def test_a_comparison_waits_for_what_its_report_needs(shop, monkeypatch):
    monkeypatch.setattr("sapwood.gui.pages.features.findings.Findings.is_running", True)
    shop.do("page_rows")
    shop.do("page_features")
    assert not shop.widget("Compare with").isEnabled()


def test_a_file_that_is_no_model_is_refused_in_place(shop, tmp_path):
    (tmp_path / "empty.joblib").write_bytes(b"")
    shop.answers["path"].append(tmp_path / "empty.joblib")
    shop.click("Compare with")
    assert "empty" in shop.widget("comparison_sentence").text()
    shop.keys(Qt.Key.Key_Escape)
    assert shop.widget("features").hasFocus()


@pytest.mark.parametrize("feature", ["district", "sold", "age"])
def test_each_chart_of_a_column_exports_its_numbers(twin, tmp_path, feature):
    twin.selection.select_bar(feature)
    twin.open_tab("SHAP by row")
    dots = pd.read_csv(twin.export(tmp_path / "dots.csv"))
    assert dots.shap.abs().mean() == pytest.approx(twin.document.model.importance("shap").raw[feature])
    twin.open_tab("Training against these rows")
    shares = pd.read_csv(twin.export(tmp_path / "shares.csv"))
    assert [shares.training.sum(), shares.these_rows.sum()] == pytest.approx([1, 1])


def test_groups_are_edited_and_the_verdicts_follow(twin):
    twin.click("Related columns")
    members = twin.widget("Group of each column")
    marks = {members.item(line, 0).text(): members.item(line, 1) for line in range(members.rowCount())}
    assert marks["area_m2"].text() == marks["area_sqft"].text() == "A"
    marks["area_sqft"].setText("")
    twin.click("Back to all features (Esc)")
    assert "masked" not in twin.widget("features_headline").text()
    twin.do("undo")
    assert "1 is masked" in twin.widget("features_headline").text()


def test_the_report_is_one_file_in_either_form(twin, tmp_path, pdf_text):
    for kind in ("html", "pdf"):
        twin.do(f"report_{kind}", tmp_path / f"report.{kind}")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "src=" not in page and 'href="http' not in page
    for text in (page, " ".join(pdf_text(tmp_path / "report.pdf").split())):
        for words in ("area_sqft", "masked", "300 held-out rows", "seed is 0", "rises as area_m2 grows"):
            assert words in text


def test_it_asks_when_it_cannot_check_the_rows(start):
    folder = CORPUS / "xgb_binary_missing"
    app = start(folder / "model.json", folder / "data.csv", "target", page=None)
    assert "kept out of its training?" in app.widget("features_ask").text()
    app.click("Yes, they are held out")
    assert "rest on 100 rows" in app.widget("features_notes").text()


def test_a_repeated_design_is_audited_once_the_user_vouches_for_it(start):
    X = np.array([(a, b) for a in range(3) for b in range(3)] * 10)
    first, second = X[:, 0] + np.random.default_rng(0).normal(0, 0.3, (2, len(X)))
    app = start(DecisionTreeRegressor().fit(X, first), X, second, page=Page.FEATURES)
    assert "was trained on" in app.widget("features_ask").text()
    app.click("They are new rows of the same design")
    assert app.widget("features_headline").text().startswith("1 feature matters")


def test_refitting_hands_a_twins_work_over_and_can_be_undone(twin):
    before = twin.document.model.importance().raw
    twin.selection.select_bar("area_m2")
    twin.click("Refit without")
    assert "with “area_m2”" in twin.widget("refit_summary").text()
    twin.click("Replace the open model")
    assert twin.document.model.importance().raw["area_sqft"] == pytest.approx(before["area_m2"], rel=0.01)
    assert cells(twin, "features")[0] == "area_sqft"
    twin.do("undo")
    assert twin.document.model.importance().raw == before
    assert twin.document.heldout.columns.shape == (5, 300)
