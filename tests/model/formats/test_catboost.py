"""CatBoost's categories. The corpus has its answers, and where it is installed it is asked as well."""

import json
import pickle
import struct

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sapwood
from helpers.trees import CORPUS
from sapwood.model.analyses.drift import ManyUnknownLabels, UnknownLabels, drift, fit_notices
from sapwood.model.analyses.importance.permutation import shuffles
from sapwood.model.common.errors import DamagedFile
from sapwood.model.tables.inputs import match_inputs
from sapwood.model.tables.rows import unlabelled_rows
from sapwood.model.tree.hashing import Hashing, KnownHashes, hash_of
from sapwood.model.tree.questions import question

LABELLED = ["city", "plan", "shop"]
COMBINED = "cat_combinations_regression"


def case(name):
    folder = CORPUS / name
    frame = pd.read_csv(folder / "data.csv")
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    return sapwood.load(folder / "model.cbm"), frame.drop(columns="target"), frame["target"], expected


def rows_of(model, X):
    return unlabelled_rows(match_inputs(model.ensemble, X))


@pytest.fixture(params=["from scratch", "CatBoost"])
def predict(request):
    """Of whole changed rows. Sapwood's own such predictions are held to the corpus elsewhere."""
    path = CORPUS / COMBINED / "model.cbm"
    if request.param == "CatBoost":
        return pytest.importorskip("catboost").CatBoostRegressor().load_model(str(path)).predict
    model = sapwood.load(path)
    return lambda frame: model.predict_raw(frame)[:, 0]


@pytest.mark.parametrize("name", ["cat_ctr_labels", "cat_ctr_binary"])
def test_hashes_equal_catboosts(name):
    for hashes in case(name)[3]["extra"]["label_hashes"].values():
        assert {label: hash_of(label) % 2**32 for label in hashes} == hashes


@pytest.mark.parametrize(
    "name", [COMBINED, "cat_combinations_binary", "cat024_combinations", "cat_ctr_kinds"]
)
def test_the_labels_of_training_are_recovered_from_the_keys(name):
    model, _, _, expected = case(name)
    complete = [each for each in model.ensemble.features if each.hashing and each.hashing.known.complete]
    assert complete
    for feature in complete:
        listed = expected["extra"]["label_hashes"][feature.name]
        trained = {code for label, code in listed.items() if label not in (f"new {feature.name}", "77")}
        assert {code % 2**32 for code in feature.hashing.known.hashes} == trained


def test_results_go_by_the_users_columns():
    model, X, y, _ = case(COMBINED)
    assert model.feature_names == model.input_names == list(X.columns)
    assert model.importance().names == model.shap(X).names == tuple(X.columns)
    assert model.importance("shap", X).names == tuple(X.columns)
    assert {finding.name for finding in model.audit(X, y, surely_held_out=True).features} == set(X.columns)


def test_permutation_shuffles_the_column_and_derives_again(predict):
    model, X, y, _ = case(COMBINED)
    got = model.importance("permutation", X, y, metric="squared_error", repeats=3).raw
    loss = ((predict(X) - y) ** 2).mean()
    for name in X.columns:
        shuffled = (X.assign(**{name: X[name].to_numpy()[donors]}) for donors in shuffles(len(X), 3, 0))
        want = np.mean([((predict(frame) - y) ** 2).mean() for frame in shuffled]) - loss
        assert got[name] == pytest.approx(want, abs=1e-9), name


def test_dependence_sets_the_column_and_derives_again(predict):
    model, X, _, _ = case(COMBINED)
    result = model.dependence(X, points=12)
    assert result.names == tuple(X.columns)
    assert set(result.grid["city"]) == set(X["city"])
    for name in X.columns:
        want = [predict(X.assign(**{name: value})).mean() for value in result.grid[name].tolist()]
        np.testing.assert_allclose(result.values[name][:, 0], want, atol=1e-9)


def test_a_what_if_row_derives_again(predict):
    model, X, _, _ = case(COMBINED)
    for changes in ({"city": "Lima"}, {"plan": "pro", "age": 70}, {"shop": 17, "ratio": 0.1}, {"city": "Oz"}):
        for row in range(1, 6):
            result = model.explain_row(row, changes, X=X)
            want = predict(X.assign(**changes))[result.row - 1]
            assert result.prediction == pytest.approx(want, abs=1e-9)
            assert result.base + result.values.sum() == pytest.approx(want, abs=1e-9)
    assert "Oz" in result.notes[0]


@pytest.mark.filterwarnings("ignore::sapwood.SapwoodWarning")
def test_reasons_are_catboosts_largest_shap_values():
    model, X, _, expected = case(COMBINED)
    values = np.array(expected["shap"]["values"])[:, :, 0]
    scored, strongest = model.predict(X[:10], reasons=1), np.abs(values).argmax(axis=1)
    assert list(scored["sapwood_reason_1"]) == list(X.columns[strongest])
    np.testing.assert_allclose(scored["sapwood_reason_1_size"], values[np.arange(10), strongest], atol=1e-9)
    np.testing.assert_allclose(model.predict(X)["sapwood_prediction"], np.ravel(expected["raw_prediction"]))


@pytest.mark.parametrize(
    "name", [COMBINED, "cat_combinations_multiclass", "cat_ctr_binary", "cat_onehot_binary"]
)
def test_interactions_divide_catboosts_shap_values(name):
    model, X, _, expected = case(name)
    result = model.interactions(X[:10])
    np.testing.assert_allclose(result.values.sum(axis=2), expected["shap"]["values"], atol=1e-9)
    np.testing.assert_allclose(result.values, result.values.swapaxes(1, 2), atol=1e-12)
    assert model.partners(X[:10], column="city").of("city") == pytest.approx(result.partners.of("city"))


@pytest.mark.parametrize("name", [COMBINED, "cat_combinations_binary", "cat_ctr_binary", "cat_onehot_binary"])
def test_interactions_equal_catboosts(name):
    catboost = pytest.importorskip("catboost")
    model, X, _, _ = case(name)
    fitted = catboost.CatBoost().load_model(str(CORPUS / name / "model.cbm"))
    pool = catboost.Pool(X[:10], cat_features=LABELLED)
    want = fitted.get_feature_importance(pool, type="ShapInteractionValues")[:, :-1, :-1]
    pairs = ~np.eye(len(X.columns), dtype=bool)  # with combinations, CatBoost's own parts do not add up
    np.testing.assert_allclose(model.interactions(X[:10]).values[:, pairs, 0], want[:, pairs], atol=1e-9)


@pytest.mark.parametrize("name", ["cat_ctr_binary", "cat_onehot_binary", "cat_ctr_kinds"])
def test_cards_name_the_labels_once_a_table_is_attached(name, tmp_path):
    model, X, _, _ = case(name)
    assert not any("is pro" in model.rules(tree).text() for tree in range(len(model.ensemble.trees)))
    attached = model.attach(CORPUS / name / "data.csv", "target")
    ensemble, checked = attached.ensemble, 0
    columns = match_inputs(ensemble, X).encode(slice(None))
    for tree in ensemble.trees:
        for node in tree.shape.splits.tolist():
            if (asked := question(ensemble, tree, node)).test == "in":
                holds = X[asked.subject].astype(str).isin(asked.labels)
                branch = tree.condition(node).route(columns[tree.feature[node]])
                np.testing.assert_array_equal(branch == asked.yes, holds)
                checked += bool(holds.any())
    assert checked
    attached.save(tmp_path / "saved.sapwood")
    assert '"pro"' not in (tmp_path / "saved.sapwood").read_text("utf-8")
    reopened = sapwood.load(tmp_path / "saved.sapwood").with_attached_rows()
    assert reopened.rules().text() == attached.rules().text()


def test_json_that_was_saved_with_its_pool_names_the_labels_itself():
    model = sapwood.load(CORPUS / "cat_ctr_labels" / "model.json")
    assert any("Zürich HB" in model.rules(tree).text() for tree in range(len(model.ensemble.trees)))


def test_a_combination_is_named_with_its_parts_and_refused_as_sql():
    model, _, _, _ = case(COMBINED)
    ensemble = model.ensemble
    number = next(
        number
        for number, tree in enumerate(ensemble.trees)
        if any(len(ensemble.parts_of(each)) > 1 for each in tree.feature[tree.shape.splits])
    )
    text = model.rules(number).text()
    assert " × " in text
    assert ": joint " in text
    with pytest.raises(sapwood.SapwoodError, match="hashes"):
        model.rules(number).sql()


def test_a_whole_number_is_hashed_as_training_spelled_it():
    model, X, _, expected = case("cat_ctr_binary")
    for frame in (X.astype({"shop": float}), X.astype({"shop": str}), X.astype({"shop": "category"})):
        np.testing.assert_allclose(model.predict_raw(frame), expected["raw_prediction"], atol=1e-10)
    polars = pl.DataFrame({name: X[name].tolist() for name in X.columns})
    np.testing.assert_allclose(model.predict_raw(polars), expected["raw_prediction"], atol=1e-10)


@pytest.mark.parametrize(
    ("trained", "cell", "means"),
    [
        (["3"], "3.0", "3"),
        (["3.0"], "3", "3.0"),
        (["007", "7"], "007", "007"),
        (["7"], "007", "7"),
        (["0", "1"], "true", "1"),
        (["True", "False"], "false", "False"),
        (["NA", "nan"], "NA", "NA"),
        (["a", "nan"], "NA", "nan"),
        ([" Private"], "Private", " Private"),
        (["a"], "A", "A"),
    ],
)
def test_a_cell_of_a_file_takes_the_spelling_that_the_model_knows(trained, cell, means):
    hashing = Hashing(KnownHashes(frozenset(map(hash_of, trained)), complete=True))
    assert hashing.apply(np.array([0]), [cell], exact=False).tolist() == [hash_of(means)]
    assert hashing.apply(np.array([0]), [cell], exact=True).tolist() == [hash_of(cell)]


def test_a_missing_label_is_refused():
    model, X, _, expected = case("cat_ctr_binary")
    X.loc[3, "city"] = None  # which no split asks about
    np.testing.assert_allclose(model.predict_raw(X), expected["raw_prediction"], atol=1e-10)
    X.loc[3, "plan"] = None
    with pytest.raises(sapwood.SapwoodError, match=r"plan.*missing value"):
        model.predict_raw(X)


def test_labels_that_the_model_does_not_know_are_reported():
    model, X, _, _ = case("cat_ctr_binary")
    unknown = [
        note for note in fit_notices(model.ensemble, rows_of(model, X)) if isinstance(note, UnknownLabels)
    ]
    assert any("new plan" in note for note in unknown)
    assert not any(isinstance(note, ManyUnknownLabels) for note in unknown)
    for name in ("cat_ctr_binary", "cat_onehot_binary"):
        model, X, _, _ = case(name)
        notes = fit_notices(model.ensemble, rows_of(model, X.assign(plan=X["plan"].str.upper())))
        assert any(isinstance(note, ManyUnknownLabels) and "“plan”" in note for note in notes)


def test_drift_blames_only_the_column_that_changed():
    model, X, _, _ = case(COMBINED)
    X = pd.concat([X] * 5)

    def blamed(frame):
        found = drift(model.ensemble, rows_of(model, frame))
        return [name for name, misfit in zip(found.names, found.misfit, strict=True) if misfit]

    assert blamed(X) == []
    assert blamed(X.assign(age=X["age"].fillna(40) * 1000)) == ["age"]


def test_text_features_are_refused(tmp_path):
    saved = json.loads((CORPUS / "cat_ctr_binary" / "model.json").read_text("utf-8"))
    saved["features_info"]["text_features"] = [{"feature_index": 0}]
    (tmp_path / "model.json").write_text(json.dumps(saved))
    with pytest.raises(sapwood.SapwoodError, match="text or embedding"):
        sapwood.load(tmp_path / "model.json")


def test_a_cut_file_or_a_false_length_is_refused(tmp_path):
    data = (CORPUS / COMBINED / "model.cbm").read_bytes()
    (length,) = struct.unpack_from("<I", data, 4)
    huge = b"\xff\xff\xff\x7f"
    changed = [data[:4] + huge + data[8:], data[: 8 + length] + huge + data[12 + length :]]
    for broken in (*changed, *(data[:end] for end in range(4, len(data), 997))):
        (tmp_path / "model.cbm").write_bytes(broken)
        with pytest.raises(DamagedFile):
            sapwood.load(tmp_path / "model.cbm")


def test_a_file_without_biases_starts_from_zero(tmp_path):
    model, X, _, expected = case(COMBINED)
    data = (CORPUS / COMBINED / "model.cbm").read_bytes()
    biases = struct.pack("<Id", 1, *model.ensemble.base)
    assert data.count(biases) == 1
    (tmp_path / "model.cbm").write_bytes(data.replace(biases, bytes(len(biases))))
    got = sapwood.load(tmp_path / "model.cbm").predict_raw(X)
    np.testing.assert_allclose(got + model.ensemble.base, expected["raw_prediction"], atol=1e-10)


def test_an_unnamed_model_leaves_out_a_spare_column_called_target():
    _, X, y, expected = case("cat024_combinations")
    unnamed = sapwood.load(CORPUS / "cat024_combinations" / "model.json")
    np.testing.assert_allclose(
        unnamed.predict_raw(X.assign(target=y)), expected["raw_prediction"], atol=1e-10
    )
    with pytest.raises(sapwood.SapwoodError, match="takes 10 columns"):
        unnamed.predict_raw(X.assign(price=y))


def awkward_rows(count=400):
    generator = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "code": generator.choice(["007", "7", "07", "12", "3.0"], count),
            "flag": generator.random(count) < 0.5,
            "size": generator.choice([1, 2, 3, -4], count),
            "region": generator.choice(["NA", "EU", "None", "nan", " x"], count),
            "amount": np.where(generator.random(count) < 0.1, np.nan, generator.normal(size=count)),
        }
    )
    effects = [
        X[name].map(dict(zip(X[name].unique(), generator.normal(size=5), strict=False)))
        for name in X.columns[:4]
    ]
    return X, sum(effects) + effects[0] * effects[3] * X["amount"].fillna(2)


@pytest.mark.parametrize(
    "options",
    [
        {"max_ctr_complexity": 4, "model_size_reg": 0, "nan_mode": "Max"},
        {"one_hot_max_size": 10},
        {"grow_policy": "Lossguide", "max_leaves": 9, "one_hot_max_size": 1},
    ],
)
def test_a_live_model_with_awkward_labels(options, tmp_path):
    catboost = pytest.importorskip("catboost")
    X, y = awkward_rows()
    fitted = catboost.CatBoostRegressor(iterations=40, verbose=0, allow_writing_files=False, **options)
    fitted.fit(X, y, cat_features=list(X.columns[:4]))
    X.to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(fitted, 2))
    for model in (sapwood.load(fitted), sapwood.load(tmp_path / "model.pkl")):
        for rows in (X, tmp_path / "rows.csv"):
            np.testing.assert_allclose(model.predict_raw(rows)[:, 0], fitted.predict(X), atol=1e-10)
        np.testing.assert_allclose(model.importance().values, fitted.feature_importances_, atol=1e-9)


@pytest.mark.parametrize("form", ["cbm", "json"])
def test_a_probability_threshold_decides_the_class(form, tmp_path):
    catboost = pytest.importorskip("catboost")
    X, y = awkward_rows()
    fitted = catboost.CatBoostClassifier(iterations=20, verbose=0, allow_writing_files=False)
    fitted.fit(X, np.where(y > y.median(), "yes", "no"), cat_features=list(X.columns[:4]))
    usual = fitted.predict(X)
    fitted.set_probability_threshold(0.2)
    fitted.save_model(str(tmp_path / "model"), format=form)
    got = list(sapwood.load(tmp_path / "model").predict(X)["sapwood_prediction"])
    assert got == list(fitted.predict(X)) != list(usual)


def test_behind_a_pipeline_it_takes_transformed_rows():
    catboost = pytest.importorskip("catboost")
    X, y = awkward_rows()
    labelled = list(X.columns[:4])
    steps = make_column_transformer(
        (StandardScaler(), ["amount"]), ("passthrough", labelled), verbose_feature_names_out=False
    ).set_output(transform="pandas")
    last = catboost.CatBoostRegressor(
        iterations=20, verbose=0, allow_writing_files=False, cat_features=labelled
    )
    fitted = make_pipeline(steps, last).fit(X, y)
    with pytest.raises(sapwood.SapwoodError, match="with categorical features"):
        sapwood.load(fitted).predict_raw(X)
    rows = steps.transform(X)
    got = sapwood.load(fitted).with_transformed_rows().predict_raw(rows)
    np.testing.assert_allclose(got[:, 0], last.predict(rows), atol=1e-10)


def test_what_cannot_be_read_exactly_is_refused_with_a_remedy_that_works(tmp_path):
    catboost = pytest.importorskip("catboost")
    X, y = awkward_rows()
    quiet = {"iterations": 20, "verbose": 0, "allow_writing_files": False}
    with pytest.raises(sapwood.SapwoodError, match="not fitted"):
        sapwood.load(catboost.CatBoostRegressor())
    vectors = pd.DataFrame({"vector": list(np.random.default_rng(0).normal(size=(len(y), 3)))})
    embedded = catboost.CatBoostClassifier(**quiet).fit(vectors, y > 0, embedding_features=["vector"])
    with pytest.raises(sapwood.SapwoodError, match="text or embedding"):
        sapwood.load(embedded)
    kinds = ["Borders:TargetBorderCount=1", "Borders:TargetBorderCount=4"]
    fitted = catboost.CatBoostRegressor(simple_ctr=kinds, **quiet).fit(X, y, cat_features=list(X.columns[:4]))
    fitted.save_model(str(tmp_path / "model.json"), format="json")
    with pytest.raises(sapwood.SapwoodError, match="cbm"):
        sapwood.load(tmp_path / "model.json")
    np.testing.assert_allclose(sapwood.load(fitted).predict_raw(X)[:, 0], fitted.predict(X), atol=1e-10)
