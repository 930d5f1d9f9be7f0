"""Pipelines, estimators, types and containers drawn at random give the library's prediction or a refusal.

SAPWOOD_DRAWS sets the number of draws. With -s, the counts are printed.
"""

import os
import pickle
import random
from collections import Counter

import category_encoders
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from scipy import sparse
from sklearn import ensemble, feature_selection, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

import sapwood
from sapwood.model.tables.inputs import match_inputs

DRAWS = int(os.environ.get("SAPWOOD_DRAWS", 100))
ROWS = 150
WORDS = ["a", "b", "c", "NA", "None", "a ", "1", "01", "?", "é"]
FILE_WORDS = ["a", "b", "c", "NA", "None", "null", "é"]
NUMBER_TYPES = ["float64"] * 3 + ["float32"] * 5 + ["int64", "int16", "uint8", "bool", "Float32", "Int64"]


def numbers(chance, rng, dtype):
    """Few distinct values, so that thresholds sit on them and one bit moves rows."""
    values = pd.Series(rng.integers(0, 14, 2 * ROWS))
    if dtype == "bool":
        return values > 6
    if dtype == "int64" and chance.random() < 0.3:
        return values + 2**25
    if "loat" in dtype:
        values = (values - chance.choice([0, 5])) * chance.choice([0.1, 0.7])
        values = values.mask(rng.random(len(values)) < chance.choice([0, 0, 0.1]))
    return values.astype(dtype)


def labels(chance, rng, words):
    """The later rows may hold a new label, and spell their gaps in another way."""
    known = (
        chance.sample(words, 5)
        if chance.random() < 0.75
        else chance.choice([[1, 2, 3, 5, 8], [10, 20, 0, 1, 2]])
    )
    values = np.array(known, object)[
        np.append(rng.integers(0, 4, ROWS), rng.integers(0, chance.choice([4, 5]), ROWS))
    ]
    if not isinstance(known[0], str):
        return pd.Series(values.astype(int)).astype(chance.choice(["category", "category", "int64"]))
    gaps = [chance.choice([np.nan, np.nan, None])] * 2 if chance.random() < 0.7 else [np.nan, None]
    is_gap = rng.random(len(values)) < chance.choice([0, 0.1])
    for half, gap in zip((slice(ROWS), slice(ROWS, None)), gaps, strict=True):
        values[half][is_gap[half]] = gap
    return pd.Series(values, dtype=object).astype(chance.choice([object, object, "category"]))


FUNCTIONS = [np.log1p, np.log1p, np.log, np.sqrt, np.exp, np.negative, np.reciprocal, np.square, np.abs]
FUNCTIONS += [np.cbrt, np.arcsinh, np.tanh, np.floor, np.rint, np.log10, np.expm1]


def curved_step(chance):
    flag = chance.random() < 0.5
    return chance.choice(
        [
            preprocessing.FunctionTransformer(chance.choice(FUNCTIONS), validate=chance.random() < 0.2),
            preprocessing.FunctionTransformer(chance.choice(FUNCTIONS)),
            preprocessing.PowerTransformer(standardize=flag),
            make_pipeline(
                preprocessing.MinMaxScaler((1, 3), clip=True), preprocessing.PowerTransformer("box-cox")
            ),
            preprocessing.QuantileTransformer(
                n_quantiles=chance.choice([7, 100]), output_distribution="normal" if flag else "uniform"
            ),
            preprocessing.KBinsDiscretizer(
                4,
                encode=chance.choice(["onehot", "onehot-dense", "ordinal"]),
                strategy="quantile" if flag else "uniform",
                dtype=chance.choice([None, None, np.float32, np.float64]),
            ),
        ]
    )


def category_encoder(chance, **options):
    policies = ["value", "value", "return_nan", "error"]
    kind = chance.choice(["OrdinalEncoder", "TargetEncoder", "OneHotEncoder"])
    if kind == "OneHotEncoder":
        policies.append("indicator")
        options["use_cat_names"] = chance.random() < 0.5
    return getattr(category_encoders, kind)(
        handle_unknown=chance.choice(policies),
        handle_missing=chance.choice(policies + ["ignore"] * (kind == "OneHotEncoder")),
        drop_invariant=chance.random() < 0.2,
        return_df=chance.random() < 0.8,
        **options,
    )


def number_step(chance):
    if chance.random() < 0.35:
        return curved_step(chance)
    flag = chance.random() < 0.5
    return chance.choice(
        [
            preprocessing.StandardScaler(with_mean=flag),
            preprocessing.StandardScaler(with_mean=False),
            preprocessing.RobustScaler(with_centering=flag),
            preprocessing.MinMaxScaler(clip=flag, feature_range=(0.1, 0.9)),
            preprocessing.MaxAbsScaler(),
            SimpleImputer(strategy=chance.choice(["mean", "median", "most_frequent"]), add_indicator=flag),
            SimpleImputer(strategy="constant", fill_value=chance.choice([0, -1, 0.1])),
            SimpleImputer(missing_values=0, add_indicator=flag),
            feature_selection.VarianceThreshold(),
            preprocessing.FunctionTransformer(validate=flag),
            chance.choice(
                [feature_selection.SelectKBest(feature_selection.f_regression, k=1)] * 3 + [PCA(1)]
            ),
        ]
    )


def label_steps(chance):
    flag = chance.random() < 0.5
    rare = {"min_frequency": 36} if chance.random() < 0.25 else {}
    dtype = chance.choice([np.float64, np.float64, np.float32])
    encoder = chance.choice(
        [
            preprocessing.OneHotEncoder(
                handle_unknown=chance.choice(["ignore", "ignore", "infrequent_if_exist", "error"]),
                drop=chance.choice([None, "first"]),
                sparse_output=flag,
                dtype=chance.choice([dtype, dtype, np.uint8]),
                **rare,
            ),
            preprocessing.OrdinalEncoder(
                handle_unknown="use_encoded_value",
                unknown_value=chance.choice([-1, np.nan]),
                encoded_missing_value=chance.choice([-2.1, np.nan]),
                dtype=dtype,
                **rare,
            ),
            preprocessing.TargetEncoder(target_type="continuous"),
        ]
    )
    if chance.random() < 0.3:
        encoder = category_encoder(chance)
    imputer = SimpleImputer(
        strategy=chance.choice(["most_frequent", "constant"]),
        missing_values=chance.choice([np.nan, np.nan, np.nan, None, "?"]),
        add_indicator=chance.random() < 0.3,
    )
    return [imputer, encoder] if chance.random() < 0.4 else [encoder]


def estimator(chance):
    small = {"n_estimators": 6, "n_jobs": 1}
    return chance.choice(
        [
            DecisionTreeRegressor(random_state=0),
            ensemble.ExtraTreesRegressor(random_state=0, **small),
            ensemble.GradientBoostingRegressor(n_estimators=4),
            ensemble.HistGradientBoostingRegressor(max_iter=4, min_samples_leaf=3),
            xgboost.XGBRegressor(enable_categorical=True, **small),
            xgboost.XGBRegressor(missing=chance.choice([np.nan, np.nan, 0, 0.1]), **small),
            lightgbm.LGBMRegressor(
                min_child_samples=3,
                min_data_per_group=3,
                zero_as_missing=chance.random() < 0.2,
                verbose=-1,
                **small,
            ),
        ]
    )


def some_steps(chance, most):
    return [number_step(chance) for _ in range(chance.randint(0, most))]


def through_file(rows, path):
    """Rounded, so that any parser reads the same numbers."""
    rows.round(3).to_csv(path, index=False)
    return pd.read_csv(path)


def draw(seed, path):
    """The model, its training rows and later rows in their container, and the target."""
    chance, rng = random.Random(seed), np.random.default_rng(seed)
    container = chance.choice(["pandas"] * 5 + ["array", "sparse", "polars", "objects", "file"])
    types = [chance.choice(NUMBER_TYPES) for _ in range(4)]
    if container in ("array", "sparse") or chance.random() < 0.3:
        types = [chance.choice(["float32", "float32", "float64", "int64"])] * 4
    frame = pd.DataFrame({f"n{k}": numbers(chance, rng, dtype) for k, dtype in enumerate(types)})
    texts = (
        [f"t{k}" for k in range(chance.choice([0, 1, 2]))]
        if container in ("pandas", "objects", "file")
        else []
    )
    for name in texts:
        frame.insert(
            chance.randint(0, 4), name, labels(chance, rng, FILE_WORDS if container == "file" else WORDS)
        )
    y = sum(rng.normal(size=20)[pd.factorize(frame[name])[0]] for name in frame)[:ROWS]
    steps = some_steps(chance, 2)
    if texts and chance.random() < 0.25:
        frame, steps = frame.astype(dict.fromkeys(texts, "category")), []
    elif texts and container != "objects" and chance.random() < 0.3:
        steps = [category_encoder(chance, cols=texts), *some_steps(chance, 1)]
    elif texts or chance.random() < 0.5:
        groups = [["n0", "n1"], ["n2"], texts]
        if container in ("array", "sparse", "objects"):
            groups = [[frame.columns.get_loc(name) for name in group] for group in groups]
        branches = [(make_pipeline(*some_steps(chance, 2), "passthrough"), group) for group in groups[:2]]
        if texts:
            branches.append((make_pipeline(*label_steps(chance)), groups[2]))
        options = {
            "remainder": chance.choice(["drop", "passthrough"]),
            "sparse_threshold": chance.choice([0, 1]),
        }
        steps = [make_column_transformer(*branches, **options), *some_steps(chance, 1)]
        if chance.random() < 0.1:
            steps[0].set_params(transformer_weights={"pipeline-1": 0.3})
    model = make_pipeline(*steps, estimator(chance)) if steps else estimator(chance)
    if steps and container == "pandas" and chance.random() < 0.2:
        model.set_output(transform="pandas")
    hold = {
        "pandas": lambda rows: rows,
        "array": pd.DataFrame.to_numpy,
        "objects": lambda rows: rows.to_numpy(object),
        "file": lambda rows: through_file(rows, path),
        "sparse": lambda rows: sparse.csr_matrix(rows.to_numpy()),
        "polars": lambda rows: pl.DataFrame({name: np.asarray(rows[name]) for name in rows}),
    }[container]
    return model, hold(frame[:ROWS]), hold(frame[ROWS:]), y


def check_columns(model, fitted, rows, given):
    """The very numbers that reach the trees, and not only the sides that they take."""
    want = fitted[:-1].transform(rows)
    want = np.asarray(want.toarray() if sparse.issparse(want) else want)
    want = np.where(pd.isna(want), np.nan, want).astype(float)
    if model.ensemble.features[0].float32:
        want = want.astype(np.float32)
    got = match_inputs(model.ensemble, given).encode(slice(None)).T
    is_compared = ~np.isnan(got) & [
        feature.labels is None and not feature.coded for feature in model.ensemble.features
    ]
    if not isinstance(fitted[-1], lightgbm.LGBMRegressor):  # which rounds large integers
        np.testing.assert_array_equal(got[is_compared], want[is_compared])


def outcome(seed, folder):
    path = folder / f"{seed}.csv"
    try:
        fitted, training, rows, y = draw(seed, path)
        want = fitted.fit(training, y).predict(rows)
    except Exception:
        return "the library refused"
    given = path if path.exists() else rows
    (folder / "model.pkl").write_bytes(pickle.dumps(fitted))
    try:
        live = sapwood.load(fitted)
        got = [live.predict_raw(given)]
    except sapwood.SapwoodError as error:
        return f"refused: {str(error)[:60]}"
    sapwood.load(folder / "model.pkl").save(folder / "model.sapwood")
    got.append(sapwood.load(folder / "model.sapwood").predict_raw(given))
    for each in got:
        np.testing.assert_allclose(each[:, 0], want, atol=1e-5)
    if hasattr(fitted, "steps"):
        check_columns(live, fitted, rows, given)
    return "agreed"


@pytest.mark.filterwarnings("ignore")
def test_rows_reach_the_trees_as_the_library_sends_them_or_not_at_all(tmp_path):
    outcomes, wrong = Counter(), {}
    for seed in range(DRAWS):
        try:
            outcomes[outcome(seed, tmp_path)] += 1
        except AssertionError as error:
            wrong[seed] = " ".join(str(error).split())[:130]
    print(*outcomes.most_common(), sep="\n")
    assert not wrong, "\n".join(f"seed {seed}: {error}" for seed, error in wrong.items())
    refused = sum(count for name, count in outcomes.items() if name.startswith("refused"))
    assert outcomes["agreed"] > 4 * refused
