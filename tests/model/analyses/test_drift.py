"""Rows that do not fit the model."""

import json

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import sapwood
from helpers.trees import model_of
from sapwood.cli import main
from sapwood.model.analyses.drift import ManyUnknownLabels, RowsDiffer, UnknownLabels, drift
from sapwood.model.tables.rows import rows_from

ESTIMATORS = {
    "tree": lambda: DecisionTreeClassifier(max_depth=5, class_weight={0: 1, 1: 20}, random_state=0),
    "forest": lambda: RandomForestClassifier(10, random_state=0),
    "XGBoost": lambda: xgboost.XGBClassifier(n_estimators=30, scale_pos_weight=20, n_jobs=1),
    "LightGBM": lambda: lightgbm.LGBMClassifier(n_estimators=30, verbose=-1, n_jobs=1),
}


def people(seed, count=800):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.normal(45, 12, count), "pay": rng.normal(3000, 600, count)})
    return X, ((X.age - 45) / 12 + (X.pay - 3000) / 600 + rng.normal(size=count) > 1.5).astype(int)


def flagged(result, kind):
    return [name for note in result.notes if isinstance(note, kind) for name in note.columns]


def test_the_gap_is_the_difference_in_the_share_that_goes_left():
    leaves = [{"id": 1, "counts": [50, 0]}, {"id": 2, "counts": [0, 50]}]
    ensemble = model_of([{"id": 0, "feature": "x", "threshold": 0, "children": [1, 2]}, *leaves]).ensemble
    rows = rows_from(ensemble, np.repeat([[-1], [1]], [20, 80], axis=0), ["class 0"] * 100)
    assert drift(ensemble, rows).gap.tolist() == pytest.approx([0.5 - 0.2])


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_other_units_are_noticed_and_fresh_rows_are_not(kind):
    model, (X, y) = sapwood.load(ESTIMATORS[kind]().fit(*people(0))), people(1)
    assert flagged(model.shap(X), RowsDiffer) == []
    assert flagged(model.shap(X.assign(pay=X.pay / 1000)), RowsDiffer) == ["pay"]
    assert flagged(model.importance("permutation", X.assign(age=X.age * 12), y), RowsDiffer) == ["age"]


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_well_separated_real_rows_raise_no_alarm(kind):
    for seed in range(4):
        X, fresh, y, _ = train_test_split(*load_breast_cancer(return_X_y=True), random_state=seed)
        assert flagged(sapwood.load(ESTIMATORS[kind]().fit(X, y)).shap(fresh), RowsDiffer) == []


def test_columns_matched_in_order_are_refused_when_they_seem_swapped():
    (X, y), (fresh, _) = people(0), people(1)
    model = sapwood.load(ESTIMATORS["forest"]().fit(X.to_numpy(), y))
    assert "matched in order" in " ".join(model.shap(fresh).notes)
    with pytest.raises(sapwood.SapwoodError, match="“x0”, “x1” do not fit"):
        model.shap(fresh[["pay", "age"]])


def test_unknown_labels_are_named_in_every_interface(tmp_path, capsys):
    X, y = people(0)
    X["plan"] = np.where(y, "Pro", "Free")
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["plan"]), remainder="passthrough"
    )
    fitted = make_pipeline(encode, ESTIMATORS["forest"]()).fit(X, y)
    few = sapwood.load(fitted).shap(X.assign(plan=["Team", *X.plan[1:]]))
    assert (flagged(few, UnknownLabels), flagged(few, ManyUnknownLabels)) == (["plan"], [])

    joblib.dump(fitted, tmp_path / "m.joblib")
    X.assign(plan=X.plan.str.upper()).to_csv(tmp_path / "t.csv", index=False)
    words = ["importance", tmp_path / "m.joblib", "--method", "shap", "--data", tmp_path / "t.csv", "--json"]
    assert main(list(map(str, words))) == 0
    printed = capsys.readouterr()
    assert "100% of the rows hold a label" in " ".join(json.loads(printed.out)["notes"])
    assert "“FREE”, “PRO”" in printed.err
