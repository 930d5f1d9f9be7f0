"""Models fitted on pandas.get_dummies, against their libraries' predictions on the dummies."""

import joblib
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import xgboost
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

import sapwood
from sapwood.cli import main
from sapwood.model.tree.questions import question

LIBRARIES = {
    "forest": lambda: RandomForestRegressor(4, random_state=0),
    "extra": lambda: ExtraTreesRegressor(4, random_state=0),
    "xgboost": lambda: xgboost.XGBRegressor(n_estimators=8, n_jobs=1),
    "lightgbm": lambda: lightgbm.LGBMRegressor(n_estimators=12, min_child_samples=3, n_jobs=1, verbose=-1),
}
VARIABLES = ["plan", "plan type", "floor", "rate", "member"]


def customers(count=300, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, count),
            "plan": rng.choice(np.array(["basic", "pro max", "team_a b", "?", np.nan], object), count),
            "plan type": rng.choice(["month", "year"], count),
            "floor": pd.Categorical(rng.choice([2, 3, 10], count)),
            "rate": rng.choice([0.5, 1.0, np.nan], count),
            "member": rng.choice([True, False], count),
        }
    )
    y = X.age / 40 + X.member + 2 * (X["plan type"] == "year")
    for name in ("plan", "floor", "rate"):
        y += X[name].astype("category").cat.codes
    return X, y + rng.normal(0, 0.1, count)


def fitted_on(library="forest", **options):
    X, y = customers()
    D = pd.get_dummies(X, columns=VARIABLES, **options)
    return LIBRARIES[library]().fit(D, y), X, D, y


def same(model, rows, want):
    np.testing.assert_allclose(model.predict_raw(rows)[:, 0], want, atol=1e-5)


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(
    "options", [{}, {"drop_first": True, "dtype": int}, {"dummy_na": True, "prefix_sep": "="}], ids=str
)
def test_the_variables_give_what_the_dummies_give(library, options, tmp_path):
    fitted, X, D, y = fitted_on(library, **options)
    model, want, path = sapwood.load(fitted), fitted.predict(D), tmp_path / "rows.csv"
    X.assign(y=y).to_csv(path, index=False)
    for rows in (X, path, pl.read_csv(path)):
        same(model, rows, want)
        np.testing.assert_allclose(model.predict(rows)["sapwood_prediction"], want, atol=1e-5)
    # The attached table lacks a level, and later rows have it.
    X.assign(y=y)[X.plan != "team_a b"].to_csv(path, index=False)
    model.attach(path, "y").save(tmp_path / "m.sapwood")
    reopened = sapwood.load(tmp_path / "m.sapwood")
    assert reopened.input_names == list(X)
    for rows in (X, D, D.to_numpy(float)):
        same(reopened, rows, want)
    same(reopened, X[:1], want[:1])
    np.testing.assert_allclose(reopened.predict(D)["sapwood_prediction"], want, atol=1e-5)
    assert reopened.score(D, y).metrics == pytest.approx(reopened.score(X, y).metrics)


def test_a_variable_is_one_column():
    fitted, *_ = fitted_on()
    X, y = customers(seed=1)
    for model, rows in (
        (sapwood.load(fitted), (X, y)),
        (sapwood.load(fitted).attach(X.assign(y=y), "y"), ()),
    ):
        assert set(model.importance("permutation", *rows).raw) == set(X)
        assert set(model.audit(*rows).to_frame()[:, 0]) == set(X)
        assert set(model.dependence(*rows[:1]).grid) == set(X)
        assert set(model.predict(X, reasons=1)["sapwood_reason_1"]) <= set(X)
    tree = model.ensemble.trees[0]
    assert "plan is pro max" in {question(model.ensemble, tree, node).text() for node in tree.shape.splits}


def test_a_new_label_gives_zeros_and_a_warning():
    fitted, X, D, _ = fitted_on()
    X.loc[:9, "plan"] = "student"
    want = fitted.predict(pd.get_dummies(X, columns=VARIABLES).reindex(columns=D.columns))
    with pytest.warns(sapwood.SapwoodWarning, match="student"):
        np.testing.assert_allclose(sapwood.load(fitted).predict(X)["sapwood_prediction"], want)


def test_the_dummies_of_a_series_have_no_prefix():
    X, y = customers()
    D = pd.concat([X.age, pd.get_dummies(X["plan type"], drop_first=True)], axis=1)
    fitted = LIBRARIES["forest"]().fit(D, y)
    same(sapwood.load(fitted), X, fitted.predict(D))


def test_a_blank_level_is_not_taken_for_the_variable():
    X = pd.DataFrame({"charges": [" ", "20.5", "31.5"] * 5})
    fitted = LIBRARIES["forest"]().fit(pd.get_dummies(X), [9, 1, 2] * 5)
    same(sapwood.load(fitted), X, fitted.predict(pd.get_dummies(X)))


def test_sparse_dummies_keep_their_gaps_after_attaching():
    fitted, X, D, y = fitted_on("xgboost")
    rows = scipy.sparse.csr_matrix(D.to_numpy(float))
    same(sapwood.load(fitted).attach(X, y), rows, fitted.predict(rows))


@pytest.mark.parametrize(
    "make",
    [
        lambda X: X[["age"]].assign(age_squared=X.age**2),
        lambda X: X[["age"]].assign(age_65=X.age >= 65),
        lambda X: X[["age"]].assign(plan_paid=X.plan != "basic"),
        lambda X: pd.get_dummies(X[["plan"]].fillna("Unknown")),
        lambda X: pd.get_dummies(X[["plan"]].replace("pro max", "Pro-Max")),
        lambda X: pd.get_dummies(X[["plan"]]).assign(plan_mean=X.age / 100),
    ],
)
def test_columns_that_only_look_like_dummies_are_refused(make):
    X, y = customers()
    with pytest.raises(sapwood.SapwoodError, match="dummy"):
        sapwood.load(LIBRARIES["forest"]().fit(make(X), y)).predict_raw(X)


@pytest.mark.parametrize("library", [*LIBRARIES, "stumps"])
@pytest.mark.parametrize("flag", ["plan_a", "plan_isnew", "plan_upgraded"])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_flag_among_the_dummies_is_not_taken_for_an_absent_level(library, flag, is_sorted):
    X, y = customers()
    X = X[["age", "plan"]].assign(**{flag: np.random.default_rng(1).random(len(X)) < 0.3})
    D = pd.get_dummies(X[["age", "plan"]]).join(X[flag])
    D = D.sort_index(axis=1) if is_sorted else D
    stumps = xgboost.XGBRegressor(n_estimators=12, max_depth=1, n_jobs=1)
    fitted = (stumps if library == "stumps" else LIBRARIES[library]()).fit(D, y + 2 * X[flag])
    model = sapwood.load(fitted)
    for rows in (X, X[X.plan == "basic"][:1]):
        with pytest.raises(sapwood.SapwoodError, match="flag of your own"):
            model.predict_raw(rows.drop(columns=flag))
    same(model, X, fitted.predict(D))


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(
    ("flag", "value", "count"), [("plan_x", None, 120), ("plan_x", "trial", 120), ("plan_was_blank", None, 3)]
)
def test_a_flag_for_the_rows_without_a_dummy_is_not_taken_for_a_level(library, flag, value, count):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.normal(size=600), "plan": rng.choice(["basic", "free"], 600)})
    X.loc[: count - 1, "plan"] = value
    D = pd.get_dummies(X)[["age", "plan_basic", "plan_free"]].assign(**{flag: X.index < count})
    fitted = LIBRARIES[library]().fit(D, X.age + D.plan_free + 50 * D[flag])
    with pytest.raises(sapwood.SapwoodError, match="flag of your own"):
        sapwood.load(fitted).predict_raw(X)
    same(sapwood.load(fitted), X.join(D[flag]), fitted.predict(D))


@pytest.mark.parametrize("level", ["!first", "middle", "zzz"])
def test_a_rare_level_may_be_absent_wherever_it_stands(level):
    X, y = customers()
    X.loc[0, "plan"] = level
    y[0] = 100
    D = pd.get_dummies(X, columns=VARIABLES)
    fitted = xgboost.XGBRegressor(n_estimators=2, max_depth=1, n_jobs=1).fit(D, y)
    assert f"plan_{level}" in fitted.get_booster().get_score()
    same(sapwood.load(fitted), X[1:], fitted.predict(D[1:]))


def test_tables_of_both_shapes_are_not_attached_together():
    fitted, X, D, y = fitted_on()
    for first, second in ((X, D), (D, X)):
        with pytest.raises(sapwood.SapwoodError, match="as the attached table does"):
            sapwood.load(fitted).attach(first.assign(y=y), "y").attach(second, name="later")


def test_other_names_are_mapped(tmp_path):
    fitted, X, D, y = fitted_on()
    rows = X.rename(columns={"age": "years", "floor": "storey"})
    model = sapwood.load(fitted).with_columns({"age": "years", "floor": "storey"})
    same(model, rows, fitted.predict(D))
    joblib.dump(fitted, tmp_path / "m.joblib")
    rows.to_csv(tmp_path / "t.csv", index=False)
    command = ["predict", tmp_path / "m.joblib", "--data", tmp_path / "t.csv", "-o", tmp_path / "o.csv"]
    assert main([*map(str, command), "--column", "age=years", "--column", "floor=storey"]) == 0
    np.testing.assert_allclose(pd.read_csv(tmp_path / "o.csv").sapwood_prediction, fitted.predict(D))
    for mapping, cause in (({"height": "years"}, "no column"), ({"years": "storey_2"}, "Two of")):
        with pytest.raises(sapwood.SapwoodError, match=cause):
            model.with_columns(mapping)
    with pytest.raises(sapwood.SapwoodError, match="present names"):
        model.attach(rows, y).with_columns({"years": "age"})


def test_training_rows_shap_and_comparisons_go_by_the_variables():
    fitted, X, _, y = fitted_on("lightgbm")
    other, *_ = fitted_on("xgboost", drop_first=True)
    fresh, truth = customers(seed=1)
    mixed = pd.concat([X.assign(y=y)[:50], fresh.assign(y=truth)])
    model = sapwood.load(fitted).attach(X.assign(y=y), "y", training=True).attach(mixed, "y")
    assert len(model.dataset.heldout) == len(fresh)
    assert "plan" in sapwood.compare(model, other, fresh, truth).to_frame()[:, 0]
    shap = model.shap(fresh)
    want = fitted.predict(pd.get_dummies(fresh, columns=VARIABLES), pred_contrib=True)
    np.testing.assert_allclose(shap.values[:, :, 0], want[:, :-1], atol=1e-9)
