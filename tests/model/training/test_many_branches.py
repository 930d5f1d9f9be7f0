import itertools
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sapwood
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.drift import drift
from sapwood.model.analyses.importance.heldout import heldout_scores
from sapwood.model.analyses.refit import refit_without
from sapwood.model.common.errors import SapwoodError
from sapwood.model.compute.impurity import contributions
from sapwood.model.training.by_name import with_threshold
from sapwood.model.training.grouping import regrouped
from sapwood.model.tree.conditions import Categories, Threshold
from sapwood.model.tree.edge_words import arrival, edge_labels
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import why_not_remove_branch

ROOT = Place(0, 0)


def loans(seed=0, count=900):
    rng = np.random.default_rng(seed)
    job = rng.choice(list("abcdef"), count, p=[0.4, 0.3, 0.2, 0.08, 0.01, 0.01]).astype(object)
    age, debt = rng.integers(18, 80, count), rng.normal(size=count)
    gone = rng.random(count) < 0.2
    risk = 0.1 + 0.4 * (job == "b") + 0.3 * gone + 0.15 * (age > 50)
    job[rng.random(count) < 0.1] = None
    debt[gone] = np.nan
    return pd.DataFrame({"job": job, "age": age, "debt": debt, "bad": (rng.random(count) < risk).astype(int)})


def walked(tree, row, known, node=0):
    """The mean output when only the known features are seen."""
    condition = tree.condition(node)
    if condition is None:
        return tree.predictions[node]
    children = tree.shape.children(node)
    if condition.feature in known:
        return walked(tree, row, known, children[condition.route(row[[condition.feature]])[0]])
    return sum(tree.weight[c] / tree.weight[node] * walked(tree, row, known, c) for c in children)


@pytest.fixture(params=range(3))
def grown(request):
    table = loans(request.param)
    start = sapwood.fit(table, "bad", grown=False, branches="many")
    banded = start.split(ROOT, Threshold(1, (30.0, 45.0, 60.0), missing_branch=request.param))
    return table, banded.grow(ROOT, 3, 8, branches="many")


def test_predictions_and_shap_equal_brute_force(grown):
    table, model = grown
    (tree,) = model.ensemble.trees
    rows = model.dataset.training
    chosen = table.iloc[rows.index[:25]]
    expected = np.zeros((25, 3, 2))
    for line, row in enumerate(rows.columns.T[:25]):
        for order in itertools.permutations(range(3)):
            for seen, feature in enumerate(order):
                step = walked(tree, row, order[: seen + 1]) - walked(tree, row, order[:seen])
                expected[line, feature] += step / math.factorial(3)
    assert model.shap(chosen).values == pytest.approx(expected, abs=1e-12)
    whole = [walked(tree, row, range(3)) for row in rows.columns.T]
    assert model.predict_raw(table.iloc[rows.index]) == pytest.approx(np.array(whole))


def test_documents_and_graphs_keep_the_routes_and_the_words(grown, tmp_path):
    table, model = grown
    table.loc[:20, "job"] = "never seen"
    model.save(tmp_path / "many.sapwood")
    for again in (sapwood.load(tmp_path / "many.sapwood"), sapwood.load(model.graph())):
        assert (again.predict_raw(table) == model.predict_raw(table)).all()
        assert list(again.graph().edges(data="label")) == list(model.graph().edges(data="label"))
    assert sapwood.load(tmp_path / "many.sapwood").ensemble.settings.growing.branches == "many"


def test_its_own_rows_give_its_mdi_and_show_no_drift(grown):
    _, model = grown
    (tree,) = model.ensemble.trees
    rows = model.dataset.training
    assert heldout_scores(tree, rows.counted(model.ensemble, tree)) == pytest.approx(
        contributions(tree, "gini")
    )
    assert drift(model.ensemble, rows).gap == pytest.approx(0, abs=1e-12)


def test_rare_categories_share_a_branch_and_missing_values_have_their_own():
    jobs = ["a"] * 10 + ["b"] * 10 + ["c"] * 3 + ["d"] * 3 + [None] * 6
    table = pd.DataFrame({"job": jobs, "y": [0] * 10 + [1] * 10 + [0, 1] * 6})
    ensemble = sapwood.fit(table, "y", branches="many", leaf_rows=5).ensemble
    assert edge_labels(ensemble, ensemble.trees[0], 0) == ("a", "b", "c, d", "missing")
    assert ensemble.trees[0].rows.tolist() == [32, 10, 10, 6, 6]


@pytest.mark.parametrize("least", [1, 7, 15, 40, 120])
@pytest.mark.parametrize("target", ["bad", "age"])
def test_no_leaf_is_under_the_minimum(least, target):
    (tree,) = sapwood.fit(loans(least), target, branches="many", leaf_rows=least).ensemble.trees
    assert tree.rows.min() >= least


def test_bands_say_their_ends_and_are_typed_on():
    model = sapwood.fit(loans(), "bad", grown=False).split(ROOT, Threshold(2, (-1.0, 0.5), missing_branch=3))
    ensemble = model.ensemble
    assert edge_labels(ensemble, ensemble.trees[0], 0) == ("≤ −1", "> −1 and ≤ 0.5", "> 0.5", "missing")
    assert arrival(ensemble, ensemble.trees[0], 2) == "debt > −1 and ≤ 0.5"
    assert why_not_remove_branch(ensemble, Place(0, 2))
    moved = with_threshold(ensemble, Place(0, 2), "≤ 1", model.dataset.training)
    assert moved.trees[0].condition(0).cuts == (-1, 1)
    with pytest.raises(SapwoodError, match="rise"):
        with_threshold(ensemble, Place(0, 1), "2", model.dataset.training)
    with pytest.raises(SapwoodError, match="“age is missing”"):
        model.split(ROOT, Threshold(1, (30.0,), missing_branch=2))


@pytest.mark.parametrize(
    ("code", "branch", "routes"),
    [(0, 1, [0, 0, 1, 1, 2]), (3, 3, [0, 1, 2, 3, 4]), (2, 0, [0, 1, 0, 2, 3])],
)
def test_a_category_moves_and_missing_values_stay_apart(code, branch, routes):
    moved = regrouped(Categories(0, ((0,), (1,)), missing_branch=3), 4, np.arange(4), code, branch)
    assert moved.route(np.array([0, 1, 2, 3, np.nan])).tolist() == routes


def test_refitting_keeps_the_criterion_and_the_branches():
    model = sapwood.fit(loans(), "bad", criterion="gain_ratio", branches="many", leaf_rows=10)
    refitted = refit_without(model.ensemble, model.dataset, ["age"]).ensemble
    assert refitted.criterion == "gain_ratio"
    assert not refitted.trees[0].shape.is_binary


@pytest.mark.parametrize(
    ("written", "fault"),
    [
        ('"cuts": [2, 1]', "rise"),
        ('"cuts": [1, 2, 3]', "3 children for 4"),
        ('"groups": [[1], [1]]', "two branches"),
        ('"cuts": [1, 2], "missing": 3', "no child 3"),
    ],
)
def test_a_faulty_condition_is_refused(written, fault, tmp_path):
    leaves = ", ".join(f'{{"id": {k}, "counts": [1, {k}]}}' for k in (1, 2, 3))
    nodes = f'{{"id": 0, "feature": "x", "children": [1, 2, 3], {written}}}, {leaves}'
    (tmp_path / "a.sapwood").write_text(f'{{"sapwood": 2, "trees": [{{"nodes": [{nodes}]}}]}}')
    with pytest.raises(SapwoodError, match=fault):
        sapwood.load(tmp_path / "a.sapwood")


def test_permutation_equals_that_of_the_same_routes_with_two_branches(grown):
    _, model = grown
    chained = model.ensemble.trees[0].two_way.tree
    plain = replace(chained, id=np.arange(len(chained)))
    twin = model.with_ensemble(model.ensemble.with_tree(0, plain))
    assert plain.shape.is_binary
    assert model.importance("permutation").values == pytest.approx(twin.importance("permutation").values)


def test_its_training_rows_are_recognised(grown):
    _, model = grown
    assert leakage.warnings(model.ensemble, model.dataset.training) == (leakage.TRAINING_ROWS,)
