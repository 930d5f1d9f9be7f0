import json

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import sapwood
from sapwood.cli import main


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "customerID": [f"C-{k * 7:04}" for k in range(200)],
            "plan": rng.choice(["free", "pro", "team"], 200),
            "age": rng.integers(1, 60, 200),
        }
    )
    return table.assign(
        left=np.where((table.plan == "free") & (rng.random(200) < table.age / 40), "Yes", "No")
    )


def pipeline(customers, last):
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["plan"]), ("passthrough", ["age"])
    )
    return make_pipeline(steps, last).fit(customers[["plan", "age"]], customers.left)


@pytest.fixture(scope="module")
def boosted(customers):
    return pipeline(customers.assign(left=customers.left == "Yes"), xgboost.XGBClassifier(n_estimators=10))


def test_a_row_has_its_spreadsheets_number_in_a_file_and_its_position_in_a_frame(
    customers, boosted, tmp_path
):
    customers.to_csv(tmp_path / "rows.csv", index=False)
    model = sapwood.load(boosted)
    found = [
        model.explain_row(5, X=customers),
        model.explain_row(6, X=tmp_path / "rows.csv"),
        model.explain_row("c-0028", X=customers),
        model.attach(tmp_path / "rows.csv").explain_row("C-0028"),
        model.explain_row(X=customers[4:5]),
        model.explain_row(changes=customers[["plan", "age"]].iloc[4].to_dict()),
    ]
    assert [each.row for each in found] == [5, 6, 5, 6, 1, None]
    assert [each.prediction for each in found] == pytest.approx(
        [boosted.predict_proba(customers)[4, 1]] * 6, abs=1e-6
    )
    with pytest.raises(sapwood.SapwoodError, match="numbered 2 to 201"):
        model.explain_row(1, X=tmp_path / "rows.csv")
    with pytest.raises(sapwood.SapwoodError, match="no row with “C-1” in “customerID”"):
        model.explain_row("C-1", X=customers)
    with pytest.raises(sapwood.SapwoodError, match="rows 1, 201"):
        model.explain_row("C-0000", X=pd.concat([customers, customers[:1]]))


@pytest.mark.parametrize(("output", "sign"), [(None, 1), (0, -1)])
def test_bars_and_ends_speak_of_one_class_by_the_users_columns(customers, boosted, output, sign):
    found = sapwood.load(boosted).explain_row(3, X=customers, output=output)
    encoded = xgboost.DMatrix(boosted[0].transform(customers[2:3]))
    want = boosted[-1].get_booster().predict(encoded, pred_contribs=True)[0] * sign
    assert dict(zip(found.names, found.values, strict=True)) == pytest.approx(
        {"plan": want[:3].sum(), "age": want[3]}, abs=1e-6
    )
    assert found.prediction == pytest.approx(boosted.predict_proba(customers)[2, int(sign > 0)], abs=1e-6)
    ends = np.array([found.base, found.base + found.values.sum()])
    assert 1 / (1 + np.exp(-ends)) == pytest.approx([found.baseline, found.prediction])
    ax = sapwood.plot(found)
    assert [bar.get_width() for bar in ax.patches] == pytest.approx(found.values)
    assert f"plan = {customers.plan[2]}" in [each.get_text() for each in ax.get_yticklabels()]


def test_changes_agree_with_the_pipeline(customers):
    forest = pipeline(customers, RandomForestClassifier(5, random_state=0))
    model = sapwood.load(forest)
    for row in range(1, 200, 23):
        found = model.explain_row(row, {"Plan": "free", "age": 50}, X=customers)
        own = customers[row - 1 : row]
        assert found.prediction == pytest.approx(forest.predict_proba(own.assign(plan="free", age=50))[0, 1])
        assert found.unchanged == pytest.approx(forest.predict_proba(own)[0, 1])
    assert "“Pro” is none of the labels" in model.explain_row(1, {"plan": "Pro"}, X=customers).notes[0]


def test_dummies_are_merged_and_many_classes_explain_the_predicted_one(customers):
    X = pd.get_dummies(customers[["plan", "age"]])
    fitted = xgboost.XGBClassifier(n_estimators=5).fit(
        X, (customers.age > 30) + 1 * (customers.plan == "pro")
    )
    found = sapwood.load(fitted).explain_row(2, X=X)
    assert dict(zip(found.names, found.texts, strict=True))["plan"] == customers.plan[1]
    assert found.output == str(fitted.predict(X)[1])
    assert found.prediction == pytest.approx(fitted.predict_proba(X)[1].max(), abs=1e-6)


def test_the_path_of_a_row_of_an_array():
    model = sapwood.load(DecisionTreeRegressor().fit([[0], [1]], [10, 30]))
    found = model.explain_row(2, X=np.array([[0.0], [1.0]]))
    assert (found.baseline, found.prediction, found.path) == (20, 30, ("x0 > 0.5",))
    assert found.to_frame().rows() == [("x0", "1", 10)]


def test_the_command_prints_and_writes_the_explanation(customers, boosted, tmp_path, capsys, qapp):
    customers.to_csv(tmp_path / "rows.csv", index=False)
    sapwood.load(boosted).save(tmp_path / "m.sapwood")
    command = ["explain", str(tmp_path / "m.sapwood"), "--data", str(tmp_path / "rows.csv")]
    assert not main([*command, "--id", "C-0028", "--set", "age=55", "--json", "-o", str(tmp_path / "w.svg")])
    found = json.loads(capsys.readouterr().out)
    assert found["row"] == 6
    assert found["prediction"] == pytest.approx(
        boosted.predict_proba(customers.assign(age=55))[4, 1], abs=1e-6
    )
    assert "C-0028, row 6" in (tmp_path / "w.svg").read_text("utf-8")
    assert not main([*command, "--row", "6", "-o", str(tmp_path / "w.csv")])
    assert pd.read_csv(tmp_path / "w.csv").shap.sum() == pytest.approx(
        boosted.predict(customers, output_margin=True)[4], abs=1e-5
    )
    for wrong in (["--row", "999"], ["--row", "2", "--set", "age"], ["--row", "2", "--set", "age=old"], []):
        assert main([*command, *wrong]) == 2


def test_an_identifier_in_digits_is_told_from_the_rows_number(customers, boosted):
    numbered = customers.assign(customerID=np.arange(200) + 3)
    model = sapwood.load(boosted)
    assert model.explain_row("5", X=numbered).title == "customerID 5, row 3"
    assert model.explain_row(5, X=numbered).title == "customerID 7, row 5"
