import contextlib
import datetime
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sapwood
from sapwood.model.tree.conditions import Categories, Threshold
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.names import name_leaf

pytestmark = pytest.mark.filterwarnings("ignore::sapwood.SapwoodWarning")

TYPES = {
    pl.String: "VARCHAR",
    pl.Boolean: "BOOLEAN",
    pl.Int64: "BIGINT",
    pl.Float64: "DOUBLE",
    pl.Date: "DATE",
    pl.Datetime: "TIMESTAMP",
    pl.Time: "TIME",
}
TOWNS = ["Łódź", "Zürich", "Москва", "Straße", "O'Hare", "New York", "東京", "ΟΔΟΣ", "7"]


def in_both_databases(query, rows):
    names = ", ".join('"{}" {}'.format(n.replace('"', '""'), TYPES[type(t)]) for n, t in rows.schema.items())
    cells = [
        [each.isoformat() if hasattr(each, "isoformat") else each for each in row] for row in rows.rows()
    ]
    marks = f"({', '.join('?' * rows.width)})"
    for connection in (sqlite3.connect(":memory:"), duckdb.connect()):
        with contextlib.closing(connection) as database:
            database.execute(f"CREATE TABLE data ({names})")
            flat = [each for row in cells for each in row]
            database.execute(f"INSERT INTO data VALUES {', '.join([marks] * len(rows))}", flat)
            found = database.execute(query)
            titles = [column[0] for column in found.description]
            yield dict(list(zip(titles, zip(*found.fetchall(), strict=True), strict=True))[rows.width :])


def check(model, rows):
    scored = model.predict(rows)
    for answer in in_both_databases(model.rules().sql(), rows):
        assert {name for name in scored.columns[rows.width :] if name != "sapwood_leaf_name"} <= answer.keys()
        for name, values in answer.items():
            assert list(values) == pytest.approx(scored[name].to_list()), name


def table(rng, count, spell=str):
    start = datetime.datetime(2024, 1, 1)
    spellings = spell if isinstance(spell, list) else [spell]
    columns = {
        'the "town"': [
            spellings[rng.integers(len(spellings))](TOWNS[k]) for k in rng.integers(9, size=count)
        ],
        "flag": (rng.random(count) < 0.5).tolist(),
        "whole": rng.integers(6, size=count).tolist(),
        "amount": rng.normal(size=count).round(2).tolist(),
        "day": [(start + datetime.timedelta(days=int(k))).date() for k in rng.integers(9, size=count)],
        "moment": [start + datetime.timedelta(hours=int(k)) for k in rng.integers(60, size=count)],
        "clock": [datetime.time(int(k) // 2, int(k) % 2 * 30) for k in rng.integers(48, size=count)],
    }
    return pl.DataFrame(
        {n: [None if rng.random() < 0.1 else v for v in cells] for n, cells in columns.items()}
    )


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([0, 2, 3]), st.sampled_from(["two", "many"]))
def test_sql_gives_what_predict_gives(seed, classes, branches):
    rng = np.random.default_rng(seed)
    y = (
        [["no", "yés", "it's"][k] for k in rng.integers(classes, size=150)]
        if classes
        else rng.normal(size=150)
    )
    training = table(rng, 150).with_columns(y=pl.Series(y))
    model = sapwood.fit(training, "y", heldout=0, depth=8, leaf_rows=2, branches=branches)
    assert model.ensemble.node_count > 9
    spellings = [str, str.upper, str.lower, str.swapcase, " {} ".format, "{}x".format, lambda town: " "]
    check(model, table(rng, 200, spellings))


def test_sql_follows_bands_groups_and_a_branch_for_missing_values():
    rng = np.random.default_rng(0)
    model = sapwood.fit(table(rng, 300).with_columns(y=rng.normal(size=300)), "y", heldout=0, depth=1)
    amount, town = map(model.feature_names.index, ("amount", 'the "town"'))
    model = model.split(Place(0, 0), Threshold(amount, (-0.5, 0.1), missing_branch=3))
    model = model.split(Place(0, 2), Categories(town, ((0, 3), (1,)), missing_branch=3))
    check(model, table(rng, 300, [str, str.upper, "{}x".format]))
    rules = [model.rules().rule(leaf) for leaf in (0, 4, 5, 6)]
    assert rules == [
        "amount ≤ −0.5",
        'amount > −0.5 and ≤ 0.1 and the "town" is missing',
        "amount > 0.1",
        "amount is missing",
    ]


@pytest.mark.parametrize("kind", ["tree", "one-hot", "booster"])
def test_sql_takes_boolean_columns_for_imported_models(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"flag": rng.random(200) < 0.5, "x": rng.normal(size=200).round(1)})
    encoder = make_column_transformer((OneHotEncoder(), ["flag"]), remainder="passthrough")
    fitted = {
        "tree": DecisionTreeClassifier(max_depth=4),
        "one-hot": make_pipeline(encoder, DecisionTreeClassifier(max_depth=4)),
        "booster": xgboost.XGBClassifier(n_estimators=1),
    }[kind].fit(X, X.flag ^ (X.x > 0.3))
    model, rows = sapwood.load(fitted), pl.DataFrame(X.to_dict("list"))
    for answer in in_both_databases(model.rules().sql(), rows):
        assert np.allclose(answer["sapwood_probability"], fitted.predict_proba(X)[:, 1], atol=1e-6)


@pytest.mark.parametrize("side", [1, -1])
def test_a_very_deep_tree_stays_within_the_databases_limits(side):
    x = side * np.arange(1200.0)
    fitted = DecisionTreeClassifier().fit(pd.DataFrame({"x": x}), np.arange(1200) % 2)
    assert fitted.get_depth() > 1000
    query = sapwood.load(fitted).rules().sql()
    assert len(query) < 200 * fitted.tree_.node_count
    for answer in in_both_databases(query, pl.DataFrame({"x": x})):
        assert answer["sapwood_prediction"] == (0, 1) * 600


def test_sql_works_for_a_lone_leaf_and_on_a_table_that_was_scored_before():
    X = pd.DataFrame({"x": [1.0, 2.0]})
    check(sapwood.load(DecisionTreeRegressor().fit(X, [3, 3])), pl.DataFrame({"x": [1.0]}))
    query = sapwood.load(DecisionTreeRegressor().fit(X, [3, 4])).rules().sql()
    for answer in in_both_databases(query, pl.DataFrame({"x": [2.0], "sapwood_leaf": [1]})):
        assert list(answer.values()) == [(4,), (2,)]


def test_a_rule_has_one_term_for_each_column():
    X = pd.DataFrame({"Peril": ["Fire", "Flood", "Hail", "Theft", "Wind", "Ice"] * 2})
    fitted = make_pipeline(OneHotEncoder(), DecisionTreeRegressor()).fit(X, [100, 10, 1, 0, 0, 0] * 2)
    assert sapwood.load(fitted).rules().to_frame()["rule"].to_list() == [
        "Peril is Ice, Theft, Wind",
        "Peril is Hail",
        "Peril is Flood",
        "Peril is Fire",
    ]


def test_missing_values_are_stated_only_where_they_can_arrive():
    rows = pl.DataFrame({"x": [1.5, 2.5, 3.5, None] * 3, "y": [0.5, 5, 100, 101] * 3})
    assert sapwood.fit(rows, "y", heldout=0, leaf_rows=1).rules().to_frame()["rule"].to_list() == [
        "x ≤ 2",
        "x > 2 and ≤ 3",
        "x > 3",
        "x is missing",
    ]


def test_rules_give_the_event_rate_and_the_name():
    rows = pl.DataFrame({"x": [0.5] * 4 + [1.5] * 2, "bad": ["no", "no", "no", "yes", "yes", "yes"]})
    model = sapwood.fit(rows, "bad", heldout=0, leaf_rows=1)
    model = model.with_ensemble(name_leaf(model.ensemble, Place(0, 2), "Risky's"))
    assert model.rules().text() == (
        "Leaf 1: if x ≤ 1 then no (25% yes, samples: 4)\n"
        "Leaf 2, Risky's: if x > 1 then yes (100% yes, samples: 2)\n"
    )
    assert model.rules().to_frame().select("rate", "name").rows() == [(0.25, "Leaf 1"), (1, "Risky's")]
    assert "sapwood_leaf_name" in model.rules().sql()
    check(model, rows.drop("bad"))
