import json

import pandas as pd
import pytest

import sapwood
from sapwood.cli import main

DATA = ["tree.sapwood", "--data", "new.csv"]


@pytest.fixture(autouse=True)
def fresh(tmp_path, monkeypatch):
    """One split. A quarter of the rows leave, all on plan b, so it adds 0.75 and plan a takes 0.25."""
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"plan": list("aaab") * 4, "left": ["no", "no", "no", "yes"] * 4}).to_csv(
        "old.csv", index=False
    )
    pd.DataFrame({"plan": ["b", "a"]}).to_csv("new.csv", index=False)
    sapwood.fit("old.csv", "left").save("tree.sapwood")


def test_shap_values_are_printed_and_written(capsys):
    assert not main(["shap", *DATA, "--json", "-o", "all.csv"])
    found = json.loads(capsys.readouterr().out)
    assert found["base"] == [0.75, 0.25] and found["values"] == [[[-0.75, 0.75]], [[0.25, -0.25]]]
    written = pd.read_csv("all.csv")
    assert written["plan (yes)"].tolist() == [0.75, -0.25]
    assert written["sapwood_row"].tolist() == found["rows"] == [2, 3]
    assert not main(["shap", *DATA, "--feature", "plan", "--event", "no", "-o", "one.csv"])
    assert pd.read_csv("one.csv").values.tolist() == [[2, "b", -0.75], [3, "a", 0.25]]
    assert not main(["shap", *DATA])
    assert "0.5000" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "title"),
    [([], "SHAP values"), (["--feature", "plan"], "by row: plan"), (["--plot", "bars"], "Mean |SHAP|")],
)
def test_shap_plots_are_written(qapp, tmp_path, options, title):
    assert not main(["shap", *DATA, *options, "-o", "plot.svg"])
    assert title in (tmp_path / "plot.svg").read_text("utf-8")


def test_a_working_is_printed_and_written(qapp, tmp_path, capsys):
    assert not main(["working", "tree.sapwood"])
    assert "0.375" in capsys.readouterr().out  # 1 − 0.75² − 0.25²
    assert not main(["working", "tree.sapwood", "--node", "2"])
    assert "0.375" not in capsys.readouterr().out
    assert not main(["working", "tree.sapwood", "--feature", "plan", "-o", "sum.tex"])
    assert "0.375" in (tmp_path / "sum.tex").read_text("utf-8")
    assert not main(["working", "tree.sapwood", "-o", "root.png"])
    assert (tmp_path / "root.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["working", "tree.sapwood", "--node", "3"], "The root has 2 branches"),
        (["working", "tree.sapwood", "--node", "1,1"], "Node 1 is a leaf"),
        (["working", "tree.sapwood", "--node", "0"], "whole number"),
        (["working", "tree.sapwood", "--feature", "age"], "no feature “age”"),
        (["working", "tree.sapwood", "-o", "out.csv"], "End the name"),
        (["shap", *DATA, "--feature", "age", "-o", "out.png"], "no column “age”"),
        (["shap", *DATA, "-o", "new.csv"], "new.csv"),
    ],
)
def test_refusals_name_the_cause(arguments, cause, capsys):
    assert main(arguments) == 2
    assert cause in capsys.readouterr().err
