"""Two models on the same rows."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeRegressor

import sapwood


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(1200, 4)), columns=["age", "spend", "noise", "new"])
    rows["left"] = np.where(2 * rows.age + 3 * rows.new + random.normal(size=1200) > 0.5, "yes", "no")
    return rows


@pytest.fixture(scope="module")
def fitted(rows):
    old = RandomForestClassifier(10, min_samples_leaf=10, random_state=0)
    new = GradientBoostingClassifier(n_estimators=15, random_state=0)
    training = rows[:600]
    return (
        old.fit(training[["age", "spend", "noise"]], training.left),
        new.fit(training[["new", "spend", "age"]], training.left),
    )


def test_models_with_different_columns(rows, fitted):
    fresh = rows[600:]
    found = sapwood.compare(*fitted, fresh, "left", titles=["old", "new"])
    shares = [each.predict_proba(fresh[each.feature_names_in_])[:, 1] for each in fitted]
    assert [score.metrics["auc"] for score in found.scores] == pytest.approx(
        [roc_auc_score(fresh.left == "yes", each) for each in shares]
    )
    columns = {column.name: column for column in found.features}
    assert (columns["age"].ranks, columns["new"].ranks) == ((1, 2), (None, 1))
    assert columns["new"].verdicts == (None, "matters") and columns["noise"].verdicts[1] is None
    first, second = found.effects_of("age")
    assert first.shape == second.shape == "rises" and (first.grid == second.grid).all()
    assert found.effects_of("new")[0] is None
    furthest = np.argsort(-np.abs(shares[0] - shares[1]), kind="stable")[:100]
    apart = found.disagreements.to_pandas()
    assert apart.age.tolist() == fresh.age.iloc[furthest].tolist()
    assert apart.sapwood_other.to_numpy() == pytest.approx(shares[1][furthest])
    assert apart.sapwood_actual.tolist() == fresh.left.iloc[furthest].tolist()
    assert found.to_frame()["other_rank"].to_list()[:2] == [2, 1]


def test_rows_that_trained_either_model_are_left_out_for_both(rows):
    first, second = (sapwood.fit(rows, "left", depth=3, seed=seed) for seed in (0, 1))
    both = set(first.dataset.heldout.index) & set(second.dataset.heldout.index)
    for found in (sapwood.compare(first, second), sapwood.compare(first, second, rows)):
        assert [score.rows for score in found.scores] == [len(both)] * 2
        assert set(found.disagreements.positions) <= both


def test_a_model_gets_no_verdicts_on_its_own_training_rows(rows, fitted):
    found = sapwood.compare(*fitted, rows[:600], "left")
    assert {column.verdicts[0] for column in found.features} == {None}


def test_classes_are_matched_by_name_and_not_by_place(rows):
    X, fresh = rows[["age", "new"]][:600], rows[600:]
    spellings = ({"yes": "Yes", "no": "no"}, {"yes": "yes", "no": "no"})  # capitals sort first
    models = [
        RandomForestClassifier(3, min_samples_leaf=30, random_state=0).fit(X, rows.left[:600].map(each))
        for each in spellings
    ]
    found = sapwood.compare(*models, fresh, "left")
    assert found.disagreements.mean_gap < 0.02
    assert [effect.shape for effect in found.effects_of("new")] == ["rises", "rises"]


def test_models_of_different_targets_are_refused(rows, fitted):
    numbers = DecisionTreeRegressor(max_depth=2).fit(rows[["age"]], rows.spend)
    with pytest.raises(sapwood.SapwoodError, match="same thing"):
        sapwood.compare(fitted[0], numbers, rows, "left")
    others = RandomForestClassifier(2).fit(rows[["age"]], np.where(rows.age > 0, "up", "down"))
    with pytest.raises(sapwood.SapwoodError, match="“down”, “up”"):
        sapwood.compare(fitted[0], others, rows, "left")


def test_numbers_from_an_array():
    X = np.random.default_rng(0).normal(size=(400, 2))
    models = [DecisionTreeRegressor(max_depth=depth).fit(X[:200], X[:200, 0]) for depth in (1, 4)]
    apart = sapwood.compare(*models, X[200:], X[200:, 0]).disagreements
    gaps = np.abs(models[0].predict(X[200:]) - models[1].predict(X[200:]))
    assert apart.mean_gap == pytest.approx(gaps.mean())
    assert abs(apart.first[0] - apart.second[0]) == pytest.approx(gaps.max())


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, csr_matrix])
def test_rows_that_were_attached_as_values(container):
    random = np.random.default_rng(0)
    X, weight = random.normal(size=(400, 2)), random.integers(0, 3, 200)
    y = np.where(X[:, 0] + random.normal(size=400) > 0, "up", "down")
    first, second = (
        RandomForestClassifier(3, max_depth=depth, random_state=0).fit(X[:200], y[:200]) for depth in (1, 3)
    )
    found = sapwood.compare(sapwood.load(first).attach(container(X[200:]), y[200:], weight=weight), second)
    expected = roc_auc_score(y[200:] == "up", second.predict_proba(X[200:])[:, 1], sample_weight=weight)
    assert found.scores[1].metrics["auc"] == pytest.approx(expected)


def test_verdicts_are_worded_as_in_the_audit(rows):
    fresh, X = rows[600:], rows[["new", "noise"]][:600]
    stump = sapwood.load(GradientBoostingClassifier(n_estimators=2, max_depth=1).fit(X, rows.left[:600]))
    found = sapwood.compare(stump, sapwood.fit(rows[:600][["age", "left"]], "left"), fresh, "left")
    labels = {column.name: column.labels for column in found.features}
    assert labels["noise"] == ("not used", "not taken") and labels["new"][0] == "matters"
    assert found.disagreements.event == "left"


def test_like_models_are_told_apart_by_folder_or_size(rows, tmp_path):
    X, y = rows[["age"]][:600], rows.left[:600]
    models = [sapwood.load(RandomForestClassifier(trees, max_depth=2).fit(X, y)) for trees in (2, 3)]
    first, second = sapwood.compare(*models, rows[600:], "left").titles
    assert first.endswith("(2 trees)") and second.endswith("(3 trees)")
    paths = [tmp_path / month / "m.sapwood" for month in ("may", "june")]
    for model, path in zip(models, paths, strict=True):
        path.parent.mkdir()
        model.save(path)
    assert sapwood.compare(*paths, rows[600:], "left").titles == ("may/m.sapwood", "june/m.sapwood")
