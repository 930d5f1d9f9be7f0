"""Attaching a table whose columns are not the model's own."""

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import sapwood
from helpers.libraries import as_file


def opened(app, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.integers(18, 80, 300), "plan": rng.choice(["free", "pro", "team"], 300)})
    y = X.age / 30 + 2 * (X.plan == "pro") + rng.normal(0, 0.2, 300)
    dummies = pd.get_dummies(X)
    fitted = RandomForestRegressor(3, max_depth=3, random_state=0).fit(dummies[:200], y[:200])
    joblib.dump(fitted, tmp_path / "m.joblib")
    app.do("open", tmp_path / "m.joblib")
    return X.assign(y=y)[200:], fitted.score(dummies[200:], y[200:])


def test_dummies_are_made_from_the_tables_variables(app, tmp_path):
    rows, score = opened(app, tmp_path)
    app.do("attach", as_file(rows, tmp_path))
    assert "made from “plan”" in app.widget("columns_found").text()
    app.click("Attach")
    assert app.document.model.input_names == ["age", "plan"]
    assert app.document.model.headline().value == pytest.approx(score)


def test_columns_of_other_names_are_chosen_and_saved_and_undone(app, tmp_path):
    rows, score = opened(app, tmp_path)
    app.do("attach", as_file(rows.rename(columns={"age": "years", "plan": "tariff"}), tmp_path))
    app.widget("Column for age").setCurrentText("years")
    app.widget("Column for plan_pro").setCurrentText("tariff")
    assert "Every column" in app.widget("columns_found").text()
    app.click("Attach")
    app.document.model.save(tmp_path / "m.sapwood")
    reopened = sapwood.load(tmp_path / "m.sapwood").with_attached_rows()
    assert reopened.input_names == ["years", "tariff"]
    assert reopened.headline().value == pytest.approx(score)
    app.do("undo")
    assert app.document.model.input_names == ["age", "plan_free", "plan_pro", "plan_team"]
