import json

import lightgbm
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingRegressor, RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sapwood
from helpers.trees import models
from sapwood.model.formats.document import document_bytes
from sapwood.resources import example_path


def two_levels():
    graph = nx.DiGraph([("top", "a"), ("top", "b"), ("a", ("c", 1)), ("a", 4.5)], classes=["no", "yes"])
    nx.set_node_attributes(graph, {"top": "F1", "a": "F2"}, "feature")
    nx.set_node_attributes(graph, {"b": [1, 7], ("c", 1): np.array([4, 0]), 4.5: (3, np.int8(1))}, "counts")
    return graph


def test_a_graph_goes_in_and_comes_out():
    model = sapwood.load(two_levels())
    assert model.importance().raw == pytest.approx({"F1": 9 / 32, "F2": 1 / 64})
    back = model.graph()
    assert nx.is_arborescence(back) and len(back) == 5
    assert back.graph["classes"] == ["no", "yes"]
    expected = {"counts": [7, 1], "weight": 8, "impurity": 7 / 32, "decrease": 1 / 32, "arrival_weight": 0.5}
    assert back.nodes[1] == {"feature": "F2", "question": "F2", "contribution": 1 / 64, **expected}
    assert [label for *_, label in back.out_edges(0, data="label")] == ["yes", "no"]
    assert sapwood.load(back).importance().raw == model.importance().raw


def test_changed_leaves_count_when_loaded_and_leave_the_model_alone():
    model = sapwood.load(example_path("one-split"))
    graph = model.graph()
    graph.nodes[1]["counts"][:] = [5, 0]
    graph.nodes[2]["counts"][:] = [0, 5]
    assert sapwood.load(graph).importance().raw == {"X1": 0.5}
    assert model.graph().nodes[1]["counts"] == [4, 0]


def test_a_split_whose_children_are_removed_is_a_leaf():
    graph = sapwood.load(two_levels()).graph()
    graph.remove_nodes_from(nx.descendants(graph, 1))
    assert sapwood.load(graph).importance().raw["F1"] == 9 / 32


@given(models)
def test_a_typed_tree_comes_back_as_the_same_document(model):
    assert document_bytes(sapwood.load(model.graph()).ensemble) == document_bytes(model.ensemble)


def test_stated_figures_come_back():
    model = sapwood.load(example_path("arrival-weight"))
    assert document_bytes(sapwood.load(model.graph()).ensemble).count(b"decrease") > 0
    assert sapwood.load(model.graph()).importance().raw == model.importance().raw


def test_a_regression_graph_needs_only_values():
    graph = nx.DiGraph([(0, 1), (0, 2)])
    nx.set_node_attributes(graph, {0: {"feature": "x"}, 1: {"values": [2, 4]}, 2: {"values": [6, 8]}})
    root = sapwood.load(graph).graph().nodes[0]
    assert (root["mean"], root["impurity"], root["contribution"]) == (5, 5, 4)


def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(50, 9, 300), "b": rng.normal(size=300)})
    X["kind"] = pd.Categorical(rng.choice(list("pqrs"), 300))
    y = (X["a"] > 48).astype(int) + X["kind"].isin(["q", "s"])
    X.loc[::7, "a"] = np.nan
    return X, y


def reversed_copy(graph):
    """Through JSON, with other names, and with nodes and edges in the opposite order."""
    attributes, nodes, edges = json.loads(
        json.dumps([graph.graph, list(graph.nodes(data=True)), list(graph.edges(data=True))])
    )
    copied = nx.DiGraph(**attributes)
    copied.add_nodes_from(reversed(list(map(tuple, nodes))))
    copied.add_edges_from(reversed(edges))
    return nx.relabel_nodes(copied, lambda name: f"n{name}")


ENCODER = make_column_transformer((StandardScaler(), ["a", "b"]), (OneHotEncoder(), ["kind"]))


@pytest.mark.parametrize(
    ("estimator", "columns"),
    [
        (DecisionTreeClassifier(class_weight="balanced", max_depth=5), ["a", "b"]),
        (DecisionTreeRegressor(max_depth=5), ["a", "b"]),
        (DecisionTreeRegressor(criterion="poisson", max_depth=3), ["b"]),
        (RandomForestClassifier(1), ["a", "b"]),
        (AdaBoostClassifier(n_estimators=1), ["b"]),
        (GradientBoostingRegressor(n_estimators=1), ["b"]),
        (make_pipeline(ENCODER, DecisionTreeClassifier()), ["a", "b", "kind"]),
        (xgboost.XGBRegressor(n_estimators=1, enable_categorical=True, n_jobs=1), ["a", "b", "kind"]),
        (lightgbm.LGBMRegressor(n_estimators=1, verbose=-1, min_data_per_group=5, n_jobs=1), ["a", "kind"]),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_fitted_tree_predicts_the_same_after_a_round_trip(estimator, columns):
    X, y = table()
    model = sapwood.load(estimator.fit(X[columns], y))
    for graph in (model.graph(), reversed_copy(model.graph())):
        back = sapwood.load(graph)
        np.testing.assert_array_equal(back.predict_raw(X[columns]), model.predict_raw(X[columns]))
        assert back.importance().raw == model.importance().raw


def test_a_tree_grown_here_predicts_the_same_after_a_round_trip():
    X, y = table()
    model = sapwood.fit(X.assign(y=y.astype(str)), "y")
    np.testing.assert_array_equal(sapwood.load(model.graph()).predict_raw(X), model.predict_raw(X))


def test_each_tree_of_a_forest_has_its_graph():
    X, y = table()
    forest = RandomForestClassifier(3, random_state=0).fit(X[["a", "b"]], y)
    model = sapwood.load(forest)
    expected = forest.estimators_[2].predict_proba(X[["a", "b"]].to_numpy())
    np.testing.assert_allclose(sapwood.load(model.graph(2)).predict_raw(X), expected)
    with pytest.raises(sapwood.SapwoodError, match="0 to 2"):
        model.graph(3)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda g: g.add_edge("b", "top"), "lies on a cycle"),
        (lambda g: g.add_node("stray"), "“stray” has no parent, and nor has “top”"),
        (lambda g: g.add_edge("a", "b"), "“b” is reached twice"),
        (lambda g: g.remove_node("b"), "“top” has one child"),
        (lambda g: g.clear(), "no nodes"),
        (lambda g: g.nodes["a"].clear(), "“a” has children but no “feature”"),
        (lambda g: g.nodes["b"].clear(), "“b” is a leaf and needs “counts”"),
        (lambda g: g.add_node("b", counts=[1, -1]), "“b” has a bad value: in “counts”"),
        (lambda g: g.add_node("b", counts=[1, np.nan]), "“b” has a bad value"),
        (lambda g: g.add_node("b", counts="17"), "“b” has a bad value"),
        (lambda g: g.add_node("b", counts=object()), "“b” has a bad value"),
        (lambda g: g.add_node("b", counts=[1, 2, 3]), "“b” has 3 numbers"),
        (lambda g: g.add_node("a", threshold="high"), "“a” has a bad value: in “threshold”"),
        (lambda g: nx.set_edge_attributes(g, 0, "branch"), "“top” needs a different whole number"),
        (lambda g: g.graph.update(classes=5), "in “classes”"),
        (lambda g: g.graph.update(classes=["x", "x"]), "Two classes"),
        (lambda g: g.graph.update(criterion="chi"), "criterion “chi”"),
    ],
)
def test_a_bad_graph_is_refused_with_its_cause(spoil, message):
    graph = two_levels()
    spoil(graph)
    with pytest.raises(sapwood.SapwoodError, match=message):
        sapwood.load(graph)


def test_an_undirected_graph_is_refused():
    with pytest.raises(sapwood.SapwoodError, match="undirected"):
        sapwood.load(two_levels().to_undirected())
