import itertools
import math
import re

import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sapwood
from helpers.simulation import draw
from helpers.tables import classes_of, mixed, numeric
from helpers.trees import model_of, node_lists
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.importance.permutation import shuffles
from sapwood.model.common.errors import NotHeldOut
from sapwood.model.tables import inputs
from sapwood.resources import example_path

positive_counts = (
    st.lists(st.integers(0, 9), min_size=3, max_size=3).filter(any).map(lambda each: {"counts": each})
)
cells = st.sampled_from([0.0, 1.0, 2.0, math.nan])


@given(node_lists(positive_counts, most_children=2), st.data())
def test_shap_equals_brute_force_shapley_values(nodes, data):
    for node in (node for node in nodes if "children" in node):
        by_category = {"categories": data.draw(st.lists(st.integers(0, 2), unique=True))}
        node.update(
            by_category if node["feature"] == "d" else {"threshold": data.draw(st.integers(0, 1))},
            missing=data.draw(st.sampled_from(["left", "right"])),
        )
    row = dict(zip("abcd", data.draw(st.tuples(cells, cells, cells, cells)), strict=True))

    def expected(node, known):
        """The weight below a node, and the mean prediction when only some features are known."""
        if "counts" in node:
            return sum(node["counts"]), np.array(node["counts"]) / sum(node["counts"])
        (left_weight, left), (right_weight, right) = (
            expected(nodes[child], known) for child in node["children"]
        )
        value, share = row[node["feature"]], left_weight / (left_weight + right_weight)
        if node["feature"] in known:
            share = (
                node["missing"] == "left"
                if math.isnan(value)
                else value in node["categories"]
                if "categories" in node
                else value <= node["threshold"]
            )
        return left_weight + right_weight, share * left + (1 - share) * right

    want = np.zeros((4, 3))
    for order in itertools.permutations("abcd"):
        for place, name in enumerate(order):
            want["abcd".index(name)] += (
                expected(nodes[0], order[: place + 1])[1] - expected(nodes[0], order[:place])[1]
            ) / 24
    got = model_of(nodes, features=list("abcd")).shap(np.array([list(row.values())]))
    np.testing.assert_allclose(got.values[0], want, atol=1e-12)
    np.testing.assert_allclose(got.base, expected(nodes[0], ())[1], atol=1e-12)


def test_shap_of_a_deep_booster_equals_xgboosts_over_many_blocks():
    X, y = numeric(rows=700, columns=12)
    booster = xgboost.train({"max_depth": 12}, xgboost.DMatrix(X, y), 10)
    want = booster.predict(xgboost.DMatrix(X), pred_contribs=True)[:, :-1]
    np.testing.assert_allclose(sapwood.load(booster).shap(X).values[:, :, 0], want, atol=1e-5)
    np.testing.assert_allclose(
        sapwood.load(booster).importance("shap", X).values, np.abs(want).mean(axis=0), atol=1e-5
    )


LOSSES = {
    "accuracy": lambda model, X, y, w: -metrics.accuracy_score(y, model.predict(X), sample_weight=w),
    "log_loss": lambda model, X, y, w: metrics.log_loss(y, model.predict_proba(X), sample_weight=w),
    "brier": lambda model, X, y, w: metrics.brier_score_loss(
        y, model.predict_proba(X)[:, 1], sample_weight=w
    ),
    "r2": lambda model, X, y, w: -metrics.r2_score(y, model.predict(X), sample_weight=w),
    "absolute_error": lambda model, X, y, w: metrics.mean_absolute_error(
        y, model.predict(X), sample_weight=w
    ),
}


@pytest.mark.parametrize("groups", [None, {"who": ["age", "plan"], "where": ["city"]}])
@pytest.mark.parametrize(
    ("estimator", "classes", "metric"),
    [
        (RandomForestClassifier(7, random_state=0), 3, "accuracy"),
        (RandomForestClassifier(7, random_state=0), 2, "brier"),
        (GradientBoostingClassifier(n_estimators=8), 3, "log_loss"),
        (RandomForestRegressor(5, random_state=0), 0, "r2"),
        (AdaBoostRegressor(n_estimators=5, random_state=0), 0, "absolute_error"),
    ],
)
def test_permutation_equals_predicting_afresh_with_the_same_shuffles(estimator, classes, metric, groups):
    (X, y), (fresh, truth) = mixed(missing=False), mixed(150, seed=1, missing=False)
    y, truth = (classes_of(y, classes), classes_of(truth, classes)) if classes else (y, truth)
    encode = make_column_transformer((OneHotEncoder(), ["plan", "city"]), remainder="passthrough")
    fitted, weight, loss = make_pipeline(encode, estimator).fit(X, y), np.linspace(1, 2, 150), LOSSES[metric]
    repeats = 12 if metric == "r2" else 2
    want = {}
    for name, members in (groups or {name: [name] for name in X}).items():
        shuffled = (
            fresh.assign(**{m: fresh[m].to_numpy()[donors] for m in members})
            for donors in shuffles(150, repeats, 7)
        )
        want[name] = np.mean([loss(fitted, rows, truth, weight) for rows in shuffled]) - loss(
            fitted, fresh, truth, weight
        )
    got = sapwood.load(fitted).importance(
        "permutation", fresh, truth, repeats=repeats, seed=7, metric=metric, groups=groups, weight=weight
    )
    assert got.raw == pytest.approx(want, abs=1e-9)
    assert got.shares is None


def test_permutation_intervals_cover_the_true_value_even_for_a_sorted_table_in_chunks(monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK_CELLS", 1)
    model, covered = sapwood.load(DecisionTreeRegressor().fit([[0], [1]], [0, 1])), 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x = np.sort(rng.random(3000) < 0.2).astype(float)
        result = model.importance("permutation", x[:, None], x + rng.normal(0, 0.5, 3000), seed=seed)
        covered += result.low[0] <= 2 * 0.2 * 0.8 <= result.high[0]
    assert 90 <= covered < 100


@pytest.mark.parametrize("classes", [0, 3])
def test_heldout_mdi_on_a_trees_own_weighted_rows_is_its_mdi(classes):
    (X, y), weight = numeric(), np.random.default_rng(0).poisson(1, 300)
    y = classes_of(y, classes) if classes else y
    fitted = (
        DecisionTreeClassifier(class_weight={0: 3, 1: 1, 2: 0.5}) if classes else DecisionTreeRegressor()
    ).fit(X, y, weight)
    got = sapwood.load(fitted).importance("heldout_mdi", X, y, weight=weight)
    np.testing.assert_allclose(
        got.values, fitted.tree_.compute_feature_importances(normalize=False), atol=1e-12
    )


def test_heldout_mdi_passes_the_published_test():
    ranks = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.integers(0, j + 1, 2000) for j in range(1, 11)])
        y = rng.random(2000) < 0.45 + 0.1 * X[:, 0]
        model = sapwood.load(
            RandomForestClassifier(100, max_depth=10, random_state=seed).fit(X[:1000], y[:1000])
        )
        assert model.importance("mdi").ranking[-1] == 0
        ranks.append(model.importance("heldout_mdi", X[1000:], y[1000:]).ranking.tolist().index(0) + 1)
    assert np.mean(ranks) <= 2


def test_the_guided_examples_show_what_they_claim():
    identifier, twin = (sapwood.load(example_path(name)).audit() for name in ("identifier", "twin"))
    assert (identifier.features[0].name, identifier.features[0].verdict) == ("customer_id", "inflated")
    assert "4,000 distinct values" in identifier.features[0].reason
    assert [(f.verdict, f.training_share) for f in twin.features if f.name == "area_sqft"] == [("masked", 0)]
    refit = sapwood.load(example_path("twin")).refit_without("area_m2")
    assert refit.after.raw["area_sqft"] == pytest.approx(refit.before.raw["area_m2"])


@pytest.mark.parametrize(
    "estimator",
    [DecisionTreeRegressor(max_depth=2), RandomForestRegressor(5), xgboost.XGBRegressor(n_estimators=5)],
)
def test_training_rows_passed_off_as_held_out_are_noticed(estimator):
    X, y = numeric(rows=2400)
    model = sapwood.load(estimator.fit(X[:300], y[:300]))
    for count in (300, 300 if isinstance(estimator, DecisionTreeRegressor) else 400):
        with pytest.raises(sapwood.SapwoodError, match="was trained on"):
            model.audit(X[:count], y[:count])
    assert model.audit(X[300:], y[300:]).features[0].verdict == "matters"


def test_too_few_rows_give_no_verdict():
    X, y = numeric()
    audit = sapwood.load(DecisionTreeRegressor().fit(X[20:], y[20:])).audit(X[:20], y[:20])
    assert {(finding.verdict, "too few" in finding.reason) for finding in audit.features} == {
        ("no_evidence", True)
    }


def test_correlated_categorical_and_one_hot_columns_are_grouped_and_identifiers_are_not():
    X, y = mixed(1200, missing=False)
    X = X.assign(born=2024 - X.age, land=X.city.str[0], name=[f"n{k}" for k in range(1200)], y=y)
    model = sapwood.fit(X[:600], "y", heldout=0, reading=sapwood.Reading(kinds={"name": "category"}))
    assert set(model.audit(X[600:]).groups) == {("age", "born"), ("city", "land")}
    dummies = pd.get_dummies(X[["plan", "age"]])
    model = sapwood.load(DecisionTreeRegressor(max_depth=4).fit(dummies[:600], y[:600]))
    assert model.audit(dummies[600:], y[600:]).groups == (
        ("plan_free", "plan_pro", "plan_rare", "plan_team"),
    )
    merged = model.importance(merge_one_hot=True).raw
    assert merged["plan"] == pytest.approx(
        sum(value for name, value in model.importance().raw.items() if name != "age")
    )


LEAKY = {
    "forest": lambda: RandomForestClassifier(20, random_state=0),
    "XGBoost": lambda: xgboost.XGBClassifier(n_estimators=3),
}


@pytest.mark.parametrize("kind", LEAKY)
def test_the_whole_table_is_refused_and_a_part_of_the_training_rows_is_suspected(kind):
    X, signal = numeric(rows=1500)
    model = sapwood.load(LEAKY[kind]().fit(X[:1100], signal[:1100] > 0))
    for count in (1100, 1300):
        with pytest.raises(sapwood.SapwoodError, match="was trained on"):
            model.audit(X[:count], signal[:count] > 0)
    with pytest.raises(NotHeldOut, match="than chance allows"):
        model.audit(X[:700], signal[:700] > 0)
    assert leakage.SUSPECTED in model.audit(X[:700], signal[:700] > 0, surely_held_out=True).notes
    assert leakage.SUSPECTED not in model.audit(X[1100:], signal[1100:] > 0).notes


@pytest.mark.parametrize(
    "estimator", [AdaBoostClassifier(), GradientBoostingClassifier(subsample=0.6, random_state=0)]
)
def test_stumps_and_subsampled_trees_know_their_training_rows(estimator):
    X, signal = numeric(rows=1000)
    with pytest.raises(sapwood.SapwoodError, match="was trained on"):
        sapwood.load(estimator.fit(X, signal > 0)).audit(X, signal > 0)


def test_a_real_driver_is_not_called_inflated_for_want_of_rows():
    rng = np.random.default_rng(0)
    X, y = draw(rng, 600)
    model = sapwood.load(RandomForestClassifier(20, random_state=0).fit(X.assign(twin=0.0), y > 0))
    samples = [draw(rng, 30) for _ in range(20)]
    found = [f.verdict for X, y in samples for f in model.audit(X, y > 0).features if f.name == "driver"]
    assert set(found) == {"matters", "no_evidence"}


def test_a_column_that_is_constant_in_the_held_out_rows_is_not_judged():
    X, y = draw(np.random.default_rng(0), 900)
    model = sapwood.load(DecisionTreeRegressor(max_depth=4).fit(X[:600], y[:600]))
    top = model.audit(X[600:].assign(driver=0.0), y[600:]).features[0]
    assert (top.name, top.verdict, "only one value" in top.reason) == ("driver", "untested", True)


def test_a_model_fitted_on_a_frame_tells_that_frame_from_others():
    X, y = draw(np.random.default_rng(0), 1000)
    training, fresh = X[:600].assign(y=y[:600]), X[600:].assign(y=y[600:])
    model = sapwood.fit(training, "y", seed=np.int64(1), leave_out="coin")
    assert (model.audit(training.copy(), "y").rows, model.audit(X[600:], y[600:]).rows) == (150, 400)
    with pytest.raises(sapwood.SapwoodError, match="has the target “y”"):
        model.audit(training, "noise")
    notes = []
    sapwood.fit(training, "y", heldout=fresh, report=notes.append)
    assert re.search(r"Held-out .*400 rows.*Training .*600 rows", notes[-1])
    with pytest.raises(sapwood.SapwoodError, match="held-out table is the training table"):
        sapwood.fit(training, "y", heldout=training)


def test_among_hundreds_of_noise_columns_hardly_any_matters():
    X = np.random.default_rng(0).normal(size=(1600, 300))
    y = X[:, 0] + X[:, 1] + np.random.default_rng(1).normal(size=1600)
    model = sapwood.load(RandomForestRegressor(20, max_features=0.1, random_state=0).fit(X[:800], y[:800]))
    found = {f.name for f in model.audit(X[800:], y[800:]).features if f.verdict == "matters"}
    assert {"x0", "x1"} <= found
    assert len(found) <= 3  # each column on its own would let about 7 through
