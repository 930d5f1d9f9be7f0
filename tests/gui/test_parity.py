"""The window and the Python API give the same numbers."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

import sapwood
from sapwood.gui.pages.features.page import FeaturesPage
from sapwood.model.analyses.importance import measures, shap


@pytest.fixture
def table(tmp_path):
    """Sorted by its target, so that a model which is given `order_id` splits on it."""
    generator = np.random.default_rng(0)
    rows = pd.DataFrame(generator.normal(size=(400, 3)).round(3), columns=["size", "age", "noise"])
    rows["sold"] = np.where(rows["size"] + rows.age / 2 + generator.normal(size=400) > 0, "yes", "no")
    rows = rows.sort_values("sold")
    rows.insert(0, "order_id", range(1000, 1400))
    rows.to_csv(tmp_path / "orders.csv", index=False)
    return tmp_path / "orders.csv"


def train_in_window(app, table, kind, seed=0, with_identifier=False):
    app.do("table", table)
    app.widget("Seed").setValue(seed)
    if with_identifier:
        app.widget("Columns").item(0, 0).setCheckState(Qt.CheckState.Checked)
    app.click(kind)
    app.click("Start")
    app.activate(app.window)
    app.do("page_tree")


@pytest.mark.parametrize(("button", "kind"), [("Random forest", "forest"), ("Boosting", "boosting")])
def test_fit_leaves_a_numeric_identifier_out_and_trains_alike(app, table, button, kind):
    train_in_window(app, table, button, seed=7)
    model = sapwood.fit(table, "sold", kind, seed=7)
    assert app.document.model.input_names == model.input_names == ["size", "age", "noise"]
    assert app.raw == model.importance().raw
    assert app.widget("score").text() in str(model.headline())


def test_a_ticked_identifier_is_kept(app, table):
    train_in_window(app, table, "Random forest", with_identifier=True)
    assert app.raw == sapwood.fit(table, "sold", "forest", keep=["order_id"]).importance().raw
    assert max(app.raw, key=app.raw.get) == "order_id"


def test_one_tree_grows_alike(app, table):
    train_in_window(app, table, "One tree")
    app.click("Grow")
    assert app.raw == sapwood.fit(table, "sold", depth=3, leaf_rows=5).importance().raw


def test_the_audit_agrees_whatever_seed_divided_the_table(app, table):
    train_in_window(app, table, "Random forest", seed=7)
    app.do("page_features")
    expected = sapwood.fit(table, "sold", "forest", seed=7).audit()
    assert app.window.findChild(FeaturesPage).listing.findings.overview.audit.as_json() == expected.as_json()


def test_mean_shap_of_a_sample_is_the_same_in_chart_plot_audit_and_api(app, table, tmp_path, monkeypatch):
    for module in (measures, shap):
        monkeypatch.setattr(module, "quick_shap_rows", lambda _: 40)
    train_in_window(app, table, "Boosting")
    expected = sapwood.fit(table, "sold", "boosting").importance("shap", quick=True).raw

    app.choose_method("Mean |SHAP|")
    assert "40 of the 100 rows" in app.window.chart.footer.text()
    assert app.raw == expected

    app.do("page_features")
    app.click("SHAP beeswarm")
    app.click("Export SHAP plot")
    dots = pd.read_csv(app.save_export(tmp_path / "dots.csv"))
    assert dots.abs().mean().to_dict() == pytest.approx(expected)

    app.click("Back to all features (Esc)")
    findings = app.window.findChild(FeaturesPage).listing.findings.overview.audit.features
    assert {each.name: each.shap for each in findings} == pytest.approx(expected)
