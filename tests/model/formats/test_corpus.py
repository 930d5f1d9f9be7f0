"""Models saved by the real libraries, against those libraries' own answers."""

import json

import numpy as np
import pytest

import sapwood
from helpers.trees import CORPUS
from sapwood.model.compute.prediction import apply_link
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import prune
from sapwood.model.tree.questions import question

CASES = {
    path.parent.name: json.loads(path.read_text("utf-8")) for path in sorted(CORPUS.glob("*/expected.json"))
}
FILES = [
    (name, file)
    for name, case in CASES.items()
    for file in (case["model_file"], *case["extra"].get("other_files", ()))
]
REFUSED = {"model.dot": "Graphviz", ("sk_export_text", "model.txt"): "export_text"}
READABLE = [each for each in FILES if each not in REFUSED and each[1] not in REFUSED]


def assert_close(got, want, tolerance, scale=None):
    np.testing.assert_allclose(
        got, want, rtol=0, atol=tolerance * max(1, np.abs(want if scale is None else scale).max())
    )


@pytest.mark.parametrize(("name", "file"), READABLE)
def test_numbers_equal_the_library_before_and_after_saving(name, file, tmp_path):
    case, rows, original = CASES[name], CORPUS / name / "data.csv", sapwood.load(CORPUS / name / file)
    tolerance, raw, extra = (
        2e-6 if case["library"] == "xgboost" else 1e-10,
        case["raw_prediction"],
        case["extra"],
    )
    original.save(tmp_path / "saved.sapwood")
    reopened = sapwood.load(tmp_path / "saved.sapwood")
    assert (len(reopened.ensemble.trees), reopened.ensemble.node_count) == (case["n_trees"], case["n_nodes"])
    np.testing.assert_array_equal(reopened.predict_raw(rows), original.predict_raw(rows))
    assert reopened.importance().raw == original.importance().raw

    assert_close(reopened.predict_raw(rows), raw, tolerance)
    if "prediction" in extra:
        want = np.array(extra["prediction"])
        assert_close(
            apply_link(reopened.ensemble, reopened.predict_raw(rows))[:, -want.shape[1] :], want, tolerance
        )
    for method, library in case["importance"].items():
        result, want = reopened.importance(method), extra.get(f"{method}_from_means", list(library.values()))
        exact = method == "mdi" and "mdi_from_means" not in extra
        assert_close(
            result.share_values if method == "mdi" else result.values, want, 1e-10 if exact else 2e-6
        )
    if case["library"] == "catboost":
        assert_close(reopened.importance().values, extra["prediction_values_change"], 1e-10)

    shap = reopened.shap(rows)
    assert list(shap.names) == reopened.feature_names
    assert_close(shap.base + shap.values.sum(axis=1), raw, tolerance)
    if "shap" in case:
        assert_close(shap.values[:10], case["shap"]["values"], tolerance, raw)


@pytest.mark.parametrize(("name", "file"), sorted(set(FILES) - set(READABLE)))
def test_lossy_files_are_refused_with_a_remedy(name, file):
    with pytest.raises(sapwood.SapwoodError, match=REFUSED.get(file) or REFUSED[name, file]):
        sapwood.load(CORPUS / name / file)


def test_the_textbook_convention_averages_raw_values():
    model = sapwood.load(CORPUS / "sk_forest_bootstrap" / "model.joblib")
    assert model.importance("mdi", convention="textbook").shares["age"] == pytest.approx(0.3066, abs=5e-5)


def test_the_user_is_told_where_the_library_is_wrong():
    assert "differs" in sapwood.load(CORPUS / "sk_reg_huge_offset" / "model.joblib").importance().notes[-1]
    assert "Same as" in sapwood.load(CORPUS / "sk_reg_squared" / "model.joblib").importance().notes[-1]


def test_early_stopping_can_be_applied():
    name = "xgb_regression_early_stop"
    stopped = sapwood.load(CORPUS / name / "model.json").stopped_early()
    assert_close(
        stopped.predict_raw(CORPUS / name / "data.csv"), CASES[name]["extra"]["raw_prediction_at_best"], 2e-6
    )


def test_a_pruned_boosters_leaf_is_the_weighted_mean_of_those_removed():
    path = CORPUS / "xgb_binary_missing" / "model.json"
    saved = json.loads(path.read_text())["learner"]["gradient_booster"]["model"]["trees"][0]
    leaves = np.array(saved["left_children"]) < 0
    want = np.average(
        np.array(saved["split_conditions"])[leaves], weights=np.array(saved["sum_hessian"])[leaves]
    )
    assert prune(sapwood.load(path).ensemble, Place(0, 0)).trees[0].output[0, 0] == pytest.approx(
        want, abs=1e-6
    )


def test_a_pipelines_questions_are_in_the_users_terms():
    ensemble = sapwood.load(CORPUS / "sk_pipeline" / "model.joblib").ensemble
    asked = [question(ensemble, tree, node) for tree in ensemble.trees for node in tree.shape.splits]
    assert all(18 < each.limit < 80 for each in asked if each.subject == "age")
    assert {(each.text(), each.yes) for each in asked if each.subject == "plan"} >= {
        ("plan is pro", 1),
        ("plan is free", 1),
    }
