import threading

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.tree import DecisionTreeRegressor

import sapwood
from helpers.trees import CORPUS
from sapwood.model.analyses.importance import measures
from sapwood.model.analyses.refit import refit_without
from sapwood.resources import example_path


@pytest.fixture
def twin(app):
    app.do("example twin")
    return app


def test_held_out_mdi_colours_the_splits_that_only_memorise(app):
    app.do("example identifier")
    assert max(app.raw, key=app.raw.get) == "customer_id"
    app.choose_method("Held-out MDI")
    assert max(app.raw, key=app.raw.get) != "customer_id"
    scene = app.window.canvas.scene
    assert not scene.memorises(0)
    assert any(scene.memorises(slot) for slot in scene.layout.has_children.nonzero()[0])
    assert "H(t) = 1 − Σ" in app.working


def test_the_window_measures_as_the_api_does(twin):
    model = sapwood.load(example_path("twin"))
    twin.choose_method("Permutation")
    twin.choose_method("R²")
    assert twin.raw == model.importance("permutation", metric="r2").raw
    twin.choose_method("Shuffle related columns together")
    assert twin.raw["area_m2 + area_sqft"] == pytest.approx(
        model.importance("permutation", metric="r2").raw["area_m2"]
    )
    twin.choose_method("Mean |SHAP|")
    assert twin.raw == model.importance("shap").raw


def test_a_result_for_an_earlier_tree_is_never_shown_and_work_can_be_cancelled(twin, monkeypatch):
    gate, measure = threading.Event(), measures.permutation_importance
    monkeypatch.setattr(
        measures, "permutation_importance", lambda *a, **k: gate.wait(20) and measure(*a, **k)
    )
    twin.view_options.measure_by("permutation")
    assert twin.window.chart.view.bars is None
    twin.qtbot.wait(40)
    twin.click("Cancel the work in progress")
    assert twin.window.chart.view.notice == "Cancelled."
    twin.action("prune").trigger()
    gate.set()
    twin.settle()
    assert set(twin.raw.values()) == {0}


def test_a_sample_is_named_and_the_full_run_offered(twin, monkeypatch):
    monkeypatch.setattr(measures, "quick_shap_rows", lambda *_: 50)
    twin.choose_method("Mean |SHAP|")
    assert "50 of the 300 rows" in twin.window.chart.footer.text()
    twin.click("Use all rows")
    assert "On 300 rows" in twin.window.chart.footer.text()


@pytest.mark.parametrize("feature", [None, "district", "sold", "age"])
def test_shap_plots_export(twin, tmp_path, feature):
    twin.do("shap_plots")
    if feature:
        twin.click("Dependence")
        twin.selection.select_bar(feature)
    twin.click("Export SHAP plot")
    assert (f"SHAP by row: {feature}" if feature else "SHAP values") in twin.save_export(
        tmp_path / "plot.svg"
    ).read_text("utf-8")


def test_groups_are_edited_and_the_audit_follows(twin):
    twin.do("groups")
    members = twin.widget("Group of each column")
    marks = {members.item(line, 0).text(): members.item(line, 1) for line in range(members.rowCount())}
    assert marks["area_m2"].text() == marks["area_sqft"].text() == "A"
    marks["area_sqft"].setText("")
    twin.do("audit")
    assert "masked" not in twin.widget("audit_summary").text()
    twin.do("undo")
    assert "1 masked" in twin.widget("audit_summary").text()


def test_the_audit_exports_a_report_without_rows(twin, tmp_path, pdf_text):
    twin.do("audit")
    for kind in ("html", "pdf"):
        twin.answers["path"].append(tmp_path / f"audit.{kind}")
        twin.click(f"Report as {kind.upper()}")
    page = (tmp_path / "audit.html").read_text("utf-8")
    assert page.count("<svg") == 5
    assert "src=" not in page and "href=" not in page
    for text in (page, " ".join(pdf_text(tmp_path / "audit.pdf").split())):
        assert all(words in text for words in ("area_sqft", "masked", "300 held-out rows", "seed is 0"))
        assert "harbour" not in text and "2023-" not in text


def test_the_audit_asks_when_it_cannot_check_the_rows(start):
    folder = CORPUS / "xgb_binary_missing"
    app = start(folder / "model.json", folder / "data.csv", "target")
    app.do("audit")
    assert "kept out of its training?" in app.widget("audit_summary").text()
    app.click("Yes, they are held out")
    assert "on 100 rows" in app.widget("audit_summary").text()


def test_refitting_hands_a_twins_work_over_and_can_be_undone(twin):
    before = twin.raw
    afresh = refit_without(twin.document.ensemble, twin.document.dataset, ["age"]).before
    twin.click_bar("area_m2")
    twin.do("refit")
    assert "with “area_m2”" in twin.widget("refit_summary").text()
    twin.click("Replace the open model")
    assert twin.raw["area_sqft"] == pytest.approx(afresh.values[afresh.names.index("area_m2")])
    twin.do("undo")
    assert twin.raw == before
    assert twin.document.heldout.columns.shape == (5, 300)


def test_classes_known_by_number_can_be_named_when_a_table_is_attached(start, tmp_path):
    rows = pd.DataFrame({"x": np.arange(60.0), "kind": ["pear"] * 30 + ["apple"] * 30})
    rows[1::2].to_csv(tmp_path / "rows.csv", index=False)
    app = start(xgboost.XGBClassifier(n_estimators=9).fit(rows[["x"]][::2], rows.kind[::2] == "pear"))
    app.do("attach", tmp_path / "rows.csv")
    app.click("Attach")
    assert "0 is apple, 1 is pear" in app.widget("Name the classes").text()
    app.click("Name the classes")
    app.click("Attach")
    assert app.document.ensemble.classes == ("apple", "pear")
    assert app.document.heldout.classes.tolist() == [1] * 15 + [0] * 15


def test_a_repeated_design_is_audited_once_the_user_vouches_for_it(start):
    X = np.array([(a, b) for a in range(3) for b in range(3)] * 10)
    first, second = X[:, 0] + np.random.default_rng(0).normal(0, 0.3, (2, len(X)))
    app = start(DecisionTreeRegressor().fit(X, first), X, second)
    app.do("audit")
    assert "was trained on" in app.widget("audit_summary").text()
    app.click("They are new rows of the same design")
    assert "1 clearly needed" in app.widget("audit_summary").text()
