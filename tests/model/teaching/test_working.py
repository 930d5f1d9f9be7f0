import math
import re
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest
from hypothesis import given

import sapwood
from helpers.trees import CORPUS, models, stump
from sapwood.model.common.numerals import brief, figure, percent
from sapwood.model.compute.expressions import Number
from sapwood.model.teaching.working.features import feature_working
from sapwood.model.teaching.working.nodes import node_working
from sapwood.model.tree.edits.core import Place
from sapwood.resources import example_path


def working_of(model, node=0):
    return node_working(model.importance().attribution, Place(0, node))


def by_hand(text):
    """Evaluate the digits that a line shows, as a reader with a calculator would."""
    source = text.replace("−", "-").replace("×", "*").replace("²", "**2").replace("log₂", "log")
    source = re.sub(r"\d+\.?\d*", lambda number: f"F('{number[0]}')", source)
    return eval(source, {"F": Fraction, "log": lambda share: Fraction(math.log2(share))})


def check_digits(working):
    for line in (line for step in working.steps for line in step.lines if line.substituted):
        value = by_hand(" ".join(term.text for term in line.substituted))
        shown = Decimal(line.pieces[-1].text[2:].replace("−", "-"))
        assert (Decimal(value.numerator) / value.denominator).quantize(shown, ROUND_HALF_UP) == shown, (
            line.text
        )
        if line.fraction:
            assert float(line.fraction) == pytest.approx(float(value), rel=1e-3, abs=1e-4)


def test_a_split_shows_five_steps_and_its_contribution():
    working = working_of(sapwood.load(example_path("two-levels")), 1)
    assert [line.text for step in working.steps for line in step.lines] == [
        "i(t) = 1 − Σ pₖ² = 1 − (7/8)² − (1/8)² = 7/32 = 0.21875",
        "i(L) = 1 − (4/4)² = 0",
        "i(R) = 1 − (3/4)² − (1/4)² = 3/8 = 0.375",
        "ī = Σ (N_c/Nₜ) i(c) = 4/8 × 0 + 4/8 × 0.375 = 3/16 = 0.1875",
        "Δi = i(t) − ī = 0.21875 − 0.1875 = 1/32 = 0.03125",
        "w = Nₜ/N = 8/16 = 0.5",
        "w × Δi = 0.5 × 0.03125 = 1/64 = 0.015625",
    ]


@given(models)
def test_the_digits_shown_check_out_by_hand(model):
    attribution = model.importance().attribution
    for node in range(len(model.ensemble.trees[0])):
        check_digits(node_working(attribution, Place(0, node)))
    for bar in range(len(attribution.names)):
        check_digits(feature_working(attribution, bar))


@pytest.mark.parametrize(
    "name",
    [
        "sk_forest_bootstrap",
        "sk_adaboost",
        "sk_gb_binary",
        "sk_tree_weighted",
        "sk_reg_squared",
        "sk_hgb_numeric",
    ],
)
def test_the_digits_of_fitted_models_check_out(name):
    attribution = sapwood.load(CORPUS / name / "model.joblib").importance().attribution
    for node in range(len(attribution.ensemble.trees[0])):
        check_digits(node_working(attribution, Place(0, node)))
    check_digits(feature_working(attribution, 0))


def test_names_stay_text_in_latex():
    latex = working_of(stump([1, 0], [0, 1], feature="a_b^{ $5 \\x")).as_latex()
    assert r"a\_b\textasciicircum{}\{ \$5 \textbackslash{}x" in latex
    assert r"\frac{1}{2}" in latex


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.28125, "0.2813"),
        (0.28124999999999994, "0.2813"),
        (0.5, "0.5000"),
        (0, "0"),
        (-2.00005, "−2.0001"),
        (0.00012345, "0.000123"),
    ],
)
def test_numbers_round_half_up(value, text):
    assert figure(value) == text


def test_a_small_share_is_not_shown_as_nothing():
    assert (percent(0.0625), percent(1e-6), percent(0)) == ("6.3%", "<0.1%", "0%")


@pytest.mark.parametrize(
    ("value", "words"),
    [(9_999_999, "9,999,999"), (23_315_519_150, "23.32B"), (999_950_000, "1B"), (-1.2345e7, "−12.35M")],
)
def test_large_figures_are_brief(value, words):
    assert brief(value) == words


@pytest.mark.parametrize(
    ("value", "text"), [(1_000_000 / 3, "333,333"), (11e6 / 3, "3,666,667"), (1234.5, "1,234.5")]
)
def test_large_numbers_in_the_working_are_grouped_and_rounded(value, text):
    assert Number(value).written().text == text
