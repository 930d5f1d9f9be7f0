"""What edges say, the event class, and the names of leaves."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

import sapwood
from sapwood.model.common.labels import short_names
from sapwood.model.common.numerals import brief
from sapwood.model.tree.edge_words import arrival, edge_labels
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.names import choose_event_class, name_leaf
from sapwood.model.tree.listing import with_needed_labels


def loans(last):
    return pl.DataFrame({"debt": [2.0] * 80 + [4.0] * 40 + [last] * 40, "bad": [0] * 80 + [1] * 80})


def reopened(ensemble, folder):
    sapwood.Model(ensemble).save(folder / "saved.sapwood")
    return sapwood.load(folder / "saved.sapwood").ensemble


@pytest.mark.parametrize(("last", "words"), [(None, "> 3, or missing"), (4.0, "> 3")])
def test_missing_values_are_mentioned_only_if_training_had_any(last, words, tmp_path):
    model = sapwood.fit(loans(last), "bad", depth=1)
    assert model.rules().rule(1) == f"debt {words}"
    for ensemble in (model.ensemble, reopened(model.ensemble, tmp_path)):
        assert edge_labels(ensemble, ensemble.trees[0], 0) == ("≤ 3", words)
        assert arrival(ensemble, ensemble.trees[0], 2) == f"debt {words}"


def rows(with_missing):
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = X.sum(axis=1)
    if with_missing:
        X[X[:, 0] > 1, 0] = np.nan
    return X, y


@pytest.mark.parametrize("with_missing", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeRegressor(max_depth=5, random_state=0),
        HistGradientBoostingRegressor(max_iter=5),
        LGBMRegressor(n_estimators=3, verbose=-1),
    ],
)
def test_a_library_tells_which_columns_had_missing_values(estimator, with_missing):
    model = sapwood.load(estimator.fit(*rows(with_missing)))
    assert model.ensemble.had_missing == set(model.input_names[:1] if with_missing else [])


def test_attached_rows_tell_where_the_library_cannot():
    X, y = rows(True)
    model = sapwood.load(XGBRegressor(n_estimators=2).fit(X, y))
    assert model.attach(X, y).ensemble.had_missing == {model.input_names[0]}


@pytest.mark.parametrize(
    ("common", "rare", "event"),
    [("1", "0", "1"), ("Yes", "No", "Yes"), ("good", "bad", "bad"), ("a", "b", "b")],
)
def test_the_event_is_the_affirmative_class_or_else_the_rarer(common, rare, event):
    table = pl.DataFrame({"x": [0, 1, 2, 3] * 20, "y": [common, common, common, rare] * 20})
    ensemble = sapwood.fit(table, "y", depth=1).ensemble
    assert ensemble.classes[ensemble.event_class] == event
    assert replace(ensemble, classes=("a", "b", "c")).event_class is None


def test_a_chosen_event_and_a_leafs_name_are_saved(tmp_path):
    ensemble = sapwood.fit(loans(4.0), "bad", depth=1).ensemble
    ensemble = reopened(name_leaf(choose_event_class(ensemble, 0), Place(0, 2), " Risky  loans"), tmp_path)
    assert ensemble.event_class == 0
    assert ensemble.trees[0].name.tolist() == ["", "", "Risky loans"]


def test_prefixes_go_even_from_twins():
    assert short_names(["num__age", "bin__age", "cat__plan"]) == ("age (num)", "age (bin)", "plan")


@pytest.mark.parametrize(
    ("value", "text"), [(0.5, "0.5"), (0.12001, "0.1200"), (-78717.31, "−78,717.3"), (1200, "1,200")]
)
def test_figures_group_thousands_and_keep_only_zeros_that_tell(value, text):
    assert brief(value) == text


def test_a_pipeline_tells_of_missing_values_under_its_own_column_names():
    X, y = rows(True)
    frame = pd.DataFrame({"debt": X[:, 0], "age": X[:, 1], "plan": ["free", "pro", "pro", np.nan] * 100})
    steps = make_column_transformer((OneHotEncoder(), ["plan"]), remainder="passthrough")
    model = sapwood.load(make_pipeline(steps, LGBMRegressor(n_estimators=3, verbose=-1)).fit(frame, y))
    assert model.ensemble.had_missing == {"debt", "plan"}


def test_a_document_that_lists_only_some_labels_does_not_pass_them_off_as_all():
    jobs = {"a": 0.0, "b": 10.0, "c": 12.0, "d": 12.0}
    table = pl.DataFrame({"job": list(jobs) * 40, "pay": [pay + 0.5 for pay in jobs.values()] * 40})
    ensemble = sapwood.fit(table, "pay", depth=2).ensemble
    assert set(edge_labels(ensemble, ensemble.trees[0], 0)) == {"a", "b, c, d"}
    trimmed = with_needed_labels(ensemble)
    assert trimmed.features[0].labels == ("a", "b")
    assert set(edge_labels(trimmed, trimmed.trees[0], 0)) == {"a", "not a"}
