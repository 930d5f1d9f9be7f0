"""Partial dependence against brute force, and interactions against XGBoost and the definition."""

from itertools import combinations
from math import factorial

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    AdaBoostRegressor,
    GradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import sapwood
from sapwood.model.analyses.effects.effect import Effect
from sapwood.model.common import limits
from sapwood.model.common.errors import Cancelled
from sapwood.model.common.notices import Sampled


def table(seed=0, count=200):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.normal(40, 10, count),
            "plan": pd.Categorical(random.choice(list("abcde"), count)),
            "visits": random.integers(0, 6, count).astype(float),
            "spend": random.exponential(5, count),
        }
    )
    y = (
        (X.age - 40) / 10 * (X.visits > 2)
        + X.plan.isin(["b", "d"])
        + X.spend / 9
        + random.normal(0, 0.3, count)
    )
    X.loc[random.random(count) < 0.1, "spend"] = np.nan
    return X, y.to_numpy()


def piped(estimator):
    columns = make_column_transformer(
        (OneHotEncoder(sparse_output=False), ["plan"]),
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), ["spend", "age"]),
        remainder="passthrough",
    )
    return make_pipeline(columns, estimator)


def thirds(y):
    return np.digitize(y, np.quantile(y, [1 / 3, 2 / 3]))


BOOSTER = {"n_estimators": 6, "n_jobs": 1}
MODELS = {
    "forest": lambda X, y: piped(RandomForestClassifier(4, random_state=0)).fit(X, thirds(y)),
    "two targets": lambda X, y: piped(RandomForestRegressor(3, random_state=0)).fit(X, np.c_[y, y**2]),
    "median": lambda X, y: piped(AdaBoostRegressor(n_estimators=4, random_state=0)).fit(X, y),
    "softmax": lambda X, y: piped(GradientBoostingClassifier(n_estimators=3)).fit(X, thirds(y)),
    "logistic": lambda X, y: xgboost.XGBClassifier(enable_categorical=True, **BOOSTER).fit(X, y > 1),
    "lightgbm": lambda X, y: lightgbm.LGBMRegressor(verbose=-1, min_data_per_group=5, **BOOSTER).fit(X, y),
    "poisson": lambda X, y: HistGradientBoostingRegressor(loss="poisson", max_iter=5).fit(X, np.abs(y)),
}


def at_each(fitted, X, name, values):
    """(rows, values, outputs), from the library itself."""
    changed = pd.concat([X] * len(values), ignore_index=True)
    changed[name] = pd.Series(np.repeat(values, len(X)), dtype=X[name].dtype)
    predicted = getattr(fitted, "predict_proba", fitted.predict)(changed)
    return predicted.reshape(len(values), len(X), -1).transpose(1, 0, 2)


@pytest.mark.parametrize("kind", MODELS)
@settings(max_examples=3, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000), points=st.sampled_from([130, 2, 7, 62, 63]))
def test_dependence_equals_brute_force(kind, seed, points):
    X, y = table(seed)
    fitted, X = MODELS[kind](X, y), X[:150]
    found = sapwood.load(fitted).dependence(X, points=points)
    assert found.names == tuple(X)
    for name in X:
        assert len(found.grid[name]) == min(points, X[name].nunique())
        expected = at_each(fitted, X, name, found.grid[name])
        assert found.values[name] == pytest.approx(expected.mean(axis=0), abs=1e-6)
        assert np.allclose(found.curves[name], expected[found.curve_rows], atol=1e-6)
    assert found.effects["spend"].missing == pytest.approx(
        at_each(fitted, X, "spend", [np.nan]).mean(axis=0)[0]
    )
    assert found.effects["age"].missing is None


def test_one_column_alone_gets_the_same_curve():
    X, y = table()
    model = sapwood.load(MODELS["forest"](X, y))
    alone = model.dependence(X, "Plan")
    assert alone.grid["plan"].tolist() == list("abcde")
    assert alone.values["plan"] == pytest.approx(model.dependence(X).values["plan"])
    assert alone.to_frame().columns == ["feature", "value", "number", *(f"probability_{k}" for k in range(3))]


def test_a_result_can_speak_of_one_class():
    X, y = table()
    fitted = MODELS["softmax"](X, y)
    model = sapwood.load(fitted)
    found = model.dependence(X)
    expected = at_each(fitted, X, "age", found.grid["age"]).mean(axis=0)
    for output in ("0", 2):
        assert found.focused("age", output).ranked[0].curve == pytest.approx(expected[:, int(output)])
    assert "class 2" in found.focused("age", 2).sentences["age"]
    pairs = model.interactions(X)
    assert pairs.focused("age", 2).of("age")["visits"] == pytest.approx(
        np.abs(pairs.values[:, 0, 2, 2]).mean()
    )


def test_dates_and_a_table_of_ones_own():
    days = pd.date_range("2024-01-01", periods=10).repeat(20)
    rows = pd.DataFrame({"joined": days, "Churn": np.where(days >= "2024-01-05", "Yes", "No")})
    found = sapwood.fit(rows, "Churn").dependence(rows)
    assert found.sentences["joined"] == (
        "The probability of Churn rises as joined gets later, from 0% at 2024-01-01 to 100% at 2024-01-10."
    )


def test_a_split_with_many_branches():
    rows = pd.DataFrame({"plan": list("abc") * 40, "cost": [1.5, 5.5, 3.5] * 40})
    found = sapwood.fit(rows, "cost", branches="many").dependence(rows)
    assert found.values["plan"][:, 0] == pytest.approx([1.5, 5.5, 3.5])


def test_a_column_that_is_nearly_all_zero_keeps_its_points():
    x = np.r_[np.zeros(2000), np.arange(1.0, 21)][:, None]
    grid = sapwood.load(DecisionTreeRegressor().fit(x, x[:, 0])).dependence(x, points=10).grid["x0"]
    assert len(set(grid)) == 10 and grid[0] == 0 and grid[-1] > 15


def test_a_marker_for_missing_values_is_no_point_on_the_curve():
    x = np.tile([-999.0, 1, 2, 3], 20)[:, None]
    fitted = xgboost.XGBRegressor(missing=-999, **BOOSTER).fit(x, np.abs(x[:, 0]))
    found = sapwood.load(fitted).dependence(x).ranked[0]
    assert found.grid.tolist() == [1, 2, 3]
    assert found.missing == pytest.approx(fitted.predict(x[:1]))


def effect(values, grid=None, missing=None, probability=True):
    values = np.array(values, float)[:, None]
    grid = np.arange(1.0, len(values) + 1) if grid is None else np.array(grid, object)
    missing = None if missing is None else np.array([missing])
    return Effect(
        "x", grid, values, values[None], missing, "number", 0, ["churn"], probability, np.array([0.3])
    )


JAGGED = [0.1, 0.2, 0.15, 0.45, 0.25, 0.4, 0.35, 0.5]  # correlation with position: 2.05 / √(42 · 0.15) = 0.82


@pytest.mark.parametrize(
    ("found", "sentence"),
    [
        (effect([0.46, 0.2, 0.12]), "Churn falls as x grows, from 46% at 1 to 12% at 3."),
        (effect([0.1, 0.3, 0.25, 0.5]), "Churn mostly rises as x grows, from 10% at 1 to 50% at 4."),
        (effect([0.1, 0.5, 0.2]), "Churn is highest where x is 2 (50%), against 10% at 1 and 20% at 3."),
        (effect([0.5, 0.1, 0.4]), "Churn is lowest where x is 2 (10%), against 50% at 1 and 40% at 3."),
        (effect([0.1, 0.5, 0.1, 0.4]), "Churn goes up and down with x, between 10% at 1 and 50% at 2."),
        (effect(JAGGED), "Churn mostly rises as x grows, from 10% at 1 to 50% at 8."),
        (effect(JAGGED[::-1]), "Churn mostly falls as x grows, from 50% at 1 to 10% at 8."),
        (effect([0.3, 0.3]), "Churn stays at 30% on average, whatever x is."),
        (effect([0.3, 0.302]), "Churn hardly changes with x on average: it stays between 30% and 30.2%."),
        (
            effect([0.4, 0.1, 0.4, 0.1, 0.1], list("abcde")),
            "Churn is highest where x is “a” or “c” (40%), "
            "and lowest where it is “b” or one of 2 others (10%).",
        ),
        (effect([0.3]), "These rows have only one value of x, so they show no direction."),
        (
            effect([0.1, 0.4], ["a", "b"]),
            "Churn is highest where x is “b” (40%), and lowest where it is “a” (10%).",
        ),
        (
            effect([0.1, 0.4], missing=0.9),
            "Churn rises as x grows, from 10% at 1 to 40% at 2; where it is missing, 90%.",
        ),
        (
            effect([1000.2, 1000.9], probability=False),
            "Churn rises as x grows, from 1,000.20 at 1 to 1,000.90 at 2.",
        ),
    ],
)
def test_direction_in_words(found, sentence):
    assert found.sentence == sentence


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"points": 1}, "points"),
        ({"points": 2.5}, "points"),
        ({"features": ["nope"]}, "nope"),
        ({"features": []}, "one"),
    ],
)
def test_bad_options_are_refused(options, words):
    X, y = table()
    with pytest.raises(sapwood.SapwoodError, match=words):
        sapwood.load(MODELS["logistic"](X, y)).dependence(X, **options)


@pytest.mark.parametrize("method", ["dependence", "interactions", "partners"])
def test_sampling_progress_and_cancelling(method):
    X, y = table(count=2500)
    run, seen = getattr(sapwood.load(MODELS["logistic"](X, y)), method), []
    assert any(isinstance(note, Sampled) for note in run(X, quick=True, progress=seen.append).notes)
    assert np.diff(seen).min() > -1e-9 and seen[-1] > 0.9

    def cancel(done):
        if done > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        run(X, progress=cancel)


@pytest.mark.parametrize("classes", [2, 3])
def test_interactions_equal_xgboosts(classes):
    X, y = table()
    fitted = xgboost.XGBClassifier(enable_categorical=True, **BOOSTER).fit(X, thirds(y) % classes)
    expected = fitted.get_booster().predict(
        xgboost.DMatrix(X, enable_categorical=True), pred_interactions=True
    )
    expected = np.moveaxis(expected.reshape(len(X), -1, 5, 5), 1, -1)[:, :-1, :-1]
    model = sapwood.load(fitted)
    assert np.allclose(model.interactions(X).values, expected, atol=1e-5)
    means = dict(zip(X, np.abs(expected[:, 0]).mean(axis=(0, 2)), strict=True))
    del means["age"]
    for found in (model.partners(X), model.partners(X, "age"), model.interactions(X).partners):
        assert found.of("age") == pytest.approx(means, abs=1e-5)
        assert list(found.of("age")) == sorted(means, key=means.get, reverse=True)


def expectation(tree, row, known, node=0):
    left, right = tree.children_left[node], tree.children_right[node]
    if left < 0:
        return tree.value[node, 0, 0]
    if tree.feature[node] in known:
        return expectation(
            tree, row, known, left if row[tree.feature[node]] <= tree.threshold[node] else right
        )
    parts = [tree.n_node_samples[child] * expectation(tree, row, known, child) for child in (left, right)]
    return sum(parts) / tree.n_node_samples[node]


def test_a_deep_trees_interaction_equals_the_definition():
    random, width = np.random.default_rng(0), 11
    X = random.normal(size=(60, width)).astype(np.float32)
    fitted = DecisionTreeRegressor(max_features=1, random_state=0).fit(X, 2.0 ** random.uniform(0, 8, 60))
    found = sapwood.load(fitted).interactions(X[:1]).values[0, :, :, 0]
    i, j = np.unravel_index(np.abs(np.triu(found, 1)).argmax(), found.shape)
    expected = 0
    for size in range(width - 1):
        weight = factorial(size) * factorial(width - size - 2) / (2 * factorial(width - 1))
        for known in map(set, combinations(set(range(width)) - {i, j}, size)):
            both, first, second, neither = (
                expectation(fitted.tree_, X[0], known | more) for more in ({i, j}, {i}, {j}, set())
            )
            expected += weight * (both - first - second + neither)
    assert found[i, j] == pytest.approx(expected)


def test_a_pipelines_interactions_are_summed_by_column():
    X, y = table()
    fitted = MODELS["forest"](X, y)
    model = sapwood.load(fitted)
    found = model.interactions(X)
    members = np.array([[name in feature for feature in model.feature_names] for name in X], float)
    inner = sapwood.load(fitted[-1]).interactions(fitted[0].transform(X)).values
    assert found.names == tuple(X)
    assert np.allclose(found.values, np.einsum("af,bg,rfgo->rabo", members, members, inner))
    assert np.allclose(found.base + found.values.sum(axis=(1, 2)), fitted.predict_proba(X))


def test_too_many_interactions_are_refused_but_their_means_are_not(monkeypatch):
    X, y = table()
    monkeypatch.setattr(limits, "INTERACTION_FIGURES", 1000)
    model = sapwood.load(MODELS["logistic"](X, y))
    with pytest.raises(sapwood.SapwoodError, match="3,200 interactions"):
        model.interactions(X)
    assert next(iter(model.partners(X).of("age"))) == "visits"


def test_stumps_and_bare_leaves_have_no_partners():
    X = np.random.default_rng(0).normal(size=(30, 3))
    for y in (X[:, 0], np.ones(30)):
        model = sapwood.load(DecisionTreeRegressor(max_depth=1).fit(X, y))
        assert model.partners(X).of("x0") == model.partners(X, "x1").of("x1") == {}
        assert model.interactions(X).to_frame().height == 0
        assert model.dependence(X).effects["x1"].shape == "flat"


def test_a_missing_value_is_named_where_it_is_far_from_the_usual():
    X = pd.DataFrame({"debt": [*range(10), np.nan] * 4})
    y = [*[0] * 9, 100, 70] * 4
    sentence = sapwood.load(DecisionTreeRegressor().fit(X, y)).dependence(X).sentences["debt"]
    assert sentence.endswith("where it is missing, 70.")
