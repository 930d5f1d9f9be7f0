"""Rows reach the trees as their library sends them, whatever holds them."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from scipy import sparse
from sklearn import preprocessing as steps
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import sapwood
from helpers.libraries import agrees, as_file, forest, forms, levels, lgb, on, sample, xgb
from sapwood.model.analyses.drift import UnknownLabels
from sapwood.model.common.errors import TransformedRowsNeeded

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

X, Y = sample()
LEVEL = levels(X.driver)
SMALL = np.random.default_rng(1).integers(0, 3, len(X))


def texts(*labels):
    return X.assign(driver=pd.Series(np.array(labels, object)[LEVEL], dtype=object))


def one_hot():
    return steps.OneHotEncoder(handle_unknown="ignore")


LIGHTGBM_CATEGORIES = {
    "not declared": (pd.Categorical(10 * LEVEL + 10), {"categorical_feature": ["n1"]}),
    "text not declared": (pd.Categorical(np.array(list("abcde"))[LEVEL]), {"categorical_feature": ["n1"]}),
    "ordered, with an unseen level": (
        pd.Categorical(np.minimum(LEVEL + 1, 4), range(1, 6), ordered=True),
        {},
    ),
    "beside integers": (
        pd.Categorical(np.array(list("abcde"))[LEVEL]),
        {"categorical_feature": ["driver", "n1"]},
    ),
    "by default": (pd.Categorical(LEVEL + 1), {}),
}


@pytest.mark.parametrize("zero_as_missing", [False, True])
@pytest.mark.parametrize("case", LIGHTGBM_CATEGORIES)
def test_lightgbm_finds_its_category_columns(case, zero_as_missing, tmp_path):
    column, options = LIGHTGBM_CATEGORIES[case]
    rows = X.assign(driver=column, n1=SMALL)
    fitted = lgb(zero_as_missing=zero_as_missing).fit(rows, Y, **options)
    agrees(fitted, rows, tmp_path)
    agrees(fitted, rows, tmp_path, given=as_file(rows, tmp_path))


def test_attached_rows_move_lightgbms_labels_to_their_column():
    rows = X.assign(driver=pd.Categorical(10 * LEVEL + 10), n1=SMALL)
    model = sapwood.load(lgb().fit(rows, Y, categorical_feature=["n1"])).attach(rows, Y)
    assert [feature.labels for feature in model.ensemble.features[:3]] == [
        ("10", "20", "30", "40", "50"),
        None,
        None,
    ]


def test_a_file_that_leaves_lightgbms_categories_open_is_refused(tmp_path):
    rows = X.assign(driver=pd.Categorical(LEVEL + 1), n1=SMALL)
    model = sapwood.load(lgb().fit(rows, Y))
    with pytest.raises(TransformedRowsNeeded):
        model.predict_raw(as_file(rows.assign(driver=2, n1=1), tmp_path))


@pytest.mark.parametrize("booster", [lgb(), xgb(enable_categorical=True)], ids=["LightGBM", "XGBoost"])
def test_an_array_holds_codes(booster, tmp_path):
    rows = X.assign(driver=pd.Categorical(LEVEL + 1))
    agrees(booster.fit(rows, Y), rows, tmp_path, given=rows.assign(driver=LEVEL).to_numpy())


def test_an_xgboost_without_labels_refuses_a_file_that_may_not_hold_codes(tmp_path):
    rows = X.assign(driver=pd.Categorical(LEVEL + 1))
    fitted = xgb(enable_categorical=True).fit(rows, Y)
    saved = json.loads(fitted.get_booster().save_raw("json"))
    del saved["learner"]["gradient_booster"]["model"]["cats"]  # as before XGBoost 3.1
    (tmp_path / "m.json").write_text(json.dumps(saved))
    model = sapwood.load(tmp_path / "m.json")
    for given in (rows, as_file(rows.assign(driver=LEVEL), tmp_path)):
        np.testing.assert_allclose(model.predict_raw(given)[:, 0], fitted.predict(rows), atol=1e-5)
    with pytest.raises(TransformedRowsNeeded, match="“driver”"):
        model.predict_raw(as_file(rows, tmp_path))


def test_a_category_column_through_an_encoder(tmp_path):
    rows = X.assign(driver=pd.Categorical(LEVEL + 1))
    fitted = make_pipeline(on("driver", steps.OrdinalEncoder()), lgb())
    agrees(fitted.fit(rows, Y, lgbmregressor__categorical_feature=[0]), rows, tmp_path)


def test_dates_and_durations_that_the_library_saw_as_ticks_are_refused(tmp_path):
    spans = pd.to_timedelta((300 * X.driver).astype(int), "D")
    rows = X.assign(driver=pd.Timestamp("2020-01-01") + spans)
    model = sapwood.load(make_pipeline(on("driver", steps.StandardScaler()), forest()).fit(rows, Y))
    durations = pl.DataFrame(
        {name: column.to_numpy() for name, column in X.assign(driver=spans).items()}
        | {"driver": spans.to_numpy("timedelta64[us]")}
    )
    for given in (rows, as_file(rows, tmp_path), X.assign(driver=spans), durations):
        with pytest.raises(sapwood.SapwoodError, match="“driver” holds dates or times"):
            model.predict_raw(given)


@pytest.mark.parametrize(
    "step", [steps.MaxAbsScaler(), steps.StandardScaler(with_mean=False), SimpleImputer()]
)
def test_sparse_rows_stay_sparse_into_xgboost(step, tmp_path):
    rows = sparse.csr_matrix(X.round(1).clip(lower=0))
    fitted = make_pipeline(step, xgb()).fit(rows, Y)
    model = agrees(fitted, rows, tmp_path)
    agrees(fitted, rows.toarray(), tmp_path)
    rows.data[0] = 0
    with pytest.raises(sapwood.SapwoodError, match="zeros that a sparse matrix stores"):
        model.predict_raw(rows)


def test_float32_through_a_robust_scaler(tmp_path):
    rows = X.round(1).to_numpy("f4")
    agrees(make_pipeline(steps.RobustScaler(), xgb()).fit(rows, Y), rows, tmp_path)


def test_float32_in_one_branch_only(tmp_path):
    rows = X.assign(driver=X.driver.round(1).astype("f4"))
    branches = make_column_transformer(
        (steps.StandardScaler(), ["driver"]), (steps.MinMaxScaler(), ["second"])
    )
    agrees(make_pipeline(branches, xgb()).fit(rows, Y), rows, tmp_path)


def test_a_document_in_format_1_still_scales_float32_in_float32(tmp_path):
    rows = X.round(1).astype("f4")
    fitted = make_pipeline(steps.MinMaxScaler(), xgb()).fit(rows, Y)
    sapwood.load(fitted).save(tmp_path / "m.sapwood")
    saved = json.loads((tmp_path / "m.sapwood").read_text()) | {"sapwood": 1}
    del saved["origin"]["intake"], saved["origin"]["objective"]
    for feature in saved["features"]:
        for step in feature["steps"]:
            del step["block"]
    (tmp_path / "m.sapwood").write_text(json.dumps(saved))
    got = sapwood.load(tmp_path / "m.sapwood").predict_raw(rows)
    np.testing.assert_allclose(got[:, 0], fitted.predict(rows), atol=1e-5)


@pytest.mark.parametrize("marker", [-np.inf, np.inf])
def test_infinity_marks_missing_values(marker, tmp_path):
    rows = X.mask(X.abs() < 0.3, marker)
    agrees(xgb(missing=marker).fit(rows, Y), rows, tmp_path)


@pytest.mark.parametrize("word", ["None", "NA"])
def test_a_word_for_missing_is_missing_in_a_file_and_a_label_in_a_frame(word, tmp_path):
    spelled = texts(word, "bill", "speed", "staff", "other").round(3)
    rows = pd.read_csv(as_file(spelled, tmp_path))
    fitted = make_pipeline(on("driver", one_hot()), forest()).fit(rows, Y)
    agrees(fitted, rows, tmp_path, given=tmp_path / "rows.csv")
    agrees(fitted, spelled, tmp_path)


def test_a_real_label_na_is_not_flagged_as_missing(tmp_path):
    rows = texts("NA", "EU", "AS", "AF", np.nan)
    coding = make_pipeline(SimpleImputer(strategy="most_frequent", add_indicator=True), one_hot())
    fitted = make_pipeline(on("driver", coding), forest()).fit(rows, Y)
    agrees(fitted, rows, tmp_path)
    agrees(fitted, rows, tmp_path, given=as_file(rows, tmp_path))


@pytest.mark.parametrize("trained", [(np.nan, "b"), (None, "b"), (None, np.nan)])
@pytest.mark.parametrize("imputes", [False, True])
def test_none_is_not_nan(trained, imputes, tmp_path):
    coding = make_pipeline(SimpleImputer(strategy="constant") if imputes else "passthrough", one_hot())
    fitted = make_pipeline(on("driver", coding), forest()).fit(texts(*trained, "c", "d", "e"), Y)
    agrees(fitted, texts(np.nan, None, "c", None, np.nan), tmp_path)


def test_none_is_a_category_of_its_own_in_histogram_boosting(tmp_path):
    fitted = HistGradientBoostingRegressor(max_iter=5, categorical_features=["driver"])
    agrees(fitted.fit(texts(None, "b", "c", "d", "e"), Y), texts(None, np.nan, "c", "new", "e"), tmp_path)


def test_labels_in_a_frame_match_letter_for_letter(tmp_path):
    fitted = make_pipeline(on("driver", one_hot()), forest()).fit(texts("a", "1", "c", "d", "true"), Y)
    agrees(fitted, texts("a ", "01", "c", "d", "TRUE"), tmp_path)


def test_a_dropped_category_is_not_reported_as_unknown():
    def unknown(rows):
        return [note for note in model.shap(rows).notes if isinstance(note, UnknownLabels)]

    encoder = steps.OneHotEncoder(drop="first", handle_unknown="ignore")
    model = sapwood.load(make_pipeline(on("driver", encoder), forest()).fit(texts(*"abcde"), Y))
    assert not unknown(texts(*"abcde"))
    assert unknown(texts(*"abcdz"))


def test_a_wrapper_that_stopped_early_predicts_up_to_its_best_round(tmp_path):
    fitted = xgb(n_estimators=100, max_depth=6, early_stopping_rounds=10)
    fitted.fit(X[:200], Y[:200], eval_set=[(X[200:], Y[200:])], verbose=False)
    model = agrees(fitted, X, tmp_path)
    assert len(model.stopped_early().ensemble.trees) == fitted.best_iteration + 1
    assert any("stopped early" in note for note in model.importance().notes)
    fitted.save_model(tmp_path / "wrapper.json")
    assert len(sapwood.load(tmp_path / "wrapper.json").ensemble.trees) == fitted.best_iteration + 1
    booster = fitted.get_booster()
    for whole in forms(booster, tmp_path):
        np.testing.assert_allclose(whole.predict_raw(X)[:, 0], booster.predict(xgboost.DMatrix(X)), atol=1e-5)


def test_an_arrow_table(tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    rows = texts("a", "b", "c", "d", np.nan).astype({"driver": "category"})
    agrees(lgb().fit(rows, Y), rows, tmp_path, given=pyarrow.table(rows))


@pytest.mark.parametrize(
    ("options", "names"),
    [({"classes_count": 5}, [1, 2, 4]), ({"class_names": ["z", "c", "a", "b"]}, ["a", "b", "c"])],
)
def test_catboost_has_outputs_only_for_the_classes_that_it_saw(options, names):
    catboost = pytest.importorskip("catboost")
    fitted = catboost.CatBoostClassifier(
        10, depth=3, loss_function="MultiClass", verbose=0, allow_writing_files=False, **options
    ).fit(X, np.array(names)[np.digitize(Y, [-1, 1])])
    model = sapwood.load(fitted)
    got = [model.classes[output] for output in model.predict_raw(X).argmax(axis=1)]
    assert got == list(map(str, fitted.predict(X).ravel()))


def test_none_after_an_imputer_that_gives_a_frame(tmp_path):
    rows = texts(None, "b", "c", "d", np.nan)
    coding = make_pipeline(SimpleImputer(strategy="constant"), steps.OrdinalEncoder())
    fitted = make_pipeline(on("driver", coding), forest()).set_output(transform="pandas")
    agrees(fitted.fit(rows, Y), rows, tmp_path)


def test_false_among_objects_is_the_marker_zero(tmp_path):
    rows = X.assign(driver=X.driver > 0).to_numpy(object)
    fitted = make_pipeline(SimpleImputer(missing_values=0, add_indicator=True), forest())
    agrees(fitted.fit(rows, Y), rows, tmp_path)
