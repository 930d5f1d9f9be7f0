import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from matplotlib.figure import Figure
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import sapwood
from sapwood.cli import main
from sapwood.gui.plots.catalogue import kinds_of, plot_of


def drawn(result, kind=None, **options):
    ax = sapwood.plot(result, kind, Figure().subplots(), **options)
    ax.figure.draw_without_rendering()
    return ax


def words(labels):
    return [label.get_text() for label in labels]


@pytest.fixture(scope="module")
def rows():
    """Age counts on plan b alone, and plan c lowers the target."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "plan": rng.choice(list("abc"), 400),
            "age": rng.integers(20, 80, 400) * 1.0,
            "noise": rng.random(400),
        }
    )
    return X, (X.plan == "b") * (X.age > 50) * 10 - (X.plan == "c") * 4


@pytest.fixture(scope="module", params=["pipeline", "dummies"])
def fitted(request, rows):
    """The model, its rows, and the features that are made from the plan."""
    X, y = rows
    trees = GradientBoostingRegressor(n_estimators=20, random_state=0)
    if request.param == "dummies":
        return sapwood.load(trees.fit(pd.get_dummies(X), y)), pd.get_dummies(X), slice(2, 5)
    steps = make_column_transformer((OneHotEncoder(), ["plan"]), (StandardScaler(), ["age", "noise"]))
    return sapwood.load(make_pipeline(steps, trees).fit(X, y)), X, slice(0, 3)


def test_one_hot_columns_are_one_line_with_named_categories(fitted):
    model, X, flags = fitted
    shap = model.shap(X)
    plan = shap.values[:, flags, 0].sum(axis=1)
    assert shap.by_column.to_pandas()["plan"].to_numpy() == pytest.approx(plan)
    ax = drawn(shap)
    assert words(ax.get_yticklabels()) == ["plan", "age", "noise"]
    assert np.sort(ax.collections[0].get_offsets()[:, 0].data) == pytest.approx(np.sort(plan))
    assert words(ax.texts) == ["c", "b"]
    assert drawn(shap, "bars").patches[0].get_width() == pytest.approx(np.abs(plan).mean())


def test_a_column_is_drawn_in_its_own_units_and_coloured_by_its_partner(fitted, rows):
    model, X, _ = fitted
    shap = model.shap(X)
    ax = drawn(shap, column="age")
    dots, legend = ax.collections[0], ax.get_legend()
    expected = zip(X.age, shap.by_column.to_pandas()["age"], strict=True)
    assert sorted(map(tuple, dots.get_offsets().tolist())) == sorted(expected)
    assert (legend.get_title().get_text(), words(legend.get_texts())) == ("plan", ["a", "b", "c"])
    orange = dots.get_facecolors()[:, 2] == 0  # the second colour has no blue
    assert sorted(dots.get_offsets()[orange, 0]) == sorted(X.age[rows[0].plan == "b"])
    assert words(drawn(shap, column="plan").get_xticklabels()) == ["a", "b", "c"]


def test_importance_bars_merge_one_hot_columns(fitted):
    model, _, flags = fitted
    importance = model.importance()
    ax = drawn(importance)
    widths = dict(zip(words(ax.get_yticklabels()), (bar.get_width() for bar in ax.patches), strict=True))
    assert widths["plan"] == pytest.approx(importance.share_values[flags].sum())
    assert len(drawn(importance, "features").patches) == 5


def test_a_missing_value_stands_apart_though_it_was_filled_in(rows):
    X, y = rows
    X = X[["age"]].mask(X.age < 25)
    model = sapwood.load(make_pipeline(SimpleImputer(), DecisionTreeRegressor(max_depth=2)).fit(X, y))
    ax = drawn(model.shap(X), "rows")
    assert words(ax.get_xticklabels())[-1] == "missing"
    assert (ax.collections[0].get_offsets()[:, 0] > X.age.max()).sum() == X.age.isna().sum()


def test_dates_are_dates():
    table = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=1200), "y": np.arange(1200.0)})
    shap = sapwood.fit(table, "y").shap(table[["day"]])
    assert "2022-01-01" in words(drawn(shap, "rows").get_xticklabels())
    assert plot_of(shap, "rows").table()[1][0] == "2020-01-01"


def test_a_class_is_chosen_by_name_or_position(rows):
    X = rows[0][["age", "noise"]]
    forest = RandomForestClassifier(3, max_depth=3, random_state=0).fit(X, rows[0].plan)
    shap = sapwood.load(forest).shap(X)
    for output in ("c", 2):
        ax = drawn(shap, column="age", output=output)
        assert np.sort(ax.collections[0].get_offsets()[:, 1].data) == pytest.approx(
            np.sort(shap.values[:, 0, 2])
        )
    for wrong in ({"output": "d"}, {"output": 3}, {"column": "height"}):
        with pytest.raises(sapwood.SapwoodError):
            drawn(shap, **wrong)


@pytest.mark.parametrize("age", [[1.0] * 8, [np.nan] * 8, [1, 2, 3, 4, 5, 6, np.nan, 1e30], [3.0]])
def test_odd_columns_are_drawn(age):
    X = pd.DataFrame({"age": np.arange(8.0), "other": [0, 1] * 4})
    model = sapwood.load(DecisionTreeRegressor().fit(X, X.age * X.other))
    shap = model.shap(X[: len(age)].assign(age=age))
    for kind in kinds_of(shap):
        assert drawn(shap, kind).has_data()
    assert all(drawn(shap, column=name).has_data() for name in X)


def test_the_heat_map_of_one_class_has_only_its_trees(rows):
    X = rows[0][["age", "noise"]]
    booster = xgboost.XGBClassifier(n_estimators=4, max_depth=2).fit(X, rows[0].plan.factorize()[0])
    importance = sapwood.load(booster).importance(output=1)
    assert [line[0] for line in plot_of(importance, "trees").table()[1:]] == [2, 5, 8, 11]
    ax = drawn(importance, "trees")
    assert ax.collections[0].get_array().sum(axis=0).tolist() == pytest.approx([1] * 4)
    assert words(ax.get_xticklabels()) == ["2", "5", "8", "11"]


def test_mean_shap_bars_merge_one_hot_columns(fitted):
    model, X, flags = fitted
    values = model.shap(X).values[:, :, 0]
    importance = model.importance("shap", X)
    assert importance.by_column.raw["plan"] == pytest.approx(np.abs(values[:, flags].sum(axis=1)).mean())
    assert len(drawn(importance).patches) == 3


def test_flags_that_go_together_are_not_merged_for_their_prefix():
    X = pd.DataFrame({"has_car": [0, 0, 1, 1], "has_dog": [0, 1, 0, 1]})
    model = sapwood.load(DecisionTreeRegressor().fit(X, [0, 1, 2, 5]))
    assert words(drawn(model.shap(X)).get_yticklabels()) == ["has_car", "has_dog"]


@pytest.mark.parametrize(("event", "sign", "subject"), [("1", 1, "Churn"), ("0", -1, "class 0")])
def test_a_boosters_plots_speak_of_the_event_class(rows, event, sign, subject):
    X = rows[0][["age", "noise"]]
    booster = xgboost.XGBClassifier(n_estimators=3, n_jobs=1).fit(X, X.age > 50)
    want = booster.get_booster().predict(xgboost.DMatrix(X), pred_contribs=True)[:, 0]
    model = sapwood.load(booster).attach(X.assign(Churn=(X.age > 50) * 1), "Churn")
    shap = model.with_event(event).shap()
    assert shap.values[:, 0, 0] == pytest.approx(want, abs=1e-5)
    for ax in (
        drawn(shap, "rows", column="age"),
        drawn(model.shap(), "rows", column="age", output=event),
    ):
        ages, pushes = ax.collections[-1].get_offsets().T
        assert pushes[ages.argmax()] == pytest.approx(sign * want[X.age.argmax()], abs=1e-5)
        assert f"for {subject}," in ax.get_ylabel()


def test_a_profile_speaks_of_the_class_that_its_column_moves(rows):
    X = rows[0][["age", "noise"]]
    y = np.where(X.age < 40, 0, 1 + (X.noise > 0.7))
    model = sapwood.load(xgboost.XGBClassifier(n_estimators=3, n_jobs=1).fit(X, y))
    assert model.profile("noise", X).shap.subject in ("class 1", "class 2")


@pytest.mark.parametrize(("rare", "common"), [("ill", "well"), ("well", "ill")])
def test_lightgbm_speaks_of_the_rarer_class(rows, rare, common):
    X = rows[0][["age", "noise"]]
    booster = lightgbm.LGBMClassifier(n_estimators=2, n_jobs=1, verbose=-1)
    assert sapwood.load(booster.fit(X, np.where(X.age > 65, rare, common))).shap(X).subject == rare


def test_the_command_line_lists_mean_shap_by_column(fitted, tmp_path, capsys):
    model, X, _ = fitted
    model.save(tmp_path / "m.sapwood")
    X.to_csv(tmp_path / "t.csv", index=False)
    main(["importance", str(tmp_path / "m.sapwood"), "--method", "shap", "--data", str(tmp_path / "t.csv")])
    assert {line.split()[-1] for line in capsys.readouterr().out.splitlines()[2:5]} == {
        "plan",
        "age",
        "noise",
    }
