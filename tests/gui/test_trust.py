import threading

import numpy as np
import pandas as pd
import pytest
import xgboost

import sapwood
from sapwood.model.analyses.importance import measures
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
