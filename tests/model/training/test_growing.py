import itertools
import sqlite3

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sapwood
from helpers.tables import classes_of, mixed, numeric
from helpers.trees import CORPUS
from sapwood.model.analyses.pruning import pruning_path
from sapwood.model.analyses.rules.sql import rules_sql
from sapwood.model.analyses.rules.words import rule_text
from sapwood.model.compute.criteria import set_criterion
from sapwood.model.compute.impurity import decreases
from sapwood.model.compute.prediction import find_leaves
from sapwood.model.tables.attaching import attached
from sapwood.model.tables.dataset import TableLost, attached_dataset
from sapwood.model.tables.files import read_table
from sapwood.model.tables.inputs import match_inputs
from sapwood.model.tables.rows import rows_from
from sapwood.model.training.growing import apply_split, grow
from sapwood.model.training.search import Search
from sapwood.model.tree.conditions import Threshold
from sapwood.model.tree.edits.core import Place


def frame_of(X, y, **more):
    return pd.DataFrame(X).add_prefix("x").assign(y=y, **more)


def root_decrease(estimator):
    tree = estimator.tree_
    if tree.node_count == 1:
        return 0
    return (
        tree.impurity[0]
        - tree.weighted_n_node_samples[1:] @ tree.impurity[1:] / tree.weighted_n_node_samples[0]
    )


@pytest.mark.parametrize("criterion", ["gini", "entropy", "variance"])
@pytest.mark.parametrize("gaps", [0, 0.15])
def test_every_automatic_split_is_as_good_as_scikit_learns(criterion, gaps):
    (X, signal), rng = numeric(), np.random.default_rng(1)
    X[:, 3] = X[:, 3].round()
    X[rng.random(X.shape) < gaps] = np.nan
    y, weight = signal if criterion == "variance" else classes_of(signal, 3), rng.uniform(0.5, 2, len(X))
    table = frame_of(X, y, w=weight)
    ensemble = set_criterion(sapwood.fit(table, "y", heldout=0, weight="w", depth=1).ensemble, criterion)
    rows = rows_from(ensemble, table, "y", "w")
    (tree,) = grow(ensemble, Place(0, 0), rows, 5, least_rows=3).trees
    reference = (
        DecisionTreeRegressor() if criterion == "variance" else DecisionTreeClassifier(criterion=criterion)
    )
    reference.set_params(max_depth=1, min_samples_leaf=3)
    assert len(tree.shape.splits) > 15
    for node in tree.shape.splits:
        here = rows.at(tree, node)
        assert decreases(tree, criterion)[node] == pytest.approx(
            root_decrease(reference.fit(X[here], y[here], weight[here])), rel=1e-9
        )


@given(
    st.lists(st.tuples(st.sampled_from([*"abcde", None]), st.integers(0, 2)), min_size=8, max_size=40),
    st.sampled_from([2, 3]),
)
def test_the_best_set_of_categories_is_the_best_of_all_sets(cells, classes):
    table = pd.DataFrame([*cells, *[("a", 0)] * 9, *[("z", 1)] * 9], columns=["x", "y"]).assign(
        y=lambda t: (t.y % classes).astype(str) + "c"
    )
    ensemble = sapwood.fit(table, "y", heldout=0, depth=1).ensemble
    x = table.x.fillna("missing")

    def mixedness(part):
        return len(part) * (1 - (part.value_counts(normalize=True) ** 2).sum())

    sets = (
        x.isin(chosen)
        for size in range(1, x.nunique())
        for chosen in itertools.combinations(x.unique(), size)
    )
    best = max(
        mixedness(table.y) - mixedness(table.y[left]) - mixedness(table.y[~left]) for left in sets
    ) / len(table)
    search = Search(ensemble, rows_from(ensemble, table, "y"))
    assert search.candidates(search.root)[0].decrease == pytest.approx(best)
    assert decreases(ensemble.trees[0], "gini")[0] == pytest.approx(best)


def test_the_pruning_path_equals_scikit_learns():
    X, y = numeric()
    fitted = DecisionTreeRegressor(max_depth=5, random_state=0).fit(X, y)
    ensemble = sapwood.load(fitted).ensemble
    path = pruning_path(
        ensemble, ensemble.trees[0], rows_from(ensemble, X, y), rows_from(ensemble, *numeric(seed=1))
    )
    np.testing.assert_allclose(
        path.costs[::-1], fitted.cost_complexity_pruning_path(X, y).ccp_alphas, atol=1e-12
    )
    fitted.set_params(ccp_alpha=path.costs[6] * 1.0001).fit(X, y)
    assert len(path.at(6).shape.leaves) == path.leaves[6] == fitted.get_n_leaves()
    assert (path.training[6], path.heldout[6]) == pytest.approx(
        (fitted.score(X, y), fitted.score(*numeric(seed=1)))
    )


@pytest.fixture
def table(tmp_path):
    X, signal = mixed()
    X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta((signal * 9).round(), "D")
    X.assign(y=np.array(["no", "yes"])[classes_of(signal + np.sin(np.arange(400)))]).to_csv(
        tmp_path / "t.csv", index=False
    )
    return tmp_path / "t.csv"


def check_sql(ensemble, path):
    tree = ensemble.trees[0]
    with sqlite3.connect(":memory:") as database:
        pd.DataFrame(pl.read_csv(path, infer_schema_length=None).to_dict(as_series=False)).to_sql(
            "data", database
        )
        routed = pd.read_sql(rules_sql(ensemble, tree), database)
    leaves = find_leaves(tree, match_inputs(ensemble, path).encode(slice(None)))
    np.testing.assert_array_equal(routed.sapwood_leaf, np.searchsorted(tree.shape.leaves, leaves) + 1)


def test_sql_routes_rows_as_the_tree_does(table):
    ensemble = sapwood.fit(table, "y", depth=12).ensemble
    check_sql(ensemble, table)
    for name in ensemble.feature_names:
        others = set(ensemble.feature_names) - {name}
        check_sql(sapwood.fit(table, "y", leave_out=others, keep=[name]).ensemble, table)


@pytest.mark.parametrize(
    "name",
    [
        "sk_pipeline/model.joblib",
        "sk_tree_nan/model.joblib",
        "sk_tree_categorical/model.joblib",
        "xgb_categorical/model.json",
        "lgb_zero_as_missing/model.txt",
    ],
)
def test_sql_routes_an_imported_trees_rows_on_the_threshold_too(name):
    check_sql(sapwood.load(CORPUS / name).ensemble, (CORPUS / name).with_name("data.csv"))


def test_a_rule_keeps_only_its_tightest_bounds():
    ensemble = sapwood.fit(
        pd.DataFrame({"x": range(8), "y": [0, 0, 1, 1, 5, 5, 20.5, 20.5]}), "y", heldout=0
    ).ensemble
    tree = ensemble.trees[0]
    assert [rule_text(ensemble, tree, leaf) for leaf in tree.shape.leaves] == [
        "x ≤ 1",
        "x > 1 and ≤ 3",
        "x > 3 and ≤ 5",
        "x > 5",
    ]


def test_the_held_out_share_is_stratified_and_rows_without_a_target_are_reported(table):
    rows, notes = pd.read_csv(table), []
    rows.loc[:7, "y"] = None
    rows.to_csv(table, index=False)
    dataset = attached_dataset(sapwood.fit(table, "Y ", report=notes.append).ensemble)
    assert "Left out 8 rows with no target" in notes[0]
    assert np.abs(np.bincount(dataset.heldout.classes) - rows.y.value_counts().sort_index() / 4).max() <= 1
    assert not set(dataset.heldout.index) & set(dataset.training.index)


@pytest.mark.parametrize("kind", ["tree", "forest", "boosting"])
def test_training_is_reproducible_and_its_category_sets_hold_its_rows(table, kind, tmp_path):
    for name in ("a", "b"):
        sapwood.fit(table, "y", kind, trees=1 if kind == "tree" else 30, seed=3).save(
            tmp_path / f"{name}.sapwood"
        )
    assert (tmp_path / "a.sapwood").read_bytes() == (tmp_path / "b.sapwood").read_bytes()
    ensemble = sapwood.load(tmp_path / "a.sapwood").ensemble
    training = attached_dataset(ensemble).training
    for tree in ensemble.trees:
        surplus = training.counted(ensemble, tree).rows - tree.rows
        assert (surplus >= 0).all() if kind == "forest" else not surplus.any()


def test_a_forest_trained_in_batches_equals_one_call():
    X, y = numeric(rows=3000, columns=40)
    ours = sapwood.fit(frame_of(X, y), "y", "forest", heldout=0, trees=7, depth=4, seed=5)
    np.testing.assert_allclose(
        ours.predict_raw(X)[:, 0], RandomForestRegressor(7, max_depth=4, random_state=5).fit(X, y).predict(X)
    )


def test_a_document_follows_its_folder_and_notices_a_changed_or_moved_table(table, tmp_path):
    (tmp_path / "before").mkdir()
    model = sapwood.fit(table.rename(tmp_path / "before" / "t.csv"), "y")
    model.save(tmp_path / "before" / "m.sapwood")
    folder = (tmp_path / "before").rename(tmp_path / "after")
    reopened = sapwood.load(folder / "m.sapwood")
    assert len(attached_dataset(reopened.ensemble).heldout) == 100
    (folder / "t.csv").write_text((folder / "t.csv").read_text().replace("Oslo", "Bergen"))
    with pytest.raises(TableLost, match="has changed"):
        attached_dataset(reopened.ensemble)
    (folder / "t.csv").unlink()
    with pytest.raises(TableLost, match="no longer in"):
        attached_dataset(reopened.ensemble)
    assert sapwood.load(folder / "m.sapwood").importance().raw == model.importance().raw


def test_a_resplit_imported_tree_takes_its_counts_from_the_rows_and_says_so():
    folder = CORPUS / "sk_forest_bootstrap"
    rows = pd.read_csv(folder / "data.csv")
    ensemble, dataset = attached(
        sapwood.load(folder / "model.joblib").ensemble,
        None,
        read_table(folder / "data.csv"),
        ("target",),
        trains=True,
    )
    edited = apply_split(ensemble, Place(1, 0), Threshold(1, (30_000.0,)), dataset.training)
    assert edited.trees[1].counts[1].tolist() == np.bincount(rows.target[rows.income <= 30_000]).tolist()
    assert edited.trees[0] is ensemble.trees[0]
    assert "rows of data.csv" in sapwood.Model(edited).importance().notes[-1]
    with pytest.raises(sapwood.SapwoodError, match="to one side"):
        apply_split(ensemble, Place(1, 0), Threshold(1, (-5.0,)), dataset.training)


def test_sql_reads_booleans_and_padded_labels(tmp_path):
    rows = pd.DataFrame(
        {"flag": [True, False] * 6, "plan": [" pro", "Pro", "free"] * 4, "y": np.arange(12) % 6 * 1.5}
    )
    rows.to_csv(tmp_path / "t.csv", index=False)
    check_sql(sapwood.fit(tmp_path / "t.csv", "y", heldout=0).ensemble, tmp_path / "t.csv")


def test_a_packed_splits_list_only_labels_that_can_reach_them():
    towns = np.arange(400) % 100
    rows = pd.DataFrame({"town": [f"t{k}" for k in towns], "y": towns * 1.5})
    model = sapwood.fit(rows, "y", "forest", trees=3, heldout=0)
    # A balanced tree of 100 leaves lists half of the labels on each of about 7 levels.
    assert all(sum(map(len, filter(None, tree.categories))) < 500 for tree in model.ensemble.trees)
    np.testing.assert_allclose(model.predict_raw(rows)[:, 0], rows.y, atol=3)
