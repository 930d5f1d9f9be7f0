"""Folders laid out as MLflow 3's save_model writes them."""

import json
import pickle
import random

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
import yaml
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sapwood

X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["age", "debt"])
Y = X.age + 2 * X.debt


def packaged(tmp_path, flavours, signature=True):
    folder = tmp_path / "churn"
    folder.mkdir(exist_ok=True)
    manifest = {"flavors": {"python_function": {"loader_module": "mlflow.sklearn"}, **flavours}}
    if signature:
        inputs = json.dumps([{"type": "double", "name": name, "required": True} for name in X])
        manifest["signature"] = {"inputs": inputs, "outputs": None, "params": None}
    (folder / "MLmodel").write_text(yaml.safe_dump(manifest))
    return folder


def pickled(tmp_path, fitted, **options):
    folder = packaged(tmp_path, {"sklearn": {"pickled_model": "model.pkl"}}, **options)
    (folder / "model.pkl").write_bytes(pickle.dumps(fitted))
    return folder


@pytest.mark.parametrize("steps", [(), (StandardScaler(),)])
def test_the_signature_names_the_columns_of_a_model_that_has_none(tmp_path, steps):
    fitted = make_pipeline(*steps, RandomForestRegressor(3, random_state=0)).fit(X.to_numpy(), Y)
    folder = pickled(tmp_path, fitted)
    for path in (folder, folder / "MLmodel"):
        sapwood.load(path).save(tmp_path / "saved.sapwood")
        model = sapwood.load(tmp_path / "saved.sapwood")
        assert (model.ensemble.title, model.feature_names) == ("churn", ["age", "debt"])
        np.testing.assert_allclose(model.predict_raw(X[["debt", "age"]])[:, 0], fitted.predict(X.to_numpy()))


def test_a_model_keeps_its_own_names_and_needs_no_signature(tmp_path):
    fitted = RandomForestRegressor(2).fit(X[["debt", "age"]], Y)
    assert sapwood.load(pickled(tmp_path, fitted)).feature_names == ["debt", "age"]
    assert sapwood.load(pickled(tmp_path, fitted, signature=False)).feature_names == ["debt", "age"]


def test_boosters_open(tmp_path):
    booster = xgboost.XGBRegressor(n_estimators=2, n_jobs=1).fit(X, Y)
    folder = packaged(tmp_path, {"xgboost": {"data": "model.ubj"}})
    booster.save_model(folder / "model.ubj")
    np.testing.assert_allclose(sapwood.load(folder).predict_raw(X)[:, 0], booster.predict(X), atol=1e-5)
    booster = lightgbm.LGBMRegressor(n_estimators=2, n_jobs=1, verbose=-1).fit(X, Y).booster_
    booster.save_model(packaged(tmp_path, {"lightgbm": {"data": "model.lgb"}}) / "model.lgb")
    np.testing.assert_allclose(sapwood.load(folder).predict_raw(X)[:, 0], booster.predict(X))


def test_no_path_leads_outside_the_folder(tmp_path):
    outside = tmp_path / "other.pkl"
    outside.write_bytes(pickle.dumps(RandomForestRegressor(2).fit(X, Y)))
    (packaged(tmp_path, {}) / "link.pkl").symlink_to(outside)
    for name in ("../other.pkl", str(outside), "link.pkl"):
        with pytest.raises(sapwood.SapwoodError, match="outside"):
            sapwood.load(packaged(tmp_path, {"sklearn": {"pickled_model": name}}))


def test_other_folders_are_refused_with_the_cause(tmp_path):
    with pytest.raises(sapwood.SapwoodError, match="no MLmodel"):
        sapwood.load(tmp_path)
    with pytest.raises(sapwood.SapwoodError, match="flavours"):
        sapwood.load(packaged(tmp_path, {}))
    with pytest.raises(sapwood.SapwoodError, match="whole folder"):
        sapwood.load(packaged(tmp_path, {"catboost": {"data": "model.cb"}}))


def test_fuzz_a_damaged_manifest_is_refused_or_opens(tmp_path):
    manifest = pickled(tmp_path, RandomForestRegressor(1, max_depth=1).fit(X.to_numpy(), Y)) / "MLmodel"
    whole, chance = manifest.read_bytes(), random.Random(0)
    pieces = [b"", b"\0", b"\xff", b"[", b"{", b"&a ", b"*a", b"!!python/name:x ", b'"\\U7fffffff"', b": "]
    for _ in range(300):
        at = chance.randrange(len(whole))
        manifest.write_bytes(whole[:at] + chance.choice(pieces) + whole[at + chance.randrange(12) :])
        try:
            model = sapwood.load(manifest)
        except sapwood.SapwoodError:
            continue
        assert len(model.feature_names) == 2
