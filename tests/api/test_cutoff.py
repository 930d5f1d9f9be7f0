import sqlite3

import pandas as pd
import pytest

import sapwood
from sapwood.cli import main


@pytest.mark.parametrize(("event", "other"), [("bad", "good"), ("yes", "no")])
@pytest.mark.parametrize(("cutoff", "flagged"), [(0, 3), (0.099, 3), (0.1, 2), (0.3, 1), (0.7, 0), (1, 0)])
def test_a_cut_off_holds_in_predictions_scores_and_sql(tmp_path, event, other, cutoff, flagged):
    outcomes = [event if k < events else other for events in (1, 3, 7) for k in range(10)]
    rows = pd.DataFrame({"x": [1] * 10 + [2] * 10 + [3] * 10, "y": outcomes})
    rows.to_csv(tmp_path / "t.csv", index=False)
    document = str(tmp_path / "t.sapwood")
    assert (
        main(["fit", str(tmp_path / "t.csv"), "--target", "y", "--cutoff", str(cutoff), "-o", document]) == 0
    )
    model = sapwood.load(document)
    expected = [other] * 10 * (3 - flagged) + [event] * 10 * flagged
    assert model.predict(rows)["sapwood_prediction"].to_list() == expected
    assert model.scores()["training"].metrics["accuracy"] == pytest.approx((rows.y == expected).mean())
    database = sqlite3.connect(":memory:")
    rows.to_sql("data", database)
    assert pd.read_sql(model.rules().sql(), database).sapwood_prediction.tolist() == expected
    database.close()


def test_only_two_classes_take_a_cut_off():
    model = sapwood.fit(pd.DataFrame({"x": [1, 2, 3], "y": list("abc")}), "y")
    with pytest.raises(sapwood.SapwoodError, match="two classes"):
        model.with_cutoff(0.2)
