import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import sapwood
from sapwood.cli import main
from sapwood.model.analyses.importance import groups


def stump():
    """Cuts at 0.5, with 150 of its 200 rows on the left."""
    x = np.repeat([0.0, 1.0], [150, 50])
    return sapwood.load(DecisionTreeRegressor().fit(pd.DataFrame({"x": x}), x)), pd.DataFrame(
        {"x": x, "y": x}
    )


@pytest.mark.parametrize(("left", "differs"), [(30, True), (73, False)])
def test_without_training_rows_a_shift_is_told_from_the_stored_shares(left, differs):
    shift = stump()[0].profile("x", pd.DataFrame({"x": np.repeat([0.0, 1.0], [left, 100 - left])})).shift
    assert (shift.basis, shift.labels, shift.differs) == ("counts", ("≤ 0.5 (tree 1)",), differs)
    assert (shift.training.tolist(), shift.these.tolist()) == ([0.75], [left / 100])


def test_with_training_rows_each_value_has_its_share_and_so_have_missing_ones():
    model, training = stump()
    fresh = pd.DataFrame({"x": np.repeat([0, 1, 2, np.nan], [10, 20, 30, 40])})
    shift = model.attach(training, "y", training=True).profile("x", fresh).shift
    assert shift.labels == ("0", "1", "2", "(missing)")
    assert (shift.training.tolist(), shift.these.tolist()) == ([0.75, 0.25, 0, 0], [0.1, 0.2, 0.3, 0.4])


def test_without_rows_the_shares_are_the_librarys_by_input_column():
    rows = pd.DataFrame({"plan": list("abc") * 20, "age": range(60), "same": 1})
    steps = make_column_transformer((OneHotEncoder(), ["plan"]), remainder="passthrough")
    fitted = make_pipeline(steps, DecisionTreeRegressor()).fit(rows, rows.age + 90 * (rows.plan == "b"))
    overview, shares = sapwood.load(fitted).overview(), fitted[-1].feature_importances_
    assert overview.names == ("plan", "age", "same")
    assert overview.columns()["training_share"] == pytest.approx([shares[:3].sum(), shares[3], 0])
    assert overview.sentence == "The model uses 2 of its 3 features"
    assert [label.get_text() for label in sapwood.plot(overview).get_yticklabels()] == list(overview.names)


def test_a_report_names_no_category_that_few_rows_hold(tmp_path, qapp):
    def customers(seed):
        generator = np.random.default_rng(seed)
        rows = pd.DataFrame(
            {"plan": generator.choice(["free", "premium"], 120), "age": generator.normal(size=120)}
        )
        rows["who"] = [f"secret{k // 2 + 20 * seed}" for k in range(120)]
        return rows, 3 * (rows.plan == "free") + generator.normal(size=120)

    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["plan", "who"]), remainder="passthrough"
    )
    joblib.dump(
        make_pipeline(steps, RandomForestRegressor(5, random_state=0)).fit(*customers(0)),
        tmp_path / "m.joblib",
    )
    rows, y = customers(1)
    rows.assign(y=y).to_csv(tmp_path / "rows.csv", index=False)
    model, report = str(tmp_path / "m.joblib"), tmp_path / "report.html"
    options = ["--data", str(tmp_path / "rows.csv"), "--target", "y", "--surely-held-out", "--compare", model]
    assert main(["audit", model, *options, "-o", str(report)]) == 0
    page = report.read_text("utf-8")
    assert "premium" in page and "who" in page
    assert "secret" not in page


@pytest.mark.parametrize("has_gaps", [False, True])
def test_correlations_are_the_same_in_blocks_of_columns(monkeypatch, has_gaps):
    generator = np.random.default_rng(0)
    rows = pd.DataFrame(
        generator.normal(size=(300, 5)) + 2 * generator.normal(size=(300, 1)), columns=list("abcde")
    )
    model = sapwood.load(DecisionTreeRegressor(max_depth=2).fit(rows, rows.a))
    if has_gaps:
        rows = rows.mask(generator.random(rows.shape) < 0.2)
    monkeypatch.setattr(groups, "_BLOCK_COLUMNS", 2)
    assert model.associations(rows).strength == pytest.approx(rows.rank().corr().to_numpy())
