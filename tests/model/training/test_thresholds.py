import datetime

import numpy as np
import polars as pl
import pytest

import sapwood
from sapwood.model.tables.files import parse_table
from sapwood.model.tree.edge_words import edge_labels
from sapwood.model.tree.notation import parse_value, value_text


def first_rule(values):
    rows = pl.DataFrame({"x": values, "y": ["a", "b"]})
    model = sapwood.fit(rows, "y", heldout=0)
    return model, model.rules().rule(0).removeprefix("x ≤ ")


@pytest.mark.parametrize(
    "pair", [(12345.67, 12345.68), (5047.84, 5047.85), (0.1234561, 0.1234569), (-7.7777771, 3.1234567)]
)
def test_a_number_on_the_written_threshold_goes_where_the_rule_says(pair):
    model, words = first_rule(pair)
    written = float(words.replace(",", "").replace("−", "-"))
    assert pair[0] <= written < pair[1]
    on_and_past = pl.DataFrame({"x": [written, np.nextafter(written, np.inf)]})
    assert model.predict(on_and_past)["sapwood_prediction"].to_list() == ["a", "b"]


@pytest.mark.parametrize("gap", [1, 3, 61, 3601, 200_001])
def test_a_moment_on_the_written_threshold_goes_where_the_rule_says(gap):
    second = datetime.timedelta(seconds=1)
    for offset in range(0, 80_000, 9_973):
        first = datetime.datetime(2025, 3, 1) + (offset + 7) * second
        model, words = first_rule([first, first + gap * second])
        written = datetime.datetime.fromisoformat(words)
        on_and_past = pl.DataFrame({"x": [written, written + second]})
        assert model.predict(on_and_past)["sapwood_prediction"].to_list() == ["a", "b"]


def test_a_cut_between_days_with_times_names_the_end_of_the_day():
    _, words = first_rule([datetime.datetime(2025, 3, 1, 17), datetime.datetime(2025, 3, 2, 9)])
    assert words == "2025-03-01 23:59:59"


def test_a_typed_threshold_is_the_cell_that_is_written_alike():
    cells = [f"2025-03-01 {hour:02}:{minute:02}:00" for hour in range(24) for minute in range(60)]
    table = parse_table("\n".join(["x", *cells]).encode(), "t.csv", sapwood.Reading(separator=","))
    assert [parse_value(cell, "date") for cell in cells] == table.columns["x"].numbers().tolist()
    assert value_text(parse_value("12345.67")) == "12345.67"


def test_an_edge_does_not_speak_of_missing_values_that_cannot_arrive():
    rows = pl.DataFrame({"x": [None, 0, 0, 0, 1, 1, 2], "y": list("aaaabbc")})
    ensemble = sapwood.fit(rows, "y", heldout=0).ensemble
    (tree,) = ensemble.trees
    assert [edge_labels(ensemble, tree, node) for node in tree.shape.splits] == [
        ("≤ 0, or missing", "> 0"),
        ("≤ 1", "> 1"),
    ]


def test_a_document_without_its_rows_still_names_both_of_two_labels(tmp_path):
    rows = pl.DataFrame({"report": ["yes", "yes", "no"], "y": list("aab")})
    sapwood.fit(rows, "y").save(tmp_path / "a.sapwood", with_rows=False)
    rules = sapwood.load(tmp_path / "a.sapwood").rules()
    assert {rules.rule(0), rules.rule(1)} == {"report is no", "report is yes"}
