import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

import sapwood
from sapwood.cli import main
from sapwood.model.formats.document import document_bytes, parse_document
from sapwood.model.tree.settings import ChartSettings, GrowingLimits, Settings
from sapwood.resources import example_path


def test_every_setting_comes_back_and_defaults_are_not_written():
    ensemble = sapwood.load(example_path("one-split")).ensemble
    assert b"settings" not in document_bytes(ensemble)
    chart = ChartSettings("shap", True, 0, True, "brier", True, True)
    settings = Settings("textbook", chart, GrowingLimits(7, 11))
    assert parse_document(document_bytes(replace(ensemble, settings=settings))).settings == settings


def test_the_saved_convention_is_the_default_of_scripts_and_commands(tmp_path, capsys):
    X = np.random.default_rng(0).normal(size=(40, 3))
    forest = RandomForestRegressor(4, max_depth=2, random_state=0).fit(X, X[:, 0] ** 3 + X[:, 1])
    raw = sum(tree.tree_.compute_feature_importances(normalize=False) for tree in forest)
    textbook = {f"x{k}": share for k, share in enumerate(raw / raw.sum())}
    path = tmp_path / "forest.sapwood"
    sapwood.Model(replace(sapwood.load(forest).ensemble, settings=Settings("textbook"))).save(path)

    model = sapwood.load(path)
    assert model.importance().shares == pytest.approx(textbook)
    assert model.importance(convention="library").share_values == pytest.approx(forest.feature_importances_)
    assert sum(model.importance("frequency").raw.values()) == sum(tree.get_n_leaves() - 1 for tree in forest)
    assert main(["importance", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["shares"] == pytest.approx(textbook)
