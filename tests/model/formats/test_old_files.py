"""What the corpus does not show of files from old versions, and of dill's."""

import json
import struct

import dill
import numpy as np
import pytest
import xgboost
from sklearn.ensemble import GradientBoostingRegressor

import sapwood
from helpers.trees import CORPUS


def test_files_saved_with_dill(tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 2))
    for fitted in (GradientBoostingRegressor(n_estimators=2), xgboost.XGBRegressor(n_estimators=2, n_jobs=1)):
        (tmp_path / "m.pkl").write_bytes(dill.dumps(fitted.fit(X, X[:, 0])))
        got = sapwood.load(tmp_path / "m.pkl").predict_raw(X)
        np.testing.assert_allclose(got[:, 0], fitted.predict(X), atol=1e-6)


def test_an_old_pickle_keeps_its_names_and_labels():
    model = sapwood.load(CORPUS / "xgb090_wrapper" / "model.pkl")
    assert (model.feature_names[:2], model.classes) == (["age", "income"], ["high", "low", "mid"])


def test_a_file_from_an_old_wrapper_keeps_its_labels_and_its_marker(tmp_path):
    saved = json.loads((CORPUS / "xgb10_binary" / "model.json").read_text())
    saved["learner"]["attributes"]["scikit_learn"] = json.dumps({"classes_": ["no", "yes"], "missing": -9})
    (tmp_path / "m.json").write_text(json.dumps(saved))
    model = sapwood.load(tmp_path / "m.json")
    assert model.classes == ["no", "yes"]
    assert model.predict_raw(np.full((1, 7), -9.0)) == model.predict_raw(np.full((1, 7), np.nan))


def test_a_binary_that_claims_more_than_it_holds_is_refused(tmp_path):
    data = (CORPUS / "xgb090_binary_pruned" / "model.bin").read_bytes()
    trees_at = data.index(b"gbtree") + 6
    for claim_at in (trees_at, trees_at + 164):
        (tmp_path / "m.bin").write_bytes(data[:claim_at] + struct.pack("<i", 10**7) + data[claim_at + 4 :])
        with pytest.raises(sapwood.SapwoodError, match="damaged"):
            sapwood.load(tmp_path / "m.bin")


def test_lightgbm_2_has_no_cover_and_its_forests_no_known_link(tmp_path):
    with pytest.raises(sapwood.SapwoodError, match="no cover"):
        sapwood.load(CORPUS / "lgb21_multiclass" / "model.txt").importance("cover")
    text = (CORPUS / "lgb22_forest" / "model.txt").read_text()
    (tmp_path / "m.txt").write_text(text.replace("objective=regression", "objective=binary sigmoid:1"))
    assert sapwood.load(tmp_path / "m.txt").ensemble.link == "unknown"


def test_an_unreadable_old_estimator_is_refused_for_its_age(tmp_path):
    data = (CORPUS / "sk019_tree" / "model.pkl").read_bytes()
    (tmp_path / "m.pkl").write_bytes(data.replace(b"n_features_", b"n_columns__"))
    with pytest.raises(sapwood.SapwoodError, match=r"before 0\.22"):
        sapwood.load(tmp_path / "m.pkl")


def test_the_first_lightgbm_is_refused_for_its_age(tmp_path):
    text = (CORPUS / "lgb20_binary" / "model.txt").read_text()
    (tmp_path / "m.txt").write_text(text.replace("num_cat=", "default_value="))
    with pytest.raises(sapwood.SapwoodError, match=r"before 2\.0\.10"):
        sapwood.load(tmp_path / "m.txt")
