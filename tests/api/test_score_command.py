import json

import pandas as pd
import pytest

import sapwood
from sapwood.cli import main


@pytest.fixture
def document(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"x": [0] * 80 + [1] * 20, "y": [1] * 4 + [0] * 76 + [1] * 12 + [0] * 8}).to_csv(
        "t.csv", index=False
    )
    pd.DataFrame({"x": [0] * 30 + [1] * 30}).to_csv("june.csv", index=False)
    sapwood.fit("t.csv", "y", heldout=0).save("m.sapwood")
    return "m.sapwood"


def test_scores_and_the_confusion_matrix(document, capsys):
    assert main(["score", document, "--json", "--cutoff", "0.3"]) == 0
    (table,) = json.loads(capsys.readouterr().out)["tables"]
    assert table["metrics"]["ks"] == pytest.approx(12 / 16 - 8 / 84)
    assert table["confusion"] == [[76, 8], [4, 12]]


def test_segments_beside_a_table_without_a_target(document, capsys):
    assert main(["score", document, "--segments", "--attach", "june=june.csv"]) == 0
    printed = capsys.readouterr().out
    assert "training: 20 rows (20%), 12 y (60%), lift 3.75" in printed
    assert "PSI of june: 0.416, large shift" in printed


def test_a_plot_is_written_but_never_over_a_table(document, qapp):
    assert main(["score", document, "--plot", "lift", "-o", "lift.csv"]) == 0
    assert pd.read_csv("lift.csv").lift[9] == pytest.approx(3.75)
    assert main(["score", document, "--attach", "june=june.csv", "-o", "june.csv"]) == 2


def test_fit_prunes_and_saves_further_tables(document):
    options = ["--prune", "--event", "0", "--attach", "june=june.csv", "--held-out", "0"]
    pd.read_csv("t.csv").assign(noise=[k * 7 % 11 for k in range(100)]).to_csv("t.csv", index=False)
    pd.read_csv("june.csv").assign(noise=1).to_csv("june.csv", index=False)
    assert main(["fit", "t.csv", "--target", "y", *options, "-o", "p.sapwood"]) == 0
    segments = sapwood.load("p.sapwood").segments()
    assert segments.tables["training"].rate == pytest.approx([76 / 80, 8 / 20])
    assert segments.tables["june"].rows.tolist() == [30, 30]
