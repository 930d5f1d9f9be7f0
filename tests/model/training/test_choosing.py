import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import sapwood
from helpers.tables import tennis
from sapwood.model.analyses.importance.attribution import attribute
from sapwood.model.common.errors import BrokenRow, SapwoodError
from sapwood.model.tables.files import pasted_table
from sapwood.model.teaching.working.nodes import node_working
from sapwood.model.training.profile import category_profile, number_profile
from sapwood.model.training.starting import likely_identifiers
from sapwood.model.tree.edge_words import edge_labels
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.settings import GrowingLimits

ROOT = Place(0, 0)
DAYS = pd.DataFrame(tennis()[1:], columns=tennis()[0])


def ranked(model, limits=None):
    candidates = model.splits_at(ROOT, limits).candidates
    return {model.ensemble.features[each.condition.feature].name: each for each in candidates}


@pytest.mark.parametrize(
    ("criterion", "scores"),
    [
        ("entropy", {"Outlook": 0.2467, "Humidity": 0.1518, "Wind": 0.0481, "Temperature": 0.0292}),
        ("gain_ratio", {"Outlook": 0.1564, "Humidity": 0.1518, "Wind": 0.0488, "Temperature": 0.0188}),
        ("error", {"Outlook": 1 / 14, "Humidity": 1 / 14, "Temperature": 0, "Wind": 0}),
    ],
)
def test_the_tennis_table_has_the_books_scores(criterion, scores):
    found = ranked(sapwood.fit(DAYS, "Play", criterion=criterion, branches="many", grown=False))
    assert list(found) == list(scores)
    assert {name: each.score for name, each in found.items()} == pytest.approx(scores, abs=5e-5)


def test_the_tennis_table_gives_the_books_tree_and_working():
    ensemble = sapwood.fit(DAYS, "Play", criterion="gain_ratio", branches="many").ensemble
    (tree,) = ensemble.trees
    assert [ensemble.features[f].name for f in tree.feature[tree.shape.splits]] == [
        "Outlook",
        "Wind",
        "Humidity",
    ]
    assert edge_labels(ensemble, tree, 0) == ("Overcast", "Rain", "Sunny")
    assert sorted(tree.counts[tree.shape.leaves].tolist()) == [[0, 2], [0, 3], [0, 4], [2, 0], [3, 0]]
    working = node_working(attribute(ensemble, "mdi"), ROOT)
    assert working.step("decrease").title == "Information gain"
    assert working.step("split_information").lines[0].result == pytest.approx(1.5774, abs=5e-5)
    assert working.step("gain_ratio").lines[0].text.endswith("≈ 0.1564")


def test_misclassification_error_is_worked_out():
    ensemble = sapwood.fit(DAYS, "Play", criterion="error", branches="many", depth=1).ensemble
    (line,) = node_working(attribute(ensemble, "mdi"), ROOT).step("impurity").lines
    assert line.text == "i(t) = 1 − max pₖ = 1 − 9/14 = 5/14 ≈ 0.3571"


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_with_the_fewest_errors_is_found(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.normal(size=40), "y": rng.choice(list("abc"), 40)})
    sides = ([table.y[table.x <= cut], table.y[table.x > cut]] for cut in sorted(table.x)[:-1])
    right = max(sum(side.value_counts().max() for side in pair) for pair in sides)
    found = ranked(sapwood.fit(table, "y", criterion="error", grown=False))["x"]
    assert found.decrease == pytest.approx((right - table.y.value_counts().max()) / 40)


def noisy(seed, lift):
    rng = np.random.default_rng(seed)
    flag = rng.integers(2, size=800)
    noise = [f"level {k}" for k in rng.integers(40, size=800)]
    return pd.DataFrame(
        {"noise": noise, "flag": flag, "y": (rng.random(800) < 0.2 + lift * flag).astype(int)}
    )


@pytest.mark.parametrize("branches", ["two", "many"])
@pytest.mark.parametrize(("lift", "least", "most"), [(0, 10, 30), (0.1, 0, 3)])
def test_forty_levels_of_noise_win_no_more_than_their_share(branches, lift, least, most):
    wins = larger = 0
    for seed in range(40):
        found = ranked(sapwood.fit(noisy(seed, lift), "y", heldout=0, branches=branches, grown=False))
        wins += next(iter(found)) == "noise"
        larger += found["noise"].decrease > found["flag"].decrease
    assert least <= wins <= most
    assert larger >= 35


def test_the_chance_of_a_category_is_pearsons():
    table = noisy(0, 0.1)
    for name, found in ranked(sapwood.fit(table, "y", heldout=0, grown=False)).items():
        expected = chi2_contingency(pd.crosstab(table[name], table.y), correction=False).pvalue
        assert found.chance == pytest.approx(expected)


@pytest.mark.parametrize("branches", ["two", "many"])
@pytest.mark.parametrize("criterion", ["gini", "entropy", "gain_ratio"])
@pytest.mark.parametrize("least", [1, 30])
def test_growing_takes_the_top_of_the_ranking(branches, criterion, least):
    table = noisy(least, 0.05).assign(x=np.random.default_rng(1).choice([*range(9), np.nan], 800))
    model = sapwood.fit(table, "y", criterion=criterion, grown=False)
    best = model.splits_at(ROOT, GrowingLimits(1, least, branches)).best
    (tree,) = model.grow(ROOT, 1, least, branches=branches).ensemble.trees
    assert tree.condition(0) == best.condition
    assert tree.counts[1:].tolist() == best.sides.amounts.tolist()


def test_profiles_give_means_and_the_curve_peaks_at_the_candidate():
    rows = {
        "x": [1, 1, 2, 5, None, None],
        "kind": ["a", "b", "a", None, "b", "a"],
        "y": [1.5, 3, 4, 9, 20, 30],
    }
    splits = sapwood.fit(pd.DataFrame(rows), "y", branches="many", grown=False).splits_at(ROOT)
    number = next(each for each in splits.candidates if each.condition.feature == 0)
    profile = number_profile(splits, number.condition)
    assert profile.bins.outcomes[profile.bins.rows > 0, 0] == pytest.approx([2.25, 4, 9])
    assert profile.thresholds.tolist() == [1, 3]
    assert profile.gains.max() == pytest.approx(number.decrease)
    assert category_profile(splits, 1).tally.outcomes[:, 0] == pytest.approx([35.5 / 3, 11.5, 9])


def test_a_split_of_whole_numbers_routes_as_it_reads():
    model = sapwood.fit(pd.DataFrame({"Pclass": [1, 2, 3] * 4, "y": list("aab") * 4}), "y")
    assert edge_labels(model.ensemble, model.ensemble.trees[0], 0) == ("≤ 2", "> 2")
    assert model.predict_raw(pd.DataFrame({"Pclass": [2, 2.2]})).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("name", "cells", "identifies"),
    [
        ("Day", "1 2 3 4 5", True),
        ("Outing", "X1 X2 X3 X4 X5", True),
        ("Name", "Al Bo Cy Di Ed", True),
        ("Hours", "1 2 3 4 5", False),
        ("days_since_2011", " ".join(map(str, range(60))), False),
        ("instant", " ".join(map(str, range(60))), True),
        ("Day", "1 2 2 4 5", False),
    ],
)
def test_small_tables_have_identifiers(name, cells, identifies):
    text = f"{name},a,y\n" + "".join(f"{cell},u,v\n" for cell in cells.split())
    assert likely_identifiers(pasted_table(text), ["y"]) == [name][:identifies]


@pytest.mark.parametrize("width", [0, 12])
@pytest.mark.parametrize("end", ["\n", " \r\n"])
def test_cells_may_be_separated_by_spaces(width, end):
    text = "".join(" ".join(cell.rjust(width) for cell in row) + end for row in tennis())
    table = pasted_table(text)
    assert {name: [c.cell_text(k) for k in range(14)] for name, c in table.columns.items()} == DAYS.to_dict(
        "list"
    )


def test_between_spaces_quotes_hold_a_cell_together_and_a_gap_is_refused():
    assert pasted_table('city  n\n"New  York"  1\nOslo  2').columns["city"].cell_text(0) == "New  York"
    with pytest.raises(BrokenRow, match="Row 1,002"):
        pasted_table("a b c\n" + "1  2  3\n" * 1000 + "1     3\n")


@pytest.mark.parametrize(
    "options",
    [
        {"branches": "three"},
        {"kind": "forest", "branches": "many"},
        {"kind": "forest", "criterion": "error"},
        {"criterion": "variance"},
    ],
)
def test_settings_that_cannot_apply_are_refused(options):
    with pytest.raises(SapwoodError):
        sapwood.fit(DAYS, "Play", **options)
