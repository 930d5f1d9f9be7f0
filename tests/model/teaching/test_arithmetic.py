import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sapwood.model.common.errors import SapwoodError
from sapwood.model.teaching.practice.arithmetic import evaluate


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1-(0.5^2+0.5^2)", 0.5),
        ("= 1 − (3/4)² − (1/4)**2", 0.375),
        ("-(9/14)log2(9/14) - (5/14)log₂(5/14)", 0.940286),
        ("-1/2 log 0,5 - 0 log_2(0)", 0.5),
        ("ln(8)/LN(2)", 3),
        ("40 % × 0,5 + 2x3", 6.2),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("8/4/2", 1),
        ("5-2-1", 2),
        ("2×10⁻³ + 1e-3", 0.003),
        ("2[1+2](4)", 24),
    ],
)
def test_arithmetic_comes_to_its_value(text, value):
    assert evaluate(text) == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        *("", "1+", "(1", "1)", "1 1/2", "29, 49", "1.2.3", "log2 9/14", "abs(1)", "nan", "inf"),
        *("1/0", "9^9^9", "1e999", "log2(0)", "log2(-1)", "(-1)^0.5"),
        *("(" * 100 + "1" + ")" * 100, "-" * 300 + "1", "1+" * 300 + "1"),
    ],
)
def test_what_has_no_value_is_refused(text):
    with pytest.raises(SapwoodError):
        evaluate(text)


@given(st.lists(st.sampled_from([*"0129.,+-*/^()%²e √", "log2", "ln"]), max_size=12).map("".join) | st.text())
def test_any_text_gives_a_finite_number_or_a_refusal(text):
    with contextlib.suppress(SapwoodError):
        assert math.isfinite(evaluate(text))
