"""Small fitted models, and the check that Sapwood predicts as their library does."""

import joblib
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor

import sapwood


def sample(rows=400):
    """y depends on driver and second only."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["driver", "second", "n1", "n2"])
    return X, 2 * X.driver + X.second + rng.normal(size=rows)


def levels(values):
    return np.digitize(values, [-1, -0.3, 0.3, 1])


def forest():
    return RandomForestRegressor(4, random_state=0)


def xgb(kind=xgboost.XGBRegressor, **options):
    return kind(**{"n_estimators": 10, "max_depth": 3, "n_jobs": 1, **options})


def lgb(kind=lightgbm.LGBMRegressor, **options):
    return kind(n_estimators=10, num_leaves=8, verbose=-1, n_jobs=1, min_data_per_group=5, **options)


def on(column, step):
    return make_column_transformer((step, [column]), remainder="passthrough")


def forms(fitted, folder):
    """The live object, its file, and the document saved from that."""
    joblib.dump(fitted, folder / "model.joblib")
    sapwood.load(folder / "model.joblib").save(folder / "model.sapwood")
    return [sapwood.load(source) for source in (fitted, folder / "model.joblib", folder / "model.sapwood")]


def agrees(fitted, rows, folder, given=None):
    want = fitted.predict(rows)
    for model in forms(fitted, folder):
        got = model.predict_raw(rows if given is None else given)
        np.testing.assert_allclose(got.reshape(want.shape), want, atol=1e-5)
    return model


def as_file(rows, folder):
    rows.to_csv(folder / "rows.csv", index=False)
    return folder / "rows.csv"
