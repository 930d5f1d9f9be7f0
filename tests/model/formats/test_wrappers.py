"""Wrappers and steps around a model, live, from files and from a saved document, against their libraries."""

import os
import pickle
import random
import re
import sqlite3

import category_encoders
import joblib
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import skops.io
import xgboost
from imblearn import ensemble as imbalanced
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as sampling_pipeline
from scipy import special
from sklearn import ensemble, metrics
from sklearn import preprocessing as steps
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sapwood
from helpers.fuzzing import check_sound, damaged, refused_or
from sapwood.cli import main
from sapwood.model.common.errors import TransformedRowsNeeded
from sapwood.model.common.notices import PartOnly
from sapwood.model.tree.edge_words import edge_labels

pytestmark = pytest.mark.filterwarnings("ignore")
Function = steps.FunctionTransformer


def sample(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.normal(size=240), "b": rng.integers(-6, 14, 240) * 1.0})
    return X, (X.a + np.sin(X.b) + rng.normal(size=240) / 2).to_numpy()


(X, Y), (NEW, NEW_Y) = sample(0), sample(1)
AMOUNT, NEW_AMOUNT = np.exp(Y / 2), np.exp(NEW_Y / 2)


def tree(kind=DecisionTreeRegressor):
    return kind(max_depth=4, random_state=0)


def forest():
    return ensemble.RandomForestClassifier(10, random_state=0)


def booster(kind=lightgbm.LGBMRegressor):
    return kind(n_estimators=5, min_child_samples=5, verbose=-1, n_jobs=1)


def each_way(fitted, folder, **options):
    joblib.dump(fitted, folder / "m.joblib")
    from_file = sapwood.load(folder / "m.joblib", **options)
    from_file.save(folder / "m.sapwood")
    return [sapwood.load(fitted, **options), from_file, sapwood.load(folder / "m.sapwood")]


def predictions(model, rows=NEW):
    return model.predict(rows)["sapwood_prediction"].to_numpy()


def by_sql(model, rows=NEW):
    with sqlite3.connect(":memory:") as database:
        rows.to_sql("data", database, index=False)
        return pd.read_sql(model.rules().sql(), database).sapwood_prediction.to_numpy()


def through(transformer, regressor=None):
    return TransformedTargetRegressor(regressor or tree(), transformer=transformer, check_inverse=False)


TARGETS = [
    Function(np.log1p, np.expm1),
    Function(np.sqrt, np.square),
    Function(np.log10, special.exp10),
    Function(np.reciprocal, np.reciprocal),
    steps.StandardScaler(),
    steps.MinMaxScaler(clip=True),
    steps.PowerTransformer(),
    steps.PowerTransformer("box-cox"),
    steps.QuantileTransformer(n_quantiles=30, output_distribution="normal"),
    make_pipeline(Function(np.log, np.exp), steps.RobustScaler()),
]


@pytest.mark.parametrize("transformer", TARGETS, ids=str)
def test_a_transformed_target_is_given_in_its_own_units(transformer, tmp_path):
    fitted = make_pipeline(steps.StandardScaler(), through(transformer)).fit(X, AMOUNT)
    want = fitted.predict(NEW)
    for model in each_way(fitted, tmp_path):
        np.testing.assert_allclose(predictions(model), want)
    np.testing.assert_allclose(by_sql(model), want)
    leaves = model.predict(NEW)["sapwood_leaf"].to_numpy() - 1
    np.testing.assert_allclose(model.rules().to_frame()["prediction"].to_numpy()[leaves], want)
    assert model.score(NEW, NEW_AMOUNT).metrics["r2"] == pytest.approx(metrics.r2_score(NEW_AMOUNT, want))


def test_effects_are_in_the_targets_units_and_shap_says_that_it_is_not():
    fitted = TransformedTargetRegressor(booster(), func=np.log1p, inverse_func=np.expm1).fit(X, AMOUNT)
    model = sapwood.load(fitted)
    effect = model.dependence(NEW, ["a"], points=5)
    want = [fitted.predict(NEW.assign(a=value)).mean() for value in effect.grid["a"]]
    np.testing.assert_allclose(effect.values["a"][:, 0], want)
    assert "in units of log1p(target)" in " ".join(model.importance("shap", NEW).notes)


def test_reasons_push_the_prediction_up_when_the_target_is_turned_round():
    plain = sapwood.load(tree().fit(X, Y)).predict(NEW, reasons=1)
    turned = sapwood.load(through(Function(np.negative, np.negative)).fit(X, Y)).predict(NEW, reasons=1)
    np.testing.assert_allclose(turned["sapwood_reason_1_size"], plain["sapwood_reason_1_size"])


def test_an_unknown_inverse_leaves_the_model_inside_as_a_part():
    fitted = through(Function(np.log, lambda values: np.exp(values))).fit(X, AMOUNT)
    with pytest.raises(sapwood.PartNeeded) as refusal:
        sapwood.load(fitted)
    assert refusal.value.parts == {"inner": "DecisionTreeRegressor"}
    np.testing.assert_allclose(
        predictions(sapwood.load(fitted, part="inner")), fitted.regressor_.predict(NEW)
    )


CUTOFFS = [
    FixedThresholdClassifier(forest(), threshold=0.3),
    FixedThresholdClassifier(forest(), threshold=0.1 + 0.2),
    FixedThresholdClassifier(forest(), threshold=0.7, pos_label=1),
    FixedThresholdClassifier(forest()),
    FixedThresholdClassifier(tree(DecisionTreeClassifier), threshold=0.2),
    FixedThresholdClassifier(booster(lightgbm.LGBMClassifier), threshold=0.4),
    FixedThresholdClassifier(
        ensemble.GradientBoostingClassifier(n_estimators=9, loss="exponential"),
        threshold=0.2,
        pos_label=1,
        response_method="decision_function",
    ),
    FixedThresholdClassifier(
        ensemble.AdaBoostClassifier(n_estimators=5), threshold=0.5, response_method="decision_function"
    ),
    TunedThresholdClassifierCV(forest(), cv=2),
    TunedThresholdClassifierCV(forest(), scoring="f1", cv=2),
    TunedThresholdClassifierCV(forest(), scoring=metrics.make_scorer(metrics.f1_score, pos_label=2), cv=2),
]


@pytest.mark.parametrize("wrapper", CUTOFFS, ids=lambda each: " ".join(str(each).split()))
def test_a_classifiers_own_cut_off_gives_its_labels(wrapper, tmp_path):
    y, new_y = 1 + (Y > 0.5), 1 + (NEW_Y > 0.5)
    want = wrapper.fit(X, y).predict(NEW)
    for model in each_way(wrapper, tmp_path):
        np.testing.assert_array_equal(predictions(model), want)
    for event in (1, 2):
        score = model.with_event(event).score(NEW, new_y)
        assert score.metrics["accuracy"] == pytest.approx(metrics.accuracy_score(new_y, want))
        np.testing.assert_array_equal(score.confusion(score.cutoff), metrics.confusion_matrix(new_y, want))
    if len(model.ensemble.trees) == 1:
        np.testing.assert_array_equal(by_sql(model), want)
        rules, leaves = model.rules(), model.predict(NEW)["sapwood_leaf"].to_numpy() - 1
        assert [int(rules.prediction(leaf)) for leaf in leaves] == want.tolist()
        assert rules.to_frame()["prediction"].cast(int).to_numpy()[leaves].tolist() == want.tolist()


def profit(y, predicted, pos_label=1):
    return metrics.f1_score(y, predicted, pos_label=pos_label)


def test_a_file_does_not_tell_which_class_a_scoring_function_takes(tmp_path):
    fitted = TunedThresholdClassifierCV(forest(), scoring=metrics.make_scorer(profit), cv=2).fit(
        X, 1 + (Y > 1)
    )
    np.testing.assert_array_equal(predictions(sapwood.load(fitted)), fitted.predict(NEW))
    joblib.dump(fitted, tmp_path / "m")
    with pytest.raises(sapwood.PartNeeded, match="positive class"):
        sapwood.load(tmp_path / "m")


@pytest.mark.parametrize(
    "fitted",
    [
        imbalanced.BalancedRandomForestClassifier(5, random_state=0),
        imbalanced.BalancedBaggingClassifier(n_estimators=4, random_state=0),
        imbalanced.RUSBoostClassifier(n_estimators=4, random_state=0),
        sampling_pipeline(steps.StandardScaler(), SMOTE(random_state=0), forest()),
    ],
    ids=lambda each: type(each).__name__,
)
def test_imbalanced_learn(fitted, tmp_path):
    want = fitted.fit(X, Y > 1).predict_proba(NEW)[:, 1]
    models = each_way(fitted, tmp_path)
    for model in models:
        np.testing.assert_allclose(model.predict(NEW)["sapwood_probability"], want)
    assert len({model.ensemble.origin.estimator for model in models}) == 1


WORDS = np.array(["low", "mid", "top"])[np.digitize(Y, [-0.5, 0.5])]
MEMBERS = [
    ("line", LogisticRegression()),
    ("gone", "drop"),
    ("wood", forest()),
    ("one", tree(DecisionTreeClassifier)),
]


@pytest.mark.parametrize(
    ("wrapper", "y", "names", "last"),
    [
        (
            ensemble.VotingClassifier(MEMBERS),
            WORDS,
            ["wood", "one"],
            lambda w, Z: w.classes_[w.estimators_[-1].predict(Z)],
        ),
        (
            ensemble.StackingClassifier(MEMBERS, cv=2),
            WORDS,
            ["wood", "one"],
            lambda w, Z: w.classes_[w.estimators_[-1].predict(Z)],
        ),
        (
            CalibratedClassifierCV(forest(), cv=2),
            WORDS,
            ["fold 1", "fold 2"],
            lambda w, Z: w.calibrated_classifiers_[-1].estimator.predict(Z),
        ),
        (
            OneVsRestClassifier(forest()),
            WORDS,
            ["class low", "class mid", "class top"],
            lambda w, Z: np.where(w.estimators_[-1].predict(Z), "top", "not top"),
        ),
        (
            through(steps.StandardScaler(), MultiOutputRegressor(tree())),
            np.column_stack([Y, 9 * AMOUNT]),
            ["output 1", "output 2"],
            lambda w, Z: w.predict(Z)[:, 1],
        ),
    ],
    ids=["voting", "stacking", "calibration", "classes", "outputs"],
)
def test_a_part_is_chosen_keeps_its_steps_and_says_what_it_is(wrapper, y, names, last, tmp_path):
    fitted = make_pipeline(steps.PowerTransformer(), wrapper).fit(X, y)
    for part in (None, "other"):
        with pytest.raises(sapwood.PartNeeded) as refusal:
            sapwood.load(fitted, part=part)
        assert list(refusal.value.parts) == names
    want = pd.Series(last(wrapper, fitted[0].transform(NEW)))
    for model in each_way(fitted, tmp_path, part=names[-1]):
        with pytest.warns(sapwood.SapwoodWarning, match=f"only the part “{names[-1]}”"):
            pd.testing.assert_series_equal(pd.Series(predictions(model)), want, check_dtype=False)
        assert model.ensemble.title.startswith(f"Part “{names[-1]}” of ")
    for result in (model.importance(), model.rules(), model.shap(NEW), model.dependence(NEW, points=3)):
        assert sum(isinstance(note, PartOnly) for note in result.notes) == 1
    assert model.rules().sql().startswith("-- This is only the part")
    np.testing.assert_array_equal(by_sql(model).shape, want.shape)


def test_models_saved_together(tmp_path, capsys):
    first, second = tree().fit(X, Y), booster().fit(X, Y)
    path = tmp_path / "m.pkl"
    path.write_bytes(pickle.dumps({"notes": [1, {"a": "b"}], "best": first, "folds": [first, second]}))
    assert main(["importance", str(path)]) == 2
    assert "“folds/2” (LGBMRegressor). Use --part" in capsys.readouterr().err
    assert main(["importance", str(path), "--part", "folds/2"]) == 0
    assert "only the part “folds/2” of 3 models" in capsys.readouterr().out
    np.testing.assert_allclose(predictions(sapwood.load([first, second], part=2)), second.predict(NEW))
    assert not sapwood.load({"model": FrozenEstimator(first), "score": 0.9}).ensemble.notices
    with pytest.raises(sapwood.SapwoodError, match="holds one model"):
        sapwood.load(first, part="best")


def test_one_tree_model_among_voters_is_still_a_part():
    with pytest.raises(sapwood.PartNeeded):
        sapwood.load(ensemble.VotingClassifier(MEMBERS[:3]).fit(X, WORDS))


def test_holders_that_hold_themselves_are_refused():
    voting = ensemble.VotingRegressor([("a", tree()), ("b", tree())]).fit(X, Y)
    voting.estimators_ = [voting, voting]
    bundle = []
    bundle += [bundle, bundle]
    for source in (voting, bundle):
        with pytest.raises(sapwood.SapwoodError):
            sapwood.load(source)


CURVED = [
    *map(Function, (np.log1p, np.log, np.negative, np.reciprocal, np.square, np.abs, np.floor, np.exp)),
    make_pipeline(Function(np.sqrt), SimpleImputer(add_indicator=True), steps.StandardScaler()),
    make_pipeline(steps.StandardScaler(), Function(np.abs), Function(np.negative)),
    steps.PowerTransformer(),
    steps.QuantileTransformer(n_quantiles=50),
    steps.QuantileTransformer(n_quantiles=50, output_distribution="normal"),
    steps.KBinsDiscretizer(6, encode="ordinal"),
    steps.KBinsDiscretizer(6),
]


def holds(rule, rows):
    """A rule's own words, read as a person would."""
    rule = rule.replace("−", "-").replace("≤", "<=").replace("≥", ">=").replace(", or missing", "")
    rule = re.sub(r"(\w) is present", r"\1 == \1", re.sub(r"(\w) is missing", r"\1 != \1", rule))
    rule = re.sub(r"([ab]) ([<>]=? \S+) (and|or) ([<>])", r"\1 \2 \3 \1 \4", rule)
    return rows.eval(rule).to_numpy()


@pytest.mark.parametrize("step", CURVED, ids=lambda each: " ".join(str(each).split()))
@pytest.mark.parametrize("kind", ["tree", "xgboost"])
def test_rules_and_sql_are_in_the_users_units(step, kind, tmp_path):
    last = tree() if kind == "tree" else xgboost.XGBRegressor(n_estimators=1, max_depth=4, n_jobs=1)
    rows, new = (each[each.b.ne(0) & each.b.ne(-1)].round(3) for each in (X, NEW))
    fitted = make_pipeline(step, last).fit(rows, Y[rows.index])
    for model in each_way(fitted, tmp_path):
        np.testing.assert_allclose(predictions(model, new), fitted.predict(new), atol=1e-6)
    np.testing.assert_allclose(by_sql(model, new), fitted.predict(new), atol=1e-6)
    if re.search("log|sqrt", str(step)):
        new = new[(new > 0).all(axis=1)]  # words leave out the values that a function has no result for
    leaves, rules = model.predict(new)["sapwood_leaf"].to_numpy() - 1, model.rules()
    for leaf in set(leaves):
        np.testing.assert_array_equal(holds(rules.rule(leaf), new), leaves == leaf, rules.rule(leaf))


@pytest.mark.parametrize(
    ("step", "y", "words"),
    [
        (Function(np.negative), [0, 0, 1, 1], ("≥ 3", "< 3")),  # midway between −2 and −4
        (Function(np.log2), [0, 1, 1, 1], ("≤ 1.41421", "> 1.41421")),
        (Function(np.reciprocal), [0, 1, 1, 1], ("< 0 or > 1.33333", "≥ 0 and ≤ 1.33333")),
        (steps.KBinsDiscretizer(2, encode="ordinal", strategy="uniform"), [0, 0, 0, 1], ("< 4.5", "≥ 4.5")),
    ],
)
def test_edges_say_the_users_values(step, y, words):
    fitted = make_pipeline(step, tree()).fit(pd.DataFrame({"a": [1.0, 2, 4, 8]}), y)
    found = sapwood.load(fitted).ensemble
    assert edge_labels(found, found.trees[0], 0) == words


@pytest.mark.parametrize(
    "step", [Function(np.sin), Function(np.round, kw_args={"decimals": 1}), Function(lambda x: x)]
)
def test_other_functions_stay_unknown(step):
    with pytest.raises(TransformedRowsNeeded):
        sapwood.load(make_pipeline(step, tree()).fit(X, Y)).predict(NEW)


def test_rows_that_a_step_refuses_are_refused():
    model = sapwood.load(make_pipeline(steps.PowerTransformer("box-cox"), tree()).fit(X.abs() + 1, Y))
    with pytest.raises(sapwood.SapwoodError, match="0 or less"):
        model.predict(NEW)


def labelled(rows, dtype="str"):
    return rows.assign(b=pd.Series(np.array(["é", "x", "y", "z", None])[rows.b.astype(int) % 5], dtype=dtype))


@pytest.mark.parametrize("storage", ["python", "pyarrow"])
@pytest.mark.parametrize("name", ["TargetEncoder", "OrdinalEncoder", "OneHotEncoder"])
def test_category_encoders(name, storage, tmp_path):
    pytest.importorskip("pyarrow" if storage == "pyarrow" else "pandas")
    with pd.option_context("mode.string_storage", storage):
        fitted = make_pipeline(getattr(category_encoders, name)(), tree()).fit(labelled(X), Y)
    new = labelled(NEW).replace("x", "unseen")
    for model in each_way(fitted, tmp_path):
        np.testing.assert_allclose(predictions(model, new), fitted.predict(new))
    np.testing.assert_allclose(by_sql(model, new), fitted.predict(new))


def test_from_skops(tmp_path):
    inner = make_pipeline(Function(np.arcsinh), steps.QuantileTransformer(n_quantiles=9), tree())
    fitted = TransformedTargetRegressor(inner, func=np.log, inverse_func=np.exp).fit(X, AMOUNT)
    skops.io.dump(fitted, tmp_path / "m.skops")
    np.testing.assert_allclose(predictions(sapwood.load(tmp_path / "m.skops")), fitted.predict(NEW))


def fuzz_seeds():
    stump = DecisionTreeRegressor(max_depth=2)
    bent = make_column_transformer(
        (Function(np.arcsinh), ["a"]),
        (steps.PowerTransformer(), ["a"]),
        (steps.QuantileTransformer(n_quantiles=4), ["b"]),
        (steps.KBinsDiscretizer(3), ["b"]),
    )
    yield make_pipeline(bent, through(steps.PowerTransformer(), stump)).fit(X, Y), None
    for name in ("TargetEncoder", "OneHotEncoder"):
        yield make_pipeline(getattr(category_encoders, name)(), tree()).fit(labelled(X), Y), None
    small = DecisionTreeClassifier(max_depth=1)
    yield TunedThresholdClassifierCV(small, scoring="f1", cv=2).fit(X, Y > 0), None
    yield imbalanced.BalancedBaggingClassifier(small, n_estimators=1).fit(X[:30], Y[:30] > 0), None
    voting = ensemble.VotingClassifier([("v", CalibratedClassifierCV(OneVsRestClassifier(small), cv=2))])
    yield {"k": voting.fit(X, WORDS)}, "k/v/fold 1/class mid"


def test_fuzz_damaged_wrappers_are_refused_or_sound(tmp_path):
    path = tmp_path / "damaged"
    for fitted, part in fuzz_seeds():
        sapwood.load(fitted, part=part).save(tmp_path / "seed.sapwood")
        for data, own in ((pickle.dumps(fitted), part), ((tmp_path / "seed.sapwood").read_bytes(), None)):
            for trial in range(int(os.environ.get("SAPWOOD_FUZZ", 15))):
                path.write_bytes(damaged(data, random.Random(trial)))
                if model := refused_or(lambda own=own: sapwood.load(path, part=own)):
                    check_sound(model, tmp_path)
                    refused_or(lambda model=model: model.rules().text() + model.rules().sql())


def test_bins_that_are_ruled_out_narrow_a_rule():
    rows = pd.DataFrame({"a": np.repeat([0.0, 1.5, 2.5, 4], [9, 5, 2, 1])})
    fitted = make_pipeline(steps.KBinsDiscretizer(4, strategy="uniform"), tree()).fit(
        rows, [0] * 9 + [5] * 5 + [6, 6, 6]
    )
    rules = sapwood.load(fitted).rules()
    assert {rules.rule(leaf) for leaf in range(len(rules))} == {"a < 1", "a ≥ 1 and < 2", "a ≥ 2"}


def test_bins_are_named_as_scikit_learn_names_them():
    fitted = make_pipeline(steps.KBinsDiscretizer(3), tree()).fit(X, Y)
    assert sapwood.load(fitted).feature_names == fitted[0].get_feature_names_out().tolist()


def test_large_whole_numbers_that_may_have_been_rounded_are_refused():
    rows = pl.DataFrame({"a": np.arange(240) + 2**25})
    fitted = make_pipeline(make_column_transformer(("passthrough", ["a"])), booster()).fit(rows, Y)
    with pytest.raises(sapwood.SapwoodError, match="float64"):
        sapwood.load(fitted).predict(rows)


def test_the_numbers_in_steps_are_bounded(monkeypatch):
    monkeypatch.setattr("sapwood.model.formats.sklearn.flows._MOST_BLOCK_ENTRIES", 100)
    with pytest.raises(sapwood.SapwoodError, match="numbers and labels"):
        sapwood.load(make_pipeline(steps.QuantileTransformer(n_quantiles=60), tree()).fit(X, Y))


def test_the_logarithm_of_booleans_is_refused_in_a_file_too(tmp_path):
    rows = X.abs().assign(b=X.b > 0)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    model = sapwood.load(make_pipeline(Function(np.log1p), tree()).fit(rows, Y))
    for given in (rows, tmp_path / "rows.csv"):
        with pytest.raises(sapwood.SapwoodError, match="float16"):
            model.predict_raw(given)


def test_a_file_of_whole_numbers_is_refused_under_a_reciprocal(tmp_path):
    X = pd.DataFrame({"n": np.arange(1.0, 9)})
    fitted = make_pipeline(Function(np.reciprocal), DecisionTreeRegressor()).fit(X, X.n)
    X.to_csv(tmp_path / "decimals.csv", index=False)
    X.astype(int).to_csv(tmp_path / "whole.csv", index=False)
    model = sapwood.load(fitted)
    assert model.predict_raw(tmp_path / "decimals.csv")[:, 0].tolist() == X.n.tolist()
    with pytest.raises(sapwood.SapwoodError, match="“n” in whole numbers"):
        model.predict_raw(tmp_path / "whole.csv")
