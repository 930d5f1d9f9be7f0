from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

import sapwood
from sapwood.model.analyses.cross_validation import folds_of
from sapwood.model.analyses.ranking import Ranking


def sample(seed, classes=2, count=600):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(count, 3)).round(5), columns=["a", "b", "c"])
    y = X.a + X.b**2 / 2 + rng.normal(size=count) * 0.7
    return X, (np.digitize(y, [2, 0.5][: classes - 1]) if classes else y), rng.uniform(0.2, 3, count)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(1, 9)), max_size=30))
def test_a_ranking_with_ties_and_weights_equals_scikit_learns(rows):
    chance, y, weight = np.array([*rows, (2, True, 1), (3, False, 1)], float).T
    ranking = Ranking.of(chance / 5, y * weight, (1 - y) * weight)
    false, true, _ = metrics.roc_curve(y, chance, sample_weight=weight, drop_intermediate=False)
    np.testing.assert_allclose([ranking.false_rate, ranking.true_rate], [false, true])
    assert ranking.auc == pytest.approx(metrics.roc_auc_score(y, chance, sample_weight=weight))
    expected = metrics.confusion_matrix(y, chance > 2, sample_weight=weight)
    np.testing.assert_allclose(ranking.confusion(2 / 5), expected)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeClassifier(max_depth=5, random_state=0),
        RandomForestClassifier(7, random_state=0),
        HistGradientBoostingClassifier(max_iter=8),
    ],
)
def test_class_metrics_equal_scikit_learns(estimator, classes):
    fitted = estimator.fit(*sample(0, classes)[:2])
    X, y, w = sample(1, classes)
    shares = fitted.predict_proba(X)
    chances = shares[:, 1] if classes == 2 else shares
    score = sapwood.load(fitted).score(X, y, weight=w)
    expected = {
        "auc": metrics.roc_auc_score(y, chances, sample_weight=w, multi_class="ovr"),
        "accuracy": metrics.accuracy_score(y, fitted.predict(X), sample_weight=w),
        "brier": metrics.brier_score_loss(y, chances, sample_weight=w),
        "log_loss": metrics.log_loss(y, shares, sample_weight=w),
    }
    assert {key: score.metrics[key] for key in expected} == pytest.approx(expected)
    np.testing.assert_allclose(
        score.confusion(), metrics.confusion_matrix(y, fitted.predict(X), sample_weight=w)
    )


def test_the_cut_off_follows_the_event_class():
    fitted = HistGradientBoostingClassifier(max_iter=8).fit(*sample(0)[:2])
    X, y, _ = sample(1)
    predicted = np.where(fitted.predict_proba(X)[:, 0] > 0.2, 0, 1)
    score = sapwood.load(fitted).with_class_name(0, "high").with_event("high").score(X, y)
    np.testing.assert_array_equal(score.confusion(0.2), metrics.confusion_matrix(y, predicted))


def test_number_metrics_equal_scikit_learns():
    fitted = RandomForestRegressor(5, random_state=0).fit(*sample(0, 0)[:2])
    X, y, w = sample(1, 0)
    scorers = (metrics.r2_score, metrics.mean_absolute_error, metrics.root_mean_squared_error)
    expected = [each(y, fitted.predict(X), sample_weight=w) for each in scorers]
    assert list(sapwood.load(fitted).score(X, y, weight=w).metrics.values()) == pytest.approx(expected)


def test_segments_gains_and_psi_by_hand():
    table = pd.DataFrame({"x": [0] * 80 + [1] * 20, "y": [1] * 4 + [0] * 76 + [1] * 12 + [0] * 8})
    model = sapwood.fit(table, "y", heldout=0).with_leaf_name(2, "risky")
    segments = model.attach(pd.DataFrame({"x": [0] * 30 + [1] * 30}), name="june").segments()
    assert segments.to_frame().drop("rule").row(1) == pytest.approx(
        (2, "risky", 20, 0.2, 12, 0.6, 3.75, 30, 0.5)
    )
    assert segments.psi == pytest.approx({"june": 0.3 * np.log(0.8 / 0.5) + 0.3 * np.log(0.5 / 0.2)})
    ranking = model.scores()["training"].rankings["1"]
    assert ranking.gains_at(np.array([0.1, 0.2, 0.6])) == pytest.approx([6 / 16, 12 / 16, 14 / 16])
    assert np.array(ranking.calibration()) == pytest.approx(np.array([[0.05, 0.6], [0.05, 0.6], [80, 20]]))


def rare(seed, count=3000):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((count, 4)).round(5), columns=list("abcd"))
    return X.assign(y=(rng.random(count) < np.where(X.a > 0.8, 0.22, 0.02)).astype(int))


def test_best_keeps_the_split_of_a_rare_outcome_and_ignores_the_held_out_rows():
    model = sapwood.fit(rare(0), "y", heldout=rare(1), depth=6, leaf_rows=10)
    path = model.pruning_path(cross_validate=True)
    assert 2 <= path.leaves[path.best] <= path.leaves[-1] / 3
    held = rare(1)
    assert path.heldout[path.best] == pytest.approx(
        metrics.roc_auc_score(held.y, model.pruned().predict_raw(held)[:, 1])
    )
    other = replace(model, dataset=replace(model.dataset, heldout=None))
    np.testing.assert_array_equal(other.pruning_path(cross_validate=True).folds, path.folds)


def test_copies_share_a_fold_and_each_fold_has_its_events():
    rows = sapwood.fit(pd.concat([rare(0, 1000)] * 3), "y", heldout=0, depth=1).dataset.training
    folds = folds_of(rows, 5, 0)
    assert (folds.reshape(3, 1000) == folds[:1000]).all()
    assert np.ptp(np.bincount(folds, rows.classes)) <= 3


def test_a_path_with_many_branches_counts_their_leaves():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"p": rng.choice(list("wxyz"), 900), "q": rng.choice(list("klm"), 900)})
    table["y"] = rng.random(900) < table.p.map({"w": 0.1, "x": 0.4, "y": 0.6, "z": 0.9})
    model = sapwood.fit(table, "y", depth=2, branches="many")
    path = model.pruning_path(cross_validate=True)
    assert path.leaves.tolist() == [1, 4, 6, 8, 10, 12]
    assert [len(path.at(step).shape.leaves) for step in range(6)] == [1, 4, 6, 8, 10, 12]
    assert path.best == 1


@pytest.mark.parametrize("leaf_rows", [0, 15])
def test_the_folds_can_make_the_split_of_the_smallest_leaf(leaf_rows):
    table = pd.DataFrame({"x": [0] * 80 + [1] * 20, "y": [1] * 4 + [0] * 76 + [1] * 12 + [0] * 8})
    assert len(sapwood.fit(table, "y", heldout=0, leaf_rows=leaf_rows, prune=True).segments()) == 2


@pytest.mark.parametrize(("copies", "words"), [(1, "within chance"), (10, "some shift")])
def test_the_noise_of_a_small_table_is_no_shift(copies, words):
    # PSI = 0.2 ln(7/3) = 0.169. Chance gives 3.84 (1/n + 1/m): 0.384 for 20 rows each, and 0.038 for 200.
    def rows(low):
        x = ([0] * low + [1] * (20 - low)) * copies
        return {"x": x, "y": x}

    model = sapwood.fit(pd.DataFrame(rows(10)), "y", heldout=0)
    segments = model.attach(pd.DataFrame(rows(14))[["x"]], name="june").segments()
    assert segments.psi["june"] == pytest.approx(0.2 * np.log(7 / 3))
    assert segments.stability["june"] == words
