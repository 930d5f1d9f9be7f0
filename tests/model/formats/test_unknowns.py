"""Steps, options, subclasses and objectives that are on no list."""

import json

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import preprocessing as steps
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeRegressor

import sapwood
from helpers.libraries import agrees, as_file, forest, forms, lgb, on, sample, xgb
from sapwood.cli import main
from sapwood.model.common.errors import TransformedRowsNeeded

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

X, Y = sample()


class Sine(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.fitted_ = True
        return self

    def transform(self, X):
        return np.sin(X)


class Doubling(steps.StandardScaler):
    def transform(self, X):
        return 2 * super().transform(X)


class HeirOfDoubling(Doubling):
    pass


class StandardScaler(Sine):
    """Has only the name."""


def with_new_option():
    scaler = steps.StandardScaler()
    scaler.winsorise = True
    return scaler


UNKNOWN = {
    "own step": Sine,
    "PCA": PCA,
    "function": lambda: steps.FunctionTransformer(np.sin),
    "in a branch": lambda: on("second", PCA()),
    "in an inner pipeline": lambda: make_pipeline(
        SimpleImputer(), make_pipeline(PCA(), steps.MinMaxScaler())
    ),
    "heir of an override": HeirOfDoubling,
    "namesake": StandardScaler,
    "new option": with_new_option,
    "dtype": lambda: on("n1", steps.OrdinalEncoder(dtype=np.float16)),
}


@pytest.mark.parametrize("holder", [pd.DataFrame, np.asarray])
@pytest.mark.parametrize("step", UNKNOWN)
def test_behind_an_unknown_step_rows_need_the_users_word(step, holder, tmp_path):
    rows = X if step in ("in a branch", "dtype") else holder(X)
    fitted = make_pipeline(UNKNOWN[step](), forest()).fit(rows, Y)
    transformed = fitted[0].transform(rows)
    for model in forms(fitted, tmp_path):
        for given in (rows, transformed):
            with pytest.raises(TransformedRowsNeeded, match="does not know the pipeline's step"):
                model.predict_raw(given)
        model.with_transformed_rows().save(tmp_path / "told.sapwood")
        got = sapwood.load(tmp_path / "told.sapwood").predict_raw(transformed)
        np.testing.assert_allclose(got[:, 0], fitted.predict(rows))


@pytest.mark.parametrize("wrap", [lambda inner: inner, lambda inner: GridSearchCV(inner, {}, cv=2)])
def test_steps_on_the_way_to_the_model_count_at_any_depth(wrap, tmp_path):
    agrees(
        make_pipeline(SimpleImputer(), wrap(make_pipeline(steps.MinMaxScaler(), xgb()))).fit(X, Y),
        X,
        tmp_path,
    )
    for model in forms(
        make_pipeline(SimpleImputer(), wrap(make_pipeline(PCA(), forest()))).fit(X, Y), tmp_path
    ):
        with pytest.raises(TransformedRowsNeeded, match="step PCA"):
            model.predict_raw(X)


@pytest.mark.parametrize(
    "front",
    [
        lambda: on("second", steps.FunctionTransformer(np.sin, feature_names_out="one-to-one")),
        lambda: make_pipeline(on("n1", steps.PowerTransformer()), steps.MinMaxScaler()),
        lambda: make_pipeline(SimpleImputer(), PCA(2)),
    ],
)
def test_features_keep_the_names_that_scikit_learn_gives_them(front, tmp_path):
    fitted = make_pipeline(front(), lgb()).fit(X, Y)
    for model in forms(fitted, tmp_path):
        assert model.feature_names == list(fitted[0].get_feature_names_out())


def test_a_numpy_function_keeps_its_columns_names(tmp_path):
    fitted = make_pipeline(SimpleImputer(), steps.FunctionTransformer(np.sin), lgb()).fit(X, Y)
    assert [model.feature_names for model in forms(fitted, tmp_path)] == [list(X)] * 3


def test_features_take_the_names_of_the_transformed_frame():
    fitted = make_pipeline(Sine(), lgb()).fit(X[:200].to_numpy(), Y[:200])
    model, rows = sapwood.load(fitted).with_transformed_rows(), np.sin(X[200:])
    assert list(model.importance("permutation", rows, Y[200:]).raw) == list(X)
    assert model.attach(rows.assign(y=Y), "y").feature_names == list(X)


def test_a_pipeline_that_is_understood_takes_only_its_original_rows():
    model = sapwood.load(make_pipeline(steps.StandardScaler(), forest()).fit(X, Y))
    with pytest.raises(sapwood.SapwoodError, match="original rows"):
        model.with_transformed_rows()


def test_the_command_line_asks_for_and_takes_the_users_word(tmp_path, capsys):
    joblib.dump(make_pipeline(Sine(), forest()).fit(X[:200], Y[:200]), tmp_path / "m.joblib")
    table = as_file(np.sin(X[200:]).assign(y=Y), tmp_path)
    words = ["importance", str(tmp_path / "m.joblib"), "--method", "shap", "--data", str(table), "--json"]
    assert main(words) == 2
    assert "--transformed" in capsys.readouterr().err
    assert main([*words, "--transformed"]) == 0
    raw = json.loads(capsys.readouterr().out)["raw"]
    assert max(raw, key=raw.get) == "driver"


class Shifting:
    def predict(self, X):
        return super().predict(X) + 1


class Shifted(Shifting, RandomForestRegressor):
    pass


class HeirOfShifted(Shifted):
    pass


class Rounding(DecisionTreeRegressor):
    def _validate_X_predict(self, X, check_input):
        return super()._validate_X_predict(np.round(X), check_input)


class ShiftedPipeline(Shifting, Pipeline):
    pass


class ShiftedBooster(Shifting, xgboost.XGBRegressor):
    pass


class Logging(RandomForestRegressor):
    def fit(self, X, y):
        self.seen = len(X)
        return super().fit(X, y)


class PlainScaler(steps.StandardScaler):
    pass


def test_a_subclass_that_changes_prediction_anywhere_in_its_ancestry_is_refused():
    patched = forest()
    patched.predict = len
    pipeline = ShiftedPipeline([("trees", forest())])
    for estimator in (
        Shifted(2),
        HeirOfShifted(2),
        Rounding(),
        pipeline,
        ShiftedBooster(n_estimators=2),
        patched,
    ):
        with pytest.raises(sapwood.SapwoodError, match="not a tree model that Sapwood reads"):
            sapwood.load(estimator.fit(X, Y))


def test_a_live_subclass_that_changes_only_fitting_is_read():
    fitted = make_pipeline(PlainScaler(), Logging(2)).fit(X, Y)
    np.testing.assert_allclose(sapwood.load(fitted).predict_raw(X)[:, 0], fitted.predict(X))


def log_loss(truth, margin):
    chance = 1 / (1 + np.exp(-margin))
    return chance - truth, chance * (1 - chance)


EVENT = (Y > 0).astype(int)
OBJECTIVES = {
    "LightGBM's own": (lgb(lightgbm.LGBMClassifier, objective=log_loss), EVENT, {"raw_score": True}),
    "XGBoost's own": (xgb(objective=log_loss), EVENT, {"output_margin": True}),
    "survival": (xgb(objective="survival:cox"), np.exp(-Y / 2), {"output_margin": True}),
    "hinge": (xgb(xgboost.XGBClassifier, objective="binary:hinge"), EVENT, {"output_margin": True}),
}


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_an_unknown_objective_is_explained_but_not_scored(objective, tmp_path):
    fitted, target, raw = OBJECTIVES[objective]
    want = fitted.fit(X[:200], target[:200]).predict(X, **raw)
    for model in forms(fitted, tmp_path):
        shap = model.shap(X)
        np.testing.assert_allclose((shap.base + shap.values.sum(axis=1))[:, 0], want, atol=1e-5)
        assert model.importance().values.argmax() == 0
        attached = model.attach(X[200:], target[200:]).prepared()
        np.testing.assert_allclose(attached.explain_row(1).predicted, want[200], atol=1e-5)
        for refused in (attached.audit, attached.headline, lambda m=attached: m.importance("permutation")):
            with pytest.raises(sapwood.SapwoodError, match="objective"):
                refused()


def test_an_objective_from_a_later_xgboost_has_no_known_start(tmp_path):
    saved = json.loads(xgb().fit(X, Y).get_booster().save_raw("json"))
    saved["learner"]["objective"]["name"] = "reg:novel"
    (tmp_path / "m.json").write_text(json.dumps(saved))
    model = sapwood.load(tmp_path / "m.json")
    assert any("start value" in note for note in model.shap(X).notes)
    with pytest.raises(sapwood.SapwoodError, match="“reg:novel”"):
        model.predict_raw(X)
