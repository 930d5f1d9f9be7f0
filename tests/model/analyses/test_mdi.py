import math

import numpy as np
import pytest
from hypothesis import given
from sklearn.datasets import load_diabetes, load_wine
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sapwood
from helpers.trees import model_of, models, stump
from sapwood.model.compute.impurity import impurities
from sapwood.resources import EXAMPLES, example_path


def bits(*counts):
    return -sum(c / sum(counts) * math.log2(c / sum(counts)) for c in counts)


BY_HAND = {
    "one-split": {"X1": 1 / 2 - 6 / 10 * 10 / 36},
    "weak-split": {"X1": 0.48 - 0.4 * 0.375 - 0.6 * 0.5},
    "two-levels": {"F1": 9 / 32, "F2": 1 / 64},
    "arrival-weight": {"X1": 0.3333, "X2": 0.3 * 0.4},
    "root-against-deep": {"A": 0.1, "B": 0.25 * 0.3},
    "variance": {"X": 4.0},
    "perfect-regression": {"F3": 9.0},
    "two-trees": {"F1": 9 / 64, "F2": (1 / 64 + 1 / 8) / 2},
    "three-way": {
        "outlook": bits(9, 5) - 10 / 14 * bits(2, 3),
        "humidity": 5 / 14 * bits(2, 3),
        "wind": 5 / 14 * bits(2, 3),
    },
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_give_the_hand_worked_values(name):
    result, want = sapwood.load(example_path(name)).importance("mdi"), BY_HAND[name]
    assert result.raw == pytest.approx(want, abs=1e-12)
    assert result.shares == pytest.approx({f: v / sum(want.values()) for f, v in want.items()}, abs=1e-12)


def test_another_criterion_is_computed_from_the_same_counts():
    assert stump([4, 0], [1, 5]).importance("mdi", criterion="entropy").raw["x"] == pytest.approx(
        1 - 0.6 * bits(1, 5)
    )


@pytest.mark.parametrize(
    ("name", "criterion"),
    [("variance", "gini"), ("two-levels", "variance"), ("arrival-weight", "entropy"), ("two-levels", "best")],
)
def test_a_criterion_that_the_figures_do_not_allow_is_refused(name, criterion):
    with pytest.raises(sapwood.SapwoodError):
        sapwood.load(example_path(name)).importance("mdi", criterion=criterion)


@pytest.mark.parametrize("sides", [([1, 2], [7, 14]), ([0, 0], [0, 0])])
def test_a_useless_split_gives_zero_shares(sides):
    assert stump(*sides).importance("mdi").shares == {"x": 0.0}


def test_variance_survives_a_large_offset():
    assert stump([1e12 + 2, 1e12 + 4], [1e12 + 6, 1e12 + 8], "values").importance("mdi").raw == {"x": 4.0}


def test_stated_impurities_give_the_decrease():
    nodes = [
        {"id": 0, "feature": "x", "children": [1, 2], "impurity": 0.5},
        {"id": 1, "samples": 4, "impurity": 0},
        {"id": 2, "samples": 6, "impurity": 0.25},
    ]
    assert model_of(nodes).importance("mdi").raw["x"] == pytest.approx(0.35)


@pytest.mark.parametrize(
    ("estimator", "load"),
    [
        (DecisionTreeClassifier(random_state=0, class_weight="balanced"), load_wine),
        (DecisionTreeClassifier(random_state=0, criterion="entropy"), load_wine),
        (DecisionTreeRegressor(random_state=0), load_diabetes),
    ],
)
def test_fitted_trees_equal_scikit_learn(estimator, load):
    result = sapwood.load(estimator.fit(*load(return_X_y=True))).importance("mdi")
    np.testing.assert_allclose(list(result.shares.values()), estimator.feature_importances_, atol=1e-12)
    np.testing.assert_allclose(
        result.values, estimator.tree_.compute_feature_importances(normalize=False), rtol=1e-9, atol=1e-15
    )


@given(models)
def test_contributions_add_up_to_the_impurity_removed(model):
    (tree,) = model.ensemble.trees
    weighted = impurities(tree, model.ensemble.criterion) * tree.weight / (tree.weight[0] or 1)
    result = model.importance("mdi")
    assert result.total == pytest.approx(weighted[0] - weighted[tree.shape.leaves].sum(), abs=1e-9)
    assert (result.values >= 0).all()
