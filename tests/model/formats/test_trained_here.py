"""Models with settings that the corpus lacks, live and from files."""

import os
import pickle

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn import ensemble, preprocessing
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.feature_selection import SelectKBest, VarianceThreshold, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sapwood
from helpers.tables import classes_of, mixed, numeric
from sapwood.model.common.labels import label_of
from sapwood.model.compute.prediction import apply_link
from sapwood.model.tables.inputs import match_inputs
from sapwood.model.tree.questions import question

X, SIGNAL = numeric()
FRESH = numeric(seed=1)[0]
TARGETS = {
    "binary": classes_of(SIGNAL),
    "classes": np.array(["a", "b", "c"])[classes_of(SIGNAL, 3)],
    "codes": classes_of(SIGNAL, 3),
    "value": SIGNAL,
    "positive": np.exp(SIGNAL / 3),
    "two": np.column_stack([SIGNAL, X[:, 3]]),
}
SMALL = {"n_estimators": 6, "random_state": 0}
QUIET = SMALL | {"verbose": -1}
ESTIMATORS = [
    (ensemble.ExtraTreesClassifier(criterion="entropy", class_weight="balanced", **SMALL), "classes"),
    (ensemble.RandomForestRegressor(criterion="absolute_error", max_depth=3, **SMALL), "value"),
    (ensemble.RandomForestRegressor(max_samples=0.5, **SMALL), "two"),
    (ensemble.GradientBoostingClassifier(loss="exponential", **SMALL), "binary"),
    (ensemble.GradientBoostingClassifier(init="zero", **SMALL), "classes"),
    (ensemble.GradientBoostingRegressor(loss="quantile", subsample=0.5, **SMALL), "value"),
    (ensemble.HistGradientBoostingRegressor(loss="gamma", max_iter=5), "positive"),
    (ensemble.AdaBoostClassifier(**SMALL), "binary"),
    (ensemble.AdaBoostRegressor(**SMALL), "value"),
    (ensemble.BaggingRegressor(bootstrap_features=True, **SMALL), "value"),
    (xgboost.XGBClassifier(grow_policy="lossguide", max_leaves=9, **SMALL), "codes"),
    (xgboost.XGBRegressor(tree_method="exact", gamma=3, **SMALL), "value"),
    (xgboost.XGBRegressor(objective="reg:tweedie", **SMALL), "positive"),
    (xgboost.XGBRegressor(missing=FRESH[0, 0], **SMALL), "two"),
    (xgboost.XGBRFClassifier(**SMALL), "binary"),
    (lightgbm.LGBMClassifier(objective="multiclassova", **QUIET), "classes"),
    (lightgbm.LGBMClassifier(boosting_type="rf", subsample=0.6, subsample_freq=1, **QUIET), "binary"),
    (lightgbm.LGBMRegressor(boosting_type="dart", reg_sqrt=True, **QUIET), "value"),
]


def check_questions(model, rows):
    """Each question about labels says which way a row with that label goes."""
    ensemble, tree = model.ensemble, model.ensemble.trees[0]
    columns = match_inputs(ensemble, rows).encode(slice(None))
    for node in tree.shape.splits:
        asked = question(ensemble, tree, node)
        if asked.test == "in" and isinstance(rows, pd.DataFrame) and ensemble.inputs:
            cells, left = rows[asked.subject], tree.condition(node).route(columns[tree.feature[node]]) == 0
            holds = np.where(
                cells.isna(), asked.missing_passes, [label_of(c) in asked.labels for c in cells.to_numpy()]
            )
            np.testing.assert_array_equal(left, holds != asked.yes)


def check_predictions(fitted, rows, tmp_path):
    want = fitted.predict_proba(rows) if hasattr(fitted, "predict_proba") else fitted.predict(rows)
    joblib.dump(fitted, tmp_path / "model.bin")
    sapwood.load(tmp_path / "model.bin").save(tmp_path / "saved.sapwood")
    for model in map(sapwood.load, (fitted, tmp_path / "model.bin", tmp_path / "saved.sapwood")):
        got = apply_link(model.ensemble, model.predict_raw(rows))
        np.testing.assert_allclose(got, np.reshape(want, got.shape), atol=5e-6)
    check_questions(model, rows)
    return model


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize(
    ("estimator", "target"), ESTIMATORS, ids=lambda each: getattr(type(each), "__name__", each)
)
def test_estimators_predict_as_their_library_does(estimator, target, tmp_path):
    model = check_predictions(estimator.fit(X, TARGETS[target]), FRESH, tmp_path)
    if type(estimator).__module__.startswith("sklearn") and hasattr(estimator, "feature_importances_"):
        np.testing.assert_allclose(
            model.importance("mdi").share_values, estimator.feature_importances_, atol=1e-10
        )


def test_several_class_targets():
    y = np.column_stack([TARGETS["binary"], TARGETS["codes"]])
    fitted = DecisionTreeClassifier(max_depth=4).fit(X, y)
    np.testing.assert_allclose(
        sapwood.load(fitted).predict_raw(FRESH), np.hstack(fitted.predict_proba(FRESH))
    )
    assert sapwood.load(fitted).importance("permutation", X, y).raw["x0"] > 0


TEXT, NUMBERS = ["plan", "city"], ["age", "net income", "visits"]
ONE_HOT, ORDINAL = preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder
STEPS = {
    "scalers": make_column_transformer(
        (preprocessing.MinMaxScaler(clip=True), ["age"]),
        (preprocessing.RobustScaler(), [1]),
        (preprocessing.MaxAbsScaler(), slice(3, 4)),
    ),
    "imputed text": make_column_transformer(
        (
            make_pipeline(
                SimpleImputer(strategy="most_frequent"), ONE_HOT(drop="first", handle_unknown="ignore")
            ),
            TEXT,
        ),
        remainder="passthrough",
    ),
    "indicator": make_column_transformer(
        (SimpleImputer(add_indicator=True), NUMBERS),
        (
            make_pipeline(
                SimpleImputer(strategy="constant"),
                ORDINAL(handle_unknown="use_encoded_value", unknown_value=-1),
            ),
            TEXT,
        ),
    ),
    "rare": make_column_transformer(
        (ONE_HOT(min_frequency=20, handle_unknown="infrequent_if_exist"), [*TEXT, "visits"]),
        (preprocessing.StandardScaler(with_mean=False), ["age"]),
        sparse_threshold=0,
    ),
    "ordinal": ColumnTransformer(
        [
            (
                "o",
                ORDINAL(handle_unknown="use_encoded_value", unknown_value=np.nan, encoded_missing_value=-2),
                TEXT,
            )
        ],
        remainder="passthrough",
        transformer_weights={"o": 2},
    ),
    "sparse": make_column_transformer(
        (ONE_HOT(handle_unknown="ignore"), TEXT), ("passthrough", ["visits"]), sparse_threshold=1
    ),
    "selected": make_pipeline(
        make_column_transformer((preprocessing.TargetEncoder(), TEXT), (SimpleImputer(), NUMBERS)),
        VarianceThreshold(),
        SelectKBest(f_regression, k=3),
    ),
}


@pytest.mark.filterwarnings("ignore:Found unknown categories")
@pytest.mark.parametrize(
    "last",
    [DecisionTreeRegressor(max_depth=9, random_state=0), xgboost.XGBRegressor(**SMALL)],
    ids=["tree", "xgboost"],
)
@pytest.mark.parametrize("steps", STEPS)
def test_pipelines_take_the_original_table(steps, last, tmp_path):
    rows = mixed(seed=1)[0]
    rows.loc[:20, "city"] = "Hanoi"
    pipeline = make_pipeline(STEPS[steps], last).fit(*mixed())
    model = check_predictions(pipeline, rows, tmp_path)
    assert model.feature_names == list(pipeline[:-1].get_feature_names_out())
    rows[rows.columns[::-1]].rename(columns=str.upper).to_csv(tmp_path / "rows.csv", index=False)
    np.testing.assert_array_equal(model.predict_raw(tmp_path / "rows.csv"), model.predict_raw(rows))


def test_a_label_that_the_library_would_refuse_is_refused():
    rows, y = mixed(missing=False)
    model = sapwood.load(
        make_pipeline(make_column_transformer((ONE_HOT(), TEXT)), DecisionTreeRegressor()).fit(rows, y)
    )
    with pytest.raises(sapwood.SapwoodError, match=r"“city”.*“Hanoi”"):
        model.predict_raw(rows.assign(city="Hanoi"))
    with pytest.raises(sapwood.SapwoodError, match="“city” holds numbers"):
        model.predict_raw(rows.assign(city=1))
    with pytest.raises(sapwood.SapwoodError, match="lacks the model's column “plan”"):
        model.predict_raw(rows.drop(columns="plan"))


def test_a_sparse_one_hot_pipeline_feeds_xgboost_and_refuses_only_what_is_missing(tmp_path):
    rows, y = mixed(missing=False)
    steps = make_column_transformer((ONE_HOT(), TEXT), remainder="passthrough", sparse_threshold=1)
    model = check_predictions(
        make_pipeline(steps, xgboost.XGBRegressor(**SMALL)).fit(rows, y), rows, tmp_path
    )
    with pytest.raises(sapwood.SapwoodError, match="“plan”: it has a missing value"):
        model.predict_raw(rows.assign(plan=rows.plan.where(rows.index > 0)))


def test_one_hot_labels_that_look_alike_stay_apart(tmp_path):
    rows = pd.DataFrame({"c": ["Paris", "Paris ", "01", "1", "1.1", "1.10", "-", None]})
    pipeline = make_pipeline(ONE_HOT(handle_unknown="ignore"), DecisionTreeRegressor()).fit(rows, range(8))
    check_predictions(pipeline, rows, tmp_path)


@pytest.mark.parametrize("estimator", [xgboost.XGBRegressor(**SMALL), DecisionTreeRegressor()])
def test_sparse_rows_are_read_as_their_library_reads_them(estimator, tmp_path):
    rows = sparse.csr_matrix(X * (np.abs(X) > 0.6))
    check_predictions(estimator.fit(rows, rows.toarray()[:, 0] == 0), rows, tmp_path)


FEW = pd.DataFrame({"s": pd.Series(["a", "a", "a", "b", "c", None] * 9, dtype=object)})


@pytest.mark.parametrize(
    ("steps", "rows"),
    [
        ([ORDINAL()], FEW.dropna()),
        ([ONE_HOT()], FEW.dropna()),
        ([ORDINAL()], FEW),
        ([SimpleImputer(strategy="most_frequent"), ONE_HOT()], FEW),
        ([ORDINAL(max_categories=2)], FEW.fillna(np.nan)),
        ([preprocessing.TargetEncoder(target_type="continuous")], FEW.dropna()),
        ([ONE_HOT()], pd.DataFrame({"s": np.float32([0.1, 0.2, 0.7] * 9)})),
    ],
)
def test_encoders_with_their_defaults(steps, rows, tmp_path):
    y = pd.factorize(rows.s)[0] + np.random.default_rng(0).normal(0, 0.1, len(rows))
    check_predictions(make_pipeline(*steps, DecisionTreeRegressor()).fit(rows, y), rows, tmp_path)


@pytest.mark.parametrize("scaler", [preprocessing.StandardScaler(), preprocessing.MinMaxScaler()])
@pytest.mark.parametrize("holder", [np.asarray, lambda rows: pd.DataFrame(rows, columns=list("abcde"))])
def test_float32_rows_are_scaled_in_float32(scaler, holder, tmp_path):
    rows = holder(X.round(1).astype(np.float32))
    check_predictions(make_pipeline(scaler, xgboost.XGBRegressor(**SMALL)).fit(rows, SIGNAL), rows, tmp_path)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("holder", [np.asarray, pd.DataFrame])
def test_lightgbm_rounds_large_integers_in_an_array_only(holder, tmp_path):
    training, fresh = (holder((rows * 300 + 1e9).astype(int)) for rows in (X, FRESH))
    check_predictions(lightgbm.LGBMRegressor(**QUIET).fit(training, SIGNAL), fresh, tmp_path)


def test_lightgbm_with_ordered_and_unordered_categories(tmp_path):
    rows, y = mixed(missing=False)
    rows = rows.astype(
        {"plan": pd.CategoricalDtype(["free", "pro", "team", "rare"], ordered=True), "city": "category"}
    )
    check_predictions(lightgbm.LGBMRegressor(min_data_per_group=5, **QUIET).fit(rows, y), rows, tmp_path)


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (lambda: LinearRegression().fit(X, SIGNAL), "not a tree model"),
        (lambda: DecisionTreeRegressor(), "not fitted"),
        (lambda: ensemble.BaggingRegressor(LinearRegression()).fit(X, SIGNAL), "not trees"),
        (lambda: lightgbm.LGBMRegressor(linear_tree=True, **QUIET).fit(X, SIGNAL), "linear leaves"),
        (lambda: xgboost.XGBRegressor(booster="gblinear", **SMALL).fit(X, SIGNAL), "linear"),
    ],
)
def test_what_cannot_be_read_faithfully_is_refused(source, advice):
    with pytest.raises(sapwood.SapwoodError, match=advice):
        sapwood.load(source())


@pytest.mark.parametrize("saving", [*range(6), "zlib", "gzip", "bz2", "xz", "lzma"])
def test_every_protocol_and_compression_opens(saving, tmp_path):
    fitted, path = DecisionTreeClassifier(max_depth=3).fit(X, TARGETS["classes"]), tmp_path / "model"
    bundle = {"model": fitted, "note": "kept together"}
    path.write_bytes(pickle.dumps(bundle, saving)) if isinstance(saving, int) else joblib.dump(
        bundle, path, compress=(saving, 3)
    )
    np.testing.assert_allclose(sapwood.load(path).predict_raw(FRESH), fitted.predict_proba(FRESH))


@pytest.mark.parametrize("dump", [joblib.dump, lambda value, path: path.write_bytes(pickle.dumps(value))])
def test_a_files_code_never_runs(dump, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    fitted = DecisionTreeRegressor(max_depth=2).fit(X, SIGNAL)
    fitted.extras = [Trap(), np.array([Trap()], object)]
    dump(fitted, tmp_path / "model")
    assert sapwood.load(tmp_path / "model").ensemble.node_count == 7
    assert not (tmp_path / "ran").exists()
