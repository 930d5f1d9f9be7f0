"""`sapwood effects` and `sapwood compare`, and the plots that they write."""

import csv
import json
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.ensemble import GradientBoostingClassifier

import sapwood
from sapwood.cli import main

DATA = ["--data", "new.csv", "--target", "left"]
CLASSES = ["--class", "no", "--class", "yes"]


@pytest.fixture(autouse=True)
def fresh(tmp_path, monkeypatch):
    """A tree and a booster for a rule that is known: those over 50 on plan b leave."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "age": random.integers(2, 9, 900) * 10,
            "plan": random.choice(["a", "b", r"$\c$"], 900),
            "noise": random.normal(size=900),
        }
    )
    rows["left"] = np.where((rows.age > 50) & (rows.plan == "b"), "yes", "no")
    old, new = rows[:600], rows[600:]
    new.to_csv("new.csv", index=False)
    sapwood.fit(old, "left").save("tree.sapwood")
    booster = GradientBoostingClassifier(n_estimators=5, max_depth=1).fit(old[["age"]], old.left == "yes")
    joblib.dump(booster, "booster.joblib")
    return new


def test_effects_in_words_json_and_csv(fresh, capsys):
    share = (fresh.plan == "b").mean()
    assert main(["effects", "tree.sapwood", *DATA]) == 0
    assert f"of left rises as age grows, from 0% at 20 to {share:.0%} at 80." in capsys.readouterr().out
    assert main(["effects", "tree.sapwood", *DATA, "--feature", "age", "--json", "-o", "age.csv"]) == 0
    (age,) = json.loads(capsys.readouterr().out)["features"]
    expected = pytest.approx([0] * 4 + [share] * 3)
    assert [yes for _, yes in age["values"]] == expected
    lines = csv.DictReader(Path("age.csv").read_text("utf-8-sig").splitlines())
    assert [float(line["probability_yes"]) for line in lines] == expected


def test_pairs(capsys):
    assert main(["effects", "tree.sapwood", *DATA, "--pairs", "--json"]) == 0
    assert [(pair["feature"], pair["other"]) for pair in json.loads(capsys.readouterr().out)["pairs"]] == [
        ("age", "plan")
    ]


def test_compare_names_the_classes_of_the_model_that_needs_it(capsys):
    assert main(["compare", "tree.sapwood", "booster.joblib", *DATA, *CLASSES, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["titles"] == ["tree.sapwood", "booster.joblib"]
    assert found["scores"][0]["auc"] == 1 > found["scores"][1]["auc"]
    assert {each["name"]: each["ranks"][1] for each in found["features"]} == {
        "age": 1,
        "plan": None,
        "noise": None,
    }
    assert found["disagreements"][0]["actual"] == "yes"
    assert main(["compare", "booster.joblib", "tree.sapwood", *DATA, *CLASSES]) == 0
    assert "not taken" in capsys.readouterr().out


@pytest.mark.parametrize(
    "words",
    [
        ["effects", "tree.sapwood", "--feature", "plan"],
        ["compare", "tree.sapwood", "booster.joblib", *CLASSES, "--plot", "disagreements"],
    ],
)
def test_pictures(qapp, words):
    assert main([*words, *DATA, "-o", "out.png"]) == 0
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["effects", "booster.joblib"], "--data"),
        (["effects", "tree.sapwood", *DATA, "--feature", "height"], "“height”"),
        (["effects", "tree.sapwood", *DATA, "-o", "out.doc"], ".csv"),
        (["effects", "tree.sapwood", *DATA, "--pairs", "--points", "5"], "--points"),
        (["compare", "tree.sapwood", "booster.joblib", *DATA], "--class"),
        (["compare", "tree.sapwood", "booster.joblib", *DATA, *CLASSES, "-o", "new.csv"], "new.csv"),
    ],
)
def test_refusals(words, cause, capsys):
    assert main(words) == 2
    assert cause in capsys.readouterr().err


def test_every_plot_shows_its_result(fresh):
    model, other = sapwood.load("tree.sapwood"), sapwood.load("booster.joblib").with_classes(["no", "yes"])
    dependence, comparison = model.dependence(fresh), sapwood.compare(model, other, fresh, "left")

    def drawn(result, kind=None):
        figure = Figure()
        ax = sapwood.plot(result, kind, figure.subplots())
        figure.draw_without_rendering()
        return ax

    def names(ax):
        return [label.get_text() for label in ax.get_yticklabels()]

    assert names(drawn(dependence)) == ["plan", "age", "noise"]
    assert names(drawn(dependence.focused("plan")))[0] == "b"
    assert drawn(dependence.focused("age")).lines[-1].get_ydata()[-1] == pytest.approx(
        (fresh.plan == "b").mean()
    )
    assert names(drawn(model.interactions(fresh))) == ["age × plan"]
    assert names(drawn(other.partners(fresh))) == ["no columns act together"]
    assert set(names(drawn(comparison))) == {"age", "plan", "noise"}
    assert len(drawn(comparison.focused("age"), "effect").lines) == 2
    assert len(drawn(comparison.focused("plan"), "effect").lines) == 1
    assert len(names(drawn(comparison.disagreements))) == 15
