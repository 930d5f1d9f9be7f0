"""Sweeping gives what walking gives, to the bit."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor

import sapwood
from helpers.libraries import lgb, xgb
from sapwood.model.analyses.importance import permutation
from sapwood.model.compute import prediction
from sapwood.model.compute.prediction import PackedTrees, pack, packed_trees
from sapwood.model.formats.assembly import binary_tree
from sapwood.model.tree.statistics import Statistics

FEATURES = 4
EDGES = [-np.inf, -1e300, -0.0, 0.0, 5e-324, 1.0, 2.0, 3.0, 1e300, np.inf]


def random_tree(rng, splits, pool, categorical, is_chain):
    size = 2 * splits + 1
    left, leaves = np.full(size, -1), [0]
    for first in range(1, size, 2):
        left[leaves.pop(-1 if is_chain else rng.integers(len(leaves)))] = first
        leaves += [first, first + 1]
    columns = {
        "feature": rng.integers(FEATURES, size=size),
        "threshold": rng.choice(pool, size),
        "missing_left": rng.random(size) < 0.5,
        "categories": [(0, 2) if each < categorical else None for each in rng.random(size)],
        "weight": rng.choice([0, 1, 1e9], size),
    }
    return binary_tree(Statistics.MOMENTS, left, left + 1, columns | {"mean": np.zeros((size, 1))})


@st.composite
def cases(draw, sizes, categorical):
    """Packed trees, and columns that hold their thresholds, the numbers next to those, and gaps."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    pool = np.append(EDGES, rng.normal(size=draw(st.sampled_from([0, 20, 5000]))))
    trees = tuple(
        random_tree(rng, splits, pool, draw(categorical), draw(st.booleans()))
        for splits in draw(st.lists(st.sampled_from(sizes), min_size=1, max_size=8))
    )
    nodes, codes, roots = pack(trees)
    width, spare = draw(st.integers(1, 3)), draw(st.integers(0, 2))
    packed = PackedTrees(
        trees,
        nodes,
        codes,
        roots,
        rng.integers(spare + 1, size=len(trees)),
        rng.normal(size=(len(nodes), width)),
        rng.normal(size=width + spare),
        False,
    )
    cells = np.concatenate([pool, np.nextafter(pool, 9), np.nextafter(pool, -9)])
    columns = rng.choice(cells, (FEATURES, draw(st.sampled_from([1, 63, 700]))))
    columns[rng.random(columns.shape) < 0.1] = np.nan
    return packed, columns


@settings(max_examples=60, deadline=None, derandomize=True)
@given(cases([0, 1, 7, 254, 255, 256, 900], st.sampled_from([0, 0, 0.02, 1])))
def test_sweeping_predicts_as_walking_does(case):
    packed, columns = case
    run = slice(columns.shape[1] // 3, columns.shape[1])
    assert packed.swept(columns, run).tobytes() == packed.walked(columns, run).tobytes()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    cases([0, 1, 7, 60, 255], st.just(0)),
    st.lists(st.integers(-1, 3), min_size=FEATURES, max_size=FEATURES),
    st.integers(1, 5),
)
def test_sweeping_shuffles_as_walking_does(case, group_of, repeats):
    packed, columns = case
    own = np.ascontiguousarray(columns.T)
    others = own[permutation.shuffles(len(own), repeats, 0).T]
    swept, walked = (
        permutation._outputs(packed, np.array(group_of, np.int32), 4, own, others, is_swept)
        for is_swept in (True, False)
    )
    for ours, expected in zip(swept, walked, strict=True):
        np.testing.assert_array_equal(ours, expected)


@pytest.mark.parametrize("make", [xgb, lgb, lambda: RandomForestRegressor(12, random_state=0)])
def test_many_rows_get_their_library_s_predictions_and_the_same_importance(make, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 3))
    y = X[:, 0] * X[:, 1] + rng.normal(size=len(X))
    X[rng.random(X.shape) < 0.05] = np.nan
    fitted = make().fit(X[:1000], y[:1000])
    model = sapwood.load(fitted)
    assert not packed_trees(model.ensemble).is_worth_sweeping(len(X))
    walked = model.importance("permutation", X[1000:], y[1000:], repeats=7).values

    monkeypatch.setattr(prediction, "_LEAST_SWEPT_STEPS", 0)
    monkeypatch.setattr(prediction, "saves_time", lambda crowns: True)
    np.testing.assert_allclose(model.predict_raw(X)[:, 0], fitted.predict(X), atol=1e-5)
    swept = model.importance("permutation", X[1000:], y[1000:], repeats=7).values
    np.testing.assert_allclose(swept, walked, rtol=1e-10)
