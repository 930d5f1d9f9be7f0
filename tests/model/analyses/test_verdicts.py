"""Verdicts on data as it really comes."""

from collections import Counter

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit, softmax
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor

import sapwood
from helpers import simulation
from helpers.simulation import draw
from sapwood.model.analyses.audit.evidence import Estimate, chance_limits
from sapwood.model.analyses.calibration import probability_calibration


def findings(audit):
    return {finding.name: finding for finding in audit.features}


@pytest.mark.parametrize("scenario", simulation.SCENARIOS)
def test_error_rates_in_a_short_simulation(scenario):
    found = sum((simulation.verdicts(scenario, kind, 6) for kind in simulation.MODELS), start=Counter())
    assert sum(found[name, "matters"] for name in simulation.NOISE) <= 5  # of 54; 3 would be 5%
    assert found["driver", "inflated"] == 0
    assert found["leak", "suspect"] == (18 if scenario is simulation.leak else 0)
    if scenario is simulation.plain:
        assert (found["driver", "matters"], found["twin", "masked"]) == (18, 18)


@pytest.mark.parametrize("classes", [2, 3])
def test_calibration_undoes_any_shift_and_stretch_of_the_margin(classes):
    rng = np.random.default_rng(0)
    margin = rng.normal(size=(500, classes))
    truth = (margin + rng.gumbel(size=margin.shape)).argmax(axis=1)
    plain, shifted = softmax(margin, axis=1), softmax(2 * margin + 3 * np.arange(classes), axis=1)
    first, second = (probability_calibration(p, truth, np.ones(500), 1e-15)(p) for p in (plain, shifted))
    np.testing.assert_allclose(first, second, atol=1e-4)
    if classes == 2:
        odds = np.diff(margin, axis=1)
        want = LogisticRegression(C=1e9, tol=1e-9).fit(odds, truth).decision_function(odds)
        np.testing.assert_allclose(first[:, 1], expit(want), atol=1e-4)


@pytest.mark.parametrize("metric", [None, "brier", "accuracy", "log_loss"])
def test_class_weights_change_no_verdict_whichever_metric_is_shown(metric):
    X, y = draw(np.random.default_rng(0), 3000)
    X, y = X.drop(columns="twin"), y > 1.5
    fitted = xgboost.XGBClassifier(n_estimators=20, max_depth=2, scale_pos_weight=50).fit(X[:2000], y[:2000])
    model = sapwood.load(fitted).attach(X[2000:], y[2000:])
    audit = model.audit(metric=metric)
    assert {f.name for f in audit.features if f.verdict == "matters"} == {"driver", "second"}
    assert {f.name: f.permutation for f in audit.features} == model.importance(
        "permutation", metric=audit.metric
    ).raw


def test_later_rows_cannot_test_the_date_and_other_units_cannot_test_anything():
    X, y = draw(np.random.default_rng(0), 1000)
    X, y = X.assign(day=np.arange(1000)), y + np.arange(1000) / 150
    model = sapwood.load(RandomForestRegressor(10, random_state=0).fit(X[:700], y[:700]))
    later = findings(model.audit(X[700:], y[700:]))
    assert (later["day"].verdict, later["driver"].verdict) == ("untested", "matters")
    assert findings(model.audit(15 * X[700:] + 130, y[700:]))["driver"].verdict == "untested"


@pytest.mark.parametrize("rate", [0.5, 0.02])
@pytest.mark.parametrize("kind", ["number", "label"])
def test_a_column_filled_in_after_the_outcome_is_suspect(kind, rate):
    rng = np.random.default_rng(0)
    X, y = draw(rng, 3000)
    y = y > np.quantile(y, 1 - rate)
    filled = pd.Series(rng.integers(1, 9, 3000)).where(y)
    X["why"] = filled if kind == "number" else filled.map("reason {}".format).astype("category")
    order = np.append(np.arange(2000), 2000 + np.argsort(y[2000:]))  # sorting by the target proves nothing
    X, y = X.iloc[order], y[order]
    model = sapwood.load(lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(X[:2000], y[:2000]))
    assert [f.name for f in model.audit(X[2000:], y[2000:]).features if f.verdict == "suspect"] == ["why"]


def test_a_column_that_the_model_passed_over_reads_not_used():
    X, y = draw(np.random.default_rng(0), 1000)
    model = sapwood.load(DecisionTreeRegressor(max_depth=1).fit(X[:600], y[:600]))
    second = findings(model.audit(X[600:], y[600:]))["second"]
    assert (second.label, second.used, "says nothing" in second.reason) == ("not used", False, True)


def test_a_verdict_that_seeds_flip_says_so_and_a_clear_one_does_not():
    flipping, warned = 0, 0
    for data_seed in range(8):
        X, y = draw(np.random.default_rng(data_seed), 900)
        X, y = X.drop(columns="twin"), y + 0.25 * X.noise
        model = sapwood.load(RandomForestRegressor(10, random_state=0).fit(X[:600], y[:600]))
        runs = [findings(model.audit(X[600:], y[600:], seed=seed)) for seed in range(6)]
        assert not any(run["driver"].borderline for run in runs)
        if len({run["noise"].verdict for run in runs}) > 1:
            flipping += len(runs)
            warned += sum("borderline" in run["noise"].reason for run in runs)
    assert flipping > 0
    assert warned >= 0.9 * flipping


def test_the_limit_on_chance_tightens_with_the_number_of_columns():
    """z = 2 is p = 0.023. The smallest of five must be under 0.1 / 5, and the second under 0.2 / 5."""
    weak, strong, nothing = Estimate(2, 1.96, 0), Estimate(9, 1.96, 0), Estimate(0, 1.96, 0)
    assert chance_limits([weak, *[nothing] * 4])[0] == pytest.approx(0.02)
    assert chance_limits([weak, strong, *[nothing] * 3])[0] == pytest.approx(0.04)
